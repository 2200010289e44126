"""States and actions as vectors, for every learned policy, in training and on the robot."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from dunnock.dialogue.events import LISTEN
from dunnock.dialogue.state import State
from dunnock.project.domain import Domain

PRESENT = "present"
"""The feature in column 0, which tells a state from padding."""
_SEPARATORS = re.compile(r"[_+/.\-\s]+")


def name_features(kind: str, name: str) -> list[str]:
    """A name and its words. Shared words let `ask_hotel_price` learn from `ask_taxi_price`."""
    return [f"{kind}={name}", *(f"{kind}~{word}" for word in _SEPARATORS.split(name) if word)]


def as_learned(state: State) -> State:
    """A learned policy sees a message only in the state straight after it."""
    return state if state.previous == LISTEN else State(None, (), *state[2:])


def state_features(domain: Domain, state: State) -> dict[str, float]:
    """The features that are not zero."""
    intent, entities, previous, loop, slots = as_learned(state)
    names = [PRESENT, *(f"entity={entity}" for entity in entities)]
    for kind, name in (("intent", intent), ("action", previous), ("loop", loop)):
        if name:
            names += name_features(kind, name)
    features = dict.fromkeys(names, 1.0)
    for slot, feature in slots:
        features[f"slot={slot}"] = 1.0
        if domain.slots[slot].type == "float":
            features[f"level={slot}"] = float(feature)
        elif feature != "set":
            features[f"value={slot}={feature}"] = 1.0
    return features


def feature_names(domain: Domain, states: Iterable[State]) -> tuple[str, ...]:
    """The columns that some states need."""
    names = {name for state in states for name in state_features(domain, state)}
    return (PRESENT, *sorted(names - {PRESENT}))


class StateEncoder:
    """Turns states into rows. Features that training never saw are left out."""

    def __init__(self, domain: Domain, features: Sequence[str]) -> None:
        self._domain = domain
        self._columns = {name: column for column, name in enumerate(features)}

    def knows_intent(self, intent: str) -> bool:
        """Whether any training story has this intent."""
        return f"intent={intent}" in self._columns

    def row(self, state: State) -> np.ndarray:
        """(features,)"""
        row = np.zeros(len(self._columns), np.float32)
        for name, value in state_features(self._domain, state).items():
            if (column := self._columns.get(name)) is not None:
                row[column] = value
        return row
