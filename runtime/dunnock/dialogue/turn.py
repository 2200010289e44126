"""The main path of a turn, from a parsed message to the actions that answer it.

Read it from the top: a turn is one or more commands; each command passes the gate; the policies
then choose actions until the robot listens again. `execution.py` runs each action, and `flows/`
has the branches off this path.
"""

import logging
import time
from contextlib import suppress
from dataclasses import replace

from dunnock.dialogue import execution
from dunnock.dialogue.actions.api import ANSWER_SECONDS, Refused
from dunnock.dialogue.actions.runner import Abandoned
from dunnock.dialogue.commands import Command, Role
from dunnock.dialogue.conversations import Expiring
from dunnock.dialogue.events import DEACTIVATE_LOOP, LISTEN, SESSION_START, ActionRun, UserSaid
from dunnock.dialogue.flows import answers, asking, builtin, declining, forms, stopping
from dunnock.dialogue.flows.sequencing import commands_in_order
from dunnock.dialogue.gate import Risk, Verdict, decide
from dunnock.dialogue.open_turn import Held, OpenTurn
from dunnock.dialogue.policies.ensemble import FALLBACK, Prediction
from dunnock.dialogue.questions import Question, Topic, spoken_values
from dunnock.errors import DunnockError
from dunnock.records import ANSWER_INTENT, FALLBACK_INTENT, Parse, Reason, Reply, Turn
from dunnock.schema.config import LEARNED_POLICIES
from dunnock.system.logs import quoted

MAX_ACTIONS = 10
"""After so many actions for one command, any action that comes up again counts as a loop."""
_MAX_PREDICTIONS = 100
_NOT_UNDERSTOOD = (Reason.UNSURE, Reason.UNHEARD, Reason.TOO_LONG)
_NESTED = "An effect handler cannot start a turn inside the turn that called it."
_log = logging.getLogger(__name__)


def take_turn(turn: OpenTurn, message: UserSaid) -> Turn:
    """Do everything that one message calls for. The caller holds the conversation's lock."""
    commands, parse = turn.reader.read(message, turn.tasks.is_moving), message.parse
    if turn.options.overheard:
        commands = [command._replace(is_overheard=True) for command in commands]
    if not turn.is_interrupted():
        if turn.conversation.is_busy:
            _log.error(_NESTED)  # The log of the handler's failure leaves messages out.
            raise DunnockError(_NESTED)
        if not _is_ignored(turn, commands[0]):
            _handle_message(turn, parse, commands)
    if parse.reason is not turn.reason:
        parse = replace(parse, reason=turn.reason)
    done = tuple(turn.actions), tuple(turn.replies), tuple(turn.effects)
    return Turn(parse, *done, turn.tracker.slot_values())


def _is_ignored(turn: OpenTurn, command: Command) -> bool:
    """Overheard talk that is no clear command leaves the conversation untouched."""
    if not command.is_overheard:
        return False
    verdict, reason = decide(command, turn.conversation.open_question(turn.elapsed), Risk.TALK)
    if verdict is Verdict.IGNORE:
        turn.note(reason)
    return verdict is Verdict.IGNORE


def _handle_message(turn: OpenTurn, parse: Parse, commands: list[Command]) -> None:
    """Handle each command in turn. Whatever fails, the robot ends up listening."""
    conversation = turn.conversation
    conversation.is_busy = True
    turn.start_logging()
    try:
        is_stopping = turn.tasks.is_moving and turn.reader.is_urgent(commands[0])
        builtin.renew_session(turn, plain=turn.options.is_urgent or is_stopping)
        for command, overtakes in commands_in_order(turn, parse, commands):
            _attempt(turn, command, overtakes)
    except Abandoned:
        turn.replies.clear()
    except Refused as refusal:
        _apologize(turn, refusal)
    finally:
        conversation.is_busy = False
        turn.listen()
    if turn.replies and turn.reason not in _NOT_UNDERSTOOD:
        conversation.last_replies = Expiring(tuple(turn.replies), turn.elapsed + ANSWER_SECONDS)


def _attempt(turn: OpenTurn, command: Command, overtakes: bool) -> None:
    """Handle one command. Afterwards `turn.has_failed` tells whether later ones may follow."""
    was_paused = turn.tracker.paused
    if not overtakes:
        command = answers.in_context(turn, command)
    command = stopping.with_urgency(turn, command)
    turn.begin_command(command)
    try:
        try:
            _route(turn, command, overtakes)
        except Held as held:
            asking.explain_hold(turn, held)
        finally:
            turn.end_command()
        asking.note_question(turn)
    except Refused as refusal:
        _apologize(turn, refusal)
        turn.has_failed = True
    turn.listen()
    turn.has_failed |= turn.tracker.paused and not was_paused


def _route(turn: OpenTurn, command: Command, overtakes: bool) -> None:
    """Tell a stop, a "pardon?" or an answer to the engine's own question from a request."""
    question = turn.question
    if overtakes or stopping.must_interrupt(turn, command):
        stopping.interrupt(turn, command, _follow_if_known)
    elif command.role is Role.REPEAT:
        asking.repeat(turn)
    elif command.intent == ANSWER_INTENT and command.role is Role.REQUEST:
        # An FAQ from a spreadsheet: its answer comes as the entity, and no policy or effect runs.
        if not turn.tracker.paused:
            turn.reply(Reply(command.parse.entities[0].value))
            if turn.tracker.form:
                forms.ask_for_slot(turn)
    elif question and question.is_settled_by(command):
        _settle(turn, question, command)
    elif not (command.is_yes and asking.revive(turn)):  # A late yes has the question put again.
        _request(turn, command)


def _request(turn: OpenTurn, command: Command) -> None:
    """The gate's first decision: may the policies see this command at all?"""
    verdict, reason = turn.ruling(Risk.TALK)
    if verdict is Verdict.ACT:
        if turn.tracker.paused or not asking.about_ambiguity(turn, command):
            _carry_out(turn, command)
        return
    turn.note(reason)
    if turn.tracker.paused or verdict is Verdict.IGNORE:
        return
    if verdict is Verdict.ASK:
        asking.about_doubt(turn, command)
    else:
        declining.decline(turn, command)


def _settle(turn: OpenTurn, question: Question, command: Command) -> None:
    """Act on the answer to a question that the engine, not the project, has asked."""
    if command.is_yes and question.takes_yes:
        turn.command = command.answering()
        turn.pass_gate(Risk.CHANGE)
        turn.has_answered = True
        if question.topic is not Topic.HELD_OUTPUTS:
            _carry_out(turn, question.command._replace(reason=None))
            return
        if question.resume:
            turn.tracker.restore(question.resume)
        execution.commit(turn, list(question.held), is_approved=True)
        if question.resume or turn.tracker.follow_up:
            _run_actions(turn)
        return
    if question.is_fallback_stage:
        builtin.continue_two_stage_fallback(turn, question, command)
        _run_actions(turn)
    else:
        turn.note(Reason.WITHDRAWN)
        turn.say("utter_never_mind")
    turn.question = None


def _carry_out(turn: OpenTurn, command: Command) -> None:
    """Log the command's message, fill its slots, and run the actions that follow it."""
    turn.command = command
    if turn.intent_marks(command.intent).confirm:
        turn.unconfirmed = spoken_values(command.parse)
    turn.log_message(command.message)
    forms.fill_slots(turn, command)
    _run_actions(turn)
    if command.reason and not turn.command.answers:
        turn.note(command.reason)
        if command.intent == FALLBACK_INTENT and not (turn.replies or turn.tracker.paused):
            turn.say("utter_default")


def _follow_if_known(turn: OpenTurn, message: UserSaid) -> bool:
    """Run the rule or story for an urgent message. False if the project has none."""
    if message.parse.intent.name not in turn.domain.intents:
        return False
    turn.log_message(message)
    with suppress(Refused):  # A slot that cannot be filled must not keep the robot moving.
        execution.commit(turn, execution.extract_slots(turn))
    if turn.policies.predict(turn.tracker).run.policy in (None, FALLBACK):
        return False
    _run_actions(turn)
    return True


def _run_actions(turn: OpenTurn) -> None:
    """Have the policies choose actions, and run them, until one listens."""
    tracker, log = turn.tracker, turn.options.log
    first_action, first_effect = len(turn.actions), len(turn.effects)
    for _ in range(_MAX_PREDICTIONS):
        if tracker.paused and tracker.message.parse.intent.name != "restart":
            return
        if turn.is_interrupted():
            raise Abandoned
        started = time.perf_counter()
        run, resumes_form, script, _ = prediction = _predict(turn)
        if log:
            log.predictions.append((prediction, time.perf_counter() - started))
        if run.name == LISTEN:
            tracker.apply(run)
            return
        earlier = turn.actions[first_action:]
        turn.has_failed |= run.policy == FALLBACK and not earlier
        # `script` holds the states of the rule or story that matched. If it reaches back to the
        # user's message (a state after a listen), it has an end, so it may repeat an action.
        # Any other repeat may be a loop, and must not cause the same effect twice.
        may_loop = run.name in earlier and all(state.previous != LISTEN for state in script)
        if may_loop and len(earlier) >= MAX_ACTIONS:
            break
        turn.settled_effects = turn.effects[first_effect:] if may_loop else []
        if run.name in turn.domain.forms and run.name not in turn.custom.declared:
            forms.run_form(turn, run, resumes_form)
        else:
            _check_choice(turn, run, is_first=not earlier)
            builtin.run_any(turn, run)
        if log and tracker.just_rejected == run.name:
            log.predictions.pop()
        if run.name == SESSION_START and tracker.previous == LISTEN:
            return
    _log.error("Cut off a loop of actions: %s.", ", ".join(turn.actions[-MAX_ACTIONS:]))
    raise Refused


def _predict(turn: OpenTurn) -> Prediction:
    """The next action: a follow-up that the last action named, or else the policies' choice."""
    tracker = turn.tracker
    if (name := tracker.follow_up) is not None:
        if turn.has_action(name):
            return Prediction(ActionRun(name))
        _log.warning("Ignored the follow-up %s, which is not an action.", quoted(name))
        tracker.follow_up = None
    prediction = turn.policies.predict(tracker)
    if tracker.rewound and prediction.run.name != LISTEN:
        return Prediction(ActionRun(LISTEN))  # What ran before the rewound message stays done.
    return prediction


def _check_choice(turn: OpenTurn, run: ActionRun, is_first: bool) -> None:
    """Tell the gate how an action was chosen. Raises Held if it must not even start."""
    command, question = turn.command, turn.question
    is_guess = run.policy in LEARNED_POLICIES
    turn.is_guessing = is_guess and run.name in turn.policies.confirmed_actions
    if command.is_yes and is_first:
        if question and question.topic is Topic.STORY:
            # The action that asked may take the yes itself, if it has caused no effect yet.
            is_asker = run.name == question.asked_by and not question.follows_effect
            is_answer = is_asker or turn.policies.follows_yes(question.asked_by, run)
            turn.command = command.answering(is_answer)
        elif is_guess and turn.tracker.form:
            turn.pass_gate(Risk.CHANGE)  # The form wanted a value, so no story has this yes.
    if turn.unconfirmed is not None and run.policy != FALLBACK and run.name != DEACTIVATE_LOOP:
        values, turn.unconfirmed = turn.unconfirmed, None
        turn.pass_gate(Risk.CONFIRM, [(turn.about, values)])


def _apologize(turn: OpenTurn, refusal: Refused) -> None:
    turn.note(Reason.REFUSED)
    said = len(turn.replies)
    if refusal.apology:
        execution.record(turn, refusal.apology)
    if len(turn.replies) == said:
        turn.say("utter_default" if isinstance(refusal, Held) else "utter_action_failed")
