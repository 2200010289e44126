"""The negating words of a language."""

from dunnock.language.words import words_of


def negating_words(language: str) -> frozenset[str]:
    """The words that may negate. A language that is not listed has none."""
    return words_of(language).negations
