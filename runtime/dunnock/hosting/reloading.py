"""Replaces one loaded version of an assistant by another, while conversations go on."""

import gc
import logging
import threading
import time
import weakref
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from dunnock.bundle.archive import Bundle
from dunnock.dialogue.tracking.carry_over import dropped_slots
from dunnock.dialogue.tracking.conversations import Conversation, Conversations
from dunnock.errors import DunnockError
from dunnock.hosting.host import Host
from dunnock.hosting.installation import Installation
from dunnock.hosting.locating import locate
from dunnock.hosting.version import Loaded
from dunnock.system.logs import log_failure

POLL_SECONDS = 0.5
PATIENCE_SECONDS = 60.0
"""How long an update waits for a moment between turns. A hung handler must not block it."""
_log = logging.getLogger(__name__)


class _MovingError(Exception):
    """Not now: only the code that set the robot going may be able to stop it."""


def switch(host: Host, source: str | Path | None, *, needs_standstill: bool = False) -> None:
    """Serve `source`, or what is now where the assistant came from. Raises DunnockError."""
    with host.switching:
        old = host.loaded
        source = source or (host.installation.folder if host.installation else host.source)
        path, folder = locate(source)
        new = Loaded(Bundle.open(path), folder, old.setting)
        new.is_update = True
        _check_fit(old, new)
        new.set_up(host.view_of(host, new))
        try:
            new.understanding.parse("warm up")
            _carry_values(old, new, host.own_entities)  # slow, so done ahead too
            _swap(host, new, needs_standstill)
        except BaseException:
            new.tear_down()
            raise
        host.source = source
        _tear_down_after_turns(old, host.conversations)
        _move_on(old, new, host.conversations)


def _swap(host: Host, new: Loaded, needs_standstill: bool) -> None:
    old, conversations = host.loaded, host.conversations
    with conversations.between_turns(PATIENCE_SECONDS), host.changing:
        if host.is_closed:
            raise DunnockError("The assistant is closed.")
        if needs_standstill and host.tasks.is_moving:
            raise _MovingError
        _carry_values(old, new, host.own_entities)
        old.code.hand_over(new.code)
        new.use_handlers(host.handlers)
        conversations.new_tracker = new.policies.new_tracker
        conversations.idle_seconds = new.idle_seconds
        host.loaded = new


def _check_fit(old: Loaded, new: Loaded) -> None:
    """Raises DunnockError if `new` cannot take over in a running process."""
    before, after = (loaded.bundle.manifest.language for loaded in (old, new))
    if before != after:
        raise DunnockError(
            f"Its language is '{after}', not '{before}'. The speech engines need a restart."
        )
    if lost := [name for name in new.missing_actions if name in old.code.action_names]:
        raise DunnockError(f"Its domain lists actions whose code is gone: {', '.join(lost)}.")


def _carry_values(old: Loaded, new: Loaded, callers: Container[str]) -> None:
    """Keep the catalogs that were changed at run time. Calling it again copies only what is new.

    What the robot's code set, which is `callers`, always stays. What the project's own code set
    gives way if the update brings other values for that entity.
    """
    present = new.catalogs.values()
    for entity, values in old.catalogs.values().items():
        first = old.first_values.get(entity)
        is_untouched = new.first_values.get(entity) == first
        is_kept = entity in callers or (values is not first and is_untouched)
        if is_kept and present.get(entity) != values:
            new.catalogs.set_values(entity, values)


def _tear_down_after_turns(old: Loaded, conversations: Conversations) -> None:
    """A turn that outlasted the patience still needs the old version's ports, if only to stop."""

    def tear_down_after(running: list[Conversation]) -> None:
        for conversation in running:
            with conversation.lock:
                pass
        old.tear_down()

    if late := [c for c in conversations.all() if c.is_busy and c.tracker.domain is old.domain]:
        threading.Thread(target=tear_down_after, args=(late,), daemon=True).start()
    else:
        old.tear_down()


def _move_on(old: Loaded, new: Loaded, conversations: Conversations) -> None:
    """After the switch, let go of the old version, and say once what is lost with it."""
    for conversation in conversations.all():
        # One that is in use is adopted at its next turn.
        if conversation.lock.acquire(blocking=False):
            try:
                new.adopt(conversation)
            finally:
                conversation.lock.release()
    gone = [f"the slot '{name}'" for name in dropped_slots(old.domain, new.domain)]
    gone += [f"the form '{name}'" for name in old.domain.forms if name not in new.domain.forms]
    if gone:
        _log.warning("Conversations lose what the update removed or retyped: %s.", ", ".join(gone))
    new.setting.reminders.keep_only(new.has_intent)


def follow(host: Host, installation: Installation) -> None:
    """Switch to each release that becomes current, for as long as the host lives and is open."""
    if host.is_following:
        return
    host.is_following = True
    find_host, serving = weakref.ref(host), host.loaded.folder

    def watch() -> None:
        tried = serving
        while (living := find_host()) and not living.is_closed:
            # What is running is better than a guess at what a damaged file meant.
            with suppress(DunnockError, _MovingError):
                number = installation.read(may_guess=False).current
                current = installation.release(number) if number else None
                if current and current != tried and not living.tasks.is_moving:
                    _try_release(living, current)
                    tried = current
                    gc.collect()  # The old project's modules refer to themselves.
            del living
            time.sleep(POLL_SECONDS)

    threading.Thread(target=watch, name="dunnock-updates", daemon=True).start()


def _try_release(host: Host, release: Path) -> None:
    try:
        switch(host, release, needs_standstill=True)
        _log.info("Switched to release %s.", release.name)
    except _MovingError:
        raise
    except DunnockError as error:
        _log.error("Release %s was refused, and the old one serves on. %s", release.name, error)
    except Exception as error:
        log_failure(_log, error, "Release %s failed, and the old one serves on.", release.name)
