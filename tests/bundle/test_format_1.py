"""What users stored must open in every later release. Never train these bundles again."""

from pathlib import Path

import pytest

from dunnock import Assistant
from dunnock.evaluation.references import check_references
from dunnock.nlu.model import MODEL_PART, NluModel

SAMPLES = Path(__file__).parent / "format-1"


@pytest.fixture(params=["int8", "int4"])
def stored(request):
    return Assistant.load(SAMPLES / f"{request.param}.bundle")


def test_it_gives_the_answers_recorded_at_export(stored):
    result = check_references(stored.bundle)
    assert result.passed == result.total > 10


def test_it_holds_a_conversation(stored):
    lines = ["guten Morgen", "zeig mir bitte den Weg", "zum Arbeitszimmer", "vielen Dank"]
    replies = [reply.text for line in lines for reply in stored.respond(line).replies]
    assert replies == ["Grüß dich.", "Wohin?", "Folge mir: Büro.", "Gern."]


def test_its_sentences_get_their_intents_back(stored):
    wordings = stored.bundle.record(MODEL_PART, NluModel).wordings
    assert sorted(wordings["inform"]) == ["zum <room>", "zur <room>"]
    assert {label: len(found) for label, found in wordings.items()} == {
        "greet": 4,
        "guide": 6,
        "inform": 2,
        "thank": 3,
    }


def test_its_word_vectors_are_still_found():
    stored = Assistant.load(SAMPLES / "vectors.bundle")
    result = check_references(stored.bundle)
    assert result.passed == result.total > 0
    best = [stored.parse(word).intent_ranking[0].name for word in ("lantern", "farewell")]
    assert best == ["lamp", "goodbye"]


def test_written_again_it_has_the_present_format(stored, tmp_path):
    stored.bundle.write(tmp_path / "again.bundle")
    again = Assistant.load(tmp_path / "again.bundle")
    assert again.bundle.manifest == stored.bundle.manifest
    assert again.parse("führ mich nicht zum Labor").reason == "negated"


def test_every_part_is_documented(checkout):
    page = (checkout / "docs/bundle-format.md").read_text("utf-8")
    parts = Assistant.load("home").bundle.manifest.checksums
    assert [name for name in parts if f"`{name}`" not in page] == []
