"""Trains a project several times: cross-validation, learning curves, and two configurations."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dunnock.assistant import Assistant
from dunnock.bundle.modes import DEFAULT_QUANTIZATION
from dunnock.dialogue.compiling.expansion import expand
from dunnock.errors import DunnockError
from dunnock.evaluation.nlu import NluScores, summarize
from dunnock.evaluation.outcomes import Outcome, observe
from dunnock.evaluation.stories import score_stories
from dunnock.evaluation.studies import (
    Comparison,
    CrossValidation,
    CurvePoint,
    Difference,
    FoldScore,
)
from dunnock.schema.nlu_data import Example
from dunnock.schema.project import Project
from dunnock.schema.stories import Story
from dunnock_training.export import export
from dunnock_training.studies.folds import Folds
from dunnock_training.studies.significance import fold_difference, paired_difference
from dunnock_training.train import train_checkpoint

SHARES = (0.125, 0.25, 0.5, 1.0)
_TERMS: dict[str, Callable[[Outcome], tuple[int, int]]] = {
    "intent_accuracy": lambda outcome: (outcome.is_right, 1),
    "right_and_accepted": lambda outcome: (outcome.is_right and not outcome.rejected, 1),
    "entity_f1": lambda outcome: (2 * outcome.hits, len(outcome.marked) + len(outcome.found)),
}


class _Trial(NamedTuple):
    """One training, and its outcomes for each group of duplicates that it was tested on."""

    trained_on: int
    groups: list[list[Outcome]]


class Study:
    """Experiments on one project. They share the same folds, and reuse each other's trainings."""

    def __init__(
        self,
        project: Project,
        *,
        folds: int,
        seed: int,
        report: Callable[[str], None] = lambda note: None,
    ) -> None:
        self._project = project
        self._count, self._seed, self._report = folds, seed, report
        self._trials: dict[tuple[str, float], list[_Trial]] = {}

    def cross_validate(self) -> tuple[NluScores, CrossValidation]:
        """The scores of all folds together, and of each."""
        trials = self._run(self._project)
        folds = tuple(map(_fold_score, trials))
        details = CrossValidation(self._seed, folds, self._folds.untested_intents)
        return summarize(_outcomes(trials)), details

    def learning_curve(self) -> tuple[CurvePoint, ...]:
        """Scores on the same test sentences, as the training sentences double."""
        points = []
        for share in SHARES:
            trials = self._run(self._project, share)
            scores, folds = summarize(_outcomes(trials)), tuple(map(_fold_score, trials))
            size = round(sum(trial.trained_on for trial in trials) / len(trials))
            entity_f1 = scores.entity_f1 if scores.entities else None
            points.append(CurvePoint(share, size, scores.intent_accuracy, entity_f1, folds))
        return tuple(points)

    def compare(self, projects: Mapping[str, Project], stories: Sequence[Story]) -> Comparison:
        """Compare two configurations: their pipelines on the folds, their policies on stories."""
        first, second = projects.values()
        for name, project in projects.items():
            if project.nlu.examples != self._project.nlu.examples:
                raise DunnockError(f"{name} imports other examples, so it cannot share the folds.")
        if not expand(stories, first.domain):  # each begins at a checkpoint that none reaches
            stories = ()
        pipelines_differ = _pipeline(first) != _pipeline(second)
        policies_differ = first.config.policies != second.config.policies
        if not pipelines_differ and not (policies_differ and stories):
            cause = (
                "differ only in their policies, and there are no test stories to compare those on"
                if policies_differ
                else "differ in no setting that Dunnock honours"
            )
            raise DunnockError(f"{' and '.join(projects)} {cause}.")
        differences = self._compare_pipelines(first, second) if pipelines_differ else []
        if policies_differ and stories:
            passes = [self._passes(name, project, stories) for name, project in projects.items()]
            differences.append(paired_difference("stories_passed", *passes))
        elif policies_differ:
            self._report("The policies differ too, but there are no test stories to compare on.")
        first_name, second_name = projects
        return Comparison(first_name, second_name, tuple(differences))

    def _compare_pipelines(self, *projects: Project) -> list[Difference]:
        sides = [self._run(project) for project in projects]
        has_entities = any(outcome.marked for outcome in _outcomes(sides[0]))
        return [
            fold_difference(name, *([_terms(trial, term) for trial in side] for side in sides))
            for name, term in _TERMS.items()
            if has_entities or name != "entity_f1"
        ]

    def _passes(self, name: str, project: Project, stories: Sequence[Story]) -> list[bool]:
        """Whether each story passes. Its branches are not independent, so they count as one."""
        self._report(f"Training with {name}, for the test stories.")
        runs = score_stories(self._trained(project), stories).runs
        failed = {run.source for run in runs if not run.passed}
        return [source not in failed for source in dict.fromkeys(run.source for run in runs)]

    @cached_property
    def _folds(self) -> Folds:
        project = self._project
        return Folds(project.nlu.examples, project.config.language, self._count, self._seed)

    def _run(self, project: Project, share: float = 1.0) -> list[_Trial]:
        key = _pipeline(project), share
        if key not in self._trials:
            self._trials[key] = [self._trial(project, fold, share) for fold in range(self._count)]
        return self._trials[key]

    def _trial(self, project: Project, fold: int, share: float) -> _Trial:
        examples = self._folds.trained(fold, share)
        self._report(f"Fold {fold + 1} of {self._count}: training on {len(examples):,} sentences.")
        assistant = self._trained(_with_only(project, examples))
        groups = [observe(assistant.parse, group) for group in self._folds.tested(fold)]
        return _Trial(len(examples), groups)

    def _trained(self, project: Project) -> Assistant:
        bundle = export(train_checkpoint(project), DEFAULT_QUANTIZATION, check=False)
        return Assistant(bundle, project.folder, rehearsal=True)


def _pipeline(project: Project) -> str:
    return repr((project.config.language, project.config.nlu))


def _with_only(project: Project, examples: Sequence[Example]) -> Project:
    """An NLU-only project. Synonyms that only held-out examples define would leak, and go."""

    def spellings(some: Iterable[Example]) -> set[str]:
        return {e.text[m.start : m.end] for e in some for m in e.entities if m.value is not None}

    unseen = spellings(project.nlu.examples) - spellings(examples)
    synonyms = {said: value for said, value in project.nlu.synonyms.items() if said not in unseen}
    nlu = replace(project.nlu, examples=tuple(examples), synonyms=synonyms)
    return replace(project, nlu=nlu, stories=(), rules=())


def _outcomes(trials: Iterable[_Trial]) -> list[Outcome]:
    return [outcome for trial in trials for group in trial.groups for outcome in group]


def _fold_score(trial: _Trial) -> FoldScore:
    scores = summarize(_outcomes([trial]))
    entity_f1 = scores.entity_f1 if scores.per_entity else None
    return FoldScore(trial.trained_on, scores.examples, scores.intent_accuracy, entity_f1)


def _terms(trial: _Trial, term: Callable[[Outcome], tuple[int, int]]) -> np.ndarray:
    return np.array(
        [np.sum([term(outcome) for outcome in group], axis=0) for group in trial.groups]
    )
