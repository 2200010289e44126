"""Stops and urgent intents, which overtake the open form, the open question and any task."""

from collections.abc import Callable

from dunnock.dialogue.actions.api import Refused
from dunnock.dialogue.commands import WORTH_ASKING, Command, Role
from dunnock.dialogue.events import LISTEN, ActionRun, Signal, UserSaid
from dunnock.dialogue.execution import stop_robot
from dunnock.dialogue.flows import asking, forms
from dunnock.dialogue.open_turn import Held, OpenTurn
from dunnock.dialogue.questions import Topic
from dunnock.language.words import Kind, keys_of
from dunnock.records import FALLBACK_INTENT


def with_urgency(turn: OpenTurn, command: Command) -> Command:
    """The command as a stop if it calls off a task, or as the alarm that it confirms."""
    if turn.tasks.is_moving and _calls_off_task(turn, command):
        command = turn.reader.as_stop(command)
    question, urgent = turn.question, turn.reader.urgent_intents
    if question and question.topic is Topic.DOUBT and question.about in urgent:
        # After "Shall I call someone?", any yes will do: "yes, hurry, he's gone grey".
        is_cry = command.intent in urgent and not command.is_negated
        if command.is_yes or (is_cry and Kind.YES in command.kinds):
            return question.command._replace(reason=None)
    return command


def _calls_off_task(turn: OpenTurn, command: Command) -> bool:
    """Whether it is "don't take me there", or "never mind" with nothing else to withdraw."""
    own = [task for task in turn.tasks.running() if task.owner == turn.sender]
    meant = {"out_of_scope", *(name for task in own for name in (task.name, task.intent))}
    if own and command.is_negated and command.intent in meant:
        return True
    is_asking = turn.question and asking.matters(turn, turn.question)
    is_never_mind = command.kinds & ~Kind.NO is Kind.NEVER_MIND
    if command.reason or command.intent == "out_of_scope":  # "oh forget it, this is too far"
        words = turn.reader.words
        is_never_mind |= words.has(keys_of(command.message.text), words.phrases("never_mind"))
    return bool(own) and is_never_mind and not (is_asking or turn.tracker.form)


def must_interrupt(turn: OpenTurn, command: Command) -> bool:
    """A robot that stands still leaves a stop to its rules and stories, if it has that intent."""
    if command.role is Role.STOP:
        return turn.tasks.is_moving or command.intent == FALLBACK_INTENT
    return not command.message.external and turn.reader.is_urgent(command)


def interrupt(
    turn: OpenTurn, command: Command, follow: Callable[[OpenTurn, UserSaid], bool]
) -> None:
    """Drop all that is open, and handle the command. A moving robot ends up stopped.

    `follow` runs the project's rule or story for a message, and is false if there is none.
    """
    tasks, is_doubted = turn.tasks, command.reason in WORTH_ASKING
    if (command.role is Role.STOP or is_doubted) and (stopped := tasks.running()):
        stop_robot(turn)  # before any of the project's code, which may be slow
        turn.ended_task = tasks.latest[stopped[-1].name]
    _drop_what_is_open(turn)
    running, is_followed = tasks.running(), True
    try:
        if is_doubted:
            turn.note(command.reason)
            asking.about_doubt(turn, command)
        else:
            is_followed = follow(turn, command.message)
    except Refused as refusal:
        if not turn.has_stopped or isinstance(refusal, Held):
            raise
        is_followed = False  # Its action failed, but the robot has done as it was told.
    finally:
        # A stop's rule may only talk, or its action may fail. The robot must stop all the same.
        is_stop = command.role is Role.STOP or command.message.external or not is_followed
        still_runs = any(task in running for task in tasks.running())
        if still_runs or (not turn.has_acted and (is_stop or tasks.is_moving)):
            stop_robot(turn)
    if not is_followed:
        turn.say("utter_never_mind")
    # Memoization and TED do not see a rule's turns, so they would resume the interrupted story.
    if not asking.ends_with_question(turn):
        turn.start_plain_session(keep_slots=True)


def _drop_what_is_open(turn: OpenTurn) -> None:
    tracker, conversation = turn.tracker, turn.conversation
    if turn.question:
        asking.forget(turn, turn.question)
    turn.question = conversation.question = conversation.waiting = None
    if tracker.paused:
        tracker.apply(Signal.RESUME)
    if tracker.form:
        forms.close_form(turn)
    if tracker.previous != LISTEN:
        tracker.apply(ActionRun(LISTEN))
