"""Runs HERMIT's graph and its three CRFs."""

from typing import NamedTuple

import numpy as np

from dunnock.bundle.archive import Bundle
from dunnock.nlu.crf import OUTSIDE, Crf, spans_of

GRAPH_PART = "nlu/hermit.tflite"
EDGES = 3
"""A token is outside any frame, begins one, or continues one."""


class Levels(NamedTuple):
    """The scores of each token of a sentence."""

    labels: np.ndarray
    """[tokens, labels + 1]. The last label is for talk that is not meant for the assistant."""
    edges: np.ndarray
    acts: np.ndarray
    arguments: np.ndarray


class Hermit:
    """The trained network, without its feature table."""

    def __init__(self, bundle: Bundle) -> None:
        self._graph = bundle.graph(GRAPH_PART)
        self._intent_tags = bundle.array("nlu/intent_tags.npy").astype(np.float32)  # [labels, tags]
        acts, frames, arguments = (
            bundle.array(f"nlu/{level}_transitions.npy").astype(np.float32)
            for level in ("act", "frame", "argument")
        )
        self._acts, self._frames, self._arguments = Crf(acts), Crf(frames), Crf(arguments)
        ends = np.cumsum([0, len(self._intent_tags), EDGES, len(acts), len(arguments)]).tolist()
        self._columns = list(map(slice, ends, ends[1:]))

    def __call__(self, inputs: np.ndarray, tokens: int) -> Levels:
        """Score the first `tokens` rows of inputs [padded length, width]."""
        positions = np.arange(len(inputs), dtype=np.int32)
        output = self._graph(inputs, positions, np.array([tokens], np.int32))
        return Levels(*[output[:tokens, columns] for columns in self._columns])

    def frames(self, levels: Levels) -> list[range]:
        """The token range of each frame."""
        labels, edges = levels.labels[:, :-1], levels.edges
        inside = (labels[:, :, None] + edges[:, None, 1:]).reshape(len(labels), -1)
        return [
            span for _, span in spans_of(self._frames.decode(np.hstack([edges[:, :1], inside])))
        ]

    def acts(self, levels: Levels, spans: list[range]) -> list[int]:
        """For each span, the act that covers most of it; 0 where there is none."""
        tags = self._acts.decode(levels.acts)
        covering = [[(tags[i] - 1) // 2 for i in span if tags[i] != OUTSIDE] for span in spans]
        return [max(acts, key=acts.count, default=0) for acts in covering]

    def arguments(self, levels: Levels, labels: np.ndarray | int) -> list[tuple[int, range]]:
        """The kind and token range of each entity, given the label of all tokens or of each."""
        return spans_of(self._arguments.decode(levels.arguments + self._intent_tags[labels]))
