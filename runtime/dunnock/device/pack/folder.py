"""A pack: one folder with everything that a board needs to install an assistant offline."""

import dataclasses
import hashlib
import json
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from dunnock.bundle.archive import Bundle
from dunnock.device import layout
from dunnock.device.checksum_lists import hash_files, listing, read_listing
from dunnock.device.pack.debs import gather_debs, require_mmdebstrap
from dunnock.device.pack.licences import WAKE_WORD_WHEEL, gather_licences
from dunnock.device.pack.target import Target
from dunnock.device.pack.wheels import gather_wheels
from dunnock.device.release import Release
from dunnock.device.tools import PackError
from dunnock.device.unit import drop_in, own_state_folder
from dunnock.hosting.locating import locate
from dunnock.nlu.model import MODEL_PART, NluModel
from dunnock.nlu.models.sentence_encoder import encoder_file, encoder_folder
from dunnock.profile import Profile, board_file, profile_text
from dunnock.speech.detect.wake import checked_phrase, is_network
from dunnock.speech.download import download
from dunnock.speech.vosk.engine import require_model_folder
from dunnock.speech.vosk.models import downloaded_model
from dunnock.system.published import MODELS


def pack(
    assistant: str | Path,
    profile: Profile,
    output: Path,
    *,
    extras: Iterable[str] = (),
    requirements: Iterable[str] = (),
    non_commercial: bool = False,
    debs: bool = True,
    apt_sources: Path | None = None,
    report: Callable[[str], object] = lambda _: None,
) -> None:
    """Write the pack, in place of an earlier one. It appears whole or not at all.

    `extras` are Dunnock's, beyond those that the profile needs; `requirements` are the actions'.
    Only a `non_commercial` pack holds microWakeWord's weights.
    """
    bundle, project = locate(assistant)
    opened = Bundle.open(bundle)
    language = opened.manifest.language
    encoder = opened.record(MODEL_PART, NluModel).config.sentence_encoder
    if not profile.vosk_model and (language != "en" or profile.architecture == "armhf"):
        profile = dataclasses.replace(profile, vosk_model=str(downloaded_model(language)))
    _check_engines(profile, language, encoder, non_commercial)
    _check_output(output, project)
    if debs:
        require_mmdebstrap()
    target = Target.of(profile)
    needed = ["voice", *extras]
    needed += ["piper"] if profile.synthesizer == "piper" else []
    needed += ["dense"] if encoder else []
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=output.parent) as scratch:
        draft = Path(scratch, "pack")
        (draft / "models").mkdir(parents=True)
        Release(project, bundle).copy_to(draft / "assistant")
        installed = _with_own_models(profile, draft / "models")
        drop_in(installed)  # Refuse here what the installer would.
        (draft / "profile.toml").write_text(profile_text(installed), encoding="utf-8")
        for model in _published_models(profile, encoder, report):
            shutil.copytree(model, draft / "models" / model.name)
        report(f"Gathering wheels for {target}, Python {target.python}")
        gather_wheels(target, draft / "wheels", needed, ["pip", *requirements])
        for wheel in () if non_commercial else draft.glob(f"wheels/{WAKE_WORD_WHEEL}-*"):
            wheel.unlink()
        if debs:
            report("Gathering Debian's packages")
            gather_debs(target, target.debian_packages(), draft / "debs", apt_sources)
        limits = "".join(f"\n  {line}" for line in gather_licences(draft))
        report(f"Copyleft or non-commercial parts, of those in licences/README.txt:{limits}")
        _add_installer(draft, target)
        if output.exists():
            output.rename(Path(scratch, "earlier"))
        draft.rename(output)


def _check_engines(
    profile: Profile, language: str, encoder: str | None, non_commercial: bool
) -> None:
    """Find on the workstation what would otherwise fail on the board, or may not be packed."""
    wake_word, is_32_bit = profile.wake_word, profile.architecture == "armhf"
    if profile.vosk_model:
        require_model_folder(Path(profile.vosk_model))
    if profile.synthesizer == "piper" and language != "en" and not profile.voice:
        raise PackError(f"Piper needs a voice for '{language}'. Set `voice` in the profile.")
    if is_32_bit and encoder:
        raise PackError("LanguageModelFeaturizer does not run on 32-bit ARM. Train without it.")
    if is_32_bit and wake_word.endswith(".json"):
        raise PackError("microWakeWord does not run on 32-bit ARM. Set wake_word to a phrase.")
    if profile.activation != "wake_word" or wake_word.endswith(".json"):
        return
    if not is_network(wake_word):
        checked_phrase(wake_word)
    elif not (non_commercial or is_32_bit):  # with no microWakeWord, "alexa" is a mere phrase
        raise PackError(
            f"The wake word '{wake_word}' was trained on data that is for non-commercial "
            "use only. Give --non-commercial, or set wake_word to a phrase or your own model."
        )


def _check_output(output: Path, project: Path | None) -> None:
    """Only an empty folder, or an earlier pack with nothing added to it, may be replaced."""
    if project and output.resolve().is_relative_to(project.resolve()):
        raise PackError(f"{output} is inside the assistant. Choose another place with -o.")
    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        return
    if not ((output / "pack.env").is_file() and (output / "SHA256SUMS").is_file()):
        raise PackError(f"{output} exists and is not a pack. Choose another name with -o.")
    added = _files(output).keys() - read_listing(output / "SHA256SUMS").keys() - {"SHA256SUMS"}
    if own := sorted(name for name in added if not Path(name).name.startswith(".")):
        raise PackError(f"Replacing {output} would delete {own[0]}. Move it, or use -o.")


def _published_models(
    profile: Profile, encoder: str | None, report: Callable[[str], object]
) -> Iterator[Path]:
    """The folders of the models that the board needs from this machine's cache, downloaded."""
    report("Gathering the speech models")
    has_phrase = profile.activation == "wake_word" and not is_network(profile.wake_word)
    if not profile.vosk_model:
        yield from download([f"moonshine-{profile.moonshine}"])
    elif has_phrase and profile.architecture != "armhf":
        yield from download(["moonshine-tiny"])  # the Vosk model may lack the phrase's words
    if profile.synthesizer == "piper" and not profile.voice:
        yield from download(["piper-ljspeech"])
    if encoder:
        report("Gathering the sentence encoder")
        folder = download([encoder])[0] if encoder in MODELS else encoder_folder(encoder)
        encoder_file(folder)  # raises if the folder holds no encoder
        yield folder


def _with_own_models(profile: Profile, models: Path) -> Profile:
    """Copy the files that the profile names, and give the profile as it will be on the board."""

    def take(files: dict[str, Path], label: str) -> Path:
        # A name that follows the content lets the installer add a model and never replace one.
        name = f"{label}-{_fingerprint(files)}"
        for inside, source in files.items():
            (models / name / inside).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, models / name / inside)
        return layout.MODELS / name

    paths = {"state": own_state_folder(profile) or layout.STATE}
    if profile.vosk_model:
        paths["vosk_model"] = take(_files(Path(profile.vosk_model)), "vosk")
    if profile.voice.endswith(".onnx"):
        voice = Path(profile.voice)
        files = {voice.name: voice, f"{voice.name}.json": Path(f"{voice}.json")}
        paths["voice"] = take(files, "voice") / voice.name
    if profile.wake_word.endswith(".json"):
        manifest = Path(profile.wake_word)
        try:
            network = json.loads(manifest.read_text(encoding="utf-8-sig"))["model"]
            is_beside = Path(network).name == network
        except (KeyError, RecursionError, TypeError, ValueError) as error:
            raise PackError(f"{manifest} is not a microWakeWord manifest: {error!r}") from error
        if not is_beside:
            raise PackError(f"Put {network} beside {manifest}, and name it there with no folder.")
        files = {manifest.name: manifest, network: manifest.parent / network}
        paths["wake_word"] = take(files, "wake-word") / manifest.name
    return dataclasses.replace(profile, **{key: str(path) for key, path in paths.items()})  # type: ignore[arg-type]


def _add_installer(draft: Path, target: Target) -> None:
    """Add the installer, what it needs to know, and every file's checksum."""
    facts = {
        "architecture": target.architecture,
        "release": target.release,
        "packages": " ".join(target.debian_packages()),
        "system_site_packages": "yes" if target.system_distributions else "",
        "runtime": _fingerprint(_files(draft / "wheels")),
    }
    (draft / "pack.env").write_text("".join(f"{k}={shlex.quote(v)}\n" for k, v in facts.items()))
    shutil.copyfile(board_file("install.sh"), draft / "install.sh")
    (draft / "install.sh").chmod(0o755)
    (draft / "SHA256SUMS").write_bytes(listing(hash_files(_files(draft))))


def _files(folder: Path) -> dict[str, Path]:
    return {p.relative_to(folder).as_posix(): p for p in sorted(folder.rglob("*")) if p.is_file()}


def _fingerprint(files: dict[str, Path]) -> str:
    return hashlib.sha256(listing(hash_files(files))).hexdigest()[:12]
