"""A pack: one folder with everything that a board needs to install an assistant offline."""

import dataclasses
import hashlib
import json
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME, Bundle
from dunnock.device import layout
from dunnock.device.pack.debs import gather_debs, require_mmdebstrap
from dunnock.device.pack.licences import WAKE_WORD_WHEEL, gather_licences
from dunnock.device.pack.wheels import gather_wheels
from dunnock.device.release import copy_release, file_checksum
from dunnock.device.target import PackError, Target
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
    bundle, folder = locate(assistant)
    opened = Bundle.open(bundle)
    language = opened.manifest.language
    if not profile.vosk_model and (language != "en" or profile.architecture == "armhf"):
        profile = dataclasses.replace(profile, vosk_model=str(downloaded_model(language)))
    _check_engines(profile, language)
    if not non_commercial and _needs_built_in_network(profile):
        raise PackError(
            f"The wake word '{profile.wake_word}' was trained on data that is for non-commercial "
            "use only. Give --non-commercial, or set wake_word to a phrase or your own model."
        )
    encoder = opened.record(MODEL_PART, NluModel).config.sentence_encoder
    if encoder and profile.architecture == "armhf":
        raise PackError("LanguageModelFeaturizer does not run on 32-bit ARM. Train without it.")
    _check_output(output, folder)
    if debs:
        require_mmdebstrap()
    target = Target.of(profile)
    needed = ["voice", *(["piper"] if profile.synthesizer == "piper" else []), *extras]
    needed += ["dense"] if encoder else []
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=output.parent) as scratch:
        draft = Path(scratch, "pack")
        (draft / "models").mkdir(parents=True)
        if folder is None:
            (folder := Path(scratch, "alone")).mkdir()
            shutil.copyfile(bundle, folder / BUNDLE_NAME)
        copy_release(folder, draft / "assistant")
        installed = _with_own_models(profile, draft / "models")
        drop_in(installed)  # Refuse here what the installer would.
        (draft / "profile.toml").write_text(profile_text(installed), encoding="utf-8")
        report("Gathering the speech models")
        for name in _published_models(profile):
            (model,) = download([name])
            shutil.copytree(model, draft / "models" / model.name)
        if encoder:
            report("Gathering the sentence encoder")
            model = download([encoder])[0] if encoder in MODELS else encoder_folder(encoder)
            encoder_file(model)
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
        _seal(draft, target)
        if output.exists():
            output.rename(Path(scratch, "earlier"))
        draft.rename(output)


def _check_engines(profile: Profile, language: str) -> None:
    """Find on the workstation what would otherwise fail on the board."""
    if profile.vosk_model:
        require_model_folder(Path(profile.vosk_model))
    if profile.activation == "wake_word" and not is_network(profile.wake_word):
        checked_phrase(profile.wake_word)
    if profile.architecture == "armhf" and profile.wake_word.endswith(".json"):
        raise PackError("microWakeWord does not run on 32-bit ARM. Set wake_word to a phrase.")
    if profile.synthesizer == "piper" and language != "en" and not profile.voice:
        raise PackError(f"Piper needs a voice for '{language}'. Set `voice` in the profile.")


def _needs_built_in_network(profile: Profile) -> bool:
    """On 32-bit ARM, which has no microWakeWord, "alexa" is a phrase like any other."""
    is_built_in = is_network(profile.wake_word) and not profile.wake_word.endswith(".json")
    return is_built_in and profile.activation == "wake_word" and profile.architecture != "armhf"


def _check_output(output: Path, project: Path | None) -> None:
    if project and output.resolve().is_relative_to(project.resolve()):
        raise PackError(f"{output} is inside the assistant. Choose another place with -o.")
    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        return
    if not ((output / "pack.env").is_file() and (output / "SHA256SUMS").is_file()):
        raise PackError(f"{output} exists and is not a pack. Choose another name with -o.")
    added = _files(output).keys() - _listed(output) - {"SHA256SUMS"}
    if own := sorted(name for name in added if not Path(name).name.startswith(".")):
        raise PackError(f"Replacing {output} would delete {own[0]}. Move it, or use -o.")


def _published_models(profile: Profile) -> list[str]:
    names = [] if profile.vosk_model else [f"moonshine-{profile.moonshine}"]
    is_typed = profile.activation == "wake_word" and not is_network(profile.wake_word)
    if profile.vosk_model and is_typed and profile.architecture != "armhf":
        names.append("moonshine-tiny")  # for a phrase that the Vosk model has no words for
    return names + ["piper-ljspeech"] * (profile.synthesizer == "piper" and not profile.voice)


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


def _seal(draft: Path, target: Target) -> None:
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
    (draft / "SHA256SUMS").write_bytes(_checksums(_files(draft)))


def _files(folder: Path) -> dict[str, Path]:
    return {p.relative_to(folder).as_posix(): p for p in sorted(folder.rglob("*")) if p.is_file()}


def _listed(folder: Path) -> set[str]:
    sums = (folder / "SHA256SUMS").read_text(encoding="utf-8", errors="surrogateescape")
    return {line.partition("  ")[2] for line in sums.split("\n")}


def _checksums(files: dict[str, Path]) -> bytes:
    """As sha256sum writes them."""
    lines = []
    for name, path in files.items():
        if set(name) & set("\r\n"):
            raise PackError(f"The file name {name!r} has a line break. Rename it.")
        lines.append(f"{file_checksum(path)}  {name}\n")
    return "".join(lines).encode(errors="surrogateescape")


def _fingerprint(files: dict[str, Path]) -> str:
    return hashlib.sha256(_checksums(files)).hexdigest()[:12]
