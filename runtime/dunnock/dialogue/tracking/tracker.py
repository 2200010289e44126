"""One conversation's state, updated event by event at a cost that does not grow with its length.

Rasa replays every event to learn the state. Here each action is a `Step` that stores how things
stood before it. So a rewind restores a step, and old steps can be dropped without losing a slot.
"""

from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from dunnock.dialogue.events import (
    LISTEN,
    SESSION_START,
    ActionRun,
    Event,
    FollowUp,
    Rejection,
    SetLoop,
    SetSlot,
    Signal,
    UserSaid,
)
from dunnock.dialogue.tracking.state import (
    DialogueState,
    SlotFeatures,
    StoryFilter,
    StoryView,
    entity_features,
    slot_feature,
)
from dunnock.records import REQUESTED_SLOT, SESSION_METADATA_SLOT, Intent, Parse
from dunnock.schema.domain import Domain

LOGGED_EVENTS = 100
_CONTAINERS = frozenset({list, dict, set})
NO_MESSAGE = UserSaid(Parse("", Intent("", 0.0)))


class OpenForm(NamedTuple):
    """The active form."""

    name: str
    trigger: str
    """The intent of the message that started it."""
    rejected: bool = False
    """Whether it found no answer in a message, and waits for a policy to run it again."""
    asked: frozenset[str] = frozenset()
    """The slots that it has requested."""


class Moment(NamedTuple):
    """What a rewind restores, beside the state. No part of it is ever changed in place."""

    slots: dict[str, Any]
    message: UserSaid
    form: OpenForm | None
    spent: frozenset[tuple[str, str]]
    paused: bool
    view: StoryView


@dataclass(slots=True, eq=False)
class Step:
    """An action, how things stood before it, and what happened between it and the next."""

    action: str
    hidden: bool
    """Whether a rule that no story uses chose it. Memoization and TED skip such steps."""
    state: DialogueState
    forced: bool
    """Whether it was a follow-up, which no policy chose."""
    before: Moment
    heard: bool = False
    """Whether a message came after it."""
    loop_set: bool = False
    slots_set: frozenset[str] = frozenset()
    is_undone: bool = False
    strays_at: "Step | None" = None
    """Memoization's cache: the later step at which a history that starts here fits no story."""


class Snapshot(NamedTuple):
    """A tracker at one moment. Unlike a rewind, it can go back into the middle of a form."""

    fields: dict[str, Any]
    steps: list[tuple[Step, bool, bool, frozenset[str]]]
    """Each step, with those of its fields that later events may change."""

    @property
    def form(self) -> OpenForm | None:
        return self.fields["form"]


class Tracker:
    """Slots, the active form and recent steps. With `kept_steps` None, no step is dropped."""

    def __init__(
        self, domain: Domain, story_filter: StoryFilter | None = None, kept_steps: int | None = None
    ) -> None:
        self.domain = domain
        self.story_filter = story_filter
        self.steps: deque[Step] = deque(maxlen=kept_steps)
        self.log: deque[tuple[float, Event]] = deque(maxlen=LOGGED_EVENTS)
        self.copy_to: list[Event] | None = None
        """Gets each event too, while a turn is being explained."""
        self.time = 0.0
        """The time given to events from now on."""
        self.initial_slots = {name: slot.initial_value for name, slot in domain.slots.items()}
        self.initial_features: SlotFeatures = frozenset(
            (name, feature)
            for name, value in self.initial_slots.items()
            if value is not None and (feature := slot_feature(domain.slots[name], value))
        )
        if domain.forms:
            self.initial_slots.setdefault(REQUESTED_SLOT, None)
        self._reset()

    def _reset(self) -> None:
        self.steps.clear()
        self.slots = self.initial_slots
        self.session_metadata: Any = None
        """Rasa's slot `session_started_metadata`. It is among `slots` only if the domain has it."""
        self.features = self.initial_features
        self.message = NO_MESSAGE
        self.intent: str | None = None
        self.entities: tuple[str, ...] = ()
        self.previous: str | None = None
        self.form: OpenForm | None = None
        self.spent: frozenset[tuple[str, str]] = frozenset()
        """Each form and slot whose value is left over from that form's last completed run."""
        self.paused = False
        self.view = StoryView()
        self.follow_up: str | None = LISTEN
        self.just_rejected: str | None = None
        self.rewound = False
        self.set_since_message: frozenset[str] = frozenset()
        self._dropped_steps = False

    def state(self) -> DialogueState:
        """The state in which the next action is chosen."""
        loop = self.form.name if self.form else None
        return DialogueState(self.intent, self.entities, self.previous, loop, self.features)

    def is_listening(self) -> bool:
        """Whether the last action was to listen and no message has come since."""
        return self.previous == LISTEN and not (self.steps and self.steps[-1].heard)

    def slot_values(self) -> dict[str, Any]:
        """A copy of the slots that is safe to hand to other people's code."""
        if _CONTAINERS.isdisjoint(map(type, self.slots.values())):
            return self.slots.copy()
        return {name: detached(value) for name, value in self.slots.items()}

    def snapshot(self) -> Snapshot:
        """The present state, for `restore`."""
        steps = [(step, step.heard, step.loop_set, step.slots_set) for step in self.steps]
        return Snapshot(vars(self).copy(), steps)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot. The log keeps what came after it, and shows a rewind."""
        for step in self.steps:
            step.is_undone = True
        self.steps.clear()
        for step, heard, loop_set, slots_set in snapshot.steps:
            step.heard, step.loop_set, step.slots_set = heard, loop_set, slots_set
            step.is_undone, step.strays_at = False, None
            self.steps.append(step)
        vars(self).update(snapshot.fields, time=self.time, copy_to=self.copy_to)
        self.log.append((self.time, Signal.REWIND))
        if self.copy_to is not None:
            self.copy_to.append(Signal.REWIND)

    def apply(self, event: Event) -> None:
        """Take in one event."""
        self.log.append((self.time, event))
        if self.copy_to is not None:
            self.copy_to.append(event)
        if isinstance(event, ActionRun):
            self._run(event)
        elif isinstance(event, UserSaid):
            self._hear(event)
        elif isinstance(event, SetSlot):
            self._set_slot(*event)
        elif isinstance(event, SetLoop):
            self._set_loop(event.form)
        elif isinstance(event, Rejection):
            self.just_rejected = event.action
            if self.form and self.form.name == event.action:
                self.form = self.form._replace(rejected=True)
        elif isinstance(event, FollowUp):
            self.follow_up = event.action
        elif isinstance(event, Signal):
            self._signal(event)

    def _hear(self, message: UserSaid) -> None:
        self.message = message
        self.intent = message.parse.intent.name
        self.entities = entity_features(self.domain, message.parse)
        self.follow_up = None
        self.rewound = False
        self.set_since_message = frozenset()
        if self.steps:
            self.steps[-1].heard = True

    def _run(self, run: ActionRun) -> None:
        form = self.form
        is_form = form is not None and form.name == run.name
        if not (form and is_form and not form.rejected and self._collapse(run.name)):
            state, forced = self.state(), self.follow_up is not None
            before = Moment(self.slots, self.message, form, self.spent, self.paused, self.view)
            self._dropped_steps |= len(self.steps) == self.steps.maxlen
            self.steps.append(Step(run.name, run.hidden, state, forced, before))
            if self.story_filter:
                self.view = self.story_filter.extend(self.view, state, run.hidden, forced)
        if form and is_form and form.rejected:
            self.form = form._replace(rejected=False)
        self.previous = run.name
        self.follow_up = self.just_rejected = None
        self.rewound = False

    def _collapse(self, form: str) -> bool:
        """Merge a form's run into its last one. False if other actions answered the user meanwhile.

        A story names a form once, however many questions it asks, and the history must match that.
        """
        later: list[Step] = []
        for step in reversed(self.steps):
            if step.heard and later:
                return False
            if step.action == form:
                break
            if step.state.loop != form:
                return False
            later.append(step)
        else:
            return False
        for merged in later:
            self.steps.pop().is_undone = True
            step.slots_set |= merged.slots_set
            step.loop_set |= merged.loop_set
        if later:
            self.view = later[-1].before.view
        step.heard = False
        self.intent, self.entities = step.state[:2]
        return True

    def _set_slot(self, name: str, value: Any) -> None:
        if name == SESSION_METADATA_SLOT:
            self.session_metadata = detached(value)
        if name not in self.slots:
            return
        if slot := self.domain.slots.get(name):
            if slot.type == "list" and value is not None and not isinstance(value, list):
                value = [value]
            if slot.influence_conversation:
                others = [pair for pair in self.features if pair[0] != name]
                feature = slot_feature(slot, value)
                self.features = frozenset(others if feature is None else [*others, (name, feature)])
        self.slots = {**self.slots, name: detached(value)}
        self.set_since_message |= {name}
        if self.steps:
            self.steps[-1].slots_set |= {name}
        if self.spent:
            self.spent = frozenset([pair for pair in self.spent if pair[1] != name])
        if name == REQUESTED_SLOT and self.form and isinstance(value, str):
            self.form = self.form._replace(asked=self.form.asked | {value})

    def _set_loop(self, name: str | None) -> None:
        form = self.form
        if name is None and form and self.previous == form.name and form.name in self.domain.forms:
            used = form.asked.union(self.domain.forms[form.name].required_slots)
            self.spent |= {(form.name, slot) for slot in used}
        self.form = OpenForm(name, self.message.parse.intent.name) if name else None
        if self.steps:
            self.steps[-1].loop_set = True

    def _signal(self, signal: Signal) -> None:
        match signal:
            case Signal.SESSION_STARTED:
                self._reset()
            case Signal.RESTART:
                self._reset()
                self.follow_up = SESSION_START
            case Signal.RESET_SLOTS:
                self.session_metadata = None
                for name, value in self.initial_slots.items():
                    self._set_slot(name, value)
            case Signal.PAUSE | Signal.RESUME:
                self.paused = signal is Signal.PAUSE
            case Signal.UNDO if self.steps:
                self._restore(self.steps.pop())
            case Signal.REWIND:
                self._rewind()

    def _rewind(self) -> None:
        while self.steps:
            step = self.steps.pop()
            self._restore(step)
            if step.heard:
                break
        else:
            if not self._dropped_steps:
                self._reset()
        self.rewound = True

    def _restore(self, step: Step) -> None:
        step.is_undone = True
        self.slots, self.message, self.form, self.spent, self.paused, self.view = step.before
        self.intent, self.entities, self.previous, _, self.features = step.state
        self.follow_up = step.action if step.forced else None
        self.just_rejected = None


def detached(value: Any) -> Any:
    """A value that shares no list, dict or set with the original."""
    kind = type(value)
    if kind not in _CONTAINERS:
        return value
    if kind is dict:
        return {key: detached(item) for key, item in value.items()}
    return kind(map(detached, value))
