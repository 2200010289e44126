"""Acts on what an action returns: all of it, or none."""

import logging
import math
from collections.abc import Callable, Iterable
from contextlib import nullcontext

from dunnock.dialogue.actions.api import Confirm, Focus, Output, Refused, Say
from dunnock.dialogue.actions.workers import Abandoned
from dunnock.dialogue.events import CancelReminders, Event, Remind, SetLoop, SetSlot, Signal
from dunnock.dialogue.exchange import Exchange, Held
from dunnock.dialogue.gate import Risk, Ruling, Verdict
from dunnock.dialogue.messages import is_intent
from dunnock.dialogue.reminders import MAX_REMINDERS_PER_SENDER, Change
from dunnock.dialogue.tracking.conversations import Expiring
from dunnock.dialogue.tracking.tracker import detached
from dunnock.records import SESSION_METADATA_SLOT, STOP_EFFECT, Effect, Reason, Reply, TaskState
from dunnock.schema.domain import UNMARKED
from dunnock.system.logs import quoted

_log = logging.getLogger(__name__)


def commit(exchange: Exchange, outputs: list[Output], is_approved: bool = False) -> None:
    """Carry out an action's effects. Only if all succeed do its replies and events count."""
    effects = [output for output in outputs if isinstance(output, Effect)]
    if effects and exchange.has_stopped:
        effects = [effect for effect in effects if effect != Effect(STOP_EFFECT)]
    for output in outputs:
        if cause := fault(exchange, output, show=quoted):
            _log.error("Discarded an output, at '%s': %s.", exchange.tracker.previous, cause)
            raise Refused
    if effects and not is_approved:
        _admit(exchange, effects, outputs)
    # Reminders go to the disk first, so that no timer is announced that could not be kept.
    changes: list[Change] = []
    try:
        changes.extend(filter(None, (_schedule(exchange, output) for output in outputs)))
        _carry_out(exchange, effects, is_news=bool(changes))
    except (Refused, Abandoned):
        for change in reversed(changes):
            exchange.skills.reminders.undo(change)
        raise
    take(exchange, outputs)
    for output in outputs:
        if isinstance(output, Confirm):
            raise Held(Ruling(Verdict.ASK, Reason.NEEDS_YES), output)


def _admit(exchange: Exchange, effects: list[Effect], outputs: list[Output]) -> None:
    marks = exchange.domain.effect_marks
    risks = {Risk.of_effect(marks.get(e.name, UNMARKED)) for e in effects if e.name != STOP_EFFECT}
    if exchange.is_guessing and risks - {Risk.URGENT}:
        exchange.pass_gate(Risk.GUESSED)
    deeds = [(effect.name, list(effect.data.items())) for effect in effects]
    for risk in sorted(risks, key=lambda risk: risk.value):
        exchange.pass_gate(risk, deeds, outputs)


def _carry_out(exchange: Exchange, effects: list[Effect], is_news: bool) -> None:
    """With `is_news`, the effects only tell of a reminder, and so need no one to hear them."""
    custom, conversation = exchange.skills.custom, exchange.conversation
    for effect in effects:
        if exchange.is_interrupted():
            raise Abandoned
        if not (
            custom.handlers or exchange.delivers_effects or is_news or effect.name == STOP_EFFECT
        ):
            _log.warning("Nothing can receive the effect %s.", quoted(effect.name))
            exchange.note(Reason.NO_RECEIVER)
            raise Refused
        is_task = exchange.domain.effect_marks.get(effect.name, UNMARKED).task
        conversation.in_handler_of = custom
        try:
            with (
                exchange.skills.tasks.starting(effect, conversation.sender, exchange.about)
                if is_task
                else nullcontext()
            ):
                custom.carry_out(effect)
        finally:
            conversation.in_handler_of = None
        exchange.effects.append(effect)
        if is_task and exchange.skills.tasks.latest[effect.name].state is TaskState.CANCELLED:
            raise Abandoned  # someone else stopped the robot while a handler was blocking


def take(exchange: Exchange, outputs: Iterable[Output]) -> None:
    """Say the replies among some outputs, and log the events."""
    for output in outputs:
        if isinstance(output, str | Reply):
            exchange.reply(Reply(output) if isinstance(output, str) else output)
        elif isinstance(output, Say):
            if reply := exchange.render(output.response, output.values):
                exchange.reply(_merged(reply, output.extra) if output.extra else reply)
            if output.response == "utter_clock_unset":
                exchange.say("utter_how_to_set_clock")
        elif isinstance(output, Focus):
            values = detached(dict(output.values))
            exchange.conversation.focus = Expiring(values, exchange.elapsed + output.seconds)
        elif not isinstance(output, Effect | Confirm):
            _record(exchange, output)


def fault(exchange: Exchange, output: Output, show: Callable[[str], str] = repr) -> str | None:
    """Why an output cannot be acted on, if it cannot.

    `show` writes what is not from the domain, which an action may have made from speech.
    """
    if isinstance(output, Effect) and output in exchange.settled_effects:
        return f"it would repeat the effect {show(output.name)}, so the dialogue is in a loop"
    if isinstance(output, Say) and output.response not in exchange.skills.responses:
        return f"the domain has no response {show(output.response)}"
    if isinstance(output, Confirm):
        return fault(exchange, output.question, show)
    if isinstance(output, SetLoop) and output.form and output.form not in exchange.domain.forms:
        return f"the domain has no form {show(output.form)}"
    if isinstance(output, Remind):
        if not is_intent(exchange.domain, output.intent):
            return f"the domain has no intent {show(output.intent)} for its reminder"
        if not isinstance(output.seconds, int | float) or not math.isfinite(output.seconds):
            return f"a reminder needs a number of seconds, not {show(str(output.seconds))}"
        if (
            exchange.skills.reminders.count(exchange.conversation.sender)
            >= MAX_REMINDERS_PER_SENDER
        ):
            return f"the conversation already has {MAX_REMINDERS_PER_SENDER} reminders"
    return None


def apply(exchange: Exchange, event: Event) -> None:
    """Log an event and act on it."""
    _schedule(exchange, event)
    _record(exchange, event)


def _schedule(exchange: Exchange, output: Output) -> Change | None:
    sender, reminders = exchange.conversation.sender, exchange.skills.reminders
    if isinstance(output, Remind):
        return reminders.add(sender, output, exchange.elapsed)
    if isinstance(output, CancelReminders):
        return reminders.cancel(sender, output)
    if output is Signal.RESTART and reminders.count(sender):
        return reminders.cancel(sender, CancelReminders())
    return None


def _record(exchange: Exchange, event: Event) -> None:
    if isinstance(event, SetSlot):
        if event.name not in exchange.tracker.slots and event.name != SESSION_METADATA_SLOT:
            _log.warning("Ignored a value for %s, which is not a slot.", quoted(event.name))
    elif event is Signal.RESTART:
        exchange.forget_talk()
    exchange.tracker.apply(event)


def _merged(reply: Reply, extra: Reply) -> Reply:
    return Reply(
        extra.text or reply.text,
        reply.buttons + extra.buttons,
        extra.image or reply.image,
        extra.attachment or reply.attachment,
        extra.custom or reply.custom,
        extra.elements,
        extra.quick_replies,
        (reply.metadata or {}) | (extra.metadata or {}),
    )
