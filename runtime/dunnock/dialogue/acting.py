"""The loop that chooses and runs actions until it is the user's turn, and the built-in actions."""

import logging
import time
from dataclasses import replace

from dunnock.dialogue.actions.api import Refused
from dunnock.dialogue.actions.outputs import apply, commit
from dunnock.dialogue.actions.workers import Abandoned
from dunnock.dialogue.commands import Command
from dunnock.dialogue.events import (
    BACK,
    DEACTIVATE_LOOP,
    DEFAULT_FALLBACK,
    LISTEN,
    REPEAT,
    RESTART,
    SESSION_START,
    TWO_STAGE_FALLBACK,
    ActionRun,
    Rejection,
    SetLoop,
    SetSlot,
    Signal,
    UserSaid,
)
from dunnock.dialogue.exchange import Exchange
from dunnock.dialogue.forms import extract_slots, run_form
from dunnock.dialogue.gate import Risk
from dunnock.dialogue.policies.ensemble import FALLBACK, Prediction
from dunnock.dialogue.policies.story_texts import is_loose_reading
from dunnock.dialogue.questions import asking
from dunnock.dialogue.questions.records import (
    ASK_AFFIRMATION,
    ASK_REPHRASE,
    Topic,
    best_guess,
    did_you_mean,
)
from dunnock.records import FALLBACK_INTENT, REQUESTED_SLOT, Frame, Intent, Parse
from dunnock.schema.config import LEARNED_POLICIES
from dunnock.system.logs import quoted

MAX_ACTIONS = 10
"""After so many actions for one message, any that comes up again counts as a loop."""
_MAX_PREDICTIONS = 100
_EXTRACT_SLOTS = "action_extract_slots"
_NO_OPS = ("action_unlikely_intent", "action_revert_fallback_events")
BUILT_INS = frozenset(
    {LISTEN, RESTART, SESSION_START, BACK, DEFAULT_FALLBACK, DEACTIVATE_LOOP, TWO_STAGE_FALLBACK}
    | {ASK_AFFIRMATION, ASK_REPHRASE, REPEAT, _EXTRACT_SLOTS, *_NO_OPS}
)
_log = logging.getLogger(__name__)


def act(exchange: Exchange) -> None:
    """Run actions until one listens."""
    tracker, noted = exchange.tracker, exchange.predictions
    first_action, first_effect = len(exchange.actions), len(exchange.effects)
    for _ in range(_MAX_PREDICTIONS):
        if tracker.paused and tracker.message.parse.intent.name != "restart":
            return
        if exchange.is_interrupted():
            raise Abandoned
        started = time.perf_counter() if noted is not None else 0.0
        run, resumes, script, _ = prediction = _next(exchange)
        if noted is not None:
            noted.append((prediction, time.perf_counter() - started))
        if run.name == LISTEN:
            tracker.apply(run)
            return
        if run.policy == FALLBACK and len(exchange.actions) == first_action:
            exchange.has_failed = True
        if run.name in exchange.actions[first_action:]:
            # A rule or story that is followed all the way from the message has an end.
            is_scripted = any(state.previous == LISTEN for state in script)
            if not is_scripted and len(exchange.actions) - first_action >= MAX_ACTIONS:
                break
            exchange.settled_effects = [] if is_scripted else exchange.effects[first_effect:]
        else:
            exchange.settled_effects = []
        if run.name in exchange.domain.forms and run.name not in exchange.skills.custom_names:
            run_form(exchange, run, resumes)
        else:
            _admit(exchange, run, is_first=len(exchange.actions) == first_action)
            perform(exchange, run)
        if noted and tracker.just_rejected == run.name:
            noted.pop()
        if run.name == SESSION_START and tracker.previous == LISTEN:
            return
    _log.error("Cut off a loop of actions: %s.", ", ".join(exchange.actions[-MAX_ACTIONS:]))
    raise Refused


def _admit(exchange: Exchange, run: ActionRun, is_first: bool) -> None:
    """Tell the gate what an action's choice implies. Raises Held if it must not even start."""
    command, question, policies = exchange.command, exchange.question, exchange.skills.policies
    is_guess = run.policy in LEARNED_POLICIES
    exchange.is_guessing = is_guess and run.name in policies.confirmed_actions
    if command.is_yes and is_first:
        if question and question.topic is Topic.STORY:
            # An action may not have been content with the last yes, and have asked again itself.
            answers = run.name == question.asked_by and not question.follows_effect
            answers |= policies.follows_yes(question.asked_by, run)
            exchange.command = command.answering(answers)
        elif is_guess and exchange.tracker.form:
            exchange.pass_gate(Risk.CHANGE)  # the form wanted a value, so no story has this yes
    if exchange.unconfirmed is not None and run.policy != FALLBACK and run.name != DEACTIVATE_LOOP:
        values, exchange.unconfirmed = exchange.unconfirmed, None
        exchange.pass_gate(Risk.MARKED, [(exchange.about, values)])


def _next(exchange: Exchange) -> Prediction:
    tracker = exchange.tracker
    if (name := tracker.follow_up) is not None:
        if _is_action(exchange, name):
            return Prediction(ActionRun(name))
        _log.warning("Ignored the follow-up %s, which is not an action.", quoted(name))
        tracker.follow_up = None
    prediction = exchange.skills.policies.predict(tracker)
    if tracker.rewound and prediction.run.name != LISTEN:
        return Prediction(ActionRun(LISTEN))  # what was done before the message stays done
    return prediction


def _is_action(exchange: Exchange, name: str) -> bool:
    domain = exchange.domain
    known = (BUILT_INS, exchange.skills.custom_names, domain.forms, domain.responses)
    is_retrieval = name.startswith("utter_") and name.removeprefix("utter_") in domain.intents
    return is_retrieval or any(name in names for names in known)


def perform(exchange: Exchange, run: ActionRun) -> None:
    """Run any action but a form."""
    name, skills = run.name, exchange.skills
    if name == SESSION_START:
        exchange.forget_talk()
    if name in BUILT_INS and not (name in skills.custom_names and name in skills.custom):
        exchange.log_action(run)
        _run_built_in(exchange, name)
    elif name not in skills.custom_names and name.startswith("utter_"):
        exchange.log_action(run)
        retrieved = exchange.tracker.message.parse.retrieval_intent or ""
        if retrieved.startswith(f"{name.removeprefix('utter_')}/"):
            name = f"utter_{retrieved}"
        exchange.say(name if name in skills.responses else "utter_default")
    else:
        _run_custom(exchange, run)


def _run_custom(exchange: Exchange, run: ActionRun) -> None:
    tracker = exchange.tracker
    slots, spent = tracker.slots, tracker.spent
    command = exchange.command
    try:
        # A rasa-sdk action changes the world by itself, with no effect that could be held back.
        is_for_sdk = exchange.skills.custom.is_for_sdk(run.name)
        if (is_for_sdk and command.intent != FALLBACK_INTENT) or is_loose_reading(command.parse):
            exchange.pass_gate(Risk.GUESSED if exchange.is_guessing else Risk.CHANGE)
        outputs = exchange.call(run.name)
    except (Refused, Abandoned):
        exchange.log_action(run)
        raise
    if Signal.REJECT in outputs:
        tracker.apply(Rejection(run.name))
    else:
        exchange.log_action(run)
    commit(exchange, [output for output in outputs if output is not Signal.REJECT])
    if run.name == SESSION_START:  # carrying a value over does not make it a fresh answer
        tracker.spent = frozenset(
            pair for pair in spent if tracker.slots[pair[1]] == slots[pair[1]]
        )
    if any(isinstance(output, UserSaid) for output in outputs):
        commit(exchange, extract_slots(exchange))


def _run_built_in(exchange: Exchange, name: str) -> None:
    tracker = exchange.tracker
    parse = tracker.message.parse
    if name == SESSION_START:
        exchange.start_plain_session()
    elif name == RESTART:
        exchange.say("utter_restart")
        apply(exchange, Signal.RESTART)
    elif name == BACK:
        exchange.say("utter_back")
        tracker.apply(Signal.REWIND)
        tracker.apply(Signal.REWIND)
    elif name == DEFAULT_FALLBACK:
        if "utter_default" in exchange.domain.responses or not (
            exchange.replies or exchange.effects
        ):
            exchange.say("utter_default")
        tracker.apply(Signal.REWIND)
    elif name == DEACTIVATE_LOOP:
        tracker.apply(SetLoop(None))
        tracker.apply(SetSlot(REQUESTED_SLOT, None))
    elif name == TWO_STAGE_FALLBACK:
        confirm_best_guess(exchange, parse)
        tracker.apply(Signal.REWIND)
    elif name == ASK_AFFIRMATION and (guess := best_guess(parse)):
        commit(exchange, [did_you_mean(parse, guess)])
    elif name == REPEAT:
        asking.repeat(exchange)
    elif name == ASK_REPHRASE:
        exchange.say("utter_ask_rephrase")
    elif name == _EXTRACT_SLOTS:
        commit(exchange, extract_slots(exchange))


def confirm_best_guess(exchange: Exchange, parse: Parse, repeats: int = 0) -> None:
    """A stage of the two-stage fallback: ask whether the likeliest intent was meant."""
    skills = exchange.skills
    if (guess := best_guess(parse)) is None:
        exchange.say("utter_default")
        return
    is_custom = ASK_AFFIRMATION in skills.custom_names and ASK_AFFIRMATION in skills.custom
    commit(exchange, exchange.call(ASK_AFFIRMATION) if is_custom else [did_you_mean(parse, guess)])
    frame = Frame(guess, False, 0, len(parse.text), parse.entities)
    meant = replace(parse, intent=Intent(guess, 1.0), frames=(frame,), doubted=(), reason=None)
    exchange.open_question(Topic.GUESS, command=Command(UserSaid(meant)), repeats=repeats)
