"""The best tag sequence under a linear-chain CRF."""

import numpy as np

OUTSIDE = 0
"""Tag 0 is outside any entity. Tag 2k + 1 begins an entity of kind k, and 2k + 2 continues it."""
_DENSE_FROM = 12
_MAX_TAGS_WITH_SLACK = 256
"""The time to work it out grows with the cube of their number."""
_BEAM = 6.0
"""A tag this far behind is dropped outright. That changes about one sentence in a thousand."""


class Crf:
    """A Viterbi decoder that first drops the tags that have no hope of being on the best path."""

    def __init__(self, transitions: np.ndarray) -> None:
        """`transitions` [previous, next]. A sentence lies between two OUTSIDE tags."""
        self._transitions = transitions = transitions.astype(np.float32)
        self._into = transitions.T.tolist()
        # slack[a, b]: the most that a path's two transitions can gain by using b in place of a.
        # A tag whose emission trails the best one by more than that is never worth taking.
        self._slack = np.full_like(transitions, _BEAM)
        for tag in range(len(transitions)) if len(transitions) <= _MAX_TAGS_WITH_SLACK else ():
            before = (transitions - transitions[:, [tag]]).max(axis=0)
            after = (transitions - transitions[tag]).max(axis=1)
            self._slack[tag] = np.minimum(before + after, _BEAM)

    def decode(self, emissions: np.ndarray) -> list[int]:
        """The tags with the highest total score, given `emissions` [tokens, tags]."""
        best = emissions.argmax(axis=1)
        bounds = emissions + self._slack.take(best, axis=0)  # [tokens, tags]
        if bounds.argmax(axis=1).tolist() == (greedy := best.tolist()):
            return greedy  # no token has a second hopeful tag
        hopeful = bounds >= emissions.max(axis=1, keepdims=True)
        positions, tags = hopeful.nonzero()
        if len(tags) > _DENSE_FROM * len(best):
            return self._decode_all(emissions)
        columns: list[list[tuple[int, float]]] = [[] for _ in best]
        for position, tag, score in zip(
            positions.tolist(), tags.tolist(), emissions[hopeful].tolist(), strict=True
        ):
            columns[position].append((tag, score))
        paths: list[tuple[float, int, tuple[int, ...]]] = [(0.0, OUTSIDE, ())]
        for column in [*columns, [(OUTSIDE, 0.0)]]:
            extended = []
            for tag, emission in column:
                into, top, before = self._into[tag], -np.inf, paths[0][2]
                for score, last, path in paths:
                    if score + into[last] > top:
                        top, before = score + into[last], path
                extended.append((top + emission, tag, (*before, tag)))
            paths = extended
        return list(paths[0][2][:-1])

    def _decode_all(self, emissions: np.ndarray) -> list[int]:
        """Plain Viterbi, which is the faster when many tags are hopeful."""
        scores = [self._transitions[OUTSIDE] + emissions[0]]  # each [tags]
        for emission in emissions[1:]:
            scores.append((scores[-1][:, None] + self._transitions).max(axis=0) + emission)
        path = [OUTSIDE]
        for score in reversed(scores):
            path.append(int((score + self._transitions[:, path[-1]]).argmax()))
        return path[:0:-1]


def spans_of(tags: list[int]) -> list[tuple[int, range]]:
    """The kind and token range of each entity. A stray continuation begins one."""
    spans: list[tuple[int, range]] = []
    for index, tag in enumerate(tags):
        if tag == OUTSIDE:
            continue
        kind, continues = divmod(tag - 1, 2)
        if continues and spans and spans[-1][0] == kind and spans[-1][1].stop == index:
            spans[-1] = kind, range(spans[-1][1].start, index + 1)
        else:
            spans.append((kind, range(index, index + 1)))
    return spans


def tag_count(kinds: int) -> int:
    """How many tags there are for so many kinds."""
    return 2 * kinds + 1


def tags_of(kind: int, length: int) -> list[int]:
    """The tags of one entity."""
    return [2 * kind + 1] + [2 * kind + 2] * (length - 1)
