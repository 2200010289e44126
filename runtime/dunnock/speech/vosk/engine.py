"""The recognizer for other languages and 32-bit boards: Vosk, with a grammar from the project.

A grammar forces any speech into its own words, at full confidence. So each utterance is also
decoded with no grammar, and the grammar's transcript counts only if it fits the sound as well.
"""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from dunnock.errors import AudioError, MissingExtraError
from dunnock.language.numbers import NumberReader
from dunnock.speech.audio import SAMPLE_RATE, to_pcm
from dunnock.speech.biasing.phrases import Phrasebook
from dunnock.speech.biasing.spelling import reverses
from dunnock.speech.transcript import Transcript, Utterance
from dunnock.speech.vosk.grammar import VoskGrammar

_GAP = 2.0
"""In nats: how much worse than the free transcript the grammar's may score."""
_LEAST_HEARD_SHARE = 2 / 3
"""Of the project's words. It is high because a Korean model knows half of an English project's."""
_RECYCLE_SAMPLES = 60 * SAMPLE_RATE
"""A Vosk recognizer grows as it is fed, so it is replaced after this much audio."""


class VoskRecognizer:
    """Decodes as the audio arrives. `model` is the `vosk.Model`."""

    def __init__(self, folder: Path, phrasebook: Phrasebook) -> None:
        self.folder, self.model = folder, _load(folder)
        self.language, self._numbers = phrasebook.language, NumberReader(phrasebook.language)
        # Vosk prefers a precompiled graph, as the large models have, and then ignores a grammar.
        graphs = {path.name for path in (*folder.glob("*.fst"), *folder.glob("graph/*.fst"))}
        self._takes_grammar = "HCLr.fst" in graphs and "HCLG.fst" not in graphs
        self._json = ""
        self._idle: Decoders | None = None
        self._bias_towards(phrasebook)
        if (share := self._grammar.heard_share()) < _LEAST_HEARD_SHARE:
            raise AudioError(
                f"The Vosk model in {folder} knows only {share:.0%} of the words in this "
                f"assistant's sentences.",
                fix=f"Give a model for its language, '{phrasebook.language}'.",
            )

    def _bias_towards(self, phrasebook: Phrasebook) -> None:
        self._phrasebook = phrasebook
        self._grammar = VoskGrammar(
            phrasebook, lambda word: self.model.vosk_model_find_word(word) >= 0
        )
        self._wanted: object = None

    def begin(self, expected: Collection[str] = ()) -> Utterance:
        if successor := self._phrasebook.successor():
            self._bias_towards(successor)
        wanted = (self._phrasebook.version, frozenset(expected))
        if self._takes_grammar and wanted != self._wanted:
            # Escapes would lose words that are not ASCII, and "[]" would crash the process.
            lines = self._grammar.lines(expected)
            self._json = json.dumps(lines, ensure_ascii=False) if lines else ""
            self._wanted = wanted
        grammar = self._json
        decoders: Decoders | None = None

        def stream(blocks: list[np.ndarray]) -> None:
            nonlocal decoders
            # Vosk scores an utterance only by ending it, so after a peek it hears it all again.
            samples = blocks[-1] if decoders else np.concatenate(blocks)
            decoders = decoders or self._borrow(grammar)
            decoders.feed(to_pcm(np.nan_to_num(samples)).tobytes())

        def decode(_: list[np.ndarray]) -> Transcript:
            nonlocal decoders
            used, decoders = decoders, None
            return self._give_back(used) if used else Transcript()

        return Utterance(decode, stream)

    def unheard_words(self) -> list[str]:
        return self._grammar.unheard_words()

    def _borrow(self, grammar: str) -> "Decoders":
        # Changing a running recognizer's grammar aborts the process, so it is never changed.
        idle, self._idle = self._idle, None
        return idle if idle and idle.grammar == grammar else Decoders(self.model, grammar)

    def _give_back(self, decoders: "Decoders") -> Transcript:
        """End the utterance, and choose between the free transcript and the grammar's."""
        (free, free_score), *others = decoders.results()
        self._idle = decoders if decoders.samples < _RECYCLE_SAMPLES else None
        unknown = self._grammar.unknown_word
        words = free.split()
        text = " ".join(word for word in words if word != unknown)
        if self._grammar.is_foreign(text):  # whatever the grammar made of it is chance
            return Transcript(text, supported=False)
        for biased, score in others:
            fits = biased and unknown not in biased.split() and score >= free_score - _GAP
            if fits and not self._changes_numbers(free, biased):
                return Transcript(biased, not reverses(free, biased, self._phrasebook.language))
        return Transcript(text, bool(words) and unknown not in words)

    def _changes_numbers(self, free: str, biased: str) -> bool:
        before, after = (
            {token.number for token in self._numbers.tokens(text)} - {None}
            for text in (free, biased)
        )
        return bool(before - after and after - before)


class Decoders:
    """A recognizer with no grammar and, if a grammar is given, one with it."""

    def __init__(self, model: Any, grammar: str) -> None:
        import vosk

        self.grammar, self.samples = grammar, 0
        self._recognizers = [vosk.KaldiRecognizer(model, SAMPLE_RATE)]
        if grammar:
            self._recognizers.append(vosk.KaldiRecognizer(model, SAMPLE_RATE, grammar))
        for recognizer in self._recognizers:
            recognizer.SetMaxAlternatives(1)  # only this form of result has the path's score

    def feed(self, pcm: bytes) -> None:
        self.samples += len(pcm) // 2
        for recognizer in self._recognizers:
            # Vosk's own end-of-speech signal is ignored, and it then simply goes on decoding.
            recognizer.AcceptWaveform(pcm)

    def results(self) -> list[tuple[str, float]]:
        """Each transcript with its log-likelihood. This ends the utterance."""
        found = []
        for recognizer in self._recognizers:
            best = (json.loads(recognizer.FinalResult()).get("alternatives") or [{}])[0]
            found.append((best.get("text", "").strip(), best.get("confidence", 0.0)))
        return found


def require_model_folder(folder: Path) -> None:
    """Raises AudioError unless the folder looks like a Vosk model. Nothing is loaded."""
    if not any((folder / name).is_file() for name in ("am/final.mdl", "final.mdl")):
        raise AudioError(
            f"{folder} is not a Vosk model: it has no am/final.mdl.",
            fix="Unpack the model's zip file and give the folder that holds am, conf and graph.",
        )


def _load(folder: Path) -> Any:
    require_model_folder(folder)
    try:
        import num2words  # noqa: F401  (the grammar needs it)
        import vosk
    except ImportError as error:
        raise MissingExtraError("Vosk", "voice") from error
    except OSError as error:
        raise AudioError(
            f"Vosk's library does not load: {error}.",
            fix="On ARM it needs the package libatomic1. If it "
            "asks for an executable stack, run: patchelf --clear-execstack on that libvosk.so.",
        ) from error
    vosk.SetLogLevel(-2)
    try:
        return vosk.Model(model_path=str(folder))  # by name or language, Vosk would download
    except Exception as error:  # Vosk raises nothing narrower
        raise AudioError(
            f"The Vosk model in {folder} is damaged.", fix="Unpack it again."
        ) from error
