"""A project's sentences in the words of a Vosk model's lexicon.

Vosk turns a grammar into a bigram model, so the lines are examples to learn from, not templates.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from itertools import chain, cycle

from dunnock.language.tokens import tokenize
from dunnock.speech.biasing.phrases import Phrasebook
from dunnock.speech.biasing.spelling import spelled_out

_UNKNOWN_WORDS = ("[unk]", "<UNK>", "<unk>")
_NUMBERS = (*range(101), 200, 1000)
_NUMBER_FRAMES = 8
"""Every number is put into this many sentences, so that those in the examples gain little."""
_EXPECTED_REPEATS = 3
_ENGLISH_NEGATIONS = ("don't", "do not", "never")
_ENGLISH_SIGNS = {"%": "percent", "°": "degrees", "&": "and"}
_LONGEST_WORD_TOKENS = 8


class VoskGrammar:
    """Follows a phrasebook. `has_word` looks a word up in the lexicon, which minds case."""

    def __init__(self, phrasebook: Phrasebook, has_word: Callable[[str], bool]) -> None:
        self._phrasebook, self._has_word = phrasebook, has_word
        self._is_english = phrasebook.language == "en"
        self.unknown_word = next(filter(has_word, _UNKNOWN_WORDS), None)
        self._spell = lru_cache(maxsize=2**15)(self._spell_run)
        # Any model spells out Latin letters for sounds that it cannot place.
        self._scripts = _scripts("".join(self._sentence_runs())) | {"LATIN"}
        self._numbers = [*filter(None, (self._find(str(number)) for number in _NUMBERS))]

    def unheard_words(self) -> list[str]:
        """The words, as written, that the lexicon lacks."""
        texts = [value for values in self._phrasebook.values().values() for value in values]
        runs = self._sentence_runs().union(*map(str.split, texts))
        return sorted({word for run in runs for word in self._spell(run)[1]})

    def heard_share(self) -> float:
        """How many of the sentences' different words the lexicon has. Names are not counted."""
        spelled = [self._spell(run) for run in self._sentence_runs()]
        heard, unheard = ({word.lower() for pair in spelled for word in pair[i]} for i in (0, 1))
        return len(heard) / (len(heard) + len(unheard)) if unheard else 1.0

    def is_foreign(self, text: str) -> bool:
        """Whether at least half of a text's words are in scripts that the project does not use."""
        words = [scripts for word in text.split() if (scripts := _scripts(word))]
        foreign = [scripts for scripts in words if not scripts & self._scripts]
        if not (foreign and self._phrasebook.sentences):
            return False
        of_names = _scripts("".join(chain.from_iterable(self._phrasebook.values().values())))
        return 2 * sum(not scripts & of_names for scripts in foreign) >= len(words)

    def _sentence_runs(self) -> set[str]:
        texts = (text for parts in self._phrasebook.sentences for text in parts[::2])
        return {run for text in texts for run in text.split()}

    def lines(self, expected: Collection[str] = ()) -> list[str]:
        """Every sentence, value and number at least once. No line is empty."""
        values = {
            entity: [*filter(None, map(self._say, spellings))]
            for entity, spellings in self._phrasebook.values().items()
        }
        lines = [*self._sentences(values), *self._numbers]
        for entity, said in values.items():
            lines += said * (_EXPECTED_REPEATS if entity in expected else 1)
        lines += map(self._say, self._phrasebook.short_answers())
        if self._is_english:
            lines += map(self._say, _ENGLISH_NEGATIONS)
        return [line for line in (*lines, self.unknown_word) if line]

    def _sentences(self, values: dict[str, list[str]]) -> Iterator[str]:
        turns = {entity: cycle(said or [""]) for entity, said in values.items()}

        def fill(parts: tuple[str, ...], number: str = "") -> str:
            said = (
                next(turns[part]) if index % 2 else self._say(part, number)
                for index, part in enumerate(parts)
            )
            return " ".join(filter(None, said))

        uses: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        numbered = []
        for parts in self._phrasebook.sentences:
            yield fill(parts)
            for entity in parts[1::2]:
                uses[entity].append(parts)
            if any(self._say(text, "#") != self._say(text) for text in parts[::2]):
                numbered.append(parts)
        for entity, sentences in uses.items():  # a long catalog needs more sentences than there are
            for index in range(len(sentences), len(values[entity])):
                yield fill(sentences[index % len(sentences)])
        frames = cycle(numbered)
        for number in self._numbers * min(len(numbered), _NUMBER_FRAMES):
            yield fill(next(frames), number)

    def _say(self, text: str, number: str = "") -> str:
        """The text in the lexicon's words. With `number`, that replaces each number in it."""
        said = (words for run in text.split() for words in self._spell(run)[0])
        return " ".join(number if number and words in self._numbers else words for words in said)

    def _spell_run(self, run: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Text without spaces as lexicon words, and the words of it that are missing.

        The longest match wins, which keeps "l'hôtel" whole and cuts Chinese into words.
        """
        run = unicodedata.normalize("NFC", run).replace("’", "'")
        tokens, found, missing, start = tokenize(run), [], [], 0
        while start < len(tokens):
            for end in range(min(len(tokens), start + _LONGEST_WORD_TOKENS), start, -1):
                written = run[tokens[start].start : tokens[end - 1].end]
                if words := self._find(written):
                    found.append(words)
                    break
            else:
                missing.append(written)
            start = end
        return tuple(found), tuple(missing)

    def _find(self, written: str) -> str | None:
        if '"' in written or "\\" in written:  # Vosk's JSON reader mangles escapes
            return None
        if written.isdecimal() and len(written) <= 9:
            words = spelled_out(written, self._phrasebook.language)
            if all(map(self._has_word, words.split())):
                return words
        if self._is_english:
            written = _ENGLISH_SIGNS.get(written, written)
        forms = (written.lower(), written, written.capitalize(), written.upper())
        return next(filter(self._has_word, forms), None)


def _scripts(text: str) -> set[str]:
    """Such as LATIN or HANGUL. Japanese mixes its three freely, so they count as one."""
    names = {unicodedata.name(c, "?").split()[0] for c in set(text) if c.isalpha()}
    return {"CJK" if name.startswith(("HIRAGANA", "KATAKANA")) else name for name in names}
