"""One turn in progress: what has been run, said and done, and the means to do more."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from dunnock.clock import Clock
from dunnock.dialogue.actions.api import ANSWER_SECONDS, Confirm, Context, Output, Refused, Say
from dunnock.dialogue.actions.runner import CustomActions
from dunnock.dialogue.commands import Command
from dunnock.dialogue.events import (
    LISTEN,
    ActionRun,
    Event,
    SetSlot,
    Signal,
    UserSaid,
)
from dunnock.dialogue.gate import Risk, Ruling, Verdict, decide
from dunnock.dialogue.policies.ensemble import Policies, Prediction
from dunnock.dialogue.questions.records import Question, Topic, in_words
from dunnock.dialogue.reminders import Reminders
from dunnock.dialogue.responses import Responses
from dunnock.dialogue.tasks import Tasks
from dunnock.dialogue.tracking.conversations import Conversation, Expiring
from dunnock.dialogue.tracking.mappings import Mappings
from dunnock.dialogue.tracking.tracker import NO_MESSAGE, Snapshot, detached
from dunnock.records import SESSION_METADATA_SLOT, Effect, Entity, Reason, Reply, Task
from dunnock.state import State

Deed = tuple[str, Sequence[tuple[str, Any]]]
"""An intent or an effect to ask about: its name, and each value after its own name."""
_NO_COMMAND = Command(NO_MESSAGE._replace(external=True))


class Skills(NamedTuple):
    """The parts that all conversations share."""

    policies: Policies
    mappings: Mappings
    responses: Responses
    custom: CustomActions
    reminders: Reminders
    tasks: Tasks
    state: State
    clock: Clock
    times_in: Callable[[str, float], list[Entity]]
    """The times that a text names, if it is said at this instant."""
    custom_names: frozenset[str]
    """The actions that the domain lists, apart from responses and forms."""


class Held(Refused):
    """The command's actions break off here: the gate says so, or one of them wants a yes."""

    def __init__(self, ruling: Ruling, confirm: Confirm | None = None) -> None:
        super().__init__()
        self.ruling, self.confirm = ruling, confirm


class Counts(NamedTuple):
    """How much a turn has run, said and done."""

    actions: int = 0
    replies: int = 0
    effects: int = 0


_NOTHING = Counts()


class Exchange:
    """Gathers a turn record while it changes one conversation."""

    def __init__(
        self,
        skills: Skills,
        conversation: Conversation,
        channel: str | None,
        metadata: Mapping[str, Any] | None,
    ) -> None:
        self.skills = skills
        self.conversation = conversation
        self.tracker = conversation.tracker
        self.domain = conversation.tracker.domain
        self.channel = channel
        self.metadata = metadata
        self.interruptions = conversation.interruptions
        self.elapsed = 0.0
        """The time that sessions and reminders go by."""
        self.actions: list[str] = []
        self.replies: list[Reply] = []
        self.effects: list[Effect] = []
        self.reason: Reason | None = None
        """Why the first command that was held back was not carried out."""
        self.delivers_effects = True
        """Whether the caller does anything with the turn's effects."""
        self.question: Question | None = None
        """The question that was open when the message came, until a command deals with it."""
        self.lapsed: Question | None = None
        """The question that the message came too late for."""
        self.command = _NO_COMMAND
        self.about = ""
        """The intent that the latest command serves. An answer serves its question's."""
        self.ended_task: Task | None = None
        self.before: Snapshot | None = None
        """The tracker ahead of the latest command."""
        self.unconfirmed: list[tuple[str, Any]] | None = None
        """The values to name, if `about` needs a yes before its next action runs."""
        self.is_guessing = False
        """Whether a learned policy chose this action, which stories run only after a yes."""
        self.has_stopped = False
        """Whether the robot was stopped ahead of the latest command's own rule."""
        self._focus = conversation.focus
        self.settled_effects: list[Effect] = []
        """Effects that the current action must not repeat."""
        self.began = _NOTHING
        """Where the latest of the turn's commands began."""
        self.has_failed = False
        """Whether that command was refused, or no policy knew how to follow it."""
        self.has_answered = False
        """Whether the turn has settled a question of the engine's own."""
        self.predictions: list[tuple[Prediction, float]] | None = None
        """If the turn is to be explained, each prediction and the seconds that it took."""

    def read_clock(self) -> None:
        self.tracker.time, self.elapsed = self.skills.clock(), self.skills.clock.elapsed()

    def take_question(self) -> Question | None:
        """Take over the open question. It stays open only if this turn puts it again."""
        conversation = self.conversation
        self.question = conversation.open_question(self.elapsed)
        if conversation.question and conversation.question.slots == self.tracker.slots:
            self.lapsed = None if self.question else conversation.question
        conversation.question = None
        return self.question

    def forget_talk(self) -> None:
        """A new visitor must not answer, or hear again, what was said to the last."""
        self.question = self.lapsed = None
        self.conversation.forget_talk()

    def begin_command(self, command: Command) -> None:
        """Go on to the turn's first command, or its next."""
        self.began = Counts(len(self.actions), len(self.replies), len(self.effects))
        self.command, self.before = command, self.tracker.snapshot()
        self.about = self.question.about if self.question and command.is_yes else command.intent
        self.has_failed = self.is_guessing = self.has_stopped = False
        self.unconfirmed = None
        self._focus = self.conversation.focus

    def end_command(self) -> None:
        """Let "it" mean what the command named, unless an action has said what it means."""
        command, conversation = self.command, self.conversation
        is_about_something = command.parse.entities or len(self.effects) > self.began.effects
        is_understood = (command.answers or not command.reason) and not command.is_yes
        if is_about_something and is_understood and conversation.focus is self._focus:
            values = {entity.entity: entity.value for entity in command.parse.entities}
            conversation.focus = Expiring(values, self.elapsed + ANSWER_SECONDS)

    def take_back(self) -> bool:
        """Undo the latest command and its replies. False if it has caused an effect."""
        if self.before is None or len(self.effects) > self.began.effects:
            return False
        self.tracker.restore(self.before)
        self.conversation.question = None
        del self.replies[self.began.replies :]
        return True

    def note(self, reason: Reason | None) -> None:
        """Record why something was not carried out. The turn's first reason stands."""
        self.reason = self.reason or reason

    def ruling(self, risk: Risk) -> Ruling:
        """What the gate says of the latest command."""
        return decide(self.command, self.question, risk)

    def pass_gate(
        self, risk: Risk, deeds: Sequence[Deed] = (), held: Sequence[Output] = ()
    ) -> None:
        """Raise Held unless the gate says to act. A yes to `deeds` would release `held`."""
        ruling = self.ruling(risk)
        if ruling.reason is Reason.NEEDS_YES:
            raise Held(ruling, Confirm(self.shall_i(deeds), held))
        if ruling.verdict is not Verdict.ACT:
            raise Held(ruling)

    def shall_i(self, deeds: Sequence[Deed]) -> Say | Reply:
        """The question whether to do these things, in the domain's own words if it has any."""
        (name, values), *others = deeds
        is_nameable = not others and len(dict(values)) == len(values)
        own = self.skills.responses.naming(f"utter_shall_i_{name}", dict(values))
        if own and is_nameable:
            return own
        meanings = (in_words(name, [value for _, value in values]) for name, values in deeds)
        return Say("utter_shall_i", meaning="; ".join(meanings))

    def open_question(self, topic: Topic, seconds: float = ANSWER_SECONDS, **fields: Any) -> None:
        """Make the last reply the open question."""
        has_acted = len(self.effects) > self.began.effects
        reply = self.replies[-1] if len(self.replies) > self.began.replies else None
        before = None if has_acted or self.command.is_yes else self.before
        fields = {"command": self.command, "reply": reply, "before": before} | fields
        self.conversation.question = Question(
            topic,
            lapses_at=self.elapsed + seconds,
            slots=self.tracker.slots,
            about=self.about,
            follows_effect=has_acted,
            **fields,
        )

    def start_plain_session(self, keep_slots: bool = False) -> None:
        """End the form and the history, and keep the slots if the caller or the domain says so."""
        tracker = self.tracker
        slots, spent, metadata = tracker.slots, tracker.spent, tracker.session_metadata
        tracker.apply(Signal.SESSION_STARTED)
        if keep_slots or self.domain.carry_over_slots:
            for name, value in slots.items():
                if value is not tracker.slots[name]:
                    tracker.apply(SetSlot(name, value))
            if metadata:
                tracker.apply(SetSlot(SESSION_METADATA_SLOT, metadata))
            tracker.spent = spent
        tracker.apply(ActionRun(LISTEN))

    def is_interrupted(self) -> bool:
        """Whether a "stop" has overtaken this turn."""
        return self.conversation.interruptions != self.interruptions

    def log_message(self, message: UserSaid) -> None:
        """Record a message with the turn's channel and metadata."""
        if self.channel or self.metadata:
            metadata = detached(dict(self.metadata or {}))
            message = message._replace(channel=self.channel, metadata=metadata)
        self.tracker.apply(message)

    def log_action(self, run: ActionRun) -> None:
        """Record that an action ran."""
        self.tracker.apply(run)
        self.actions.append(run.name)

    def reply(self, reply: Reply) -> None:
        """Say something."""
        self.replies.append(reply)
        self.tracker.apply(reply)

    def say(self, response: str, values: Mapping[str, Any] | None = None) -> None:
        """Say a response, if it has a wording that fits."""
        if reply := self.render(response, values):
            self.reply(reply)

    def remark(self, response: str, values: Mapping[str, Any], before_last: bool) -> None:
        """Say a response without logging it, so that actions still find their own words last."""
        if reply := self.render(response, values):
            self.replies.insert(max(len(self.replies) - before_last, 0), reply)

    def withdraw_question(self) -> None:
        """Leave out the question with which the latest command ended. The next one may end it."""
        self.question, self.conversation.question = self.conversation.question, None
        if len(self.replies) > self.began.replies:
            self.replies.pop()

    def render(self, response: str, values: Mapping[str, Any] | None) -> Reply | None:
        """A response, filled in from `values` and the slots."""
        slots = {**self.tracker.slots, **values} if values else self.tracker.slots
        return self.skills.responses.render(response, slots, self.channel)

    def context(self, candidates: dict[str, Any], pending: Iterable[Event] = ()) -> Context:
        """The conversation for an action to read, as if `pending` had been logged too."""
        tracker, conversation = self.tracker, self.conversation
        said = self.replies or conversation.last_replies.get(self.elapsed, [None])
        candidates = {name: detached(value) for name, value in candidates.items()}
        return Context(
            self.conversation.sender,
            tracker.message.parse,
            tracker.slot_values() | candidates,
            candidates,
            tracker.time,
            tracker.form.name if tracker.form else None,
            tracker.previous,
            self.channel,
            self.metadata,
            tracker.paused,
            (*tracker.log, *[(tracker.time, event) for event in pending]),
            self.skills.reminders.pending(self.conversation.sender, self.elapsed),
            self.skills.state,
            tracker.message.text,
            said[-1],
            detached(conversation.focus.get(self.elapsed, {})),
            self.skills.tasks.latest,
            self.ended_task,
            self.skills.clock.is_trusted(),
            detached(tracker.session_metadata),
        )

    def call(
        self, name: str, candidates: dict[str, Any] | None = None, pending: Iterable[Event] = ()
    ) -> list[Output]:
        """Run a custom action. Nothing that it returns happens until `commit`."""
        context = self.context(candidates or {}, pending)
        return self.skills.custom.call(name, context, self.conversation, self.is_interrupted)
