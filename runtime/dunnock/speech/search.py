"""Beam search over Moonshine's tokens, with the project's model added to its scores."""

import heapq
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dunnock.speech.moonshine import END, START, Decoder
from dunnock.speech.spelling import fold, spoken_length
from dunnock.speech.steering import Context, Steering

_BEAM = 8
_BEAM_NATS = 11.0
"""A hypothesis this far behind the best is dropped, so clear speech needs few rows."""
_END_NATS = 2.5
"""A transcript may end only where Moonshine nearly would."""
_FINISH_NATS = 6.0
"""How far a hypothesis may trail a finished one and still be expected to overtake it."""
_LENGTH_SLACK, _LENGTH_COST = 2, 0.5
"""In letters, and nats a letter. Steering may change words, but pays to add or drop them."""
_EXTRA_TOKENS = 8
"""How far the search may run past the end of the unsteered transcript."""

_folded = lru_cache(maxsize=4096)(fold)


class Candidate(NamedTuple):
    """A whole transcript."""

    text: str
    tokens: int
    acoustic: float
    """Moonshine's own log-probability."""
    score: float


class _Hypothesis(NamedTuple):
    score: float
    acoustic: float
    tokens: tuple[int, ...]
    context: Context
    letters: str
    """The last word, which more tokens may lengthen."""
    row: int
    """The decoder's row for all the tokens but the last."""


class Search:
    """Decodes one recording. The unsteered transcript rides along in the same batch."""

    def __init__(self, decoder: Decoder, pieces: Sequence[str], steering: Steering) -> None:
        self._decoder, self._pieces, self._steering = decoder, pieces, steering
        self._best_scores: dict[tuple[Context, str], float] = {}

    def run(self, context: Context, max_tokens: int) -> tuple[Candidate | None, Candidate]:
        """The best steered transcript, if any came to an end, and the unsteered one."""
        plain = _Hypothesis(0.0, 0.0, (START,), context, "", 0)
        beam, plain_ended = [plain], False
        finished: list[Candidate] = []
        for step in range(max_tokens):
            unfinished = beam if plain_ended else [*beam, plain]
            if not unfinished or step > len(plain.tokens) + _EXTRA_TOKENS:
                break
            parents = {hypothesis.tokens: hypothesis.row for hypothesis in unfinished}
            scores, likeliest = self._decoder.step([*parents.values()], [t[-1] for t in parents])
            if not plain_ended:
                row = list(parents).index(plain.tokens)
                first, second = likeliest[row, :2].tolist()
                # In noise Moonshine sometimes gives up at once on speech that it can hear.
                token = second if first == END and step == 0 else first
                plain = self._grow(plain, row, token, float(scores[row, token]))
                plain_ended = token == END or _is_looping(plain.tokens)
            for row, old in enumerate(beam):
                ending = float(scores[row, END])
                has_words = old.letters or old.context is not context
                if has_words and ending >= scores[row, likeliest[row, 0]] - _END_NATS:
                    finished.append(self._finish(self._grow(old, row, END, ending)))
            floor = max((done.score for done in finished), default=-math.inf) - _FINISH_NATS
            beam = self._extend(beam, scores, likeliest, floor)
        unsteered = self._finish(plain)
        if plain.tokens[-1] != END:
            return max(finished, key=lambda done: done.score, default=None), unsteered
        length = spoken_length(unsteered.text)

        def merit(done: Candidate) -> float:
            excess = abs(spoken_length(done.text) - length) - _LENGTH_SLACK
            return done.score - _LENGTH_COST * max(0, excess)

        return max([*finished, unsteered], key=merit), unsteered

    def _extend(
        self, beam: list[_Hypothesis], scores: np.ndarray, likeliest: np.ndarray, floor: float
    ) -> list[_Hypothesis]:
        """The best hypotheses that are one token longer and score above `floor`."""
        # Spellings that differ in case or punctuation alone share a place in the beam.
        found: dict[tuple[Context, str], _Hypothesis] = {}
        leaders = [-math.inf] * _BEAM
        for row, old in enumerate(beam):
            tokens = likeliest[row]
            for token, cost in zip(tokens.tolist(), scores[row, tokens].tolist(), strict=True):
                piece = self._pieces[token]
                if not piece or old.score + cost + self._steering.most_gained(piece) < floor:
                    continue
                new = self._grow(old, row, token, cost)
                key = (new.context, new.letters)
                if new.score < floor or (key in found and new.score <= found[key].score):
                    continue
                adds_letters = new.letters and _folded(piece)
                if adds_letters and new.score <= self._best_scores.get(key, -math.inf):
                    continue  # an earlier step reached the same words with fewer tokens
                if key not in found:
                    heapq.heappushpop(leaders, new.score)
                floor = max(floor, leaders[0], new.score - _BEAM_NATS)
                found[key] = new
        best = heapq.nlargest(_BEAM, found.values(), key=lambda new: new.score)
        kept = [new for new in best if new.score >= floor]
        self._best_scores.update(((new.context, new.letters), new.score) for new in kept)
        return kept

    def _grow(self, old: _Hypothesis, row: int, token: int, log_probability: float) -> _Hypothesis:
        context, letters = old.context, old.letters
        piece = " " if token == END else _folded(self._pieces[token])
        if letters and piece and letters[-1].isdecimal() != piece[0].isdecimal():
            piece = " " + piece
        *words, letters = (letters + piece).split(" ")
        for word in filter(None, words):
            context = self._steering.after(context, word)
        acoustic = old.acoustic + log_probability
        score = acoustic + self._steering.score(context, letters)
        return _Hypothesis(score, acoustic, (*old.tokens, token), context, letters, row)

    def _finish(self, ended: _Hypothesis) -> Candidate:
        text = "".join(self._pieces[token] for token in ended.tokens).strip()
        score = ended.acoustic + self._steering.final_score(ended.context)
        return Candidate(self._steering.respell(text), len(ended.tokens) - 1, ended.acoustic, score)


def _is_looping(tokens: tuple[int, ...]) -> bool:
    """Whether the last twelve tokens merely repeat earlier ones."""
    periods = range(1, len(tokens) - 12)
    return any(tokens[-12:] == tokens[-12 - period : -period] for period in periods)
