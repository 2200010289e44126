"""Forms: ask for each required slot in turn, and have the answers validated."""

from typing import Any

from dunnock.dialogue.actions.api import ANSWER_SECONDS, Output, Refused
from dunnock.dialogue.actions.runner import Abandoned
from dunnock.dialogue.commands import Command, Role
from dunnock.dialogue.events import LISTEN, ActionRun, Rejection, SetLoop, SetSlot, Signal
from dunnock.dialogue.execution import call, commit, extract_slots
from dunnock.dialogue.open_turn import OpenTurn
from dunnock.dialogue.questions import Topic
from dunnock.records import FALLBACK_INTENT, REQUESTED_SLOT


def run_form(turn: OpenTurn, run: ActionRun, resumes: bool) -> None:
    """Start a form or go on with it. If it `resumes`, the last message was no answer to it."""
    form = turn.tracker.form
    outputs = _go_on(turn, run, resumes) if form and form.name == run.name else _start(turn, run)
    if outputs is None:
        turn.tracker.apply(Rejection(run.name))
        return

    tracker = turn.tracker
    chosen = [o.value for o in outputs if isinstance(o, SetSlot) and o.name == REQUESTED_SLOT]
    if chosen or tracker.form is None:
        wanted = chosen[-1] if chosen and tracker.form else None
    else:
        required = turn.domain.forms[run.name].required_slots
        wanted = next((slot for slot in required if tracker.slots[slot] is None), None)
    if wanted is None:
        turn.about = tracker.form.trigger if tracker.form else turn.about
        if turn.intent_marks(turn.about).confirm:
            required = turn.domain.forms[run.name].required_slots
            turn.unconfirmed = [(slot, tracker.slots[slot]) for slot in required]
        close_form(turn)
    else:
        if not chosen:
            tracker.apply(SetSlot(REQUESTED_SLOT, wanted))
        ask_for_slot(turn)


def close_form(turn: OpenTurn) -> None:
    """End the open form."""
    turn.tracker.apply(SetSlot(REQUESTED_SLOT, None))
    turn.tracker.apply(SetLoop(None))


def ask_for_slot(turn: OpenTurn) -> None:
    """Put the open form's question."""
    form, slot = turn.tracker.form, turn.tracker.slots.get(REQUESTED_SLOT)
    for subject in (f"{form.name}_{slot}", slot) if form and slot else ():
        if f"action_ask_{subject}" in turn.custom.declared:
            commit(turn, call(turn, f"action_ask_{subject}"))
            break
        if f"utter_ask_{subject}" in turn.domain.responses:
            turn.say(f"utter_ask_{subject}")
            break
    # A form asks again even after "goodbye", but the next yes may then be someone else's.
    turn.open_question(Topic.SLOT, -1 if turn.command.is_farewell else ANSWER_SECONDS)


def fill_slots(turn: OpenTurn, command: Command) -> None:
    """Fill slots from a message. If a rule ends the open form, the message is no answer to it."""
    tracker, found = turn.tracker, extract_slots(turn)
    if tracker.form and not tracker.form.rejected:
        # `from_text` would take any message, so those values wait until the rules have seen it.
        text = command.message.text
        as_text = [o for o in found if isinstance(o, SetSlot) and o.value in (text, [text])]
        commit(turn, [output for output in found if output not in as_text])
        as_text = [] if command.role is Role.STOP else as_text
        rule = turn.policies.matching_rule(tracker)
        is_answer = command.intent == FALLBACK_INTENT and (as_text or tracker.set_since_message)
        if rule and not is_answer and (rule.ends_form or command.message.external):
            if rule.action != tracker.form.name:
                tracker.apply(Rejection(tracker.form.name))
            required = turn.domain.forms[tracker.form.name].required_slots
            as_text = [output for output in as_text if output.name not in required]
        found = [*as_text]
    if found:
        commit(turn, found)


def _start(turn: OpenTurn, run: ActionRun) -> list[Output] | None:
    """Open the form, and validate the slots that are filled already. None if it rejects."""
    tracker, slots = turn.tracker, turn.domain.slots
    turn.log_action(run)
    tracker.apply(SetLoop(run.name))
    for form, name in sorted(tracker.spent):  # The last booking's room is no answer to this one.
        if form == run.name and name in slots and not slots[name].keep:
            tracker.apply(SetSlot(name, slots[name].initial_value))
    try:
        # Mappings that wait for this form now get to see the message that started it.
        commit(turn, extract_slots(turn))
        required = turn.domain.forms[run.name].required_slots
        filled = {name: tracker.slots[name] for name in required if tracker.slots[name] is not None}
        outputs = _validate(turn, run, filled)
        commit(turn, outputs)
    except (Refused, Abandoned):
        close_form(turn)
        raise
    return None if Signal.REJECT in outputs else outputs


def _go_on(turn: OpenTurn, run: ActionRun, resumes: bool) -> list[Output] | None:
    """Validate the slots that the last message filled. None if that was no answer."""
    tracker = turn.tracker
    requested = tracker.slots[REQUESTED_SLOT]
    expects_answer = tracker.previous == LISTEN and not resumes
    wanted = (*turn.domain.forms[run.name].required_slots, requested) if expects_answer else ()
    answers = {name: tracker.slots[name] for name in wanted if name in tracker.set_since_message}
    try:
        outputs = _validate(turn, run, answers)
        if Signal.REJECT in outputs:
            commit(turn, outputs)
            return None
        found = answers or any(isinstance(o, SetSlot) and o.name != REQUESTED_SLOT for o in outputs)
        if expects_answer and requested and not found:
            return None
        if found:
            turn.command = turn.command.answering()
        turn.log_action(run)
        commit(turn, outputs)
    except (Refused, Abandoned):
        for name in answers:  # unchecked, so the form must ask again
            tracker.apply(SetSlot(name, None))
        raise
    return outputs


def _validate(turn: OpenTurn, run: ActionRun, candidates: dict[str, Any]) -> list[Output]:
    validator = f"validate_{run.name}"
    if validator not in turn.custom.declared:
        return []
    # rasa-sdk takes the slot events after the last other event as the values to check.
    checked = [SetSlot(name, value) for name, value in candidates.items()]
    return call(turn, validator, candidates, run, *checked)
