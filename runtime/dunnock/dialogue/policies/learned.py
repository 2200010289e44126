"""Runs the graph of a learned policy (TED, REDP or the LSTM) over the latest states."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dunnock.bundle.archive import Bundle
from dunnock.bundle.graph import Graph, misfit
from dunnock.dialogue.events import LISTEN
from dunnock.dialogue.policies.encoding import StateEncoder
from dunnock.dialogue.policies.model import GRAPH_PART, DialogueModel, Vocabulary
from dunnock.dialogue.policies.rewinding import rewound
from dunnock.dialogue.tracking.state import DialogueState
from dunnock.schema.domain import Domain

_CACHED_ROWS = 256
_MAX_HISTORY = 100_000


class Guess(NamedTuple):
    """The likeliest action after some states."""

    action: str
    probability: float
    states: tuple[DialogueState, ...]
    attention: np.ndarray
    """[states], or empty if the network has no attention."""
    actions: Sequence[str] = ()
    probabilities: np.ndarray = np.zeros(0)
    """[actions]"""


class LearnedPolicy:
    """Ranks the actions of the training stories."""

    def __init__(self, domain: Domain, vocabulary: Vocabulary, graph: Graph, rewinds: bool) -> None:
        if not (vocabulary.actions and 0 < vocabulary.history <= _MAX_HISTORY):
            raise ValueError("the learned policy has no actions, or an impossible history")
        self.reach = vocabulary.history * (2 if rewinds else 1)
        """How many states it may read. A forgotten digression leaves room for older ones."""
        self._rewinds = rewinds
        self._vocabulary = vocabulary
        self._graph = graph
        self._encoder = StateEncoder(domain, vocabulary.features)
        self._row = lru_cache(_CACHED_ROWS)(self._encoder.row)

    @classmethod
    def load(cls, bundle: Bundle, model: DialogueModel) -> "LearnedPolicy | None":
        """A bundle's learned policy, if it has one."""
        if not (model.vocabulary and (config := model.config.learned)):
            return None
        return cls(model.domain, model.vocabulary, bundle.graph(GRAPH_PART), config.rewinds)

    def predict(self, states: tuple[DialogueState, ...], excluded: str | None) -> Guess | None:
        """The best action but `excluded`. None after an intent that no story has."""
        last = states[-1]
        if last.previous == LISTEN and not self._encoder.knows_intent(last.intent or ""):
            return None
        actions, history = self._vocabulary.actions, self._vocabulary.history
        states = (rewound(states) if self._rewinds else states)[-history:]
        rows = [self._row(state) for state in states]
        window = np.zeros((history, len(rows[0])), np.float32)  # padded on the left
        window[-len(rows) :] = rows
        output = self._graph(window)[0]
        if output.shape not in ((len(actions),), (len(actions) + history,)):
            raise misfit(GRAPH_PART)
        probabilities, attention = output[: len(actions)], output[len(actions) :]
        if excluded in actions:
            probabilities[actions.index(excluded)] = 0.0
        best = int(probabilities.argmax())
        chosen = actions[best], float(probabilities[best])
        return Guess(*chosen, states, attention[-len(rows) :], actions, probabilities)
