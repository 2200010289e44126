"""Reads `config.yml`. Each setting is honoured, or reported with what happens in its place."""

import re
from dataclasses import replace
from pathlib import Path

from dunnock.project.formats.config_entry import ConfigEntry
from dunnock.project.formats.pipeline import read_pipeline
from dunnock.project.migration import MIGRATE_CONFIG
from dunnock.project.names import CLASS_PATH, Names
from dunnock.project.nodes import Node
from dunnock.project.report import quoted
from dunnock.schema.config import (
    LEARNED_POLICIES,
    Config,
    LearnedPolicyConfig,
    MemoizationConfig,
    PoliciesConfig,
    RulesConfig,
)

CONFIG_KEYS = ("language", "pipeline", "policies", "imports", "importers", "recipe", "assistant_id")
_MEMOIZATION = ("MemoizationPolicy", "AugmentedMemoizationPolicy")
_POLICIES = ("RulePolicy", *_MEMOIZATION, *LEARNED_POLICIES, "UnexpecTEDIntentPolicy")
_REMOVED_IN_RASA_3 = (
    "FormPolicy",
    "MappingPolicy",
    "FallbackPolicy",
    "TwoStageFallbackPolicy",
    "KerasPolicy",
    "EmbeddingPolicy",
    "SklearnPolicy",
)
_LANGUAGE = re.compile(r"([A-Za-z]{2,3})(?:[-_].*)?")


def read_config(document: Node, folder: Path, names: Names) -> Config:
    """The settings in a config file. Its `imports` are followed when files are gathered."""
    document.allow_keys((*CONFIG_KEYS, "version"), "`config.yml`", is_error=False)
    if document["recipe"].value not in (None, "default.v1"):
        message = f"The recipe {quoted(document['recipe'].written)} is ignored."
        document["recipe"].warn(message, "`pipeline` and `policies`, or their defaults, apply.")
    if "assistant_id" in document:
        message = "`assistant_id` is ignored."
        document["assistant_id"].warn(message, "A bundle's fingerprint identifies it.")
    for importer in map(ConfigEntry, document["importers"].items()):
        if importer.name not in ("RasaFileImporter", "MultiProjectImporter"):
            importer.ignore("The project's own files and its `imports` are read.")
    language = _language(document["language"])
    pipeline = read_pipeline(document["pipeline"], folder, language)
    if (written := document["language"].trimmed()).lower() not in ("", language):
        pipeline = replace(pipeline, locale=written)
    return Config(language, pipeline, _policies(document["policies"], names))


def _language(node: Node) -> str:
    written = (node.text() or "en").strip()
    if code := _LANGUAGE.fullmatch(written):
        return code[1].lower()
    message = f"{quoted(written)} is not a language code."
    node.warn(message, "Numbers and speech need one, such as `en` or `de`.")
    return written.lower()


def _policies(section: Node, names: Names) -> PoliciesConfig:
    rules, memoization, learned = None, None, None
    for entry in map(ConfigEntry, section.items()):
        name = entry.name
        if name == "RulePolicy" and not rules:
            rules = entry.applied_to(RulesConfig())
            if rules.enable_fallback_prediction:
                source = entry.node["core_fallback_action_name"].source
                names.check("action", rules.core_fallback_action_name, source, is_error=True)
            entry.ignore_rest("A matching rule answers with full confidence.")
        elif name in _MEMOIZATION and not memoization:
            memoization = MemoizationConfig(augmented=name.startswith("Augmented"))
            memoization = entry.applied_to(memoization, without="augmented")
            entry.ignore_rest("A remembered story answers with full confidence.")
        elif name in LEARNED_POLICIES and not learned:
            # Listed without `max_history`, it sees the whole conversation, as in Rasa.
            learned = LearnedPolicyConfig(max_history=None, name=name)
            learned = entry.applied_to(learned, without="name")
            entry.ignore_rest("Dunnock's own network and training settings apply.")
        elif name in LEARNED_POLICIES and learned:
            entry.ignore(f"A project has one learned policy, and {learned.name} comes first.")
        elif name == "UnexpecTEDIntentPolicy":
            entry.ignore("`action_unlikely_intent` is never predicted; the other policies answer.")
        elif name in _POLICIES:
            entry.ignore("Only the first policy of each kind is used.")
        elif name in _REMOVED_IN_RASA_3:
            entry.node.error(f"{name} is from Rasa 2 or earlier.", MIGRATE_CONFIG)
        elif CLASS_PATH.fullmatch(name):
            entry.ignore("Policies of your own are not run; the built-in ones answer.")
        elif name:
            message = f"There is no policy {quoted(name)}."
            suggestion = f"The policies are: {', '.join(_POLICIES)}."
            entry.node.unknown(message, name, _POLICIES, suggestion, is_error=True)
    chosen = rules, memoization, learned
    return PoliciesConfig(*chosen) if any(chosen) else PoliciesConfig()
