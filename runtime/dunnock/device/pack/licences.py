"""The licence of each part of a pack, as a folder for whoever hands the pack or a board on."""

import re
import zipfile
from pathlib import Path

from dunnock.device.pack.wheels import wheel_metadata
from dunnock.profile import board_file

WAKE_WORD_WHEEL = "pymicro_wakeword"
_LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice)[^/]*(?<!\.py)$", re.IGNORECASE)
_COPYLEFT = re.compile(r"GPL|MPL")
_MODELS = {
    "moonshine": ("MIT", "2025 Useful Sensors, Inc. (dba Moonshine AI)"),
    "piper-ljspeech": ("MIT", "the authors of rhasspy/piper-voices"),
    "all-MiniLM-L6-v2": ("Apache-2.0", ""),
    "vosk": ("Apache-2.0", ""),
}
"""By the start of a model's folder name: its licence and, if the text names one, the holder."""
_VOSK_CAVEAT = ", as most of Vosk's models. Check this one at alphacephei.com/vosk/models"


def gather_licences(pack: Path) -> list[str]:
    """Fill `licences/`, and return the lines of its index that limit what may be done with it."""
    (folder := pack / "licences").mkdir()
    wheels = sorted(pack.glob("wheels/*.whl"))
    lines = [
        "espeak-ng: GPL-3.0-or-later; it runs as a separate program",
        "libsndfile: LGPL-2.1-or-later",
        *(_wheel(wheel, folder) for wheel in wheels if not wheel.name.startswith("dunnock-")),
        *(_model(model.name, folder) for model in sorted(pack.glob("models/*"))),
    ]
    heading = (
        "The texts are in the folder of each part's name. Debian's packages, such as espeak-ng,\n"
        "install theirs as /usr/share/doc/PACKAGE/copyright.\n"
    )
    (folder / "README.txt").write_text("\n".join([heading, *lines, ""]), encoding="utf-8")
    return [line for line in lines if _COPYLEFT.search(line) or "non-commercial" in line]


def _wheel(wheel: Path, folder: Path) -> str:
    name, fields = wheel.name.partition("-")[0], wheel_metadata(wheel).metadata
    classes = [c.rpartition(" :: ")[2] for c in fields.get_all("Classifier", []) if "License" in c]
    stated = fields.get_all("License-Expression") or classes or fields.get_all("License", [])
    licence = ", ".join(text.strip().partition("\n")[0] for text in stated) or "not stated"
    with zipfile.ZipFile(wheel) as archive:
        texts = list(filter(_LICENCE_FILE.search, archive.namelist()))
        archive.extractall(folder / name, texts)
    if not texts and "Apache" in licence:
        _write_text(folder / name, "Apache-2.0")
    elif not texts:
        licence += "; its wheel has no licence text"
    if name == WAKE_WORD_WHEEL:
        licence += "; its wake words are for non-commercial use only"
    return f"{name}: {licence}"


def _model(name: str, folder: Path) -> str:
    for start, (licence, holder) in _MODELS.items():
        if name.startswith(start):
            _write_text(folder / name, licence, holder)
            return f"{name}: {licence}{_VOSK_CAVEAT if start == 'vosk' else ''}"
    return f"{name}: your own model, under the terms that it came with"


def _write_text(folder: Path, licence: str, holder: str = "") -> None:
    text = board_file(f"licence-{licence}.txt").read_text(encoding="utf-8")
    folder.mkdir(exist_ok=True)
    (folder / "LICENSE").write_text(text.replace("{holder}", holder), encoding="utf-8")
