"""The settings of `config.yml` that Dunnock honours. The defaults apply where there is no file."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

LEARNED_POLICIES = ("TEDPolicy", "REDPPolicy", "LSTMPolicy")
_SHAPE = (
    "connection_density",
    "number_of_transformer_layers",
    "transformer_size",
    "number_of_attention_heads",
)


@dataclass(frozen=True, slots=True)
class DietConfig:
    """`DIETClassifier`."""

    epochs: int | None = None
    """An upper limit."""
    pretrained: bool = True
    """Whether to start from the weights that come with Dunnock. Only English has them."""
    intent_classification: bool = True
    entity_recognition: bool = True
    use_masked_language_model: bool = True
    use_sparse_input_dropout: bool = True
    connection_density: float = 1.0
    number_of_transformer_layers: int = 2
    transformer_size: int = 128
    number_of_attention_heads: int = 4
    random_seed: int | None = None

    @property
    def reshaping(self) -> list[str]:
        """The settings that give the network another shape than the pre-trained weights have."""
        usual = DietConfig()
        return [name for name in _SHAPE if getattr(self, name) != getattr(usual, name)]


@dataclass(frozen=True, slots=True)
class HermitConfig:
    """`HermitClassifier`."""

    epochs: int | None = None
    """An upper limit."""
    rnn_size: int = 64
    """The units of each LSTM, in each direction."""
    random_seed: int | None = None


@dataclass(frozen=True, slots=True)
class ComponentConfig:
    """A user's own pipeline component, named as `module.Class`."""

    name: str
    options: dict[str, Any] = field(default_factory=dict)

    def file(self, folder: Path) -> Path | None:
        """The file that defines it, if the project has one. It is never outside `folder`."""
        *modules, _ = self.name.split(".")
        if not (modules and all(map(str.isidentifier, modules))):
            return None
        path = folder.joinpath(*modules).with_suffix(".py")
        return path if os.path.isfile(path) else None  # noqa: PTH113 (Path.is_file can raise)


@dataclass(frozen=True, slots=True)
class NluConfig:
    """The `pipeline`."""

    classifier: str = "diet"
    """What chooses the intent: diet, hermit, logistic or keyword."""
    diet: DietConfig = field(default_factory=DietConfig)
    hermit: HermitConfig = field(default_factory=HermitConfig)
    ranking_length: int = 10
    threshold: float | None = None
    """`FallbackClassifier`'s threshold, where the project gives one."""
    ambiguity_threshold: float = 0.0
    quantities: tuple[str, ...] = ()
    """Duckling dimensions that the pipeline asks for."""
    timezone: str | None = None
    locale: str | None = None
    """`language` as it was written, if it has a region. "en-GB" reads 3/5 as the third of May."""
    extract_regexes: bool = False
    extract_lookups: bool = False
    """`RegexEntityExtractor`: regexes and lookup tables named after an entity extract it."""
    word_vectors: str | None = None
    """`WordVectorFeaturizer`'s `source`: a GloVe or fastText text file."""
    sentence_encoder: str | None = None
    """`LanguageModelFeaturizer`'s model: one of `dunnock download`, or a folder beside those."""
    components: tuple[ComponentConfig, ...] = ()


@dataclass(frozen=True, slots=True)
class RulesConfig:
    """`RulePolicy`."""

    priority: int = 4
    core_fallback_threshold: float = 0.3
    core_fallback_action_name: str = "action_default_fallback"
    enable_fallback_prediction: bool = True
    restrict_rules: bool = True
    check_for_contradictions: bool = True


@dataclass(frozen=True, slots=True)
class MemoizationConfig:
    """`MemoizationPolicy` or `AugmentedMemoizationPolicy`."""

    priority: int = 3
    max_history: int | None = None
    augmented: bool = False


@dataclass(frozen=True, slots=True)
class LearnedPolicyConfig:
    """`TEDPolicy`, `REDPPolicy` or `LSTMPolicy`."""

    priority: int = 1
    max_history: int | None = 5
    epochs: int | None = None
    """An upper limit."""
    random_seed: int | None = None
    name: str = "TEDPolicy"
    augmentation: bool = True
    """Whether to train on stories glued end to end as well."""

    @property
    def rewinds(self) -> bool:
        """Whether the policy forgets a digression once it is over."""
        return self.name == "REDPPolicy"


@dataclass(frozen=True, slots=True)
class PoliciesConfig:
    """The `policies`. None means that the project leaves that policy out."""

    rules: RulesConfig | None = field(default_factory=RulesConfig)
    memoization: MemoizationConfig | None = field(default_factory=MemoizationConfig)
    learned: LearnedPolicyConfig | None = field(default_factory=LearnedPolicyConfig)


@dataclass(frozen=True, slots=True)
class Config:
    """`config.yml`."""

    language: str = "en"
    """The language alone, in lower case, without a region."""
    nlu: NluConfig = field(default_factory=NluConfig)
    policies: PoliciesConfig = field(default_factory=PoliciesConfig)

    @property
    def starts_pretrained(self) -> bool:
        """Whether DIET starts from the shipped weights, which need the shipped word vectors."""
        diet = self.nlu.diet
        is_wanted = self.language == "en" and diet.pretrained and not self.nlu.word_vectors
        return is_wanted and not diet.reshaping
