"""`answers.csv`: questions that staff answer themselves, with no training."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dunnock.errors import Source
from dunnock.language.numbers import NumberReader, is_number
from dunnock.language.words import words_of
from dunnock.nlu.understanding import Understanding
from dunnock.project.catalog_values import CatalogError
from dunnock.records import (
    ANSWER_INTENT,
    FAINT_ALARM,
    FALLBACK_INTENT,
    Entity,
    Frame,
    Intent,
    Parse,
    Reason,
)
from dunnock.sheets import one_line, rows

_FIT, _LEAD = 0.6, 0.1
"""How well a row must fit, and by how much better than any other."""
_UNRELATED, _SAME = 0.3, 0.85
"""The cosines at which two words start to count as alike, and count as one."""
_SMALL_WORD, _ANSWER_WORD = 0.1, 0.7
"""The weights of a function word and of a word in an answer. A rare word of a question has 1."""
_SAME_QUESTION = 0.95
_LONGEST_CELL = 1000
_log = logging.getLogger(__name__)


class AnswerSheet:
    """Matches a message to a row by word vectors, in both directions.

    A row fits if it has a similar word for each word of the message, and the message has one for
    each word of one of the row's questions. Words are weighted by IDF over the rows.
    """

    def __init__(
        self, path: Path, understanding: Understanding, language: str, urgent: Sequence[str]
    ) -> None:
        """Raises CatalogError, with file and line, for a row that cannot be right."""
        self._understanding, self._urgent = understanding, urgent
        self._tokens, words = NumberReader(language).tokens, words_of(language)
        self._small = frozenset(words.phrases("small_words"))
        self._days = " ".join(words.phrases("days", "grammar")).split()
        self._answers: list[str] = []
        asked: dict[tuple[str, ...], tuple[Source, int]] = {}
        mentions: list[dict[str, float]] = []
        for source, row in rows(path, ("answer", "question"), _LONGEST_CELL):
            if len(row["question"]) > _LONGEST_CELL or not self._keys(row["question"]):
                raise CatalogError(source, "this row's 'question' is empty or too long.")
            for question in filter(self._keys, re.split(r"[?？؟|;\n]", row["question"])):
                earlier = asked.setdefault(self._keys(question), (source, len(mentions)))[0]
                self._check(one_line(question), source, earlier)
            self._answers.append(row["answer"])
            in_answer = dict.fromkeys(self._keys(row["answer"]), _ANSWER_WORD)
            mentions.append(in_answer | dict.fromkeys(self._keys(row["question"]), 1.0))
        self._rows_with = Counter(key for row in mentions for key in row)
        self._index = {key: place for place, key in enumerate(self._rows_with)}
        self._vectors = np.array(list(map(self._vector, self._index)))
        # The words of all rows lie end to end, as do those of all questions.
        self._row_words = np.array([self._index[key] for row in mentions for key in row])
        self._row_trust = np.array([trust for row in mentions for trust in row.values()])
        self._row_starts = np.cumsum([0, *map(len, mentions)])[:-1]
        self._words = np.array([self._index[key] for keys in asked for key in keys])
        self._weights = np.concatenate(list(map(self._shares, asked)))
        self._starts = np.cumsum([0, *map(len, asked)])[:-1]
        self._first_questions = np.unique([row for _, row in asked.values()], return_index=True)[1]

    def parse(self, text: str) -> Parse:
        """A row's answer, if one row clearly fits. Otherwise what the project makes of the text."""
        parse = self._understanding.parse(text)
        if not self._may_answer(parse) or not (keys := self._keys(text)):
            return parse
        for place in range(len(keys) - 2, -1, -1):  # "wi-fi" is "wifi"
            if (joined := "".join(keys[place : place + 2])) in self._index:
                keys = (*keys[:place], joined, *keys[place + 2 :])
        cosines = np.array(list(map(self._vector, keys))) @ self._vectors.T  # [keys, vocabulary]
        for place, key in enumerate(keys):  # some words, and some languages, have no vectors
            cosines[place, [self._index[key]] if key in self._index else []] = 1
        alike = np.clip((cosines - _UNRELATED) / (_SAME - _UNRELATED), 0, 1)
        found = alike[:, self._row_words] * self._row_trust
        found = np.maximum.reduceat(found, self._row_starts, axis=1)  # [keys, rows]
        said = np.add.reduceat(alike.max(axis=0)[self._words] * self._weights, self._starts)
        said = np.maximum.reduceat(said, self._first_questions)  # [rows]
        # To leave some of a question out matters less than to add to it.
        fits = (self._shares(keys) @ found) * np.cbrt(said)
        best = fits.argmax()
        if fits[best] < max(_FIT, np.delete(fits, best).max(initial=0) + _LEAD):
            return parse
        shared = {key for key, share in zip(keys, found[:, best], strict=True) if share > 0.5}
        if fits[best] < _SAME_QUESTION and self._is_about_something_else(parse, shared):
            return parse
        intent = Intent(ANSWER_INTENT, min(fits.item(best), 1.0))
        entities = (Entity("answer", 0, 0, self._answers[best], "AnswerSheet"), *parse.entities)
        frame = Frame(ANSWER_INTENT, False, 0, len(text), entities, intent.confidence)
        ranking = parse.intent_ranking
        return Parse(text, intent, ranking, entities, (frame,), overridden_by="AnswerSheet")

    def _check(self, question: str, source: Source, earlier: Source) -> None:
        if earlier != source:
            raise CatalogError(source, f"line {earlier.line} already answers {question!r:.60}.")
        if not self._may_answer(self._understanding.parse(question)):
            cause = "may be a command or a cry for help, so it is not answered. Word it another way"
            _log.warning("%s: %r %s.", source, question, cause)

    def _may_answer(self, parse: Parse) -> bool:
        """Whether a message is surely no command, no reply and no cry for help."""
        alarm = sum(i.confidence for i in parse.intent_ranking if i.name in self._urgent)
        if alarm >= FAINT_ALARM or len(parse.frames) > 1 or parse.doubted:
            return False
        if parse.intent.name == FALLBACK_INTENT:
            return parse.reason is Reason.UNSURE
        usage = self._understanding.usage(parse)
        return usage is not None and usage.is_for_answers

    def _is_about_something_else(self, parse: Parse, shared: set[str]) -> bool:
        """Whether the message names a catalog value that the row lacks, or is a learned intent's.

        It is the intent's if all the words that it `shared` with the row are in that intent's
        examples or are names.
        """
        tokens = self._tokens(parse.text)
        matches = self._understanding.catalogs.find(tokens)
        names = [{token.key for token in tokens[match.start : match.end]} for match in matches]
        if any(map(shared.isdisjoint, names)):  # "how much does a haircut cost"
            return True
        usage = self._understanding.usage(parse)
        if usage is None or parse.intent.name == "out_of_scope":
            return False
        return all(map(usage.knows, shared.difference(self._small, *names)))  # "where is parking"

    def _keys(self, text: str) -> tuple[str, ...]:
        return tuple(token.key for token in self._tokens(text))

    def _vector(self, key: str) -> np.ndarray:
        """Monday is like Sunday, and 3 like 5, but neither will do for the other."""
        return self._understanding.word_vector(key) * (not is_number(key) and key not in self._days)

    def _shares(self, keys: Sequence[str]) -> np.ndarray:
        """[keys] Each word's weight, summing to 1: the inverse of how many rows have it."""
        inverse_counts = np.array([1 / max(self._rows_with[key], 1) for key in keys])
        is_small = np.array([key in self._small for key in keys])
        weights = np.maximum(inverse_counts * ~is_small, _SMALL_WORD)
        return weights / weights.sum()
