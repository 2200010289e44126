"""Replaces one loaded version of an assistant by another, while conversations go on."""

import gc
import logging
import threading
import time
import weakref
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path

from dunnock.dialogue.carry_over import dropped_slots
from dunnock.dialogue.conversations import Conversations
from dunnock.dialogue.messages import is_intent
from dunnock.errors import DunnockError
from dunnock.installation import Installation
from dunnock.loaded import Loaded
from dunnock.logs import log_failure

POLL_SECONDS = 0.5
_log = logging.getLogger(__name__)


def check_fit(old: Loaded, new: Loaded) -> None:
    """Raises DunnockError if `new` cannot take over in a running process."""
    before, after = (loaded.bundle.manifest.language for loaded in (old, new))
    if before != after:
        raise DunnockError(
            f"Its language is '{after}', not '{before}'. The speech engines need a restart."
        )
    if lost := [name for name in new.missing_actions if name in old.code.actions]:
        raise DunnockError(f"Its domain lists actions whose code is gone: {', '.join(lost)}.")


def carry_values(old: Loaded, new: Loaded, callers: Container[str]) -> None:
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


def move_on(old: Loaded, new: Loaded, conversations: Conversations) -> None:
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
    new.setting.reminders.keep_only(lambda intent: is_intent(new.domain, intent))


def follow(installation: Installation, serving: Path | None, reload: Callable[..., None]) -> None:
    """Call the method `reload` with each release that becomes current, while its object lives."""
    method = weakref.WeakMethod(reload)

    def watch() -> None:
        tried = serving
        while True:
            time.sleep(POLL_SECONDS)
            if method() is None:
                return
            with suppress(DunnockError):  # What is running is better than a guess.
                number = installation.read(may_guess=False).current
                if number and (current := installation.release(number)) != tried:
                    tried = current
                    _switch(method(), current)
                    gc.collect()  # The old project's modules refer to themselves.

    threading.Thread(target=watch, name="dunnock-updates", daemon=True).start()


def _switch(reload: Callable[..., None] | None, release: Path) -> None:
    try:
        if reload:
            reload(release)
            _log.info("Switched to release %s.", release.name)
    except DunnockError as error:
        _log.error("Release %s was refused, and the old one serves on. %s", release.name, error)
    except Exception as error:
        log_failure(_log, error, "Release %s failed, and the old one serves on.", release.name)
