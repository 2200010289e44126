"""`LanguageModelFeaturizer` and pre-training, with an encoder that is only a table of words."""

import json
import sys

import numpy as np
import onnx
import pytest

from dunnock.errors import DunnockError
from dunnock.nlu.understanding import Understanding
from dunnock.system.published import SENTENCE_ENCODER, pinned_folder

GROUPS = ("[UNK]", "[CLS]", "[SEP]", "lamp lantern", "bye farewell", "on", "turn", "the", "##s")
NLU = """
nlu:
- intent: lamp
  examples: "- lamp on\\n- turn on the lamp\\n- the lamp"
- intent: goodbye
  examples: "- bye\\n- bye bye\\n- bye then"
"""


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("DUNNOCK_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


def write_encoder(folder, seed=0):
    """The words of a group have the same vector."""
    centres = np.random.default_rng(seed).normal(size=(len(GROUPS), 200)).astype(np.float32)
    words = {word: centres[place] for place, group in enumerate(GROUPS) for word in group.split()}
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "encoder",
        [onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [None, None])],
        [onnx.helper.make_tensor_value_info("states", onnx.TensorProto.FLOAT, None)],
        [onnx.numpy_helper.from_array(np.stack(list(words.values())), "table")],
    )
    opsets = [onnx.helper.make_opsetid("", 13)]
    folder.mkdir(parents=True, exist_ok=True)
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8)
    onnx.save(model, folder / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {word: row for row, word in enumerate(words)},
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))


def project(featurizer):
    config = f"pipeline: [{featurizer}, {{name: LogisticRegressionClassifier}}]"
    return {"data/nlu.yml": NLU, "config.yml": config}


def test_an_encoder_teaches_new_words_and_must_stay_the_same(train_files, models):
    write_encoder(models / "own")
    _, bundle = train_files(project("{name: LanguageModelFeaturizer, folder: own}"))
    parse = Understanding(bundle).parse
    assert parse("Farewell!").intent_ranking[0].name == "goodbye"
    assert parse("lantern").intent_ranking[0].name == "lamp"

    write_encoder(models / "own", seed=1)
    with pytest.raises(DunnockError, match="trained with another encoder"):
        Understanding(bundle)
    (models / "own/model.onnx").write_bytes(b"cut short")
    with pytest.raises(DunnockError, match=r"model\.onnx: this text encoder cannot be run"):
        Understanding(bundle)
    (models / "own/tokenizer.json").unlink()
    with pytest.raises(DunnockError, match=r"needs tokenizer\.json and model\.onnx"):
        Understanding(bundle)


def test_a_missing_encoder_names_the_command(train_files):
    with pytest.raises(DunnockError, match="Run: dunnock download all-MiniLM-L6-v2"):
        train_files(project("{name: LanguageModelFeaturizer}"))


def test_pretraining_goes_on_where_it_stopped(tmp_path, monkeypatch, capsys):
    from dunnock_training.nlu.pretrained import pretrained
    from dunnock_training.pretraining.__main__ import main

    write_encoder(pinned_folder(SENTENCE_ENCODER))
    (tmp_path / "talk.txt").write_text("turn on the lamps\nbye then\nturn the 2 lanterns on\n")
    work = tmp_path / "work"

    def run(steps):
        options = [tmp_path, work, "--sentences", 300, "--steps", steps]
        monkeypatch.setattr(sys, "argv", ["pretraining", *map(str, options)])
        main()
        return capsys.readouterr().err, (work / "labels-0.npz").stat().st_mtime_ns

    (_, labelled), (progress, labelled_again) = run(5), run(8)
    assert labelled == labelled_again
    assert "3/3" in progress
    written = np.load(work / "pretrained_en.npz")
    shapes = [written[name].shape for name in written if name.startswith("weight")]
    assert shapes == [weight.shape for weight in pretrained().weights]
    assert b"lanterns\n" in written["names"].tobytes()
