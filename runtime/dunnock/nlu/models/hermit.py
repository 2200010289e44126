"""Runs HERMIT's graph and its three CRFs."""

from typing import NamedTuple

import numpy as np

from dunnock.bundle.archive import Bundle
from dunnock.bundle.graph import misfit
from dunnock.nlu.model import NluModel
from dunnock.nlu.models.crf import OUTSIDE, Crf, spans_of, tag_count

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


class HermitGraph:
    """The trained network, without its feature table."""

    def __init__(self, bundle: Bundle, model: NluModel) -> None:
        self._graph = bundle.graph(GRAPH_PART)
        labels, acts, arguments = len(model.labels), len(model.acts), len(model.kinds)

        def crf(level: str, kinds: int) -> Crf:
            return Crf(bundle.array(f"nlu/{level}_transitions.npy", (tag_count(kinds),) * 2))

        self._acts, self._frames = crf("act", acts), crf("frame", labels)
        self._arguments = crf("argument", arguments)
        shape = labels + 1, tag_count(arguments)
        self._intent_tags = bundle.array("nlu/intent_tags.npy", shape).astype(np.float32)
        ends = np.cumsum([0, labels + 1, EDGES, tag_count(acts), tag_count(arguments)]).tolist()
        self._columns = list(map(slice, ends, ends[1:]))

    def __call__(self, inputs: np.ndarray, tokens: int) -> Levels:
        """Score the first `tokens` rows of inputs [padded length, width]."""
        positions = np.arange(len(inputs), dtype=np.int32)
        output = self._graph(inputs, positions, np.array([tokens], np.int32))
        if output.shape != (len(inputs), self._columns[-1].stop):
            raise misfit(GRAPH_PART)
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
