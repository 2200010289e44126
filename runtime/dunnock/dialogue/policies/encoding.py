"""States and actions as vectors, for every learned policy, in training and on the robot."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from dunnock.dialogue.events import LISTEN
from dunnock.dialogue.policies.story_texts import is_text_intent, text_words
from dunnock.dialogue.tracking.state import DialogueState
from dunnock.schema.domain import Domain

PRESENT = "present"
"""The feature in column 0, which tells a state from padding."""
_TEXT = "intent given as text"
_SEPARATORS = re.compile(r"[_+/.\-\s]+")


def name_words(name: str) -> list[str]:
    """The words of an intent's, action's or form's name."""
    return [word for word in _SEPARATORS.split(name) if word]


def name_features(kind: str, name: str) -> list[str]:
    """A name and its words. Shared words let `ask_hotel_price` learn from `ask_taxi_price`."""
    return [f"{kind}={name}", *(f"{kind}~{word}" for word in name_words(name))]


def as_learned(state: DialogueState) -> DialogueState:
    """A learned policy sees a message only in the state straight after it."""
    if state.previous != LISTEN:
        return DialogueState(None, (), *state[2:])
    # The NLU may not find the entities that a story marks in its text.
    return (
        state._replace(entities=())
        if state.entities and is_text_intent(state.intent or "")
        else state
    )


def state_features(domain: Domain, state: DialogueState) -> dict[str, float]:
    """The features that are not zero."""
    intent, entities, previous, loop, slots = as_learned(state)
    names = [PRESENT, *(f"entity={entity}" for entity in entities)]
    words = text_words(intent) if intent and is_text_intent(intent) else None
    if words is not None:
        names.append(_TEXT)
        intent = None
    for kind, name in (("intent", intent), ("action", previous), ("loop", loop)):
        if name:
            names += name_features(kind, name)
    features = dict.fromkeys(names, 1.0)
    if words:
        features |= {f"word={word}": min(2 * len(words) ** -0.5, 1.0) for word in words}
    for slot, feature in slots:
        features[f"slot={slot}"] = 1.0
        if domain.slots[slot].type == "float":
            features[f"level={slot}"] = float(feature)
        elif feature != "set":
            features[f"value={slot}={feature}"] = 1.0
    return features


def feature_names(domain: Domain, states: Iterable[DialogueState]) -> tuple[str, ...]:
    """The columns that some states need."""
    names = {name for state in states for name in state_features(domain, state)}
    return (PRESENT, *sorted(names - {PRESENT}))


class StateEncoder:
    """Turns states into rows. Features that training never saw are left out."""

    def __init__(self, domain: Domain, features: Sequence[str]) -> None:
        self._domain = domain
        self._columns = {name: column for column, name in enumerate(features)}

    def knows_intent(self, intent: str) -> bool:
        """Whether any training story has this intent or, for a text, any text."""
        return (_TEXT if is_text_intent(intent) else f"intent={intent}") in self._columns

    def row(self, state: DialogueState) -> np.ndarray:
        """(features,)"""
        row = np.zeros(len(self._columns), np.float32)
        for name, value in state_features(self._domain, state).items():
            if (column := self._columns.get(name)) is not None:
                row[column] = value
        return row
