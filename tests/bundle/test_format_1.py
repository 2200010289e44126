"""What users stored must open in every later release. Never train these bundles again."""

from pathlib import Path

import pytest

from dunnock import Assistant
from dunnock.evaluation.references import check_references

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


def test_every_part_is_documented(checkout):
    page = (checkout / "docs/bundle-format.md").read_text("utf-8")
    parts = Assistant.load("home").bundle.manifest.checksums
    assert [name for name in parts if f"`{name}`" not in page] == []
