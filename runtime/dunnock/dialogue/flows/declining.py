"""Commands that the gate declines: "don't unlock it", "never mind", "all but the hall"."""

from dunnock.dialogue.commands import Command, Role
from dunnock.dialogue.events import NEGATED, SetSlot
from dunnock.dialogue.execution import call, commit
from dunnock.dialogue.flows import asking, forms
from dunnock.dialogue.open_turn import OpenTurn
from dunnock.records import Reason


def decline(turn: OpenTurn, command: Command) -> None:
    """Do not do a command. If it is under way, withdraw it, so that a later "yes" is harmless."""
    tracker, question, is_all = turn.tracker, turn.question, command.role is Role.NEVER_MIND
    if command.reason is Reason.EXCEPTION and not is_all:
        turn.has_failed = True
        turn.say("utter_no_exceptions")
        return
    turn.question = None
    if tracker.form and not is_all and tracker.form.trigger != command.intent:
        turn.say("utter_never_mind")
        forms.ask_for_slot(turn)
        return
    if question and (is_all or question.about == command.intent):
        asking.forget(turn, question)
    if form := tracker.form:
        forms.close_form(turn)
        for name in turn.domain.forms[form.name].required_slots:
            if not turn.domain.slots[name].keep:
                tracker.apply(SetSlot(name, turn.domain.slots[name].initial_value))
    elif tracker.view.states and tracker.view.states[-1].intent == command.intent:
        turn.start_plain_session(keep_slots=True)  # leaves the story that the command began
    if is_all or not _withdraw_scheduled(turn, command):
        turn.say("utter_never_mind" if is_all else "utter_negated")


def _withdraw_scheduled(turn: OpenTurn, command: Command) -> bool:
    """Let the project's `action_negated` cancel what it has scheduled. True if that has spoken."""
    if NEGATED not in turn.custom.declared:
        return False
    before, said = turn.tracker.snapshot(), len(turn.replies)
    turn.log_message(command.message)
    try:
        outputs = call(turn, NEGATED)
    finally:
        turn.tracker.restore(before)  # No policy may see a negated command.
    commit(turn, outputs)
    return len(turn.replies) > said
