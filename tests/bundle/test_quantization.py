import os
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import integers

from dunnock import Assistant
from dunnock.bundle.archive import Bundle
from dunnock.bundle.graph import interpreter_class
from dunnock.bundle.modes import QUANTIZATIONS
from dunnock.bundle.tables import packed, row_reader
from dunnock.cli.main import main
from dunnock.errors import BundleError, DunnockError
from dunnock.evaluation.references import References, SentenceAnswer, check_references
from dunnock.nlu.models.crf import OUTSIDE
from dunnock.project.reader import read_project

GRAPHS = ("nlu/diet.tflite", "dialogue/policy.tflite")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "guide"
    shutil.copytree(Path(__file__).parent / "format-1/project", folder)
    assert main(["train", str(folder)]) == 0
    return folder


@pytest.fixture
def guide(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "my guide")


@pytest.fixture(scope="module")
def exports(trained):
    for mode in QUANTIZATIONS:
        output = trained.parent / f"{mode}.bundle"
        assert main(["export", str(trained), "--quantize", mode, "-o", str(output)]) == 0
    return {mode: Path(trained.parent, f"{mode}.bundle") for mode in QUANTIZATIONS}


def products(bundle, graph):
    """The types that a graph's dense layers take: of their inputs, and of their weights."""
    interpreter = interpreter_class()(model_content=bundle.content(graph))
    types = {t["index"]: t["dtype"].__name__ for t in interpreter.get_tensor_details()}
    dense = [op for op in interpreter._get_ops_details() if op["op_name"] == "FULLY_CONNECTED"]
    return {(types[op["inputs"][0]], types[op["inputs"][1]]) for op in dense}


@pytest.mark.parametrize("mode", QUANTIZATIONS)
def test_every_mode_understands_and_decides(exports, mode):
    assistant = Assistant.load(exports[mode])
    assert assistant.bundle.manifest.quantization == mode
    assert assistant.respond("bring mich bitte zum Labor").replies[0].text == "Folge mir: Labor."
    result = check_references(assistant.bundle)
    assert result.passed == result.total > 10
    assert not [name for name in assistant.bundle.manifest.checksums if name.endswith(".pb")]


def test_each_mode_stores_what_its_name_says(exports):
    bundles = {mode: Bundle.open(path) for mode, path in exports.items()}
    for table in ("nlu/embeddings.npy", "nlu/weights.npy"):
        types = [bundle.array(table).dtype.name for bundle in bundles.values()]
        assert types == ["float32", "float16", "int8", "int8", "uint8"]
    for graph in GRAPHS:
        assert products(bundles["float32"], graph) == {("float32", "float32")}
        assert len(bundles["int8"].content(graph)) < 0.6 * len(bundles["float32"].content(graph))
        assert products(bundles["int8-full"], graph) == {("int8", "int8")}
    assert ("float32", "int8") in products(bundles["int8"], GRAPHS[0])
    sizes = [exports[mode].stat().st_size for mode in ("float32", "float16", "int8", "int4")]
    assert sizes == sorted(sizes, reverse=True)


def test_export_gives_what_train_gave(trained, exports):
    assert exports["int8"].read_bytes() == (trained / "assistant.bundle").read_bytes()


def test_an_export_that_is_much_worse_is_not_written(guide, capsys):
    # An outlier in each row leaves 4 bits nothing to say about the rest. Float32 loses one intent.
    checkpoint = Bundle.open(guide / "assistant.checkpoint")
    weights = checkpoint.array("nlu/weights.npy").copy()
    weights[:, 0] = -1000
    checkpoint.changed({"nlu/weights.npy": weights}, "float32").write(checkpoint.name)
    before = (guide / "assistant.bundle").read_bytes()
    assert main(["export", str(guide), "--quantize", "int4"]) == 1
    message, _, advice = capsys.readouterr().err.partition("Try: ")
    assert "int4 is much worse than float32" in message
    assert (guide / "assistant.bundle").read_bytes() == before
    assert main(shlex.split(advice)[1:]) == 0


def test_losing_every_entity_is_noticed_where_few_sentences_have_one(trained, monkeypatch):
    from dunnock_training import export
    from dunnock_training.checkpoint import PROBES_PART, Checkpoint

    bundle = Bundle.open(trained / "assistant.checkpoint")
    probes = bundle.record(PROBES_PART, References)
    sparse = replace(
        probes, sentences=probes.sentences + (SentenceAnswer("hallo", "greet", ()),) * 280
    )
    no_tags = np.zeros_like(bundle.array("nlu/intent_tags.npy"))
    no_tags[:, OUTSIDE] = 1000
    monkeypatch.setattr(export, "quantized_tables", lambda *_: {"nlu/intent_tags.npy": no_tags})
    with pytest.raises(export.WorseExportError, match="entities"):
        export.export(Checkpoint(bundle.changed({PROBES_PART: sparse}, "float32")), "int8")


@pytest.mark.parametrize("name", ["home", "home/assistant.checkpoint"])
def test_export_takes_a_checkpoint_or_a_folder_with_a_shipped_name(guide, monkeypatch, name):
    monkeypatch.chdir(guide.rename(guide.with_name("home")).parent)
    assert main(["export", name, "--quantize", "float32"]) == 0
    assert Bundle.open("home/assistant.bundle").manifest.quantization == "float32"


def test_a_project_with_no_network_trains_without_loading_tensorflow(dunnock, guide, tmp_path):
    (guide / "config.yml").write_text(
        "{pipeline: [name: LogisticRegressionClassifier], policies: [name: RulePolicy]}"
    )
    (tmp_path / "tensorflow.py").write_text("raise SystemExit('TensorFlow was imported')")
    finished = dunnock("train", guide, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert finished.returncode == 0, finished.stderr


def test_export_never_replaces_a_later_training(guide, capsys):
    shutil.copyfile(Assistant.load("home").bundle.name, guide / "assistant.bundle")
    os.utime(guide / "assistant.checkpoint", (0, 0))
    assert main(["export", str(guide), "--quantize", "int4"]) == 2
    assert "later training" in capsys.readouterr().err


def test_export_without_a_training_says_how_to_get_one(guide, capsys):
    (guide / "assistant.checkpoint").unlink()
    for assistant in (str(guide), "home"):
        assert main(["export", assistant, "--quantize", "int4"]) == 2
        assert "dunnock train" in capsys.readouterr().err


def test_train_keeps_another_file_of_the_checkpoints_name(guide):
    (guide / "assistant.checkpoint").write_text("my notes")
    assert main(["train", str(guide)]) == 2
    assert (guide / "assistant.checkpoint").read_text() == "my notes"


def test_full_int8_needs_diet_or_ted(guide):
    from dunnock_training.train import train

    (guide / "config.yml").write_text(
        "{pipeline: [name: LogisticRegressionClassifier], policies: [name: RulePolicy]}"
    )
    with pytest.raises(DunnockError, match="for DIET and TED"):
        train(read_project(guide), quantization="int8-full")


def test_an_operator_that_the_interpreter_lacks_is_named_at_load(exports):
    from tensorflow.lite.tools import flatbuffer_utils

    bundle = Bundle.open(exports["int8"])
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(bundle.content(GRAPHS[1])))
    for code in model.operatorCodes:
        code.version = 99
    too_new = {GRAPHS[1]: bytes(flatbuffer_utils.convert_object_to_bytearray(model))}
    with pytest.raises(BundleError, match=r"cannot load dialogue/policy.tflite.*version '99'"):
        Assistant(bundle.changed(too_new, "int8"))


def test_references_show_a_network_that_answers_otherwise(exports):
    bundle = Bundle.open(exports["int8"])
    mixed_up = bundle.array("nlu/weights.npy")[:, ::-1]
    result = check_references(bundle.changed({"nlu/weights.npy": mixed_up}, "int8"))
    assert not result.is_ok
    assert "Recorded" in result.differences[0]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(arrays(np.int8, array_shapes(min_dims=2, max_dims=2), elements=integers(-8, 7)))
def test_packed_rows_read_back(table):
    rows = np.arange(len(table))[::-1]
    assert row_reader(packed(table), table.shape[1])(rows).tolist() == table[rows].tolist()
