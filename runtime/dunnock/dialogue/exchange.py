"""One turn in progress: what has been run, said and done, and the means to do more."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from dunnock.dialogue.actions import Context, Output, Refused, Say
from dunnock.dialogue.conversations import Conversation
from dunnock.dialogue.custom import CustomActions
from dunnock.dialogue.events import (
    ActionRun,
    CancelReminders,
    Event,
    Remind,
    SetLoop,
    SetSlot,
    Signal,
)
from dunnock.dialogue.mappings import Mappings
from dunnock.dialogue.messages import is_intent
from dunnock.dialogue.policies import Policies, Prediction
from dunnock.dialogue.reminders import MAX_REMINDERS_PER_SENDER, Reminders
from dunnock.dialogue.responses import Responses
from dunnock.dialogue.story_texts import is_loose_reading
from dunnock.dialogue.tracker import detached
from dunnock.dialogue.workers import Abandoned
from dunnock.logs import quoted
from dunnock.records import Effect, Reply
from dunnock.state import State

VALIDATE_SLOT_MAPPINGS = "action_validate_slot_mappings"
_log = logging.getLogger(__name__)


class Skills(NamedTuple):
    """The parts that all conversations share."""

    policies: Policies
    mappings: Mappings
    responses: Responses
    custom: CustomActions
    reminders: Reminders
    state: State
    custom_names: frozenset[str]
    """The actions that the domain lists, apart from responses and forms."""


class NotUnderstood(Refused):
    """A rejected message was about to cause an effect."""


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
        self.may_cause_effects = True
        self.may_call_server = True
        """An action server changes the world by itself, without returning an effect."""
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

    def begin_command(self) -> None:
        """Go on to another command of the same turn."""
        self.began = Counts(len(self.actions), len(self.replies), len(self.effects))
        self.has_failed, self.may_call_server = False, True

    def is_interrupted(self) -> bool:
        """Whether a "stop" has overtaken this turn."""
        return self.conversation.interruptions != self.interruptions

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
        if reply := self._render(response, values):
            self.reply(reply)

    def remark(self, response: str, values: Mapping[str, Any], before_last: bool) -> None:
        """Say a response without logging it, so that actions still find their own words last."""
        if reply := self._render(response, values):
            self.replies.insert(max(len(self.replies) - before_last, 0), reply)

    def withdraw_question(self) -> None:
        """Leave out the question with which the latest command ended."""
        self.conversation.question = None
        if len(self.replies) > self.began.replies:
            self.replies.pop()

    def _render(self, response: str, values: Mapping[str, Any] | None) -> Reply | None:
        slots = {**self.tracker.slots, **values} if values else self.tracker.slots
        return self.skills.responses.render(response, slots, self.channel)

    def context(self, candidates: dict[str, Any], pending: Iterable[Event] = ()) -> Context:
        """The conversation for an action to read, as if `pending` had been logged too."""
        tracker = self.tracker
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
        )

    def call(
        self, name: str, candidates: dict[str, Any] | None = None, pending: Iterable[Event] = ()
    ) -> list[Output]:
        """Run a custom action. Nothing that it returns happens until `commit`."""
        if not self.may_cause_effects and is_loose_reading(self.tracker.message.parse):
            raise NotUnderstood
        if not self.may_call_server and self.skills.custom.is_remote(name):
            raise NotUnderstood
        context = self.context(candidates or {}, pending)
        return self.skills.custom.call(name, context, self.conversation, self.is_interrupted)

    def commit(self, outputs: list[Output]) -> None:
        """Carry out an action's effects. Only if all succeed do its replies and events count."""
        effects = [output for output in outputs if isinstance(output, Effect)]
        if effects and not self.may_cause_effects:
            raise NotUnderstood
        for output in outputs:
            if fault := self.fault(output, show=quoted):
                _log.error("Discarded an output, at '%s': %s.", self.tracker.previous, fault)
                raise Refused
        custom = self.skills.custom
        for effect in effects:
            if self.is_interrupted():
                raise Abandoned
            self.conversation.in_handler_of = custom
            try:
                custom.carry_out(effect)
            finally:
                self.conversation.in_handler_of = None
            self.effects.append(effect)
        said = len(self.replies)
        try:
            self._take(outputs)
        except Refused:  # a reminder could not be saved, so "Timer set." would be untrue
            del self.replies[said:]
            raise

    def _take(self, outputs: list[Output]) -> None:
        for output in outputs:
            if isinstance(output, str | Reply):
                self.reply(Reply(output) if isinstance(output, str) else output)
            elif isinstance(output, Say):
                if reply := self._render(output.response, output.values):
                    self.reply(_merged(reply, output.extra) if output.extra else reply)
            elif not isinstance(output, Effect):
                self.apply(output)

    def fault(self, output: Output, show: Callable[[str], str] = repr) -> str | None:
        """Why an output cannot be acted on, if it cannot.

        `show` writes what is not from the domain, which an action may have made from speech.
        """
        if isinstance(output, Effect) and output in self.settled_effects:
            return f"it would repeat the effect {show(output.name)}, so the dialogue is in a loop"
        if isinstance(output, Say) and output.response not in self.skills.responses:
            return f"the domain has no response {show(output.response)}"
        if isinstance(output, SetLoop) and output.form and output.form not in self.domain.forms:
            return f"the domain has no form {show(output.form)}"
        if isinstance(output, Remind):
            if not is_intent(self.domain, output.intent):
                return f"the domain has no intent {show(output.intent)} for its reminder"
            if not isinstance(output.seconds, int | float) or not math.isfinite(output.seconds):
                return f"a reminder needs a number of seconds, not {show(str(output.seconds))}"
            if self.skills.reminders.count(self.conversation.sender) >= MAX_REMINDERS_PER_SENDER:
                return f"the conversation already has {MAX_REMINDERS_PER_SENDER} reminders"
        return None

    def apply(self, event: Event) -> None:
        """Log an event and act on it."""
        sender, reminders = self.conversation.sender, self.skills.reminders
        if isinstance(event, SetSlot) and event.name not in self.tracker.slots:
            _log.warning("Ignored a value for %s, which is not a slot.", quoted(event.name))
        elif isinstance(event, Remind):
            reminders.add(sender, event, self.elapsed)
        elif isinstance(event, CancelReminders):
            reminders.cancel(sender, event)
        elif event is Signal.RESTART:
            reminders.cancel(sender, CancelReminders())
        self.tracker.apply(event)

    def extract_slots(self) -> list[Output]:
        """What the mappings, custom ones included, make of the last message."""
        outputs: list[Output] = []
        called = set()
        for found in self.skills.mappings.fill(self.tracker):
            if isinstance(found, SetSlot):
                outputs.append(found)
            elif found not in called:
                called.add(found)
                outputs += _slots_and_replies(self.call(found))
        if VALIDATE_SLOT_MAPPINGS in self.skills.custom_names:
            filled = [output for output in outputs if isinstance(output, SetSlot)]
            outputs += _slots_and_replies(self.call(VALIDATE_SLOT_MAPPINGS, dict(filled), filled))
        return outputs


def _slots_and_replies(outputs: list[Output]) -> list[Output]:
    return [output for output in outputs if isinstance(output, SetSlot | Say | Reply | str)]


def _merged(reply: Reply, extra: Reply) -> Reply:
    return Reply(
        extra.text or reply.text,
        reply.buttons + extra.buttons,
        extra.image or reply.image,
        extra.attachment or reply.attachment,
        extra.custom or reply.custom,
    )
