"""Reads the `pipeline` of `config.yml`."""

import re
import zoneinfo
from dataclasses import replace
from pathlib import Path
from typing import Any

from dunnock.language.quantities import supported_dimensions
from dunnock.project.formats.config_entry import ConfigEntry
from dunnock.project.layout import exists
from dunnock.project.migration import MIGRATE_DOMAIN
from dunnock.project.names import CLASS_PATH
from dunnock.project.nodes import Node
from dunnock.project.report import quoted
from dunnock.project.text_files import MAX_YAML_BYTES, read_text
from dunnock.schema.config import ComponentConfig, DietConfig, NluConfig
from dunnock.system.published import SENTENCE_ENCODER

_TOKENIZER = "The built-in tokenizer reads every script, and `a+b` is learned as one intent."
_FEATURES = "The built-in word, character and word-shape features are used."
_VECTORS = "Sparse features are used, from which DIET is pre-trained for English."
_VECTOR_FILE = "Give the path of a GloVe or fastText text file, from the project's folder."
_TUNED = "Dunnock's own training settings apply."
_REST_RUNS = "the rest of the pipeline runs."
_ALWAYS_ON = {
    "WhitespaceTokenizer": _TOKENIZER,
    "CountVectorsFeaturizer": _FEATURES,
    "LexicalSyntacticFeaturizer": _FEATURES,
    "RegexFeaturizer": "Every regex and lookup table is a feature, whatever the case of the text.",
    "EntitySynonymMapper": "Synonyms always apply.",
}
_IGNORED = {
    **dict.fromkeys(("JiebaTokenizer", "MitieTokenizer", "SpacyTokenizer"), _TOKENIZER),
    **dict.fromkeys(("SpacyNLP", "SpacyFeaturizer", "MitieNLP", "MitieFeaturizer"), _VECTORS),
    "ConveRTFeaturizer": _VECTORS,
    "ResponseSelector": (
        "The intent classifier itself learns retrieval intents such as `faq/hours`."
    ),
    "SpacyEntityExtractor": (
        "Entities such as PERSON are found only if examples mark them or a catalog lists them."
    ),
}
_REMOVED_IN_RASA_3 = {
    "HFTransformersNLP": "LanguageModelFeaturizer",
    "LanguageModelTokenizer": "WhitespaceTokenizer",
    "ConveRTTokenizer": "WhitespaceTokenizer",
    "EmbeddingIntentClassifier": "DIETClassifier",
    "DucklingHTTPExtractor": "DucklingEntityExtractor",
}
_FOLDER_NAME = re.compile(r"\w[\w.-]{0,99}")
_IMPORTS_RASA = re.compile(r"^\s*(from|import) rasa\b", re.MULTILINE)


def read_pipeline(section: Node, folder: Path, language: str) -> NluConfig:
    """What a pipeline asks for. An empty one gives the defaults."""
    if isinstance(section.value, str):
        message = f"The pipeline template {quoted(section.value)} is from before Rasa 3."
        section.error(message, f"Remove `pipeline` to get the default one. {MIGRATE_DOMAIN}")
        return NluConfig()
    pipeline = _Pipeline(folder, language)
    for node in section.items():
        pipeline.add(ConfigEntry(node))
    return pipeline.finished(section)


class _Pipeline:
    def __init__(self, folder: Path, language: str) -> None:
        self._folder = folder
        self._language = language
        self._config = NluConfig()
        self._classifiers: list[tuple[str, ConfigEntry]] = []
        self._learns_entities = False
        self._chooses_models = False
        self._readers = {
            "DIETClassifier": self._diet,
            "HermitClassifier": self._hermit,
            "HERMITClassifier": self._hermit,
            "LogisticRegressionClassifier": self._logistic,
            "SklearnIntentClassifier": self._logistic,
            "MitieIntentClassifier": self._logistic,
            "KeywordIntentClassifier": self._keyword,
            "CRFEntityExtractor": self._other_extractor,
            "MitieEntityExtractor": self._other_extractor,
            "FallbackClassifier": self._fallback,
            "DucklingEntityExtractor": self._duckling,
            "RegexEntityExtractor": self._regex_extractor,
            "WordVectorFeaturizer": self._word_vectors,
            "LanguageModelFeaturizer": self._language_model,
        }

    def add(self, entry: ConfigEntry) -> None:
        name = entry.name
        if name in self._readers:
            self._readers[name](entry)
        elif name in _ALWAYS_ON:
            entry.ignore_rest(_ALWAYS_ON[name])
        elif name in _IGNORED:
            entry.ignore(_IGNORED[name])
        elif name in _REMOVED_IN_RASA_3:
            suggestion = f"Use {_REMOVED_IN_RASA_3[name]}. {MIGRATE_DOMAIN}"
            entry.node.error(f"{name} is from before Rasa 3.", suggestion)
        elif CLASS_PATH.fullmatch(name):
            self._own_component(entry)
        elif name:
            known = (*self._readers, *_ALWAYS_ON, *_IGNORED)
            message = f"There is no component {quoted(name)}."
            suggestion = "Name a component of your own as `module.Class`."
            entry.node.unknown(message, name, known, suggestion, is_error=True)

    def finished(self, section: Node) -> NluConfig:
        if not self._chooses_models:
            if section.value:
                message = "The pipeline names no classifier."
                section.warn(message, "DIETClassifier learns intents and entities.")
            return self._config
        learned = [pair for pair in self._classifiers if pair[0] != "keyword"]
        candidates = learned or self._classifiers
        classifier, chosen = candidates[-1] if candidates else ("diet", None)
        for kind, entry in self._classifiers:
            if chosen and kind != classifier:
                message = f"{entry.name} does not choose the intent."
                entry.node.warn(message, f"One classifier does, and here it is {chosen.name}.")
        diet = replace(
            self._config.diet,
            intent_classification=classifier == "diet" and chosen is not None,
            entity_recognition=self._learns_entities,
        )
        if chosen is None and not self._learns_entities:
            section.error("The pipeline learns neither intents nor entities.", "Turn one on.")
        return replace(self._config, classifier=classifier, diet=diet)

    def _set(self, **settings: Any) -> None:
        self._config = replace(self._config, **settings)

    def _classifies(self, kind: str, entry: ConfigEntry) -> None:
        self._chooses_models = True
        self._classifiers.append((kind, entry))
        self._set(ranking_length=entry.number("ranking_length", self._config.ranking_length, int))

    def _diet(self, entry: ConfigEntry) -> None:
        tasks = replace(self._config.diet, intent_classification=True, entity_recognition=True)
        diet: DietConfig = entry.applied_to(tasks)
        if diet.transformer_size % diet.number_of_attention_heads:
            # Rasa rounds up in the same way.
            heads = diet.number_of_attention_heads
            diet = replace(diet, transformer_size=-(-diet.transformer_size // heads) * heads)
            message = f"`transformer_size` is not a multiple of the {heads} attention heads."
            entry.node.warn(message, f"{diet.transformer_size} is used.")
        if self._language == "en" and diet.pretrained and diet.reshaping:
            message = f"With `{diet.reshaping[0]}` changed, DIET is not pre-trained."
            suggestion = "Remove it to need fewer examples, or set `pretrained: false`."
            entry.node.warn(message, suggestion)
        self._set(diet=diet)
        self._chooses_models = True
        self._learns_entities |= diet.entity_recognition
        if diet.intent_classification:
            self._classifies("diet", entry)
        entry.ignore_rest(_TUNED)

    def _hermit(self, entry: ConfigEntry) -> None:
        self._set(hermit=entry.applied_to(self._config.hermit))
        self._classifies("hermit", entry)
        entry.ignore_rest(_TUNED)

    def _logistic(self, entry: ConfigEntry) -> None:
        self._classifies("logistic", entry)
        if entry.name == "LogisticRegressionClassifier":
            entry.ignore_rest(_TUNED)
        else:
            entry.ignore("LogisticRegressionClassifier stands in for it.")

    def _keyword(self, entry: ConfigEntry) -> None:
        self._classifies("keyword", entry)
        if entry.option("case_sensitive").flag(False):
            message = "KeywordIntentClassifier: 'case_sensitive' is ignored."
            entry.node["case_sensitive"].warn(message, "Speech has no case, so case never counts.")
        entry.ignore_rest("Each example is a keyword.")

    def _other_extractor(self, entry: ConfigEntry) -> None:
        self._chooses_models = self._learns_entities = True
        entry.ignore("DIET learns the entities in its place.")

    def _fallback(self, entry: ConfigEntry) -> None:
        for key in ("threshold", "ambiguity_threshold"):
            self._set(**{key: entry.number(key, getattr(self._config, key), float)})
        entry.ignore_rest("The thresholds apply to the calibrated confidence.")

    def _duckling(self, entry: ConfigEntry) -> None:
        dimensions, known = entry.option("dimensions"), supported_dimensions(self._language)
        built_in = f"In {quoted(self._language)}, the built-in ones are: {', '.join(known)}."
        for node in dimensions.name_nodes():
            if (name := node.name()) not in known:
                message = f"The dimension {quoted(name)} is ignored."
                node.unknown(message, name, known, f"Mark it in examples. {built_in}")
        if not dimensions.value:
            entry.node.warn("Not all of Duckling's dimensions are read.", built_in)
        asked = (*self._config.quantities, *(dimensions.names() or known))
        quantities = tuple(name for name in dict.fromkeys(asked) if name in known)
        timezone = _timezone(entry.option("timezone")) or self._config.timezone
        self._set(quantities=quantities, timezone=timezone)
        entry.ignore_rest("Quantities are read in process, in the project's language.")

    def _regex_extractor(self, entry: ConfigEntry) -> None:
        self._set(extract_regexes=entry.option("use_regexes").flag(True))
        self._set(extract_lookups=entry.option("use_lookup_tables").flag(True))
        entry.ignore_rest("Regexes and lookup tables match whole words, whatever their case.")

    def _word_vectors(self, entry: ConfigEntry) -> None:
        node = entry.option("source")
        if not (source := node.trimmed()):
            node.error("WordVectorFeaturizer has no `source`.", _VECTOR_FILE)
        elif not exists(self._folder / source):
            message = f"The word vectors {quoted(source)} do not exist."
            node.error(message, f"{_VECTOR_FILE} For an encoder, use LanguageModelFeaturizer.")
        self._set(word_vectors=source or None)
        entry.ignore_rest("Only `source` is read.")

    def _language_model(self, entry: ConfigEntry) -> None:
        own, weights = entry.option("folder"), entry.option("model_weights")
        entry.option("model_name")  # the kind of network, which an ONNX file says itself
        name, asked = own.text(), weights.text() or SENTENCE_ENCODER
        if name and not _FOLDER_NAME.fullmatch(name):
            message = f"{quoted(name)} is not the name of a folder."
            own.error(message, "Put the encoder beside the downloaded models, and give its name.")
        elif not name and self._language != "en":
            entry.ignore("Its built-in encoder reads English only. Give another with `folder`.")
            return
        elif not name and asked.rpartition("/")[2] != SENTENCE_ENCODER:
            message = f"LanguageModelFeaturizer: the weights {quoted(asked)} are ignored."
            weights.warn(message, f"{SENTENCE_ENCODER} is used. Give another with `folder`.")
        self._set(sentence_encoder=name or SENTENCE_ENCODER)
        entry.ignore_rest("The encoder's sentence vector goes to the linear model.")

    def _own_component(self, entry: ConfigEntry) -> None:
        """Nothing is imported here: reading a project never runs its code."""
        if not (path := ComponentConfig(entry.name).file(self._folder)):
            entry.ignore(f"Its module is not in the project's folder; {_REST_RUNS}")
        elif _IMPORTS_RASA.search(read_text(path, MAX_YAML_BYTES, entry.node.report) or ""):
            entry.ignore(f"It is written for Rasa; {_REST_RUNS}")
        else:
            options = {n.key: n.plain() for n in entry.node.children() if n.key != "name"}
            self._set(components=(*self._config.components, ComponentConfig(entry.name, options)))


def _timezone(node: Node) -> str | None:
    if not (name := node.text()):
        return None
    try:
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        message = f"The time zone {quoted(name)} is unknown, and is ignored."
        node.unknown(message, name, zoneinfo.available_timezones(), "The robot's own zone applies.")
        return None
    return name
