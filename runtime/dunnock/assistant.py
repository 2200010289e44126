"""A trained assistant: text or a parse goes in, replies and effects come out.

To follow a turn, read `respond` and `_take_turn` here, then `dialogue/turn.py`, and then
`dialogue/execution.py`.
"""

import logging
import time
import weakref
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, Literal

from dunnock.bundle.archive import Bundle
from dunnock.clock import Clock
from dunnock.dialogue.actions.api import DEFAULT_ACTION_SECONDS, ActionFunction
from dunnock.dialogue.commands import Command, Role, RoleReader, is_agreement
from dunnock.dialogue.conversations import MAX_CONVERSATIONS
from dunnock.dialogue.events import CancelReminders, Event, UserSaid
from dunnock.dialogue.flows.builtin import apply_events
from dunnock.dialogue.messages import (
    external_message,
    has_known_intents,
    is_intent,
    read_intent_message,
)
from dunnock.dialogue.open_turn import TurnLog, TurnOptions
from dunnock.dialogue.reminders import Reminders
from dunnock.dialogue.tasks import Tasks
from dunnock.dialogue.turn import take_turn
from dunnock.errors import DunnockError
from dunnock.hosting.announcements import Announcement
from dunnock.hosting.controls import Controls
from dunnock.hosting.host import Host
from dunnock.hosting.locating import installation_at, locate
from dunnock.hosting.rejected import RejectedRecord
from dunnock.hosting.version import Additions, Shared, Version
from dunnock.records import FALLBACK_INTENT, EffectHandler, Parse, TaskState, Turn
from dunnock.schema.domain import UNMARKED
from dunnock.state import State, StateError

if TYPE_CHECKING:
    from dunnock.dialogue.explanation import Explanation

DEFAULT_SENDER = "default"
_log = logging.getLogger(__name__)


class Assistant(Controls):
    """Holds any number of conversations, told apart by `sender`.

    Any thread may call any method. One sender's turns run one at a time.
    """

    def __init__(
        self,
        bundle: Bundle,
        folder: Path | None = None,
        *,
        actions: Mapping[str, ActionFunction] | None = None,
        on_effect: EffectHandler | None = None,
        action_endpoint: str | None = None,
        action_seconds: float = DEFAULT_ACTION_SECONDS,
        state: str | Path | None = None,
        clock: Callable[[], float] | None = None,
        random: Random | None = None,
        max_conversations: int = MAX_CONVERSATIONS,
        idle_seconds: float | None = None,
        rejected_kib: int = 0,
        rehearsal: bool | Literal["effects"] = False,
        simulate: bool = False,
    ) -> None:
        """`actions` add to and replace those of `folder`; `action_endpoint` serves the rest.

        `state` is a folder in which timers and lists survive a restart. With `rejected_kib`, it
        also keeps that much of the sentences that were not understood.

        `clock` gives seconds since 1970. Without it, sessions and reminders go by the monotonic
        clock, so that setting the system's time does not disturb them.

        In a `rehearsal`, custom actions and effect handlers are loaded but never called.
        With `"effects"`, the actions do run.
        With `simulate` and no effect handler, the project's `setup_simulation` is called.
        """
        store = State(state)
        time_of_day = Clock(clock or time.time, clock or time.monotonic, store)
        shared = Shared(
            actions=dict(actions or {}),
            action_endpoint=action_endpoint,
            action_seconds=action_seconds,
            idle_seconds=idle_seconds,
            runs_actions=not rehearsal or rehearsal == "effects",
            runs_handlers=not rehearsal,
            may_simulate=simulate and not on_effect,
            clock=time_of_day,
            random=random or Random(),
            state=store,
            reminders=Reminders(store, time_of_day),
            tasks=Tasks(),
            additions=Additions(),
            rejected=RejectedRecord(store.folder, rejected_kib) if rejected_kib else None,
        )
        self._host = Host(Version(bundle, folder, shared), max_conversations, _ProjectView)
        if on_effect:
            self.add_effect_handler(on_effect)

    @classmethod
    def load(cls, name_or_path: str | Path, **options: Any) -> "Assistant":
        """Open `"home"`, `"mall"`, a trained project folder, an installed one or a bundle file.

        The options are those of the constructor. Raises a DunnockError that names the cause.
        """
        if not (installation := installation_at(name_or_path)):
            path, folder = locate(name_or_path)
            return cls(Bundle.open(path), folder, **options)
        current, *previous = installation.candidates()
        try:
            assistant = cls.load(current, **options)
        except DunnockError as error:
            if not previous or isinstance(error, StateError):
                raise
            _log.error("%s\nStarting with the previous release instead.", error)
            assistant = cls.load(previous[0], **options)
        assistant._host.installation = installation
        return assistant

    def parse(self, text: str, *, spoken: bool = False) -> Parse:
        """What a text means. Unless it was `spoken`, it may name its intent, as in `/greet`."""
        if not spoken and "/" in text and (stated := read_intent_message(self.domain, text)):
            return stated
        return self._version.parse(text)

    def respond(
        self,
        message: str | Parse,
        sender: str = DEFAULT_SENDER,
        *,
        spoken: bool = False,
        channel: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        overheard: bool = False,
        delivers_effects: bool = True,
    ) -> Turn:
        """Take one turn. `channel` selects responses; `metadata` is passed on to actions.

        Talk that was only `overheard` is ignored unless it is a clear command. Unless the caller
        `delivers_effects` to the robot, or there is a handler, every effect but a stop is refused.
        """
        parse = message if isinstance(message, Parse) else self.parse(message, spoken=spoken)
        options = TurnOptions(channel, metadata, overheard, delivers_effects)
        return self._take_turn(UserSaid(parse), sender, options)

    def _take_turn(self, message: UserSaid, sender: str, options: TurnOptions) -> Turn:
        """Wait for the sender's earlier turns or, if the message is urgent, end them."""
        host = self._host
        conversation = host.conversations.check_out(sender, self.clock.elapsed())
        try:
            # Read before any wait, so that a stop which comes meanwhile cancels this turn.
            interruptions = conversation.interruptions
            # With no turn to overtake, a stop takes the usual way through the project's rules.
            can_overtake = conversation.open_turns > 1 and not message.external
            if can_overtake and self.is_urgent(message.parse):
                options = options._replace(is_urgent=True)
            if options.is_urgent:
                conversation.overtake()
            else:
                host.conversations.give_way()  # to an update that waits to swap the project
            with conversation.lock:
                version, rejected_log = host.version, host.shared.rejected
                turn = version.open_turn(conversation, options)
                if message.external:  # A timer or an event is never dropped.
                    return take_turn(turn, message)
                if not options.is_urgent:
                    # After `close` nobody is left to stop the robot, so the turn must do nothing.
                    # No count is ever -1, which makes it interrupted from the start.
                    turn.interruptions = -1 if host.is_closed else interruptions
                if host.is_updated and not has_known_intents(version.domain, message.parse):
                    message = UserSaid(version.parse(message.parse.text))  # parsed too early
                # A bare name or number that answers a question has no intent, but is not logged.
                is_answer = rejected_log and conversation.awaits_answer(turn.elapsed)
                taken = take_turn(turn, message)
                if rejected_log and not is_answer:
                    rejected_log.note(taken.parse)
                return taken
        finally:
            host.conversations.check_in(conversation)

    def explain(
        self,
        message: str | Parse,
        sender: str = DEFAULT_SENDER,
        *,
        spoken: bool = False,
        **options: Any,
    ) -> "Explanation":
        """Take a real turn, with the options of `respond`, and tell how each action was chosen."""
        from dunnock.dialogue.explanation import explained

        parse = message if isinstance(message, Parse) else self.parse(message, spoken=spoken)
        log = TurnLog([], [])
        turn = self._take_turn(UserSaid(parse), sender, TurnOptions(log=log, **options))
        return explained(turn, log)

    def trigger(
        self,
        intent: str,
        entities: Mapping[str, Any] | None = None,
        sender: str = DEFAULT_SENDER,
        *,
        channel: str | None = None,
        delivers_effects: bool = True,
    ) -> Turn:
        """Take a turn for something that no one said: a person walks up, the robot arrives."""
        domain, ended = self._host.version.domain, None
        if not is_intent(domain, intent):
            raise DunnockError(f"The domain has no intent {intent!r}.")
        for name, marks in domain.effect_marks.items():
            if intent in (marks.done, marks.failed):
                outcome = TaskState.DONE if intent == marks.done else TaskState.FAILED
                ended = self._host.shared.tasks.end(name, outcome) or ended
        options = TurnOptions(channel, delivers_effects=delivers_effects, ended_task=ended)
        return self._take_turn(external_message(domain, intent, entities), sender, options)

    def end_task(
        self,
        name: str,
        *,
        failed: bool = False,
        entities: Mapping[str, Any] | None = None,
        delivers_effects: bool = True,
    ) -> tuple[str, Turn] | None:
        """Report that a running task is over. Gives its owner, and the turn that tells them.

        None if it was not running, or the domain names no intent for that end.
        """
        domain, tasks = self._host.version.domain, self._host.shared.tasks
        marks = domain.effect_marks.get(name, UNMARKED)
        if not marks.task and name not in tasks.latest:
            raise DunnockError(f"The domain marks no effect {name!r:.80} as a task.")
        task = tasks.end(name, TaskState.FAILED if failed else TaskState.DONE)
        if task is None or (intent := marks.failed if failed else marks.done) is None:
            return None
        options = TurnOptions(delivers_effects=delivers_effects, ended_task=task)
        message = external_message(domain, intent, entities)
        return task.owner, self._take_turn(message, task.owner, options)

    def interrupt(
        self,
        message: Parse | str = "stop",
        sender: str = DEFAULT_SENDER,
        *,
        delivers_effects: bool = True,
    ) -> Turn:
        """Handle a parse, or the intent of this name, ahead of everything else.

        The sender's running turn and those waiting behind it end at once with no further effect,
        and the open form and question are dropped. If no rule or story then answers the message,
        or a stop or a named intent leads to no effect, it causes the effect `stop`.
        A parse that is negated or doubted, such as "don't stop", takes an ordinary turn instead.
        """
        domain = self._host.version.domain
        said = (
            UserSaid(message) if isinstance(message, Parse) else external_message(domain, message)
        )
        is_command = self._first_command(said).reason is None
        options = TurnOptions(delivers_effects=delivers_effects, is_urgent=is_command)
        return self._take_turn(said, sender, options)

    def fire_reminders(
        self, sender: str | None = None, *, delivers_effects: bool = True, until_heard: bool = False
    ) -> list[tuple[str, Turn]]:
        """Take a turn for each due reminder, of one sender or of all. Gives sender and turn.

        With `until_heard`, the replies also wait in `announcements` until they are marked as heard.
        """
        host, reminders, fired = self._host, self._host.shared.reminders, []
        due = reminders.take_due(self.clock.elapsed(), sender)
        try:
            for _, owner, reminder, *_ in due:
                # An update that has only just come may have taken an intent away.
                if host.is_closed or not is_intent(host.version.domain, intent := reminder.intent):
                    continue
                entities = reminder.entities
                turn = self.trigger(intent, entities, owner, delivers_effects=delivers_effects)
                fired.append((owner, turn))
                if until_heard and not host.is_closed:
                    self.announcements.add(
                        Announcement(owner, intent, reply, reminder.keep) for reply in turn.replies
                    )
        finally:
            if not host.is_closed:  # Otherwise they stay on the disk, for the next run.
                reminders.finish(due)
        return fired

    def due_senders(self) -> list[str]:
        """The senders for whom `fire_reminders` has work."""
        return self._host.shared.reminders.due_senders(self.clock.elapsed())

    def seconds_until_reminder(self) -> float | None:
        """How long until `fire_reminders` has work. None if no reminder is set."""
        due = self._host.shared.reminders.next_due()
        return None if due is None else max(due - self.clock.elapsed(), 0.0)

    def is_urgent(self, parse: Parse) -> bool:
        """Whether a message opens with a stop or an urgent intent, and so overtakes others."""
        return self._reader.is_urgent(self._first_command(UserSaid(parse)))

    def understands(self, parse: Parse, sender: str = DEFAULT_SENDER) -> bool:
        """Whether a message names a command, or is a stock answer such as "nope" or "pardon"."""
        first = self._first_command(UserSaid(parse))
        if first.intent != FALLBACK_INTENT or first.role in (Role.STOP, Role.REPEAT):
            return True
        is_answer = first.role is not Role.REQUEST or is_agreement(first.kinds)
        return is_answer and self.awaits_answer(sender)

    def _first_command(self, message: UserSaid) -> Command:
        return self._reader.read(message, self.moving)[0]

    @property
    def _reader(self) -> RoleReader:
        """The serving version's, since a retired version's code may still call `interrupt`."""
        return self._host.version.policies.reader

    def awaits_answer(self, sender: str = DEFAULT_SENDER) -> bool:
        """Whether the last turn left a question open."""
        conversation = self._host.conversations.find(sender)
        return conversation is not None and conversation.awaits_answer(self.clock.elapsed())

    def expected_entities(self, sender: str = DEFAULT_SENDER) -> tuple[str, ...]:
        """The entities that would answer the open question."""
        if (conversation := self._host.conversations.find(sender)) is None:
            return ()
        question, tracker, version = conversation.question, conversation.tracker, self._host.version
        if question and (entity := question.entity()):
            return (entity.entity,)
        is_current = tracker.domain is version.domain  # not so for an instant after an update
        return version.mappings.expected_entities(tracker) if is_current else ()

    def end_conversation(self, sender: str = DEFAULT_SENDER) -> None:
        """Forget a sender altogether: slots, history and reminders."""
        if conversation := self._host.conversations.forget(sender):
            conversation.interrupt()
        self._host.shared.reminders.cancel(sender, CancelReminders())
        self.announcements.forget(sender)

    def apply_events(
        self, events: Iterable[Event], sender: str = DEFAULT_SENDER, *, replace: bool = False
    ) -> None:
        """Log events, such as `SetSlot`, without running an action: all of them, or none.

        With `replace`, the conversation starts afresh first.
        """
        events, conversations = list(events), self._host.conversations
        conversation = conversations.check_out(sender, self.clock.elapsed())
        try:
            conversations.give_way()
            with conversation.lock:
                turn = self._host.version.open_turn(conversation, TurnOptions())
                apply_events(turn, events, replace)
        finally:
            conversations.check_in(conversation)

    def tracker(self, sender: str = DEFAULT_SENDER) -> dict[str, Any] | None:
        """A conversation's slots and latest events in Rasa's JSON shape, if there is one."""
        from dunnock.dialogue.actions.wire import tracker_json

        if (conversation := self._host.conversations.find(sender)) is None:
            return None
        with conversation.lock:
            turn = self._host.version.open_turn(conversation, TurnOptions())
            return tracker_json(turn.context({}), turn.domain)


class _ProjectView(Assistant):
    """The assistant as one version's own code sees it.

    Its turns go to whichever version is serving. But its catalogs and handlers are its own,
    so an update's `setup` can run, and fail, while the old version is still serving.
    """

    def __init__(self, host: Host, version: Version) -> None:
        # The project's modules hold on to this view, and must keep neither alive.
        self._host, self._find_version = weakref.proxy(host), weakref.ref(version)

    @property
    def _version(self) -> Version:
        if (version := self._find_version()) is None:
            raise DunnockError("This version of the assistant is no longer in use.")
        return version

    @property
    def _additions(self) -> Additions:
        return self._version.additions

    def reload(self, name_or_path: str | Path | None = None) -> None:
        raise DunnockError("A project's code cannot replace itself. Use: dunnock update")

    def follow_updates(self) -> bool:
        return False
