"""Everything that one run of the tests has found."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from dunnock.assistant import Assistant
from dunnock.evaluation.changes import Changes
from dunnock.evaluation.held_out import split_held_out
from dunnock.evaluation.nlu import NluScores, score_nlu
from dunnock.evaluation.outcomes import Outcome, observe
from dunnock.evaluation.stories import StoryScore, score_stories
from dunnock.evaluation.studies import Comparison, CrossValidation, CurvePoint
from dunnock.evaluation.thresholds import Threshold
from dunnock.schema.labelled import LabelledData

if TYPE_CHECKING:
    from dunnock.evaluation.recordings import RecordingScores
    from dunnock.evaluation.spoken import SpokenScores


@dataclass(frozen=True, slots=True)
class TrainedSentences:
    """Test sentences that are training sentences too. They get no score."""

    examples: int
    sources: tuple[str, ...]
    mistakes: tuple[Outcome, ...]
    are_included: bool
    """Whether the user asked to have them in `nlu` all the same."""

    def __str__(self) -> str:
        fate = "included, so this is no held-out score" if self.are_included else "left out"
        if self.examples == 1:
            return f"1 test sentence is also a training sentence, and was {fate}."
        return f"{self.examples:,} test sentences are also training sentences, and were {fate}."


@dataclass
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
    thresholds: tuple[Threshold, ...] = ()


def score_text(assistant: Assistant, tests: LabelledData, *, include_trained: bool) -> Results:
    """The results of the test stories and sentences. Sentences that were trained on count apart."""
    results = Results()
    held_out, trained = split_held_out(assistant.bundle, tests.examples)
    if trained:
        outcomes = [] if include_trained else observe(assistant.parse, trained)
        mistakes = tuple(outcome for outcome in outcomes if outcome.faults)
        sources = tuple(str(example.source) for example in trained)
        results.also_trained_on = TrainedSentences(len(trained), sources, mistakes, include_trained)
    if scored := tests.examples if include_trained else held_out:
        results.nlu = score_nlu(assistant.parse, scored)
    if (stories := score_stories(assistant, tests.stories)).total:
        results.stories = stories
    return results
