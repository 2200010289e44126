"""The one place that decides whether a command is obeyed.

It is asked before a command reaches the policies (`turn.py`), and again before each change to the
world that the command leads to (`execution.py`). It reads only its arguments.
"""

from enum import Enum, auto
from typing import NamedTuple

from dunnock.dialogue.commands import WORTH_ASKING, Command, Role
from dunnock.dialogue.questions import Question
from dunnock.records import Reason
from dunnock.schema.domain import Marks


class Risk(Enum):
    """What is at stake if the robot goes on."""

    TALK = auto()
    """Nothing yet: the policies may choose actions, and the robot may speak."""
    URGENT = auto()
    """To hold it back would be the greater harm."""
    CHANGE = auto()
    TASK = auto()
    """A change that sets the robot going."""
    CONFIRM = auto()
    """A change that the domain marks `confirm`. The yes to "Shall I ...?" lets it past."""
    GUESSED = auto()
    """A learned policy has chosen an action that, in the stories, always follows a yes."""

    @classmethod
    def of_effect(cls, marks: Marks) -> "Risk":
        if marks.urgent:
            return cls.URGENT
        return cls.CONFIRM if marks.confirm else cls.TASK if marks.task else cls.CHANGE


class Verdict(Enum):
    ACT = auto()
    ASK = auto()
    DECLINE = auto()
    IGNORE = auto()


class Ruling(NamedTuple):
    verdict: Verdict
    reason: Reason | None = None


_ACT = Ruling(Verdict.ACT)


def decide(command: Command, question: Question | None, risk: Risk) -> Ruling:
    """What to do about a command, given the question that was open when it was said."""
    role, reason = command.role, command.reason
    if risk is Risk.URGENT:
        return _ACT
    if role is Role.STOP:  # It may turn the music off, but not complete a form as a slot's value.
        is_harmless = risk is Risk.TALK or (risk is Risk.CHANGE and not command.answers)
        return _ACT if is_harmless else Ruling(Verdict.DECLINE, Reason.STOP_WORD)

    is_stock_answer = role is Role.REPEAT or (question is not None and role is not Role.REQUEST)
    is_unclear = reason not in (None, Reason.NEGATED) or bool(command.doubts)
    if command.is_overheard and is_unclear and not is_stock_answer:
        return Ruling(Verdict.IGNORE, Reason.OVERHEARD)
    if role is Role.NEVER_MIND:
        return Ruling(Verdict.DECLINE, Reason.WITHDRAWN)
    if reason in (Reason.NEGATED, Reason.EXCEPTION):
        return Ruling(Verdict.DECLINE, reason)
    if reason in WORTH_ASKING:
        return Ruling(Verdict.ASK, reason)
    if risk is Risk.TALK:
        return _ACT  # even for a rejected message, which the project may have a rule for

    if command.is_yes:
        if not (question and command.answers):
            return Ruling(Verdict.DECLINE, Reason.NOTHING_ASKED)
        if role is not Role.YES:
            return Ruling(Verdict.ASK, Reason.NOT_PLAIN)
    elif reason and not command.answers:
        return Ruling(Verdict.DECLINE, reason)
    elif risk is Risk.GUESSED:
        return Ruling(Verdict.DECLINE, Reason.UNSURE)
    # The engine puts its own question even after a yes, which may have been to "Any receipt?".
    return Ruling(Verdict.ASK, Reason.NEEDS_YES) if risk is Risk.CONFIRM else _ACT
