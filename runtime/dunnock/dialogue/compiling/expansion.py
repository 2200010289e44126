"""Stories and rules as written, unfolded along checkpoints and `or` into plain event lists."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from dunnock.dialogue.events import LISTEN, ActionRun, Event, SetLoop, SetSlot, UserSaid
from dunnock.dialogue.policies.story_texts import text_intent
from dunnock.dialogue.tracking.tracker import Tracker
from dunnock.errors import Problem, ProjectError, Source
from dunnock.records import Entity, Frame, Intent, Parse
from dunnock.schema import stories as written
from dunnock.schema.domain import Domain

ANYTHING = "..."
"""Stands for whatever comes before a rule, or after one that does not wait for the user."""
MAX_ADDED_PATHS = 10_000
MAX_ADDED_EVENTS = 500_000
_NO_OP = "action_unlikely_intent"

Script = written.Story | written.Rule
Line = tuple[Source, Event]


class _Aside(UserSaid):
    """A message that the policies do not see."""


class Path(NamedTuple):
    """One way through the stories. Each event comes with the line that it stands for."""

    name: str
    source: Source
    lines: tuple[Line, ...]
    finished: bool
    """False if it stops at a checkpoint that leads nowhere."""
    asides: tuple[Line, ...] = ()
    """The messages that the policies do not see. They are not among `lines`."""

    def replayed(self, domain: Domain) -> Tracker:
        """A tracker that has been through the whole path."""
        tracker = Tracker(domain)
        for _, event in self.lines:
            tracker.apply(event)
        return tracker


class _Block(NamedTuple):
    """The steps between checkpoints. Each of `choices` lists the alternatives for one step."""

    script: Script
    entries: tuple[written.CheckpointStep, ...]
    choices: tuple[tuple[tuple[Line, ...], ...], ...]
    exits: tuple[str, ...]


class _Walk(NamedTuple):
    """A path under way, about to take choice number `position` of a block."""

    block: _Block
    position: int
    lines: tuple[Line, ...]
    names: tuple[str, ...]
    passed: frozenset[str]
    has_cycled: bool


def expand(scripts: Sequence[Script], domain: Domain) -> list[Path]:
    """Every path. A cycle is followed once. Raises ProjectError if the paths are too many."""
    blocks = [block for script in scripts for block in _blocks(script, domain)]
    entering: dict[str, list[tuple[written.CheckpointStep, _Block]]] = {}
    for block in blocks:
        for entry in block.entries:
            entering.setdefault(entry.name, []).append((entry, block))
    paths: list[Path] = []
    event_budget = MAX_ADDED_EVENTS + sum(
        len(choice[0]) + 2 for block in blocks for choice in block.choices
    )
    for first in (block for block in blocks if not block.entries):
        source = first.script.source
        pending = [_Walk(first, 0, (), (first.script.name,), frozenset(), False)]
        while pending:
            walk = pending.pop()
            if walk.position < len(walk.block.choices):
                pending += reversed(_branches(walk))
            elif onward := list(_onward(walk, entering, domain)):
                pending += reversed(onward)
                event_budget -= len(onward)
            else:
                finished = not walk.block.exits
                asides = tuple(line for line in walk.lines if type(line[1]) is _Aside)
                lines = tuple(line for line in walk.lines if type(line[1]) is not _Aside)
                lines = _listening(lines, walk.block.script.source) if finished else lines
                paths.append(Path(" > ".join(walk.names), source, lines, finished, asides))
                event_budget -= len(lines)
            if event_budget < 0 or len(paths) > MAX_ADDED_PATHS + len(scripts):
                message = (
                    f"At '{first.script.name}', checkpoints and `or` steps multiply into more "
                    f"than {MAX_ADDED_PATHS:,} conversations or {MAX_ADDED_EVENTS:,} steps."
                )
                raise ProjectError([Problem(source, message, "Use fewer of them in a row.")])
    return paths


def _branches(walk: _Walk) -> list[_Walk]:
    """Take steps up to and including the next fork."""
    lines, position, choices = list(walk.lines), walk.position, walk.block.choices
    while True:
        options = choices[position]
        position += 1
        if options[0] and type(options[0][0][1]) is UserSaid and not _is_listening(lines):
            lines.append((options[0][0][0], ActionRun(LISTEN)))
        if len(options) > 1 or position == len(choices):
            return [walk._replace(position=position, lines=(*lines, *one)) for one in options]
        lines += options[0]


def _onward(
    walk: _Walk, entering: dict[str, list[tuple[written.CheckpointStep, _Block]]], domain: Domain
) -> Iterator[_Walk]:
    for name in walk.block.exits:
        for entry, block in entering.get(name, ()):
            cycles = name in walk.passed and bool(block.exits)
            if cycles and walk.has_cycled:
                continue
            if not all(
                _slot_value(walk.lines, slot, domain) == value for slot, value in entry.slots
            ):
                continue
            names = walk.names
            if block.script.name not in names:
                names += (block.script.name,)
            yield _Walk(
                block, 0, walk.lines, names, walk.passed | {name}, walk.has_cycled or cycles
            )


def _slot_value(lines: tuple[Line, ...], name: str, domain: Domain) -> Any:
    for _, event in reversed(lines):
        if isinstance(event, SetSlot) and event.name == name:
            return event.value
    return domain.slots[name].initial_value if name in domain.slots else None


def _is_listening(lines: Sequence[Line]) -> bool:
    return bool(lines) and isinstance(last := lines[-1][1], ActionRun) and last.name == LISTEN


def _listening(lines: tuple[Line, ...], source: Source) -> tuple[Line, ...]:
    if _is_listening(lines):
        return lines
    return (*lines, (lines[-1][0] if lines else source, ActionRun(LISTEN)))


def _blocks(script: Script, domain: Domain) -> Iterator[_Block]:
    """Cut at checkpoints. One in the middle ends a block and is the entry of the next."""
    entries: list[written.CheckpointStep] = []
    exits: list[written.CheckpointStep] = []
    choices: list[tuple[tuple[Line, ...], ...]] = []
    for step in _steps(script):
        if isinstance(step, written.CheckpointStep):
            (exits if choices else entries).append(step)
            continue
        if exits:
            yield _Block(script, tuple(entries), tuple(choices), tuple(e.name for e in exits))
            entries = [written.CheckpointStep(passed.source, passed.name) for passed in exits]
            exits, choices = [], []
        options = step.options if isinstance(step, written.OrStep) else (step,)
        if options:
            choices.append(
                tuple(tuple((one.source, e) for e in _events(one, domain)) for one in options)
            )
    if choices:
        yield _Block(script, tuple(entries), tuple(choices), tuple(e.name for e in exits))


def _steps(script: Script) -> Iterable[written.Step]:
    if isinstance(script, written.Story):
        return script.steps
    anything = written.ActionStep(script.source, ANYTHING)
    is_continuation = bool(script.steps) and isinstance(script.steps[0], written.CheckpointStep)
    opening = () if script.conversation_start or is_continuation else (anything,)
    closing = () if script.wait_for_user_input else (anything,)
    return (*script.conditions, *opening, *script.steps, *closing)


def _events(step: written.Step, domain: Domain) -> list[Event]:
    match step:
        case written.ActionStep() if step.action != _NO_OP:
            return [ActionRun(step.action)]
        case written.SlotStep():
            return [SetSlot(*pair) for pair in step.slots]
        case written.LoopStep():
            return [SetLoop(step.form)]
        case written.UserStep():
            entities = tuple(
                Entity(e.entity, 0, 0, "" if e.value is None else e.value, "", e.role, e.group)
                for e in step.entities
            )
            intent = Intent(step.intent or text_intent(step.text or ""), 1.0)
            frames = tuple(Frame(name, False, 0, 0, ()) for name in step.exactly)
            parse = Parse(step.text or "", intent, (), entities, frames, step.retrieval_intent)
            if step.is_aside:
                return [_Aside(parse)]
            return [UserSaid(parse), *implied_slots(domain, entities)]
    return []


def implied_slots(domain: Domain, entities: tuple[Entity, ...]) -> Iterator[SetSlot]:
    """The slots that a story's entities fill without a `slot_was_set` step."""
    for name, slot in domain.slots.items() if entities and domain.store_entities_as_slots else ():
        values = [
            entity.value
            for mapping in slot.mappings
            if mapping.type == "from_entity"
            and not (mapping.conditions and mapping.conditions[0].active_loop)
            for entity in entities
            if (entity.entity, entity.role, entity.group)
            == (mapping.entity, mapping.role, mapping.group)
        ]
        if values:
            yield SetSlot(name, values if slot.type == "list" else values[-1])
