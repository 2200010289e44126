"""Reads and checks a project, and reads test data."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from dunnock.errors import Problem, Source
from dunnock.project import checks
from dunnock.project.contents import Contents
from dunnock.project.formats.config import read_config
from dunnock.project.formats.domain import DomainReader
from dunnock.project.formats.stories import read_stories
from dunnock.project.migration import MIGRATE_MARKDOWN
from dunnock.project.names import Names
from dunnock.project.report import Report
from dunnock.schema.config import Config
from dunnock.schema.domain import BUILT_IN_INTENTS, Domain, EntityType
from dunnock.schema.labelled import LabelledData
from dunnock.schema.project import Project
from dunnock.schema.stories import ActionStep, Rule, Story, UserStep, all_steps


def read_project(path: str | os.PathLike[str], *, config: Path | None = None) -> Project:
    """Read a project's folder, or one file of NLU data. `config` replaces a folder's own.

    Raises ProjectError with every error. Warnings are kept in the project's `problems`.
    """
    report = Report()
    project = _read_project(Path(path), Contents(report), config)
    report.raise_errors()
    return replace(project, problems=tuple(report.problems()))


def check_project(
    path: str | os.PathLike[str], further: Callable[[Project], Iterable[Problem]] = lambda _: ()
) -> list[Problem]:
    """Every error and warning in a project, its tests and its catalogs, by file and line.

    `further` looks for more in a project that could be read without error.
    """
    contents = Contents(report := Report())
    project = _read_project(Path(path), contents)
    for problem in () if report.has_errors else further(project):
        report.add(problem)
    _read_tests(contents.test_folders, project.domain, report)
    if Path(path) == project.folder:
        checks.check_catalogs(project.folder / "catalogs", project.domain, report)
    return report.problems()


def read_tests(paths: Iterable[str | os.PathLike[str]], domain: Domain) -> LabelledData:
    """Read labelled text, test stories and recordings from files and folders.

    Raises ProjectError with every error. A name that the domain lacks is only a warning.
    """
    report = Report()
    tests = _read_tests(map(Path, paths), domain, report)
    report.raise_errors()
    return replace(tests, problems=tuple(report.problems()))


def _read_project(path: Path, contents: Contents, other_config: Path | None = None) -> Project:
    """The project as far as it can be read."""
    folder = contents.add_project(path, other_config)
    nlu, report = contents.nlu.data(), contents.report
    definitions = DomainReader(contents.domains, contents.responses, report)
    domain = definitions.domain(nlu, contents.action_words)
    stories, rules, domain = read_stories(contents.stories, contents.rules, domain)
    if not contents.domains:
        domain = _with_story_names(domain, (*stories, *rules), report)
    config, names = Config(), Names(domain, report)
    if contents.config:
        config = read_config(contents.config, folder, names)
        checks.check_language(config.language, contents.config["language"], domain)
    project = Project(folder, config, nlu, domain, stories, rules)

    names.check_examples(nlu.examples)
    checks.check_training_examples(nlu.examples, report)
    names.check_stories((*stories, *rules), for_training=True)
    checks.check_checkpoints(stories, report)
    checks.check_models(project, definitions.forms, report)
    if nlu.examples and not report.has_errors:
        checks.check_intents_are_used(project, definitions.intents)
    _check_has_data(project, contents, Source(str(path)), report)
    return replace(project, fingerprint=contents.fingerprint(config.nlu, folder))


def _with_story_names(domain: Domain, stories: Iterable[Story | Rule], report: Report) -> Domain:
    """For a project without domain files: whatever its stories name is defined."""
    intents, entities = dict(domain.intents), dict(domain.entities)
    actions: dict[str, None] = {}
    defined = Names(domain, report).known["action"]
    for step in all_steps(stories):
        if isinstance(step, UserStep):
            if step.intent and step.intent not in BUILT_IN_INTENTS:
                intents[step.intent] = ()
            for entity in step.entities:
                entities.setdefault(entity.entity, EntityType())
        elif isinstance(step, ActionStep) and step.action not in defined:
            if step.action.startswith("utter_") and step.action not in actions:
                report.undefined(step.source, "response", step.action, domain.responses)
            actions[step.action] = None
    seen = dict.fromkeys(intents, tuple(entities))
    return replace(domain, intents=seen, entities=entities, actions=tuple(actions))


def _check_has_data(project: Project, contents: Contents, source: Source, report: Report) -> None:
    for recording in contents.recordings:
        message = "The recordings in this file are not trained on."
        report.warn(Source(recording.source.file), message, "Move them to `tests/`.")
    for markdown in contents.markdown:
        message = "This Markdown data is from Rasa 2 or earlier, and is not read."
        # Rasa's converter leaves the Markdown beside the YAML that it writes.
        report.add(Problem(markdown, message, MIGRATE_MARKDOWN, is_error=not project.nlu.examples))
    if not (project.nlu.examples or project.stories or project.rules or report.has_errors):
        suggestion = "Put them in `data/`. `dunnock init` writes a project to start from."
        report.error(source, "There are no examples, stories or rules to train on.", suggestion)


def _read_tests(paths: Iterable[Path], domain: Domain, report: Report) -> LabelledData:
    contents = Contents(report)
    for path in paths:
        contents.add_tests(path)
    for markdown in contents.markdown:
        report.warn(markdown, "Markdown tests are not read.", MIGRATE_MARKDOWN)
    for section in contents.rules:
        if section.value:
            section.warn("Rules are not tests, and are not read.", "Write them as `stories`.")
    examples = contents.nlu.data().examples
    stories, _, domain = read_stories(contents.stories, (), domain)
    names = Names(domain, report)
    names.check_examples(examples)
    for intent, source in {row.intent: row.source for row in reversed(contents.recordings)}.items():
        names.check("intent", domain.base_intent(intent), source)
    names.check_stories(stories, for_training=False)
    checks.check_checkpoints(stories, report)
    return LabelledData(examples, stories, tuple(contents.recordings))
