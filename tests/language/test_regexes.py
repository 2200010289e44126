import pytest

from dunnock.nlu.models.features import Patterns


@pytest.mark.parametrize("pattern", [r"(\w+ ?)+$", "(a|aa)+$", r"(.*)(.*)(.*)\1\2\3\d!"])
def test_a_regex_that_would_run_for_hours_is_given_up_and_the_others_still_match(pattern, caplog):
    patterns = Patterns({}, {"slow": [pattern], "code": [r"B\d+"]})
    assert list(patterns.regexes("b12 " + "a" * 3000 + "!")) == [("code", 0, 3)]
    assert "Gave up on the regex" in caplog.text


def test_a_flag_counts_for_the_whole_pattern_wherever_it_stands():
    assert list(Patterns({}, {"two": ["a.b(?s)"]}).regexes("a\nb")) == [("two", 0, 3)]
