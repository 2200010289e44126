"""Imports the custom actions of a project folder."""

import importlib
import itertools
import logging
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from dunnock.dialogue.actions import ActionFunction, declaration
from dunnock.errors import DunnockError, Source

_log = logging.getLogger(__name__)
_package_numbers = itertools.count()


class ProjectCode(NamedTuple):
    """A folder's actions, and its `setup(assistant)` functions."""

    actions: dict[str, ActionFunction]
    setups: list[Callable[[Any], None]]
    package: str


def import_actions(folder: Path) -> ProjectCode:
    """Import `actions.py`, or the modules of `actions/`, that use Dunnock.

    The folder becomes a package of its own on each call, so that actions can import their
    neighbours relatively and two assistants share no module's variables.
    """
    package = ModuleType(f"_dunnock_project_{next(_package_numbers)}")
    package.__path__ = [str(folder.resolve())]
    sys.modules[package.__name__] = package
    code = ProjectCode({}, [], package.__name__)
    try:
        for path in (*folder.glob("actions.py"), *sorted(folder.glob("actions/**/[!.]*.py"))):
            if module := _import(package.__name__, folder, path):
                _collect(module, path, code)
    except DunnockError:
        forget_package(package.__name__)
        raise
    return code


def forget_package(package: str) -> None:
    """Let the modules of `import_actions` be freed."""
    for name in list(sys.modules):
        if name.partition(".")[0] == package:
            sys.modules.pop(name, None)


def _import(package: str, folder: Path, path: Path) -> ModuleType | None:
    parts = path.relative_to(folder).with_suffix("").parts
    try:
        source = path.read_bytes()
        if b"dunnock" not in source:
            if b"rasa_sdk" in source:
                _log.info("%s is written for rasa-sdk, so it runs only in an action server.", path)
            return None
        return importlib.import_module(".".join([package, *parts]).removesuffix(".__init__"))
    except Exception as error:
        raise DunnockError(f"{blame(error, folder, path)}: {error!r}") from error


def blame(error: Exception, folder: Path, default: Path) -> Source:
    """The line of the project's own code that an error came from."""
    if isinstance(error, SyntaxError) and error.filename:
        return Source(error.filename, error.lineno or 0)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if Path(frame.filename).is_relative_to(folder.resolve()):
            return Source(frame.filename, frame.lineno or 0)
    return Source(str(default))


def _collect(module: ModuleType, path: Path, code: ProjectCode) -> None:
    for member in vars(module).values():
        declared = declaration(member)
        if declared and code.actions.setdefault(declared.name, member) is not member:
            raise DunnockError(f"{path}: the action '{declared.name}' is defined twice.")
    setup = getattr(module, "setup", None)
    if callable(setup) and setup not in code.setups:
        code.setups.append(setup)
