"""Compiles rules, memorizes stories and trains a policy. Only the last needs TensorFlow."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from dunnock.bundle.archive import Parts
from dunnock.dialogue.compiling.contradictions import review
from dunnock.dialogue.events import LISTEN
from dunnock.dialogue.policies.memoization import History
from dunnock.dialogue.policies.model import MODEL_PART, DialogueModel, StateTable, StoredRule
from dunnock.dialogue.policies.rules import RuleStep
from dunnock.dialogue.policies.story_texts import is_text_intent
from dunnock.errors import ProjectError
from dunnock.language.words import Kind, keys_of, words_of
from dunnock.schema.project import Project
from dunnock_training.dialogue.story_examples import Dialogue, analogous, played, policy_examples
from dunnock_training.run import Run


def train_dialogue(project: Project, run: Run) -> tuple[Parts, list[Dialogue]]:
    """The dialogue's parts of a bundle, and what its policy learned from, if it has one.

    Raises ProjectError if rules or stories contradict.
    """
    stories, rulebook, problems = review(project)
    if errors := [problem for problem in problems if problem.is_error]:
        raise ProjectError(errors)
    domain, config = project.domain, project.config.policies
    dialogues = [played(path.lines, domain) for path in stories]
    table = StateTable()

    def stored(steps: Iterable[RuleStep]) -> tuple[StoredRule, ...]:
        return tuple((table.indices(step.states), *step[1:]) for step in steps)

    rules = stored(rulebook.steps if rulebook else ())
    form_hints = stored(rulebook.form_hints if rulebook else ())
    memories = _memorize(dialogues, config.memoization.max_history) if config.memoization else {}
    stored_memories = tuple((table.indices(key), action) for key, action in memories.items())

    parts: Parts = {}
    vocabulary = None
    if config.learned and any(len(dialogue) > 1 for dialogue in dialogues):
        from dunnock_training.dialogue.policy import train_policy

        examples = policy_examples(stories, dialogues, domain, config.learned, run.seed)
        ruled = {step.action for step in rulebook.steps} if rulebook else set()
        unseen = analogous(domain.responses.keys() - ruled, examples.actions)
        vocabulary, parts = train_policy(config.learned, domain, examples, unseen, run)
    answer_intents = _answer_intents(dialogues, rulebook.steps if rulebook else [])
    named = DialogueModel()
    yes_intents = _intents_saying(Kind.YES, named.yes_intents, project)
    prompts, unasked = _prompts(dialogues, yes_intents)
    unasked.update(
        s.action
        for s in (rulebook.steps if rulebook else ())
        if s.states[-1].intent not in yes_intents
    )
    parts[MODEL_PART] = DialogueModel(
        domain,
        config,
        table.stored(),
        rules,
        form_hints,
        rulebook.hidden_built_ins if rulebook else (),
        rulebook.rule_only_slots if rulebook else (),
        rulebook.rule_only_loops if rulebook else (),
        stored_memories,
        vocabulary,
        answer_intents,
        prompts,
        tuple(dict.fromkeys(text for dialogue in dialogues for text in _texts(dialogue))),
        yes_intents,
        _intents_saying(Kind.NO, named.no_intents, project),
        tuple(sorted({action for _, _, action in prompts}.intersection(domain.actions) - unasked)),
    )
    return parts, dialogues if vocabulary else []


def _texts(dialogue: Dialogue) -> Iterator[tuple[str, str | None]]:
    """Each user step that is given as text, with the action that it answers."""
    for (before, _), (state, _) in pairwise(dialogue):
        if state.previous == LISTEN and state.intent and is_text_intent(state.intent):
            yield state.intent, before.previous


def _answer_intents(dialogues: list[Dialogue], rules: list[RuleStep]) -> tuple[str, ...]:
    """The intents that only ever continue a story or a rule, as "affirm" does."""
    heard = [[state.intent for state, _ in dialogue if state.intent] for dialogue in dialogues]
    openings = {intents[0] for intents in heard if intents}
    ruled = {step.states[0].intent for step in rules}
    used = {intent for intents in heard for intent in intents}
    used.update(state.intent for step in rules for state in step.states if state.intent)
    return tuple(sorted(used - openings - ruled))


def _intents_saying(kind: Kind, names: tuple[str, ...], project: Project) -> tuple[str, ...]:
    """The intents that mean yes (or no): first by their usual `names`, then by their examples."""
    words = words_of(project.config.language)
    openings: dict[str, list[Kind]] = {}
    for example in project.nlu.examples if words.yes else ():
        openings.setdefault(example.intent, []).append(words.kinds(keys_of(example.text)))
    # `confirm` may stand for "confirm my booking", which is a command.
    named = [name for name in names if name != "confirm" or kind in openings.get(name, [kind])]
    alike = [
        name
        for name, kinds in openings.items()
        if 3 * kinds.count(kind) >= len(kinds) and 2 * sum(kind in k for k in kinds) > len(kinds)
    ]
    return tuple(dict.fromkeys([*named, *alike]))


def _prompts(
    dialogues: list[Dialogue], yes_intents: tuple[str, ...]
) -> tuple[tuple[tuple[str, str, str], ...], set[str]]:
    """Each (question, yes intent, action that follows), and the actions that follow no yes."""
    found, unasked = set(), set()
    for dialogue in dialogues:
        prompt, intent = "", None
        for (before, _), (state, action) in pairwise(dialogue):
            if state.previous == LISTEN:
                prompt, intent = (before.previous or "") if before.intent else "", state.intent
            if intent in yes_intents:
                found.add((prompt, intent, action))
            else:
                unasked.add(action)
    return tuple(sorted(found)), unasked


def _memorize(dialogues: list[Dialogue], max_history: int | None) -> dict[History, str | None]:
    memories: dict[History, str | None] = {}
    for dialogue in dialogues:
        states = tuple(state for state, _ in dialogue)
        for end, (_, action) in enumerate(dialogue[1:], start=2):
            history = states[max(end - max_history, 0) if max_history else 0 : end]
            if memories.setdefault(history, action) != action:
                memories[history] = None
    return memories
