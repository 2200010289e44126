"""Trains on public NLU data sets with default settings, and prints the scores.

Trained bundles are kept in the work folder. Delete it after a change to training.
"""

import argparse
import json
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.accuracy.data_sets import read_folds, read_lines
from benchmarks.accuracy.training import nlu_project, trained
from dunnock.evaluation.nlu import score_nlu
from dunnock.nlu.understanding import Understanding
from dunnock.records import FALLBACK_INTENT

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
OUT_OF_SCOPE = "oos"


def measure(options, name, train, test, language="en"):
    pipeline = {"word_vectors": ENCODER} if options.word_vectors else {}
    name += "-vectors" * options.word_vectors
    project = nlu_project(train, language, **pipeline)
    bundle, cost = trained(project, options.work / f"{name}.bundle")
    understanding = Understanding(bundle)
    parses = {example.text: understanding.parse(example.text) for example in test}
    in_scope = [example for example in test if example.intent != OUT_OF_SCOPE]
    outside = [parses[example.text] for example in test if example.intent == OUT_OF_SCOPE]
    scores = score_nlu(parses.get, in_scope)
    row = {
        "intent": scores.intent_accuracy,
        "right_and_accepted": mean(parses[e.text].intent.name == e.intent for e in in_scope),
        "rejected": scores.rejected,
        "calibration_error": calibration_error(in_scope, parses),
    }
    if scores.entities:
        row |= {"entity_exact": scores.entity_f1, "entity_overlap": scores.entity_f1_overlap}
    if outside:
        row["out_of_scope_recall"] = mean(p.intent.name == FALLBACK_INTENT for p in outside)
    return show(name, {key: 100 * value for key, value in row.items()} | cost)


def calibration_error(examples, parses):
    """The mean gap between confidence and accuracy, over ten bands of confidence."""
    best = [
        (parses[e.text].intent_ranking[0], e) for e in examples if parses[e.text].intent_ranking
    ]
    confidence = np.array([intent.confidence for intent, _ in best])
    right = np.array([intent.name == example.intent for intent, example in best])
    bands = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bands, confidence - right)).sum() / len(best))


def show(name, row):
    print(
        json.dumps({"set": name} | {key: round(value, 2) for key, value in row.items()}), flush=True
    )
    return row


def nlu_benchmark(options):
    folds = read_folds(options.data / "nlu_benchmark")
    rows = []
    for number in options.folds:
        train = [example for other, fold in folds.items() if other != number for example in fold]
        rows.append(measure(options, f"fold-{number}", train, folds[number]))
    show(f"mean of {len(rows)} folds", {key: mean(row[key] for row in rows) for key in rows[0]})


def split(folder, train="train", language="en"):
    def run(options):
        path = options.data / folder
        examples = [e for e in read_lines(path / f"{train}.jsonl") if e.intent != OUT_OF_SCOPE]
        measure(
            options, folder.replace("/", "-"), examples, read_lines(path / "test.jsonl"), language
        )

    return run


SETS = {
    "nlu-benchmark": nlu_benchmark,
    "hwu64": split("hwu64", "train_10shot"),
    "snips": split("snips"),
    "atis": split("atis"),
    "clinc150": split("clinc150"),
    **{f"xsid-{code}": split(f"xsid/{code}", "dev", code) for code in ("de", "it", "ar", "zh")},
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds a folder per data set")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--folds", nargs="+", type=int, default=range(1, 11))
    parser.add_argument("--word-vectors", action="store_true", help=f"distil them from {ENCODER}")
    parser.add_argument("--work", type=Path, default=Path("benchmarks/work/accuracy"))
    options = parser.parse_args()
    for name in options.sets:
        SETS[name](options)


if __name__ == "__main__":
    main()
