"""Runs DIET's graph and its CRF."""

from functools import cache

import numpy as np

from dunnock.bundle.archive import Bundle
from dunnock.bundle.graph import misfit
from dunnock.nlu.model import NluModel
from dunnock.nlu.models.crf import Crf, spans_of, tag_count

GRAPH_PART = "nlu/diet.tflite"


def padded_length(tokens: int) -> int:
    """The next of a few fixed lengths, each of which costs an interpreter."""
    return max(8, 1 << (tokens - 1).bit_length())


class DietGraph:
    """The trained network, without its feature table."""

    def __init__(self, bundle: Bundle, model: NluModel) -> None:
        self._graph = bundle.graph(GRAPH_PART)
        tags = tag_count(len(model.kinds) if model.config.diet.entity_recognition else 0)
        shape = len(model.labels) + 1, tags
        self._intent_tags = bundle.array("nlu/intent_tags.npy", shape).astype(np.float32)
        self._crf = Crf(bundle.array("nlu/transitions.npy", (tags, tags)))

    def __call__(self, inputs: np.ndarray, tokens: int) -> tuple[np.ndarray, np.ndarray]:
        """From inputs [padded length, width]: similarities [labels + 1], emissions [tokens, tags].

        The last similarity is to the label of talk that is not meant for the assistant.
        """
        output = self._graph(inputs, *_layout(tokens))
        labels, tags = self._intent_tags.shape
        if output.shape != (labels + len(inputs) * tags,):
            raise misfit(GRAPH_PART)
        return output[:labels], output[labels : labels + tokens * tags].reshape(tokens, tags)

    def entities(self, emissions: np.ndarray, label: int) -> list[tuple[int, range]]:
        """The kind and token range of each entity, given the sentence's intent."""
        return spans_of(self._crf.decode(emissions + self._intent_tags[label]))


@cache
def _layout(tokens: int) -> tuple[np.ndarray, np.ndarray]:
    positions = np.arange(padded_length(tokens), dtype=np.int32)
    return (positions < tokens).astype(np.float32), positions
