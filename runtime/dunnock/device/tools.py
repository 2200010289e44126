"""Runs the programs that packing and installing rely on, such as pip and systemctl."""

import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

from dunnock.errors import DunnockError


class PackError(DunnockError):
    """A pack cannot be made or installed."""


def run_tool(
    *command: str | Path,
    explain: Callable[[str], str] | None = None,
    env: Mapping[str, str] | None = None,
) -> bytes:
    """Its output. A failure raises PackError, which `explain` words from its standard error."""
    finished = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=env)
    if finished.returncode:
        cause = finished.stderr.decode(errors="replace").strip()
        line = " ".join(map(str, command))
        raise PackError(explain(cause) if explain else f"`{line}` failed: {cause}")
    return finished.stdout
