"""Inputs with the networks' answers, recorded at export so that any machine can replay them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from dunnock.bundle.archive import Bundle
from dunnock.dialogue.policies import model as dialogue
from dunnock.dialogue.policies.learned import LearnedPolicy
from dunnock.language.numbers import NumberReader
from dunnock.language.tokens import MAX_TOKENS
from dunnock.nlu import model as nlu
from dunnock.nlu.models.classifier import Classifier

REFERENCES_PART = "references.json"
# Integer kernels round differently from one processor to the next, which can tip a near tie.
_CONFIDENCE_TOLERANCE = 0.15
_SHARE_TO_PASS = 0.95


@dataclass(frozen=True, slots=True)
class SentenceAnswer:
    """What the classifier makes of a text."""

    text: str
    label: str
    entities: tuple[tuple[str, int, int], ...]
    """The name, start and end of each."""
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class HistoryAnswer:
    """What the learned policy does after some states, given as indices of `References.states`."""

    states: tuple[int, ...]
    action: str
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class References:
    """Questions for both networks, with answers."""

    sentences: tuple[SentenceAnswer, ...] = ()
    histories: tuple[HistoryAnswer, ...] = ()
    states: tuple[dialogue.StoredState, ...] = ()


@dataclass(frozen=True, slots=True)
class ReferenceResult:
    """How many of the recorded answers this machine gives too."""

    total: int
    passed: int
    differences: tuple[str, ...]

    @property
    def is_ok(self) -> bool:
        """Whether rounding can explain the differences."""
        return self.passed >= _SHARE_TO_PASS * self.total


def replayed(bundle: Bundle, questions: References) -> References:
    """The same questions with this bundle's answers, on this machine."""
    sentences = tuple(_read(bundle, questions)) if questions.sentences else ()
    histories = tuple(_decided(bundle, questions)) if questions.histories else ()
    return replace(questions, sentences=sentences, histories=histories)


def check_references(bundle: Bundle) -> ReferenceResult:
    """Compare this machine's answers with those recorded at export."""
    recorded = bundle.record(REFERENCES_PART, References)
    here = replayed(bundle, recorded)
    expected: list[SentenceAnswer | HistoryAnswer] = [*recorded.sentences, *recorded.histories]
    found: list[SentenceAnswer | HistoryAnswer] = [*here.sentences, *here.histories]
    differences = tuple(
        f"Recorded {was}, but got {now}."
        for was, now in zip(expected, found, strict=True)
        if replace(now, confidence=was.confidence) != was
        or not abs(now.confidence - was.confidence) <= _CONFIDENCE_TOLERANCE
    )
    return ReferenceResult(len(expected), len(expected) - len(differences), differences)


def reference_sentences(bundle: Bundle) -> tuple[str, ...]:
    """The texts among a bundle's references: training examples, some of them misspelt."""
    return tuple(answer.text for answer in bundle.record(REFERENCES_PART, References).sentences)


def _read(bundle: Bundle, questions: References) -> Iterator[SentenceAnswer]:
    model = bundle.record(nlu.MODEL_PART, nlu.NluModel)
    classifier, numbers = Classifier(bundle, model), NumberReader(bundle.manifest.language)
    for text in (question.text for question in questions.sentences):
        reading = classifier.read(text, numbers.tokens(text)[:MAX_TOKENS])
        entities = tuple((kind.entity, start, end) for kind, start, end in reading.mentions)
        label = model.labels[reading.label]
        yield SentenceAnswer(text, label, entities, round(reading.confidence, 3))


def _decided(bundle: Bundle, questions: References) -> Iterator[HistoryAnswer]:
    policy = LearnedPolicy.load(bundle, bundle.record(dialogue.MODEL_PART, dialogue.DialogueModel))
    states = dialogue.restored(questions.states)
    for question in questions.histories:
        guess = policy and policy.predict(tuple([states[i] for i in question.states]), None)
        action, confidence = (guess.action, round(guess.probability, 3)) if guess else ("", 0.0)
        yield HistoryAnswer(question.states, action, confidence)
