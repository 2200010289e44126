"""Runs a learned policy's graph over the latest states."""

from functools import lru_cache

import numpy as np

from dunnock.bundle.graph import Graph
from dunnock.dialogue.encoding import StateEncoder
from dunnock.dialogue.events import LISTEN
from dunnock.dialogue.model import Vocabulary
from dunnock.dialogue.state import State
from dunnock.project.domain import Domain

_CACHED_ROWS = 256


class Ted:
    """Ranks the actions of the training stories."""

    def __init__(self, domain: Domain, vocabulary: Vocabulary, graph: Graph) -> None:
        self._vocabulary = vocabulary
        self._graph = graph
        self._encoder = StateEncoder(domain, vocabulary.features)
        self._row = lru_cache(_CACHED_ROWS)(self._encoder.row)

    def predict(self, states: tuple[State, ...], excluded: str | None) -> tuple[str, float] | None:
        """The likeliest action and its probability; None after an intent that no story has."""
        last = states[-1]
        if last.previous == LISTEN and not self._encoder.knows_intent(last.intent or ""):
            return None
        actions = self._vocabulary.actions
        probabilities = self.probabilities(states)
        if excluded in actions:
            probabilities[actions.index(excluded)] = 0.0
        best = int(probabilities.argmax())
        return actions[best], float(probabilities[best])

    def probabilities(self, states: tuple[State, ...]) -> np.ndarray:
        """(actions,)"""
        history = self._vocabulary.history
        rows = [self._row(state) for state in states[-history:]]
        window = np.zeros((history, len(rows[0])), np.float32)  # padded on the left
        window[-len(rows) :] = rows
        return self._graph(window)[0]
