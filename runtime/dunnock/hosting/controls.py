"""The half of `Assistant` that takes no turn: what is loaded, handlers, updates and closing."""

from pathlib import Path
from typing import TYPE_CHECKING

from dunnock.bundle.archive import Bundle
from dunnock.clock import Clock
from dunnock.dialogue.policies.ensemble import Policies
from dunnock.hosting.announcements import Announcements
from dunnock.hosting.host import Host
from dunnock.hosting.version import Additions, AlarmFinder, Version
from dunnock.language.words import Words
from dunnock.records import EffectHandler, Parse, Task
from dunnock.schema.domain import Domain
from dunnock.state import State

if TYPE_CHECKING:
    from dunnock.nlu.entities.catalogs import Catalogs
    from dunnock.project.catalog_values import Values


class Controls:
    """An update replaces `bundle`, `folder`, `domain`, `policies` and `catalogs`, so keep none."""

    _host: Host

    @property
    def _version(self) -> Version:
        return self._host.version

    @property
    def _additions(self) -> Additions:
        return self._host.shared.additions

    @property
    def bundle(self) -> Bundle:
        return self._version.bundle

    @property
    def folder(self) -> Path | None:
        return self._version.folder

    @property
    def domain(self) -> Domain:
        return self._version.domain

    @property
    def policies(self) -> Policies:
        return self._version.policies

    @property
    def catalogs(self) -> "Catalogs":
        return self._version.catalogs

    @property
    def words(self) -> Words:
        """The language's words for yes, no, stop and the like."""
        return self.policies.reader.words

    @property
    def state(self) -> State:
        return self._host.shared.state

    @property
    def clock(self) -> Clock:
        return self._host.shared.clock

    @property
    def announcements(self) -> Announcements:
        """The replies of reminders that were fired `until_heard`."""
        return self._host.announcements

    @property
    def conversation_count(self) -> int:
        """How many conversations are held in memory."""
        return len(self._host.conversations)

    @property
    def is_rehearsal(self) -> bool:
        return not self._host.shared.runs_handlers

    @property
    def has_effect_handler(self) -> bool:
        return bool(self._version.custom.handlers())

    @property
    def has_own_actions(self) -> bool:
        """Whether its folder defines any custom action."""
        return bool(self._version.code.action_names)

    @property
    def has_components(self) -> bool:
        """Whether `parse` runs the project's own code, which may block."""
        return self._version.understanding.has_components

    def missing_actions(self) -> tuple[str, ...]:
        """The domain's custom actions that have neither a function nor a server."""
        return self._version.missing_actions

    def fixed_replies(self) -> tuple[str, ...]:
        """Every response variation without a placeholder, for a speech cache."""
        return self._version.responses.fixed_texts()

    @property
    def tasks(self) -> tuple[Task, ...]:
        """The latest task of each name, whether or not it still runs."""
        return tuple(self._host.shared.tasks.latest.values())

    @property
    def moving(self) -> bool:
        """True while a task runs, or while you set it. A stop then needs no wake word."""
        return self._host.shared.tasks.is_moving

    @moving.setter
    def moving(self, is_moving: bool) -> None:
        self._host.shared.tasks.set_moving(is_moving)

    @property
    def find_alarm(self) -> AlarmFinder | None:
        """A function of your own that `find_call` asks first."""
        return self._host.shared.additions.find_alarm or self._version.additions.find_alarm

    @find_alarm.setter
    def find_alarm(self, find: AlarmFinder | None) -> None:
        self._additions.find_alarm = find

    @property
    def hears_calls(self) -> bool:
        """Whether a moving robot has any cry for help to listen for."""
        return bool(self.policies.reader.urgent_intents or self.find_alarm)

    def find_call(self, parse: Parse) -> Parse | None:
        """In talk that a moving robot overhears, the urgent command to `interrupt` with."""
        find = self.find_alarm
        return (find and find(parse)) or self.policies.reader.find_call(parse, self.moving)

    def add_effect_handler(self, handler: EffectHandler, *, last: bool = False) -> None:
        """Offer each effect to `handler` before the handlers added so far, or after all others."""
        with self._host.changing:
            if last:
                self._additions.last_handlers += (handler,)
            else:
                self._additions.first_handlers = (handler, *self._additions.first_handlers)

    def set_values(self, entity: str, values: "Values") -> None:
        """Replace the values that an entity can have. Needs no retraining."""
        with self._host.changing:
            self.catalogs.set_values(entity, values)
            self._additions.entities.add(entity)

    def reload(self, name_or_path: str | Path | None = None) -> None:
        """Switch between turns to another assistant, or to what is now where this one came from.

        Conversations, reminders, your effect handlers and the values that you set all stay.
        Raises a DunnockError, and serves on unchanged, if the new one cannot take over.
        """
        self._host.switch(name_or_path)

    def follow_updates(self) -> bool:
        """From now on, `reload` whenever `dunnock update` changes the folder that was loaded.

        False, and nothing is done, if that was no installed assistant.
        """
        return self._host.follow()

    def halt(self) -> None:
        """Give the handlers the effect `stop`, outside any conversation."""
        self._host.version.custom.halt()

    def close(self, *, stops: bool = True) -> None:
        """Call this before the program ends, after which no one could ask the robot to stop.

        It ends the running turns, causes the effect `stop` and calls the project's `teardown`.
        Without `stops`, that effect is only for a robot that is `moving` or a handler that blocks.
        """
        self._host.close(stops)
