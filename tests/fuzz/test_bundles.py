"""A bundle, however wrong, works or raises a DunnockError."""

import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from dunnock import Assistant, DunnockError
from dunnock.bundle.archive import Bundle
from dunnock.bundle.codec import to_json
from dunnock.errors import BundleError

TALK = (
    *("turn on the light", "the kitchen", "unlock the door", "yes", "cancel", "qwzx"),
    "tell me a joke",
    "don't dim the hall and porch lights and then set a timer for ten minutes",
)
ODD_VALUES = (None, True, 0, -1, 10**30, 0.5, float("nan"), "", "x", "\ud800", [], {}, [[]], [""])


@pytest.fixture(scope="module")
def home_path(checkout):
    return checkout / "models/home/assistant.bundle"


@pytest.fixture(scope="module")
def home(home_path):
    return Bundle.open(home_path)


def converse(bundle):
    assistant = Assistant(bundle)
    for text in TALK:
        assert "NaN" not in to_json(assistant.respond(text).parse)


def is_refused(bundle, name, content, change):
    try:
        converse(bundle.changed({name: content}, "int8"))
    except DunnockError as error:
        return bool(str(error))
    except Exception as error:
        error.add_note(f"{name}: {change}")
        raise
    return False


def test_damaged_zips(home, tmp_path, chance, effort):
    path = tmp_path / "damaged.bundle"
    small = home.changed({n: None for n in home.manifest.checksums if "bias" not in n}, "int8")
    small.write(path)
    whole = path.read_bytes()
    for _ in range(400 * effort):
        content = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            start, length = chance.randrange(len(content)), chance.choice((1, 2, 4))
            patch = chance.choice((b"", b"\xff" * length, bytes(length), chance.randbytes(length)))
            content[start : start + length] = patch
        path.write_bytes(content)
        try:
            assert Bundle.open(path).content("nlu/bias.npy") == home.content("nlu/bias.npy")
        except BundleError as error:
            assert str(path) in str(error)


@pytest.mark.parametrize("name", ["nlu/model.json", "dialogue/model.json"])
def test_wrong_json_under_a_valid_checksum(home, name, chance, effort):
    refused = 0
    for _ in range(15 * effort):
        node = document = json.loads(home.content(name))
        path = []
        while True:
            path.append(
                key := chance.choice(list(node) if type(node) is dict else range(len(node)))
            )
            if not (type(node[key]) in (dict, list) and node[key] and chance.random() < 0.75):
                break
            node = node[key]
        alike = [value for value in ODD_VALUES if type(value) is type(node[key])]
        if chance.random() < 0.2:
            path.append(("removed", node.pop(key))[0])
        else:
            node[key] = chance.choice([*ODD_VALUES, *alike * 10])
            path.append(node[key])
        refused += is_refused(home, name, json.dumps(document).encode(), path)
    assert refused


def test_wrong_arrays_under_a_valid_checksum(home, chance, effort):
    names = [name for name in home.manifest.checksums if name.startswith("nlu/") and ".npy" in name]
    changes = {
        "emptied": lambda array: array[:0],
        "shortened": lambda array: array[:-1],
        "narrowed": lambda array: array[..., :-1],
        "doubled": lambda array: np.concatenate([array, array]),
        "transposed": np.transpose,
        "flattened": np.ravel,
        "raised": lambda array: array[None],
        "one number": lambda array: np.float32(1),
        "zeros": np.zeros_like,
        "not numbers": lambda array: np.full(array.shape, np.nan, np.float32),
        **{kind: lambda array, kind=kind: array.astype(kind) for kind in ("u1", ">f8", "?", "S1")},
    }
    pairs = [(name, change) for name in names for change in changes]
    refused = 0
    for name, change in chance.sample(pairs, min(20 * effort, len(pairs))):
        with np.errstate(all="ignore"):
            refused += is_refused(
                home, name, changes[change](np.atleast_1d(home.array(name))), change
            )
    assert refused


@pytest.mark.parametrize("shape", [(2**40, 2**20), (10**30,), (-1,), (-5, -1), (0, 2**62)])
def test_a_declared_shape_allocates_nothing(home, shape):
    file = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    assert is_refused(home, "nlu/weights.npy", file.getvalue() + bytes(64), shape)


@pytest.mark.filterwarnings("ignore")  # from the Python parser, which NumPy gives the header to
def test_damaged_array_headers(home, scramble, effort):
    content = home.content("nlu/bias.npy")
    for _ in range(100 * effort):
        header = bytes(scramble(content[:80], b"({['\",:)}]\\\n\x00\xff9-OSV"))
        bundle = Bundle(home.manifest, {"a.npy": header + content[80:]}, "the bundle")
        try:
            assert bundle.array("a.npy").nbytes <= len(content)
        except BundleError as error:
            assert "damaged" in str(error)


def test_a_missing_part_or_another_graph(home):
    graphs = "nlu/diet.tflite", "dialogue/policy.tflite"
    for name, other in (graphs, graphs[::-1]):
        for content in (None, b"", home.content(other), home.content(name)[:-2000]):
            assert is_refused(home, name, content, "replaced")


def test_damaged_graphs_under_a_valid_checksum(home_path, effort):
    """In a process of its own, because the interpreter is C++ and could take the tests with it."""
    code = f"""
import random
from dunnock import Assistant, DunnockError
from dunnock.bundle.archive import Bundle

home, chance = Bundle.open({str(home_path)!r}), random.Random({effort})
for _ in range({10 * effort}):
    content = bytearray(home.content("nlu/diet.tflite"))
    start = chance.randrange(len(content))
    content[start : start + 4096] = chance.choice((b"", bytes(4096), chance.randbytes(4096)))
    try:
        Assistant(home.changed({{"nlu/diet.tflite": bytes(content)}}, "int8")).parse("lights on")
    except DunnockError:
        print("refused")
"""
    finished = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    assert "refused" in finished.stdout


def test_other_compression_and_endless_directories_are_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "a", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("manifest.json", "{}")
    with pytest.raises(BundleError, match="not compressed with deflate"):
        Bundle.open(tmp_path / "a")
    with zipfile.ZipFile(tmp_path / "b", "w") as archive:
        for number in range(3000):
            archive.writestr(f"{number:0400}", "")
    with pytest.raises(BundleError, match="too many parts"):
        Bundle.open(tmp_path / "b")
