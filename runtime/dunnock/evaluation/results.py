"""Everything that one run of the tests has found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dunnock.assistant import Assistant
from dunnock.evaluation.changes import Changes
from dunnock.evaluation.held_out import split_held_out
from dunnock.evaluation.nlu import Mistake, NluScores, list_mistakes, score_nlu
from dunnock.evaluation.outcomes import observe
from dunnock.evaluation.stories import StoryScore, score_stories
from dunnock.evaluation.studies import Comparison, CrossValidation, CurvePoint
from dunnock.schema.nlu_data import Example
from dunnock.schema.stories import Story

if TYPE_CHECKING:
    from dunnock.evaluation.recordings import RecordingScores
    from dunnock.evaluation.spoken import SpokenScores


@dataclass(frozen=True, slots=True)
class TrainedSentences:
    """Test sentences that are training sentences too. They get no score."""

    examples: int
    sources: tuple[str, ...]
    mistakes: tuple[Mistake, ...]
    are_included: bool
    """Whether the user asked to have them in `nlu` all the same."""

    def __str__(self) -> str:
        fate = "included, so this is no held-out score" if self.are_included else "left out"
        if self.examples == 1:
            return f"1 test sentence is also a training sentence, and was {fate}."
        return f"{self.examples:,} test sentences are also training sentences, and were {fate}."


@dataclass(slots=True)
class Results:
    """None stands for what was not run."""

    stories: StoryScore | None = None
    nlu: NluScores | None = None
    """Of the test sentences or, with `cross_validation`, of all folds together."""
    also_trained_on: TrainedSentences | None = None
    recordings: "RecordingScores | None" = None
    skipped_recordings: str | None = None
    """Why they could not be heard."""
    spoken: "SpokenScores | None" = None
    against: Changes | None = None
    """What differs from the answers of another bundle."""
    cross_validation: CrossValidation | None = None
    learning_curve: tuple[CurvePoint, ...] | None = None
    comparison: Comparison | None = None


def score_sentences(
    results: Results, assistant: Assistant, examples: Sequence[Example], *, include_trained: bool
) -> None:
    """Fill in `nlu` from the sentences that are held out, and `also_trained_on` from the rest."""
    held_out, trained = split_held_out(assistant.bundle, examples)
    if trained:
        mistakes = () if include_trained else list_mistakes(observe(assistant.parse, trained))
        sources = tuple(str(example.source) for example in trained)
        results.also_trained_on = TrainedSentences(len(trained), sources, mistakes, include_trained)
    if scored := examples if include_trained else held_out:
        results.nlu = score_nlu(assistant.parse, scored)


def score_test_stories(results: Results, assistant: Assistant, stories: Sequence[Story]) -> None:
    """Fill in `stories`, if there is any way through them."""
    if (score := score_stories(assistant, stories)).total:
        results.stories = score
