"""What the voice loop reads from words: its own echo, and a sentence left hanging."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from dunnock.language.words import keys_of
from dunnock.speech.phrases import Phrases

_STEM = 4


def mentions(text: str, phrases: Iterable[str]) -> bool:
    """Whether saying the text would sound any of the phrases, even inside a word."""
    spoken = " ".join(keys_of(text))
    return any(" ".join(keys_of(phrase.replace("_", " "))) in spoken for phrase in phrases)


def without_echo(heard: str, said: str) -> str:
    """A transcript less each two words in a row that the robot said in a row.

    So "stop" called over "Say stop at any time" remains, and the robot's own "say stop" does not.
    Words are compared by their first letters, because "stopped" is easily heard as "stop".
    """
    words = keys_of(heard)
    stems, own = ([word[:_STEM] for word in text] for text in (words, keys_of(said)))
    own_pairs = set(pairwise(own))
    echoed = {i + j for i, pair in enumerate(pairwise(stems)) if pair in own_pairs for j in (0, 1)}
    if stems == own:  # A reply of one word has no pairs.
        return ""
    return " ".join(word for i, word in enumerate(words) if i not in echoed) if echoed else heard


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
