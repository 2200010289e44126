"""Decides what one command is to the conversation: an answer, a command, a denial or noise."""

from contextlib import suppress

from dunnock.dialogue.acting import (
    act,
    confirm_best_guess,
    perform,
    start_plain_session,
)
from dunnock.dialogue.actions import Refused
from dunnock.dialogue.agenda import is_negated, is_stop, isolated
from dunnock.dialogue.consent import check_consent, close_earlier_questions
from dunnock.dialogue.events import (
    DEFAULT_FALLBACK,
    TWO_STAGE_FALLBACK,
    ActionRun,
    Rejection,
    SetSlot,
    Signal,
    UserSaid,
)
from dunnock.dialogue.exchange import Exchange
from dunnock.dialogue.forms import ask_for_slot, close_form
from dunnock.dialogue.policies import FALLBACK
from dunnock.dialogue.questions import (
    ANSWER_SECONDS,
    ASK_REPHRASE,
    Question,
    Topic,
    ambiguous_entity,
)
from dunnock.dialogue.story_texts import is_loose_reading
from dunnock.language.answers import is_refusal
from dunnock.records import FALLBACK_INTENT, REQUESTED_SLOT, Effect, Frame, Intent, Parse

STOP_EFFECT = "stop"
_QUESTION_MARKS = ("?", "？", "؟")
_REJECTED = Intent(FALLBACK_INTENT, 1.0)


def handle(exchange: Exchange, message: UserSaid) -> None:
    """Do what one command calls for. Raises Refused if it fails."""
    conversation = exchange.conversation
    question, conversation.question = conversation.question, None
    if question and exchange.elapsed - question.asked_at <= ANSWER_SECONDS:
        answer = isolated(message)
        if (settled := _answer(exchange, question, answer)) is None:
            return
        if settled is not answer:
            message, exchange.has_answered = UserSaid(settled), True
    if (literal := exchange.skills.policies.by_text(exchange.tracker, message)) and not is_stop(
        message
    ):
        message = literal
    parse, negated = message.parse, is_negated(message)
    if negated and exchange.skills.mappings.takes_text(exchange.tracker, parse):
        # Only the words count: neither the intent nor the entities may have any say.
        text = SetSlot(exchange.tracker.slots[REQUESTED_SLOT], message.text)
        exchange.tracker.apply(UserSaid(Parse(message.text, _REJECTED)))
        exchange.tracker.apply(text)
        exchange.may_cause_effects = False
        act(exchange)
    elif negated:
        decline(exchange, parse.frames[0])
    elif not (parse.entities and _asks_which(exchange, parse)):
        carry_out(exchange, message)


def ends_with_question(exchange: Exchange) -> bool:
    """Whether the latest command has left the user something to answer."""
    if exchange.conversation.question:
        return True
    if exchange.tracker.form and exchange.tracker.slots.get(REQUESTED_SLOT):
        return True
    last = exchange.replies[-1] if len(exchange.replies) > exchange.began.replies else None
    return last is not None and (bool(last.buttons) or last.text.rstrip().endswith(_QUESTION_MARKS))


def note_question(exchange: Exchange, external: bool = False) -> None:
    """Remember how the latest command ended, for whatever comes next."""
    conversation, began = exchange.conversation, exchange.began
    conversation.ended_with_question = ends_with_question(exchange)
    if conversation.ended_with_question and exchange.replies:
        close_earlier_questions(exchange)
    conversation.only_asked = (
        conversation.ended_with_question
        and len(exchange.actions) > began.actions
        and not (len(exchange.effects) > began.effects or external or conversation.question)
    )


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
    question = exchange.conversation.question = Question(Topic.CHOOSE, parse, exchange.elapsed)
    exchange.commit([question.wording()])
    return True


def decline(exchange: Exchange, frame: Frame) -> None:
    """Do not do a command. If it is under way, withdraw it, so that a later "yes" is harmless."""
    tracker = exchange.tracker
    tracker.prompts.clear()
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


def carry_out(exchange: Exchange, message: UserSaid) -> None:
    """Log a message, fill its slots and act on it."""
    tracker, policies = exchange.tracker, exchange.skills.policies
    is_rejected = message.parse.intent.name == FALLBACK_INTENT
    exchange.may_cause_effects = not (is_rejected or is_loose_reading(message.parse))
    tracker.apply(message)
    found = exchange.extract_slots()
    if tracker.form and not tracker.form.rejected:
        # A message that is meant for a rule is not the text of an answer.
        text = message.text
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
    check_consent(exchange, message)
    act(exchange)
    if is_rejected and not (exchange.may_cause_effects or exchange.replies or tracker.paused):
        exchange.say("utter_default")


def _take_back_question(exchange: Exchange) -> None:
    """Forget the last message, and with it any slot in which a confirmation is waiting."""
    exchange.tracker.apply(Signal.REWIND)
    act(exchange)


def interrupt(exchange: Exchange, message: UserSaid) -> None:
    """Drop the open form and any question, then handle the message as a command of its own."""
    tracker, conversation = exchange.tracker, exchange.conversation
    conversation.question = conversation.waiting = None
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
                (_act_and_stop if message.external else act)(exchange)
                return
        exchange.commit([Effect(STOP_EFFECT)])
        exchange.say("utter_never_mind")
    finally:
        # Stories see past a rule's turn, so one would otherwise go on from where it was stopped.
        if not ends_with_question(exchange):
            start_plain_session(exchange, keep_slots=True)


def _act_and_stop(exchange: Exchange) -> None:
    """A stop rule may only talk, or its action may fail. The robot must stop all the same."""
    began = exchange.began
    try:
        act(exchange)
    finally:
        if len(exchange.effects) == began.effects:
            replies, exchange.replies[began.replies :] = exchange.replies[began.replies :], []
            exchange.commit([Effect(STOP_EFFECT)])
            exchange.replies += replies  # "Stopped." is true only now
