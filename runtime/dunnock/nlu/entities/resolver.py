"""From tagged words to entities with values, with the help of catalogs, synonyms and patterns."""

from collections.abc import Iterator, Sequence
from itertools import islice

from dunnock.language.tokens import Token, phrase_key, touching, without_possessive
from dunnock.nlu.entities.catalogs import Catalogs, Match
from dunnock.nlu.entities.completion import Completion
from dunnock.nlu.entities.values import KnownValues
from dunnock.nlu.model import EntityKind
from dunnock.nlu.models.classifier import Classifier, Mention, Reading
from dunnock.nlu.models.features import pair_features
from dunnock.nlu.stance.usage import Usages
from dunnock.records import Entity

LEARNED = "DIETClassifier"
FROM_CATALOG = "Catalog"
FROM_PATTERN = "RegexEntityExtractor"
FROM_EXAMPLES = "KnownValue"


class EntityReader:
    """Reads a sentence with the classifier, and completes what that found."""

    def __init__(
        self, classifier: Classifier, catalogs: Catalogs, values: KnownValues, usages: Usages
    ) -> None:
        model, self._values = usages.model, values
        tags = model.config.diet.entity_recognition or model.config.classifier == "hermit"
        self._completion = Completion(values, usages) if tags and model.kinds else None
        self._model, self._classifier, self._catalogs = model, classifier, catalogs
        self._extracts_patterns = model.config.extract_lookups or model.config.extract_regexes

    def read(self, text: str, tokens: list[Token]) -> tuple[Reading, list[Entity]]:
        """The classifier's reading, and the entities in it, in catalogs and in patterns."""
        reading = self._classifier.read(text, tokens)
        matches = self._catalog_matches(tokens, reading) if self._catalogs.version else []
        if matches:
            reading = self._reread(text, tokens, reading, matches)
        tagged, missed = reading.mentions, []
        if (
            self._completion
            and (mended := self._completion.mentions(text, tokens, reading)) is not tagged
        ):
            missed = [
                m for m in mended if all(m.end <= t.start or t.end <= m.start for t in tagged)
            ]
            tagged = [mention for mention in mended if mention not in missed]
        entities = [self._entity(text, tokens, mention, LEARNED) for mention in tagged]
        for match in matches:
            # An everyday word, such as a shop called "Next", counts only where DIET tags it.
            if self._is_distinctive(tokens, match):
                self._add(
                    entities, self._entity(text, tokens, _mention(tokens, match), FROM_CATALOG)
                )
        if self._extracts_patterns:
            for mention in self._pattern_mentions(text, tokens):
                self._add(entities, self._entity(text, tokens, mention, FROM_PATTERN))
        for mention in missed:
            self._add(entities, self._entity(text, tokens, mention, FROM_EXAMPLES))
        return reading, entities

    def is_known(self, tokens: list[Token], entity: Entity) -> bool:
        """Whether an entity is a number, or a value from the project or a catalog."""
        span = touching(tokens, entity.start, entity.end)
        return self._values.is_known(entity.entity, tokens[span.start : span.stop])

    def is_name(self, tokens: list[Token], entity: Entity) -> bool:
        """Whether an entity's words are only a value, so that a "don't" or "if" in it is too.

        A model with few values to learn from tags stray words: "go to the [lab tomorrow]".
        """
        is_open = self._values.is_open(entity.entity)
        return (is_open and entity.start > tokens[0].start) or self.is_known(tokens, entity)

    def _catalog_matches(self, tokens: list[Token], reading: Reading) -> list[Match]:
        """Exact spellings, and tagged words that are near one. None of them overlap."""
        tagged = [(m.kind.entity, touching(tokens, m.start, m.end)) for m in reading.mentions]
        exact = self._catalogs.find(tokens)
        spelled = {(match.entity, range(match.start, match.end)) for match in exact}
        if spelled and spelled == set(tagged) and len(exact) == len(tagged):
            return exact
        near = [
            Match(entity, span.start, span.stop, *resolution)
            for entity, span in tagged
            if (entity, span) not in spelled
            and (resolution := self._catalogs.resolve(entity, tokens[span.start : span.stop]))
        ]
        if not exact and not near:
            near = list(islice(self._untagged_near_misses(tokens, tagged), 1))

        def preference(match: Match) -> tuple[int, bool]:
            return match.start - match.end, (
                match.entity,
                range(match.start, match.end),
            ) not in tagged

        kept: list[Match] = []
        for match in sorted(exact + near, key=preference):
            if all(match.end <= other.start or other.end <= match.start for other in kept):
                kept.append(match)
        if any((match.entity, range(match.start, match.end)) not in tagged for match in kept):
            kept = self._without_phrasing(tokens, kept, tagged)
        return sorted(kept, key=lambda match: match.start)

    def _without_phrasing(
        self, tokens: list[Token], matches: list[Match], tagged: list[tuple[str, range]]
    ) -> list[Match]:
        """Beside another shop, the "me" of "take me to" is not the shop called "Me"."""

        def is_phrasing(match: Match) -> bool:
            if any(match.start in span for _, span in tagged) or self._is_distinctive(
                tokens, match
            ):
                return False
            pairs = pair_features([token.key for token in tokens])[match.start : match.end + 1]
            return all(map(self._classifier.lexicon.count, pairs))

        names = [match for match in matches if not is_phrasing(match)]
        named = {entity for entity, _ in tagged} | {match.entity for match in names}
        return [match for match in matches if match in names or match.entity not in named]

    def _untagged_near_misses(
        self, tokens: list[Token], tagged: list[tuple[str, range]]
    ) -> Iterator[Match]:
        """A misspelt new name may be too strange for DIET: try the first run of unknown words."""
        taken = {index for _, span in tagged for index in span}
        strange = {
            index
            for index, token in enumerate(tokens)
            if index not in taken and not self.is_everyday(token)
        }
        if not strange:
            return
        start = end = min(strange)
        while end in strange:
            end += 1
        for first, last in ((start, end), (start - 1, end), (start, end + 1)):
            if first >= 0 and last <= len(tokens) and taken.isdisjoint(range(first, last)):
                for entity in self._catalogs.spellings():
                    if resolution := self._catalogs.resolve(entity, tokens[first:last]):
                        yield Match(entity, first, last, *resolution)

    def is_everyday(self, token: Token) -> bool:
        """Whether a token is a number or a word that training saw."""
        return token.number is not None or token.key in self._classifier.lexicon

    def _reread(
        self, text: str, tokens: list[Token], reading: Reading, matches: Sequence[Match]
    ) -> Reading:
        """Read again with a value from training in place of each new one.

        A new name then works as well as an old one, and its words cannot sway the intent.
        """
        changed, any_distinctive = list(tokens), False
        for match in reversed(matches):
            habits = self._model.habits.get(match.entity)
            if (
                habits
                and habits.typical
                and phrase_key(tokens[match.start : match.end]) not in habits.values
            ):
                _, start, end = _mention(tokens, match)
                changed[match.start : match.end] = [
                    Token(key, start, end) for key in habits.typical
                ]
                any_distinctive |= self._is_distinctive(tokens, match)
        if changed == tokens:
            return reading
        again = self._classifier.read(text, changed)
        if any_distinctive or again.label == reading.label or again.confidence > reading.confidence:
            # Tags inside one stand-in all have the span of the whole name.
            by_span = {(mention.start, mention.end): mention for mention in again.mentions}
            return again._replace(mentions=list(by_span.values()))
        return reading

    def _is_distinctive(self, tokens: list[Token], match: Match) -> bool:
        """Whether matched words can hardly be anything but the name."""
        habits, words = self._model.habits.get(match.entity), tokens[match.start : match.end]
        if not habits or not habits.typical or phrase_key(words) in habits.values:
            return True
        return not all(map(self.is_everyday, words))

    def _pattern_mentions(self, text: str, tokens: list[Token]) -> Iterator[Mention]:
        patterns, config = self._classifier.patterns, self._model.config
        found: list[tuple[str, int, int]] = []
        if config.extract_lookups:
            for name, span in patterns.lookups([token.key for token in tokens]):
                found.append((name, tokens[span[0]].start, tokens[span[-1]].end))
        if config.extract_regexes:
            found += patterns.regexes(text)
        for name, start, end in found:
            if name in self._model.entities:
                yield Mention(EntityKind(name), start, end)

    @staticmethod
    def _add(entities: list[Entity], new: Entity) -> None:
        """Add an entity, unless one was already found in those words."""
        if all(new.end <= entity.start or entity.end <= new.start for entity in entities):
            entities.append(new)

    def _entity(self, text: str, tokens: list[Token], mention: Mention, extractor: str) -> Entity:
        kind, start, end = mention
        habits = self._model.habits.get(kind.entity)
        span = touching(tokens, start, end)
        words = [t for t in tokens[span.start : span.stop] if t.start >= start and t.end <= end]
        resolution = self._catalogs.resolve(kind.entity, words) if self._catalogs.version else None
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


def _mention(tokens: list[Token], match: Match) -> Mention:
    return Mention(EntityKind(match.entity), tokens[match.start].start, tokens[match.end - 1].end)
