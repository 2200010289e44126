"""What the doctor reports."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from dunnock.device.diagnose.checks import FAILED, PASSED
from dunnock.errors import DunnockError

WARNING = "warning"
# Dunnock's errors give the cause, then what to do, which starts with one of these words.
_ADVICE = re.compile(r"(?<=\.) (?=(?:Run|Choose|Plug|Unpack|Delete|Set|Give|In a|On ARM|A Vosk)\b)")


@dataclass(frozen=True, slots=True)
class Finding:
    """One check's outcome. Every warning and failure has a fix."""

    name: str
    status: str
    message: str
    fix: str = ""

    @classmethod
    def of_error(cls, name: str, error: Exception, fix: str) -> "Finding":
        """A failure with the error's own advice, or with `fix` if it has none."""
        message, *advice = _ADVICE.split(str(error), maxsplit=1)
        return cls(name, FAILED, message, advice[0] if advice else fix)

    def __str__(self) -> str:
        line = f"{self.status:8} {self.name}: {self.message}"
        return f"{line}\n{'':8} fix: {self.fix}" if self.fix else line


def attempt(name: str, check: Callable[[], str], fix: str) -> Finding:
    """Run a check that returns what it found, or raises."""
    try:
        return Finding(name, PASSED, check())
    except (DunnockError, ImportError, OSError) as error:
        return Finding.of_error(name, error, fix)
