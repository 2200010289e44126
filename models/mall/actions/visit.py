"""How a visit begins and ends, and saying something again."""

from collections.abc import Iterator

from dunnock import Context, Effect, Output, Reply, Say, SetSlot, Signal, action
from dunnock.dialogue.events import UserSaid

from .finding import NO_QUESTION
from .mall import MALL


@action
def action_greet(context: Context) -> Iterator[Output]:
    """A hello may come from someone new, so it starts afresh, except in the middle of a trip."""
    yield Say("utter_greet", mall=MALL.directory.name)
    if not MALL.goal_of(context.sender):
        yield Signal.RESTART


@action
def action_end_visit(context: Context) -> Iterator[Output]:
    if MALL.goal_of(context.sender):
        yield Effect("stop")
    if context.parse.intent.name == "goodbye":
        yield Say("utter_goodbye")
    yield Signal.RESTART


@action
def action_accept_thanks(context: Context) -> list[Output]:
    return [Say("utter_welcome"), NO_QUESTION]


@action
def action_repeat(context: Context) -> list[Output]:
    """The last answer again, with its question if it had one, but none of its effects."""
    answer: list[Output] = []
    for _, event in reversed(context.events):
        if event in (Signal.RESTART, Signal.SESSION_STARTED):
            break  # what came before was said to another visitor
        if isinstance(event, Reply) or (isinstance(event, SetSlot) and event.name == "asked"):
            answer.insert(0, event)
        elif isinstance(event, UserSaid):
            was_understood = event.parse.intent.name != "nlu_fallback"
            if was_understood and any(isinstance(output, Reply) for output in answer):
                return answer
            answer = []
    return [Say("utter_nothing_to_repeat")]
