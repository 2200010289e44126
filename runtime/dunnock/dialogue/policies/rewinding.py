"""REDP's rewinding: once the robot is back at its question, the digression is forgotten."""

from collections.abc import Iterator, Sequence

from dunnock.dialogue.events import LISTEN
from dunnock.dialogue.tracking.state import DialogueState


def branches(states: Sequence[DialogueState]) -> Iterator[list[int]]:
    """The steps remembered at the end of each digression, and last those remembered at the end.

    A digression is a turn that ends with the same action as the turn before it.
    """
    kept: list[int] = []
    turn_start, question = 0, None
    for step, state in enumerate(states):
        if state.previous == LISTEN and step:
            ending = states[step - 1].previous
            if ending is not None and ending == question:
                yield kept
                kept = kept[:turn_start]
            turn_start, question = len(kept), ending
        kept.append(step)
    yield kept


def rewound(states: Sequence[DialogueState]) -> tuple[DialogueState, ...]:
    """The states without their finished digressions."""
    *_, kept = branches(states)
    return tuple([states[step] for step in kept])
