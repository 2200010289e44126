"""Turns the bytes of a user's file into text."""

import codecs
import logging
import math
import re
from pathlib import Path

from dunnock.errors import Source

UNREADABLE = "is not text in UTF-8, UTF-16 or Windows-1252"
_UNICODE_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
"""A file that starts with one, and is not what that says, is damaged."""
_log = logging.getLogger(__name__)


def decode(content: bytes, path: Path | None = None) -> str | None:
    """The text, with `\\n` line ends. None if it is in no encoding that Dunnock reads.

    Other code pages cannot be told from Windows-1252, so with `path` that reading is logged.
    """
    from charset_normalizer import from_bytes

    # The sample is too small for statistics to count. They would read UTF-8's "£5" as "Â£5".
    found = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        language_threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if found is None or (found.encoding == "cp1252" and content.startswith(_UNICODE_MARKS)):
        return None
    text = str(found).replace("\r\n", "\n").replace("\r", "\n")
    if path and found.encoding == "cp1252" and (word := re.search(r"\w{,20}[^\0-\x7f]\w*", text)):
        source = Source(str(path), text.count("\n", 0, word.start()) + 1)
        advice = "If that is wrong, save the file as UTF-8"
        _log.warning("%s: read as Windows-1252, which gives %.40r. %s.", source, word[0], advice)
    return text
