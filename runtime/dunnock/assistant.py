"""A trained assistant: text or a parse goes in, replies and effects come out."""

import time
import weakref
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from dunnock.bundle.archive import BUNDLE_NAME, Bundle
from dunnock.dialogue.action_files import blame, forget_package, import_actions
from dunnock.dialogue.actions import DEFAULT_ACTION_SECONDS, ActionFunction
from dunnock.dialogue.conversations import IDLE_SECONDS, MAX_CONVERSATIONS, Conversations
from dunnock.dialogue.custom import CustomActions
from dunnock.dialogue.engine import overtake, renew_session, take_turn
from dunnock.dialogue.events import CancelReminders, Event, Signal, UserSaid
from dunnock.dialogue.exchange import Exchange, Skills
from dunnock.dialogue.mappings import Mappings
from dunnock.dialogue.messages import external_parse, is_intent, read_intent_message
from dunnock.dialogue.policies import Policies, Prediction
from dunnock.dialogue.reminders import Reminders
from dunnock.dialogue.responses import Responses
from dunnock.errors import BundleError, DunnockError
from dunnock.language.negation_words import negating_words
from dunnock.nlu.understanding import Understanding
from dunnock.records import EffectHandler, Parse, Turn
from dunnock.state import State

if TYPE_CHECKING:
    from dunnock.dialogue.explanation import Explanation
    from dunnock.project.catalog_values import Values

SHIPPED = ("home", "mall")
DEFAULT_SENDER = "default"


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
    ) -> None:
        """`actions` add to and replace those of `folder`; `action_endpoint` serves the rest.

        `state` is a folder in which timers and lists survive a restart.

        `clock` gives seconds since 1970. Without it, sessions and reminders go by the monotonic
        clock, so that setting the system's time does not disturb them.
        """
        self.bundle = bundle
        self.folder = folder
        self.find_alarm: Callable[[Parse], Parse | None] | None = None
        """Given talk that a moving robot hears, the parse to interrupt with, if it is urgent."""
        self._clock, self._elapsed = clock or time.time, clock or time.monotonic
        self.policies = Policies(bundle)
        self.domain = domain = self.policies.domain
        self._understanding = Understanding(bundle, self._clock, folder)
        self.catalogs = self._understanding.catalogs
        if folder and (folder / "catalogs").is_dir():
            self.catalogs.load(folder / "catalogs")

        server = None
        if action_endpoint is not None:
            from dunnock.dialogue.webhook import ActionServer

            server = ActionServer(action_endpoint, domain, action_seconds)
        code = import_actions(folder) if folder else None
        functions = {**(code.actions if code else {}), **(actions or {})}
        listed = set(domain.actions) - domain.forms.keys()
        self.state = State(state)
        self._reminders = reminders = Reminders(self.state, self._clock, self._elapsed)
        reminders.restore(lambda intent: is_intent(domain, intent))
        self._skills = Skills(
            self.policies,
            Mappings(domain, negating_words(bundle.manifest.language)),
            Responses(domain, random or Random()),
            CustomActions(functions, server, action_seconds),
            reminders,
            self.state,
            frozenset(name for name in listed if not name.startswith("utter_")).union(functions),
        )
        if idle_seconds is None:
            session = domain.session_minutes * 60
            # Once a session that carries nothing over has expired, there is nothing to keep.
            is_short = session and not domain.carry_over_slots
            idle_seconds = session if is_short else max(session, IDLE_SECONDS)
        self._conversations = Conversations(
            self.policies.new_tracker, reminders.count, max_conversations, idle_seconds
        )
        if code and folder:
            weakref.finalize(self, forget_package, code.package)
            for setup in code.setups:
                try:
                    setup(weakref.proxy(self))  # the project's modules must not keep us alive
                except DunnockError:
                    raise
                except Exception as error:
                    raise DunnockError(f"{blame(error, folder, folder)}: {error!r}") from error
        if on_effect:
            self.add_effect_handler(on_effect)

    @classmethod
    def load(cls, name_or_path: str | Path, **options: Any) -> "Assistant":
        """Open `"home"`, `"mall"`, a trained project folder or a bundle file.

        The options are those of the constructor. Raises a DunnockError that names the cause.
        """
        path, folder = locate(name_or_path)
        return cls(Bundle.open(path), folder, **options)

    def parse(self, text: str, *, spoken: bool = False) -> Parse:
        """What a text means. Unless it was `spoken`, it may name its intent, as in `/greet`."""
        if not spoken and "/" in text and (stated := read_intent_message(self.domain, text)):
            return stated
        return self._understanding.parse(text)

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
        parse = message if isinstance(message, Parse) else self.parse(message, spoken=spoken)
        return self._turn(UserSaid(parse), sender, channel, metadata)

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

        parse = message if isinstance(message, Parse) else self.parse(message, spoken=spoken)
        noted: list[tuple[Prediction, float]] = []
        return explained(self._turn(UserSaid(parse), sender, channel, metadata, noted=noted), noted)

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
        turns = [
            (
                entry.sender,
                self.trigger(entry.reminder.intent, entry.reminder.entities, entry.sender),
            )
            for entry in due
        ]
        if any(entry.reminder.keep for entry in due):
            self._reminders.save()
        return turns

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
        return self._skills.mappings.expected_entities(conversation.tracker)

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
                exchange = Exchange(self._skills, conversation, None, None)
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
            return tracker_json(Exchange(self._skills, conversation, None, None).context({}))

    @property
    def conversation_count(self) -> int:
        """How many conversations are held in memory."""
        return len(self._conversations)

    def fixed_replies(self) -> tuple[str, ...]:
        """Every wording without a placeholder, for a speech cache."""
        return self._skills.responses.fixed_texts()

    def add_effect_handler(self, handler: EffectHandler) -> None:
        """Offer each effect to `handler` before the handlers added so far."""
        self._skills.custom.handlers = (handler, *self._skills.custom.handlers)

    def set_values(self, entity: str, values: "Values") -> None:
        """Replace the values that an entity can have. Needs no retraining."""
        self.catalogs.set_values(entity, values)

    def _turn(
        self,
        message: UserSaid,
        sender: str,
        channel: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        is_urgent: bool = False,
        noted: list[tuple[Prediction, float]] | None = None,
    ) -> Turn:
        conversation = self._conversations.check_out(sender, self._elapsed())
        try:
            if is_urgent:
                overtake(self._skills, conversation)
            exchange = Exchange(self._skills, conversation, channel, metadata)
            exchange.predictions = noted
            with conversation.lock:
                if is_urgent or message.external:  # a timer or a second "stop" is never dropped
                    exchange.interruptions = conversation.interruptions
                conversation.tracker.time, exchange.elapsed = self._clock(), self._elapsed()
                take_turn(exchange, message, is_urgent)
                done = tuple(exchange.actions), tuple(exchange.replies), tuple(exchange.effects)
                return Turn(message.parse, *done, conversation.tracker.slot_values())
        finally:
            self._conversations.check_in(conversation)
