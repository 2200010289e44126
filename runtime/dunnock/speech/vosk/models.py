"""Vosk's small models: which one its makers list for a language, and where it is kept here."""

import json
import re
from pathlib import Path

from dunnock.errors import AudioError
from dunnock.system.published import models_folder

SITE = "https://alphacephei.com/vosk/models"
_NAME = re.compile(r"vosk-([a-z]{2,3}(?:-[a-z0-9]+)?)")
_VOSK_CODES = {"en": "en-us", "kk": "kz", "uk": "ua", "vi": "vn", "zh": "cn"}
"""Where the list does not use a language's ISO code."""


def language_in(name: str) -> str | None:
    """The language of a name such as "vosk-de", or None for any other name."""
    return found[1] if (found := _NAME.fullmatch(name)) else None


def downloaded_model(language: str) -> Path:
    """Raises AudioError, naming the command, if no model for the language has been downloaded."""
    codes = _codes(language)
    for code in codes:
        if (folder := models_folder() / f"vosk-{code}").is_dir():
            return folder
    raise AudioError(
        f"Hearing the language '{language}' needs a Vosk model here.",
        fix=f"Run `dunnock download vosk-{codes[0]}`, or give a model's folder with --vosk-model.",
    )


def choose_model(model_list: bytes, language: str) -> tuple[str, str, int]:
    """The name, and the archive's MD5 and size, of the first small model that is not obsolete."""
    try:
        small = {
            entry["lang"]: entry
            for entry in reversed(json.loads(model_list))
            if entry["type"] == "small" and entry["obsolete"] == "false"
        }
        for code in _codes(language):
            if entry := small.get(_VOSK_CODES.get(code, code)):
                if not re.fullmatch(r"\w[\w.-]*", entry["name"]):
                    raise ValueError(f"{entry['name']!r} is no file name")
                return entry["name"], entry["md5"], int(entry["size"])
        ours = {theirs: code for code, theirs in _VOSK_CODES.items()}
        choices = ", ".join(sorted(f"vosk-{ours.get(code, code)}" for code in small))
    except (KeyError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise AudioError(f"Vosk's list of models cannot be read: {error!r}.") from error
    raise AudioError(f"Vosk lists no small model for '{language}'. It has: {choices}.")


def _codes(language: str) -> tuple[str, str]:
    """With its region, if it has one, and without."""
    code = language.lower().replace("_", "-")
    return code, code.partition("-")[0]
