"""Finds what is well formed but will not work as its author meant."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from dunnock.errors import Problem, Source
from dunnock.language.tokens import MAX_TOKENS, covering, tokenize
from dunnock.language.words import words_of
from dunnock.project.catalog_values import CatalogError, read_catalog_folder
from dunnock.project.layout import NOT_READ, children, exists
from dunnock.project.nodes import Node
from dunnock.project.report import Report, quoted
from dunnock.schema.domain import BUILT_IN_INTENTS, Domain
from dunnock.schema.nlu_data import Example, single_commands
from dunnock.schema.project import Project
from dunnock.schema.stories import CheckpointStep, Story, UserStep, all_steps


def check_training_examples(examples: Sequence[Example], report: Report) -> None:
    """Warn about examples that cannot be learned as they are written."""
    first_by_text: dict[str, Example] = {}
    for example in examples:
        text = example.text
        first = first_by_text.setdefault(text.lower(), example)
        if first.intent != example.intent:
            other = f"{quoted(first.intent)}, at {first.source}"
            message = f"{quoted(text)} is also an example of {other}."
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
            suggestion = "Only one is learned for each word. Keep that one."
            report.warn(example.source, message, suggestion)
        reached = max(reached, end)
        # Tokenizing is the slow part, and a word between spaces is always aligned.
        if words[0].isalpha() and text[start - 1 : start] in " " and text[end : end + 1] in " ":
            continue
        tokens = tokens or tokenize(text)
        if covering(text, tokens, start, end) is None:
            touched = [text[t.start : t.end] for t in tokens if t.start < end and t.end > start]
            cause = f"cuts the tokens {str(touched)[:200]}" if touched else "holds no word"
            message = f"The entity {quoted(entity.entity)} on {quoted(words)} {cause}."
            suggestion = "It is not learned. Mark whole words; a synonym can give the short value."
            report.warn(example.source, message, suggestion)


def check_models(project: Project, forms: Mapping[str, Node], report: Report) -> None:
    """Report data that no model or policy in the config would use."""
    policies, examples = project.config.policies, project.nlu.examples
    if project.config.nlu.classifier != "hermit" and (marked := [e for e in examples if e.act]):
        suggestion = "Name HermitClassifier in the pipeline of `config.yml`."
        report.warn(marked[0].source, "Only HERMIT learns dialogue acts.", suggestion)
    suggestion = "Add RulePolicy to `policies` in `config.yml`."
    if project.rules and not policies.rules:
        report.warn(project.rules[0].source, "No policy follows the rules.", suggestion)
    if forms and not policies.rules:
        next(iter(forms.values())).error("Forms need RulePolicy.", suggestion)
    if project.stories and not policies.learned and not policies.memoization:
        suggestion = "Add TEDPolicy or MemoizationPolicy to `policies` in `config.yml`."
        report.warn(project.stories[0].source, "No policy learns from the stories.", suggestion)


def check_intents_are_used(project: Project, declared: Mapping[str, Node]) -> None:
    """An intent needs no examples if a story has it: the robot may send it as an event."""
    domain, steps = project.domain, all_steps((*project.stories, *project.rules))
    used = {step.intent for step in steps if isinstance(step, UserStep)}
    used.update(domain.base_intent(e.intent) for e in single_commands(project.nlu.examples))
    for slot in domain.slots.values():
        for mapping in slot.mappings:
            used.update(mapping.intents, mapping.not_intents)
    for name, node in declared.items():
        if name in domain.intents and name not in used and name not in BUILT_IN_INTENTS:
            message = f"The intent {quoted(name)} has no examples and is in no story."
            node.warn(message, "Add examples, or remove it.")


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
                report.unknown(step.source, message, step.name, known, fix)


def check_language(language: str, setting: Node, domain: Domain) -> None:
    """Say what Dunnock cannot do in a language, unless the project makes up for it."""
    words = words_of(language)
    lacking = [name.replace("_", " ") for name in words.lacking() if name != "replies"]
    if lacking:
        message = f"Dunnock has no words in {quoted(language)} for: {', '.join(lacking)}."
        suggestion = "Give the intents `affirm`, `deny` and `stop` every short phrase as examples."
        if "negations" in lacking:
            suggestion += " A negated command may be carried out, so mark risky ones `confirm`."
        setting.warn(message, suggestion)
    english = [name for name in words.replies if name not in domain.responses]
    if english and "replies" in words.lacking():
        message = f"The robot's own replies are in English, not {quoted(language)}."
        setting.warn(message, f"Define these responses: {', '.join(english)}.")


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
            report.warn(source, NOT_READ, "A catalog ends in `.csv` or `.txt`.")
        elif path.stem not in domain.entities:
            report.undefined(source, "entity", path.stem, domain.entities)
