"""One version of an assistant in memory: all that an update replaces."""

import os
import weakref
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from dunnock.bundle.archive import Bundle
from dunnock.clock import Clock
from dunnock.dialogue.acting import BUILT_INS
from dunnock.dialogue.actions.api import ActionFunction, Context
from dunnock.dialogue.actions.loader import SIMULATION, ProjectCode, forget_package, import_actions
from dunnock.dialogue.actions.outputs import apply, fault
from dunnock.dialogue.actions.runner import CustomActions
from dunnock.dialogue.commands import Command
from dunnock.dialogue.engine import renew_session, take_turn
from dunnock.dialogue.events import Event, Signal, UserSaid
from dunnock.dialogue.exchange import Exchange, Skills
from dunnock.dialogue.messages import has_known_intents, is_intent
from dunnock.dialogue.policies.ensemble import Policies
from dunnock.dialogue.reminders import Reminders
from dunnock.dialogue.responses import Responses
from dunnock.dialogue.tasks import Tasks
from dunnock.dialogue.tracking.conversations import IDLE_SECONDS, Conversation
from dunnock.dialogue.tracking.mappings import Mappings
from dunnock.errors import DunnockError
from dunnock.hosting.installation import hold_release
from dunnock.nlu.understanding import Understanding
from dunnock.records import EffectHandler, Parse, Turn
from dunnock.state import State

if TYPE_CHECKING:
    from dunnock.dialogue.actions.rasa_sdk import SdkActions
    from dunnock.hosting.rejected import RejectedRecord


class Setting(NamedTuple):
    """What every version of one assistant is loaded with."""

    actions: Mapping[str, ActionFunction]
    action_endpoint: str | None
    action_seconds: float
    idle_seconds: float | None
    is_rehearsal: bool
    may_simulate: bool
    last_handlers: list[EffectHandler]
    runs_actions: bool
    clock: Clock
    random: Random
    state: State
    reminders: Reminders
    tasks: Tasks
    rejected: "RejectedRecord | None"


class Loaded:
    """A bundle with its folder's catalogs and code."""

    def __init__(self, bundle: Bundle, folder: Path | None, setting: Setting) -> None:
        if folder and (held := hold_release(folder)) is not None:
            weakref.finalize(self, os.close, held)
        self.bundle, self.folder, self.setting = bundle, folder, setting
        self.is_update = False
        with bundle.assembling():
            self.policies = Policies(bundle)
            self.policies.new_tracker()
        self.domain = self.policies.domain
        self.understanding = Understanding(bundle, setting.clock, folder)
        self.catalogs = self.understanding.catalogs
        if folder and (folder / "catalogs").is_dir():
            self.catalogs.load(folder / "catalogs")
        self.first_values = self.catalogs.values()
        """The catalogs as the project's files and `setup` functions filled them."""
        self.handlers: tuple[EffectHandler, ...] = ()
        """The effect handlers that the project's code added, latest first."""
        has_server = setting.action_endpoint is not None
        self.code = import_actions(folder, has_server) if folder else ProjectCode.empty()
        if folder:
            weakref.finalize(self, forget_package, self.code.package)
        self.skills, self.missing_actions = self._skills_and_missing_actions()
        self.parse = self.understanding.parse

    def _sdk_actions(self) -> "SdkActions | None":
        setting = self.setting
        if setting.action_endpoint is not None and not setting.is_rehearsal:
            from dunnock.dialogue.actions.webhook import ActionServer

            return ActionServer(setting.action_endpoint, self.domain, setting.action_seconds)
        if self.code.sdk_executor:
            from dunnock.dialogue.actions.rasa_sdk import LocalActions

            return LocalActions(self.code.sdk_executor, self.domain)
        return None

    def _skills_and_missing_actions(self) -> tuple[Skills, tuple[str, ...]]:
        setting, domain, sdk = self.setting, self.domain, self._sdk_actions()
        functions = {**self.code.actions, **setting.actions}
        listed = {name for name in domain.actions if not name.startswith("utter_")}
        listed -= domain.forms.keys()
        without_function = listed - BUILT_INS - functions.keys()
        missing = {name for name in without_function if sdk is None or name not in sdk}
        if setting.is_rehearsal:
            functions |= dict.fromkeys(missing, _do_nothing)
        if not setting.runs_actions:
            functions, sdk = dict.fromkeys([*functions, *self.code.action_names], _do_nothing), None
        words = self.policies.reader.words
        skills = Skills(
            self.policies,
            Mappings(domain, words.negations),
            Responses(domain, words.replies | words.clock_replies, setting.random),
            CustomActions(functions, sdk, setting.action_seconds, setting.tasks),
            setting.reminders,
            setting.tasks,
            setting.state,
            setting.clock,
            self.understanding.times_in,
            frozenset(listed.union(functions)),
        )
        return skills, tuple(sorted(missing))

    def set_up(self, assistant: object) -> None:
        """Run the project's `setup` functions. If one fails, what they opened is closed again."""
        try:
            self.code.set_up(assistant)
            if self.setting.may_simulate and not self.handlers:
                self.code.set_up(assistant, SIMULATION)
            self._read_answers()  # now that the catalogs are filled, since it parses its questions
        except BaseException:
            self.tear_down()
            raise
        self.first_values = self.catalogs.values()

    def _read_answers(self) -> None:
        if self.folder and (path := self.folder / "answers.csv").exists():
            from dunnock.hosting.answer_sheet import AnswerSheet

            language, urgent = self.bundle.manifest.language, self.domain.urgent_intents
            self.parse = AnswerSheet(path, self.understanding, language, urgent).parse

    def tear_down(self) -> None:
        """Run the project's `teardown` functions. A rehearsal has opened nothing to close."""
        if not self.setting.is_rehearsal:
            self.code.tear_down()

    def has_intent(self, name: str) -> bool:
        return is_intent(self.domain, name)

    @property
    def idle_seconds(self) -> float:
        """How long an unused conversation is kept."""
        if self.setting.idle_seconds is not None:
            return self.setting.idle_seconds
        session = self.domain.session_minutes * 60
        # Once a session that carries nothing over has expired, there is nothing to keep.
        is_short = session and not self.domain.carry_over_slots
        return session if is_short else max(session, IDLE_SECONDS)

    def exchange(
        self,
        conversation: Conversation,
        channel: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Exchange:
        """Begin a turn. The caller holds the conversation's lock."""
        if conversation.tracker.domain is not self.domain:
            self.adopt(conversation)
        return Exchange(self.skills, conversation, channel, metadata)

    def adopt(self, conversation: Conversation) -> None:
        """Take over a conversation that another version began, unless it is in mid-turn."""
        from dunnock.dialogue.tracking.carry_over import carry_over

        if conversation.tracker.domain is not self.domain and not conversation.is_busy:
            carry_over(conversation, self.policies)

    def admit(self, message: UserSaid) -> UserSaid:
        """A message may have been parsed just before an update that renamed its intent."""
        if not self.is_update or message.external or has_known_intents(self.domain, message.parse):
            return message
        return UserSaid(self.parse(message.parse.text))

    def commands(self, message: UserSaid) -> list[Command]:
        return self.policies.reader.read(message, self.setting.tasks.is_moving)

    def take_turn(
        self, exchange: Exchange, parse: Parse, commands: list[Command], is_urgent: bool
    ) -> Turn:
        exchange.read_clock()
        # An answer may be a name or a number, which is rejected but not misunderstood.
        is_recorded = self.setting.rejected and not (
            commands[0].message.external or exchange.conversation.awaits_answer(exchange.elapsed)
        )
        take_turn(exchange, parse, commands, is_urgent)
        if parse.reason is not exchange.reason:
            parse = replace(parse, reason=exchange.reason)
        if is_recorded and self.setting.rejected:
            self.setting.rejected.note(parse)
        done = tuple(exchange.actions), tuple(exchange.replies), tuple(exchange.effects)
        return Turn(parse, *done, exchange.tracker.slot_values())

    def apply_events(self, conversation: Conversation, events: list[Event], replace: bool) -> None:
        """Log all of the events or none. The caller holds the conversation's lock."""
        exchange = self.exchange(conversation)
        exchange.read_clock()
        if cause := next(filter(None, (fault(exchange, event) for event in events)), None):
            raise DunnockError(f"Cannot apply these events: {cause}.")
        if replace:
            apply(exchange, Signal.RESTART)
            conversation.last_message = None
        renew_session(exchange, plain=True)
        for event in events:
            apply(exchange, event)

    def expected_entities(self, conversation: Conversation) -> tuple[str, ...]:
        question, tracker = conversation.question, conversation.tracker
        if question and (entity := question.entity()):
            return (entity.entity,)
        is_current = tracker.domain is self.domain  # not so for an instant after an update
        return self.skills.mappings.expected_entities(tracker) if is_current else ()

    def use_handlers(self, callers: tuple[EffectHandler, ...]) -> None:
        """Offer effects to the robot's own handlers, and then to the project's."""
        if not self.setting.is_rehearsal:
            self.skills.custom.handlers = (*callers, *self.handlers, *self.setting.last_handlers)


def _do_nothing(_: Context) -> None:
    return None
