"""Rasa's built-in actions, with its sessions and its two-stage fallback."""

from dataclasses import replace

from dunnock.dialogue import events
from dunnock.dialogue.actions.api import Refused, Say
from dunnock.dialogue.actions.runner import Abandoned
from dunnock.dialogue.commands import Command, Role
from dunnock.dialogue.events import ActionRun, SetLoop, SetSlot, Signal, UserSaid
from dunnock.dialogue.execution import (
    call,
    commit,
    extract_slots,
    fault,
    record,
    run_action,
    schedule,
)
from dunnock.dialogue.flows import asking
from dunnock.dialogue.open_turn import OpenTurn
from dunnock.dialogue.questions import Question, Topic, in_words
from dunnock.dialogue.tracking.tracker import detached
from dunnock.errors import DunnockError
from dunnock.records import (
    FALLBACK_INTENT,
    REQUESTED_SLOT,
    SESSION_METADATA_SLOT,
    Frame,
    Intent,
    Parse,
    Reason,
    Reply,
)
from dunnock.schema.domain import BUILT_IN_ACTIONS

_BUILT_IN = frozenset(BUILT_IN_ACTIONS)


def run_any(turn: OpenTurn, run: ActionRun) -> None:
    """Run any action but a form. A project's own action replaces the built-in one of its name."""
    if run.name == events.SESSION_START:
        turn.forget_talk()
    if run.name not in _BUILT_IN or turn.custom.replaces(run.name):
        run_action(turn, run)
        return
    turn.log_action(run)
    tracker, parse = turn.tracker, turn.tracker.message.parse
    match run.name:
        case events.SESSION_START:
            turn.start_plain_session()
        case events.RESTART:
            turn.say("utter_restart")
            commit(turn, [Signal.RESTART])
        case events.BACK:
            turn.say("utter_back")
            commit(turn, [Signal.REWIND, Signal.REWIND])
        case events.DEFAULT_FALLBACK:
            if "utter_default" in turn.domain.responses or not (turn.replies or turn.effects):
                turn.say("utter_default")
            tracker.apply(Signal.REWIND)
        case events.DEACTIVATE_LOOP:
            tracker.apply(SetLoop(None))
            tracker.apply(SetSlot(REQUESTED_SLOT, None))
        case events.TWO_STAGE_FALLBACK:
            _confirm_best_guess(turn, parse)
            tracker.apply(Signal.REWIND)
        case events.ASK_AFFIRMATION if guess := _best_guess(parse):
            commit(turn, [_did_you_mean(parse, guess)])
        case events.ASK_REPHRASE:
            turn.say("utter_ask_rephrase")
        case events.REPEAT:
            asking.repeat(turn)
        case events.EXTRACT_SLOTS:
            commit(turn, extract_slots(turn))


def renew_session(turn: OpenTurn, plain: bool = False) -> None:
    """Start a session if there is none or it has expired. A `plain` one runs no custom action."""
    conversation, tracker = turn.conversation, turn.tracker
    last, conversation.last_message = conversation.last_message, turn.elapsed
    if last is not None and not 0 < turn.domain.session_minutes * 60 < turn.elapsed - last:
        return
    conversation.forget_talk()
    if metadata := turn.options.metadata:
        tracker.apply(SetSlot(SESSION_METADATA_SLOT, detached(dict(metadata))))
    if plain:
        turn.start_plain_session()
        return
    try:
        run_any(turn, ActionRun(events.SESSION_START))
    except (Refused, Abandoned):
        turn.start_plain_session()
        raise
    finally:
        turn.actions.clear()
    if tracker.previous != events.LISTEN:
        tracker.apply(ActionRun(events.LISTEN))


def apply_events(turn: OpenTurn, given: list[events.Event], starts_afresh: bool) -> None:
    """Log the caller's events in a session, with no action: all of them, or none."""
    turn.start_logging()
    if cause := next(filter(None, (fault(turn, event) for event in given)), None):
        raise DunnockError(f"Cannot apply these events: {cause}.")
    if starts_afresh:
        commit(turn, [Signal.RESTART])
        turn.conversation.last_message = None
    renew_session(turn, plain=True)
    for event in given:
        schedule(turn, event)
        record(turn, event)


def continue_two_stage_fallback(turn: OpenTurn, question: Question, command: Command) -> None:
    """After "Did you mean...?" got no yes: ask for other words, ask once more, then give up."""
    turn.command = command._replace(reason=Reason.UNSURE)
    turn.note(Reason.UNSURE)
    turn.log_message(command.message)
    if question.topic is Topic.REPHRASE and command.role is not Role.NO:
        turn.log_action(ActionRun(events.TWO_STAGE_FALLBACK))
        _confirm_best_guess(turn, command.parse, repeats=1)
    elif question.topic is Topic.GUESS and command.role is Role.NO and not question.repeats:
        run_any(turn, ActionRun(events.ASK_REPHRASE))
        turn.open_question(Topic.REPHRASE)
    else:
        run_any(turn, ActionRun(events.DEFAULT_FALLBACK))
    if not turn.tracker.rewound:
        turn.tracker.apply(Signal.REWIND)


def _confirm_best_guess(turn: OpenTurn, parse: Parse, repeats: int = 0) -> None:
    """Ask whether a rejected message meant its likeliest intent."""
    if (guess := _best_guess(parse)) is None:
        turn.say("utter_default")
        return
    is_custom = turn.custom.replaces(events.ASK_AFFIRMATION)
    commit(turn, call(turn, events.ASK_AFFIRMATION) if is_custom else [_did_you_mean(parse, guess)])
    frame = Frame(guess, False, 0, len(parse.text), parse.entities)
    meant = replace(parse, intent=Intent(guess, 1.0), frames=(frame,), doubted=(), reason=None)
    turn.open_question(Topic.GUESS, command=Command(UserSaid(meant)), repeats=repeats)


def _best_guess(parse: Parse) -> str | None:
    return next((i.name for i in parse.intent_ranking if i.name != FALLBACK_INTENT), None)


def _did_you_mean(parse: Parse, intent: str) -> Say:
    """The question, with buttons for a screen."""
    buttons = (
        {"title": "Yes", "payload": f"/{intent}"},
        {"title": "No", "payload": "/out_of_scope"},
    )
    meaning = in_words(parse.retrieval_intent or intent)
    return Say("utter_did_you_mean", Reply(buttons=buttons), meaning=meaning, intent=intent)
