"""Takes a turn: a sentence's commands one after another, and those that were waiting."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from dunnock.dialogue import agenda
from dunnock.dialogue.acting import perform, start_plain_session
from dunnock.dialogue.actions import Refused
from dunnock.dialogue.agenda import Waiting
from dunnock.dialogue.conversations import Conversation
from dunnock.dialogue.events import LISTEN, SESSION_START, ActionRun, UserSaid
from dunnock.dialogue.exchange import Exchange, NotUnderstood
from dunnock.dialogue.handling import (
    STOP_EFFECT,
    carry_out,
    decline,
    ends_with_question,
    handle,
    interrupt,
    note_question,
)
from dunnock.dialogue.workers import Abandoned
from dunnock.errors import DunnockError
from dunnock.language.answers import is_consent
from dunnock.records import FALLBACK_INTENT, REQUESTED_SLOT, Effect, Parse, Reply

_LEFT_UNDONE, _LEFT_WAITING = "utter_left_undone", "utter_left_waiting"
_HANDLER_PATIENCE = 0.05


def take_turn(exchange: Exchange, message: UserSaid, is_urgent: bool = False) -> None:
    """Do everything that one message calls for. Whatever fails, the robot ends up listening."""
    conversation = exchange.conversation
    if exchange.is_interrupted():
        return
    if conversation.is_busy:
        raise DunnockError("An effect handler cannot start a turn inside the turn that called it.")
    conversation.is_busy = True
    try:
        renew_session(exchange, plain=is_urgent)
        if is_urgent:
            first, *rest = [message] if message.external else agenda.split(message.parse)
            _go_on(exchange, first, _succeeds(exchange, interrupt, first), rest)
        elif message.external:
            _notice(exchange, message)
        else:
            exchange.skills.reminders.note_message(conversation.sender)
            if len(message.parse.frames) > 1 or conversation.waiting:
                _hear_several(exchange, message.parse)
            else:
                handle(exchange, message)
    except Abandoned:
        exchange.replies.clear()
    except Refused as refusal:
        _apologize(exchange, refusal)
    finally:
        conversation.is_busy = False
        _listen(exchange)
    if exchange.replies or is_urgent or not message.external:
        note_question(exchange, message.external)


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
    conversation.question = conversation.waiting = None
    if plain:
        start_plain_session(exchange)
        return
    try:
        perform(exchange, ActionRun(SESSION_START))
    except (Refused, Abandoned):
        start_plain_session(exchange)
        raise
    finally:
        exchange.actions.clear()
    if tracker.previous != LISTEN:
        tracker.apply(ActionRun(LISTEN))


def _listen(exchange: Exchange) -> None:
    if not exchange.tracker.paused and not exchange.tracker.is_listening():
        exchange.tracker.apply(ActionRun(LISTEN))


def _apologize(exchange: Exchange, refusal: Refused) -> None:
    if str(refusal):
        exchange.reply(Reply(str(refusal)))
    else:
        exchange.say(
            "utter_default" if isinstance(refusal, NotUnderstood) else "utter_action_failed"
        )


def _succeeds(
    exchange: Exchange, handler: Callable[[Exchange, UserSaid], None], command: UserSaid
) -> bool:
    """Handle one command of several. It fails if it is refused or no policy can follow it."""
    was_paused = exchange.tracker.paused
    exchange.begin_command()
    try:
        handler(exchange, command)
    except Refused as refusal:
        _apologize(exchange, refusal)
        exchange.has_failed = True
    _listen(exchange)
    return not exchange.has_failed and (was_paused or not exchange.tracker.paused)


def _take_waiting(exchange: Exchange) -> Waiting | None:
    waiting, exchange.conversation.waiting = exchange.conversation.waiting, None
    is_recent = waiting and exchange.elapsed - waiting.said_at <= agenda.LONGEST_WAIT_SECONDS
    return waiting if is_recent else None


def _notice(exchange: Exchange, event: UserSaid) -> None:
    """An event may bring another question or another visitor, so nothing waits through it."""
    waiting = _take_waiting(exchange)
    _succeeds(exchange, carry_out, event)
    if waiting and SESSION_START not in exchange.actions:
        _tell(exchange, _LEFT_UNDONE, waiting.commands)


def _hear_several(exchange: Exchange, parse: Parse) -> None:
    """Only a sentence's first command can answer the open question, and release what waits."""
    tracker, mappings = exchange.tracker, exchange.skills.mappings
    waiting, form, question = _take_waiting(exchange), tracker.form, exchange.conversation.question
    commands = agenda.without_hollow_consent(agenda.split(parse))
    first, *rest = commands
    requested = tracker.slots.get(REQUESTED_SLOT)
    takes_text = mappings.takes_text(tracker, parse)
    if question and question.settled_by(parse, mappings.negation_words):  # "Salt and Pepper"
        first, rest = UserSaid(parse), []
    elif rest and exchange.skills.policies.by_text(tracker, UserSaid(parse)):
        first, rest = first._replace(own_text=None), list(filter(agenda.is_stop, rest))
    elif takes_text:
        first = first._replace(own_text=None)

    went_well = _succeeds(exchange, handle, first)
    ran_form = form is not None and exchange.actions[:1] == [form.name]
    fills_form = ran_form and (requested in tracker.set_since_message or not tracker.form)
    if takes_text and fills_form:  # the whole sentence was the answer
        rest = list(filter(agenda.is_stop, commands))
    # The speaker may be going on with the answer: "the kitchen, and for four".
    while fills_form and went_well and rest and _fills_form_too(exchange, rest[0], first):
        exchange.withdraw_question()
        went_well = _succeeds(exchange, handle, rest.pop(0))

    if waiting and waiting.is_due(exchange.elapsed) and not any(map(agenda.is_stop, commands)):
        if question or form:
            is_answered = exchange.has_answered or (fills_form and not question)
        else:
            is_answered = is_consent(agenda.isolated(first)) or first.parse.intent.name == "inform"
        if is_answered:
            _go_on(exchange, first, went_well, [*waiting.commands, *rest], waiting)
            return
        if parse.intent.name == FALLBACK_INTENT and (form or question):  # it is asked again
            exchange.conversation.waiting = waiting
            return
    _tell(exchange, _LEFT_UNDONE, waiting.commands if waiting else ())
    _go_on(exchange, first, went_well, rest)


def _fills_form_too(exchange: Exchange, command: UserSaid, first: UserSaid) -> bool:
    expected = exchange.skills.mappings.expected_entities(exchange.tracker)
    return command.parse.intent.name == first.parse.intent.name and any(
        entity.entity in expected for entity in command.parse.entities
    )


def _go_on(
    exchange: Exchange,
    last: UserSaid,
    went_well: bool,
    later: list[UserSaid],
    released: Waiting | None = None,
) -> None:
    """Handle the commands that follow `last`, until one fails or asks a question."""
    # They were said before the robot spoke, so a "yes" among them agrees to nothing.
    answer_intents = exchange.skills.policies.answer_intents
    later = [command for command in later if not agenda.is_answer(command, answer_intents)]
    while later and went_well and not _holds_up(exchange, last):
        note_question(exchange)
        last = later.pop(0)
        went_well = _succeeds(exchange, handle, last)
    if not later:
        return

    note_question(exchange)
    if stop := next(filter(agenda.is_stop, later), None):
        undone = [command for command in later if not agenda.is_stop(command)]
        if went_well:
            exchange.withdraw_question()
            if len(exchange.effects) == exchange.began.effects and not agenda.is_answer(last, ()):
                undone.insert(0, last)
        _succeeds(exchange, interrupt, stop)
        _tell(exchange, _LEFT_UNDONE, undone)
    elif not went_well:
        _tell(exchange, _LEFT_UNDONE, later)
    elif denial := next((c for c in later if agenda.takes_back(c, last)), None):
        exchange.withdraw_question()
        exchange.begin_command()
        decline(exchange, denial.parse.frames[0])
        _listen(exchange)
        _go_on(exchange, denial, True, [c for c in later if c is not denial], released)
    elif commands := tuple(c for c in later if not agenda.is_negated(c)):
        announced, said_at = released[:2] if released else ((), exchange.elapsed)
        exchange.conversation.waiting = Waiting(commands, said_at, exchange.elapsed)
        _tell(exchange, _LEFT_WAITING, [c for c in commands if c not in announced])


def _holds_up(exchange: Exchange, command: UserSaid) -> bool:
    is_needed = exchange.tracker.form or exchange.conversation.question
    return ends_with_question(exchange) and bool(is_needed or not agenda.is_courtesy(command))


def _tell(exchange: Exchange, response: str, commands: Sequence[UserSaid]) -> None:
    """Name some commands, ahead of any question, so that the user can answer it at once."""
    if texts := [command.text for command in commands if not agenda.is_negated(command)]:
        exchange.remark(response, {"commands": texts}, ends_with_question(exchange))
