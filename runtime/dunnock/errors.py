"""What can go wrong through no fault of Dunnock's. Each message names the cause."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Source:
    """A place in a user's file. Lines count from 1; 0 means the file as a whole."""

    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True, slots=True)
class Problem:
    """One finding about a project. An error stops training; a warning does not."""

    source: Source
    message: str
    suggestion: str = ""
    is_error: bool = True

    @classmethod
    def of_loading(cls, source: Source, cause: str) -> "Problem":
        message = cause[:1].upper() + cause[1:].removesuffix(".") + "."
        return cls(source, message, "The assistant does not load until this is fixed.")

    def __str__(self) -> str:
        severity = "error" if self.is_error else "warning"
        return f"{self.source}: {severity}: {self.message} {self.suggestion}".rstrip()


class DunnockError(Exception):
    """Bad input or a missing part. The command line prints the message with no traceback."""

    def __init__(self, message: str = "", *, fix: str = "") -> None:
        """`fix` says what to do. It ends the message, and `dunnock doctor` shows it apart."""
        super().__init__(f"{message} {fix}" if fix else message)
        self.fix = fix


class ProjectError(DunnockError):
    """Project files are wrong."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = tuple(problems)


class BundleError(DunnockError):
    """A bundle is missing, damaged or too new."""


class AudioError(DunnockError):
    """A recording, an audio device or a speech model cannot be used."""


class MissingExtraError(DunnockError):
    """A feature needs packages that the plain install leaves out."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the '{extra}' extra.",
            fix=f"In a Dunnock checkout, run: pip install '.[{extra}]'",
        )
