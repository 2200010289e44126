"""The commands of one sentence: cutting them apart, telling their kinds, and letting them wait."""

from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

from dunnock.dialogue.events import UserSaid
from dunnock.language.answers import is_consent, is_no, is_refusal, says_only
from dunnock.records import Intent, Parse

WAIT_SECONDS = 30.0
"""How long commands wait for the answer to one question."""
LONGEST_WAIT_SECONDS = 120.0
"""After this, whoever speaks may be someone else, and is not told what was dropped."""

_STOPS = frozenset({"stop", "halt", "emergency_stop"})
_COURTESIES = frozenset({"greet", "greeting", "hello", "thank", "thanks", "thank_you", "thankyou"})
_OPENERS = frozenset({"ok", "okay", "right", "alright", "all", "well", "so", "now"})
_ANSWER_WORDS = frozenset({"affirm", "confirm", "yes", "deny"})


class Waiting(NamedTuple):
    """Commands that follow one which asked a question."""

    commands: tuple[UserSaid, ...]
    said_at: float
    asked_at: float

    def is_due(self, now: float) -> bool:
        """Whether an answer that comes now is soon enough."""
        return now - self.asked_at <= WAIT_SECONDS


def split(parse: Parse) -> list[UserSaid]:
    """A message for each frame. It keeps the whole text, which the offsets refer to."""
    if len(parse.frames) < 2:
        return [UserSaid(parse)]
    messages: list[UserSaid] = []
    for frame in parse.frames:
        intent = Intent(frame.intent, frame.confidence)
        ranking = () if messages else parse.intent_ranking
        alone = Parse(
            parse.text,
            intent,
            ranking or (intent,),
            frame.entities,
            (frame,),
            frame.retrieval_intent,
        )
        messages.append(UserSaid(alone, own_text=parse.text[frame.start : frame.end]))
    return messages


def without_hollow_consent(commands: list[UserSaid]) -> list[UserSaid]:
    """Leave out an opening yes that is a mere "okay, ...", or that the sentence goes back on."""
    first, *rest = commands
    if not rest or not is_consent(opening := isolated(first)):
        return commands
    is_retracted = any(is_negated(c) or is_stop(c) or is_refusal(isolated(c)) for c in rest)
    return rest if is_retracted or says_only(opening, _OPENERS) else commands


def isolated(message: UserSaid) -> Parse:
    """A command's parse with the rest of its sentence blanked out."""
    if message.own_text is None:
        return message.parse
    return replace(message.parse, text=" " * message.parse.frames[0].start + message.own_text)


def is_negated(message: UserSaid) -> bool:
    """Whether a command says what not to do."""
    return any(frame.negated for frame in message.parse.frames)


def is_stop(message: UserSaid) -> bool:
    """Whether a command is a plain stop, by its intent's name or by its words."""
    is_named = message.parse.intent.name in _STOPS or says_only(isolated(message), _STOPS)
    return is_named and not is_negated(message)


def is_courtesy(message: UserSaid) -> bool:
    """Whether this is a greeting or thanks, whose "How can I help?" holds nothing up."""
    return message.parse.intent.name in _COURTESIES


def is_answer(message: UserSaid, answer_intents: Container[str]) -> bool:
    """Whether a command means nothing except as the answer to a question."""
    parse = isolated(message)
    if is_stop(message):
        return False
    if is_consent(parse) or is_no(parse):
        return True
    is_named = not _ANSWER_WORDS.isdisjoint(parse.intent.name.split("_"))
    return not parse.entities and (is_named or parse.intent.name in answer_intents)


def takes_back(message: UserSaid, earlier: UserSaid) -> bool:
    """Whether a command is the negation of an earlier one, and names nothing else."""
    named = [(entity.entity, entity.value) for entity in earlier.parse.entities]
    return (
        is_negated(message)
        and message.parse.intent.name == earlier.parse.intent.name
        and all((entity.entity, entity.value) in named for entity in message.parse.entities)
    )
