"""Reads the record of rejected sentences, so that they can be labelled as NLU data."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dunnock.errors import DunnockError, Problem, Source
from dunnock.hosting.rejected import MAX_KIB
from dunnock.project.formats.writing import marked_up
from dunnock.records import Reason


@dataclass(slots=True)
class Sentence:
    """A rejected sentence, with the entities that the model found marked in it."""

    example: str
    guesses: tuple[str, ...]
    reason: Reason
    count: int = 1


def read_rejected(path: Path) -> tuple[list[Sentence], list[Problem]]:
    """Each sentence once, the most frequent first, and the lines that could not be read."""
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        text = file.read(MAX_KIB * 1024 + 1)
    if len(text) > MAX_KIB * 1024:
        raise DunnockError(f"{path} is over {MAX_KIB >> 10} MiB, so it is no such record.")
    sentences: dict[str, Sentence] = {}
    problems = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            line.encode()
            words, sentence = _sentence(json.loads(line))
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
            cause = "is not UTF-8" if isinstance(error, UnicodeError) else "is no whole record"
            message = f"This line {cause}, and is left out."
            problems.append(Problem(Source(str(path), number), message, is_error=False))
            continue
        if (known := sentences.setdefault(words, sentence)) is not sentence:
            known.count += 1
    if problems and not sentences:
        raise DunnockError(
            f"{path} is no record of rejected sentences: it needs one JSON object on each line, "
            "in UTF-8."
        )
    return sorted(sentences.values(), key=lambda sentence: -sentence.count), problems


def _sentence(record: dict[str, Any]) -> tuple[str, Sentence]:
    text, marks, end = record["text"], [], 0
    for entity in sorted(record.get("entities") or (), key=lambda entity: entity["start"]):
        if end <= entity["start"] < entity["end"] <= len(text):  # markup cannot overlap
            marks.append(entity)
            end = entity["end"]
    words = " ".join(text.casefold().strip(" .?!").split())
    guesses = record.get("guesses") or []
    if not words or not isinstance(guesses, list):
        raise ValueError
    reason = Reason(record.get("reason") or Reason.UNSURE)
    return words, Sentence(marked_up(text, marks), tuple(map(str, guesses)), reason)
