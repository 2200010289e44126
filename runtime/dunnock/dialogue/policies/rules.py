"""The rule policy: built-in intents, the open form, and the project's own rules."""

from collections.abc import Iterable
from typing import NamedTuple

from dunnock.dialogue.events import BACK, LISTEN, RESTART, SESSION_START
from dunnock.dialogue.tracking.state import DialogueState
from dunnock.dialogue.tracking.tracker import Tracker

UNSET = "\x00"
"""In a rule's state, a slot feature or a form that must be absent."""
BUILT_IN_ACTIONS = {"restart": RESTART, "back": BACK, "session_start": SESSION_START}
RESUME_FORM = "resume"
"""A form hint: a rule or story runs the form after this message, without it being an answer."""
LEAVE_FORM = "leave"
"""A form hint: here a rule or story goes on with another action, and not with the form."""


class RuleStep(NamedTuple):
    """One action of a rule, with the states that lead to it, oldest first."""

    states: tuple[DialogueState, ...]
    action: str
    hidden: bool = False
    ends_form: bool = False


class RuleMatch(NamedTuple):
    """The rule policy's answer. `source` is the matching step, or the name of a built-in rule."""

    action: str | None
    source: RuleStep | str | None = None
    resumes_form: bool = False
    """If the open form runs now, it must not take the last message as an answer."""


class RuleIndex:
    """Finds the first of some steps that matches a conversation."""

    def __init__(self, steps: Iterable[RuleStep]) -> None:
        self._steps: dict[tuple[str | None, str | None], list[tuple[int, RuleStep]]] = {}
        for rank, step in enumerate(steps):
            last = step.states[-1]
            self._steps.setdefault((last.previous, last.intent), []).append((rank, step))

    def match(self, tracker: Tracker, state: DialogueState) -> RuleStep | None:
        """The best step for a tracker whose current state is `state`."""
        best: tuple[int, RuleStep] | None = None
        for intent in (state.intent, None):
            for entry in self._steps.get((state.previous, intent), ()):
                if best and best[0] <= entry[0]:
                    break
                if _follows(entry[1].states, tracker, state):
                    best = entry
                    break
        return best[1] if best else None

    def discard(self, step: RuleStep) -> None:
        """Stop matching a step."""
        entries = self._steps[step.states[-1].previous, step.states[-1].intent]
        entries[:] = [entry for entry in entries if entry[1] != step]


def _follows(wanted: tuple[DialogueState, ...], tracker: Tracker, state: DialogueState) -> bool:
    if len(wanted) > len(tracker.steps) + 1 or not _matches(wanted[-1], state):
        return False
    for back in range(1, len(wanted)):
        if not _matches(wanted[-1 - back], tracker.steps[-back].state):
            return False
    return True


def _matches(wanted: DialogueState, state: DialogueState) -> bool:
    """Only what a rule names is compared."""
    intent, entities, previous, loop, slots = wanted
    if previous != state.previous:
        return False
    if previous is None:  # the start of a session
        return True
    if (intent and intent != state.intent) or (entities and entities != state.entities):
        return False
    if loop and loop != (state.loop or UNSET):
        return False
    if slots <= state.slots:
        return True
    present = dict(state.slots)
    return all(feature == UNSET and name not in present for name, feature in slots - state.slots)


class Rules:
    """Answers with certainty or not at all."""

    def __init__(self, steps: Iterable[RuleStep], form_hints: Iterable[RuleStep]) -> None:
        self.index = RuleIndex(steps)
        self._hints = RuleIndex(form_hints)

    def predict(self, tracker: Tracker, state: DialogueState) -> RuleMatch:
        """The next action, if a rule gives one."""
        if state.previous == LISTEN and state.intent in BUILT_IN_ACTIONS:
            return RuleMatch(BUILT_IN_ACTIONS[state.intent], state.intent)
        form = tracker.form
        if form and not form.rejected:
            if state.previous == form.name:
                return RuleMatch(LISTEN, waiting_source(form.name))
            return RuleMatch(form.name, form.name)
        step = self.index.match(tracker, state)
        action = step.action if step else None
        if not form:
            return RuleMatch(action, step)
        hint = self._hints.match(tracker, state)
        if step and action == LISTEN and step.states[-1].loop in (None, UNSET):
            # A rule that knows nothing of the form has ended, so the form asks again.
            return RuleMatch(None if hint and hint.action == LEAVE_FORM else form.name, step)
        return RuleMatch(action, step, hint is not None and hint.action == RESUME_FORM)


def waiting_source(form: str) -> str:
    """The name of the built-in rule that listens after a form's question."""
    return f"{form} {LISTEN}"
