"""Beam search over Moonshine's tokens, with the project's model added to its scores."""

import heapq
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dunnock.speech.biasing.scorer import BiasModel, BiasState
from dunnock.speech.biasing.spelling import NUMBER, fold, spoken_length, symbols
from dunnock.speech.moonshine.network import END, START, Decoder

_BEAM = 6
_BEAM_NATS = 8.0
"""A hypothesis this far behind the best is dropped, so clear speech needs few rows."""
_PROPOSALS = 40
"""How many of Moonshine's likeliest next tokens are scored for each hypothesis."""
_MOST_GAINED = 6.0
"""Biasing is not expected to raise a score by more with one token."""
_END_NATS = 2.5
"""A transcript may end only where Moonshine nearly would."""
_FINISH_NATS = 4.0
"""How far a hypothesis may trail a finished one and still be expected to overtake it."""
_TOKENS_PER_SECOND, _EXTRA_TOKENS = 8, 8
"""How far the search may run past the end of the unbiased transcript."""
_SLOW_LETTERS_PER_SECOND = 7

_folded = lru_cache(maxsize=4096)(fold)


class Ending(NamedTuple):
    """A whole transcript."""

    text: str
    tokens: int
    acoustic: float
    """Moonshine's own log-probability."""
    bias: float
    """The score of the project's language model."""
    chance_of_end: float
    unknown_words: int
    """How many of its words the project never uses."""
    rare_words: int
    """How many of those are not everyday English either."""


class _Hypothesis(NamedTuple):
    score: float
    acoustic: float
    tokens: tuple[int, ...]
    context: BiasState
    letters: str
    """The last word, which more tokens may lengthen."""
    row: int
    """The decoder's row for all the tokens but the last."""


class Search:
    """Decodes one recording. The unbiased transcript is decoded greedily in the same batch."""

    def __init__(self, decoder: Decoder, pieces: Sequence[str], bias: BiasModel) -> None:
        self._decoder, self._pieces, self._bias = decoder, pieces, bias
        self._best_scores: dict[tuple[BiasState, str], float] = {}

    def run(self, context: BiasState, seconds: float, given: Sequence[int] = ()) -> list[Ending]:
        """The unbiased transcript, then the biased ones. All leave out the `given` tokens."""
        opening = (START, *given)
        for token in opening[:-1]:
            self._decoder.step([0], [token])
        plain = _Hypothesis(0.0, 0.0, opening[-1:], context, "", 0)
        beam, plain_ended = [plain], False
        finished: list[Ending] = []
        floor = -math.inf
        for step in range(round(seconds * _TOKENS_PER_SECOND) + _EXTRA_TOKENS):
            unfinished = beam if plain_ended else [*beam, plain]
            if not unfinished or step > len(plain.tokens) + _EXTRA_TOKENS:
                break
            parents = {hypothesis.tokens: hypothesis.row for hypothesis in unfinished}
            scores = self._decoder.step([*parents.values()], [t[-1] for t in parents])
            if not plain_ended:
                row = list(parents).index(plain.tokens)
                # In noise Moonshine sometimes gives up at once on speech that it can hear.
                first = END if step or given else END + 1
                token = first + int(scores[row, first:].argmax())
                plain = self._grow(plain, row, token, float(scores[row, token]))
                plain_ended = token == END or _is_looping(plain.tokens)
            for row, old in enumerate(beam):
                ending = float(scores[row, END])
                has_words = old.letters or old.context is not context
                if has_words and ending >= scores[row].max() - _END_NATS:
                    done = self._finish(self._grow(old, row, END, ending), context)
                    finished.append(done)
                    merit = done.acoustic + done.bias - shortfall(done.text, seconds)
                    floor = max(floor, merit - _FINISH_NATS)
            beam = self._extend(beam, scores, floor)
        return [self._finish(plain, context), *finished]

    def _extend(
        self, beam: list[_Hypothesis], scores: np.ndarray, floor: float
    ) -> list[_Hypothesis]:
        """The best hypotheses that are one token longer and score above `floor`."""
        # Spellings that differ in case or punctuation alone share a place in the beam.
        found: dict[tuple[BiasState, str], _Hypothesis] = {}
        leaders = [-math.inf] * _BEAM
        for row, old in enumerate(beam):
            for token, cost in self._proposals(scores[row], floor - old.score - _MOST_GAINED):
                if old.score + cost + _MOST_GAINED < floor:
                    break
                key = context, letters = self._spelt(old, token)
                acoustic = old.acoustic + cost
                score = acoustic + self._bias.score(context, letters)
                if score < floor or (key in found and score <= found[key].score):
                    continue
                adds_letters = letters and _folded(self._pieces[token])
                if adds_letters and score <= self._best_scores.get(key, -math.inf):
                    continue  # an earlier step reached the same words with fewer tokens
                if key not in found:
                    heapq.heappushpop(leaders, score)
                floor = max(floor, leaders[0], score - _BEAM_NATS)
                found[key] = _Hypothesis(score, acoustic, (*old.tokens, token), *key, row)
        best = heapq.nlargest(_BEAM, found.values(), key=lambda new: new.score)
        kept = [new for new in best if new.score >= floor]
        self._best_scores.update(((new.context, new.letters), new.score) for new in kept)
        return kept

    def _proposals(self, scores: np.ndarray, least: float) -> Iterator[tuple[int, float]]:
        """The likeliest tokens with their log-probabilities, best first, one for each spelling."""
        tokens = np.flatnonzero(scores > max(least, -_BEAM_NATS - _MOST_GAINED))
        if len(tokens) > _PROPOSALS:
            tokens = tokens[np.argpartition(scores[tokens], -_PROPOSALS)[-_PROPOSALS:]]
        spellings = set()
        for cost, token in sorted(zip(scores[tokens].tolist(), tokens.tolist(), strict=True))[::-1]:
            if token > END and (spelling := _folded(self._pieces[token])) not in spellings:
                spellings.add(spelling)
                yield token, cost

    def _spelt(self, old: _Hypothesis, token: int) -> tuple[BiasState, str]:
        """The complete words and the last one's letters, after one more token."""
        context, letters = old.context, old.letters
        piece = " " if token == END else _folded(self._pieces[token])
        if letters and piece and letters[-1].isdecimal() != piece[0].isdecimal():
            piece = " " + piece
        *words, letters = (letters + piece).split(" ")
        for word in words:
            if word:
                context = context.following.get(word) or self._bias.after(context, word)
        return context, letters

    def _grow(self, old: _Hypothesis, row: int, token: int, cost: float) -> _Hypothesis:
        acoustic, words = old.acoustic + cost, self._spelt(old, token)
        score = acoustic + self._bias.score(*words)
        return _Hypothesis(score, acoustic, (*old.tokens, token), *words, row)

    def _finish(self, ended: _Hypothesis, context: BiasState) -> Ending:
        """`context` is the one before the first word."""
        written = "".join(self._pieces[token] for token in ended.tokens[1:])
        text, bias = _said_once(written.lstrip(" ,.!?")), self._bias
        for word in fold(text).split():
            context = bias.after(context, word)
        return Ending(
            bias.respell(text),
            len(ended.tokens) - 1,
            ended.acoustic,
            bias.final_score(context),
            bias.chance_of_end(context),
            *bias.count_unknown(text),
        )


def _said_once(text: str) -> str:
    """Collapse "Stop. Stop. Stop.", which Moonshine often writes for one. Digits may repeat."""
    written = text.split()
    words = [fold(word).strip() for word in written]
    for period in range(1, len(words) // 2 + 1):
        again = " ".join(words[:period] * len(words))
        if again.startswith(" ".join(words)) and set(symbols(again)) != {NUMBER}:
            return " ".join(written[:period])
    return text.strip()


def shortfall(text: str, seconds: float) -> float:
    """How many letters a text lacks to fill the time even of slow speech.

    In a room, Moonshine is apt to write "Yeah" for a whole sentence.
    """
    return max(0.0, _SLOW_LETTERS_PER_SECOND * seconds - spoken_length(text))


def _is_looping(tokens: tuple[int, ...]) -> bool:
    """Whether the last twelve tokens merely repeat earlier ones."""
    periods = range(1, len(tokens) - 12)
    return any(tokens[-12:] == tokens[-12 - period : -period] for period in periods)
