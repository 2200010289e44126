from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dunnock.language.tokens import covering, tokenize, touching


def keys(text):
    return [token.key for token in tokenize(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t STOP, ok?", ["dont", "stop", "ok"]),
        ("l'hôtel", ["l", "hôtel"]),
        ("cafe\u0301 CAFÉ", ["café", "café"]),
        ("बत्ती जलाओ", ["बत्ती", "जलाओ"]),
        ("電気を つけて", ["電", "気", "を", "つ", "け", "て"]),
        ("ＴＶ ２５％", ["tv", "25", "%"]),
        ("Straße STRASSE", ["strasse", "strasse"]),
        ("21.5, then 7:30.", ["21.5", "then", "7:30"]),
        ("?! …", []),
    ],
)
def test_keys(text, expected):
    assert keys(text) == expected


def test_a_span_may_have_loose_edges_but_not_cut_a_word():
    text = "the baker's hours"
    tokens = tokenize(text)
    assert covering(text, tokens, 3, 9) == covering(text, tokens, 4, 12) == range(1, 2)
    assert covering(text, tokens, 4, 7) is None


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.text())
def test_tokens_are_ordered_parts_of_the_text(text):
    tokens = tokenize(text)
    assert all(before.end <= after.start for before, after in pairwise(tokens))
    for token in tokens:
        assert token.key
        assert keys(text[token.start : token.end]) == [token.key]


@settings(derandomize=True, deadline=None)
@given(st.text("ab 1'.,½ﬁ中é", max_size=20), st.integers(0, 20), st.integers(0, 20))
def test_touching_finds_the_tokens_that_share_a_character(text, start, length):
    tokens, end = tokenize(text), start + length
    shared = [i for i, token in enumerate(tokens) if token.start < end and token.end > start]
    assert list(touching(tokens, start, end)) == shared
