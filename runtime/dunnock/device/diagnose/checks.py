"""The results of a self-test, as records, text and JUnit."""

from collections.abc import Iterable
from dataclasses import dataclass

from dunnock.device.board import Board

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"
SKIPPABLE = ("actions", "stories", "speech", "time", "memory")
_DETAILS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Check:
    """One finding. `measured` is in the unit of the profile's budget for it."""

    name: str
    status: str
    message: str
    details: tuple[str, ...] = ()
    measured: float | None = None
    seconds: float = 0.0

    def __str__(self) -> str:
        status = self.status.upper() if self.status == FAILED else self.status
        lines = [*self.message.splitlines(), *self.details[:_DETAILS_SHOWN]]
        if (more := len(self.details) - _DETAILS_SHOWN) > 0:
            lines.append(f"... and {more} more.")
        return f"{status:8} {self.name:12} " + f"\n{'':22}".join(lines)


def verdict(is_ok: bool, message: str, details: Iterable[str] = ()) -> Check:
    """A check that was made. Whoever runs it fills in the name."""
    return Check("", PASSED if is_ok else FAILED, message, tuple(details))


class Skipped(Exception):
    """Raised by a check that cannot be made, with the reason."""


@dataclass(frozen=True, slots=True)
class SelfTestResult:
    """All checks of one run."""

    is_ok: bool
    assistant: str
    board: Board
    interpreter: str
    checks: tuple[Check, ...]

    def summary(self) -> str:
        statuses = [check.status for check in self.checks]
        counts = ", ".join(f"{statuses.count(s)} {s}" for s in (PASSED, FAILED, SKIPPED))
        return f"{counts}. {self.board}, {self.interpreter}."

    def junit(self) -> str:
        from dunnock.evaluation.junit import Case, Suite, junit_xml

        cases = [
            Case(
                check.name,
                failure=check.message if check.status == FAILED else None,
                skipped=check.message if check.status == SKIPPED else None,
                output="\n".join([check.message] * (check.status == PASSED) + [*check.details]),
                seconds=check.seconds,
            )
            for check in self.checks
        ]
        return junit_xml([Suite("selftest", cases)])
