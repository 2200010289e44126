"""What dialogue training puts into a bundle, beside the learned policy's graph."""

from dataclasses import dataclass, field

from dunnock.dialogue.tracking.state import DialogueState
from dunnock.schema.config import PoliciesConfig
from dunnock.schema.domain import Domain

MODEL_PART = "dialogue/model.json"
GRAPH_PART = "dialogue/policy.tflite"

StoredState = tuple[
    str | None, tuple[str, ...], str | None, str | None, tuple[tuple[str, str], ...]
]
StoredRule = tuple[tuple[int, ...], str, bool, bool]
"""Indices of its states, oldest first; its action; whether it is hidden; whether it ends a form."""


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The inputs and outputs of a learned policy."""

    features: tuple[str, ...]
    actions: tuple[str, ...]
    history: int


@dataclass(frozen=True, slots=True)
class DialogueModel:
    """The domain, with rules and stories compiled for lookup."""

    domain: Domain = field(default_factory=Domain)
    config: PoliciesConfig = field(default_factory=PoliciesConfig)
    states: tuple[StoredState, ...] = ()
    rules: tuple[StoredRule, ...] = ()
    """Most specific first."""
    form_hints: tuple[StoredRule, ...] = ()
    hidden_built_ins: tuple[str, ...] = ()
    rule_only_slots: tuple[str, ...] = ()
    rule_only_loops: tuple[str, ...] = ()
    memories: tuple[tuple[tuple[int, ...], str | None], ...] = ()
    """Histories from stories with their next action, or None where the stories disagree."""
    vocabulary: Vocabulary | None = None
    """None where there is no learned policy."""
    answer_intents: tuple[str, ...] = ()
    """Intents that stories have only in reply to the robot, and that no rule answers by itself."""
    prompts: tuple[tuple[str, str, str], ...] = ()
    """Each answer in a story: the action before it ("" for none), its intent, an action after."""
    texts: tuple[tuple[str, str | None], ...] = ()
    """Each text that a story gives in place of an intent, and the action that it answers."""
    yes_intents: tuple[str, ...] = ("affirm", "confirm", "yes")
    no_intents: tuple[str, ...] = ("deny", "no")
    """The intents that mean yes and no. Training finds them by their names and their examples."""
    confirmed_actions: tuple[str, ...] = ()
    """Custom actions that stories and rules run only after a yes."""


class StateTable:
    """Numbers the distinct states of a model as it is built."""

    def __init__(self) -> None:
        self._indices: dict[DialogueState, int] = {}

    def indices(self, states: tuple[DialogueState, ...]) -> tuple[int, ...]:
        """The states' places in the table, which takes in those that are new."""
        return tuple([self._indices.setdefault(state, len(self._indices)) for state in states])

    def stored(self) -> tuple[StoredState, ...]:
        """The table, in a form that is the same on every run."""
        return tuple((*state[:4], tuple(sorted(state.slots))) for state in self._indices)


def restored(states: tuple[StoredState, ...]) -> list[DialogueState]:
    """The states of a stored table."""
    return [DialogueState(*state[:4], frozenset(state[4])) for state in states]
