"""Mends the tags of a model that has had few examples, with the values that the project knows.

From five examples a tagger learns where values stand, but not every place where they can.
"""

from collections.abc import Iterator
from itertools import pairwise

from dunnock.language.grammar import NUMBER, masked, word_at
from dunnock.language.numbers import is_number
from dunnock.language.tokens import Token, touching
from dunnock.language.words import Kind
from dunnock.nlu.classifier import Mention, Reading
from dunnock.nlu.model import EntityKind
from dunnock.nlu.usage import Usage, Usages
from dunnock.nlu.values import KnownValues, Target, number_runs, tiled

_Tags = dict[range, EntityKind]


class Completion:
    """Finds the values that were missed, cut short, run together or given the wrong entity."""

    def __init__(self, values: KnownValues, usages: Usages) -> None:
        self._values, self._usages = values, usages
        self._model, self._grammar = usages.model, usages.grammar

    def mentions(self, text: str, tokens: list[Token], reading: Reading) -> list[Mention]:
        """The reading's own list, if there is nothing to mend."""
        label, keys = self._model.labels[reading.label], masked(tokens)
        tagged = {touching(tokens, m.start, m.end): m.kind for m in reading.mentions}
        tags = dict(tagged)
        for target in self._missed(text, tokens, keys, self._usages[label], tagged):
            self._put(tags, target, tokens)
        if len(tags) > 1:
            tags = {s: k for s, k in tags.items() if not self._is_surplus(tokens, s, tags, label)}
        listed = self._model.listed_entities.get(label, ())
        if listed and ("," in text or "and" in keys or "of" in keys or NUMBER in keys):
            for span, kind in sorted(tags.items(), key=lambda tag: tag[0].start):
                if kind.entity in listed:
                    items = self._items(text, tokens, Target(span.start, span.stop, kind.entity))
                    tags = {
                        s: k for s, k in tags.items() if not items[0].start <= s[-1] < span.stop
                    }
                    tags |= dict.fromkeys(items, kind)
        if tags == tagged:
            return reading.mentions
        return [Mention(kind, tokens[s[0]].start, tokens[s[-1]].end) for s, kind in tags.items()]

    def _missed(
        self, text: str, tokens: list[Token], keys: list[str], usage: Usage, tagged: _Tags
    ) -> Iterator[Target]:
        """The values that can hardly be anything else, in a sentence of this intent."""
        for target in self._values.taught(keys):
            span = range(target.start, target.stop)
            if span in tagged and tagged[span].entity == target.entity:
                continue
            is_wanted = f"<{target.entity}>" in usage.words or self._is_bare(keys, span)
            if is_wanted and {keys[index] for index in span} - {NUMBER} - self._usages.vocabulary:
                yield target
        codes = self._values.codes
        for run in number_runs(text, tokens) if codes and NUMBER in keys else ():
            start = run.start  # letters may come first: "A B zero four"
            while start and len(keys[start - 1]) == 1 and keys[start - 1].isalpha():
                start -= 1
            if self._values.has_lettered_codes and keys[start : run.start] not in (["a"], ["i"]):
                run = range(start, run.stop)
            before = word_at(keys, run.start - 1)
            placed = [entity for entity in codes if before and usage.says([before, f"<{entity}>"])]
            alone = codes if len(codes) == 1 and self._is_bare(keys, run) else []
            for entity in (self._values.introduced_by(before) or placed or alone)[:1]:
                yield Target(run.start, run.stop, entity)

    def _put(self, tags: _Tags, target: Target, tokens: list[Token]) -> None:
        """A known value takes the place of tags that hold a part of it, or little else."""
        span, kind = range(target.start, target.stop), EntityKind(target.entity)
        rivals = [other for other in tags if other.start < span.stop and span.start < other.stop]
        for other in rivals:
            entity, more = tags[other].entity, [tokens[i] for i in other if i not in span]
            is_part = len(other) - len(more) < len(span)
            # The 2 of "2 12 ounce coffees" is no digit of the size.
            may_be_meant = not is_part or (entity != target.entity and tokens[other[0]].number)
            if may_be_meant and self._values.is_known(entity, tokens[other.start : other.stop]):
                return
            if more and (self._values.is_open(entity) or not all(map(self._is_stray, more))):
                return
        for other in rivals:
            if (replaced := tags.pop(other)).entity == target.entity:
                kind = replaced  # with its role and group
        tags[span] = kind

    def _is_surplus(self, tokens: list[Token], span: range, tags: _Tags, label: str) -> bool:
        """Whether a tag is a slip: the room in "bring [2] towels", the place in "the lab, [mate]"."""
        kind, values, usage = tags[span], self._values, self._usages[label]
        following = next((k.entity for s, k in tags.items() if s.start == span.stop), None)
        if following and kind.entity in values.codes:
            mask = f"<{kind.entity}>"
            before = tokens[span.start - 1].key if span.start else ""
            is_placed = usage.says([before, mask]) or values.introduced_by(before)
            return not (is_placed or f" {mask} <" in self._usages.text)
        if values.is_open(kind.entity) or values.is_known(
            kind.entity, tokens[span.start : span.stop]
        ):
            return False
        others = (
            s
            for s, k in tags.items()
            if k == kind and s.start != span.stop and s.stop != span.start
        )
        is_list = any(token.key in ("and", "or", "then") for token in tokens)
        return not is_list and any(
            values.is_known(kind.entity, tokens[s.start : s.stop]) for s in others
        )

    def _is_stray(self, token: Token) -> bool:
        """Whether a word that was tagged along with a known value can be no part of a name."""
        key, grammar = token.key, self._grammar
        return (
            key in grammar.plain_words
            or key in self._usages.vocabulary
            or bool(grammar.marks([key]))
        )

    def _is_bare(self, keys: list[str], span: range) -> bool:
        """Whether a sentence only names something, as "no, the pharmacy please" does."""
        empty = self._grammar.small_words | self._grammar.words.correcting
        rest = [key for index, key in enumerate(keys) if index not in span and key not in empty]
        return self._grammar.is_only(rest, Kind.YES | Kind.NO)

    def _items(self, text: str, tokens: list[Token], target: Target) -> list[range]:
        """The items in words that were tagged as one, the first with its amount."""
        (start, stop, entity, _), keys = target, [token.key for token in tokens]
        values, parts = self._model.habits[entity].values, [range(start, stop)]
        if not self._values.is_known(entity, tokens[start:stop]):
            commas = [i for i in parts[0][1:] if "," in text[tokens[i - 1].end : tokens[i].start]]
            if commas:
                parts = [range(*ends) for ends in pairwise([start, *commas, stop])]
            elif word_at(keys, stop) == "and":  # speech has no commas: "milk eggs and bread"
                parts = self._known_items(tokens, target) or parts
        # Amounts are kept where the examples keep them: "a bag of rice", but not "out of rice".
        is_measured = start > 1 and keys[start - 1] == "of" and any(" of " in v for v in values)
        if is_measured and f" {keys[start - 2]} of " not in self._usages.text:
            start -= 2 + (word_at(keys, start - 3) in ("a", "an"))
        if start and tokens[start - 1].number is not None:
            start -= any(map(is_number, filter(None, values)))
        return [range(start, parts[0].stop), *parts[1:]]

    def _known_items(self, tokens: list[Token], target: Target) -> list[range]:
        start, stop, entity, _ = target
        found = self._values.find(tokens[start:stop])
        parts = tiled(
            range(start, stop),
            {start + t.start: start + t.stop for t in found if t.entity == entity},
        )
        # "Chocolate milk" is one item, where other values begin and end with those words.
        names = [name.split() for name in self._model.habits[entity].values if " " in name]
        begins = any(name[0] == tokens[start].key for name in names)
        ends = any(name[-1] == tokens[stop - 1].key for name in names)
        return [] if len(parts) == 2 and begins and ends else parts
