"""Finds a project's modules of actions, and tells what each is written for without running it."""

import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from dunnock.errors import DunnockError, Problem, Source
from dunnock.schema.domain import BUILT_IN_ACTIONS, Domain

SDK_FIX = (
    "Install the 'rasa-sdk' extra (in a Dunnock checkout: pip install '.[rasa-sdk]'), "
    "or run an action server and give --action-server URL."
)


class ActionSource(NamedTuple):
    """A Python file, as text."""

    path: Path
    text: str

    def imports(self, package: str) -> bool:
        """Whether a line imports this package or a part of it."""
        statement = rf"^[ \t]*(?:from|import(?: .*,)?)[ \t]+{package}\b"
        return package in self.text and bool(re.search(statement, self.text, re.MULTILINE))

    def find(self, word: str) -> Source | None:
        """The first line that holds a word."""
        match = re.search(rf"\b{re.escape(word)}\b", self.text)
        return match and Source(str(self.path), self.text.count("\n", 0, match.start()) + 1)


class ActionSources(NamedTuple):
    """`actions.py`, or the modules of `actions/`."""

    own: list[ActionSource]
    for_sdk: list[ActionSource]
    """If any module imports rasa_sdk, all that do not import dunnock: actions and their helpers."""

    @classmethod
    def of(cls, folder: Path) -> "ActionSources":
        sources = list(map(_read, (*folder.glob("actions.py"), *_modules(folder / "actions"))))
        if not any(source.imports("rasa_sdk") for source in sources):
            return cls(sources, [])
        own = [source for source in sources if source.imports("dunnock")]
        return cls(own, [source for source in sources if source not in own])


def _modules(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix == ".py" and path.stem != "__main__":
            yield path
        elif path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
            yield from _modules(path)


def _read(path: Path) -> ActionSource:
    try:
        return ActionSource(path, path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        raise DunnockError(f"{path}: the file cannot be read: {error.strerror}.") from error


def has_sdk() -> bool:
    """Whether rasa-sdk is installed."""
    return find_spec("rasa_sdk") is not None


def find_unrunnable_actions(folder: Path, domain: Domain) -> Iterator[Problem]:
    """A warning for each of the domain's actions that is left to a rasa-sdk that is missing."""
    own, for_sdk = ActionSources.of(folder)
    if not for_sdk or has_sdk():
        return
    users = [source for source in for_sdk if source.imports("rasa_sdk")] or for_sdk
    for name in domain.actions:
        if name.startswith("utter_") or name in domain.forms:
            continue
        place = next(filter(None, (source.find(name) for source in (*users, *for_sdk))), None)
        if place or not any(source.find(name) for source in own):
            fate = "give way to the built-in one" if name in BUILT_IN_ACTIONS else "fail"
            message = f"The action '{name}' will {fate}, because rasa-sdk is not installed."
            yield Problem(place or Source(str(users[0].path)), message, SDK_FIX, is_error=False)
