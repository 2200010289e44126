"""The part of a running assistant that outlives an update, and the switch to another version."""

import gc
import logging
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dunnock.bundle.archive import Bundle
from dunnock.dialogue.conversations import Conversation, Conversations
from dunnock.dialogue.messages import is_intent
from dunnock.errors import DunnockError
from dunnock.hosting.announcements import Announcements
from dunnock.hosting.installation import Installation
from dunnock.hosting.locating import locate
from dunnock.hosting.version import Version
from dunnock.system.logs import log_failure

POLL_SECONDS = 0.5
PATIENCE_SECONDS = 60.0
"""How long an update waits for a moment between turns. A hung handler must not block it."""
_CLOSING_SECONDS = 2.0
"""How long a handler that was told to stop may take to return before `teardown` is called."""
_log = logging.getLogger(__name__)


class _MovingError(Exception):
    """An update must wait: only the code that set the robot going may be able to stop it."""


class Host:
    """The conversations, and the version that serves them."""

    def __init__(
        self, version: Version, max_conversations: int, view_of: Callable[["Host", Version], object]
    ) -> None:
        """`view_of` gives the assistant that a version's `setup` functions get."""
        self.version, self.shared, self._view_of = version, version.shared, view_of
        self.announcements = Announcements(self.shared.state)
        reminders = self.shared.reminders
        reminders.restore()
        self._drop_unknown_reminders()
        self.conversations = Conversations(
            version.policies.new_tracker, reminders.count, max_conversations, version.idle_seconds
        )
        self.installation: Installation | None = None
        self.is_updated = self.is_closed = self._is_following = False
        self.changing = threading.RLock()
        """Held to change the handlers, the catalogs or the version."""
        self._source: str | Path = version.folder or version.bundle.name
        self._switching, self._closing = threading.Lock(), threading.Lock()
        version.set_up(view_of(self, version))

    def close(self, stops: bool) -> None:
        """End the turns, stop the robot and tear the project's code down, once."""
        with self._closing:
            with self.changing:
                was_closed, self.is_closed = self.is_closed, True
            if was_closed:
                return
            for conversation in self.conversations.all():
                conversation.interrupt()
                if stop := conversation.stop_handler:
                    stop()
            # The last stop comes after the turns, in case a handler set something going meanwhile.
            self.conversations.wait_for_turns(_CLOSING_SECONDS)
            if stops or self.shared.tasks.is_moving:
                self.version.custom.halt()
                self.shared.tasks.set_moving(False)
            self.version.tear_down()

    def switch(self, source: str | Path | None, *, needs_standstill: bool = False) -> None:
        """Serve `source`, or what is now where the assistant came from. Raises DunnockError."""
        with self._switching:
            source = source or (self.installation.folder if self.installation else self._source)
            path, folder = locate(source)
            old, new = self.version, Version(Bundle.open(path), folder, self.shared)
            _check_fit(old, new)
            new.set_up(self._view_of(self, new))
            try:
                new.understanding.parse("warm up")
                _carry_values(old, new)  # This is slow, so most of it is done before turns wait.
                self._swap(old, new, needs_standstill)
            except BaseException:
                new.tear_down()
                raise
            self._source = source
            self._retire(old)

    def _swap(self, old: Version, new: Version, needs_standstill: bool) -> None:
        with self.conversations.between_turns(PATIENCE_SECONDS), self.changing:
            if self.is_closed:
                raise DunnockError("The assistant is closed.")
            if needs_standstill and self.shared.tasks.is_moving:
                raise _MovingError
            _carry_values(old, new)
            old.code.hand_over(new.code)
            self.conversations.new_tracker = new.policies.new_tracker
            self.conversations.idle_seconds = new.idle_seconds
            self.is_updated, self.version = True, new

    def _retire(self, old: Version) -> None:
        """After the switch, let go of the old version, and log what is lost with it."""
        from dunnock.hosting.carry_over import dropped_slots

        new, conversations = self.version, self.conversations.all()
        if late := [c for c in conversations if c.is_busy and c.tracker.domain is old.domain]:
            threading.Thread(target=_tear_down_after, args=(old, late), daemon=True).start()
        else:
            old.tear_down()
        for conversation in conversations:
            if conversation.lock.acquire(blocking=False):  # If not, its next turn adopts it.
                try:
                    new.adopt(conversation)
                finally:
                    conversation.lock.release()
        gone = [f"the slot '{name}'" for name in dropped_slots(old.domain, new.domain)]
        gone += [f"the form '{name}'" for name in old.domain.forms if name not in new.domain.forms]
        if lost := ", ".join(gone):
            _log.warning("Conversations lose what the update removed or retyped: %s.", lost)
        self._drop_unknown_reminders()

    def _drop_unknown_reminders(self) -> None:
        self.shared.reminders.keep_only(lambda intent: is_intent(self.version.domain, intent))

    def follow(self) -> bool:
        """Switch to each release that becomes current. False if no installation was loaded."""
        if self.installation and not self._is_following:
            self._is_following = True
            watched = weakref.ref(self), self.installation, self.version.folder
            threading.Thread(target=_watch, args=watched, daemon=True).start()
        return self.installation is not None


def _check_fit(old: Version, new: Version) -> None:
    """Raises DunnockError if `new` cannot take over in a running process."""
    before, after = (version.bundle.manifest.language for version in (old, new))
    if before != after:
        raise DunnockError(
            f"Its language is '{after}', not '{before}'. The speech engines need a restart."
        )
    if lost := [name for name in new.missing_actions if name in old.code.action_names]:
        raise DunnockError(f"Its domain lists actions whose code is gone: {', '.join(lost)}.")


def _carry_values(old: Version, new: Version) -> None:
    """Keep the catalogs that were changed at run time. Calling it again copies only what is new.

    What the robot's code set always stays. What the project's own code set gives way if the
    update brings other values for that entity.
    """
    present, set_by_robot = new.catalogs.values(), old.shared.additions.entities
    for entity, values in old.catalogs.values().items():
        first = old.first_values.get(entity)
        is_untouched = new.first_values.get(entity) == first
        is_kept = entity in set_by_robot or (values is not first and is_untouched)
        if is_kept and present.get(entity) != values:
            new.catalogs.set_values(entity, values)


def _tear_down_after(old: Version, running: list[Conversation]) -> None:
    """A turn that outlasted the update's patience needs the old version's code, if only to stop."""
    for conversation in running:
        with conversation.lock:
            pass
    old.tear_down()


def _watch(find_host: "weakref.ref[Host]", installation: Installation, tried: Path | None) -> None:
    """Runs for as long as the host lives and is open, but does not keep it alive."""
    while (host := find_host()) and not host.is_closed:
        # If the file that names the release is damaged, what is running is better than a guess.
        with suppress(DunnockError, _MovingError):
            number = installation.read(may_guess=False).current
            current = installation.release(number) if number else None
            if current and current != tried and not host.shared.tasks.is_moving:
                _try_release(host, current)
                tried = current
                gc.collect()  # The old project's modules refer to themselves.
        del host
        time.sleep(POLL_SECONDS)


def _try_release(host: Host, release: Path) -> None:
    try:
        host.switch(release, needs_standstill=True)
        _log.info("Switched to release %s.", release.name)
    except _MovingError:
        raise
    except DunnockError as error:
        _log.error("Release %s was refused, and the old one serves on. %s", release.name, error)
    except Exception as error:
        log_failure(_log, error, "Release %s failed, and the old one serves on.", release.name)
