"""Forms: ask for each required slot in turn, and have the answers validated."""

from typing import Any

from dunnock.dialogue.actions.api import ANSWER_SECONDS, Output, Refused, Say
from dunnock.dialogue.actions.outputs import apply, commit
from dunnock.dialogue.actions.workers import Abandoned
from dunnock.dialogue.events import LISTEN, ActionRun, Rejection, SetLoop, SetSlot, Signal
from dunnock.dialogue.exchange import Exchange
from dunnock.dialogue.questions.records import Topic
from dunnock.records import REQUESTED_SLOT, Reply
from dunnock.schema.domain import UNMARKED

_VALIDATE_SLOT_MAPPINGS = "action_validate_slot_mappings"


def run_form(exchange: Exchange, run: ActionRun, resumes: bool) -> None:
    """Start a form or go on with it. If it `resumes`, the last message was no answer to it."""
    form = exchange.tracker.form
    if form and form.name == run.name:
        outputs = _go_on(exchange, run, resumes)
    else:
        outputs = _start(exchange, run)
    if outputs is None:
        exchange.tracker.apply(Rejection(run.name))
        return

    tracker = exchange.tracker
    chosen = [o.value for o in outputs if isinstance(o, SetSlot) and o.name == REQUESTED_SLOT]
    if chosen or tracker.form is None:
        wanted = chosen[-1] if chosen and tracker.form else None
    else:
        required = exchange.domain.forms[run.name].required_slots
        wanted = next((slot for slot in required if tracker.slots[slot] is None), None)
    if wanted is None:
        exchange.about = tracker.form.trigger if tracker.form else exchange.about
        if exchange.domain.intent_marks.get(exchange.about, UNMARKED).confirm:
            required = exchange.domain.forms[run.name].required_slots
            exchange.unconfirmed = [(slot, tracker.slots[slot]) for slot in required]
        close_form(exchange)
    else:
        if not chosen:
            tracker.apply(SetSlot(REQUESTED_SLOT, wanted))
        ask_for_slot(exchange)


def close_form(exchange: Exchange) -> None:
    """End the open form."""
    apply(exchange, SetSlot(REQUESTED_SLOT, None))
    apply(exchange, SetLoop(None))


def ask_for_slot(exchange: Exchange) -> None:
    """Put the open form's question."""
    form, slot = exchange.tracker.form, exchange.tracker.slots.get(REQUESTED_SLOT)
    for subject in (f"{form.name}_{slot}", slot) if form and slot else ():
        if f"action_ask_{subject}" in exchange.skills.custom_names:
            commit(exchange, exchange.call(f"action_ask_{subject}"))
            break
        if f"utter_ask_{subject}" in exchange.domain.responses:
            exchange.say(f"utter_ask_{subject}")
            break
    # A form asks again even after "goodbye", but the next yes may then be someone else's.
    exchange.open_question(Topic.SLOT, -1 if exchange.command.is_farewell else ANSWER_SECONDS)


def extract_slots(exchange: Exchange) -> list[Output]:
    """What the mappings, custom ones included, make of the last message."""
    outputs: list[Output] = []
    called = set()
    for found in exchange.skills.mappings.fill(exchange.tracker):
        if isinstance(found, SetSlot):
            if not (exchange.command.is_yes and _is_yet_to_be_asked(exchange, found)):
                outputs.append(found)
        elif found not in called:
            called.add(found)
            outputs += _slots_and_replies(exchange.call(found))
    if _VALIDATE_SLOT_MAPPINGS in exchange.skills.custom_names:
        filled = [output for output in outputs if isinstance(output, SetSlot)]
        outputs += _slots_and_replies(exchange.call(_VALIDATE_SLOT_MAPPINGS, dict(filled), filled))
    return outputs


def _is_yet_to_be_asked(exchange: Exchange, found: SetSlot) -> bool:
    """A yes to "Where to?" must not fill the slot of a form's later "Are you sure?"."""
    domain, (slot, value) = exchange.domain, found
    return (
        slot != exchange.tracker.slots.get(REQUESTED_SLOT)
        and any(slot in form.required_slots for form in domain.forms.values())
        and any(m.type == "from_intent" and m.value == value for m in domain.slots[slot].mappings)
    )


def _slots_and_replies(outputs: list[Output]) -> list[Output]:
    return [output for output in outputs if isinstance(output, SetSlot | Say | Reply | str)]


def _start(exchange: Exchange, run: ActionRun) -> list[Output] | None:
    tracker, slots = exchange.tracker, exchange.domain.slots
    exchange.log_action(run)
    tracker.apply(SetLoop(run.name))
    for form, name in sorted(tracker.spent):
        if form == run.name and name in slots and not slots[name].keep:
            tracker.apply(SetSlot(name, slots[name].initial_value))
    try:
        # Mappings that wait for this form now get to see the message that started it.
        commit(exchange, extract_slots(exchange))
        required = exchange.domain.forms[run.name].required_slots
        filled = {name: tracker.slots[name] for name in required if tracker.slots[name] is not None}
        outputs = _validate(exchange, run, filled)
        commit(exchange, [output for output in outputs if output is not Signal.REJECT])
    except (Refused, Abandoned):
        close_form(exchange)
        raise
    return None if Signal.REJECT in outputs else outputs


def _go_on(exchange: Exchange, run: ActionRun, resumes: bool) -> list[Output] | None:
    tracker = exchange.tracker
    requested = tracker.slots[REQUESTED_SLOT]
    expects_answer = tracker.previous == LISTEN and not resumes
    wanted = (*exchange.domain.forms[run.name].required_slots, requested) if expects_answer else ()
    answers = {name: tracker.slots[name] for name in wanted if name in tracker.set_since_message}
    try:
        outputs = _validate(exchange, run, answers)
        if Signal.REJECT in outputs:
            commit(exchange, [output for output in outputs if output is not Signal.REJECT])
            return None
        found = answers or any(isinstance(o, SetSlot) and o.name != REQUESTED_SLOT for o in outputs)
        if expects_answer and requested and not found:
            return None
        if found:
            exchange.command = exchange.command.answering()
        exchange.log_action(run)
        commit(exchange, outputs)
    except (Refused, Abandoned):
        for name in answers:  # unchecked, so the form must ask again
            tracker.apply(SetSlot(name, None))
        raise
    return outputs


def _validate(exchange: Exchange, run: ActionRun, candidates: dict[str, Any]) -> list[Output]:
    validator = f"validate_{run.name}"
    if validator not in exchange.skills.custom_names:
        return []
    # rasa-sdk takes the slot events after the last other event as the values to check.
    checked = [SetSlot(name, value) for name, value in candidates.items()]
    return exchange.call(validator, candidates, [run, *checked])
