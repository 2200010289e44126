"""Turns a project file into text."""

import gzip
import unicodedata
import zlib
from pathlib import Path

from dunnock.errors import Source
from dunnock.project.report import Refusal, Report
from dunnock.system.decoding import UNREADABLE, decode

MAX_YAML_BYTES = 16 << 20
MAX_JSON_BYTES = 64 << 20


def composed(value: object) -> str:
    """Text in Unicode's composed form, so that a name is the same however its accents are saved."""
    return unicodedata.normalize("NFC", str(value))


def read_text(path: Path, limit: int, report: Report) -> str | None:
    """The text of a file, with `\\n` line ends; or None, with an error in the report."""
    with report.catching(Source(str(path))):
        try:
            if not path.is_file():
                raise Refusal("This is not a file.", "Check the path, or where it links to.")
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                content = file.read(limit + 1)
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise Refusal(f"The file cannot be read: {cause}.", "Repair or remove it.") from error
        if len(content) > limit:
            raise Refusal(f"The file is larger than {limit >> 20} MiB.", "Split it up.")
        if (text := decode(content, path)) is None:
            raise Refusal(f"This {UNREADABLE}.", "Save it as UTF-8.")
        return text
    return None
