"""Compiles a project's rules, and plays rules and stories against them to find contradictions."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from dunnock.dialogue.compiling.expansion import ANYTHING, Path
from dunnock.dialogue.events import (
    DEACTIVATE_LOOP,
    LISTEN,
    RESTART,
    ActionRun,
    Rejection,
    SetLoop,
    SetSlot,
)
from dunnock.dialogue.policies.rules import (
    BUILT_IN_ACTIONS,
    LEAVE_FORM,
    RESUME_FORM,
    UNSET,
    RuleMatch,
    Rules,
    RuleStep,
    waiting_source,
)
from dunnock.dialogue.tracking.state import DialogueState
from dunnock.dialogue.tracking.tracker import Step, Tracker
from dunnock.errors import Problem, Source
from dunnock.schema.config import RulesConfig
from dunnock.schema.domain import Domain

_States = tuple[DialogueState, ...]


class Rulebook:
    """The steps of all rules, most specific first, each marked `hidden` if no story uses it."""

    def __init__(
        self, domain: Domain, config: RulesConfig, rules: list[Path], stories: list[Path]
    ) -> None:
        self._domain = domain
        self.problems: list[Problem] = []
        self.hidden_built_ins: tuple[str, ...] = ()
        self.rule_only_slots: tuple[str, ...] = ()
        self.rule_only_loops: tuple[str, ...] = ()
        steps: dict[_States, RuleStep] = {}
        hints: dict[_States, str] = {}
        disputed = set()
        for path in rules:
            for step in self._rule_steps(path):
                hints.update(_form_hints(step.states, step.action))
                if step.action == ANYTHING:
                    continue
                known = steps.setdefault(step.states, step)
                if known.action != step.action:
                    disputed.add(step.states)
                elif step.ends_form:
                    steps[step.states] = step
        story_states: set[DialogueState] = set()
        for path in stories:
            before: _States = ()
            for taken in path.replayed(domain).steps:
                story_states.add(taken.state)
                hints.update(_form_hints((*before, taken.state), taken.action))
                before = (taken.state,)
        self.form_hints = [RuleStep(states, hint) for states, hint in hints.items()]
        self.steps = sorted(steps.values(), key=self._specificity, reverse=True)
        if config.check_for_contradictions:
            self._find_rule_only(story_states)
            self._play(rules, stories)
        else:
            self.steps = [step for step in self.steps if step.states not in disputed]

    def _rule_steps(self, path: Path) -> Iterator[RuleStep]:
        """One for each action. Its states hold only what the rule has named so far."""
        named: set[str] = set()
        loop_named = False
        for _, event in path.lines:  # the conditions
            if isinstance(event, ActionRun):
                break
            loop_named |= isinstance(event, SetLoop)
            named.update([event.name] if isinstance(event, SetSlot) else [])
        taken = list(path.replayed(self._domain).steps)
        states: _States = ()
        for index, step in enumerate(taken):
            slots = {pair for pair in step.state.slots if pair[0] in named} | {
                (name, UNSET)
                for name in named & self._domain.slots.keys()
                if step.before.slots[name] is None
                and self._domain.slots[name].influence_conversation
            }
            loop = step.state.loop or (UNSET if loop_named else None)
            state = step.state._replace(slots=frozenset(slots), loop=loop)
            states = () if state.previous == ANYTHING else (*states, state)
            if states and state.previous:
                ends_form = state.previous == LISTEN and self._ends_form(taken[index:])
                yield RuleStep(states, step.action, ends_form=ends_form)
            named |= step.slots_set
            loop_named |= step.loop_set

    def _ends_form(self, rest: list[Step]) -> bool:
        """Whether these steps end the open form before they run any form."""
        for step, after in pairwise(rest):
            if step.action in self._domain.forms:
                return False
            if step.action in (DEACTIVATE_LOOP, RESTART) or (
                step.loop_set and not after.state.loop
            ):
                return True
        return False

    def _specificity(self, step: RuleStep) -> int:
        """The length of the states in Rasa's JSON, which is how Rasa ranks matching rules."""
        return len(json.dumps([self._as_rasa_writes(state) for state in step.states]))

    def _as_rasa_writes(self, state: DialogueState) -> dict[str, Any]:
        unset = "should_not_be_set"
        slots: dict[str, Any] = {}
        for name, feature in state.slots:
            slot = self._domain.slots[name]
            width = {"bool": 2, "categorical": len(slot.values) + 1}.get(slot.type, 1)
            if feature == UNSET:
                slots[name] = unset
            else:
                slots[name] = [1.0, float(feature)] if slot.type == "float" else [1.0] * width
        user = {"intent": state.intent, "entities": state.entities}
        parts = {
            "user": {key: value for key, value in user.items() if value},
            "slots": slots,
            "prev_action": state.previous and {"action_name": state.previous},
            "active_loop": state.loop and {"name": unset if state.loop == UNSET else state.loop},
        }
        return {key: part for key, part in parts.items() if part}

    def _find_rule_only(self, story_states: set[DialogueState]) -> None:
        rule_states = {state for step in self.steps + self.form_hints for state in step.states}
        slots, story_slots = (
            {name for state in states for name, _ in state.slots}
            for states in (rule_states, story_states)
        )
        loops = {state.loop for state in rule_states} - {state.loop for state in story_states}
        self.rule_only_slots = tuple(sorted(slots - story_slots))
        self.rule_only_loops = tuple(sorted(loop for loop in loops if loop and loop != UNSET))

    def _play(self, rules: list[Path], stories: list[Path]) -> None:
        """Report each action that a rule would overrule, and hide rules that no story uses."""
        policy = Rules(self.steps, self.form_hints)
        claims: dict[RuleStep | str | None, dict[str | None, Path]] = {}
        for path in rules:
            for _, wanted, match in self._matches(policy, path):
                claimed = wanted if isinstance(match.source, RuleStep) else match.action
                claims.setdefault(match.source, {}).setdefault(claimed, path)
        used, dropped = set(), set()
        found: dict[Source, Problem] = {}
        for kind, paths in (("rule", rules), ("story", stories)):
            for path in paths:
                for line, wanted, (action, source, _) in self._matches(policy, path):
                    if action == wanted and kind == "story":
                        used.add(source)
                    if action in (None, wanted):
                        continue
                    if kind == "story" and isinstance(source, RuleStep) and self._gives_way(source):
                        policy.index.discard(source)
                        dropped.add(source)
                    elif rivals := [r for a, r in claims.get(source, {}).items() if a != wanted]:
                        problem = _contradiction(
                            line, kind, path, wanted, action, source, rivals[0]
                        )
                        found.setdefault(line, problem)
        self.problems = list(found.values())
        self.steps = [
            step._replace(hidden=step in claims and step not in used)
            for step in self.steps
            if step not in dropped
        ]
        forms = self._domain.forms
        built_ins = [*BUILT_IN_ACTIONS, *forms, *map(waiting_source, forms)]
        self.hidden_built_ins = tuple(source for source in built_ins if source not in used)

    def _gives_way(self, step: RuleStep) -> bool:
        """A bare "listen after this action" yields to a story if a longer rule goes on from it."""
        return (
            len(step.states) == 1
            and step.action == LISTEN
            and any(
                len(other.states) > 1 and other.states[:1] == step.states for other in self.steps
            )
        )

    def _matches(self, policy: Rules, path: Path) -> Iterator[tuple[Source, str, RuleMatch]]:
        tracker = Tracker(self._domain)
        for line, event in path.lines:
            if isinstance(event, ActionRun) and not {None, ANYTHING} & {
                tracker.previous,
                event.name,
            }:
                match = policy.predict(tracker, tracker.state())
                if tracker.form and event.name != match.action == tracker.form.name:
                    tracker.apply(Rejection(tracker.form.name))
                    match = policy.predict(tracker, tracker.state())
                yield line, event.name, match
            tracker.apply(event)


def _form_hints(states: _States, action: str) -> dict[_States, str]:
    last = states[-1]
    if last.loop in (None, UNSET) or (last.previous == LISTEN) != (action == last.loop):
        return {}
    before = [
        DialogueState(None, (), s.previous, None, frozenset()) for s in states[-2:-1] if s.previous
    ]
    return {(*before, last): RESUME_FORM if action == last.loop else LEAVE_FORM}


def _contradiction(
    line: Source,
    kind: str,
    path: Path,
    wanted: str,
    action: str | None,
    source: RuleStep | str | None,
    rival: Path,
) -> Problem:
    def doing(name: str | None) -> str:
        return "waits for the user" if name == LISTEN else f"runs '{name}'"

    if isinstance(source, RuleStep):
        other = f"the rule '{rival.name}' ({rival.source})"
        advice = "Make them agree, or tell them apart with a slot or a form in a `condition`."
    else:
        other = "the built-in rule for this intent or for the open form"
        advice = "If the form has ended by now, add `active_loop: null` before this step."
    message = f"The {kind} '{path.name}' {doing(wanted)} here, but {other} {doing(action)}."
    return Problem(line, message, advice)
