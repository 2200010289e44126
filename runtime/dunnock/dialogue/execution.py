"""Runs one action, and carries out what it returns: effects first, then replies and events.

If an effect fails, none of the action's replies or events count, so the robot never says that it
did what it did not. Effects that went before it stay done.
"""

import logging
import math
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from dunnock.dialogue.actions.api import Confirm, Focus, Output, Refused, Say
from dunnock.dialogue.actions.runner import Abandoned
from dunnock.dialogue.conversations import Expiring
from dunnock.dialogue.events import (
    SESSION_START,
    ActionRun,
    CancelReminders,
    Event,
    Rejection,
    Remind,
    SetLoop,
    SetSlot,
    Signal,
    UserSaid,
)
from dunnock.dialogue.gate import Risk, Ruling, Verdict
from dunnock.dialogue.messages import is_intent
from dunnock.dialogue.open_turn import Held, OpenTurn
from dunnock.dialogue.policies.story_texts import is_loose_reading
from dunnock.dialogue.reminders import MAX_REMINDERS_PER_SENDER, Change
from dunnock.dialogue.tracking.tracker import detached
from dunnock.records import (
    FALLBACK_INTENT,
    SESSION_METADATA_SLOT,
    STOP_EFFECT,
    Effect,
    Reason,
    Reply,
    TaskState,
)
from dunnock.schema.domain import UNMARKED
from dunnock.system.logs import quoted

_VALIDATE_SLOT_MAPPINGS = "action_validate_slot_mappings"
_REPLACED_PARTS = ("text", "image", "attachment", "custom")
_log = logging.getLogger(__name__)


def run_action(turn: OpenTurn, run: ActionRun) -> None:
    """Say a response of the domain, or run a custom action and commit its outputs."""
    name, tracker, command = run.name, turn.tracker, turn.command
    if name.startswith("utter_") and name not in turn.custom.declared:
        turn.log_action(run)
        retrieved = tracker.message.parse.retrieval_intent or ""
        if retrieved.startswith(f"{name.removeprefix('utter_')}/"):
            name = f"utter_{retrieved}"
        turn.say(name if name in turn.responses else "utter_default")
        return

    slots, spent = tracker.slots, tracker.spent  # spent: slots that a finished form has used
    try:
        # A rasa-sdk action changes the world by itself, with no effect that could be held back.
        # So it passes the gate first, as does one for words that only resemble a story's text.
        is_for_sdk = turn.custom.is_for_sdk(name) and command.intent != FALLBACK_INTENT
        if is_for_sdk or is_loose_reading(command.parse):
            turn.pass_gate(Risk.GUESSED if turn.is_guessing else Risk.CHANGE)
        outputs = call(turn, name)
    except (Refused, Abandoned):
        turn.log_action(run)
        raise
    if Signal.REJECT in outputs:
        tracker.apply(Rejection(name))
    else:
        turn.log_action(run)
    commit(turn, outputs)
    if name == SESSION_START:  # A form must ask again for a spent value, in a new session too.
        tracker.spent = frozenset((form, s) for form, s in spent if tracker.slots[s] == slots[s])
    if any(isinstance(output, UserSaid) for output in outputs):
        commit(turn, extract_slots(turn))


def call(
    turn: OpenTurn, name: str, candidates: dict[str, Any] | None = None, *pending: Event
) -> list[Output]:
    """What a custom action returns. None of it happens until `commit`."""
    context = turn.context(candidates or {}, pending)  # It may wait for a lock, so it comes first.
    if turn.is_interrupted():
        raise Abandoned
    try:
        return turn.custom.call(name, context, turn.cancel_on_stop)
    finally:
        turn.conversation.running_call = None


def commit(turn: OpenTurn, outputs: list[Output], is_approved: bool = False) -> None:
    """Carry out an action's effects. Only if all succeed do its replies and events count."""
    for output in outputs:
        if cause := fault(turn, output, show=quoted):
            _log.error("Discarded an output, at '%s': %s.", turn.tracker.previous, cause)
            raise Refused
    effects = [output for output in outputs if isinstance(output, Effect)]
    if turn.has_stopped:
        effects = [effect for effect in effects if effect != Effect(STOP_EFFECT)]
    if effects and not is_approved:
        _ask_gate(turn, effects, outputs)
    # Reminders go to the disk first, so that no timer is announced that could not be kept.
    changes: list[Change] = []
    try:
        changes.extend(filter(None, (schedule(turn, output) for output in outputs)))
        for effect in effects:
            _cause(turn, effect, comes_with_reminder=bool(changes))
    except (Refused, Abandoned):
        for change in reversed(changes):
            turn.reminders.undo(change)
        raise
    for output in outputs:
        if output is not Signal.REJECT:
            record(turn, output)
    for output in outputs:
        if isinstance(output, Confirm):
            raise Held(Ruling(Verdict.ASK, Reason.NEEDS_YES), output)


def _ask_gate(turn: OpenTurn, effects: list[Effect], outputs: list[Output]) -> None:
    """The gate's second decision: may the command have these effects? Raises Held if not."""
    risks = {Risk.of_effect(turn.effect_marks(e.name)) for e in effects if e.name != STOP_EFFECT}
    if turn.is_guessing and risks - {Risk.URGENT}:
        turn.pass_gate(Risk.GUESSED)
    deeds = [(effect.name, list(effect.data.items())) for effect in effects]
    for risk in sorted(risks, key=lambda risk: risk.value):
        turn.pass_gate(risk, deeds, outputs)


def _cause(turn: OpenTurn, effect: Effect, comes_with_reminder: bool) -> None:
    """Hand an effect to the robot's code, or refuse it if there is none."""
    if turn.is_interrupted():
        raise Abandoned
    # An unmarked effect that comes with a reminder reports a timer, which the runtime itself keeps.
    marks = turn.effect_marks(effect.name)
    needs_receiver = effect.name != STOP_EFFECT and not (comes_with_reminder and marks == UNMARKED)
    if needs_receiver and not (turn.options.delivers_effects or turn.custom.handlers()):
        _log.warning("Nothing can receive the effect %s.", quoted(effect.name))
        turn.note(Reason.NO_RECEIVER)
        raise Refused
    conversation = turn.conversation
    conversation.stop_handler = turn.custom.halt
    try:
        with turn.tasks.starting(effect, turn.sender, turn.about) if marks.task else nullcontext():
            turn.custom.carry_out(effect)
    finally:
        conversation.stop_handler = None
    turn.effects.append(effect)
    if marks.task and turn.tasks.latest[effect.name].state is TaskState.CANCELLED:
        raise Abandoned  # Someone else stopped the robot while a handler was blocking.


def stop_robot(turn: OpenTurn) -> None:
    """Cause the effect `stop`. If it is refused, no reply such as "Stopped." may stand."""
    try:
        commit(turn, [Effect(STOP_EFFECT)])
    except Refused:
        del turn.replies[turn.first_reply :]
        raise
    turn.has_stopped = True


def schedule(turn: OpenTurn, output: Output) -> Change | None:
    """Set or cancel reminders, if an output does that."""
    if isinstance(output, Remind):
        return turn.reminders.add(turn.sender, output, turn.elapsed)
    if isinstance(output, CancelReminders):
        return turn.reminders.cancel(turn.sender, output)
    if output is Signal.RESTART and turn.reminders.count(turn.sender):
        return turn.reminders.cancel(turn.sender, CancelReminders())
    return None


def record(turn: OpenTurn, output: Output) -> None:
    """Say a reply, or log an event in the tracker."""
    if isinstance(output, str | Reply):
        turn.reply(Reply(output) if isinstance(output, str) else output)
    elif isinstance(output, Say):
        if reply := turn.render(output.response, output.values):
            turn.reply(_merged(reply, output.extra) if output.extra else reply)
        if output.response == "utter_clock_unset":
            turn.say("utter_how_to_set_clock")
    elif isinstance(output, Focus):
        values = detached(dict(output.values))
        turn.conversation.focus = Expiring(values, turn.elapsed + output.seconds)
    elif not isinstance(output, Effect | Confirm):
        if output is Signal.RESTART:
            turn.forget_talk()
        name = output.name if isinstance(output, SetSlot) else SESSION_METADATA_SLOT
        if name != SESSION_METADATA_SLOT and name not in turn.tracker.slots:
            _log.warning("Ignored a value for %s, which is not a slot.", quoted(name))
        turn.tracker.apply(output)


def fault(turn: OpenTurn, output: Output, show: Callable[[str], str] = repr) -> str | None:
    """Why an output cannot be acted on, if it cannot.

    `show` formats unknown names. They may hold a user's words, which a log must leave out.
    """
    if isinstance(output, Effect) and output in turn.settled_effects:
        return f"it would repeat the effect {show(output.name)}, so the dialogue is in a loop"
    if isinstance(output, Say) and output.response not in turn.responses:
        return f"the domain has no response {show(output.response)}"
    if isinstance(output, Confirm):
        return fault(turn, output.question, show)
    if isinstance(output, SetLoop) and output.form and output.form not in turn.domain.forms:
        return f"the domain has no form {show(output.form)}"
    if isinstance(output, Remind):
        if not is_intent(turn.domain, output.intent):
            return f"the domain has no intent {show(output.intent)} for its reminder"
        if not isinstance(output.seconds, int | float) or not math.isfinite(output.seconds):
            return f"a reminder needs a number of seconds, not {show(str(output.seconds))}"
        if turn.reminders.count(turn.sender) >= MAX_REMINDERS_PER_SENDER:
            return f"the conversation already has {MAX_REMINDERS_PER_SENDER} reminders"
    return None


def extract_slots(turn: OpenTurn) -> list[Output]:
    """What the slot mappings, custom ones included, make of the last message."""
    outputs: list[Output] = []
    for found in turn.mappings.fill(turn.tracker, turn.command.is_yes):
        outputs += [found] if isinstance(found, SetSlot) else _slots_and_replies(call(turn, found))
    if _VALIDATE_SLOT_MAPPINGS in turn.custom.declared:
        filled = [output for output in outputs if isinstance(output, SetSlot)]
        outputs += _slots_and_replies(call(turn, _VALIDATE_SLOT_MAPPINGS, dict(filled), *filled))
    return outputs


def _slots_and_replies(outputs: Iterable[Output]) -> list[Output]:
    return [output for output in outputs if isinstance(output, SetSlot | Say | Reply | str)]


def _merged(reply: Reply, extra: Reply) -> Reply:
    """A response with an action's additions. Buttons are added, and other parts replace its own."""
    parts = {p: getattr(extra, p) or getattr(reply, p) for p in _REPLACED_PARTS}
    metadata = (reply.metadata or {}) | (extra.metadata or {})
    return replace(extra, buttons=reply.buttons + extra.buttons, metadata=metadata, **parts)
