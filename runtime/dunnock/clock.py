"""What can be known about the time on a board with no battery clock."""

from pathlib import Path

_START_OF_2026 = 1_767_225_600


def clock_is_set(now: float) -> bool:
    """False for a time before Dunnock was written, where such a board starts with no network."""
    return now >= _START_OF_2026


def boot_id() -> str | None:
    """Stays the same for as long as readings of the monotonic clock can be compared."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()
    except OSError:
        return None
