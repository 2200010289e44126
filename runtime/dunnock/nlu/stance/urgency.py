"""Stops and alarms: a needless one costs less than a missed one, so they need less proof."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from dunnock.language.grammar import NEGATING, Mark, Sign, is_gerund, word_at
from dunnock.language.tokens import Token
from dunnock.nlu.models.classifier import Reading
from dunnock.nlu.stance.phrasing import Phrasing
from dunnock.nlu.stance.usage import Usages
from dunnock.records import Doubt, Intent, Reason

URGENT_CONFIDENCE = 0.35


class Urgency:
    """Finds the project's stop intent and its urgent intents in a reading."""

    def __init__(self, usages: Usages) -> None:
        self._usages, self._model, self._grammar = usages, usages.model, usages.grammar
        urgent = self._model.urgent_intents
        self._urgent = [i for i, name in enumerate(self._model.intents) if name in urgent]

    def as_stop(self, keys: list[str], reading: Reading) -> Reading | None:
        """A certain stop, for "please stop now" and for "stop following me" read as `follow`."""
        words, labels = self._grammar.words, self._model.labels
        if self._grammar.stop_openers.isdisjoint(keys) or not self._usages.stop_label:
            return None
        ends_a_deed = keys[0] in words.stop and is_gerund(word_at(keys, 1))
        is_taught = keys[0] in self._usages[labels[reading.label]].words  # "stop playing"
        if not (words.is_plain_stop(keys) or (ends_a_deed and not is_taught)):
            return None
        stop = labels.index(self._usages.stop_label)
        chances = (np.arange(len(labels)) == stop).astype(float)
        return reading._replace(probabilities=chances, label=stop)

    def alarm(self, reading: Reading) -> tuple[int, Intent] | None:
        """The likeliest urgent label and its intent, if all of them together are likely enough."""
        if not self._urgent:
            return None
        chances = reading.probabilities.take(self._urgent)
        if (total := min(float(chances.sum()), 1.0)) < URGENT_CONFIDENCE:
            return None
        index = self._urgent[chances.argmax()]
        return index, Intent(self._model.intents[index], total)

    def is_called_off(self, said: Phrasing, read: Callable[[list[Token]], Reading]) -> bool:
        """Whether an alarm is denied, and the other words are no alarm by themselves.

        They are one in "he isn't choking, he's having a fit".
        """
        cleared = {index for span in _all_clears(said) for index in span}
        rest = [index for index in range(len(said.tokens)) if index not in cleared]
        if not cleared or sum(not said.signs[index] for index in rest) < 2:
            return bool(cleared)
        return not self.alarm(read([said.tokens[index] for index in rest]))


def alarm_doubts(said: Phrasing) -> tuple[Doubt, ...]:
    """An alarm is doubted only where it is plainly imagined, or long past and over."""
    is_imagined = said.signs[0] is Sign.SUPPOSING
    is_over = Sign.LONG_AGO in said.signs and said.grammar.present.isdisjoint(said.keys)
    if said.opening is not None or not (is_imagined or is_over):
        return ()
    start, end = said.tokens[0].start, said.tokens[-1].end
    reason = Reason.QUESTION if is_imagined else Reason.STATEMENT
    return (Doubt(reason, start, end, said.text[start:end]),)


def _all_clears(said: Phrasing) -> Iterator[range]:
    """The words that call an alarm off: "don't call an ambulance", "he isn't hurt", "no fire"."""
    keys, grammar = said.keys, said.grammar
    # Only right before the harm: "oh no he's bleeding" denies nothing.
    pairs = enumerate(pairwise(keys))
    noes = (i for i, (key, after) in pairs if key in grammar.noes and after in grammar.harms)
    for mark in (*said.marks, *(Mark(Sign.DENIAL, i, i + 1) for i in noes)):
        first, clause, scope = keys[mark.start], said.clauses[mark.start], grammar.scope(keys, mark)
        # "It won't stop bleeding" is no all-clear, nor is "I don't want him to get hurt".
        is_plight = first in grammar.inabilities or first in grammar.stop_openers
        if mark.sign not in NEGATING or is_plight or not scope or scope[0] not in clause:
            continue
        index, harms = scope[0], [place for place in scope if keys[place] in grammar.harms]
        is_order = first not in grammar.nobodies  # "nobody will help"
        is_order &= keys[index] in grammar.summoning and not grammar.is_statement(keys, mark)
        # "Don't get hurt" calls nothing off, but "don't call emergency services" does.
        if index in harms or (is_order and (index + 1 not in harms or index + 2 in scope)):
            its_object = range(index + 1, min(index + 3, clause.stop))
            stop = next((i for i in its_object if said.signs[i]), its_object.stop)
            yield range(mark.start, stop)
