"""One version of an assistant in memory: all that an update replaces."""

import os
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from dunnock.bundle.archive import Bundle
from dunnock.clock import Clock
from dunnock.dialogue.actions.api import ActionFunction, Context
from dunnock.dialogue.actions.loader import SIMULATION, ProjectCode, forget_package, import_actions
from dunnock.dialogue.actions.runner import CustomActions
from dunnock.dialogue.conversations import IDLE_SECONDS, Conversation
from dunnock.dialogue.open_turn import OpenTurn, Resources, TurnOptions
from dunnock.dialogue.policies.ensemble import Policies
from dunnock.dialogue.reminders import Reminders
from dunnock.dialogue.responses import Responses
from dunnock.dialogue.tasks import Tasks
from dunnock.dialogue.tracking.mappings import Mappings
from dunnock.hosting.installation import hold_release
from dunnock.hosting.rejected import RejectedRecord
from dunnock.nlu.understanding import Understanding
from dunnock.records import EffectHandler, Parse
from dunnock.schema.domain import BUILT_IN_ACTIONS
from dunnock.state import State

if TYPE_CHECKING:
    from dunnock.dialogue.actions.rasa_sdk import SdkActions

AlarmFinder = Callable[[Parse], Parse | None]


@dataclass
class Additions:
    """What code has added to an assistant. The robot's code has one, and each version's `setup`."""

    first_handlers: tuple[EffectHandler, ...] = ()
    last_handlers: tuple[EffectHandler, ...] = ()
    find_alarm: AlarmFinder | None = None
    entities: set[str] = field(default_factory=set)
    """Those whose values it has set."""


class Shared(NamedTuple):
    """The options and the services that every version of one assistant shares."""

    actions: Mapping[str, ActionFunction]
    action_endpoint: str | None
    action_seconds: float
    idle_seconds: float | None
    runs_actions: bool
    runs_handlers: bool
    may_simulate: bool
    clock: Clock
    random: Random
    state: State
    reminders: Reminders
    tasks: Tasks
    additions: Additions
    rejected: RejectedRecord | None


class Version:
    """A bundle with its folder's catalogs and code."""

    def __init__(self, bundle: Bundle, folder: Path | None, shared: Shared) -> None:
        if folder and (held := hold_release(folder)) is not None:
            weakref.finalize(self, os.close, held)
        self.bundle, self.folder, self.shared, self.additions = bundle, folder, shared, Additions()
        with bundle.assembling():
            self.policies = Policies(bundle)
            self.policies.new_tracker()  # A damaged domain fails here, not in the first turn.
        self.domain, words = self.policies.domain, self.policies.reader.words
        self.understanding = Understanding(bundle, shared.clock, folder)
        self.parse, self.catalogs = self.understanding.parse, self.understanding.catalogs
        if folder and (folder / "catalogs").is_dir():
            self.catalogs.load(folder / "catalogs")
        self.first_values = self.catalogs.values()
        """The catalogs as the project's files and `setup` functions filled them."""
        has_server = shared.action_endpoint is not None
        self.code = import_actions(folder, has_server) if folder else ProjectCode.empty()
        if folder:
            weakref.finalize(self, forget_package, self.code.package)
        self.custom, self.missing_actions = self._custom_and_missing_actions()
        self.mappings = Mappings(self.domain, words.negations)
        self.responses = Responses(self.domain, words.replies | words.clock_replies, shared.random)
        self._resources = Resources(
            self.policies,
            self.mappings,
            self.responses,
            self.custom,
            shared.reminders,
            shared.tasks,
            shared.state,
            shared.clock,
            self.understanding.times_in,
        )

    def _sdk_actions(self) -> "SdkActions | None":
        shared = self.shared
        if shared.action_endpoint is not None and shared.runs_handlers:
            from dunnock.dialogue.actions.webhook import ActionServer

            return ActionServer(shared.action_endpoint, self.domain, shared.action_seconds)
        if self.code.sdk_executor:
            from dunnock.dialogue.actions.rasa_sdk import LocalActions

            return LocalActions(self.code.sdk_executor, self.domain)
        return None

    def _custom_and_missing_actions(self) -> tuple[CustomActions, tuple[str, ...]]:
        shared, domain, sdk = self.shared, self.domain, self._sdk_actions()
        functions = {**self.code.actions, **shared.actions}
        listed = {name for name in domain.actions if not name.startswith("utter_")}
        listed -= domain.forms.keys()
        without_function = listed.difference(BUILT_IN_ACTIONS, functions)
        missing = {name for name in without_function if sdk is None or name not in sdk}
        if not shared.runs_handlers:
            functions |= dict.fromkeys(missing, _do_nothing)
        if not shared.runs_actions:
            functions, sdk = dict.fromkeys([*functions, *self.code.action_names], _do_nothing), None
        declared = frozenset(listed.union(functions))
        handlers = partial(_handlers, shared, self.additions)
        parts = declared, functions, sdk, shared.action_seconds, handlers, shared.tasks
        return CustomActions(*parts), tuple(sorted(missing))

    def set_up(self, assistant: object) -> None:
        """Run the project's `setup` functions. If one fails, what they opened is closed again."""
        try:
            self.code.set_up(assistant)
            has_handler = self.additions.first_handlers or self.additions.last_handlers
            if self.shared.may_simulate and not has_handler:
                self.code.set_up(assistant, SIMULATION)
            # The sheet parses its own questions, so it needs the catalogs that `setup` fills.
            if self.folder and (path := self.folder / "answers.csv").exists():
                from dunnock.hosting.answer_sheet import AnswerSheet

                language, urgent = self.bundle.manifest.language, self.domain.urgent_intents
                self.parse = AnswerSheet(path, self.understanding, language, urgent).parse
        except BaseException:
            self.tear_down()
            raise
        self.first_values = self.catalogs.values()

    def tear_down(self) -> None:
        """Run the project's `teardown` functions. A rehearsal has opened nothing to close."""
        if self.shared.runs_handlers:
            self.code.tear_down()

    @property
    def idle_seconds(self) -> float:
        """How long an unused conversation is kept."""
        if self.shared.idle_seconds is not None:
            return self.shared.idle_seconds
        session = self.domain.session_minutes * 60
        # Once a session that carries nothing over has expired, there is nothing to keep.
        is_short = session and not self.domain.carry_over_slots
        return session if is_short else max(session, IDLE_SECONDS)

    def open_turn(self, conversation: Conversation, options: TurnOptions) -> OpenTurn:
        """Begin a turn. The caller holds the conversation's lock."""
        self.adopt(conversation)
        return OpenTurn(self._resources, conversation, options)

    def adopt(self, conversation: Conversation) -> None:
        """Take over a conversation that another version began, unless it is in mid-turn."""
        if conversation.tracker.domain is not self.domain and not conversation.is_busy:
            from dunnock.hosting.carry_over import carry_over

            carry_over(conversation, self.policies)


def _handlers(shared: Shared, project: Additions) -> tuple[EffectHandler, ...]:
    """In the order in which they are offered an effect. A rehearsal has none."""
    robot, own = shared.additions, project.first_handlers + project.last_handlers
    return robot.first_handlers + own + robot.last_handlers if shared.runs_handlers else ()


def _do_nothing(_: Context) -> None:
    return None
