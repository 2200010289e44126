"""What the skills need to know about a message and the turns before it."""

import re
from collections.abc import Iterable

from dunnock import Context, Reply, Say
from dunnock.dialogue.events import ActionRun

ANSWER_SECONDS = 30
CONTEXT_SECONDS = 120
SMALL_TALK = ("utter_chat", "utter_greet", "utter_welcome", "utter_default")


class Objection(Exception):
    """A reason to do nothing, with the reply that gives it."""

    def __init__(self, response: str, **values: object) -> None:
        self.reply = Say(response, **values)


def span(context: Context) -> tuple[int, int]:
    """Where the command being handled starts and ends. A sentence may hold several."""
    frames = context.parse.frames
    return (frames[0].start, frames[0].end) if frames else (0, len(context.parse.text))


def says(context: Context, pattern: str) -> bool:
    """Whether the command has whole words that match a regular expression."""
    start, end = span(context)
    return bool(re.search(rf"\b({pattern})\b", context.parse.text[start:end].lower()))


def named(context: Context, entity: str) -> list[str]:
    """An entity's values in lower case, each once."""
    return list(dict.fromkeys(str(value).lower() for value in context.entities(entity)))


def last_said(
    context: Context, seconds: float = CONTEXT_SECONDS, ignoring: tuple[str, ...] = SMALL_TALK
) -> tuple[str, str]:
    """The action that spoke last and its last words, or blanks if more than `seconds` ago."""
    said = None
    for time, event in reversed(context.events):
        if said is None and isinstance(event, Reply):
            if not 0 <= context.now - time <= seconds:
                break
            said = event.text
        elif said is not None and isinstance(event, ActionRun):
            if event.name not in ignoring:
                return event.name, said
            said = None
    return "", ""


def listed(words: Iterable[str], joint: str = "and") -> str:
    """As in "kitchen, office and hall"."""
    *others, last = words
    return f"{', '.join(others)} {joint} {last}" if others else last
