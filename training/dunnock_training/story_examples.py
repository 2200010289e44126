"""Stories as examples for a learned policy: a window of states and the action that follows."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from dunnock.dialogue.encoding import as_learned
from dunnock.dialogue.expansion import Line, Path
from dunnock.dialogue.state import State
from dunnock.dialogue.tracker import Tracker
from dunnock.project.domain import Domain

Dialogue = list[tuple[State, str]]
Example = tuple[tuple[State, ...], str]

MAX_HISTORY = 64
"""The longest window where `config.yml` sets no limit."""
_GLUED_STORIES = 500
_MOST_IN_A_ROW = 4


class Examples(NamedTuple):
    """Distinct examples, from the stories as written and from stories glued end to end."""

    written: list[Example]
    glued: list[Example]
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
    max_history: int | None,
    seed: int,
) -> Examples:
    """Gluing teaches a policy that a story may begin where another has ended, slots and all."""
    longest = max(map(len, dialogues))
    history = min(max_history or MAX_HISTORY, max(longest, 2))
    written = dict.fromkeys(e for dialogue in dialogues for e in _windows(dialogue, history))
    known = {states for states, _ in written}
    glued = dict.fromkeys(
        example
        for lines in _glued(stories, Random(seed))
        for example in _windows(played(lines, domain), history)
        if example[0] not in known
    )
    return Examples(list(written), list(glued), history)


def _windows(dialogue: Dialogue, history: int) -> Iterator[Example]:
    states = tuple(as_learned(state) for state, _ in dialogue)
    for end, (_, action) in enumerate(dialogue[1:], start=2):
        yield states[max(end - history, 0) : end], action


def _glued(stories: list[Path], random: Random) -> Iterator[list[Line]]:
    finished = [story for story in stories if story.finished]
    for _ in range(_GLUED_STORIES if finished else 0):
        earlier = random.choices(finished, k=random.randrange(1, _MOST_IN_A_ROW))
        # The last listen of one story is the first of the next.
        lines = [line for story in earlier for line in story.lines[:-1]]
        yield [*lines, *random.choice(stories).lines]
