"""Decides what a message is to the conversation: an answer, a command, a denial or noise."""

from contextlib import suppress
from dataclasses import replace

from dunnock.dialogue.acting import (
    act,
    confirm_best_guess,
    perform,
    start_plain_session,
)
from dunnock.dialogue.actions import Refused
from dunnock.dialogue.events import (
    DEFAULT_FALLBACK,
    LISTEN,
    REQUESTED_SLOT,
    SESSION_START,
    TWO_STAGE_FALLBACK,
    ActionRun,
    Rejection,
    SetSlot,
    Signal,
    UserSaid,
)
from dunnock.dialogue.exchange import Exchange, NotUnderstood
from dunnock.dialogue.forms import ask_for_slot, close_form
from dunnock.dialogue.policies import FALLBACK
from dunnock.dialogue.questions import (
    ANSWER_SECONDS,
    ASK_REPHRASE,
    Question,
    Topic,
    ambiguous_entity,
    is_refusal,
)
from dunnock.dialogue.workers import Abandoned
from dunnock.errors import DunnockError
from dunnock.records import FALLBACK_INTENT, Effect, Frame, Intent, Parse, Reply

STOP_EFFECT = "stop"
_QUESTION_MARKS = ("?", "？", "؟")
_REJECTED = Intent(FALLBACK_INTENT, 1.0)


def take_turn(exchange: Exchange, message: UserSaid, is_urgent: bool = False) -> None:
    """Do everything that one message calls for. Whatever fails, the robot ends up listening."""
    tracker, conversation = exchange.tracker, exchange.conversation
    if exchange.is_interrupted():
        return
    if conversation.is_busy:
        raise DunnockError("An effect handler cannot start a turn inside the turn that called it.")
    conversation.is_busy = True
    try:
        if is_urgent:
            _interrupt(exchange, message)
        else:
            renew_session(exchange)
            if message.external:
                _carry_out(exchange, message)
            else:
                _hear(exchange, message.parse)
    except Abandoned:
        exchange.replies.clear()
    except Refused as refusal:
        _apologize(exchange, refusal)
    finally:
        conversation.is_busy = False
        if not tracker.paused and not tracker.is_listening():
            tracker.apply(ActionRun(LISTEN))
    if exchange.replies or is_urgent or not message.external:
        conversation.ended_with_question = _ends_with_question(exchange)
        conversation.only_asked = conversation.ended_with_question and not (
            exchange.effects or message.external or conversation.question or not exchange.actions
        )


def _apologize(exchange: Exchange, refusal: Refused) -> None:
    if str(refusal):
        exchange.reply(Reply(str(refusal)))
    else:
        exchange.say(
            "utter_default" if isinstance(refusal, NotUnderstood) else "utter_action_failed"
        )


def _ends_with_question(exchange: Exchange) -> bool:
    if exchange.conversation.question:
        return True
    if exchange.tracker.form and exchange.tracker.slots.get(REQUESTED_SLOT):
        return True
    last = exchange.replies[-1] if exchange.replies else None
    return last is not None and (bool(last.buttons) or last.text.rstrip().endswith(_QUESTION_MARKS))


def renew_session(exchange: Exchange, plain: bool = False) -> None:
    """Start a session if there is none or it has expired. A `plain` one runs no custom action."""
    conversation, tracker = exchange.conversation, exchange.tracker
    last, conversation.last_message = conversation.last_message, exchange.elapsed
    seconds = exchange.domain.session_minutes * 60
    if last is not None and not 0 < seconds < exchange.elapsed - last:
        return
    conversation.question = None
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


def _hear(exchange: Exchange, parse: Parse) -> None:
    conversation = exchange.conversation
    exchange.skills.reminders.note_message(conversation.sender)
    question, conversation.question = conversation.question, None
    if question and exchange.elapsed - question.asked_at <= ANSWER_SECONDS:
        if (settled := _answer(exchange, question, parse)) is None:
            return
        parse = settled
    negated = any(frame.negated for frame in parse.frames)
    if negated and exchange.skills.mappings.takes_text(exchange.tracker, parse):
        # Only the words count: neither the intent nor the entities may have any say.
        answer = SetSlot(exchange.tracker.slots[REQUESTED_SLOT], parse.text)
        exchange.tracker.apply(UserSaid(Parse(parse.text, _REJECTED)))
        exchange.tracker.apply(answer)
        exchange.may_cause_effects = False
        act(exchange)
    elif not (parse.entities and _asks_which(exchange, parse)):
        if negated or len(parse.frames) > 1:
            _carry_out_frames(exchange, parse)
        else:
            _carry_out(exchange, UserSaid(parse))


def _answer(exchange: Exchange, question: Question, answer: Parse) -> Parse | None:
    """The parse to go on with after an answer, or None if the turn is over."""
    is_rejected = answer.intent.name == FALLBACK_INTENT
    again = question._replace(asked_at=exchange.elapsed, is_repeat=True)
    if question.topic is Topic.CHOOSE:
        if settled := question.settled_by(answer, exchange.skills.mappings.negation_words):
            return settled
        if is_refusal(answer):
            exchange.say("utter_never_mind")
        elif is_rejected and not question.is_repeat:
            exchange.commit([question.wording()])
            exchange.conversation.question = again
        else:
            return answer
        return None

    if question.topic is Topic.CONFIRM and question.is_confirmed_by(answer):
        return question.parse
    is_denied = question.topic is Topic.CONFIRM and is_refusal(answer)
    if not (is_rejected or is_denied):
        return answer
    exchange.may_cause_effects = False
    exchange.tracker.apply(UserSaid(answer))
    if question.topic is Topic.REPHRASE:
        exchange.log_action(ActionRun(TWO_STAGE_FALLBACK))
        confirm_best_guess(exchange, answer, was_rephrased=True)
    elif is_denied and not question.is_repeat:
        perform(exchange, ActionRun(ASK_REPHRASE))
        exchange.conversation.question = again._replace(topic=Topic.REPHRASE)
    else:
        perform(exchange, ActionRun(DEFAULT_FALLBACK))
    if not exchange.tracker.rewound:
        exchange.tracker.apply(Signal.REWIND)
    act(exchange)
    return None


def _asks_which(exchange: Exchange, parse: Parse) -> bool:
    """Ask about an ambiguous entity, unless nothing would be done with it."""
    entity, tracker = ambiguous_entity(parse), exchange.tracker
    mappings = exchange.skills.mappings
    if entity is None or tracker.paused:
        return False
    if parse.intent.name == FALLBACK_INTENT:
        expected = mappings.expected_entities(tracker)
        if entity.entity not in expected or not mappings.is_bare(parse.text, [entity]):
            return False
    elif parse.frames and all(frame.negated for frame in parse.frames):
        return False
    question = exchange.conversation.question = Question(Topic.CHOOSE, parse, exchange.elapsed)
    exchange.commit([question.wording()])
    return True


def _carry_out_frames(exchange: Exchange, parse: Parse) -> None:
    """Handle a sentence's commands in order. A question or a failure drops those that follow."""
    for index, frame in enumerate(parse.frames):
        failed = False
        try:
            if frame.negated:
                _decline(exchange, frame)
            else:
                intent = Intent(frame.intent, parse.intent.confidence)
                alone = replace(parse, intent=intent, entities=frame.entities, frames=(frame,))
                _carry_out(exchange, UserSaid(alone))
        except Refused as refusal:
            _apologize(exchange, refusal)
            failed = True
        asks = not failed and _ends_with_question(exchange)
        if failed or asks:
            if rest := [parse.text[f.start : f.end] for f in parse.frames[index + 1 :]]:
                question = [exchange.replies.pop()] if asks and exchange.replies else []
                exchange.say("utter_left_undone", {"commands": rest})
                exchange.replies += question  # last, so that the user can answer it
            return


def _decline(exchange: Exchange, frame: Frame) -> None:
    """Do not do a command. If it is under way, withdraw it, so that a later "yes" is harmless."""
    tracker = exchange.tracker
    if tracker.paused:
        return
    if form := tracker.form:
        if form.trigger != frame.intent:
            exchange.say("utter_never_mind")
            ask_for_slot(exchange)
            return
        close_form(exchange)
        for name in exchange.domain.forms[form.name].required_slots:
            if not exchange.domain.slots[name].keep:
                tracker.apply(SetSlot(name, exchange.domain.slots[name].initial_value))
    elif exchange.conversation.only_asked and tracker.intent == frame.intent:
        _take_back_question(exchange)
    elif tracker.view.states and tracker.view.states[-1].intent == frame.intent:
        start_plain_session(exchange, keep_slots=True)  # leaves the story that it began
    exchange.say("utter_negated")


def _carry_out(exchange: Exchange, message: UserSaid) -> None:
    tracker, policies = exchange.tracker, exchange.skills.policies
    is_rejected = message.parse.intent.name == FALLBACK_INTENT
    exchange.may_cause_effects = not is_rejected
    tracker.apply(message)
    found = exchange.extract_slots()
    if tracker.form and not tracker.form.rejected:
        # A message that is meant for a rule is not the text of an answer.
        text = message.parse.text
        is_text = [isinstance(o, SetSlot) and o.value in (text, [text]) for o in found]
        exchange.commit([output for output, skip in zip(found, is_text, strict=True) if not skip])
        found = [output for output, kept in zip(found, is_text, strict=True) if kept]
        rule = policies.matching_rule(tracker)
        answered = is_rejected and (found or tracker.set_since_message)
        if rule and not answered and (rule.ends_form or message.external):
            if rule.action != tracker.form.name:
                tracker.apply(Rejection(tracker.form.name))
            required = exchange.domain.forms[tracker.form.name].required_slots
            found = [o for o in found if isinstance(o, SetSlot) and o.name not in required]
    if found:
        exchange.commit(found)
    act(exchange)
    if is_rejected and not (exchange.may_cause_effects or exchange.replies or tracker.paused):
        exchange.say("utter_default")


def _take_back_question(exchange: Exchange) -> None:
    """Forget the last message, and with it any slot in which a confirmation is waiting."""
    exchange.tracker.apply(Signal.REWIND)
    act(exchange)


def _interrupt(exchange: Exchange, message: UserSaid) -> None:
    """Drop the open form and any question, then handle the message as a command of its own."""
    tracker, conversation = exchange.tracker, exchange.conversation
    renew_session(exchange, plain=True)
    conversation.question = None
    if tracker.paused:
        tracker.apply(Signal.RESUME)
    if tracker.form:
        close_form(exchange)
    elif conversation.only_asked:
        _take_back_question(exchange)
    try:
        if message.parse.intent.name in exchange.domain.intents:
            tracker.apply(message)
            with suppress(Refused):  # a slot that cannot be filled must not keep the robot moving
                exchange.commit(exchange.extract_slots())
            if exchange.skills.policies.predict(tracker).run.policy not in (None, FALLBACK):
                act(exchange)
                return
        exchange.commit([Effect(STOP_EFFECT)])
        exchange.say("utter_never_mind")
    finally:
        # Stories see past a rule's turn, so one would otherwise go on from where it was stopped.
        if not _ends_with_question(exchange):
            start_plain_session(exchange, keep_slots=True)
