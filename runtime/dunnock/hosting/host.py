"""The part of a running assistant that outlives an update. It gives each turn to a version."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from dunnock.dialogue.actions.api import Refused
from dunnock.dialogue.engine import overtake, stop_handler
from dunnock.dialogue.events import Event, UserSaid
from dunnock.dialogue.messages import external_parse
from dunnock.dialogue.policies.ensemble import Prediction
from dunnock.dialogue.tracking.conversations import Conversations
from dunnock.errors import DunnockError
from dunnock.hosting.announcements import Announcement, Announcements
from dunnock.hosting.installation import Installation
from dunnock.hosting.version import Loaded
from dunnock.records import STOP_EFFECT, Effect, EffectHandler, Task, TaskState, Turn
from dunnock.schema.domain import UNMARKED

_CLOSING_SECONDS = 2.0
"""How long a handler that was told to stop may take to return before its port is closed."""


class Host:
    """The conversations, what the robot's own code has set, and the version that serves them."""

    def __init__(
        self, loaded: Loaded, max_conversations: int, view_of: Callable[["Host", Loaded], object]
    ) -> None:
        """`view_of` gives the assistant that a version's `setup` functions get."""
        self.loaded, self.view_of = loaded, view_of
        self.reminders, self.now = loaded.setting.reminders, loaded.setting.clock.elapsed
        self.tasks = loaded.setting.tasks
        self.announcements = Announcements(loaded.setting.state)
        self.reminders.restore()
        self.reminders.keep_only(loaded.has_intent)
        self.conversations = Conversations(
            loaded.policies.new_tracker,
            self.reminders.count,
            max_conversations,
            loaded.idle_seconds,
        )
        self.source: str | Path = loaded.folder or loaded.bundle.name
        self.installation: Installation | None = None
        self.handlers: tuple[EffectHandler, ...] = ()
        self.own_entities: set[str] = set()
        """Those whose values the robot's code, not the project's, has set."""
        self.is_following = self.is_closed = False
        self.changing = threading.RLock()
        """Held to change the handlers, the values or the version."""
        self.switching = threading.Lock()
        """Held for the whole of an update."""
        self._closing = threading.Lock()

    def take_turn(
        self,
        message: UserSaid,
        sender: str,
        channel: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        *,
        is_urgent: bool = False,
        ended_task: Task | None = None,
        overheard: bool = False,
        delivers_effects: bool = True,
        noted: list[tuple[Prediction, float]] | None = None,
        logged: list[Event] | None = None,
    ) -> Turn:
        """Wait for the sender's earlier turns or, if it is urgent, end them."""
        conversation = self.conversations.check_out(sender, self.now())
        try:
            # Read before any wait, so that a stop which comes meanwhile cancels this turn.
            interruptions = conversation.interruptions
            # With no turn to overtake, a stop takes the usual way through the project's rules.
            if conversation.users > 1 and not message.external:
                is_urgent |= self.loaded.policies.reader.is_urgent(self.loaded.commands(message)[0])
            if is_urgent:
                overtake(conversation)
            else:
                self.conversations.give_way()
            with conversation.lock:
                loaded = self.loaded
                exchange = loaded.exchange(conversation, channel, metadata)
                exchange.predictions, exchange.delivers_effects = noted, delivers_effects
                exchange.ended_task, exchange.tracker.copy_to = ended_task, logged
                if not (is_urgent or message.external):  # a timer or a stop is never dropped
                    # Nothing may set the robot going once nobody is left to stop it.
                    exchange.interruptions = -1 if self.is_closed else interruptions
                commands = loaded.commands(message := loaded.admit(message))
                if overheard:
                    commands = [command._replace(is_overheard=True) for command in commands]
                return loaded.take_turn(exchange, message.parse, commands, is_urgent)
        finally:
            self.conversations.check_in(conversation)

    def trigger(
        self, intent: str, entities: Mapping[str, Any] | None, sender: str, **options: Any
    ) -> Turn:
        if not self.loaded.has_intent(intent):
            raise DunnockError(f"The domain has no intent {intent!r}.")
        ended = None
        for name, marks in self.loaded.domain.effect_marks.items():
            if intent in (marks.done, marks.failed):
                state = TaskState.DONE if intent == marks.done else TaskState.FAILED
                ended = self.tasks.end(name, state) or ended
        return self._report(intent, entities, sender, ended_task=ended, **options)

    def _report(
        self, intent: str, entities: Mapping[str, Any] | None, sender: str, **options: Any
    ) -> Turn:
        event = UserSaid(external_parse(self.loaded.domain, intent, entities), external=True)
        return self.take_turn(event, sender, **options)

    def end_task(
        self, name: str, failed: bool, entities: Mapping[str, Any] | None, **options: Any
    ) -> tuple[str, Turn] | None:
        domain = self.loaded.domain
        marks = domain.effect_marks.get(name, UNMARKED)
        if not marks.task and name not in self.tasks.latest:
            raise DunnockError(f"The domain marks no effect {name!r:.80} as a task.")
        task = self.tasks.end(name, TaskState.FAILED if failed else TaskState.DONE)
        if task is None or (intent := marks.failed if failed else marks.done) is None:
            return None
        return task.owner, self._report(intent, entities, task.owner, ended_task=task, **options)

    def fire_reminders(
        self, sender: str | None, until_heard: bool, **options: Any
    ) -> list[tuple[str, Turn]]:
        """Reminders that meet the assistant's closing stay on the disk, for the next run."""
        fired = []
        due = self.reminders.take_due(self.now(), sender)
        try:
            for _, owner, reminder, *_ in due:
                # An update that has only just come may have taken an intent away.
                if self.is_closed or not self.loaded.has_intent(intent := reminder.intent):
                    continue
                turn = self.trigger(intent, reminder.entities, owner, **options)
                fired.append((owner, turn))
                if until_heard and not self.is_closed:
                    self.announcements.add(
                        Announcement(owner, intent, reply, reminder.keep) for reply in turn.replies
                    )
        finally:
            if not self.is_closed:
                self.reminders.finish(due)
        return fired

    def apply_events(self, events: list[Event], sender: str, replace: bool) -> None:
        conversation = self.conversations.check_out(sender, self.now())
        try:
            self.conversations.give_way()
            with conversation.lock:
                self.loaded.apply_events(conversation, events, replace)
        finally:
            self.conversations.check_in(conversation)

    def close(self, stops: bool) -> None:
        """End the turns, stop the robot and tear the project's code down, once."""
        with self._closing:
            with self.changing:
                was_closed, self.is_closed = self.is_closed, True
            if was_closed:
                return
            for conversation in self.conversations.all():
                conversation.interrupt()
                stop_handler(conversation)
            # Afterwards, in case a handler set something going as it returned.
            self.conversations.wait_for_turns(_CLOSING_SECONDS)
            if stops or self.tasks.is_moving:
                self.halt()
                self.tasks.set_moving(False)
            self.loaded.tear_down()

    def halt(self) -> None:
        with suppress(Refused):
            self.loaded.skills.custom.carry_out(Effect(STOP_EFFECT))
