"""How a visit begins and ends, and calling a member of staff."""

from collections.abc import Iterator

from dunnock import Context, Effect, Output, Say, Signal, action

from .mall import MALL


@action
def action_greet(context: Context) -> Iterator[Output]:
    """A hello may come from someone new, so it starts afresh, except in the middle of a trip."""
    yield Say("utter_greet", mall=MALL.directory.name)
    if not MALL.goal_of(context):
        yield Signal.RESTART


@action
def action_end_visit(context: Context) -> Iterator[Output]:
    if MALL.goal_of(context):
        yield Effect("stop")
    if context.parse.intent.name == "goodbye":
        yield Say("utter_goodbye")
    yield Signal.RESTART


@action
def action_call_staff(context: Context) -> Iterator[Output]:
    here, reason = MALL.position, context.parse.intent.name.replace("call_staff", "assistance")
    # The call goes first: effects after a refused one are not carried out.
    yield Effect("call_staff", {"reason": reason, "spot": here.name, "floor": here.floor})
    if any(task.is_running for task in context.tasks.values()):
        yield Effect("stop")
    yield Say(f"utter_called_for_{reason}")
