import gzip

import numpy as np
import pytest

from dunnock.errors import DunnockError
from dunnock_training.word_vectors import load_word_vectors

GLOVE = """the 1 0 0
, 5 5 5
Lamp 0 1 0.1
lamp 9 9 9
at name@domain.com 7 7 7
don't 0 0 1
3rd 1 1 1
rare 2 2 2
light 0 1 0.2
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("wiki.vec", ("\ufeff9 3\n" + GLOVE + "\n").replace("\n", " \r\n").encode()),
        ("wiki.vec.gz", gzip.compress(GLOVE.encode(), mtime=0)),
    ],
)
def test_a_file_gives_its_commonest_words_and_the_projects_by_token_key(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    keys, vectors = load_word_vectors(name, tmp_path, ["light", "zyxora"], general_words=4)
    assert keys == ["the", "lamp", "dont", "#3", "light"]
    assert (vectors.shape, vectors.dtype) == ((5, 3), np.float32)
    assert np.allclose(vectors.mean(axis=0), 0, atol=1e-6)
    assert np.linalg.norm(vectors[1] - vectors[4]) == pytest.approx(0.1, abs=1e-5)


def test_reduction_keeps_the_directions_that_vary_most(tmp_path):
    chance = np.random.default_rng(0)
    table = chance.normal(size=(200, 4)) @ chance.normal(size=(4, 50)) + 3
    lines = [" ".join(map(str, (row, *vector))) for row, vector in enumerate(table)]
    (tmp_path / "v.txt").write_text("\n".join(lines))
    _, vectors = load_word_vectors("v.txt", tmp_path, [], dimensions=4)
    centred = table - table.mean(axis=0)
    assert np.allclose(vectors @ vectors.T, centred @ centred.T, atol=0.01)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a 1 2\nb 1\n", r"v.txt:2: expected a word and 2 numbers, found 1"),
        (b"a 1 2\nb 1 2,5\n", r"v.txt:2: .*'2,5'"),
        (b"a 1 2\nb 1 nan\n", r"v.txt:2: .*not a number"),
        (b"a 1 2\n\xff\xfe 1 2\n", r"v.txt:2: .*not UTF-8"),
        (b"just\nwords\n", r"v.txt:1: expected a word"),
        (b"", r"found no word vectors"),
    ],
)
def test_a_bad_file_names_its_line(tmp_path, content, cause):
    (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(DunnockError, match=cause):
        load_word_vectors("v.txt", tmp_path, [])


def test_a_missing_file_is_not_taken_for_an_encoders_name(tmp_path):
    with pytest.raises(DunnockError, match="no such file"):
        load_word_vectors("vectors/glove.txt", tmp_path, [])
