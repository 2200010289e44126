"""Tells from the words so far how long a silence should end the utterance."""

from collections import Counter

from dunnock.assistant import Assistant
from dunnock.language.words import Kind, keys_of
from dunnock.profile import Profile
from dunnock.records import Parse
from dunnock.schema.domain import UNMARKED
from dunnock.speech.biasing.phrases import Phrasebook
from dunnock.speech.recognizer import parse_transcript
from dunnock.speech.transcript import Transcript
from dunnock.speech.vad import frames_in

_LIKELY_END = 0.25
_SHORT_SHARE = 0.6
_VAD_LAG = 1
"""Frames of silence that pass before the detector notices."""


class EndingSilence:
    """For one assistant, through its updates. Lengths are in frames."""

    def __init__(self, assistant: Assistant, profile: Profile) -> None:
        self._assistant, self._phrasebook = assistant, Phrasebook.of(assistant)
        self._known, self._hanging = _vocabulary(self._phrasebook)
        self._short = frames_in(profile.silence_seconds * _SHORT_SHARE) - _VAD_LAG
        self._usual = frames_in(profile.silence_seconds) - _VAD_LAG
        self.long = max(frames_in(profile.pause_seconds), self._usual)
        self.longest_utterance = frames_in(profile.longest_seconds)

    def after(self, heard: Transcript, sender: str) -> int:
        """Long after an unfinished phrase; short after a whole command with nothing risky in it."""
        if successor := self._phrasebook.successor():
            self._phrasebook = successor
            self._known, self._hanging = _vocabulary(successor)
        assistant, keys = self._assistant, keys_of(heard.text)
        parse = parse_transcript(assistant, heard)
        ends_in_value = any(not keys_of(parse.text[entity.end :]) for entity in parse.entities)
        # A word that breaks off, as in "go to the ki-", is written as some other word.
        ends_oddly = not ends_in_value and self._known.isdisjoint(keys[-1:])
        if self._is_unfinished(keys) or (ends_oddly and self._hanging.intersection(keys[-2:])):
            return self.long
        if not (parse.doubted or assistant.understands(parse, sender)):
            return self.long
        is_whole = heard.chance_of_end >= _LIKELY_END and not (parse.reason or ends_oddly)
        return self._short if is_whole and not self._is_risky(parse, keys) else self._usual

    def _is_unfinished(self, keys: list[str]) -> bool:
        """For example "go to the", "go to the hall, um" and "go to the hall, no, I mean"."""
        words = self._assistant.words
        if self._hanging.intersection(keys[-1:]):
            return True
        kinds = [kind for kind, _ in words.segments(keys)]
        if kinds and kinds[-1] is Kind.FILLERS:
            return True
        cues = words.phrases("corrections", "cues") or words.phrases("no")[:1]
        return Kind.OTHER in kinds[:-1] and " ".join(keys).endswith(tuple(f" {c}" for c in cues))

    def _is_risky(self, parse: Parse, keys: list[str]) -> bool:
        """A yes may go on as "yes, after lunch", and the goal of a drive may yet be corrected."""
        domain = self._assistant.domain
        can_move = any(marks.task for marks in domain.effect_marks.values())
        return bool(
            self._assistant.words.kinds(keys) & (Kind.YES | Kind.GO_AHEAD)
            or (can_move and parse.entities)
            or any(domain.intent_marks.get(f.intent, UNMARKED).urgent for f in parse.frames)
        )


def _vocabulary(phrasebook: Phrasebook) -> tuple[set[str], set[str]]:
    """A project's words, and those, such as "the", after which it nearly always goes on."""
    uses: Counter[str] = Counter()
    endings: Counter[str] = Counter()
    for parts in phrasebook.sentences:
        for text in parts[::2]:
            uses.update(keys_of(text))
        endings.update(keys_of(parts[-1])[-1:])
    for spellings in phrasebook.annotated.values():
        for spelling, count in spellings.items():
            endings.update(dict.fromkeys(keys_of(spelling)[-1:], count))
    hanging = {word for word, count in uses.items() if count > 2 and endings[word] < count / 20}
    return set(uses), hanging
