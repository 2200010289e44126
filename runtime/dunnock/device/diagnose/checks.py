"""The results of the doctor and the self-test, and the one way in which both run a check."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from dunnock.device.board import Board
from dunnock.errors import DunnockError

PASSED, WARNING, FAILED, SKIPPED = "passed", "warning", "failed", "skipped"
SKIPPABLE = ("actions", "stories", "speech", "time", "memory")
_DETAILS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Check:
    """One check's outcome."""

    name: str
    status: str
    message: str
    fix: str = ""
    """What to do. The doctor gives one with every warning and failure."""
    details: tuple[str, ...] = ()
    measured: float | None = None
    """In the unit of the profile's budget for it."""
    seconds: float = 0.0

    def with_fix(self) -> str:
        """As the doctor prints it."""
        line = f"{self.status:8} {self.name}: {self.message}"
        return f"{line}\n{'':8} fix: {self.fix}" if self.fix else line

    def with_details(self) -> str:
        """As a row of the self-test's table."""
        status = self.status.upper() if self.status == FAILED else self.status
        lines = [*self.message.splitlines(), *self.details[:_DETAILS_SHOWN]]
        if (more := len(self.details) - _DETAILS_SHOWN) > 0:
            lines.append(f"... and {more} more.")
        return f"{status:8} {self.name:12} " + f"\n{'':22}".join(lines)


@dataclass(frozen=True, slots=True)
class Examination:
    """All checks of one run. Warnings leave `is_ok` true."""

    is_ok: bool
    assistant: str
    board: Board
    interpreter: str
    checks: Sequence[Check]

    @classmethod
    def of(cls, assistant: str, board: Board, checks: Sequence[Check]) -> "Examination":
        try:
            from dunnock.bundle.graph import interpreter_name

            interpreter = interpreter_name()
        except Exception:  # the check that needed it has said why
            interpreter = "no interpreter"
        is_ok = all(check.status != FAILED for check in checks)
        return cls(is_ok, assistant, board, interpreter, checks)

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


class Skipped(Exception):
    """Raised by a check that cannot be made, with the reason."""


def verdict(is_ok: bool, message: str, details: Iterable[str] = ()) -> Check:
    """A check that was made. `attempt` fills in its name."""
    return Check("", PASSED if is_ok else FAILED, message, details=tuple(details))


def attempt(name: str, step: Callable[[], Check], fix: str = "") -> Check:
    """Run and time a check. Whatever it raises becomes its result.

    With a `fix`, a failure gets the error's own advice as its fix or, failing that, this one.
    """
    started = time.perf_counter()
    try:
        check = step()
    except Skipped as reason:
        check = Check(name, SKIPPED, str(reason))
    except (DunnockError, ImportError, OSError) as error:
        advice = error.fix if fix and isinstance(error, DunnockError) else ""
        check = Check(name, FAILED, str(error).removesuffix(advice).rstrip(), advice)
    except Exception as error:
        check = Check(name, FAILED, f"Unexpected {error!r}")
    if check.status == FAILED:
        check = replace(check, fix=check.fix or fix)
    return replace(check, name=name, seconds=round(time.perf_counter() - started, 3))
