"""Puts the commands of one sentence in order, and has some wait for the answer to a question.

In "set a timer and dim the lights", the robot asks "For how long?". The second command waits, and
is handled once the timer is set.
"""

from collections.abc import Generator, Iterator, Sequence

from dunnock.dialogue.actions.api import ANSWER_SECONDS
from dunnock.dialogue.commands import Command, Role, stops_among
from dunnock.dialogue.conversations import Waiting
from dunnock.dialogue.events import SESSION_START, UserSaid
from dunnock.dialogue.flows import answers, asking
from dunnock.dialogue.flows.declining import decline
from dunnock.dialogue.flows.told_time import hear_time
from dunnock.dialogue.open_turn import OpenTurn
from dunnock.dialogue.questions import Topic
from dunnock.records import FALLBACK_INTENT, REQUESTED_SLOT, Parse

WAIT_SECONDS = 30.0
"""How long commands wait for the answer to one question."""
_LEFT_UNDONE, _LEFT_WAITING = "utter_left_undone", "utter_left_waiting"
_Next = tuple[Command, bool]
"""A command to handle, and whether it overtakes the open form and question, as a stop does."""


def commands_in_order(turn: OpenTurn, parse: Parse, commands: list[Command]) -> Iterator[_Next]:
    """The commands to handle. Each is chosen after the caller has handled the one before."""
    first, question = commands[0], asking.take_question(turn)
    if turn.options.is_urgent:
        yield first, True
        yield from _after(turn, first, commands[1:])
    elif first.message.external:
        # An event may bring another question or another visitor, so nothing waits through it.
        waiting = _take_waiting(turn)
        yield first, False
        if waiting and SESSION_START not in turn.actions:
            _tell(turn, _LEFT_UNDONE, waiting.commands)
    elif not hear_time(turn, parse):
        turn.reminders.note_message(turn.sender)
        waiting, commands = _take_waiting(turn), answers.read_answer(turn, parse, commands)
        if len(commands) == 1 and not waiting:
            yield commands[0], False
        else:
            commands = answers.without_hollow_yes(turn.reader.words, commands)
            yield from _several(turn, parse, commands, waiting, question and question.topic)
    if question and turn.question is question:
        asking.keep_or_drop(turn, question, commands)


def _take_waiting(turn: OpenTurn) -> Waiting | None:
    """The waiting commands. After `ANSWER_SECONDS` they lapse unannounced: it may be a stranger."""
    waiting, turn.conversation.waiting = turn.conversation.waiting, None
    return waiting if waiting and turn.elapsed - waiting.said_at <= ANSWER_SECONDS else None


def _several(
    turn: OpenTurn,
    parse: Parse,
    commands: list[Command],
    waiting: Waiting | None,
    topic: Topic | None,
) -> Iterator[_Next]:
    """Only a sentence's first command can answer the open question, and release what waits."""
    first = commands[0]
    rest, fills_form = yield from _opening(turn, parse, commands)
    if waiting and turn.elapsed - waiting.asked_at <= WAIT_SECONDS and not stops_among(commands):
        is_story_answer = first.role is Role.YES or first.intent == "inform"
        if turn.has_answered or fills_form or (topic is Topic.STORY and is_story_answer):
            yield from _after(turn, first, [*waiting.commands, *rest], waiting)
            return
        is_noise = first.intent == FALLBACK_INTENT and first.role is Role.REQUEST
        if first.role is Role.REPEAT or (is_noise and topic is not Topic.STORY):
            turn.conversation.waiting = waiting  # The question is asked again.
            return
    _tell(turn, _LEFT_UNDONE, waiting.commands if waiting else ())
    yield from _after(turn, first, rest)


def _opening(
    turn: OpenTurn, parse: Parse, commands: list[Command]
) -> Generator[_Next, None, tuple[list[Command], bool]]:
    """The first command, with any that go on answering a form: "the kitchen, and for four".

    Returns the commands that are left, and whether the form got its answer.
    """
    (first, *rest), tracker = commands, turn.tracker
    form, requested = tracker.form, tracker.slots.get(REQUESTED_SLOT)
    takes_text = turn.mappings.takes_text(tracker, parse)
    # An end-to-end story may quote the whole sentence, in place of an intent.
    is_story_text = rest and turn.policies.by_text(tracker, UserSaid(parse))
    if is_story_text or takes_text:
        first = first.with_whole_text()
    yield first, False
    ran_form = form is not None and turn.actions[:1] == [form.name]
    fills_form = ran_form and (requested in tracker.set_since_message or not tracker.form)
    if is_story_text or (takes_text and fills_form):  # The whole sentence was one command.
        rest = stops_among(commands if takes_text and fills_form else rest)
    while fills_form and not turn.has_failed and rest and rest[0].intent == first.intent:
        if not turn.mappings.answers_in(tracker, rest[0].parse):
            break
        _withdraw_question(turn)
        yield rest.pop(0), False
    return rest, fills_form


def _after(
    turn: OpenTurn, last: Command, later: list[Command], released: Waiting | None = None
) -> Iterator[_Next]:
    """The commands that follow `last`, until one fails or asks a question."""
    # They were said before the robot spoke, so a "yes" among them agrees to nothing.
    if any(command.role is Role.NO for command in later):
        turn.question = None
    later = [command for command in later if not turn.reader.is_answer(command)]
    while later and not turn.has_failed and not _holds_up(turn, last):
        turn.conversation.question, last = None, later.pop(0)
        yield last, False
    if not later:
        return

    if stops := stops_among(later):
        undone = [command for command in later if command.role is not Role.STOP]
        if not turn.has_failed:
            _withdraw_question(turn)
            if not (turn.has_acted or turn.reader.is_answer(last)):
                undone.insert(0, last)
        yield stops[0], True
        _tell(turn, _LEFT_UNDONE, undone)
    elif turn.has_failed:
        _tell(turn, _LEFT_UNDONE, later)
    elif denial := next((command for command in later if _takes_back(command, last)), None):
        _withdraw_question(turn)
        turn.begin_command(denial)
        decline(turn, denial)
        turn.listen()
        yield from _after(turn, denial, [c for c in later if c is not denial], released)
    elif commands := tuple(command for command in later if not command.is_negated):
        announced = released.commands if released else ()
        said_at = released.said_at if released else turn.elapsed
        turn.conversation.waiting = Waiting(commands, said_at, turn.elapsed)
        _tell(turn, _LEFT_WAITING, [command for command in commands if command not in announced])


def _takes_back(command: Command, earlier: Command) -> bool:
    """Whether a command is the negation of an earlier one, and names nothing else."""
    named = [(entity.entity, entity.value) for entity in earlier.parse.entities]
    return (
        command.is_negated
        and command.intent == earlier.intent
        and all((entity.entity, entity.value) in named for entity in command.parse.entities)
    )


def _holds_up(turn: OpenTurn, command: Command) -> bool:
    """Whether a command's reply needs an answer first. A greeting's "How can I help?" does not."""
    question = turn.conversation.question
    is_needed = turn.tracker.form or (question and not question.is_from_project)
    return asking.ends_with_question(turn) and bool(is_needed or not command.is_courtesy)


def _withdraw_question(turn: OpenTurn) -> None:
    """Leave out the question that the last command ended with. The next command may answer it."""
    turn.question, turn.conversation.question = turn.conversation.question, None
    if turn.last_reply:
        turn.replies.pop()


def _tell(turn: OpenTurn, response: str, commands: Sequence[Command]) -> None:
    """Name some commands, ahead of any question, so that the user can answer that at once.

    The tracker does not log this reply, so an action still finds its own reply last.
    """
    texts = [command.message.text for command in commands if not command.is_negated]
    if texts and (reply := turn.render(response, {"commands": texts})):
        turn.replies.insert(max(len(turn.replies) - asking.ends_with_question(turn), 0), reply)
