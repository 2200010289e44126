"""Reads the public NLU data sets."""

import csv
import json
import re
import tarfile
from collections import defaultdict
from pathlib import Path
from random import Random

from dunnock.project.reader import read_project
from dunnock.schema.nlu_data import Annotation, Example

_MARK = re.compile(r"\[\s*(\w+)\s*:\s*([^\]]*?)\s*\]")
_FOLD_FILE = re.compile(r"autoGeneFromRealAnno/.*/KFold_(\d+)/testset/csv/[^/]+\.csv$")


def read_lines(path):
    """The examples of a JSON Lines file."""
    with path.open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    return [
        Example(
            row["text"],
            row["intent"],
            tuple(Annotation(e["entity"], e["start"], e["end"]) for e in row.get("entities", ())),
        )
        for row in rows
    ]


def sample(examples, shots, seed=0):
    """This many examples of each intent."""
    by_intent = defaultdict(list)
    for example in Random(seed).sample(examples, len(examples)):
        by_intent[example.intent].append(example)
    return [example for intent in sorted(by_intent) for example in by_intent[intent][:shots]]


def read_frames(path):
    """The examples of a JSON Lines file with `frames`, read as `dunnock train` reads them."""
    return list(read_project(path).nlu.examples)


def read_huric(path):
    """HuRIC's test folds, by number."""
    with path.open(encoding="utf-8") as file:
        numbers = [json.loads(line)["fold"] for line in file]
    folds = defaultdict(list)
    for number, example in zip(numbers, read_frames(path), strict=True):
        folds[number].append(example)
    return dict(sorted(folds.items()))


def read_folds(folder):
    """The NLU benchmark's test folds, by number. Fold k trains on all the others.

    `folder` is a checkout of github.com/xliuhw/NLU-Evaluation-Data, or holds a tar of one.
    """
    folds = defaultdict(list)
    for name, text in sorted(_fold_files(Path(folder))):
        for row in csv.DictReader(text.splitlines(), delimiter=";"):
            intent = f"{row['scenario']}_{row['intent']}"
            folds[int(_FOLD_FILE.search(name)[1])].append(
                _example(row["answer_annotation"], intent)
            )
    if not folds:
        raise SystemExit(f"{folder} holds no CrossValidation/autoGeneFromRealAnno folds.")
    return dict(sorted(folds.items()))


def _fold_files(folder):
    paths = [path for path in folder.rglob("*.csv") if _FOLD_FILE.search(path.as_posix())]
    if paths:
        return [(path.as_posix(), path.read_text("utf-8")) for path in paths]
    files = []
    for path in folder.glob("*.tar.gz"):
        with tarfile.open(path) as archive:
            members = [member for member in archive if _FOLD_FILE.search(member.name)]
            files += [(m.name, archive.extractfile(m).read().decode()) for m in members]
    return files


def _example(annotated, intent):
    """From `wake me at [time : six]`."""
    text, marks, position = "", [], 0
    for match in _MARK.finditer(annotated):
        text += annotated[position : match.start()]
        marks.append(Annotation(match[1], len(text), len(text) + len(match[2])))
        text, position = text + match[2], match.end()
    return Example(text + annotated[position:], intent, tuple(marks))
