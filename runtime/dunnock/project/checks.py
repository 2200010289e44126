"""Checks that need more than one file: examples and stories against the domain and config."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from dunnock.errors import Problem, Source
from dunnock.language.tokens import MAX_TOKENS, covering, tokenize
from dunnock.language.words import words_of
from dunnock.project.catalog_values import CatalogError, read_catalog_folder
from dunnock.project.layout import children, exists
from dunnock.project.names import Names
from dunnock.project.report import Report, quoted
from dunnock.schema.domain import Domain
from dunnock.schema.nlu_data import Annotation, Example, single_commands
from dunnock.schema.stories import (
    ActionStep,
    CheckpointStep,
    LoopStep,
    OrStep,
    Rule,
    Step,
    Story,
    StoryEntity,
    UserStep,
)


def all_steps(stories: Iterable[Story | Rule]) -> Iterator[Step]:
    """Every condition, step and alternative."""
    for story in stories:
        for step in (*story.conditions, *story.steps) if isinstance(story, Rule) else story.steps:
            yield from step.options if isinstance(step, OrStep) else (step,)


def check_example_names(examples: Sequence[Example], domain: Domain, report: Report) -> None:
    """Warn about each intent, entity, role and group that the domain lacks, where it first is."""
    names = Names.of(domain, report)
    intents: set[str] = set()
    labels: set[tuple[str, str | None, str | None]] = set()
    for example in single_commands(examples):
        if (intent := example.intent) not in intents:
            intents.add(intent)
            base = domain.base_intent(intent)
            names.check("intent", base, example.source)
            if base != intent and (response := f"utter_{intent}") not in domain.responses:
                report.undefined(example.source, "response", response, domain.responses)
        for entity in example.entities:
            if (label := (entity.entity, entity.role, entity.group)) not in labels:
                labels.add(label)
                _check_entity(entity, example.source, domain, names, report)


def _check_entity(
    entity: Annotation | StoryEntity, source: Source, domain: Domain, names: Names, report: Report
) -> None:
    if not names.check("entity", entity.entity, source):
        return
    declared = domain.entities[entity.entity]
    for kind, label, known in (
        ("role", entity.role, declared.roles),
        ("group", entity.group, declared.groups),
    ):
        if label is not None and label not in known:
            message = f"The entity {quoted(entity.entity)} has no {kind} {quoted(label)}."
            suggestion = f"If it is new, add it to the entity's `{kind}s` in the domain."
            report.unknown(source, message, label, known, suggestion, is_error=False)


def check_training_examples(examples: Sequence[Example], report: Report) -> None:
    """Warn about examples that cannot be learned as they are written."""
    first_by_text: dict[str, Example] = {}
    for example in examples:
        text = example.text
        first = first_by_text.setdefault(text.lower(), example)
        if first.intent != example.intent:
            message = (
                f"{quoted(text)} is also an example of {quoted(first.intent)}, at {first.source}."
            )
            report.warn(example.source, message, "Keep it under one intent.")
        if not any(map(str.isalnum, text)) and not tokenize(text):
            message = f"The example {quoted(text)} has no words, and teaches nothing."
            report.warn(example.source, message, "Remove it.")
        if len(text) > MAX_TOKENS and len(tokenize(text)) > MAX_TOKENS:
            message = f"Only the first {MAX_TOKENS} words are learned, and they slow training."
            report.warn(example.source, message, "Give one sentence in each example.")
        if example.entities:
            _check_alignment(example, report)
        if len(example.frames) > 1:
            _check_frame_edges(example, report)


def _check_frame_edges(example: Example, report: Report) -> None:
    tokens = tokenize(example.text)
    for frame in example.frames:
        if covering(example.text, tokens, frame.start, frame.end) is None:
            words = quoted(example.text[frame.start : frame.end])
            message = f"The frame {quoted(frame.intent)} on {words} cuts a word."
            report.warn(example.source, message, "Mark whole words.")


def _check_alignment(example: Example, report: Report) -> None:
    text, reached, tokens = example.text, 0, None
    for entity in sorted(example.entities, key=lambda entity: entity.start):
        start, end = entity.start, entity.end
        words = text[start:end]
        if start < reached:
            message = f"The entity {quoted(entity.entity)} on {quoted(words)} overlaps another."
            report.warn(
                example.source, message, "Only one is learned for each word. Keep that one."
            )
        reached = max(reached, end)
        # Tokenizing is the slow part, and a word between spaces is always aligned.
        if words[0].isalpha() and text[start - 1 : start] in " " and text[end : end + 1] in " ":
            continue
        tokens = tokens or tokenize(text)
        if covering(text, tokens, start, end) is None:
            touched = [
                text[at.start : at.end] for at in tokens if at.start < end and at.end > start
            ]
            cause = f"cuts the tokens {str(touched)[:200]}" if touched else "holds no word"
            message = f"The entity {quoted(entity.entity)} on {quoted(words)} {cause}."
            suggestion = "It is not learned. Mark whole words; a synonym can give the short value."
            report.warn(example.source, message, suggestion)


def check_story_names(
    stories: Sequence[Story | Rule], domain: Domain, report: Report, *, for_training: bool
) -> None:
    """Report the names that the domain lacks. Policies cannot learn an unknown action or form."""
    names = Names.of(domain, report)
    # The action that opens a rule is matched and never predicted, so Rasa lets it be unknown.
    openers = {story.steps[0].source for story in stories if isinstance(story, Rule)}
    for step in all_steps(stories):
        if isinstance(step, ActionStep):
            is_predicted = for_training and step.source not in openers
            names.check("action", step.action, step.source, is_error=is_predicted)
        elif isinstance(step, UserStep):
            for intent in dict.fromkeys((step.intent or "", *step.exactly)):
                names.check("intent", intent, step.source)
            for entity in step.entities:
                _check_entity(entity, step.source, domain, names, report)
        # A custom action may run a loop of its own.
        elif isinstance(step, LoopStep) and step.form not in names.known("action"):
            names.check("form", step.form or "", step.source, is_error=for_training)


def check_checkpoints(stories: Iterable[Story], report: Report) -> None:
    """Warn about checkpoints that join nothing."""
    entries: list[CheckpointStep] = []
    exits: list[CheckpointStep] = []
    for story in stories:
        found = entries
        for step in story.steps:
            if isinstance(step, CheckpointStep):
                found.append(step)
            else:
                found = exits
    for steps, others, lack, fix in (
        (entries, exits, "leads to", "This story is never reached. End another with it."),
        (exits, entries, "goes on from", "Start another story with it, or remove it."),
    ):
        known = {other.name for other in others}
        for step in steps:
            if step.name not in known and step.name != "STORY_START":
                message = f"No story {lack} the checkpoint {quoted(step.name)}."
                report.unknown(step.source, message, step.name, known, fix, is_error=False)


def check_language(language: str, source: Source, domain: Domain, report: Report) -> None:
    """Say what Dunnock cannot do in a language, unless the project makes up for it."""
    words = words_of(language)
    lacking = [name.replace("_", " ") for name in words.lacking() if name != "replies"]
    if lacking:
        message = f"Dunnock has no words in {quoted(language)} for: {', '.join(lacking)}."
        suggestion = "Give the intents `affirm`, `deny` and `stop` every short wording as examples."
        if "negations" in lacking:
            suggestion += " A negated command may be carried out, so mark risky ones `confirm`."
        report.warn(source, message, suggestion)
    english = [name for name in words.replies if name not in domain.responses]
    if english and "replies" in words.lacking():
        message = f"The robot's own replies are in English, not {quoted(language)}."
        report.warn(source, message, f"Define these responses: {', '.join(english)}.")


def check_catalogs(folder: Path, domain: Domain, report: Report) -> None:
    """Report catalogs that the assistant would refuse, and files that it would pass over."""
    try:
        catalogs = read_catalog_folder(folder)
    except CatalogError as error:
        report.add(Problem.of_loading(error.source, error.cause))
        return
    for path in children(folder, report) if exists(folder) else ():
        source = Source(str(path))
        if path.stem not in catalogs:
            report.warn(source, "This file is not read.", "A catalog ends in `.csv` or `.txt`.")
        elif path.stem not in domain.entities:
            report.undefined(source, "entity", path.stem, domain.entities)
