import pytest

from dunnock.language.phrase_index import PhraseIndex

INDEX = PhraseIndex({"as": 1, "as soon as": 2, "as soon as you can": 3, "at once": 4})


@pytest.mark.parametrize(
    ("text", "start", "found"),
    [
        ("go as soon as you can", 1, (3, 6)),
        ("go as soon as you like", 1, (2, 4)),
        ("as soon", 0, (1, 1)),
        ("go as soon as", 0, None),
        ("at", 0, None),
        ("as", 1, None),
    ],
)
def test_the_longest_whole_phrase_is_found(text, start, found):
    assert INDEX.longest(text.split(), start) == found
