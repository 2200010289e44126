"""Profiles: the audio devices, engines and timing of one kind of board, read from TOML."""

import dataclasses
import difflib
import os
import re
import tomllib
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from dunnock.errors import DunnockError, Problem, Source

ACTIVATIONS = ("wake_word", "push_to_talk", "always")
_MAX_BYTES = 64 * 1024


class ProfileError(DunnockError):
    """A profile is missing or wrong."""


@dataclass(frozen=True, slots=True)
class Profile:
    """Settings of the voice loop. The defaults are the `desktop` profile."""

    microphone: str = ""
    """Part of a device's name. Empty means the system's default."""
    speaker: str = ""
    echo_cancelling: bool = False
    """Whether the microphone removes the robot's voice, so that the wake word may interrupt it."""
    activation: str = "wake_word"
    wake_word: str = "alexa"
    """A built-in word, a microWakeWord `.json` file or, with Vosk, any phrase."""
    stop_words: tuple[str, ...] = ("stop", "halt")
    vosk_model: str = ""
    """A Vosk model's folder. Empty means Moonshine."""
    synthesizer: str = "espeak-ng"
    voice: str = ""
    """An espeak-ng voice or a Piper `.onnx` file. Empty means the one for the language."""
    silence_seconds: float = 0.55
    """The silence that ends a command."""
    pause_seconds: float = 1.3
    """The silence that ends a sentence that seems unfinished."""
    answer_seconds: float = 6.0
    """How long speech may take to begin, after the wake word or a question."""
    longest_seconds: float = 15.0
    echo_seconds: float = 0.25
    """How long the robot's voice may linger in the room and the wiring after playback."""
    state: str = ""
    """The folder in which timers and lists survive a restart. Empty means memory."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if fault := _fault(field.name, getattr(self, field.name)):
                raise ProfileError(fault)


_DEFAULTS = {field.name: field.default for field in dataclasses.fields(Profile)}
_CHOICES = {
    "activation": ACTIVATIONS,
    "synthesizer": ("espeak-ng", "piper", "none"),
}
_RANGES = {
    "silence_seconds": (0.25, 5),
    "pause_seconds": (0.25, 5),
    "answer_seconds": (1, 120),
    "longest_seconds": (2, 25),  # The recognizers refuse more than 30 seconds.
    "echo_seconds": (0, 5),
}
_PATH_ENDINGS = {"wake_word": ".json", "voice": ".onnx", "vosk_model": "", "state": ""}


def shipped_profiles() -> list[str]:
    names = (entry.name for entry in resources.files("dunnock.boards").iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def load_profile(name_or_path: str | Path = "desktop") -> Profile:
    """A shipped profile by name, or a file. Paths in a file are relative to that file.

    Raises ProfileError with the file and line of every wrong key.
    """
    if name_or_path in shipped_profiles():
        path = Path(str(resources.files("dunnock.boards") / f"{name_or_path}.toml"))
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
        Problem(Source(str(path), _line_of(key, text)), fault)
        for key, value in entries.items()
        if (fault := _fault(key, value))
    ]
    if problems:
        raise ProfileError("\n".join(map(str, problems)))
    for key, ending in _PATH_ENDINGS.items():
        if entries.get(key) and entries[key].endswith(ending):
            # Unlike Path's, this expanduser leaves an unknown user's name as it is.
            entries[key] = str(path.parent / os.path.expanduser(entries[key]))  # noqa: PTH111
    return Profile(**entries)


def _read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise ProfileError(
            f"Cannot read the profile {path}: {error.strerror}. "
            f"The shipped profiles are {', '.join(shipped_profiles())}."
        ) from error
    except UnicodeDecodeError as error:
        raise ProfileError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    if len(text) > _MAX_BYTES:
        raise ProfileError(f"{path} is over {_MAX_BYTES // 1024} KiB, too large for a profile.")
    return text


def _fault(key: str, value: Any) -> str:
    """What is wrong with one setting, or nothing."""
    if key not in _DEFAULTS:
        close = difflib.get_close_matches(key.lower(), _DEFAULTS, 1)
        hint = f"Did you mean '{close[0]}'?" if close else f"The keys are {', '.join(_DEFAULTS)}."
        return f"Unknown key '{key}'. {hint}"
    if key in _CHOICES:
        valid, wanted = value in _CHOICES[key], f"one of {', '.join(_CHOICES[key])}"
    elif key in _RANGES:
        low, high = _RANGES[key]
        valid = type(value) in (int, float) and low <= value <= high
        wanted = f"a number from {low} to {high}"
    elif isinstance(_DEFAULTS[key], bool):
        valid, wanted = isinstance(value, bool), "true or false"
    elif isinstance(_DEFAULTS[key], tuple):
        valid = isinstance(value, tuple) and bool(value) and all(map(_has_words, value))
        wanted = 'a list of words, such as ["stop"]'
    else:
        valid, wanted = isinstance(value, str) and "\0" not in value, "text in quotes"
    return "" if valid else f"'{key}' must be {wanted}, not {value!r}."


def _has_words(value: Any) -> bool:
    return isinstance(value, str) and any(map(str.isalnum, value))


def _line_of(key: str, text: str) -> int:
    found = re.search(rf"""^[ \t\["']*{re.escape(key)}["' \t]*[=.\]]""", text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 0
