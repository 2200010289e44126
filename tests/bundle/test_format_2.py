"""What users stored must open in every later release. Never train these bundles again."""

from pathlib import Path

import pytest

from dunnock import Assistant, Effect
from dunnock.evaluation.references import check_references

SAMPLES = Path(__file__).parent / "format-2"


@pytest.mark.parametrize("name", ["german-int8", "courier-int4"])
def test_it_gives_the_answers_recorded_at_export(name):
    result = check_references(Assistant.load(SAMPLES / f"{name}.bundle").bundle)
    assert result.passed == result.total > 10


def test_one_trained_from_nothing_holds_a_conversation():
    stored = Assistant.load(SAMPLES / "german-int8.bundle")
    lines = ["guten Morgen", "zeig mir bitte den Weg", "zum Arbeitszimmer", "vielen Dank"]
    replies = [reply.text for line in lines for reply in stored.respond(line).replies]
    assert replies == ["Grüß dich.", "Wohin?", "Folge mir: Büro.", "Gern."]


def test_a_pre_trained_one_keeps_its_marks_and_its_wordings():
    water = Effect("water", {"room": "12"})
    stored = Assistant.load(
        SAMPLES / "courier-int4.bundle", actions={"action_water": lambda _: [water]}
    )
    assert stored.parse("she told me to water the plants").reason == "reported"
    turns = [stored.respond(line) for line in ("water the plants", "room 12", "yes")]
    assert [turn.effects for turn in turns] == [(), (), (water,)]
