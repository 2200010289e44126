"""Chooses a response's variation and fills in its placeholders."""

import re
from collections.abc import Mapping
from random import Random
from typing import Any

from dunnock.records import Reply
from dunnock.schema.domain import Domain, Variation

# Doubled braces come first, so that JSON can be written around a placeholder.
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^\n{}]+)\}")
_GAP = re.compile(r" +(?=[ .,!?;:])")


class Responses:
    """A domain's responses, and the engine's own replies where the domain has none of that name."""

    def __init__(self, domain: Domain, own_replies: Mapping[str, str], random: Random) -> None:
        self._random = random
        self._variations: dict[str, tuple[Variation, ...]] = {
            **{name: (Variation(text),) for name, text in own_replies.items()},
            **domain.responses,
        }

    def __contains__(self, name: str) -> bool:
        return name in self._variations

    def fixed_texts(self) -> tuple[str, ...]:
        """Every variation that has no placeholder."""
        texts = (
            variation.text for variations in self._variations.values() for variation in variations
        )
        return tuple(dict.fromkeys(text for text in texts if text and "{" not in text))

    def naming(self, name: str, values: Mapping[str, Any]) -> Reply | None:
        """The variation of a response that names most of these values, and needs no other."""
        needs = [
            (set(_PLACEHOLDER.findall(v.text)) - {""}, v) for v in self._variations.get(name, ())
        ]
        fitting = [(len(names), variation) for names, variation in needs if names <= values.keys()]
        return _reply(name, max(fitting, key=lambda pair: pair[0])[1], values) if fitting else None

    def render(self, name: str, values: Mapping[str, Any], channel: str | None) -> Reply | None:
        """One fitting variation, filled in. None if no variation fits."""
        pool = self._variations.get(name, ())
        if len(pool) != 1 or pool[0].channel or pool[0].conditions:
            pool = _best_fitting(pool, values, channel)
        if not pool:
            return None
        return _reply(name, pool[0] if len(pool) == 1 else self._random.choice(pool), values)


def _reply(name: str, chosen: Variation, values: Mapping[str, Any]) -> Reply:
    text, metadata = _filled(chosen.text, values), {"utter_action": name}
    if chosen.buttons or chosen.image or chosen.attachment or chosen.custom:
        rest = (chosen.buttons, chosen.image, chosen.attachment, chosen.custom)
        buttons, image, attachment, custom = _filled(rest, values)
        return Reply(text, buttons, image, attachment, custom, metadata=metadata)
    return Reply(text, metadata=metadata)


def _best_fitting(
    variations: tuple[Variation, ...], values: Mapping[str, Any], channel: str | None
) -> tuple[Variation, ...]:
    """This channel's variations first, then conditional ones, then those with no empty slot."""
    ranked: dict[tuple[bool, bool, bool], list[Variation]] = {}
    for variation in variations:
        if variation.channel not in (None, channel):
            continue
        if all(_is_equal(values.get(slot), value) for slot, value in variation.conditions):
            complete = "{" not in variation.text or not _has_gap(variation.text, values)
            rank = (variation.channel is not None, bool(variation.conditions), complete)
            ranked.setdefault(rank, []).append(variation)
    return tuple(ranked[max(ranked)]) if ranked else ()


def _is_equal(value: Any, wanted: Any) -> bool:
    if isinstance(value, str) and isinstance(wanted, str):
        return value.casefold() == wanted.casefold()
    return bool(value == wanted)


def _has_gap(template: str, values: Mapping[str, Any]) -> bool:
    return any(values.get(name, "") is None for name in _PLACEHOLDER.findall(template))


def _filled(template: Any, values: Mapping[str, Any]) -> Any:
    if isinstance(template, dict):
        return {key: _filled(item, values) for key, item in template.items()}
    if isinstance(template, list | tuple):
        return type(template)(_filled(item, values) for item in template)
    if not isinstance(template, str) or "{" not in template:
        return template

    def replacement(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0] if "{{" in template else match[0]
        return _spoken(values[match[1]]) if match[1] in values else match[0]

    # One pass, so braces in what the user said stay text.
    text = _PLACEHOLDER.sub(replacement, template)
    return _GAP.sub("", text).strip() if _has_gap(template, values) else text


def _spoken(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(_spoken(item) for item in value if item is not None)
    return "" if value is None else str(value)
