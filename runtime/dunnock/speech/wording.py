"""The words that leave a sentence hanging, after which the voice loop waits longer."""

from collections import Counter

from dunnock.language.words import keys_of
from dunnock.speech.phrases import Phrases


def hanging_words(phrases: Phrases) -> frozenset[str]:
    """Words, such as "the" and "for", after which a project's sentences nearly always go on."""
    uses: Counter[str] = Counter()
    endings: Counter[str] = Counter()
    for parts in phrases.sentences:
        for text in parts[::2]:
            uses.update(keys_of(text))
        endings.update(keys_of(parts[-1])[-1:])
    for spellings in phrases.values.values():
        for spelling, count in spellings.items():
            endings.update(dict.fromkeys(keys_of(spelling)[-1:], count))
    return frozenset(
        word for word, count in uses.items() if count > 2 and endings[word] < count / 20
    )
