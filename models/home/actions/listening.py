"""What the skills need to know about a message and the turns before it."""

import re
from collections.abc import Iterator

from dunnock import Context, FollowUp, Output, Reply, Say, SetLoop, SetSlot
from dunnock.dialogue.events import ActionRun

ANSWER_SECONDS = 30
CONTEXT_SECONDS = 120

_LATER = re.compile(r"\b(tomorrow|tonight|later|when|until|before|after|o.?clock|[ap]\.m|pm)\b")
_CLOCK_TIME = re.compile(r"\d\s*(am|pm)\b|\d:\d\d|\bat (noon|midnight|sun\w+|dawn|dusk)\b")
# The classifier calls many things a yes. A door opens only for these words and no others.
_PLAIN_YES = re.compile(
    r"(\W*+\b(yes|yeah|yep|yup|sure|ok|okay|affirm|confirm|correct|absolutely|definitely|of course"
    r"|go (ahead|on)|(i )?do( it)?|that.?s right|i.?m sure|i am sure|please|thanks|thank you"
    r"|um|uh|oh)\b)+\W*"
)


def command(context: Context) -> str:
    """The words of the command being handled, in lower case."""
    text, frames = context.parse.text, context.parse.frames
    return (text[frames[0].start : frames[0].end] if frames else text).lower()


def objection(context: Context) -> Say | None:
    """Why a command must not be carried out: it is for another device, or for later."""
    if context.entity("device"):
        return Say("utter_other_device")
    words = command(context)
    if context.entity("duration") or _LATER.search(words) or _CLOCK_TIME.search(words):
        return Say("utter_only_now")
    return None


def drop_form() -> Iterator[Output]:
    """Let go of any open question, so that two are never open at once."""
    yield SetSlot("requested_slot", None)
    yield SetLoop(None)


def end_turn(reply: Say) -> Iterator[Output]:
    """Say this, and skip the rest of the rule or story."""
    yield from drop_form()
    yield reply
    yield FollowUp("action_listen")


def last_said(context: Context, seconds: float) -> tuple[str, str]:
    """The action that spoke last and its last words, or blanks if more than `seconds` ago."""
    said = None
    for time, event in reversed(context.events):
        if said is None and isinstance(event, Reply):
            if not 0 <= context.now - time <= seconds:
                break
            said = event.text
        elif said is not None and isinstance(event, ActionRun):
            return event.name, said
    return "", ""


def doubt(context: Context, asker: str) -> list[Output]:
    """Nothing if the message is a plain yes to a question that the action `asker` just put.

    Otherwise, what to do instead. TED chooses the action, but it never has the last word on this.
    """
    speaker, said = last_said(context, ANSWER_SECONDS)
    if speaker != asker or not said.endswith("?"):
        return [Say("utter_not_confirmed")]
    # The whole message counts, so that "okay, now lock it" is no yes.
    is_plain = _PLAIN_YES.fullmatch(context.parse.text.lower())
    if context.parse.intent.name != "affirm" or not is_plain:
        return [Say("utter_need_yes_or_no"), FollowUp(asker)]
    return []


def listed(words: list[str] | tuple[str, ...]) -> str:
    """As in "kitchen, office and hall"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
