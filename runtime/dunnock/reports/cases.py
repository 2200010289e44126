"""Test results as JUnit cases. A case fails only if the run does."""

from collections import defaultdict
from collections.abc import Iterator

from dunnock.evaluation.changes import Change
from dunnock.evaluation.junit import Case, Suite
from dunnock.evaluation.nlu import LabelScore, NluScores
from dunnock.evaluation.results import Results
from dunnock.evaluation.stories import StoryMistake, StoryRun
from dunnock.evaluation.thresholds import Threshold, meets
from dunnock.reports import tables
from dunnock.reports.tables import percent


def junit_suites(results: Results) -> Iterator[Suite]:
    """A case for each threshold, story, intent, entity and compared measure."""
    by_name = {threshold.name: threshold for threshold in results.thresholds}
    cases = [Case(n, output=str(t)) if t.passed else Case(n, str(t)) for n, t in by_name.items()]
    yield Suite("thresholds", cases)
    if results.stories:
        is_allowed = by_name["min-stories"].passed
        yield Suite("stories", [_story(*pair, is_allowed) for pair in results.stories.verdicts()])
    if results.nlu:
        yield Suite("intents", list(_intents(results.nlu, by_name.get("min-intent-f1"))))
        yield Suite("entities", [Case(s.name, output=_scores(s)) for s in results.nlu.per_entity])
    if (trained := results.also_trained_on) and not trained.are_included:
        yield Suite("sentences", [Case("also in training", skipped=str(trained))])
    if heard := results.recordings:
        lines = [f"{heard.passed} of {heard.total} passed.", *map(str, heard.failures)]
        yield Suite("recordings", [Case("heard", output="\n".join(lines))])
    elif results.skipped_recordings:
        yield Suite("recordings", [Case("heard", skipped=results.skipped_recordings)])
    if results.against:
        is_allowed = by_name["max-broken"].passed
        yield Suite("against", [_broken(change, is_allowed) for change in results.against.broken])
    if results.comparison:
        rows = tables.comparison_table(results.comparison).rows
        yield Suite("comparison", [Case(row[0], output="; ".join(row[1:])) for row in rows])


def _story(run: StoryRun, mistake: StoryMistake | None, is_allowed: bool) -> Case:
    if mistake and not is_allowed:
        return Case(run.story, str(mistake), source=mistake.source)
    skipped = f"Failed, which --min-stories allows. {mistake}" if mistake else None
    return Case(run.story, skipped=skipped, source=run.source)


def _broken(change: Change, is_allowed: bool) -> Case:
    if is_allowed:
        return Case(change.test, skipped=f"Broken, which --max-broken allows. {change}")
    return Case(change.test, str(change))


def _intents(scores: NluScores, threshold: Threshold | None) -> Iterator[Case]:
    mistakes = defaultdict(list)
    for mistake in scores.mistakes:
        mistakes[mistake.expected_intent].append(str(mistake))
    for score in (score for score in scores.per_intent if score.expected):
        failure = None
        if threshold and not meets(threshold.name, score.f1, threshold.limit):
            failure = f"F1 is {percent(score.f1)}, and must be at least {percent(threshold.limit)}."
        yield Case(score.name, failure, output="\n".join([_scores(score), *mistakes[score.name]]))


def _scores(score: LabelScore) -> str:
    return (
        f"Tested {score.expected}: precision {percent(score.precision)}, "
        f"recall {percent(score.recall)}, F1 {percent(score.f1)}."
    )
