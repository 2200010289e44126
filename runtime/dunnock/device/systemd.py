"""Readiness and the watchdog, by the protocol of sd_notify(3). Without systemd, it does nothing."""

import logging
import os
import time

_FEEDS_PER_PERIOD = 4
_log = logging.getLogger(__name__)


class Supervisor:
    """The service manager that started this process, if one did."""

    def __init__(self) -> None:
        # Taken out, so that a program started by an action cannot speak for this one.
        self._address = os.environ.pop("NOTIFY_SOCKET", "")
        microseconds = os.environ.pop("WATCHDOG_USEC", "")
        is_for_us = os.environ.pop("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        is_watched = self._address and is_for_us and microseconds.isdecimal()
        self.interval = int(microseconds) / 1e6 / _FEEDS_PER_PERIOD if is_watched else 0.0
        """How many seconds may pass between calls of `alive`. Zero means no watchdog."""
        self._next_feed = 0.0
        self._is_failing = False

    def ready(self) -> None:
        self._send("READY=1")

    def alive(self) -> None:
        """Call this from the loop that does the work, as often as you like."""
        if self.interval and (now := time.monotonic()) >= self._next_feed:
            self._next_feed = now + self.interval / 2
            self._send("WATCHDOG=1")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _send(self, message: str) -> None:
        if not self._address:
            return
        import socket

        is_abstract = self._address.startswith("@")
        address = f"\0{self._address[1:]}" if is_abstract else self._address
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
                link.settimeout(1)
                link.sendto(message.encode(), address)
            self._is_failing = False
        except OSError as error:
            if not self._is_failing:
                _log.warning("Cannot notify systemd at %s: %s", self._address, error)
            self._is_failing = True
