"""What a bundle holds for understanding, beside its tables and graph."""

from dataclasses import dataclass

from dunnock.schema.config import NluConfig

MODEL_PART = "nlu/model.json"
ACT_ENTITY = "act"
"""A domain that declares this entity gets each frame's dialogue act as one, for slots and rules."""


@dataclass(frozen=True, slots=True)
class EntityKind:
    """What a pair of CRF tags stands for."""

    entity: str
    role: str | None = None
    group: str | None = None


@dataclass(frozen=True, slots=True)
class EntityHabits:
    """How a project's examples write the values of one entity."""

    values: dict[str, str]
    """Phrase key to value, for every value in the examples and the lookup table."""
    typical: tuple[str, ...]
    """The token keys of a common value, to stand in for one that training never saw."""
    is_numeric: bool
    keeps_possessive: bool


@dataclass(frozen=True, slots=True)
class NluModel:
    """The names and word lists of a trained NLU. A phrase key is token keys joined by spaces."""

    config: NluConfig
    labels: tuple[str, ...]
    """Intents in the order of the scores; a retrieval intent has one label per response."""
    intents: tuple[str, ...]
    """The intent of each label: `faq` for `faq/hours`."""
    bare_number_intents: tuple[str, ...]
    """Those that have an example of nothing but numbers."""
    entities: tuple[str, ...]
    kinds: tuple[EntityKind, ...]
    habits: dict[str, EntityHabits]
    quantities: tuple[str, ...]
    synonyms: dict[str, str]
    lookups: dict[str, tuple[str, ...]]
    regexes: dict[str, tuple[str, ...]]
    examples: dict[str, str]
    """Phrase key to label: short examples, which need no guessing, or all keywords."""
    wordings: dict[str, tuple[str, ...]]
    """Each label's examples as phrase keys, with `<entity>` for a value and 0 for a number."""
    answering_intents: tuple[str, ...]
    """Those that rules and stories only ever follow with responses."""
    urgent_intents: tuple[str, ...]
    examples_per_label: float
    listed_entities: dict[str, tuple[str, ...]]
    """For each label, the entities of which one command may have several."""
    acts: tuple[str | None, ...]
    """The dialogue acts in the order of HERMIT's tags."""
    tags_frames: bool
    """Whether HERMIT saw examples of several frames, and so can tell where one ends."""
    labels_with_known_values: tuple[str, ...]
    """Those whose examples nearly all hold an entity value that another example has too."""
    is_pretrained: bool = False
    """Whether DIET started from the pre-trained weights, whose scores have another scale."""
