"""Profiles: the system, audio devices, engines, timing and budgets of a board, read from TOML."""

import dataclasses
import difflib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, get_args

from dunnock.errors import DunnockError, Problem, Source
from dunnock.system.decoding import UNREADABLE, decode

ACTIVATIONS = ("wake_word", "push_to_talk", "always")
MOONSHINES = ("base", "tiny")
ARCHITECTURES = ("amd64", "arm64", "armhf")
DEBIAN_RELEASES = ("bookworm", "trixie")
_MAX_BYTES = 64 * 1024


class ProfileError(DunnockError):
    """A profile is missing or wrong."""


@dataclass(frozen=True, slots=True)
class Profile:
    """Settings of one machine. The defaults are the `desktop` profile.

    `Annotated` gives a key's choices, or its lowest and highest value.
    """

    architecture: Annotated[str, ARCHITECTURES] = "amd64"
    """As Debian names it. With `debian_release`, it chooses what `dunnock pack` fetches."""
    debian_release: Annotated[str, DEBIAN_RELEASES] = "bookworm"
    microphone: str = ""
    """Part of a device's name. Empty means the system's default."""
    speaker: str = ""
    echo_cancelling: bool = False
    """Whether the microphone removes the robot's voice, so that the loop need not."""
    activation: Annotated[str, ACTIVATIONS] = "wake_word"
    wake_word: str = "hey robot"
    """Any phrase, a built-in microWakeWord, or the `.json` file of another."""
    stop_words: tuple[str, ...] = ()
    """Beside those of the assistant's language."""
    moonshine: Annotated[str, MOONSHINES] = "base"
    """The size of the model that hears English."""
    vosk_model: str = ""
    """A Vosk model's folder. Empty means Moonshine, or the one downloaded for the language."""
    synthesizer: Annotated[str, ("espeak-ng", "piper", "none")] = "espeak-ng"
    voice: str = ""
    """An espeak-ng voice or a Piper `.onnx` file. Empty means the one for the language."""
    recognizer_threads: Annotated[int, 1, 16] = 1
    """For Moonshine's encoder. Vosk always uses one."""
    synthesizer_threads: Annotated[int, 1, 16] = 2
    """For Piper. espeak-ng always uses one."""
    silence_seconds: Annotated[float, 0.25, 5] = 0.55
    """The silence that ends a command."""
    pause_seconds: Annotated[float, 0.25, 5] = 1.3
    """The silence that ends a sentence that seems unfinished."""
    answer_seconds: Annotated[float, 1, 120] = 6.0
    """How long speech may take to begin, after the wake word or a question."""
    longest_seconds: Annotated[float, 2, 25] = 15.0
    """Where a command is cut off. The recognizers refuse more than 30 seconds."""
    echo_seconds: Annotated[float, 0, 5] = 0.25
    """How long the robot's voice may linger in the room and the wiring after playback."""
    action_seconds: Annotated[float, 0.05, 300] = 5.0
    """How long a custom action may run."""
    watchdog_seconds: Annotated[int, 5, 3600] = 90
    """How long the service may hang before systemd restarts it."""
    start_budget_seconds: Annotated[float, 0.001, 3600] = 5.0
    """The budgets are goals that the self-test checks. This one is from loading to first answer."""
    turn_budget_ms: Annotated[float, 0.001, 60_000] = 20.0
    """For a text turn, at the 95th percentile."""
    speech_budget_ms: Annotated[float, 0.001, 600_000] = 1000.0
    """From the end of a short command's audio to its transcript."""
    memory_budget_mib: Annotated[int, 1, 65_536] = 512
    memory_limit_mib: Annotated[int, 64, 65_536] = 1024
    """Beyond this, systemd kills and restarts the service."""
    log_level: Annotated[str, ("debug", "info", "warning", "error")] = "info"
    log_speech: bool = False
    """Whether logs may hold what people said."""
    rejected_kib: Annotated[int, 0, 65_536] = 0
    """The size of the record of rejected sentences. Zero keeps none."""
    state: str = ""
    """The folder in which timers and lists survive a restart. Empty means the user's own."""

    def __post_init__(self) -> None:
        for _, fault in _faults({key: getattr(self, key) for key in _FIELDS}):
            raise ProfileError(fault)


_FIELDS = {field.name: field for field in dataclasses.fields(Profile)}
_PATH_ENDINGS = {"wake_word": ".json", "voice": ".onnx", "vosk_model": "", "state": ""}
_ORDERED = (("memory_budget_mib", "memory_limit_mib"), ("action_seconds", "watchdog_seconds"))
_NOT_ON_ARMHF = {
    ("debian_release", "trixie"): "32-bit ARM has a TFLite interpreter only for Python 3.11. "
    "Use bookworm, or a 64-bit system.",
    ("synthesizer", "piper"): 'Piper does not run on 32-bit ARM. Set synthesizer = "espeak-ng".',
}


def board_file(name: str) -> Path:
    """A shipped profile, the systemd unit or the installer."""
    return Path(str(resources.files("dunnock.boards") / name))


def shipped_profiles() -> list[str]:
    names = (entry.name for entry in resources.files("dunnock.boards").iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def load_profile(name_or_path: str | Path = "desktop") -> Profile:
    """A shipped profile by name, or a file. Paths in a file are relative to that file.

    Raises ProfileError with the file and line of every wrong key.
    """
    if name_or_path in shipped_profiles():
        path = board_file(f"{name_or_path}.toml")
    else:
        path = Path(name_or_path)
    text = _read(path)
    try:
        entries = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ProfileError(f'{path}: {error}. Each line should read: key = "value"') from error
    except (RecursionError, ValueError) as error:
        raise ProfileError(f"{path} holds a value that is too long or too deep.") from error
    entries = {key: tuple(v) if isinstance(v, list) else v for key, v in entries.items()}
    problems = [
        Problem(Source(str(path), max(_line_of(key, text) for key in keys)), fault)
        for keys, fault in _faults(entries)
    ]
    if problems:
        raise ProfileError("\n".join(map(str, problems)))
    for key, ending in _PATH_ENDINGS.items():
        if entries.get(key) and entries[key].endswith(ending):
            # Unlike Path's, this expanduser leaves an unknown user's name as it is.
            entries[key] = str(path.parent / os.path.expanduser(entries[key]))  # noqa: PTH111
    return Profile(**entries)


def profile_text(profile: Profile) -> str:
    """A profile as a file with every key, and the comments that `desktop.toml` has for them."""
    template = board_file("desktop.toml").read_text(encoding="utf-8").partition("\n\n")[2]

    def setting(line: re.Match[str]) -> str:
        # JSON's values are TOML's too, except that TOML wants the delete character escaped.
        value = json.dumps(getattr(profile, line[1]), ensure_ascii=False)
        return f"{line[1]} = {value}".replace("\x7f", "\\u007f")

    return re.sub(r"^(\w+) = .*", setting, template, flags=re.MULTILINE)


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise ProfileError(
            f"Cannot read the profile {path}: {error.strerror}. "
            f"The shipped profiles are {', '.join(shipped_profiles())}."
        ) from error
    if len(content) > _MAX_BYTES:
        raise ProfileError(f"{path} is over {_MAX_BYTES // 1024} KiB, too large for a profile.")
    if (text := decode(content, path)) is None:
        raise ProfileError(f"{path} {UNREADABLE}. Save it as UTF-8.")
    return text


def _faults(settings: dict[str, Any]) -> list[tuple[list[str], str]]:
    """Each fault with its keys: the wrong values or, if there are none, the conflicts."""
    wrong = [([key], fault) for key, value in settings.items() if (fault := _fault(key, value))]
    return wrong or list(_conflicts({key: f.default for key, f in _FIELDS.items()} | settings))


def _fault(key: str, value: Any) -> str:
    """What is wrong with one setting, or nothing."""
    if key not in _FIELDS:
        close = difflib.get_close_matches(key.lower(), _FIELDS, 1)
        hint = f"Did you mean '{close[0]}'?" if close else f"The keys are {', '.join(_FIELDS)}."
        return f"Unknown key '{key}'. {hint}"
    match _FIELDS[key].default, get_args(_FIELDS[key].type)[1:]:
        case str(), [choices]:
            valid, wanted = value in choices, f"one of {', '.join(choices)}"
        case default, [low, high]:
            valid = type(value) in (int, type(default)) and low <= value <= high
            wanted = f"a {'whole ' * isinstance(default, int)}number from {low} to {high}"
        case bool(), _:
            valid, wanted = isinstance(value, bool), "true or false"
        case tuple(), _:
            valid = isinstance(value, tuple) and all(map(_has_words, value))
            wanted = 'a list of words, such as ["whoa"]'
        case _:
            valid, wanted = isinstance(value, str) and "\0" not in value, "text in quotes"
    return "" if valid else f"'{key}' must be {wanted}, not {value!r}."


def _conflicts(settings: dict[str, Any]) -> Iterator[tuple[list[str], str]]:
    """Pairs of settings that are valid alone and cannot work together."""
    for small, large in _ORDERED:
        if settings[small] >= settings[large]:
            fault = f"'{large}' ({settings[large]}) must be more than '{small}' ({settings[small]})"
            fault += ", or systemd would kill a service that works as it should."
            yield [small, large], fault
    for (key, value), fault in _NOT_ON_ARMHF.items():
        if settings["architecture"] == "armhf" and settings[key] == value:
            yield ["architecture", key], fault


def _has_words(value: Any) -> bool:
    return isinstance(value, str) and any(map(str.isalnum, value))


def _line_of(key: str, text: str) -> int:
    found = re.search(rf"""^[ \t\["']*{re.escape(key)}["' \t]*[=.\]]""", text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 0
