"""Collects the problems of a project, so that one run reports them all."""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from dunnock.errors import Problem, ProjectError, Source

MAX_PROBLEMS_PER_FILE = 200
_MAX_QUOTE_LENGTH = 80


class Refusal(Exception):
    """An error that ends the reading of a file or a row. `line` is 0 where the catcher knows it."""

    def __init__(self, message: str, suggestion: str, line: int = 0) -> None:
        self.message, self.suggestion, self.line = message, suggestion, line


class Report:
    """Errors and warnings. Past a limit for each file, they are only counted."""

    def __init__(self) -> None:
        self._problems: dict[Problem, None] = {}
        self._counts: Counter[tuple[str, bool]] = Counter()
        self.names_are_known = True
        """False once a domain file is unreadable, when every name in it would look undefined."""

    @property
    def has_errors(self) -> bool:
        """Whether anything so far would stop training."""
        return any(is_error for _, is_error in self._counts)

    def is_full(self, file: str) -> bool:
        """Whether a file has so many errors that further ones would not be shown."""
        return self._counts[file, True] >= MAX_PROBLEMS_PER_FILE

    def error(self, source: Source, message: str, suggestion: str) -> None:
        """Note something that stops training."""
        self.add(Problem(source, message, suggestion))

    def warn(self, source: Source, message: str, suggestion: str) -> None:
        """Note something that training works around."""
        self.add(Problem(source, message, suggestion, is_error=False))

    @contextmanager
    def catching(self, source: Source) -> Iterator[None]:
        """Note a Refusal as an error at `source`, and go on after the block."""
        try:
            yield
        except Refusal as refusal:
            place = Source(source.file, source.line or refusal.line)
            self.error(place, refusal.message, refusal.suggestion)

    def unknown(
        self,
        source: Source,
        message: str,
        name: str,
        known: Iterable[str],
        suggestion: str,
        *,
        is_error: bool = False,
    ) -> None:
        """Note a name that is not among `known`, and suggest the one that it most resembles."""
        if self._counts[source.file, is_error] < MAX_PROBLEMS_PER_FILE:
            by_lower_case = {candidate.lower(): candidate for candidate in known}
            wanted = name[:_MAX_QUOTE_LENGTH].lower()
            for match in difflib.get_close_matches(wanted, by_lower_case, n=1, cutoff=0.75):
                suggestion = f"Did you mean {quoted(by_lower_case[match])}? {suggestion}"
        self.add(Problem(source, message, suggestion, is_error))

    def undefined(
        self, source: Source, kind: str, name: str, known: Iterable[str], *, is_error: bool = False
    ) -> None:
        """Note an intent, entity, slot, form, action or response that the domain lacks."""
        if self.names_are_known:
            section = "entities" if kind == "entity" else f"{kind}s"
            message = f"The {kind} {quoted(name)} is not in the domain."
            suggestion = f"If it is new, add it under `{section}`."
            self.unknown(source, message, name, known, suggestion, is_error=is_error)

    def add(self, problem: Problem) -> None:
        """Note a problem, unless it is noted already."""
        if problem not in self._problems:
            key = problem.source.file, problem.is_error
            self._counts[key] += 1
            if self._counts[key] <= MAX_PROBLEMS_PER_FILE:
                self._problems[problem] = None

    def problems(self) -> list[Problem]:
        """Everything found, by file and line."""
        found = list(self._problems)
        for (file, is_error), count in self._counts.items():
            if count > MAX_PROBLEMS_PER_FILE:
                kind = "errors" if is_error else "warnings"
                message = f"Only the first {MAX_PROBLEMS_PER_FILE} {kind} are shown."
                found.append(Problem(Source(file), message, "Fix those first.", is_error))
        return sorted(found, key=lambda problem: (problem.source.file, problem.source.line))

    def raise_errors(self) -> None:
        """Raise a ProjectError with the errors, if there are any."""
        if self.has_errors:
            raise ProjectError([problem for problem in self.problems() if problem.is_error])


def quoted(text: object) -> str:
    """A user's text for a message: short, on one line, with invisible characters spelled out."""
    whole = str(text)
    return repr(whole if len(whole) <= _MAX_QUOTE_LENGTH else whole[:_MAX_QUOTE_LENGTH] + "...")
