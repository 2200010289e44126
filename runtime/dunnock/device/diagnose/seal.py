"""Keeps this process's Python code from changing anything outside it, for the rest of its life.

It guards against a project's honest `setup` code, not against malice: what a compiled extension
does by itself raises no audit event.
"""

import errno
import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# These may run: the synthesizer, and the program with which `ctypes` finds a library.
_PROGRAMS = ("espeak-ng", "ldconfig")
_NETWORK = "use the network"
_FORBIDDEN = {
    **dict.fromkeys(("socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg"), _NETWORK),
    **dict.fromkeys(("socket.getaddrinfo", "socket.gethostbyname"), _NETWORK),
    **dict.fromkeys(("socket.gethostbyaddr", "socket.getnameinfo"), _NETWORK),
    **dict.fromkeys(("os.system", "os.exec", "os.fork", "os.forkpty"), "start a program"),
    **dict.fromkeys(("os.kill", "os.killpg"), "signal a process"),
}
_CHANGES_FILE = {
    *("os.chmod", "os.chown", "os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir"),
    *("os.symlink", "os.truncate", "sqlite3.connect"),
}


class Seal:
    """An audit hook, which cannot be removed. It makes a forbidden call raise PermissionError."""

    def __init__(self, writable: Collection[Path] = ()) -> None:
        self.refused: list[str] = []
        """What was attempted, such as "write /dev/ttyUSB0"."""
        self.attempts = 0
        self._writable = {os.devnull, ":memory:", *map(str, writable)}
        sys.dont_write_bytecode = True
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _FORBIDDEN:
            self._refuse(_FORBIDDEN[event])
        elif event in ("subprocess.Popen", "os.posix_spawn"):
            if (program := Path(os.fsdecode(arguments[0])).name) not in _PROGRAMS:
                self._refuse(f"run {program}")
        elif event in _CHANGES_FILE or (event == "open" and arguments[2] & _WRITING):
            path = arguments[0]
            if not isinstance(path, int) and os.fsdecode(path) not in self._writable:
                self._refuse(f"write {os.fsdecode(path)}")

    def _refuse(self, attempt: str) -> None:
        self.attempts += 1
        if attempt not in self.refused:
            self.refused.append(attempt)
        raise PermissionError(errno.EACCES, f"A rehearsal may not {attempt}")
