"""A trained assistant: text or a parse goes in, replies and effects come out."""

import logging
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from dunnock.bundle.archive import BUNDLE_NAME, Bundle
from dunnock.dialogue.actions import DEFAULT_ACTION_SECONDS, ActionFunction
from dunnock.dialogue.conversations import MAX_CONVERSATIONS, Conversations
from dunnock.dialogue.engine import overtake, renew_session, take_turn
from dunnock.dialogue.events import CancelReminders, Event, Signal, UserSaid
from dunnock.dialogue.messages import external_parse, is_intent, read_intent_message
from dunnock.dialogue.policies import Policies, Prediction
from dunnock.dialogue.reminders import Reminders
from dunnock.errors import BundleError, DunnockError
from dunnock.installation import Installation
from dunnock.loaded import AlarmFinder, Loaded, Setting
from dunnock.records import EffectHandler, Parse, Turn
from dunnock.state import State, StateError

if TYPE_CHECKING:
    from dunnock.dialogue.explanation import Explanation
    from dunnock.nlu.catalogs import Catalogs
    from dunnock.project.catalog_values import Values
    from dunnock.project.domain import Domain

SHIPPED = ("home", "mall")
DEFAULT_SENDER = "default"
_PATIENCE_SECONDS = 60.0
"""How long an update waits for a moment between turns. A hung handler must not block it."""
_log = logging.getLogger(__name__)


def locate(name_or_path: str | Path) -> tuple[Path, Path | None]:
    """An assistant's bundle file, and its project folder unless it is a bundle alone."""
    path = Path(name_or_path)
    if isinstance(name_or_path, str) and name_or_path in SHIPPED:
        import dunnock.assistants

        path = Path(dunnock.assistants.__path__[0], name_or_path)
        if not (path / BUNDLE_NAME).is_file():
            raise BundleError(f"The assistant '{name_or_path}' is not part of this installation.")
    if not path.exists():
        raise BundleError(f"There is no assistant at {path}. Give a project folder or a bundle.")
    if not path.is_dir():
        return path, None
    if installation := Installation.at(path):
        path = installation.candidates()[0]
    if not (path / BUNDLE_NAME).exists():
        raise BundleError(f"{path} has no {BUNDLE_NAME}. Run: dunnock train {name_or_path}")
    return path / BUNDLE_NAME, path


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
        rehearsal: bool = False,
    ) -> None:
        """`actions` add to and replace those of `folder`; `action_endpoint` serves the rest.

        `state` is a folder in which timers and lists survive a restart. With `rejected_kib`, it
        also keeps that much of the sentences that were not understood.

        `clock` gives seconds since 1970. Without it, sessions and reminders go by the monotonic
        clock, so that setting the system's time does not disturb them.

        In a `rehearsal`, custom actions and effect handlers are loaded but never called.
        """
        self._clock, self._elapsed = clock or time.time, clock or time.monotonic
        self.is_rehearsal = rehearsal
        self.state = State(state)
        self._rejected = None
        if rejected_kib:
            from dunnock.rejected import RejectedRecord

            self._rejected = RejectedRecord(self.state.folder, rejected_kib)
        self._reminders = reminders = Reminders(self.state, self._clock, self._elapsed)
        setting = Setting(
            dict(actions or {}), action_endpoint, action_seconds, idle_seconds, rehearsal,
            self._clock, random or Random(), self.state, reminders,
        )  # fmt: skip
        self._loaded = loaded = Loaded(bundle, folder, setting)
        reminders.restore()
        reminders.keep_only(lambda intent: is_intent(loaded.domain, intent))
        self._conversations = Conversations(
            loaded.policies.new_tracker, reminders.count, max_conversations, loaded.idle_seconds
        )
        self._source: str | Path = folder or bundle.name
        self._installation: Installation | None = None
        self._is_following = False
        self._handlers: tuple[EffectHandler, ...] = ()
        self._find_alarm: AlarmFinder | None = None
        self._own_entities: set[str] = set()  # whose values the caller, not the project, has set
        self._changing, self._reloading = threading.RLock(), threading.Lock()
        self._view: Assistant | None = self._set_up(loaded)
        if on_effect:
            self.add_effect_handler(on_effect)

    @classmethod
    def load(cls, name_or_path: str | Path, **options: Any) -> "Assistant":
        """Open `"home"`, `"mall"`, a trained project folder, an installed one or a bundle file.

        The options are those of the constructor. Raises a DunnockError that names the cause.
        """
        if name_or_path in SHIPPED or not (installation := Installation.at(Path(name_or_path))):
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
        assistant._source, assistant._installation = installation.folder, installation
        return assistant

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
    def find_alarm(self) -> AlarmFinder | None:
        """Given talk that a moving robot hears, the parse to interrupt with, if it is urgent."""
        return self._find_alarm or self._loaded.find_alarm

    @find_alarm.setter
    def find_alarm(self, find: AlarmFinder | None) -> None:
        if isinstance(self, _ProjectView):
            self._loaded.find_alarm = find
        else:
            self._find_alarm = find

    def reload(self, name_or_path: str | Path | None = None) -> None:
        """Switch between turns to another assistant, or to what is now where this one came from.

        Conversations, reminders, your effect handlers and the values that you set all stay.
        Raises a DunnockError, and serves on unchanged, if the new one cannot take over.
        """
        from dunnock import switching

        with self._reloading:
            old, (path, folder) = self._loaded, locate(name_or_path or self._source)
            new = Loaded(Bundle.open(path), folder, old.setting)
            new.is_update = True
            # A handler that outlasts the patience must still be reached by a stop.
            new.skills.custom.in_handler = old.skills.custom.in_handler
            switching.check_fit(old, new)
            try:
                view = self._set_up(new)
                new.understanding.parse("warm up")
                switching.carry_values(old, new, self._own_entities)  # slow, so done ahead too
                with self._conversations.between_turns(_PATIENCE_SECONDS), self._changing:
                    switching.carry_values(old, new, self._own_entities)
                    old.code.hand_over(new.code)
                    new.use_handlers(self._handlers)
                    self._conversations.new_tracker = new.policies.new_tracker
                    self._conversations.idle_seconds = new.idle_seconds
                    self._loaded = new
            except BaseException:
                new.code.tear_down()
                raise
            old.code.tear_down()
            self._view = view
            if not self._installation:
                self._source = name_or_path or self._source
            switching.move_on(old, new, self._conversations)

    def follow_updates(self) -> bool:
        """From now on, `reload` whenever `dunnock update` changes the folder that was loaded.

        False, and nothing is done, if that was no installed assistant.
        """
        if self._installation and not self._is_following:
            from dunnock.switching import follow

            self._is_following = True
            follow(self._installation, self.folder, self.reload)
        return self._installation is not None

    @property
    def has_own_actions(self) -> bool:
        """Whether its folder defines any custom action."""
        return bool(self._loaded.code.actions)

    def missing_actions(self) -> tuple[str, ...]:
        """The domain's custom actions that have neither a function nor a server."""
        return self._loaded.missing_actions

    def parse(self, text: str, *, spoken: bool = False) -> Parse:
        """What a text means. Unless it was `spoken`, it may name its intent, as in `/greet`."""
        if not spoken and "/" in text and (stated := read_intent_message(self.domain, text)):
            return stated
        return self._loaded.understanding.parse(text)

    def respond(
        self,
        message: str | Parse,
        sender: str = DEFAULT_SENDER,
        *,
        spoken: bool = False,
        channel: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Turn:
        """Take one turn. `channel` selects responses; `metadata` is passed on to actions."""
        return self._turn(self._said(message, spoken), sender, channel, metadata)

    def explain(
        self,
        message: str | Parse,
        sender: str = DEFAULT_SENDER,
        *,
        spoken: bool = False,
        channel: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> "Explanation":
        """Take a real turn, as `respond` does, and tell how each action was chosen."""
        from dunnock.dialogue.explanation import explained

        noted: list[tuple[Prediction, float]] = []
        turn = self._turn(self._said(message, spoken), sender, channel, metadata, noted=noted)
        return explained(turn, noted)

    def trigger(
        self,
        intent: str,
        entities: Mapping[str, Any] | None = None,
        sender: str = DEFAULT_SENDER,
        *,
        channel: str | None = None,
    ) -> Turn:
        """Take a turn for something that no one said: a person walks up, the robot arrives."""
        if not is_intent(self.domain, intent):
            raise DunnockError(f"The domain has no intent {intent!r}.")
        message = UserSaid(external_parse(self.domain, intent, entities), external=True)
        return self._turn(message, sender, channel)

    def interrupt(self, message: Parse | str = "stop", sender: str = DEFAULT_SENDER) -> Turn:
        """Handle a parse, or the intent of this name, ahead of everything else.

        The sender's running turn and those waiting behind it end at once with no further effect,
        and the open form and question are dropped. If no rule or story then answers the message,
        or a named intent leads to no effect, it causes the effect `stop`.
        """
        if isinstance(message, Parse):
            if not message.frames or message.frames[0].negated:
                return self.respond(message, sender)
            return self._turn(UserSaid(message), sender, is_urgent=True)
        parse = external_parse(self.domain, message, None)
        return self._turn(UserSaid(parse, external=True), sender, is_urgent=True)

    def fire_reminders(self, sender: str | None = None) -> list[tuple[str, Turn]]:
        """Take a turn for each due reminder, of one sender or of all. Gives sender and turn."""
        due = self._reminders.take_due(self._elapsed(), sender)
        try:  # An update that has only just come may have taken an intent away.
            return [
                (entry.sender, self.trigger(reminder.intent, reminder.entities, entry.sender))
                for entry in due
                if is_intent(self.domain, (reminder := entry.reminder).intent)
            ]
        finally:
            self._reminders.finish(due)

    def due_senders(self) -> list[str]:
        """The senders for whom `fire_reminders` has work."""
        return self._reminders.due_senders(self._elapsed())

    def seconds_until_reminder(self) -> float | None:
        """How long until `fire_reminders` has work. None if no reminder is set."""
        due = self._reminders.next_due()
        return None if due is None else max(due - self._elapsed(), 0.0)

    def awaits_answer(self, sender: str = DEFAULT_SENDER) -> bool:
        """Whether the last turn left a question open."""
        conversation = self._conversations.find(sender)
        return conversation is not None and conversation.ended_with_question

    def expected_entities(self, sender: str = DEFAULT_SENDER) -> tuple[str, ...]:
        """The entities that would answer the open question."""
        if (conversation := self._conversations.find(sender)) is None:
            return ()
        question = conversation.question
        if question and (entity := question.entity()):
            return (entity.entity,)
        loaded, tracker = self._loaded, conversation.tracker
        is_current = tracker.domain is loaded.domain  # not so for an instant after an update
        return loaded.skills.mappings.expected_entities(tracker) if is_current else ()

    def end_conversation(self, sender: str = DEFAULT_SENDER) -> None:
        """Forget a sender altogether: slots, history and reminders."""
        if conversation := self._conversations.forget(sender):
            conversation.interrupt()
        self._reminders.cancel(sender, CancelReminders())

    def apply_events(
        self, events: Iterable[Event], sender: str = DEFAULT_SENDER, *, replace: bool = False
    ) -> None:
        """Log events, such as `SetSlot`, without running an action: all of them, or none.

        With `replace`, the conversation starts afresh first.
        """
        events = list(events)
        conversation = self._conversations.check_out(sender, self._elapsed())
        try:
            with conversation.lock:
                exchange = self._loaded.exchange(conversation)
                conversation.tracker.time, exchange.elapsed = self._clock(), self._elapsed()
                if fault := next(filter(None, map(exchange.fault, events)), None):
                    raise DunnockError(f"Cannot apply these events: {fault}.")
                if replace:
                    exchange.apply(Signal.RESTART)
                    conversation.last_message, conversation.ended_with_question = None, False
                renew_session(exchange, plain=True)
                for event in events:
                    exchange.apply(event)
        finally:
            self._conversations.check_in(conversation)

    def tracker(self, sender: str = DEFAULT_SENDER) -> dict[str, Any] | None:
        """A conversation's slots and latest events in Rasa's JSON shape, if there is one."""
        from dunnock.dialogue.wire import tracker_json

        if (conversation := self._conversations.find(sender)) is None:
            return None
        with conversation.lock:
            return tracker_json(self._loaded.exchange(conversation).context({}))

    @property
    def conversation_count(self) -> int:
        """How many conversations are held in memory."""
        return len(self._conversations)

    def fixed_replies(self) -> tuple[str, ...]:
        """Every wording without a placeholder, for a speech cache."""
        return self._loaded.skills.responses.fixed_texts()

    def add_effect_handler(self, handler: EffectHandler) -> None:
        """Offer each effect to `handler` before the handlers added so far."""
        with self._changing:
            self._handlers = (handler, *self._handlers)
            self._loaded.use_handlers(self._handlers)

    def set_values(self, entity: str, values: "Values") -> None:
        """Replace the values that an entity can have. Needs no retraining."""
        with self._changing:
            self.catalogs.set_values(entity, values)
            self._own_entities.add(entity)

    def _set_up(self, loaded: Loaded) -> "Assistant":
        """Run the project's `setup` functions. They can use the result for as long as it lives."""
        view = _ProjectView(self, loaded)
        loaded.code.set_up(weakref.proxy(view))  # the project's modules must not keep it alive
        loaded.first_values = loaded.catalogs.values()
        return view

    def _said(self, message: str | Parse, spoken: bool) -> UserSaid:
        return UserSaid(
            message if isinstance(message, Parse) else self.parse(message, spoken=spoken)
        )

    def _turn(
        self,
        message: UserSaid,
        sender: str,
        channel: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        is_urgent: bool = False,
        noted: list[tuple[Prediction, float]] | None = None,
    ) -> Turn:
        conversation = self._conversations.check_out(sender, self._elapsed(), is_urgent)
        try:
            if is_urgent:
                overtake(self._loaded.skills, conversation)
            interruptions = conversation.interruptions
            with conversation.lock:
                loaded = self._loaded
                exchange = loaded.exchange(conversation, channel, metadata)
                exchange.predictions = noted
                if not (is_urgent or message.external):  # a timer or a stop is never dropped
                    exchange.interruptions = interruptions
                    message = loaded.up_to_date(message) if loaded.is_update else message
                    # An answer may be a name or a number, which is rejected but not misunderstood.
                    is_answer = conversation.ended_with_question or conversation.tracker.form
                    if self._rejected and not is_answer:
                        self._rejected.note(message.parse)
                conversation.tracker.time, exchange.elapsed = self._clock(), self._elapsed()
                take_turn(exchange, message, is_urgent)
                done = tuple(exchange.actions), tuple(exchange.replies), tuple(exchange.effects)
                return Turn(message.parse, *done, conversation.tracker.slot_values())
        finally:
            self._conversations.check_in(conversation)


class _ProjectView(Assistant):
    """The assistant as one version's own code sees it.

    It shares the conversations and the state. But its catalogs and handlers are that version's,
    so an update's `setup` can run, and fail, while the old version is still serving.
    """

    def __init__(self, assistant: Assistant, loaded: Loaded) -> None:
        vars(self).update(vars(assistant), _loaded=loaded, _view=None, _own_entities=set())
        self._owner = weakref.ref(assistant)

    def add_effect_handler(self, handler: EffectHandler) -> None:
        with self._changing:
            self._loaded.handlers = (handler, *self._loaded.handlers)
            owner = self._owner()
            self._loaded.use_handlers(owner._handlers if owner else ())

    def reload(self, name_or_path: str | Path | None = None) -> None:
        raise DunnockError("A project's code cannot replace itself. Use: dunnock update")

    def follow_updates(self) -> bool:
        return False
