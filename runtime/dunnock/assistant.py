"""A trained assistant: text or a parse goes in, replies and effects come out."""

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
from dunnock.dialogue.commands import Role, is_agreement
from dunnock.dialogue.events import CancelReminders, Event, UserSaid
from dunnock.dialogue.messages import external_parse, read_intent_message
from dunnock.dialogue.policies.ensemble import Policies, Prediction
from dunnock.dialogue.reminders import Reminders
from dunnock.dialogue.tasks import Tasks
from dunnock.dialogue.tracking.conversations import MAX_CONVERSATIONS
from dunnock.errors import DunnockError
from dunnock.hosting.announcements import Announcements
from dunnock.hosting.host import Host
from dunnock.hosting.locating import installation_at, locate
from dunnock.hosting.version import Loaded, Setting
from dunnock.language.words import Words
from dunnock.records import FALLBACK_INTENT, EffectHandler, Parse, Task, Turn
from dunnock.state import State, StateError

if TYPE_CHECKING:
    from dunnock.dialogue.explanation import Explanation
    from dunnock.hosting.rejected import RejectedRecord
    from dunnock.nlu.entities.catalogs import Catalogs
    from dunnock.project.catalog_values import Values
    from dunnock.schema.domain import Domain

DEFAULT_SENDER = "default"
_log = logging.getLogger(__name__)


class Assistant:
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
        setting = Setting(
            actions=dict(actions or {}),
            action_endpoint=action_endpoint,
            action_seconds=action_seconds,
            idle_seconds=idle_seconds,
            is_rehearsal=bool(rehearsal),
            runs_actions=not rehearsal or rehearsal == "effects",
            may_simulate=simulate and not on_effect,
            last_handlers=[],
            clock=time_of_day,
            random=random or Random(),
            state=store,
            reminders=Reminders(store, time_of_day),
            tasks=Tasks(),
            rejected=_rejected_record(store, rejected_kib),
        )
        loaded = Loaded(bundle, folder, setting)
        self._host = Host(loaded, max_conversations, _ProjectView)
        loaded.set_up(_ProjectView(self._host, loaded))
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

    @property
    def state(self) -> State:
        return self._loaded.setting.state

    @property
    def clock(self) -> Clock:
        return self._loaded.setting.clock

    @property
    def announcements(self) -> Announcements:
        """The replies of reminders that were fired `until_heard`."""
        return self._host.announcements

    @property
    def has_effect_handler(self) -> bool:
        return bool(self._loaded.skills.custom.handlers)

    @property
    def is_rehearsal(self) -> bool:
        return self._loaded.setting.is_rehearsal

    @property
    def moving(self) -> bool:
        """True while a task runs, or while you set it. A stop then needs no wake word."""
        return self._host.tasks.is_moving

    @moving.setter
    def moving(self, is_moving: bool) -> None:
        self._host.tasks.set_moving(is_moving)

    @property
    def tasks(self) -> tuple[Task, ...]:
        """The latest task of each name, whether or not it still runs."""
        return tuple(self._host.tasks.latest.values())

    # An update replaces each of these, so ask again instead of keeping one.
    @property
    def bundle(self) -> Bundle:
        return self._loaded.bundle

    @property
    def folder(self) -> Path | None:
        return self._loaded.folder

    @property
    def domain(self) -> "Domain":
        return self._loaded.domain

    @property
    def policies(self) -> Policies:
        return self._loaded.policies

    @property
    def catalogs(self) -> "Catalogs":
        return self._loaded.catalogs

    @property
    def words(self) -> Words:
        """The language's words for yes, no, stop and the like."""
        return self.policies.reader.words

    @property
    def hears_calls(self) -> bool:
        """Whether the domain has an urgent intent, for which a moving robot listens."""
        return bool(self.policies.reader.urgent_intents)

    def find_call(self, parse: Parse) -> Parse | None:
        """In talk that a moving robot overhears, the urgent command to `interrupt` with."""
        return self.policies.reader.find_call(parse)

    def _warn_of_find_alarm(self, _: object) -> None:
        _log.warning("`find_alarm` has no effect. Mark those intents `urgent` in the domain.")

    # Without this, a robot would silently stop hearing cries for help.
    find_alarm = property(fset=_warn_of_find_alarm)

    def is_urgent(self, parse: Parse) -> bool:
        """Whether a message opens with a stop or an urgent intent, and so overtakes others."""
        return self.policies.reader.is_urgent(self._loaded.commands(UserSaid(parse))[0])

    def understands(self, parse: Parse, sender: str = DEFAULT_SENDER) -> bool:
        """Whether a message names a command, or is a stock answer such as "nope" or "pardon"."""
        first = self._loaded.commands(UserSaid(parse))[0]
        if first.intent != FALLBACK_INTENT or first.role in (Role.STOP, Role.REPEAT):
            return True
        is_answer = first.role is not Role.REQUEST or is_agreement(first.kinds)
        return is_answer and self.awaits_answer(sender)

    def reload(self, name_or_path: str | Path | None = None) -> None:
        """Switch between turns to another assistant, or to what is now where this one came from.

        Conversations, reminders, your effect handlers and the values that you set all stay.
        Raises a DunnockError, and serves on unchanged, if the new one cannot take over.
        """
        from dunnock.hosting.reloading import switch

        switch(self._host, name_or_path)

    def follow_updates(self) -> bool:
        """From now on, `reload` whenever `dunnock update` changes the folder that was loaded.

        False, and nothing is done, if that was no installed assistant.
        """
        if installation := self._host.installation:
            from dunnock.hosting.reloading import follow

            follow(self._host, installation)
        return installation is not None

    def close(self, *, stops: bool = True) -> None:
        """Call this before the program ends, after which no one could ask the robot to stop.

        It ends the running turns, causes the effect `stop` and calls the project's `teardown`.
        Without `stops`, that effect is only for a robot that is `moving` or a handler that blocks.
        """
        self._host.close(stops)

    def halt(self) -> None:
        """Give the handlers the effect `stop`, outside any conversation."""
        self._host.halt()

    @property
    def has_own_actions(self) -> bool:
        """Whether its folder defines any custom action."""
        return bool(self._loaded.code.action_names)

    def missing_actions(self) -> tuple[str, ...]:
        """The domain's custom actions that have neither a function nor a server."""
        return self._loaded.missing_actions

    def parse(self, text: str, *, spoken: bool = False) -> Parse:
        """What a text means. Unless it was `spoken`, it may name its intent, as in `/greet`."""
        if not spoken and "/" in text and (stated := read_intent_message(self.domain, text)):
            return stated
        return self._loaded.parse(text)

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
        return self._host.take_turn(
            self._said(message, spoken),
            sender,
            channel,
            metadata,
            overheard=overheard,
            delivers_effects=delivers_effects,
        )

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

        noted: list[tuple[Prediction, float]] = []
        logged: list[Event] = []
        said = self._said(message, spoken)
        turn = self._host.take_turn(said, sender, noted=noted, logged=logged, **options)
        return explained(turn, noted, logged)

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
        options = {"channel": channel, "delivers_effects": delivers_effects}
        return self._host.trigger(intent, entities, sender, **options)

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
        return self._host.end_task(name, failed, entities, delivers_effects=delivers_effects)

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
        """
        if isinstance(message, Parse):
            said = UserSaid(message)
        else:
            said = UserSaid(external_parse(self._host.loaded.domain, message, None), external=True)
        is_command = self._host.loaded.commands(said)[0].reason is None
        return self._host.take_turn(
            said, sender, is_urgent=is_command, delivers_effects=delivers_effects
        )

    def fire_reminders(
        self, sender: str | None = None, *, delivers_effects: bool = True, until_heard: bool = False
    ) -> list[tuple[str, Turn]]:
        """Take a turn for each due reminder, of one sender or of all. Gives sender and turn.

        With `until_heard`, the replies also wait in `announcements` until they are marked as heard.
        """
        return self._host.fire_reminders(sender, until_heard, delivers_effects=delivers_effects)

    def due_senders(self) -> list[str]:
        """The senders for whom `fire_reminders` has work."""
        return self._host.reminders.due_senders(self._host.now())

    def seconds_until_reminder(self) -> float | None:
        """How long until `fire_reminders` has work. None if no reminder is set."""
        due = self._host.reminders.next_due()
        return None if due is None else max(due - self._host.now(), 0.0)

    def awaits_answer(self, sender: str = DEFAULT_SENDER) -> bool:
        """Whether the last turn left a question open."""
        conversation = self._host.conversations.find(sender)
        return conversation is not None and conversation.awaits_answer(self._host.now())

    def expected_entities(self, sender: str = DEFAULT_SENDER) -> tuple[str, ...]:
        """The entities that would answer the open question."""
        conversation = self._host.conversations.find(sender)
        return self._host.loaded.expected_entities(conversation) if conversation else ()

    def end_conversation(self, sender: str = DEFAULT_SENDER) -> None:
        """Forget a sender altogether: slots, history and reminders."""
        if conversation := self._host.conversations.forget(sender):
            conversation.interrupt()
        self._host.reminders.cancel(sender, CancelReminders())
        self.announcements.forget(sender)

    def apply_events(
        self, events: Iterable[Event], sender: str = DEFAULT_SENDER, *, replace: bool = False
    ) -> None:
        """Log events, such as `SetSlot`, without running an action: all of them, or none.

        With `replace`, the conversation starts afresh first.
        """
        self._host.apply_events(list(events), sender, replace)

    def tracker(self, sender: str = DEFAULT_SENDER) -> dict[str, Any] | None:
        """A conversation's slots and latest events in Rasa's JSON shape, if there is one."""
        from dunnock.dialogue.tracking.wire import tracker_json

        if (conversation := self._host.conversations.find(sender)) is None:
            return None
        with conversation.lock:
            exchange = self._loaded.exchange(conversation)
            return tracker_json(exchange.context({}), exchange.domain)

    @property
    def conversation_count(self) -> int:
        """How many conversations are held in memory."""
        return len(self._host.conversations)

    def fixed_replies(self) -> tuple[str, ...]:
        """Every wording without a placeholder, for a speech cache."""
        return self._loaded.skills.responses.fixed_texts()

    def add_effect_handler(self, handler: EffectHandler, *, last: bool = False) -> None:
        """Offer each effect to `handler` before the handlers added so far, or after all others."""
        host = self._host
        with host.changing:
            if last:
                host.loaded.setting.last_handlers.append(handler)
            else:
                host.handlers = (handler, *host.handlers)
            host.loaded.use_handlers(host.handlers)

    def set_values(self, entity: str, values: "Values") -> None:
        """Replace the values that an entity can have. Needs no retraining."""
        with self._host.changing:
            self.catalogs.set_values(entity, values)
            self._host.own_entities.add(entity)

    @property
    def _loaded(self) -> Loaded:
        return self._host.loaded

    def _said(self, message: str | Parse, spoken: bool) -> UserSaid:
        return UserSaid(
            message if isinstance(message, Parse) else self.parse(message, spoken=spoken)
        )


def _rejected_record(state: State, kib: int) -> "RejectedRecord | None":
    if not kib:
        return None
    from dunnock.hosting.rejected import RejectedRecord

    return RejectedRecord(state.folder, kib)


class _ProjectView(Assistant):
    """The assistant as one version's own code sees it.

    Its turns go to whichever version is serving. But its catalogs and handlers are its own,
    so an update's `setup` can run, and fail, while the old version is still serving.
    """

    def __init__(self, host: Host, loaded: Loaded) -> None:
        # The project's modules hold on to this view, and must keep neither alive.
        self._host, self._version = weakref.proxy(host), weakref.ref(loaded)

    @property
    def _loaded(self) -> Loaded:
        if (loaded := self._version()) is None:
            raise DunnockError("This version of the assistant is no longer in use.")
        return loaded

    def add_effect_handler(self, handler: EffectHandler, *, last: bool = False) -> None:
        with self._host.changing:
            others = self._loaded.handlers
            self._loaded.handlers = (*others, handler) if last else (handler, *others)
            self._loaded.use_handlers(self._host.handlers)

    def set_values(self, entity: str, values: "Values") -> None:
        with self._host.changing:
            self.catalogs.set_values(entity, values)

    def reload(self, name_or_path: str | Path | None = None) -> None:
        raise DunnockError("A project's code cannot replace itself. Use: dunnock update")

    def follow_updates(self) -> bool:
        return False
