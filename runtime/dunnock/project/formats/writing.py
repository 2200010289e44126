"""Writes project files, such as NLU data and test stories, that the project reader reads back."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import yaml

_NAME = re.compile(r"[a-z_][\w/]*", re.ASCII | re.IGNORECASE)
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_LIKE_MARKUP = re.compile(r"[\]}]\s*[({\[]|\)[\[{]")
_ROUND_BRACKETS = str.maketrans("[]{}", "()()")


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Whole lines become a `|` block, and all else but a name is quoted.

        PyYAML quotes for YAML 1.1, and would leave 1e3 bare, which in YAML 1.2 is a number.
        The reader decodes \\u escapes even in a block, so such text needs quotes too.
        """
        style = None if _NAME.fullmatch(text) else '"'
        needs_escapes = "\\u" in text or _UNWRITABLE.search(text.replace("\n", ""))
        if text.endswith("\n") and not needs_escapes:
            style = "|"
        return self.represent_scalar(self.DEFAULT_SCALAR_TAG, text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def project_yaml(section: str, entries: list[Any]) -> str:
    """A file with one section, such as `stories`. A value that JSON cannot hold becomes text."""
    content = json.loads(json.dumps({section: entries}, default=str))
    written = yaml.dump(content, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)
    return f'version: "3.1"\n\n{written}'


def nlu_yaml(examples: Iterable[tuple[str, str]]) -> str:
    """A file of NLU data, from pairs of an intent and a `marked_up` sentence."""
    blocks: dict[str, str] = defaultdict(str)
    for intent, sentence in examples:
        blocks[intent] += f"- {sentence}\n"
    entries = [{"intent": intent, "examples": block} for intent, block in blocks.items()]
    return project_yaml("nlu", entries)


def marked_up(text: str, entities: Sequence[Mapping[str, Any]]) -> str:
    """A sentence on one line, as in `the [hall](room) light`. The entities must not overlap."""
    if entities or _LIKE_MARKUP.search(text):
        text = text.translate(_ROUND_BRACKETS)  # markup has no escapes
    text = _UNWRITABLE.sub(" ", text)
    for entity in sorted(entities, key=lambda entity: -entity["start"]):
        words = text[entity["start"] : entity["end"]]
        label = {key: entity[key] for key in ("entity", "role", "group") if entity.get(key)}
        if entity.get("value") not in (None, words):
            label["value"] = entity["value"]
        is_short = len(label) == 1 and _NAME.fullmatch(label["entity"])
        mark = f"({label['entity']})" if is_short else _json(label)
        text = f"{text[: entity['start']]}[{words}]{mark}{text[entity['end'] :]}"
    return text.strip()


def _json(label: Mapping[str, Any]) -> str:
    written = json.dumps(label, ensure_ascii=False, default=str)
    return _UNWRITABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", written)
