"""Fits the weights in `dunnock.nlu.splitting.cut_scores`, on development data, and prints them.

A cut is right where two sentences were joined, and wrong at any connector or stray comma within
one. It shares its trainings with the benchmark's nlu-benchmark, snips and atis sets.
"""

import argparse
import random
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.accuracy.data_sets import read_folds, read_lines
from benchmarks.accuracy.joined import joined_pairs, understood, with_stray_comma
from benchmarks.accuracy.training import nlu_project, trained
from dunnock.bundle.archive import Bundle
from dunnock.hosting.locating import locate
from dunnock.nlu.splitting import cut_scores
from dunnock.nlu.understanding import Understanding
from dunnock.project.reader import read_tests
from dunnock.schema.domain import Domain

JOINTS = (" and ", ", ", " and then ", " and ", ", ", " also ")
WRONG_CUT_COST = {"AT_WORDS": 6, "AT_PUNCTUATION": 6}
"""People join commands far less often than this data does."""


def labelled_cuts(understanding, examples, pairs):
    """The evidence on each cut that no rule decides, and whether the cut is right."""
    chooser = random.Random(0)
    texts = [(e.text, None) for e in examples]
    texts += [(with_stray_comma(e.text, chooser), None) for e in examples]
    clear = understood(understanding, examples)
    # Commands to a robot are shorter than most of these.
    short = sorted(clear, key=lambda example: len(example.text.split()))[: len(clear) // 4]
    joined = [*joined_pairs(clear, pairs, JOINTS), *joined_pairs(short, pairs // 3, JOINTS)]
    joined = [row for row in joined if row[1][0].intent != row[1][1].intent]
    # Saying one intent twice makes two commands only where each has a value of its own.
    for intent in sorted({e.intent for e in clear}):
        if len(alike := [e for e in clear if e.intent == intent and e.entities]) > 1:
            joined += joined_pairs(alike, round(0.2 * pairs * len(alike) / len(clear)), JOINTS)
    texts += [(text, len(first.text.rstrip(".?!, "))) for text, (first, _), _ in joined]
    for text, joint in texts:
        for cut in understanding.possible_cuts(text):
            if not cut.verdict and (joint is None or cut.left.end <= joint < cut.right.start):
                yield cut.evidence, joint is not None


def fitted(rows, name):
    """The weights for cuts at words, or at punctuation."""
    rows = [row for row in rows if row[0].punctuation == (name == "AT_PUNCTUATION")]
    evidence, right = (np.array(column, float) for column in zip(*rows, strict=True))
    model = LogisticRegression(
        C=1, fit_intercept=False, class_weight={0: WRONG_CUT_COST[name], 1: 1}, max_iter=1000
    )
    return cut_scores.Evidence(*model.fit(evidence, right).coef_[0].round(1).tolist())


def home_examples():
    return list(read_tests([locate("home")[1] / "tests/test_nlu.yml"], Domain()).examples)


def sources(data, work):
    """Bundles of several sizes, each with sentences that it never saw and a number of pairs."""
    folds = read_folds(data / "nlu_benchmark")
    intents = sorted({example.intent for example in folds[1]})[::4]
    few = [e for intent in intents for e in [e for e in folds[3] if e.intent == intent][:10]]
    small, _ = trained(nlu_project(few), work / "cuts-small.bundle")
    yield small, [example for example in folds[1] + folds[2] if example.intent in intents], 500
    for number in (1, 2):
        train = [example for other, fold in folds.items() if other != number for example in fold]
        yield trained(nlu_project(train), work / f"fold-{number}.bundle")[0], folds[number], 300
    for name, pairs in (("snips", 600), ("atis", 100)):
        train, dev = (read_lines(data / name / f"{part}.jsonl") for part in ("train", "dev"))
        yield trained(nlu_project(train), work / f"{name}-train.bundle")[0], dev, pairs
    yield Bundle.open(locate("home")[0]), home_examples(), 500


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds a folder per data set")
    parser.add_argument("--work", type=Path, default=Path("benchmarks/work/accuracy"))
    options = parser.parse_args()
    rows = [
        row
        for bundle, examples, pairs in sources(options.data, options.work)
        for row in labelled_cuts(Understanding(bundle), examples, pairs)
    ]
    for name in WRONG_CUT_COST:
        print(name, "=", fitted(rows, name))


if __name__ == "__main__":
    main()
