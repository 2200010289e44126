"""Stories as examples for a learned policy: runs of states, and the action taken in each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from dunnock.dialogue.compiling.expansion import Line, Path
from dunnock.dialogue.policies.encoding import as_learned, name_words
from dunnock.dialogue.policies.rewinding import branches
from dunnock.dialogue.tracking.state import DialogueState
from dunnock.dialogue.tracking.tracker import Tracker
from dunnock.schema.config import LearnedPolicyConfig
from dunnock.schema.domain import Domain

Dialogue = list[tuple[DialogueState, str]]

MAX_HISTORY = 64
"""The longest window where `config.yml` sets no limit."""
_GLUED_STORIES = 500
_GLUED_STEPS = 20_000
_MOST_IN_A_ROW = 4


class Piece(NamedTuple):
    """Consecutive steps of a dialogue. Each array is [steps]."""

    states: np.ndarray
    actions: np.ndarray
    weights: np.ndarray
    """Of the loss. Zero where a step is only context, or another piece has the same example."""


class Examples(NamedTuple):
    """The stories as written, and glued end to end. Pieces index `states` and `actions`."""

    states: list[DialogueState]
    actions: list[str]
    written: list[Piece]
    glued: list[Piece]
    history: int


def played(lines: Iterable[Line], domain: Domain) -> Dialogue:
    """Each action of a story, with the state before it."""
    tracker = Tracker(domain)
    for _, event in lines:
        tracker.apply(event)
    return [(step.state, step.action) for step in tracker.steps]


def policy_examples(
    stories: list[Path],
    dialogues: list[Dialogue],
    domain: Domain,
    config: LearnedPolicyConfig,
    seed: int,
) -> Examples:
    """Gluing stories (Rasa's augmentation) teaches that one may follow another, with its slots."""
    # Real conversations run longer than the longest story.
    history = min(config.max_history or MAX_HISTORY, 2 * max(map(len, dialogues)))
    actions = sorted({action for dialogue in dialogues for _, action in dialogue})
    action_numbers = {action: number for number, action in enumerate(actions)}
    state_numbers: dict[DialogueState, int] = {}
    taught: set[bytes] = set()

    def weighted(group: Iterable[Dialogue]) -> list[Piece]:
        """Weigh each distinct example by the root of its count, so `or` steps cannot dominate."""
        pieces, counts = [], Counter[tuple[bytes, str]]()
        firsts: dict[tuple[bytes, str], tuple[Piece, int]] = {}
        for dialogue in _rewound(group) if config.rewinds else group:
            numbers = [
                (state_numbers.setdefault(as_learned(state), len(state_numbers)), action_numbers[a])
                for state, a in dialogue
            ]
            states, targets = np.array(numbers, np.int32).T
            piece = Piece(states, targets, np.zeros(len(dialogue), np.float32))
            pieces.append(piece)
            for step, (_, action) in enumerate(dialogue[1:], start=1):
                window = piece.states[max(step + 1 - history, 0) : step + 1].tobytes()
                if window not in taught:
                    firsts.setdefault((window, action), (piece, step))
                    counts[window, action] += 1
        for example, (piece, step) in firsts.items():
            piece.weights[step] = counts[example] ** 0.5
        taught.update(window for window, _ in firsts)
        return pieces

    written = weighted(dialogues)
    glued = weighted(_glued(stories, domain, Random(seed))) if config.augmentation else []
    return Examples(list(state_numbers), actions, written, glued, history)


def cut(pieces: Iterable[Piece], length: int, context: int) -> Iterator[Piece]:
    """Pieces of at most `length` steps, whose first `context` steps carry no loss.

    A piece that opens a dialogue needs no context.
    """
    for states, actions, weights in pieces:
        left = weights.copy()
        while left.any():
            start = max(int(left.nonzero()[0][0]) - context, 0)
            end = int(left[: start + length].nonzero()[0][-1]) + 1
            yield Piece(states[start:end], actions[start:end], left[start:end].copy())
            left[:end] = 0


def analogous(responses: Iterable[str], taught: list[str]) -> list[str]:
    """The responses that no story has, but whose names complete a pattern of those that do.

    `utter_explain_price_hotel` is one, given `utter_explain_date_hotel` and
    `utter_explain_price_taxi`. Custom actions are never guessed at, since they have effects.
    """

    def patterns(name: str) -> list[tuple[str | None, ...]]:
        words = name_words(name)
        return [(*words[:place], None, *words[place + 1 :]) for place in range(len(words))]

    known = {pattern for action in taught for pattern in patterns(action)}
    unseen = sorted(set(responses).difference(taught))
    return [name for name in unseen if sum(p in known for p in patterns(name)) > 1]


def _rewound(dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
    for dialogue in dialogues:
        for kept in branches([state for state, _ in dialogue]):
            yield [dialogue[step] for step in kept]


def _glued(stories: list[Path], domain: Domain, random: Random) -> Iterator[Dialogue]:
    finished, steps = [story for story in stories if story.finished], 0
    for _ in range(_GLUED_STORIES if finished else 0):
        earlier = random.choices(finished, k=random.randrange(1, _MOST_IN_A_ROW))
        # A story ends with `action_listen` and the next begins with it, so one is dropped.
        lines = [line for story in earlier for line in story.lines[:-1]]
        dialogue = played([*lines, *random.choice(stories).lines], domain)
        yield dialogue
        if (steps := steps + len(dialogue)) > _GLUED_STEPS:
            return
