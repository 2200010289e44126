"""Takes one command through the gate, and does what the gate says."""

from contextlib import suppress
from dataclasses import replace

from dunnock.dialogue.acting import act, confirm_best_guess, perform
from dunnock.dialogue.actions.api import Refused
from dunnock.dialogue.actions.outputs import commit
from dunnock.dialogue.commands import WORTH_ASKING, Command, Role, rejected
from dunnock.dialogue.events import (
    DEFAULT_FALLBACK,
    LISTEN,
    NEGATED,
    TWO_STAGE_FALLBACK,
    ActionRun,
    Rejection,
    SetSlot,
    Signal,
    UserSaid,
)
from dunnock.dialogue.exchange import Exchange, Held
from dunnock.dialogue.forms import ask_for_slot, close_form, extract_slots
from dunnock.dialogue.gate import Risk, Verdict
from dunnock.dialogue.policies.ensemble import FALLBACK
from dunnock.dialogue.policies.story_texts import is_loose_reading
from dunnock.dialogue.questions import asking
from dunnock.dialogue.questions.records import (
    ASK_REPHRASE,
    Question,
    Topic,
    ambiguous_entity,
    spoken_values,
    which_one,
)
from dunnock.language.words import Kind, keys_of
from dunnock.records import ANSWER_INTENT, FALLBACK_INTENT, STOP_EFFECT, Effect, Reason, Reply
from dunnock.schema.domain import UNMARKED


def handle(exchange: Exchange, command: Command, overtakes: bool = False) -> None:
    """Do what one command calls for. Raises Refused if it fails."""
    if not overtakes:
        command = _in_context(exchange, command)
    if exchange.skills.tasks.is_moving and _calls_off_task(exchange, command):
        command = exchange.skills.policies.reader.as_stop(command)
    question = exchange.question
    if question and _confirms_call(exchange, question, command):
        command = question.command._replace(reason=None)
    exchange.begin_command(command)
    try:
        if overtakes or _must_interrupt(exchange, command):
            _interrupt(exchange, command)
        elif command.role is Role.REPEAT:
            asking.repeat(exchange)
        elif command.intent == ANSWER_INTENT and command.role is Role.REQUEST:
            _answer_from_sheet(exchange, command)
        elif question and not question.is_projects and _is_for_engine(question, command):
            _settle(exchange, question, command)
        elif not (command.is_yes and asking.revive(exchange)):
            _request(exchange, command)
    except Held as held:
        _hold(exchange, held)
    finally:
        exchange.end_command()
        exchange.lapsed = None
        if exchange.has_answered:
            exchange.question = None


def _confirms_call(exchange: Exchange, question: Question, command: Command) -> bool:
    """After "Shall I call someone?", any yes will do: "yes, hurry, he's gone grey"."""
    reader = exchange.skills.policies.reader
    if question.topic is not Topic.DOUBT or question.about not in reader.urgent_intents:
        return False
    is_cry = command.intent in reader.urgent_intents and not command.is_negated
    return command.is_yes or (is_cry and Kind.YES in command.kinds)


def _answer_from_sheet(exchange: Exchange, command: Command) -> None:
    """No policy sees the question, so it causes nothing."""
    if not exchange.tracker.paused:
        exchange.reply(Reply(command.parse.entities[0].value))
        if exchange.tracker.form:
            ask_for_slot(exchange)


def _in_context(exchange: Exchange, command: Command) -> Command:
    """The command as the stories' own texts and the open form make it out."""
    tracker, skills, question = exchange.tracker, exchange.skills, exchange.question
    if command.message.external or skills.policies.reader.is_urgent(command):
        return command
    is_own_answer = question and not question.is_projects and command.role is not Role.REQUEST
    if is_own_answer or command.role is Role.REPEAT:
        return command
    if literal := skills.policies.by_text(tracker, command.message):
        reason = Reason.UNSURE if is_loose_reading(literal.parse) else None
        return command._replace(message=literal, reason=reason)
    is_withdrawal = command.role is Role.NEVER_MIND and not command.is_negated
    if not tracker.form or is_withdrawal or command.reason is Reason.MISHEARD:
        return command
    parse, mappings = command.parse, skills.mappings
    expected = [e for e in parse.entities if e.entity in mappings.expected_entities(tracker)]
    takes_text = mappings.takes_text(tracker, parse)
    is_bare = not command.is_negated and mappings.is_bare(command.message.text, expected)
    if (command.reason or command.intent == ANSWER_INTENT) and (takes_text or is_bare):
        if command.intent == FALLBACK_INTENT:
            return Command(command.message, reason=command.reason)
        # Only the words or the value count. The intent, negated or doubted, has no say.
        parse = replace(rejected(parse), entities=tuple(expected) if is_bare else ())
        return Command(command.message._replace(parse=parse), reason=Reason.UNSURE)
    is_value = (takes_text or expected) and command.role is not Role.REQUEST
    return command._replace(role=Role.REQUEST) if is_value else command


def _must_interrupt(exchange: Exchange, command: Command) -> bool:
    skills = exchange.skills
    if command.role is not Role.STOP:
        return not command.message.external and skills.policies.reader.is_urgent(command)
    # Otherwise a stop is a message like any other, for the project's rules and stories.
    return skills.tasks.is_moving or command.intent == FALLBACK_INTENT


def _calls_off_task(exchange: Exchange, command: Command) -> bool:
    """Whether it is "don't take me there", or "never mind" with nothing else to withdraw."""
    own = [t for t in exchange.skills.tasks.running() if t.owner == exchange.conversation.sender]
    meant = {"out_of_scope", *(name for task in own for name in (task.name, task.intent))}
    if own and command.is_negated and command.intent in meant:
        return True
    is_asking = exchange.question and asking.guards(exchange, exchange.question)
    is_never_mind = command.kinds & ~Kind.NO is Kind.NEVER_MIND
    if command.reason or command.intent == "out_of_scope":  # "oh forget it, this is too far"
        words = exchange.skills.policies.reader.words
        is_never_mind |= words.has(keys_of(command.message.text), words.phrases("never_mind"))
    return bool(own) and is_never_mind and not (is_asking or exchange.tracker.form)


def _is_for_engine(question: Question, command: Command) -> bool:
    """Whether a command answers the engine's own question, and so is not for the policies."""
    is_second_stage = question.topic in (Topic.GUESS, Topic.REPHRASE)
    return (
        command.role is Role.NO
        or (command.is_yes and question.takes_yes)
        or (is_second_stage and command.intent == FALLBACK_INTENT)
    )


def _settle(exchange: Exchange, question: Question, command: Command) -> None:
    if command.is_yes and question.takes_yes:
        exchange.command = command.answering()
        exchange.pass_gate(Risk.CHANGE)
        exchange.has_answered = True
        _release(exchange, question)
        return
    if question.topic in (Topic.GUESS, Topic.REPHRASE):
        _second_stage(exchange, question, command)
    else:
        exchange.note(Reason.WITHDRAWN)
        exchange.say("utter_never_mind")
    exchange.question = None


def _release(exchange: Exchange, question: Question) -> None:
    """Do what has got its yes."""
    if question.topic is not Topic.RELEASE:
        _carry_out(exchange, question.command._replace(reason=None))
        return
    if question.resume:
        exchange.tracker.restore(question.resume)
    commit(exchange, list(question.held), is_approved=True)
    if question.resume or exchange.tracker.follow_up:
        act(exchange)


def _second_stage(exchange: Exchange, question: Question, command: Command) -> None:
    """Go on with the two-stage fallback: ask for other words, confirm once more, then give up."""
    exchange.command = command._replace(reason=Reason.UNSURE)
    exchange.note(Reason.UNSURE)
    exchange.log_message(command.message)
    if question.topic is Topic.REPHRASE and command.role is not Role.NO:
        exchange.log_action(ActionRun(TWO_STAGE_FALLBACK))
        confirm_best_guess(exchange, command.parse, repeats=1)
    elif question.topic is Topic.GUESS and command.role is Role.NO and not question.repeats:
        perform(exchange, ActionRun(ASK_REPHRASE))
        exchange.open_question(Topic.REPHRASE)
    else:
        perform(exchange, ActionRun(DEFAULT_FALLBACK))
    if not exchange.tracker.rewound:
        exchange.tracker.apply(Signal.REWIND)
    act(exchange)


def _request(exchange: Exchange, command: Command) -> None:
    verdict, reason = exchange.ruling(Risk.TALK)
    is_paused = exchange.tracker.paused
    if verdict is Verdict.ACT:
        if not (command.parse.entities and not is_paused and _asks_which(exchange, command)):
            _carry_out(exchange, command)
        return
    exchange.note(reason)
    if is_paused or verdict is Verdict.IGNORE:
        return
    if verdict is Verdict.ASK:
        asking.about_doubt(exchange, command)
    elif reason is Reason.EXCEPTION:
        exchange.has_failed = True
        exchange.say("utter_no_exceptions")
    else:
        decline(exchange, command)


def _asks_which(exchange: Exchange, command: Command) -> bool:
    """Ask about an ambiguous entity, unless nothing would be done with it."""
    entity, mappings = ambiguous_entity(command.parse), exchange.skills.mappings
    if entity is None:
        return False
    if command.intent == FALLBACK_INTENT:
        expected = mappings.expected_entities(exchange.tracker)
        if entity.entity not in expected or not mappings.is_bare(command.parse.text, [entity]):
            return False
    exchange.note(Reason.AMBIGUOUS)
    commit(exchange, [which_one(entity)])
    exchange.open_question(Topic.CHOICE)
    return True


def _carry_out(exchange: Exchange, command: Command) -> None:
    """Log a message, fill its slots and act on it."""
    tracker, policies, message = exchange.tracker, exchange.skills.policies, command.message
    exchange.command, is_rejected = command, command.intent == FALLBACK_INTENT
    if exchange.domain.intent_marks.get(command.intent, UNMARKED).confirm:
        exchange.unconfirmed = spoken_values(command.parse)
    exchange.log_message(message)
    found = extract_slots(exchange)
    if tracker.form and not tracker.form.rejected:
        # A message that is meant for a rule is not the text of an answer.
        text = message.text
        is_text = [isinstance(o, SetSlot) and o.value in (text, [text]) for o in found]
        commit(exchange, [output for output, skip in zip(found, is_text, strict=True) if not skip])
        found = [output for output, kept in zip(found, is_text, strict=True) if kept]
        found = [] if command.role is Role.STOP else found  # nor is a stop
        rule = policies.matching_rule(tracker)
        answered = is_rejected and (found or tracker.set_since_message)
        if rule and not answered and (rule.ends_form or message.external):
            if rule.action != tracker.form.name:
                tracker.apply(Rejection(tracker.form.name))
            required = exchange.domain.forms[tracker.form.name].required_slots
            found = [o for o in found if isinstance(o, SetSlot) and o.name not in required]
    if found:
        commit(exchange, found)
    act(exchange)
    if command.reason and not exchange.command.answers:
        exchange.note(command.reason)
        if is_rejected and not (exchange.replies or tracker.paused):
            exchange.say("utter_default")


def _hold(exchange: Exchange, held: Held) -> None:
    """The gate has broken off the command's actions, or one of them has asked for a yes."""
    exchange.note(held.ruling.reason)
    if held.confirm:
        asking.for_release(exchange, held.confirm)
        return
    if held.ruling.reason is Reason.STOP_WORD:
        _stop(exchange)
        exchange.say("utter_never_mind")
        return
    question, form = exchange.question, exchange.before and exchange.before.form
    # What was said on the way, such as "Off we go", would be untrue.
    was_undone = exchange.command.is_yes and exchange.take_back()
    if was_undone and question and held.ruling.verdict is Verdict.ASK:
        exchange.say("utter_need_yes_or_no")
        asking.again(exchange, question)
    elif was_undone and form:
        ask_for_slot(exchange)
    else:
        raise held


def decline(exchange: Exchange, command: Command) -> None:
    """Do not do a command. If it is under way, withdraw it, so that a later "yes" is harmless."""
    tracker, question = exchange.tracker, exchange.question
    exchange.question, is_all = None, command.role is Role.NEVER_MIND
    if tracker.form and not is_all and tracker.form.trigger != command.intent:
        exchange.say("utter_never_mind")
        ask_for_slot(exchange)
        return
    if question and (is_all or question.about == command.intent):
        _forget(exchange, question)
    if form := tracker.form:
        close_form(exchange)
        for name in exchange.domain.forms[form.name].required_slots:
            if not exchange.domain.slots[name].keep:
                tracker.apply(SetSlot(name, exchange.domain.slots[name].initial_value))
    elif tracker.view.states and tracker.view.states[-1].intent == command.intent:
        exchange.start_plain_session(keep_slots=True)  # leaves the story that it began
    if is_all or not _withdraw_scheduled(exchange, command):
        exchange.say("utter_never_mind" if is_all else "utter_negated")


def _withdraw_scheduled(exchange: Exchange, command: Command) -> bool:
    """Only the project knows what it has put off until later. True if its action has spoken."""
    if NEGATED not in exchange.skills.custom_names:
        return False
    before, said = exchange.tracker.snapshot(), len(exchange.replies)
    exchange.log_message(command.message)
    try:
        outputs = exchange.call(NEGATED)
    finally:
        exchange.tracker.restore(before)  # no policy may see a negated command
    commit(exchange, outputs)
    return len(exchange.replies) > said


def _forget(exchange: Exchange, question: Question) -> None:
    """Forget the command that led to a story's question, and any slot in which it waits."""
    if question.topic is Topic.STORY and question.reply and question.before:
        exchange.tracker.restore(question.before)


def _interrupt(exchange: Exchange, command: Command) -> None:
    """Drop the open form and any question, then handle the command as one of its own."""
    tracker, conversation, tasks = exchange.tracker, exchange.conversation, exchange.skills.tasks
    is_doubted = command.reason in WORTH_ASKING
    if (command.role is Role.STOP or is_doubted) and (stopped := tasks.running()):
        _stop(exchange)  # before any of the project's code, which may be slow
        exchange.ended_task = tasks.latest[stopped[-1].name]
    if question := exchange.question:
        _forget(exchange, question)
    exchange.question = conversation.question = conversation.waiting = None
    if tracker.paused:
        tracker.apply(Signal.RESUME)
    if tracker.form:
        close_form(exchange)
    if tracker.previous != LISTEN:
        tracker.apply(ActionRun(LISTEN))
    running, is_followed = tasks.running(), True
    try:
        if is_doubted:
            exchange.note(command.reason)
            asking.about_doubt(exchange, command)
        else:
            is_followed = _follow_if_known(exchange, command.message)
    except Refused as refusal:
        if not exchange.has_stopped or isinstance(refusal, Held):
            raise
        is_followed = False  # its action failed, but the robot has done as it was told
    finally:
        # A stop's rule may only talk, or its action may fail. The robot must stop all the same.
        is_stop = command.role is Role.STOP or command.message.external or not is_followed
        has_done_nothing = len(exchange.effects) == exchange.began.effects
        still_runs = any(task in running for task in tasks.running())
        if still_runs or (has_done_nothing and (is_stop or tasks.is_moving)):
            _stop(exchange)
    if not is_followed:
        exchange.say("utter_never_mind")
    # Stories see past a rule's turn, so one would otherwise go on from where it was stopped.
    if not asking.ends_with_question(exchange):
        exchange.start_plain_session(keep_slots=True)


def _stop(exchange: Exchange) -> None:
    """Cause the effect `stop`. If it is refused, no "Stopped." may stand."""
    try:
        commit(exchange, [Effect(STOP_EFFECT)])
    except Refused:
        del exchange.replies[exchange.began.replies :]
        raise
    exchange.has_stopped = True


def _follow_if_known(exchange: Exchange, message: UserSaid) -> bool:
    """Run the rule or story that answers a message. False if there is none."""
    if message.parse.intent.name not in exchange.domain.intents:
        return False
    exchange.log_message(message)
    with suppress(Refused):  # a slot that cannot be filled must not keep the robot moving
        commit(exchange, extract_slots(exchange))
    if exchange.skills.policies.predict(exchange.tracker).run.policy in (None, FALLBACK):
        return False
    act(exchange)
    return True
