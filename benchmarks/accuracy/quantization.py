"""Scores each quantization of the same trainings, and prints what it loses against float32."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.accuracy.data_sets import read_folds
from benchmarks.accuracy.training import nlu_project, trained
from dunnock.bundle.modes import QUANTIZATIONS
from dunnock.evaluation.nlu import score_nlu
from dunnock.nlu.understanding import Understanding

COLUMNS = ("intent", "entity exact", "entity overlap", "MB")


def measure(folds, number, mode, work):
    train = [example for other, fold in folds.items() if other != number for example in fold]
    bundle, cost = trained(nlu_project(train), work / f"fold-{number}.bundle", mode)
    scores = score_nlu(Understanding(bundle).parse, folds[number])
    shares = scores.intent_accuracy, scores.entity_f1, scores.entity_f1_overlap
    return *(100 * share for share in shares), cost["bundle_mb"]


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy.quantization", None, __doc__)
    parser.add_argument("data", type=Path, help="the folder that holds a folder per data set")
    parser.add_argument("--folds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--work", type=Path, default=Path("benchmarks/work/accuracy"))
    options = parser.parse_args()
    folds = read_folds(options.data / "nlu_benchmark")
    results = {}  # [folds, columns]
    for mode in QUANTIZATIONS:
        results[mode] = np.array([measure(folds, n, mode, options.work) for n in options.folds])
        print(mode)
        for name, values, base in zip(COLUMNS, results[mode].T, results["float32"].T, strict=True):
            change = (values - base).round(2)
            print(f"  {name:15}{values.mean():7.3f}{change.mean():+7.2f}  by fold: {change}")


if __name__ == "__main__":
    main()
