"""The record of words that each language has."""

import re
from pathlib import Path

import pytest

from dunnock.language import words as module
from dunnock.language.words import Kind, keys_of, words_of
from dunnock.project.reader import check_project

LISTED = sorted(path.stem for path in Path(module.__file__).with_name("word_lists").iterdir())
FULL = ["de", "en", "es", "fr", "it", "nl"]


@pytest.mark.parametrize("language", FULL)
def test_a_shipped_language_lacks_nothing(language):
    def placeholders(replies):
        return {name: sorted(re.findall(r"\{\w+\}", text)) for name, text in replies.items()}

    words = words_of(language)
    assert words.lacking() == []
    assert placeholders(words.replies) == placeholders(words_of("en").replies)


@pytest.mark.parametrize("language", LISTED)
def test_every_yes_no_and_stop_is_read_as_one(language):
    words = words_of(language)
    assert {words.kinds(phrase.split()) for phrase in words.phrases("yes")} == {Kind.YES}
    assert {words.kinds(phrase.split()) for phrase in words.phrases("no")} == {Kind.NO}
    assert all(words.is_plain_stop(phrase.split()) for phrase in words.stop)


@pytest.mark.parametrize(
    ("language", "text"),
    [("en", "don't stop"), ("en", "do not stop"), ("fr", "n'arrête pas"), ("es", "es para mí")],
)
def test_what_is_no_stop(language, text):
    words, keys = words_of(language), keys_of(text)
    assert not words.has_stop(keys) and not words.is_plain_stop(keys)


@pytest.mark.parametrize(
    ("language", "lacks"), [("de", None), ("pl", "stop, never mind"), ("fi", "yes, no, stop")]
)
def test_check_says_what_a_language_lacks(tmp_path, language, lacks):
    (tmp_path / "config.yml").write_text(f"recipe: default.v1\nlanguage: {language}\n")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/nlu.yml").write_text("nlu:\n- intent: go\n  examples: |\n    - a\n    - b\n")
    problems = [str(problem) for problem in check_project(tmp_path)]
    assert bool(problems) == bool(lacks)
    if lacks:
        assert any("config.yml:2" in problem and lacks in problem for problem in problems)
        assert any("utter_shall_i" in problem for problem in problems)


@pytest.mark.parametrize("language", LISTED)
@pytest.mark.parametrize("section", ["grammar", "numbers", "durations"])
def test_english_names_every_list_of_single_words(language, section):
    """A list that `en.toml` lacks would never be read."""
    assert words_of(language).section(section).keys() <= words_of("en").section(section).keys()
