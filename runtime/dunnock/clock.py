"""The time of day, and whether to believe it on a board with no battery clock."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from dunnock.state import State, StateError

ROOT = Path("/")
_START_OF_2026 = 1_767_225_600
_JUMP_SECONDS = 2.0
_RTC_DRIFT_SECONDS = 60
_TIME_ERROR = 5
"""What adjtimex(2) returns while the clock is not synchronized."""
_LOGINS_ALLOWED = "run/systemd/units/invocation:systemd-user-sessions.service"
"""systemd makes this link at each boot, after the saved time has been restored."""
_STATE_NAME = "told_time"
_log = logging.getLogger(__name__)


def clock_is_set(now: float) -> bool:
    """False for a time before Dunnock was written. A later one may still be wrong."""
    return now >= _START_OF_2026


def boot_id() -> str | None:
    """Stays the same for as long as readings of the monotonic clock can be compared."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()
    except OSError:
        return None


class Clock:
    """The system's time or, until that can be trusted, the time that the robot was told.

    `system` gives seconds since 1970, and `elapsed` is monotonic. A caller's own clock is both.
    """

    def __init__(
        self, system: Callable[[], float], elapsed: Callable[[], float], state: State
    ) -> None:
        self._system, self.elapsed, self._state = system, elapsed, state
        self.is_callers = system is elapsed
        # Only a board resumes at its last saved time, and every board has a device tree.
        self._is_vouched_for = self.is_callers or not (ROOT / "proc/device-tree").is_symlink()
        self._first_offset = self._system_offset()
        told = state.get(_STATE_NAME)
        is_current = told and not self.is_callers and told["boot"] == boot_id()
        self._told_offset: float | None = told["offset"] if is_current else None

    def __call__(self) -> float:
        """Seconds since 1970."""
        told = self._told()
        return self._system() if told is None else told + self.elapsed()

    def offset(self) -> float:
        """How far the time of day is ahead of `elapsed`. It changes when the clock is set."""
        told = self._told()
        return self._system_offset() if told is None else told

    def is_trusted(self) -> bool:
        return self._told_offset is not None or self.is_system_right()

    def is_system_right(self) -> bool:
        """Whether the system's time was synchronized, is a real-time clock's, or has been set."""
        if not clock_is_set(now := self._system()):
            return False
        self._is_vouched_for = (
            self._is_vouched_for
            or abs(self._system_offset() - self._first_offset) > _JUMP_SECONDS
            or _was_moved_on_since_boot(now - self.elapsed())
            or _is_synchronized()
            or _agrees_with_rtc(now)
        )
        return self._is_vouched_for

    def tell(self, now: float) -> None:
        """Go by this time until the next boot, or until the system's can be trusted."""
        self._told_offset = now - self.elapsed()
        try:
            self._state.set(_STATE_NAME, {"boot": boot_id(), "offset": self._told_offset})
        except StateError as error:
            _log.error("%s", error)

    def _told(self) -> float | None:
        return None if self._told_offset is None or self.is_system_right() else self._told_offset

    def _system_offset(self) -> float:
        return 0.0 if self.is_callers else self._system() - self.elapsed()


def _was_moved_on_since_boot(booted_at: float) -> bool:
    """Whether the clock was set forward: a file made in this boot then seems older than it."""
    try:
        return (ROOT / _LOGINS_ALLOWED).lstat().st_mtime < booted_at
    except OSError:
        return False


def _is_synchronized() -> bool:
    """timesyncd leaves a file. chrony, ntpd and the like tell only the kernel.

    The service may not ask the kernel, but it sees them step the clock.
    """
    return (ROOT / "run/systemd/timesync/synchronized").exists() or kernel_is_synchronized()


def kernel_is_synchronized() -> bool:
    import ctypes

    # A `struct timex` of zeros only reads. The buffer is larger than any system's.
    return 0 <= ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(512)) < _TIME_ERROR


def _agrees_with_rtc(now: float) -> bool:
    """Having a real-time clock is not enough: without a battery, a Pi 5's starts in 1970."""
    for reading in ROOT.glob("sys/class/rtc/rtc*/since_epoch"):
        with suppress(OSError, ValueError):
            if abs(int(reading.read_text()) - now) < _RTC_DRIFT_SECONDS:
                return True
    return False
