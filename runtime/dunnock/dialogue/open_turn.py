"""The state of a turn in progress: what has been run, said and done so far."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple

from dunnock.clock import Clock
from dunnock.dialogue.actions.api import ANSWER_SECONDS, Confirm, Context, Output, Refused, Say
from dunnock.dialogue.actions.runner import CustomActions
from dunnock.dialogue.commands import Command
from dunnock.dialogue.conversations import Conversation, Expiring
from dunnock.dialogue.events import LISTEN, ActionRun, Event, SetSlot, Signal, UserSaid
from dunnock.dialogue.gate import Risk, Ruling, Verdict, decide
from dunnock.dialogue.policies.ensemble import Policies, Prediction
from dunnock.dialogue.questions import Question, Topic, in_words
from dunnock.dialogue.reminders import Reminders
from dunnock.dialogue.responses import Responses
from dunnock.dialogue.tasks import Tasks
from dunnock.dialogue.tracking.mappings import Mappings
from dunnock.dialogue.tracking.tracker import NO_MESSAGE, Snapshot, detached
from dunnock.records import SESSION_METADATA_SLOT, Effect, Entity, Reason, Reply, Task
from dunnock.schema.domain import BUILT_IN_ACTIONS, UNMARKED, Marks
from dunnock.state import State

Deed = tuple[str, Sequence[tuple[str, Any]]]
"""An intent or an effect to ask about, with its values: ("unlock", [("door", "front")])."""
_NO_COMMAND = Command(NO_MESSAGE._replace(external=True))


class Resources(NamedTuple):
    """What the turns of all conversations share."""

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


class TurnLog(NamedTuple):
    """What `Assistant.explain` collects during a turn."""

    predictions: list[tuple[Prediction, float]]
    """Each with the seconds that it took."""
    events: list[Event]


class TurnOptions(NamedTuple):
    """How a turn was asked for. `Assistant.respond` explains the first four."""

    channel: str | None = None
    metadata: Mapping[str, Any] | None = None
    overheard: bool = False
    delivers_effects: bool = True
    is_urgent: bool = False
    """Whether it has overtaken the sender's other turns."""
    ended_task: Task | None = None
    log: TurnLog | None = None


class Held(Refused):
    """Breaks off a command's actions, because the gate says so or an action wants a yes."""

    def __init__(self, ruling: Ruling, confirm: Confirm | None = None) -> None:
        super().__init__()
        self.ruling, self.confirm = ruling, confirm


class OpenTurn:
    """Gathers the record of one turn while it changes one conversation."""

    def __init__(
        self, resources: Resources, conversation: Conversation, options: TurnOptions
    ) -> None:
        self.policies, self.mappings, self.responses, self.custom = resources[:4]
        self.reminders, self.tasks, self.state, self.clock, self.times_in = resources[4:]
        self.reader, self.domain = self.policies.reader, self.policies.domain
        self.conversation, self.options = conversation, options
        self.tracker, self.sender = conversation.tracker, conversation.sender
        self.interruptions = conversation.interruptions
        self.elapsed = self.clock.elapsed()
        """The monotonic time, which sessions, questions and reminders go by."""
        self.actions: list[str] = []
        self.replies: list[Reply] = []
        self.effects: list[Effect] = []
        self.reason: Reason | None = None
        """Why the first command that was held back was not carried out."""
        self.question: Question | None = None
        """The question that was open when the message came, until a command deals with it."""
        self.lapsed: Question | None = None
        """The question that the message came too late for."""
        self.has_answered = False
        """Whether the turn has settled a question that the engine itself asked."""
        self.ended_task = options.ended_task
        self.settled_effects: list[Effect] = []
        """Effects that the current action must not repeat."""
        self.about = ""
        """The intent that the current command serves. A yes serves that of its question."""
        self.before: Snapshot | None = None
        """The tracker as it was before the current command."""
        self._reset(_NO_COMMAND)

    def _reset(self, command: Command) -> None:
        self.command = command
        self.first_action, self.first_reply = len(self.actions), len(self.replies)
        self._first_effect, self._focus = len(self.effects), self.conversation.focus
        self.has_failed = False
        """Whether the command was refused, or no policy knew how to follow it."""
        self.has_stopped = False
        """Whether the robot was stopped before the command's own rule ran."""
        self.is_guessing = False
        """Whether a learned policy chose an action that stories run only after a yes."""
        self.unconfirmed: list[tuple[str, Any]] | None = None
        """The values to read back, if `about` needs a yes before its next action runs."""

    def start_logging(self) -> None:
        """Give the events from here on the time of day, and this turn's log."""
        log = self.options.log
        self.tracker.time, self.tracker.copy_to = self.clock(), log.events if log else None

    def begin_command(self, command: Command) -> None:
        """Go on to the turn's first command, or its next."""
        self._reset(command)
        self.before = self.tracker.snapshot()
        self.about = self.question.about if self.question and command.is_yes else command.intent

    def end_command(self) -> None:
        """Let "it" mean what the command named, unless an action has returned a `Focus`."""
        command, conversation = self.command, self.conversation
        is_understood = (command.answers or not command.reason) and not command.is_yes
        is_about_something = command.parse.entities or self.has_acted
        if is_about_something and is_understood and conversation.focus is self._focus:
            values = {entity.entity: entity.value for entity in command.parse.entities}
            conversation.focus = Expiring(values, self.elapsed + ANSWER_SECONDS)
        self.lapsed = None
        if self.has_answered:
            self.question = None

    @property
    def has_acted(self) -> bool:
        """Whether the current command has caused an effect."""
        return len(self.effects) > self._first_effect

    @property
    def last_reply(self) -> Reply | None:
        """The current command's last reply, if it has had any."""
        return self.replies[-1] if len(self.replies) > self.first_reply else None

    def is_interrupted(self) -> bool:
        """Whether a stop has overtaken this turn."""
        return self.conversation.interruptions != self.interruptions

    def cancel_on_stop(self, call: Future[Any]) -> None:
        """Have a stop end the wait for a custom action, even one that has only just come."""
        self.conversation.running_call = call
        if self.is_interrupted():
            call.cancel()

    def intent_marks(self, name: str) -> Marks:
        return self.domain.intent_marks.get(name, UNMARKED)

    def effect_marks(self, name: str) -> Marks:
        return self.domain.effect_marks.get(name, UNMARKED)

    def has_action(self, name: str) -> bool:
        """Whether a name is a built-in or custom action, a form or a response."""
        domain = self.domain
        known = (BUILT_IN_ACTIONS, self.custom.declared, domain.forms, domain.responses)
        is_retrieval = name.startswith("utter_") and name.removeprefix("utter_") in domain.intents
        return is_retrieval or any(name in names for names in known)

    def note(self, reason: Reason | None) -> None:
        """Record why something was not carried out. The turn's first reason stands."""
        self.reason = self.reason or reason

    def ruling(self, risk: Risk) -> Ruling:
        """What the gate says of the current command."""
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
        own = self.responses.naming(f"utter_shall_i_{name}", dict(values))
        if own and is_nameable:
            return own
        meanings = (in_words(name, [value for _, value in values]) for name, values in deeds)
        return Say("utter_shall_i", meaning="; ".join(meanings))

    def open_question(self, topic: Topic, seconds: float = ANSWER_SECONDS, **fields: Any) -> None:
        """Make the last reply the conversation's open question."""
        before = None if self.has_acted or self.command.is_yes else self.before
        fields = {"command": self.command, "reply": self.last_reply, "before": before} | fields
        self.conversation.question = Question(
            topic,
            lapses_at=self.elapsed + seconds,
            slots=self.tracker.slots,
            about=self.about,
            follows_effect=self.has_acted,
            **fields,
        )

    def forget_talk(self) -> None:
        """A new visitor must not answer, or hear again, what was said to the last."""
        self.question = self.lapsed = None
        self.conversation.forget_talk()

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

    def listen(self) -> None:
        """Log `action_listen`, if the last command broke off before it."""
        if not self.tracker.paused and not self.tracker.is_listening():
            self.tracker.apply(ActionRun(LISTEN))

    def log_message(self, message: UserSaid) -> None:
        """Record a message with the turn's channel and metadata."""
        channel, metadata = self.options.channel, self.options.metadata
        if channel or metadata:
            message = message._replace(channel=channel, metadata=detached(dict(metadata or {})))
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
        """Say a response, if it has a variation that fits."""
        if reply := self.render(response, values):
            self.reply(reply)

    def render(self, response: str, values: Mapping[str, Any] | None) -> Reply | None:
        """A response, filled in from `values` and the slots."""
        slots = {**self.tracker.slots, **values} if values else self.tracker.slots
        return self.responses.render(response, slots, self.options.channel)

    def context(self, candidates: dict[str, Any], pending: Iterable[Event] = ()) -> Context:
        """The conversation for an action to read, as if `pending` had been logged too."""
        tracker, conversation = self.tracker, self.conversation
        said = self.replies or conversation.last_replies.get(self.elapsed, [None])
        candidates = detached(candidates)
        return Context(
            sender=self.sender,
            parse=tracker.message.parse,
            slots=tracker.slot_values() | candidates,
            candidates=candidates,
            now=tracker.time,
            form=tracker.form.name if tracker.form else None,
            previous_action=tracker.previous,
            channel=self.options.channel,
            metadata=self.options.metadata,
            paused=tracker.paused,
            events=(*tracker.log, *[(tracker.time, event) for event in pending]),
            reminders=self.reminders.pending(self.sender, self.elapsed),
            state=self.state,
            text=tracker.message.text,
            last_reply=said[-1],
            focus=detached(conversation.focus.get(self.elapsed, {})),
            tasks=self.tasks.latest,
            ended_task=self.ended_task,
            is_clock_trusted=self.clock.is_trusted(),
            session_metadata=detached(tracker.session_metadata),
        )
