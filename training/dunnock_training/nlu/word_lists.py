"""What the NLU remembers of a project word for word: values, synonyms, short examples."""

from collections import Counter, defaultdict

from dunnock.language.grammar import masked
from dunnock.language.numbers import is_number
from dunnock.language.quantities import DIMENSIONS
from dunnock.language.tokens import MAX_TOKENS, Token, phrase_key, touching, without_possessive
from dunnock.nlu.model import EntityHabits, NluModel
from dunnock.schema.domain import Domain
from dunnock.schema.project import Project
from dunnock.schema.stories import ActionStep, CheckpointStep, OrStep, UserStep
from dunnock_training.nlu.data.corpus import Corpus

_SHORT = 3
"""Examples of up to this many tokens have too few features to be sure of, so they are listed."""


def describe(corpus: Corpus, project: Project) -> NluModel:
    """Everything but the learned weights."""
    config = project.config.nlu
    is_hermit = config.classifier == "hermit"
    marked = {kind.entity for kind in corpus.kinds}
    declared = [
        name for name in project.domain.entities if name in DIMENSIONS and name not in marked
    ]
    intents = [project.domain.base_intent(label) for label in corpus.labels]
    labels_of = defaultdict(set)
    for sentence in corpus.sentences:
        if len(sentence.keys) <= _SHORT or config.classifier == "keyword":
            labels_of[" ".join(sentence.keys)].add(corpus.labels[sentence.label])
    return NluModel(
        config=config,
        labels=tuple(corpus.labels),
        intents=tuple(intents),
        bare_number_intents=tuple(
            sorted({intents[s.label] for s in corpus.sentences if all(map(is_number, s.keys))})
        ),
        entities=tuple(project.domain.entities),
        kinds=tuple(corpus.kinds),
        habits=_habits(corpus),
        quantities=tuple(dict.fromkeys([*config.quantities, *declared])),
        synonyms={corpus.phrase_key(said): value for said, value in corpus.data.synonyms.items()},
        lookups=corpus.lookups,
        regexes=corpus.data.regexes,
        examples={key: min(labels) for key, labels in labels_of.items() if len(labels) == 1},
        wordings=_wordings(corpus, is_hermit or project.config.nlu.diet.entity_recognition),
        answering_intents=_answering_intents(project),
        urgent_intents=tuple(project.domain.urgent_intents),
        examples_per_label=len(corpus.sentences) / max(len(corpus.labels), 1),
        listed_entities=_listed_entities(corpus, project.domain),
        acts=corpus.acts if is_hermit else (None,),
        tags_frames=is_hermit and bool(corpus.gaps),
        labels_with_known_values=_labels_with_known_values(corpus),
    )


def _wordings(corpus: Corpus, tags_entities: bool) -> dict[str, tuple[str, ...]]:
    """Each label's examples. A value stands as `<entity>`, if the model will find it as one."""
    found = defaultdict(set)
    for example in corpus.examples:
        tokens = corpus.tokens(example.text)[:MAX_TOKENS]
        keys = masked(tokens)
        for mark in example.entities if tags_entities else ():
            if span := touching(tokens, mark.start, mark.end):
                keys[span.start : span.stop] = [f"<{mark.entity}>"] + [""] * (len(span) - 1)
        found[example.intent].add(" ".join(filter(None, keys)))
    return {label: tuple(sorted(found[label])) for label in corpus.labels}


def _answering_intents(project: Project) -> tuple[str, ...]:
    """The intents that stories and rules follow with responses only, never with an action."""
    only_utters: dict[str, bool] = {}
    for steps in [story.steps for story in project.stories] + [
        rule.steps for rule in project.rules
    ]:
        intents: list[str] = []
        for step in steps:
            options = step.options if isinstance(step, OrStep) else [step]
            if said := [option for option in options if isinstance(option, UserStep)]:
                intents = [option.intent for option in said if option.intent]
            elif isinstance(step, CheckpointStep):  # any action may follow it
                only_utters |= dict.fromkeys(intents, False)
            elif isinstance(step, ActionStep) and step.action != "action_listen":
                for intent in intents:
                    is_response = step.action.startswith("utter_")
                    only_utters[intent] = only_utters.get(intent, True) and is_response
    return tuple(sorted(intent for intent, answers in only_utters.items() if answers))


def _labels_with_known_values(corpus: Corpus) -> tuple[str, ...]:
    """The labels whose examples nearly always hold an entity value that another has too."""
    named = [
        {(mark.entity, example.text[mark.start : mark.end].lower()) for mark in example.entities}
        for example in corpus.examples
    ]
    counts = Counter(value for values in named for value in values)
    totals = Counter(example.intent for example in corpus.examples)
    without = Counter(
        example.intent
        for example, values in zip(corpus.examples, named, strict=True)
        if all(counts[value] == 1 for value in values)
    )
    # Laplace's rule of succession: it takes 18 examples to show a share below one in twenty.
    return tuple(name for name in corpus.labels if 20 * (without[name] + 1) <= totals[name] + 2)


def _listed_entities(corpus: Corpus, domain: Domain) -> dict[str, tuple[str, ...]]:
    """For each label, the entities that its actions expect several of, as toppings on a pizza."""
    slots = [(slot.type, m.entity) for slot in domain.slots.values() for m in slot.mappings]
    gathered = {entity for kind, entity in slots if entity and kind == "list"}
    # These entities fill slots that keep one value, so most examples must list several to count.
    single = {entity for _, entity in slots} - gathered
    counts: dict[tuple[str, str], list[int]] = defaultdict(list)
    for example in corpus.examples:
        for kind, count in Counter((m.entity, m.role, m.group) for m in example.entities).items():
            counts[example.intent, kind[0]].append(count)
    listed = defaultdict(list)
    for (label, entity), found in sorted(counts.items()):
        share = sum(count > 1 for count in found) / len(found)
        if entity in gathered or share > (0.5 if entity in single else 0):
            listed[label].append(entity)
    return {label: tuple(entities) for label, entities in listed.items()}


def _habits(corpus: Corpus) -> dict[str, EntityHabits]:
    said: dict[str, list[tuple[list[Token], str]]] = defaultdict(list)
    possessives: Counter[str] = Counter()
    for example in corpus.examples:
        for mark in example.entities:
            tokens = corpus.tokens(example.text)
            if not (span := touching(tokens, mark.start, mark.end)):
                continue
            start, end = tokens[span[0]].start, tokens[span[-1]].end
            if without_possessive(example.text, end) < end:
                possessives[mark.entity] += 1 if mark.end >= end else -1
            text = example.text[start : min(end, mark.end)]
            said[mark.entity].append((corpus.tokens(text), mark.value or text))

    habits = {}
    for entity in dict.fromkeys([*said, *corpus.data.lookups]):
        listed = [(corpus.tokens(text), text) for text in corpus.data.lookups.get(entity, ())]
        spellings = Counter((phrase_key(tokens), value) for tokens, value in said[entity])
        # Later entries win: the commonest spelling of the examples, then the lookup table's.
        values = dict(pair for pair, _ in reversed(spellings.most_common()))
        values |= {phrase_key(tokens): text for tokens, text in listed}
        numeric = sum(any(t.number is not None for t in tokens) for tokens, _ in said[entity])
        habits[entity] = EntityHabits(
            values=values,
            typical=tuple(spellings.most_common(1)[0][0][0].split()) if spellings else (),
            is_numeric=2 * numeric > len(said[entity]),
            keeps_possessive=possessives[entity] > 0,
        )
    return habits
