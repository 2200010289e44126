"""Reads and checks a project, and reads test data."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from dunnock.errors import Problem, Source
from dunnock.project import checks
from dunnock.project.contents import Contents
from dunnock.project.fingerprint import fingerprint
from dunnock.project.formats.config import read_config
from dunnock.project.formats.domain import DomainReader
from dunnock.project.formats.stories import StoryReader
from dunnock.project.layout import Layout, exists, files_in, format_of
from dunnock.project.migration import MIGRATE_MARKDOWN
from dunnock.project.names import Names
from dunnock.project.nodes import Node
from dunnock.project.report import Report, quoted
from dunnock.schema.config import Config
from dunnock.schema.domain import BUILT_IN_INTENTS, Domain, EntityType
from dunnock.schema.labelled import LabelledData
from dunnock.schema.nlu_data import single_commands
from dunnock.schema.project import Project
from dunnock.schema.stories import ActionStep, Rule, Story, UserStep
from dunnock.system.collector import collection_paused

_BESIDE_TESTS = (".py", ".pyc", ".wav", ".flac", ".ogg", ".opus", ".mp3")


@collection_paused()
def read_project(path: str | os.PathLike[str], *, config: Path | None = None) -> Project:
    """Read a project's folder, or one file of NLU data. `config` replaces a folder's own.

    Raises ProjectError with every error. Warnings are kept in the project's `problems`.
    """
    report = Report()
    contents = Contents(report)
    project, _ = _read(Path(path), contents, report, config)
    digest = fingerprint(contents, project, report)
    report.raise_errors()
    return replace(project, fingerprint=digest, problems=tuple(report.problems()))


@collection_paused()
def check_project(
    path: str | os.PathLike[str], further: Callable[[Project], Iterable[Problem]] = lambda _: ()
) -> list[Problem]:
    """Every error and warning in a project, its tests and its catalogs, by file and line.

    `further` looks for more in a project that could be read without error.
    """
    report = Report()
    contents = Contents(report)
    project, tests = _read(Path(path), contents, report)
    project = replace(project, fingerprint=fingerprint(contents, project, report))
    if not report.has_errors:
        for problem in further(project):
            report.add(problem)
    _read_tests(tests, project.domain, report)
    if Path(path) == project.folder:
        checks.check_catalogs(project.folder / "catalogs", project.domain, report)
    return report.problems()


@collection_paused()
def read_tests(paths: Iterable[str | os.PathLike[str]], domain: Domain) -> LabelledData:
    """Read labelled text, test stories and recordings from files and folders.

    Raises ProjectError with every error. A name that the domain lacks is only a warning.
    """
    report = Report()
    tests = _read_tests([Path(path) for path in paths], domain, report)
    report.raise_errors()
    return replace(tests, problems=tuple(report.problems()))


def _exists(path: Path, report: Report) -> bool:
    found = exists(path)
    if not found:
        report.error(Source(str(path)), "There is no such file or folder.", "Check the path.")
    return found


def _read(
    path: Path, contents: Contents, report: Report, other_config: Path | None = None
) -> tuple[Project, list[Path]]:
    """The project as far as it can be read, and where its tests are."""
    folder, config, tests = path.parent, None, []
    try:
        if path.is_dir():
            folder, layout = path, Layout(path, report)
            layout.config = other_config or layout.config
            config, tests = _gather(layout, folder, contents), layout.tests
        elif _exists(path, report):
            contents.add_file(path, with_domain=True)
    except OSError as error:
        message = f"This cannot be read: {error.strerror}."
        report.error(
            Source(str(error.filename or path)), message, "Check its name and permissions."
        )
    project = _assemble(contents, config, folder, report)
    _check_has_data(project, contents, Source(str(path)), report)
    return project, tests


def _gather(layout: Layout, folder: Path, contents: Contents) -> Node | None:
    config = contents.document(layout.config, "config") if layout.config else None
    for root in layout.domain:
        contents.add_domain(root)
    for root in layout.data:
        # Some projects keep each topic's domain beside its data.
        contents.add_data(root, with_domain=not layout.domain)
    if config:
        contents.add_imports(config, folder)
    contents.action_words = layout.action_words()
    layout.report_unread(contents.read)
    return config


def _assemble(
    contents: Contents, config_file: Node | None, folder: Path, report: Report
) -> Project:
    nlu = contents.nlu.data()
    definitions = DomainReader(contents.domains, contents.responses, report)
    domain = definitions.domain(nlu, contents.action_words)
    reader = StoryReader(domain)
    stories = tuple(story for section in contents.stories for story in reader.stories(section))
    rules = tuple(rule for section in contents.rules for rule in reader.rules(section))
    domain = replace(domain, responses=reader.responses | domain.responses)
    if not contents.domains:
        domain = _with_story_names(domain, (*stories, *rules), report)
    config = Config()
    if config_file:
        config = read_config(config_file, folder, Names.of(domain, report))
        checks.check_language(config.language, config_file["language"].source, domain, report)
    project = Project(folder, config, nlu, domain, stories, rules)

    checks.check_example_names(nlu.examples, domain, report)
    checks.check_training_examples(nlu.examples, report)
    if config.nlu.classifier != "hermit" and (marked := [e for e in nlu.examples if e.act]):
        suggestion = "Name HermitClassifier in the pipeline of `config.yml`."
        report.warn(marked[0].source, "Only HERMIT learns dialogue acts.", suggestion)
    checks.check_story_names((*stories, *rules), domain, report, for_training=True)
    checks.check_checkpoints(stories, report)
    _check_policies(project, definitions, report)
    _check_intents_are_used(project, definitions, report)
    return project


def _with_story_names(domain: Domain, stories: Sequence[Story | Rule], report: Report) -> Domain:
    """For a project without domain files: whatever its stories name is defined."""
    intents, entities = dict(domain.intents), dict(domain.entities)
    actions: dict[str, None] = {}
    defined = Names.of(domain, report).known("action")
    for step in checks.all_steps(stories):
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


def _check_policies(project: Project, definitions: DomainReader, report: Report) -> None:
    policies = project.config.policies
    if not policies.rules:
        suggestion = "Add RulePolicy to `policies` in `config.yml`."
        for rule in project.rules[:1]:
            report.warn(rule.source, "No policy follows the rules.", suggestion)
        for form in list(definitions.forms.values())[:1]:
            form.error("Forms need RulePolicy.", suggestion)
    if project.stories and not policies.learned and not policies.memoization:
        suggestion = "Add TEDPolicy or MemoizationPolicy to `policies` in `config.yml`."
        report.warn(project.stories[0].source, "No policy learns from the stories.", suggestion)


def _check_intents_are_used(project: Project, definitions: DomainReader, report: Report) -> None:
    """An intent needs no examples if a story has it: the robot may send it as an event."""
    if report.has_errors or not project.nlu.examples:
        return
    domain = project.domain
    labels = {example.intent for example in single_commands(project.nlu.examples)}
    used = set(map(domain.base_intent, labels))
    for step in checks.all_steps((*project.stories, *project.rules)):
        if isinstance(step, UserStep) and step.intent:
            used.add(step.intent)
    for slot in domain.slots.values():
        for mapping in slot.mappings:
            used.update(mapping.intents, mapping.not_intents)
    for name, node in definitions.intents.items():
        if name in domain.intents and name not in used and name not in BUILT_IN_INTENTS:
            message = f"The intent {quoted(name)} has no examples and is in no story."
            node.warn(message, "Add examples, or remove it.")


def _check_has_data(project: Project, contents: Contents, source: Source, report: Report) -> None:
    for recording in contents.recordings:
        message = "The recordings in this file are not trained on."
        report.warn(Source(recording.source.file), message, "Move them to `tests/`.")
    # Rasa's converter leaves the Markdown beside the YAML that it writes.
    note = report.warn if project.nlu.examples else report.error
    for markdown in contents.markdown:
        note(
            markdown,
            "This Markdown data is from Rasa 2 or earlier, and is not read.",
            MIGRATE_MARKDOWN,
        )
    if not (project.nlu.examples or project.stories or project.rules or report.has_errors):
        suggestion = "Put them in `data/`. `dunnock init` writes a project to start from."
        report.error(source, "There are no examples, stories or rules to train on.", suggestion)


def _read_tests(paths: Sequence[Path], domain: Domain, report: Report) -> LabelledData:
    contents = Contents(report)
    for root in paths:
        if not _exists(root, report):
            continue
        if not root.is_dir() and format_of(root) is None:
            suggestion = "Give YAML, JSON Lines or a folder. List recordings in JSON Lines."
            report.error(Source(str(root)), "This is not a file of tests.", suggestion)
            continue
        for path in files_in(root, report):
            if path.suffix.lower() not in _BESIDE_TESTS:
                contents.add_file(path)
    for markdown in contents.markdown:
        report.warn(markdown, "Markdown tests are not read.", MIGRATE_MARKDOWN)
    for section in contents.rules:
        if section.value:
            section.warn("Rules are not tests, and are not read.", "Write them as `stories`.")
    examples = contents.nlu.data().examples
    reader = StoryReader(domain)
    stories = tuple(story for section in contents.stories for story in reader.stories(section))
    domain = replace(domain, responses=reader.responses | domain.responses)
    checks.check_example_names(examples, domain, report)
    names = Names.of(domain, report)
    for intent, source in {row.intent: row.source for row in reversed(contents.recordings)}.items():
        names.check("intent", domain.base_intent(intent), source)
    checks.check_story_names(stories, domain, report, for_training=False)
    checks.check_checkpoints(stories, report)
    return LabelledData(examples, stories, tuple(contents.recordings))
