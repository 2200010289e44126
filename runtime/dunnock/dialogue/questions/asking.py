"""Puts questions, notices the project's own, and keeps one open only while it is the last word."""

from dunnock.dialogue.actions.api import Confirm
from dunnock.dialogue.actions.outputs import commit
from dunnock.dialogue.commands import Command, Role
from dunnock.dialogue.events import LISTEN, REPEAT
from dunnock.dialogue.exchange import Exchange
from dunnock.dialogue.questions.records import Question, Topic, spoken_values
from dunnock.language.words import keys_of
from dunnock.records import FALLBACK_INTENT, REQUESTED_SLOT, SPEED_SLOT, Reason, Reply

_QUESTION_MARKS = ("?", "？", "؟")
_MOST_REPEATS = 3
_RENEWAL_SECONDS = 30.0
_NOT_NOW = (Reason.LATER, Reason.CONDITION)


def about_doubt(exchange: Exchange, command: Command) -> None:
    """Ask whether a doubted command is wanted now."""
    if any(doubt.reason in _NOT_NOW for doubt in command.doubts):
        exchange.say("utter_only_now")
    # After a yes the command runs without its time or condition, and so without their values.
    aside = [e for doubt in command.doubts if doubt.reason in _NOT_NOW for e in doubt.entities]
    meant = command.without(aside)
    values = spoken_values(meant.parse)
    if command.reason is Reason.MISHEARD and command.doubts:  # A corrected one has none.
        exchange.say("utter_did_you_mean", {"meaning": f'"{command.doubts[0].text.strip(" .!?")}"'})
    else:
        commit(exchange, [exchange.shall_i([(command.intent, values)])])
    exchange.open_question(Topic.DOUBT, command=meant)


def for_release(exchange: Exchange, confirm: Confirm) -> None:
    """Put an action's question. Whatever the rule or story does next also waits for the yes."""
    tracker = exchange.tracker
    commit(exchange, [confirm.question])
    is_unfinished = bool(tracker.follow_up) or (
        exchange.skills.policies.predict(tracker).run.name != LISTEN
    )
    resume = tracker.snapshot() if is_unfinished else None
    if is_unfinished:
        exchange.start_plain_session(keep_slots=True)  # no policy knows half a story
    exchange.open_question(Topic.RELEASE, confirm.seconds, held=confirm.outputs, resume=resume)


def again(exchange: Exchange, question: Question) -> None:
    """Keep a question open by saying it once more, unless that would be nagging."""
    if question.reply and question.repeats < _MOST_REPEATS:
        if exchange.replies[-1:] != [question.reply]:
            exchange.reply(question.reply)
        exchange.conversation.question = question._replace(repeats=question.repeats + 1)


def repeat(exchange: Exchange) -> None:
    """Say the last replies again, with their question but none of their effects."""
    replies = exchange.conversation.last_replies.get(exchange.elapsed, ())
    for reply in replies:
        exchange.reply(reply)
    if not replies:
        exchange.say("utter_nothing_to_repeat")
    elif (question := exchange.lapsed or exchange.question) and question.reply == replies[-1]:
        speed = {name: v for name, v in exchange.tracker.slots.items() if name == SPEED_SLOT}
        question = question._replace(slots={**question.slots, **speed})  # "slower, please"
        exchange.conversation.question = _renewed(exchange, question)


def revive(exchange: Exchange) -> bool:
    """Answer a yes that comes too late by asking again. False if nothing depended on it."""
    question = exchange.lapsed
    if not (question and question.reply and question.takes_yes and guards(exchange, question)):
        return False
    if question.topic is Topic.SLOT:  # the form asks again by itself
        return False
    exchange.note(Reason.NOTHING_ASKED)
    exchange.reply(question.reply)
    exchange.conversation.question = _renewed(exchange, question)
    return True


def _renewed(exchange: Exchange, question: Question) -> Question:
    return question._replace(lapses_at=max(question.lapses_at, exchange.elapsed + _RENEWAL_SECONDS))


def guards(exchange: Exchange, question: Question) -> bool:
    """Whether more than talk depends on the answer, as it does not for "Anything else?"."""
    return question.topic is not Topic.STORY or exchange.skills.policies.guards(question.asked_by)


def ends_with_question(exchange: Exchange) -> bool:
    """Whether the latest command has left the user something to answer."""
    if (question := exchange.conversation.question) and question.reply:
        return True
    if exchange.tracker.form and exchange.tracker.slots.get(REQUESTED_SLOT):
        return True
    return _last_question(exchange) is not None


def _last_question(exchange: Exchange) -> Reply | None:
    if len(exchange.replies) == exchange.began.replies:
        return None
    last = exchange.replies[-1]
    if last.buttons or last.quick_replies or last.text.rstrip().endswith(_QUESTION_MARKS):
        return last
    yes = exchange.skills.policies.reader.words.yes  # "Say yes to confirm."
    return last if yes and yes in last.text and yes in keys_of(last.text)[1:] else None


def note_question(exchange: Exchange) -> None:
    """After a command: if its last action asked something, that is now the open question."""
    asked_by = exchange.actions[-1] if len(exchange.actions) > exchange.began.actions else None
    is_repeat = asked_by == REPEAT and REPEAT not in exchange.skills.custom_names
    if exchange.conversation.question or asked_by is None or is_repeat:
        return
    reply, earlier = _last_question(exchange), exchange.question
    is_same = earlier and earlier.reply == reply and earlier.slots == exchange.tracker.slots
    if earlier and is_same and earlier.topic is Topic.STORY and not exchange.command.is_yes:
        asked_by = earlier.asked_by if reply else asked_by  # an action has put it again
    if reply or asked_by in exchange.skills.policies.after_yes:
        exchange.open_question(Topic.STORY, asked_by=asked_by, reply=reply)


def keep_or_drop(exchange: Exchange, question: Question, commands: list[Command]) -> None:
    """Deal with a question that a turn did not answer. A yes counts only right after it.

    After small talk or noise it is put again. After any other talk, a yes has it put again.
    """
    conversation, first = exchange.conversation, commands[0]
    is_replaced = conversation.question and conversation.question.reply
    if is_replaced or exchange.effects or question.slots != exchange.tracker.slots:
        return
    if not exchange.replies or exchange.tracker.paused:
        conversation.question = question if first.message.external else None
        return
    is_noise = first.intent == FALLBACK_INTENT
    if question.topic is Topic.SLOT:
        wants_yes = exchange.skills.mappings.takes_intent(exchange.tracker)
        if (first.is_yes or (wants_yes and is_noise)) and not exchange.command.answers:
            again(exchange, question)
        return
    is_closed = any(
        command.is_courtesy
        or command.is_farewell
        or (command.role is not Role.REQUEST and (question.takes_yes or not command.is_yes))
        for command in commands
    )
    if is_closed or exchange.reason not in (None, first.reason if is_noise else None):
        return
    if not guards(exchange, question):
        return
    is_small_talk = {name.partition("_")[0] for name in exchange.actions} == {"utter"}
    if (is_small_talk or is_noise) and not first.message.external:
        again(exchange, question)
    elif not question.is_projects:
        conversation.question = question._replace(lapses_at=-1.0)
