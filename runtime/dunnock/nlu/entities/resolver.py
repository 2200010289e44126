"""From tagged words to entities with values, with the help of catalogs, synonyms and patterns."""

from collections.abc import Iterator, Sequence

from dunnock.language.tokens import Token, phrase_key, tokens_in, touching, without_possessive
from dunnock.nlu.entities.completion import Completion
from dunnock.nlu.entities.values import KnownValues, ValueSpan
from dunnock.nlu.model import EntityKind
from dunnock.nlu.models.classifier import Classifier, Mention, Reading
from dunnock.nlu.models.features import pair_features
from dunnock.records import Entity

LEARNED = "DIETClassifier"
FROM_CATALOG = "Catalog"
FROM_PATTERN = "RegexEntityExtractor"
FROM_EXAMPLES = "KnownValue"


class EntityReader:
    """Reads a sentence with the classifier, and completes what that found."""

    def __init__(self, classifier: Classifier, values: KnownValues) -> None:
        self._model = model = values.usages.model
        self._classifier, self._features = classifier, classifier.features
        self._values, self._catalogs = values, values.catalogs
        tags = model.config.diet.entity_recognition or model.config.classifier == "hermit"
        self._completion = Completion(values) if tags and model.kinds else None

    def read(self, text: str, tokens: list[Token]) -> tuple[Reading, list[Entity]]:
        """The classifier's reading, and the entities in it, in catalogs and in patterns."""
        reading = self._classifier.recall(tokens) or self._classifier.read(text, tokens)
        names = self._catalog_names(tokens, reading) if self._catalogs.version else []
        if names:
            reading = self._reread(text, tokens, reading, names)
        tagged = reading.mentions
        mended = self._completion.mentions(text, tokens, reading) if self._completion else tagged
        entities, missed = [], []
        for mention in mended:
            if _overlaps(mention, tagged):
                entities.append(self._entity(text, tokens, mention, LEARNED))
            else:
                missed.append(mention)
        # An everyday word, such as a shop called "Next", counts only where DIET tags it.
        listed = [_mention(tokens, name) for name in names if self._is_distinctive(tokens, name)]
        matched = self._pattern_mentions(text, tokens)
        others = {FROM_CATALOG: listed, FROM_PATTERN: matched, FROM_EXAMPLES: missed}
        for extractor, mentions in others.items():
            for mention in mentions:
                if not _overlaps(
                    entity := self._entity(text, tokens, mention, extractor), entities
                ):
                    entities.append(entity)
        return reading, entities

    def _catalog_names(self, tokens: list[Token], reading: Reading) -> list[ValueSpan]:
        """Exact spellings, and tagged words that are near one. None of them overlap."""
        spans = ((touching(tokens, m.start, m.end), m.kind.entity) for m in reading.mentions)
        tagged = [ValueSpan(span.start, span.stop, entity) for span, entity in spans]
        exact = self._values.listed(tokens)
        if exact and exact == tagged:
            return exact
        found = exact + [tag for tag in tagged if tag not in exact and self._is_near(tokens, tag)]
        if not found:
            near = (
                name for name in self._unknown_runs(tokens, tagged) if self._is_near(tokens, name)
            )
            found = [name] if (name := next(near, None)) else []
        kept: list[ValueSpan] = []
        for name in sorted(found, key=lambda name: (-len(name.span), name not in tagged)):
            if all(name.stop <= other.start or other.stop <= name.start for other in kept):
                kept.append(name)
        # Beside another shop, the "me" of "take me to" is not the shop called "Me".
        sure = [name for name in kept if not self._may_be_phrasing(tokens, name, tagged)]
        named = {name.entity for name in tagged + sure}
        return sorted(name for name in kept if name in sure or name.entity not in named)

    def _is_near(self, tokens: list[Token], name: ValueSpan) -> bool:
        return self._catalogs.resolve(name.entity, tokens[name.start : name.stop]) is not None

    def _may_be_phrasing(
        self, tokens: list[Token], name: ValueSpan, tagged: list[ValueSpan]
    ) -> bool:
        """Whether untagged words stand between neighbours that they have in the examples too."""
        if any(name.start in tag.span for tag in tagged) or self._is_distinctive(tokens, name):
            return False
        pairs = pair_features([token.key for token in tokens])[name.start : name.stop + 1]
        return all(map(self._features.count, pairs))

    def _unknown_runs(self, tokens: list[Token], tagged: list[ValueSpan]) -> Iterator[ValueSpan]:
        """A misspelt new name may be too strange for DIET: try the first run of unknown words."""
        taken = {index for tag in tagged for index in tag.span}
        unknown = {i for i, token in enumerate(tokens) if not self._features.is_everyday(token)}
        if not (unknown := unknown - taken):
            return
        first = after = min(unknown)
        while after in unknown:
            after += 1
        for start, stop in ((first, after), (first - 1, after), (first, after + 1)):
            if start >= 0 and stop <= len(tokens) and taken.isdisjoint(range(start, stop)):
                yield from (ValueSpan(start, stop, entity) for entity in self._catalogs)

    def _reread(
        self, text: str, tokens: list[Token], reading: Reading, names: list[ValueSpan]
    ) -> Reading:
        """Read again with a value from training in place of each new one.

        A new name then works as well as an old one, and its words cannot sway the intent.
        """
        changed, any_distinctive = list(tokens), False
        for name in reversed(names):
            if stand_in := self._stand_in(tokens, name):
                _, start, end = _mention(tokens, name)
                changed[name.start : name.stop] = [Token(key, start, end) for key in stand_in]
                any_distinctive |= self._is_distinctive(tokens, name)
        if changed == tokens:
            return reading
        again = self._classifier.read(text, changed)
        if any_distinctive or again.label == reading.label or again.confidence > reading.confidence:
            # Tags inside one stand-in all have the span of the whole name.
            by_span = {(mention.start, mention.end): mention for mention in again.mentions}
            return again._replace(mentions=list(by_span.values()))
        return reading

    def _stand_in(self, tokens: list[Token], name: ValueSpan) -> tuple[str, ...]:
        """The keys of a typical value of the entity, if training never saw this one."""
        habits, key = (
            self._model.habits.get(name.entity),
            phrase_key(tokens[name.start : name.stop]),
        )
        return habits.typical if habits and key not in habits.values else ()

    def _is_distinctive(self, tokens: list[Token], name: ValueSpan) -> bool:
        """Whether some words can hardly be anything but the name."""
        is_everyday = all(map(self._features.is_everyday, tokens[name.start : name.stop]))
        return not (is_everyday and self._stand_in(tokens, name))

    def _pattern_mentions(self, text: str, tokens: list[Token]) -> list[Mention]:
        patterns, model = self._classifier.patterns, self._model
        found: list[tuple[str, int, int]] = []
        if model.config.extract_lookups:
            for name, span in patterns.lookups([token.key for token in tokens]):
                found.append((name, tokens[span[0]].start, tokens[span[-1]].end))
        if model.config.extract_regexes:
            found += patterns.regexes(text)
        return [Mention(EntityKind(name), *ends) for name, *ends in found if name in model.entities]

    def _entity(self, text: str, tokens: list[Token], mention: Mention, extractor: str) -> Entity:
        """The value that a mention stands for. A final "'s" stays only if it is part of a name."""
        kind, start, end = mention
        habits = self._model.habits.get(kind.entity)
        words = [t for t in tokens_in(tokens, start, end) if t.start >= start and t.end <= end]
        resolution = self._catalogs.resolve(kind.entity, words)
        if words and words[-1].start < (bare := without_possessive(text, end)) < end:
            whole = phrase_key(words)
            is_in_name = str(resolution and resolution.value).lower().endswith("s") or (
                habits and (habits.keeps_possessive or whole in habits.values)
            )
            if not is_in_name and whole not in self._model.synonyms:
                end, words[-1] = bare, Token(words[-1].key[:-1], words[-1].start, bare)
                resolution = self._catalogs.resolve(kind.entity, words)
        value = (
            (resolution and resolution.value)
            or self._values.canonical(kind.entity, phrase_key(words))
            or self._values.written(kind.entity, text, start, end, words)
        )
        candidates = resolution.candidates if resolution else ()
        return Entity(kind.entity, start, end, value, extractor, kind.role, kind.group, candidates)


def _mention(tokens: list[Token], name: ValueSpan) -> Mention:
    return Mention(EntityKind(name.entity), tokens[name.start].start, tokens[name.stop - 1].end)


def _overlaps(new: Mention | Entity, others: Sequence[Mention | Entity]) -> bool:
    return any(new.start < other.end and other.start < new.end for other in others)
