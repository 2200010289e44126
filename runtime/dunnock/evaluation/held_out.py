"""Tells test sentences from training sentences, by digests that the bundle carries."""

import zlib
from collections.abc import Iterable
from functools import cache

import numpy as np

from dunnock.bundle.archive import Bundle, Parts
from dunnock.language.numbers import NumberReader
from dunnock.language.tokens import phrase_key, tokenize
from dunnock.project.nlu_data import Example

PART = "nlu/trained.npy"
_number_reader = cache(NumberReader)


def sentence_key(text: str, language: str) -> str:
    """Equal for sentences that the models cannot tell apart: "Five, please!" and "5 please"."""
    return phrase_key(_number_reader(language).merge(text, tokenize(text)))


def trained_parts(examples: Iterable[Example], language: str) -> Parts:
    """The bundle's part. Each command of a longer example is trained on by itself too."""
    digests = {_digest(part, language) for whole in examples for part in {whole, *whole.commands()}}
    # The gaps between sorted digests compress; the digests themselves would not.
    return {PART: np.diff([0, *sorted(digests)]).astype("<u4")}


def split_held_out(
    bundle: Bundle, examples: Iterable[Example]
) -> tuple[list[Example], list[Example]]:
    """The examples that are new to a bundle, and those that it was trained on."""
    known = set(bundle.array(PART).cumsum(dtype=np.int64).tolist()) if PART in bundle else set()
    held_out: list[Example] = []
    trained: list[Example] = []
    for example in examples:
        is_known = _digest(example, bundle.manifest.language) in known
        (trained if is_known else held_out).append(example)
    return held_out, trained


def _digest(example: Example, language: str) -> int:
    """With another intent, a sentence was not given away, and so still counts as a test."""
    text = f"{example.intent}\n{sentence_key(example.text, language)}"
    return zlib.crc32(text.encode(errors="replace"))
