"""Chooses the next action among rules, memoization, a learned policy and the core fallback."""

from typing import NamedTuple

from dunnock.bundle.archive import Bundle
from dunnock.dialogue.commands import RoleReader
from dunnock.dialogue.events import LISTEN, ActionRun, Rejection, UserSaid
from dunnock.dialogue.policies.learned import Guess, LearnedPolicy
from dunnock.dialogue.policies.memoization import Memoization
from dunnock.dialogue.policies.model import MODEL_PART, DialogueModel, StoredRule, restored
from dunnock.dialogue.policies.rules import RuleMatch, Rules, RuleStep
from dunnock.dialogue.policies.story_texts import StoryTexts, is_loose_reading
from dunnock.dialogue.tracking.state import DialogueState, StoryFilter
from dunnock.dialogue.tracking.tracker import Tracker
from dunnock.language.words import words_of

RULES, MEMOIZATION, FALLBACK = "RulePolicy", "MemoizationPolicy", "fallback"
_STEPS_TO_REWIND = 32
_NO_MATCH = RuleMatch(None)


class Prediction(NamedTuple):
    """The event to log if the action runs, and what else the choice implies."""

    run: ActionRun
    resumes_form: bool = False
    script: tuple[DialogueState, ...] = ()
    """The states of the rule or story that was followed."""
    guess: Guess | None = None


class Policies:
    """A bundle's policies. They hold no conversation's state, so threads may share them."""

    def __init__(self, bundle: Bundle) -> None:
        model = (
            bundle.record(MODEL_PART, DialogueModel) if MODEL_PART in bundle else DialogueModel()
        )
        self.domain, words = model.domain, words_of(bundle.manifest.language)
        self.reader = RoleReader(
            model.domain, words, model.yes_intents, model.no_intents, model.answer_intents
        )
        self.confirmed_actions = frozenset(model.confirmed_actions)
        self.after_yes: dict[str, set[str]] = {}
        """By the action that comes just before a yes in a story, the actions that follow it."""
        for prompt, intent, action in model.prompts:
            if intent in model.yes_intents:
                self.after_yes.setdefault(prompt, set()).add(action)
        self.is_empty = not (model.rules or model.memories or model.vocabulary)
        config, states = model.config, restored(model.states)

        def steps(stored: tuple[StoredRule, ...]) -> list[RuleStep]:
            return [RuleStep(tuple([states[i] for i in rule[0]]), *rule[1:]) for rule in stored]

        self._rules = Rules(steps(model.rules), steps(model.form_hints)) if config.rules else None
        self._hidden_built_ins = frozenset(model.hidden_built_ins)
        self._fallback: ActionRun | None = None
        if config.rules and config.rules.enable_fallback_prediction and not self.is_empty:
            action = config.rules.core_fallback_action_name
            self._fallback = ActionRun(action, FALLBACK, config.rules.core_fallback_threshold)

        self._learned = LearnedPolicy.load(bundle, model)
        self._learned_name = config.learned.name if config.learned else None

        self._memoization: Memoization | None = None
        self._stories_first = False
        history = self._learned.reach if self._learned else 0
        if config.memoization and model.memories:
            memories = {tuple([states[i] for i in key]): action for key, action in model.memories}
            self._memoization = Memoization(config.memoization, memories)
            history = max(history, self._memoization.history)
            if config.rules:
                self._stories_first = config.memoization.priority > config.rules.priority
        self._texts: StoryTexts | None = None
        if model.texts:
            self._texts = StoryTexts(model.texts, words.negations)

        rule_only = frozenset(model.rule_only_slots), frozenset(model.rule_only_loops)
        self._filter = StoryFilter(history, *rule_only) if history else None
        longest_rule = max((len(rule[0]) for rule in model.rules), default=0)
        self._kept_steps = max(history, longest_rule) + _STEPS_TO_REWIND

    def new_tracker(self) -> Tracker:
        """A tracker that remembers as much as these policies read."""
        return Tracker(self.domain, self._filter, self._kept_steps)

    def by_text(self, tracker: Tracker, message: UserSaid) -> UserSaid | None:
        """The next message with its words for an intent, if the stories have such a text."""
        if not self._texts or message.text.lstrip().startswith("/"):
            return None
        last_action = tracker.steps[-1].state.previous if tracker.steps else None
        parse = self._texts.reading(message.parse, message.text, last_action)
        if parse is None or (tracker.form and is_loose_reading(parse)):
            return None
        return message._replace(parse=parse)

    def follows_yes(self, asked_by: str | None, run: ActionRun) -> bool:
        """Whether some story runs this action after a yes to the question of `asked_by`.

        If the only yes in the stories unlocks a door, TED learns that every yes does, even one
        to "Anything else?". So its choice is checked against the stories. A rule's always stands.
        """
        if run.policy in (None, RULES):
            return True
        known = (self.after_yes.get(name, ()) for name in (asked_by or "", ""))
        return any(run.name in actions for actions in known)

    def acts_on_yes(self, asked_by: str | None) -> bool:
        """Whether a yes to the question of `asked_by` leads to a custom action in some story."""
        actions = self.after_yes.get(asked_by or "", ())
        return any(name != LISTEN and not name.startswith("utter_") for name in actions)

    def matching_rule(self, tracker: Tracker) -> RuleStep | None:
        """The project's rule for the current state, even if an open form would come first."""
        return self._rules.index.match(tracker, tracker.state()) if self._rules else None

    def predict(self, tracker: Tracker) -> Prediction:
        """The next action. A policy is not consulted once a surer one has answered."""
        # An action that has just declined to run must not be chosen again at once.
        state, excluded = tracker.state(), tracker.just_rejected
        action, source, resumes = self._rules.predict(tracker, state) if self._rules else _NO_MATCH
        by_rule, hidden = None, False
        if isinstance(source, RuleStep):
            hidden = source.hidden
            if action and action != excluded:
                by_rule = Prediction(ActionRun(action, RULES, 1.0, hidden), resumes, source.states)
                if not self._stories_first:
                    return by_rule
        elif action and action != excluded:
            return Prediction(ActionRun(action, RULES, 1.0, source in self._hidden_built_ins))

        states = self._story_states(tracker, state)
        memory = self._memoization.recall(tracker, states) if self._memoization else None
        if memory and memory[0] != excluded:
            return Prediction(ActionRun(memory[0], MEMOIZATION), resumes, memory[1])
        if by_rule:
            return by_rule

        fallback = self._fallback if self._fallback and self._fallback.name != excluded else None
        if self._memoization and self._learned:
            # Rasa would now ask TED. A story that fits exactly is a better answer than its guess.
            memory = self._memoization.recall_opening(tracker)
            if memory and memory[0] != excluded:
                return Prediction(ActionRun(memory[0], MEMOIZATION), resumes, memory[1])
        states = _with_listen(states, state)
        guess = self._learned.predict(states, excluded) if self._learned and states else None
        if guess and guess.probability > (fallback.confidence if fallback else 0.0):
            run = ActionRun(guess.action, self._learned_name, guess.probability)
            return Prediction(run, resumes, guess=guess)
        return Prediction(fallback._replace(hidden=hidden) if fallback else ActionRun(LISTEN))

    def predict_in_story(self, tracker: Tracker, written: str) -> ActionRun:
        """The next action, where a story goes on with the one `written`."""
        run = self.predict(tracker).run
        if tracker.form and written != run.name == tracker.form.name:
            # A story does not show that a form found no answer in a message.
            tracker.apply(Rejection(run.name))
            return self.predict(tracker).run
        return run

    def learned_input(self, tracker: Tracker) -> tuple[DialogueState, ...]:
        """The states that the learned policy would be given now. Empty if there is none."""
        state = tracker.state()
        return _with_listen(self._story_states(tracker, state), state) if self._learned else ()

    def _story_states(self, tracker: Tracker, state: DialogueState) -> tuple[DialogueState, ...]:
        return self._filter.extend(tracker.view, state, False, False).states if self._filter else ()


def _with_listen(
    states: tuple[DialogueState, ...], state: DialogueState
) -> tuple[DialogueState, ...]:
    """Make the last state follow `action_listen` again, if a message has just come.

    When a rule answered the previous turn, the story view skips that turn's actions, its
    `action_listen` included. But TED reads a message's intent only straight after a listen.
    """
    if states and state.previous == LISTEN != states[-1].previous:
        return (*states[:-1], states[-1]._replace(previous=LISTEN))
    return states
