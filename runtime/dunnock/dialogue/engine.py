"""Takes a turn: a sentence's commands one after another, and those that were waiting."""

from collections.abc import Sequence
from contextlib import suppress

from dunnock.dialogue.acting import perform
from dunnock.dialogue.actions.api import ANSWER_SECONDS, Refused
from dunnock.dialogue.actions.outputs import take
from dunnock.dialogue.actions.workers import Abandoned
from dunnock.dialogue.commands import Command, Role
from dunnock.dialogue.events import LISTEN, SESSION_START, ActionRun, SetSlot, UserSaid
from dunnock.dialogue.exchange import Exchange, Held
from dunnock.dialogue.gate import Risk, Verdict, decide
from dunnock.dialogue.handling import decline, handle
from dunnock.dialogue.questions import answers, asking
from dunnock.dialogue.questions.records import Question, Topic
from dunnock.dialogue.questions.told_time import hear_time
from dunnock.dialogue.tracking.conversations import Conversation, Expiring, Waiting
from dunnock.dialogue.tracking.tracker import detached
from dunnock.errors import DunnockError
from dunnock.records import (
    FALLBACK_INTENT,
    REQUESTED_SLOT,
    SESSION_METADATA_SLOT,
    STOP_EFFECT,
    Effect,
    Parse,
    Reason,
)

WAIT_SECONDS = 30.0
"""How long commands wait for the answer to one question."""
_LEFT_UNDONE, _LEFT_WAITING = "utter_left_undone", "utter_left_waiting"
_NOT_UNDERSTOOD = (Reason.UNSURE, Reason.UNHEARD, Reason.TOO_LONG)
_HANDLER_PATIENCE = 0.05


def take_turn(
    exchange: Exchange, parse: Parse, commands: list[Command], is_urgent: bool = False
) -> None:
    """Do everything that one message calls for. Whatever fails, the robot ends up listening."""
    conversation, first = exchange.conversation, commands[0]
    if exchange.is_interrupted():
        return
    if conversation.is_busy:
        raise DunnockError("An effect handler cannot start a turn inside the turn that called it.")
    if first.is_overheard:
        verdict, reason = decide(first, conversation.open_question(exchange.elapsed), Risk.TALK)
        if verdict is Verdict.IGNORE:
            exchange.note(reason)
            return
    conversation.is_busy = True
    try:
        is_stopping = exchange.skills.tasks.is_moving and exchange.skills.policies.reader.is_urgent(
            first
        )
        renew_session(exchange, plain=is_urgent or is_stopping)
        question = exchange.take_question()
        if is_urgent:
            _go_on(exchange, first, _succeeds(exchange, first, overtakes=True), commands[1:])
        elif first.message.external:
            _notice(exchange, first)
        elif not hear_time(exchange, parse):
            exchange.skills.reminders.note_message(conversation.sender)
            commands = _hear(exchange, parse, commands)
        if question and exchange.question is question:
            asking.keep_or_drop(exchange, question, commands)
    except Abandoned:
        exchange.replies.clear()
    except Refused as refusal:
        _apologize(exchange, refusal)
    finally:
        conversation.is_busy = False
        _listen(exchange)
    if exchange.replies and exchange.reason not in _NOT_UNDERSTOOD:
        lapses_at = exchange.elapsed + ANSWER_SECONDS
        conversation.last_replies = Expiring(tuple(exchange.replies), lapses_at)


def overtake(conversation: Conversation) -> None:
    """End the running turn and those waiting behind it, ahead of an urgent one.

    A thread cannot be killed, so a handler that blocks, perhaps until the robot arrives, is sent
    the effect `stop` from this thread. The urgent turn follows once it has returned, and stops
    whatever it began meanwhile.
    """
    conversation.interrupt()
    while not conversation.lock.acquire(timeout=_HANDLER_PATIENCE):
        if stop_handler(conversation):
            return
    conversation.lock.release()


def stop_handler(conversation: Conversation) -> bool:
    """If the running turn is waiting for an effect handler, send the effect `stop` after it."""
    if (custom := conversation.in_handler_of) is None:
        return False
    with suppress(Refused):
        custom.carry_out(Effect(STOP_EFFECT))
    return True


def renew_session(exchange: Exchange, plain: bool = False) -> None:
    """Start a session if there is none or it has expired. A `plain` one runs no custom action."""
    conversation, tracker = exchange.conversation, exchange.tracker
    last, conversation.last_message = conversation.last_message, exchange.elapsed
    seconds = exchange.domain.session_minutes * 60
    if last is not None and not 0 < seconds < exchange.elapsed - last:
        return
    conversation.forget_talk()
    if exchange.metadata:
        tracker.apply(SetSlot(SESSION_METADATA_SLOT, detached(dict(exchange.metadata))))
    if plain:
        exchange.start_plain_session()
        return
    try:
        perform(exchange, ActionRun(SESSION_START))
    except (Refused, Abandoned):
        exchange.start_plain_session()
        raise
    finally:
        exchange.actions.clear()
    if tracker.previous != LISTEN:
        tracker.apply(ActionRun(LISTEN))


def _listen(exchange: Exchange) -> None:
    if not exchange.tracker.paused and not exchange.tracker.is_listening():
        exchange.tracker.apply(ActionRun(LISTEN))


def _apologize(exchange: Exchange, refusal: Refused) -> None:
    exchange.note(Reason.REFUSED)
    unexplained = "utter_default" if isinstance(refusal, Held) else "utter_action_failed"
    said = len(exchange.replies)
    if refusal.apology:
        take(exchange, [refusal.apology])
    if len(exchange.replies) == said:
        exchange.say(unexplained)


def _succeeds(exchange: Exchange, command: Command, overtakes: bool = False) -> bool:
    """Handle one command. It fails if it is refused or no policy can follow it."""
    was_paused = exchange.tracker.paused
    try:
        handle(exchange, command, overtakes)
        asking.note_question(exchange)
    except Refused as refusal:
        _apologize(exchange, refusal)
        exchange.has_failed = True
    _listen(exchange)
    return not exchange.has_failed and (was_paused or not exchange.tracker.paused)


def _take_waiting(exchange: Exchange) -> Waiting | None:
    """After two minutes whoever speaks may be someone else, and is not told what was dropped."""
    waiting, exchange.conversation.waiting = exchange.conversation.waiting, None
    return waiting if waiting and exchange.elapsed - waiting.said_at <= ANSWER_SECONDS else None


def _notice(exchange: Exchange, event: Command) -> None:
    """An event may bring another question or another visitor, so nothing waits through it."""
    waiting = _take_waiting(exchange)
    _succeeds(exchange, event)
    if waiting and SESSION_START not in exchange.actions:
        _tell(exchange, _LEFT_UNDONE, waiting.commands)


def _hear(exchange: Exchange, parse: Parse, commands: list[Command]) -> list[Command]:
    """Only a sentence's first command can answer the open question, and release what waits."""
    tracker, skills = exchange.tracker, exchange.skills
    waiting, question = _take_waiting(exchange), exchange.question
    if question:
        commands = _read_answer(exchange, question, parse, commands)
    elif exchange.lapsed and not skills.mappings.takes_text(tracker, parse):
        commands = answers.as_answer(skills.policies.reader, exchange.lapsed, parse, commands)
    if len(commands) == 1 and not waiting:
        _succeeds(exchange, commands[0])
        return commands

    first, *rest = commands = answers.without_hollow_yes(skills.policies.reader.words, commands)
    form, requested = tracker.form, tracker.slots.get(REQUESTED_SLOT)
    takes_text = skills.mappings.takes_text(tracker, parse)
    is_story_text = rest and skills.policies.by_text(tracker, UserSaid(parse))
    if is_story_text or takes_text:
        first = first._replace(message=first.message._replace(own_text=None))
    went_well = _succeeds(exchange, first)
    ran_form = form is not None and exchange.actions[:1] == [form.name]
    fills_form = ran_form and (requested in tracker.set_since_message or not tracker.form)
    if is_story_text or (takes_text and fills_form):  # the whole sentence was one command
        rest = _stops(commands if takes_text and fills_form else rest)
    # The speaker may be going on with the answer: "the kitchen, and for four".
    while fills_form and went_well and rest and _fills_form_too(exchange, rest[0], first):
        exchange.withdraw_question()
        went_well = _succeeds(exchange, rest.pop(0))

    is_due = waiting and exchange.elapsed - waiting.asked_at <= WAIT_SECONDS
    if waiting and is_due and not _stops(commands):
        is_storys = question is not None and question.topic is Topic.STORY
        is_story_answer = is_storys and (first.role is Role.YES or first.intent == "inform")
        if exchange.has_answered or fills_form or is_story_answer:
            _go_on(exchange, first, went_well, [*waiting.commands, *rest], waiting)
            return commands
        is_noise = first.intent == FALLBACK_INTENT and first.role is Role.REQUEST
        if first.role is Role.REPEAT or (is_noise and not is_storys):  # it is asked again
            exchange.conversation.waiting = waiting
            return commands
    _tell(exchange, _LEFT_UNDONE, waiting.commands if waiting else ())
    _go_on(exchange, first, went_well, rest)
    return commands


def _read_answer(
    exchange: Exchange, question: Question, parse: Parse, commands: list[Command]
) -> list[Command]:
    """The commands as the open question makes them out. A choice or a correction replaces them
    by the command that led to the question, with its new values."""
    reader, mappings, tracker = (
        exchange.skills.policies.reader,
        exchange.skills.mappings,
        exchange.tracker,
    )
    if reader.is_urgent(commands[0]):
        return commands
    expected = mappings.expected_entities(tracker) if question.topic is Topic.SLOT else ()
    if any(entity.entity in expected for entity in parse.entities) or (
        question.topic is Topic.SLOT and mappings.takes_text(tracker, parse)
    ):
        return commands
    first, *rest = commands
    if settled := answers.chosen(reader.words, question, parse):  # "Salt and Pepper"
        rest = _stops(rest)
    elif rest and question.topic is Topic.CHOICE:
        settled = answers.chosen(reader.words, question, first.isolated)
    elif question.before and not _stops(commands):
        settled, rest = answers.corrected(reader.words, question, parse, mappings.slot_entities), []
        if settled:
            tracker.restore(question.before)
    if settled is None:
        return answers.as_answer(reader, question, parse, commands)
    exchange.question, exchange.has_answered = None, True
    return [settled, *rest]


def _stops(commands: Sequence[Command]) -> list[Command]:
    return [command for command in commands if command.role is Role.STOP]


def _fills_form_too(exchange: Exchange, command: Command, first: Command) -> bool:
    expected = exchange.skills.mappings.expected_entities(exchange.tracker)
    return command.intent == first.intent and any(
        entity.entity in expected for entity in command.parse.entities
    )


def _go_on(
    exchange: Exchange,
    last: Command,
    went_well: bool,
    later: list[Command],
    released: Waiting | None = None,
) -> None:
    """Handle the commands that follow `last`, until one fails or asks a question."""
    # They were said before the robot spoke, so a "yes" among them agrees to nothing.
    reader, conversation = exchange.skills.policies.reader, exchange.conversation
    if any(command.role is Role.NO for command in later):
        exchange.question = None
    later = [command for command in later if not reader.is_answer(command)]
    while later and went_well and not _holds_up(exchange, last):
        conversation.question, last = None, later.pop(0)
        went_well = _succeeds(exchange, last)
    if not later:
        return

    if stops := _stops(later):
        undone = [command for command in later if command.role is not Role.STOP]
        if went_well:
            exchange.withdraw_question()
            if len(exchange.effects) == exchange.began.effects and not reader.is_answer(last):
                undone.insert(0, last)
        _succeeds(exchange, stops[0], overtakes=True)
        _tell(exchange, _LEFT_UNDONE, undone)
    elif not went_well:
        _tell(exchange, _LEFT_UNDONE, later)
    elif denial := next((c for c in later if _takes_back(c, last)), None):
        exchange.withdraw_question()
        exchange.begin_command(denial)
        decline(exchange, denial)
        _listen(exchange)
        _go_on(exchange, denial, True, [c for c in later if c is not denial], released)
    elif commands := tuple(c for c in later if not c.is_negated):
        announced, said_at = released[:2] if released else ((), exchange.elapsed)
        conversation.waiting = Waiting(commands, said_at, exchange.elapsed)
        _tell(exchange, _LEFT_WAITING, [c for c in commands if c not in announced])


def _takes_back(command: Command, earlier: Command) -> bool:
    """Whether a command is the negation of an earlier one, and names nothing else."""
    named = [(entity.entity, entity.value) for entity in earlier.parse.entities]
    return (
        command.is_negated
        and command.intent == earlier.intent
        and all((entity.entity, entity.value) in named for entity in command.parse.entities)
    )


def _holds_up(exchange: Exchange, command: Command) -> bool:
    question = exchange.conversation.question
    is_needed = exchange.tracker.form or (question and not question.is_projects)
    return asking.ends_with_question(exchange) and bool(is_needed or not command.is_courtesy)


def _tell(exchange: Exchange, response: str, commands: Sequence[Command]) -> None:
    """Name some commands, ahead of any question, so that the user can answer it at once."""
    if texts := [c.message.text for c in commands if not c.is_negated]:
        exchange.remark(response, {"commands": texts}, asking.ends_with_question(exchange))
