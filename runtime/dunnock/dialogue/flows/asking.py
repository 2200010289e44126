"""Asks the engine's questions, notices the project's, and decides how long either stays open.

A yes counts only straight after its question. So after other talk, the robot asks again.
"""

from dunnock.dialogue.actions.api import Confirm, Say
from dunnock.dialogue.commands import Command, Role
from dunnock.dialogue.events import LISTEN, REPEAT
from dunnock.dialogue.execution import commit, stop_robot
from dunnock.dialogue.flows.forms import ask_for_slot
from dunnock.dialogue.gate import Verdict
from dunnock.dialogue.open_turn import Held, OpenTurn
from dunnock.dialogue.questions import Question, Topic, ambiguous_entity, spoken_values
from dunnock.language.words import keys_of
from dunnock.records import FALLBACK_INTENT, REQUESTED_SLOT, SPEED_SLOT, Reason, Reply

_QUESTION_MARKS = ("?", "？", "؟")
_MOST_REPEATS = 3
_RENEWAL_SECONDS = 30.0
_NOT_NOW = (Reason.LATER, Reason.CONDITION)


def take_question(turn: OpenTurn) -> Question | None:
    """Move the open question to the turn. It stays open only if this turn asks it again."""
    conversation = turn.conversation
    turn.question = conversation.open_question(turn.elapsed)
    if conversation.question and conversation.question.slots == turn.tracker.slots:
        turn.lapsed = None if turn.question else conversation.question
    conversation.question = None
    return turn.question


def about_ambiguity(turn: OpenTurn, command: Command) -> bool:
    """Ask which value an ambiguous name means. False if there is none, or it would not be used."""
    if (entity := ambiguous_entity(command.parse)) is None:
        return False
    if command.intent == FALLBACK_INTENT:
        is_expected = entity.entity in turn.mappings.expected_entities(turn.tracker)
        if not (is_expected and turn.mappings.is_bare(command.parse.text, [entity])):
            return False
    turn.note(Reason.AMBIGUOUS)
    *others, last = entity.candidates
    commit(turn, [Say("utter_which_one", others=others, last=last, said=entity.value)])
    turn.open_question(Topic.CHOICE)
    return True


def about_doubt(turn: OpenTurn, command: Command) -> None:
    """Ask whether a doubted command is wanted now."""
    if any(doubt.reason in _NOT_NOW for doubt in command.doubts):
        turn.say("utter_only_now")
    # After a yes the command runs without its time or condition, and so without their values.
    aside = [e for doubt in command.doubts if doubt.reason in _NOT_NOW for e in doubt.entities]
    meant = command.without(aside)
    values = spoken_values(meant.parse)
    if command.reason is Reason.MISHEARD and command.doubts:  # A corrected one has none.
        turn.say("utter_did_you_mean", {"meaning": f'"{command.doubts[0].text.strip(" .!?")}"'})
    else:
        commit(turn, [turn.shall_i([(command.intent, values)])])
    turn.open_question(Topic.DOUBT, command=meant)


def explain_hold(turn: OpenTurn, held: Held) -> None:
    """Reply to a command whose actions were broken off. Raises `held` if only an apology fits."""
    turn.note(held.ruling.reason)
    if held.confirm:
        _about_held_outputs(turn, held.confirm)
        return
    if held.ruling.reason is Reason.STOP_WORD:
        stop_robot(turn)
        turn.say("utter_never_mind")
        return
    question, before = turn.question, turn.before
    if not turn.command.is_yes or before is None or turn.has_acted:
        raise held
    # The yes released nothing, so what was said on the way, such as "Off we go", would be untrue.
    turn.tracker.restore(before)
    turn.conversation.question = None
    del turn.replies[turn.first_reply :]
    if question and held.ruling.verdict is Verdict.ASK:
        turn.say("utter_need_yes_or_no")
        _again(turn, question)
    elif before.form:
        ask_for_slot(turn)
    else:
        raise held


def _about_held_outputs(turn: OpenTurn, confirm: Confirm) -> None:
    """Put an action's question. Whatever the rule or story does next also waits for the yes."""
    tracker = turn.tracker
    commit(turn, [confirm.question])
    is_unfinished = bool(tracker.follow_up) or (turn.policies.predict(tracker).run.name != LISTEN)
    resume = tracker.snapshot() if is_unfinished else None
    if is_unfinished:
        turn.start_plain_session(keep_slots=True)  # No policy was trained on half a story.
    turn.open_question(Topic.HELD_OUTPUTS, confirm.seconds, held=confirm.outputs, resume=resume)


def _again(turn: OpenTurn, question: Question) -> None:
    """Keep a question open by saying it once more, unless that would be nagging."""
    if question.reply and question.repeats < _MOST_REPEATS:
        if turn.replies[-1:] != [question.reply]:
            turn.reply(question.reply)
        turn.conversation.question = question._replace(repeats=question.repeats + 1)


def repeat(turn: OpenTurn) -> None:
    """Say the last replies again, with their question but none of their effects."""
    replies = turn.conversation.last_replies.get(turn.elapsed, ())
    for reply in replies:
        turn.reply(reply)
    if not replies:
        turn.say("utter_nothing_to_repeat")
    elif (question := turn.lapsed or turn.question) and question.reply == replies[-1]:
        # "Slower, please" changes a slot, which would otherwise close the question.
        speed = {name: v for name, v in turn.tracker.slots.items() if name == SPEED_SLOT}
        question = question._replace(slots={**question.slots, **speed})
        turn.conversation.question = _renewed(turn, question)


def revive(turn: OpenTurn) -> bool:
    """Answer a yes that comes too late by asking again. False if nothing depended on it."""
    question = turn.lapsed
    if not (question and question.reply and question.takes_yes and matters(turn, question)):
        return False
    if question.topic is Topic.SLOT:  # the form asks again by itself
        return False
    turn.note(Reason.NOTHING_ASKED)
    turn.reply(question.reply)
    turn.conversation.question = _renewed(turn, question)
    return True


def forget(turn: OpenTurn, question: Question) -> None:
    """Undo the command that led to a story's question, with any slot that it filled."""
    if question.topic is Topic.STORY and question.reply and question.before:
        turn.tracker.restore(question.before)


def _renewed(turn: OpenTurn, question: Question) -> Question:
    return question._replace(lapses_at=max(question.lapses_at, turn.elapsed + _RENEWAL_SECONDS))


def matters(turn: OpenTurn, question: Question) -> bool:
    """Whether more than talk depends on the answer, as it does not for "Anything else?"."""
    return question.topic is not Topic.STORY or turn.policies.acts_on_yes(question.asked_by)


def ends_with_question(turn: OpenTurn) -> bool:
    """Whether the latest command has left the user something to answer."""
    if (question := turn.conversation.question) and question.reply:
        return True
    if turn.tracker.form and turn.tracker.slots.get(REQUESTED_SLOT):
        return True
    return _last_question(turn) is not None


def _last_question(turn: OpenTurn) -> Reply | None:
    if (last := turn.last_reply) is None:
        return None
    if last.buttons or last.quick_replies or last.text.rstrip().endswith(_QUESTION_MARKS):
        return last
    yes = turn.reader.words.yes  # "Say yes to confirm."
    return last if yes and yes in last.text and yes in keys_of(last.text)[1:] else None


def note_question(turn: OpenTurn) -> None:
    """After a command: if its last action asked something, that is now the open question."""
    asked_by = turn.actions[-1] if len(turn.actions) > turn.first_action else None
    is_repeat = asked_by == REPEAT and REPEAT not in turn.custom.declared
    if turn.conversation.question or asked_by is None or is_repeat:
        return
    reply, earlier = _last_question(turn), turn.question
    is_same = earlier and earlier.reply == reply and earlier.slots == turn.tracker.slots
    if earlier and is_same and earlier.topic is Topic.STORY and not turn.command.is_yes:
        asked_by = earlier.asked_by if reply else asked_by  # an action has put it again
    if reply or asked_by in turn.policies.after_yes:
        turn.open_question(Topic.STORY, asked_by=asked_by, reply=reply)


def keep_or_drop(turn: OpenTurn, question: Question, commands: list[Command]) -> None:
    """Deal with a question that the turn did not answer.

    After small talk or noise it is asked again at once. After other talk it lapses, so that a
    yes only has it asked again. A no, a greeting or a command with an effect closes it.
    """
    conversation, first = turn.conversation, commands[0]
    is_replaced = conversation.question and conversation.question.reply
    if is_replaced or turn.effects or question.slots != turn.tracker.slots:
        return
    if not turn.replies or turn.tracker.paused:
        conversation.question = question if first.message.external else None
        return
    is_noise = first.intent == FALLBACK_INTENT
    if question.topic is Topic.SLOT:
        wants_yes = turn.mappings.takes_intent(turn.tracker)
        if (first.is_yes or (wants_yes and is_noise)) and not turn.command.answers:
            _again(turn, question)
        return
    is_closed = any(
        command.is_courtesy
        or command.is_farewell
        or (command.role is not Role.REQUEST and (question.takes_yes or not command.is_yes))
        for command in commands
    )
    if is_closed or turn.reason not in (None, first.reason if is_noise else None):
        return
    if not matters(turn, question):
        return
    is_small_talk = {name.partition("_")[0] for name in turn.actions} == {"utter"}
    if (is_small_talk or is_noise) and not first.message.external:
        _again(turn, question)
    elif not question.is_from_project:
        conversation.question = question._replace(lapses_at=-1.0)
