"""Finds what is wrong with a project's rules and stories taken together. Needs no TensorFlow."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from dunnock.dialogue.compiling.expansion import ANYTHING, Path, expand
from dunnock.dialogue.compiling.rulebook import Rulebook
from dunnock.dialogue.events import LISTEN, SetSlot, UserSaid
from dunnock.dialogue.policies.story_texts import is_text_intent
from dunnock.errors import Problem, ProjectError
from dunnock.schema.domain import Domain
from dunnock.schema.project import Project


class Review(NamedTuple):
    """A project's stories unfolded, its rules compiled, and the problems met on the way."""

    stories: list[Path]
    rulebook: Rulebook | None
    problems: list[Problem]


def find_contradictions(project: Project) -> list[Problem]:
    """Rules that overrule other rules or stories, and stories that multiply past the limit."""
    try:
        return review(project).problems
    except ProjectError as error:
        return list(error.problems)


def review(project: Project) -> Review:
    """Unfold and cross-check. Raises ProjectError only where the paths are too many."""
    domain, config = project.domain, project.config.policies.rules
    problems: dict[Problem, None] = {}

    def usable(paths: list[Path]) -> Iterator[Path]:
        for path in paths:
            without_intent = dict.fromkeys(_without_intent(path))
            problems.update(without_intent)
            if not without_intent:
                yield path

    stories = expand(project.stories, domain)
    if not project.config.policies.learned:
        stories = list(usable(stories))
    if config is None:
        return Review(stories, None, list(problems))
    rules = list(usable(expand(project.rules, domain)))
    if config.restrict_rules:
        problems.update(dict.fromkeys(_with_several_turns(rules)))
    if config.check_for_contradictions:
        problems.update(dict.fromkeys(_incomplete(rules, domain)))
    rulebook = Rulebook(domain, config, rules, stories)
    return Review(stories, rulebook, [*problems, *rulebook.problems])


def _without_intent(path: Path) -> Iterator[Problem]:
    for line, event in path.lines:
        if isinstance(event, UserSaid) and is_text_intent(event.parse.intent.name):
            message = "This step has text but no intent, so training leaves its conversation out."
            advice = "Add `intent:` to the step. Text alone works only in a story, with TEDPolicy."
            yield Problem(line, message, advice, is_error=False)


def _with_several_turns(rules: list[Path]) -> Iterator[Problem]:
    for path in rules:
        turns = [line for line, event in path.lines if isinstance(event, UserSaid)]
        if len(turns) > 1:
            message = f"The rule '{path.name}' has more than one user turn."
            advice = "Make it a story, or set `restrict_rules: false` under RulePolicy."
            yield Problem(turns[1], message, advice)


def _incomplete(rules: list[Path], domain: Domain) -> Iterator[Problem]:
    """Rules that go on after an action without saying what other rules say that it sets."""
    featurized = {name for name, slot in domain.slots.items() if slot.influence_conversation}
    replays = [(path, list(path.replayed(domain).steps)) for path in rules]
    sets: dict[str, set[str]] = {}
    for _, steps in replays:
        for step in steps:
            if step.action not in (LISTEN, ANYTHING):
                sets.setdefault(step.action, set()).update(step.slots_set & featurized)
    for path, steps in replays:
        named = {event.name for _, event in path.lines if isinstance(event, SetSlot)}
        for step, after in pairwise(steps):
            missing = sets.get(step.action, set()) - named - dict(after.state.slots).keys()
            if missing and after.action != ANYTHING:
                message = (
                    f"In other rules '{step.action}' sets {', '.join(sorted(missing))}, "
                    f"but the rule '{path.name}' goes on from it whatever it sets."
                )
                advice = "Add `slot_was_set`, or end the rule with `wait_for_user_input: false`."
                yield Problem(path.source, message, advice, is_error=False)
