"""Crowd workers' sentences from the NLU benchmark. Folds 1 and 2 are the tuning half."""

import json
import random
from pathlib import Path

REQUESTS = {
    "alarm_set": {"set_alarm"},
    "alarm_remove": {"cancel_alarm"},
    "alarm_query": {"ask_alarm"},
    "audio_volume_down": {"quieter", "set_volume"},
    "audio_volume_up": {"louder", "set_volume"},
    "iot_hue_lightchange": {"set_color", "set_brightness"},
    "iot_hue_lightdim": {"dim", "set_brightness"},
    "iot_hue_lightup": {"brighten", "set_brightness", "turn_on"},
    "iot_hue_lighton": {"turn_on"},
    "iot_hue_lightoff": {"turn_off"},
    "iot_wemo_on": {"turn_on"},
    "iot_wemo_off": {"turn_off"},
}
"""The benchmark's intents, each with those of `home` that read it rightly."""
_UNRELATED = {
    *("cooking", "email", "news", "qa", "recommendation", "social", "takeaway", "transport"),
}


def requests(data: Path, half: str, count: int = 280) -> list[tuple[str, str]]:
    """Texts with the benchmark's intent."""
    lines = [line for line in _lines(data, half) if line["intent"] in REQUESTS]
    return [(line["text"], line["intent"]) for line in lines[:count]]


def unrelated(data: Path, half: str, count: int) -> list[str]:
    return [line["text"] for line in _lines(data, half) if line["scenario"] in _UNRELATED][:count]


def _lines(data: Path, half: str) -> list[dict]:
    with (data / "nlu_benchmark/all.jsonl").open(encoding="utf-8") as file:
        lines = [line for line in map(json.loads, file) if (line["fold"] > 2) == (half == "test")]
    random.Random(0).shuffle(lines)
    return lines
