"""Tells test sentences from training sentences, by digests that the bundle carries."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import numpy as np

from dunnock.bundle.archive import Bundle, Parts
from dunnock.language.numbers import NumberReader
from dunnock.language.tokens import phrase_key
from dunnock.nlu.model import MODEL_PART, NluModel
from dunnock.schema.nlu_data import Example

PART = "nlu/trained.npy"
_number_reader = cache(NumberReader)


def sentence_key(text: str, language: str) -> str:
    """Equal for sentences that the models cannot tell apart: "Five, please!" and "5 please"."""
    return phrase_key(_number_reader(language).tokens(text))


def trained_parts(examples: Iterable[Example], language: str) -> Parts:
    """The bundle's part. Each command of a longer example is trained on by itself too."""
    digests = {
        _digest(part.intent, sentence_key(part.text, language))
        for whole in examples
        for part in {whole, *whole.commands()}
    }
    # The gaps between sorted digests compress; the digests themselves would not.
    return {PART: np.diff([0, *sorted(digests)]).astype("<u4")}


def split_held_out(
    bundle: Bundle, examples: Iterable[Example]
) -> tuple[list[Example], list[Example]]:
    """The examples that are new to a bundle, and those that it was trained on."""
    known = set(bundle.array(PART).cumsum(dtype=np.int64).tolist())
    # A test may say `faq` for a sentence that was trained as `faq/hours`.
    model, full_names = bundle.record(MODEL_PART, NluModel), defaultdict(list)
    for intent, label in zip(model.intents, model.labels, strict=True):
        full_names[intent].append(label)
    held_out: list[Example] = []
    trained: list[Example] = []
    for example in examples:
        key = sentence_key(example.text, bundle.manifest.language)
        labels = {example.intent, *full_names[example.intent]}
        is_known = any(_digest(label, key) in known for label in labels)
        (trained if is_known else held_out).append(example)
    return held_out, trained


def _digest(label: str, key: str) -> int:
    """The label counts, so a sentence that was trained under another intent is still a test."""
    return zlib.crc32(f"{label}\n{key}".encode(errors="replace"))
