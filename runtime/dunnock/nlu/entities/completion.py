"""Mends the tags of a model that has had few examples, with the values that the project knows.

From five examples a tagger learns where values stand, but not every place where they can.
"""

from collections.abc import Iterator
from itertools import pairwise

from dunnock.language.grammar import NUMBER, Sign, masked, word_at
from dunnock.language.numbers import is_number
from dunnock.language.tokens import Token, touching
from dunnock.language.words import Kind
from dunnock.nlu.entities.values import KnownValues, ValueSpan, tiled
from dunnock.nlu.model import EntityKind
from dunnock.nlu.models.classifier import Mention, Reading
from dunnock.nlu.stance.usage import Usage

_Tags = dict[range, EntityKind]
_LAST_HOUR = 24
_UNREMARKABLE = (Kind.OTHER, Kind.PADDING)


class Completion:
    """Finds the values that were missed, cut short, run together or given the wrong entity."""

    def __init__(self, values: KnownValues) -> None:
        self._values, self._usages = values, values.usages
        self._model, self._grammar = values.usages.model, values.usages.grammar

    def mentions(self, text: str, tokens: list[Token], reading: Reading) -> list[Mention]:
        """The reading's own list, if there is nothing to mend."""
        label, keys = self._model.labels[reading.label], masked(tokens)
        tagged = {touching(tokens, m.start, m.end): m.kind for m in reading.mentions}
        usage = self._usages[label]
        if self._is_complete(keys, tagged, usage):
            return reading.mentions
        tags = self._without_stock_phrases(tagged, tokens) if tagged else {}
        missed = list(self._missed(text, tokens, keys, usage, tags))
        if not (tagged or missed) or _is_rearranged(tokens):
            return reading.mentions
        for value in missed:
            self._put(tags, value, tokens, usage)
        if NUMBER in keys:
            tags = self._without_clock_times(tags, tokens, usage)
        tags = self._joined(tags, text, tokens)
        if len(tags) > 1:
            is_list = any(token.key in self._grammar.listing for token in tokens)
            tags = {s: k for s, k in tags.items() if not self._is_slip(tokens, s, tags, is_list)}
        listed = self._model.listed_entities.get(label, ())
        for span, kind in sorted(tags.items(), key=lambda tag: tag[0].start):
            is_measured = "of" in keys[span.start : span.stop]  # "a bag of rice"
            is_measured = is_measured and not self._values.is_open(kind.entity)
            is_item = is_measured or kind.entity in listed
            if is_item and (items := self._items(text, tokens, span, kind.entity)):
                covered = range(items[0].start, span.stop)
                tags = {s: k for s, k in tags.items() if s[-1] not in covered}
                tags |= dict.fromkeys(items, kind)
        if tags == tagged:
            return reading.mentions
        return [Mention(kind, tokens[s[0]].start, tokens[s[-1]].end) for s, kind in tags.items()]

    def _is_complete(self, keys: list[str], tagged: _Tags, usage: Usage) -> bool:
        """A shortcut for most commands: known values, among the intent's own words."""
        rest = list(keys)
        for span, kind in tagged.items():
            if " ".join(keys[span.start : span.stop]) not in self._values.spellings(kind.entity):
                return False
            rest[span.start : span.stop] = [f"<{kind.entity}>"] * len(span)
        has_amount = ("of" in rest or NUMBER in rest) and (tagged or self._values.codes)
        return not has_amount and usage.words.issuperset(rest)

    def _missed(
        self, text: str, tokens: list[Token], keys: list[str], usage: Usage, tagged: _Tags
    ) -> Iterator[ValueSpan]:
        """The values that can hardly be anything else, in a sentence of this intent."""
        for value in self._values.taught(keys):
            span = value.span
            if span in tagged and tagged[span].entity == value.entity:
                continue
            is_wanted = f"<{value.entity}>" in usage.words or self._is_bare(keys, span)
            if is_wanted and {keys[index] for index in span} - {NUMBER} - self._usages.vocabulary:
                yield value
        codes = self._values.codes
        for run in self._values.code_runs(text, tokens) if codes and NUMBER in keys else ():
            letters = run.start  # "A B zero four"
            while letters and len(keys[letters - 1]) == 1 and keys[letters - 1].isalpha():
                letters -= 1
            if run.start - letters > 1:
                run = range(letters, run.stop)
            before = word_at(keys, run.start - 1)
            placed = [entity for entity in codes if before and usage.says([before, f"<{entity}>"])]
            words = tokens[run.start : run.stop]
            fitting = codes if len(codes) == 1 else self._values.as_long_as(words)
            alone = fitting if len(fitting) == 1 and self._is_bare(keys, run) else []
            for entity in (self._values.introduced_by(before) or placed or alone)[:1]:
                yield ValueSpan(run.start, run.stop, entity)

    def _put(self, tags: _Tags, value: ValueSpan, tokens: list[Token], usage: Usage) -> None:
        """A known value takes the place of tags that hold a part of it, or little else."""
        span, kind = value.span, EntityKind(value.entity)
        rivals = [other for other in tags if other.start < span.stop and span.start < other.stop]
        for other in rivals:
            entity, more = tags[other].entity, [tokens[i] for i in other if i not in span]
            is_part = len(other) - len(more) < len(span)
            # The 2 of "2 12 ounce coffees" is no digit of the size.
            is_another = entity != value.entity and f"<{entity}>" in usage.words
            may_be_meant = not is_part or (is_another and tokens[other[0]].number)
            if may_be_meant and self._is_known(entity, tokens, other):
                return
            if more and (self._values.is_open(entity) or not all(map(self._is_stray, more))):
                return
        for other in rivals:
            if (replaced := tags.pop(other)).entity == value.entity:
                kind = replaced  # with its role and group
        tags[span] = kind

    def _without_stock_phrases(self, tags: _Tags, tokens: list[Token]) -> _Tags:
        """Phrases like "yeah", "never mind" and "thanks" are no values, unless they are known."""
        segments = self._grammar.words.segments(masked(tokens))
        stock = {i for kind, span in segments if kind not in _UNREMARKABLE for i in span}
        return {
            span: kind
            for span, kind in tags.items()
            if not stock.issuperset(span) or self._is_known(kind.entity, tokens, span)
        }

    def _is_known(self, entity: str, tokens: list[Token], span: range) -> bool:
        return self._values.is_known(entity, tokens[span.start : span.stop])

    def _without_clock_times(self, tags: _Tags, tokens: list[Token], usage: Usage) -> _Tags:
        """The 30 of "at 7:30" is no room, and "coffee at eight" is no item."""
        keys, values = masked(tokens), self._values
        for sign, hour, stop in self._grammar.marks(keys):
            if sign is not Sign.TIME or not 0 < (tokens[hour].number or 0) <= _LAST_HOUR:
                continue
            start = hour - (word_at(keys, hour - 1) in self._grammar.timing)
            time = range(start, stop + (word_at(keys, stop) == NUMBER))
            for span, kind in list(tags.items()):
                entity = kind.entity
                # Numbers that follow a noun in the examples, as in "room 8", are no hours.
                if span.start in time and entity in values.named_codes:
                    if not usage.says([keys[start], f"<{entity}>"]):
                        del tags[span]
                elif span.start < start < min(hour, span.stop) and not (
                    values.is_open(entity) or self._is_known(entity, tokens, span)
                ):
                    tags[range(span.start, start)] = tags.pop(span)
        return tags

    def _joined(self, tags: _Tags, text: str, tokens: list[Token]) -> _Tags:
        """One value that was tagged in pieces: "[bag of] rice", "[almond] [milk]"."""
        keys, grammar, joined = [token.key for token in tokens], self._grammar, dict(tags)
        for span in sorted(tags, key=lambda span: -span.start):
            kind, last = tags[span], span[-1]
            after = next((other for other in joined if other.start == span.stop), None)
            if span.stop == len(keys) or text[tokens[last].end : tokens[span.stop].start] != " ":
                continue
            if after and joined[after] == kind:
                # After "the" a new word is doubted instead, and before "and" it may be an item.
                is_apart = word_at(keys, span.start - 1) in grammar.definite
                is_apart |= word_at(keys, after.stop) in grammar.listing
                is_new = not self._is_known(kind.entity, tokens, span)
                goes_on = keys[last] == "of" or (is_new and not is_apart)
            else:
                goes_on = keys[last] == "of" and not (after or keys[span.stop] in grammar.plain)
            if goes_on and not self._values.is_open(kind.entity):
                after = after or range(span.stop, span.stop + 1)
                joined = {s: k for s, k in joined.items() if s not in (span, after)}
                joined[range(span.start, after.stop)] = kind
        return joined

    def _is_slip(self, tokens: list[Token], span: range, tags: _Tags, is_list: bool) -> bool:
        """Whether a tag is an amount, as in "[2] towels", or a stray word beside a known value."""
        kind, values = tags[span], self._values
        if kind.entity in values.codes and any(other.start == span.stop for other in tags):
            is_introduced = span.start and values.introduced_by(tokens[span.start - 1].key)
            return not (is_introduced or f" <{kind.entity}> <" in self._usages.text)
        if is_list or values.is_open(kind.entity) or self._is_known(kind.entity, tokens, span):
            return False
        apart = (s for s in tags if s.start != span.stop and s.stop != span.start)
        return any(tags[s] == kind and self._is_known(kind.entity, tokens, s) for s in apart)

    def _is_stray(self, token: Token) -> bool:
        """Whether a word that was tagged along with a known value can be no part of a name."""
        is_grammar = token.key in self._grammar.plain or self._grammar.marks([token.key])
        return bool(is_grammar) or token.key in self._usages.vocabulary

    def _is_bare(self, keys: list[str], span: range) -> bool:
        """Whether a sentence only names something, as "no, the pharmacy please" does."""
        empty = self._grammar.small_words | self._grammar.words.correcting
        rest = [key for index, key in enumerate(keys) if index not in span and key not in empty]
        return self._grammar.is_only(rest, Kind.YES | Kind.NO)

    def _items(self, text: str, tokens: list[Token], span: range, entity: str) -> list[range]:
        """The items in words that were tagged as one, the first with its amount. Empty if as is."""
        words, parts = tokens[span.start : span.stop], [span]
        if len(span) > 1 and not self._values.is_known(entity, words):
            commas = [i for i in span[1:] if "," in text[tokens[i - 1].end : tokens[i].start]]
            goes_on = any(t.key in self._grammar.listing for t in tokens[span.stop : span.stop + 1])
            if commas:
                parts = [range(*ends) for ends in pairwise([span.start, *commas, span.stop])]
            elif goes_on:  # speech has no commas: "milk eggs and bread"
                known = (t for t in self._values.find(words) if t.entity == entity)
                stops = {span.start + t.start: span.start + t.stop for t in known}
                parts = tiled(span, stops) or parts
        # An amount that was tagged already is looked for again, from the thing after its "of".
        thing = span.start + 2 * (len(parts[0]) > 2 and words[1].key == "of")
        parts[0] = range(min(self._amount_start(tokens, thing, entity), span.start), parts[0].stop)
        return [] if parts == [span] else parts

    def _amount_start(self, tokens: list[Token], start: int, entity: str) -> int:
        """Amounts are kept where the examples keep them: "a bag of rice", "6 eggs"."""
        values = self._values.spellings(entity)
        has_of = start > 1 and tokens[start - 1].key == "of"
        is_phrasing = has_of and f" {tokens[start - 2].key} of " in self._usages.text  # "out of"
        if has_of and not is_phrasing and any(" of " in value for value in values):
            count = word_at(masked(tokens), start - 3)
            return start - 2 - (count == NUMBER or count in self._grammar.indefinite)
        is_counted = start > 0 and tokens[start - 1].number is not None
        return start - (is_counted and any(map(is_number, filter(None, values))))


def _is_rearranged(tokens: list[Token]) -> bool:
    """As the words of one target of a list are, when they borrow those of another."""
    return any(first.start > second.start for first, second in pairwise(tokens))
