"""What the skills need to know about a message."""

import re
from collections.abc import Iterable

from dunnock import Context, Say

ANSWER_SECONDS = 30


class Objection(Exception):
    """A reason to do nothing, with the reply that gives it."""

    def __init__(self, response: str, **values: object) -> None:
        self.reply = Say(response, **values)


def says(context: Context, pattern: str) -> bool:
    """Whether the command has whole words that match a regular expression."""
    return bool(re.search(rf"\b({pattern})\b", context.text.lower()))


def span(context: Context) -> tuple[int, int]:
    """Where the command starts and ends. A sentence may hold several."""
    frames = context.parse.frames
    return (frames[0].start, frames[0].end) if frames else (0, len(context.parse.text))


def named(context: Context, entity: str) -> list[str]:
    """An entity's values in lower case, each once."""
    return list(dict.fromkeys(str(value).lower() for value in context.entities(entity)))


def listed(words: Iterable[str], joint: str = "and") -> str:
    """As in "kitchen, office and hall"."""
    *others, last = words
    return f"{', '.join(others)} {joint} {last}" if others else last
