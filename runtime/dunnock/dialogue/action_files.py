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
from dunnock.logs import log_failure, summary

_log = logging.getLogger(__name__)
_package_numbers = itertools.count()
_HOOKS = "setup", "setup_simulation", "hand_over", "take_over", "teardown"
SETUP, SIMULATION, HAND_OVER, TAKE_OVER, TEARDOWN = _HOOKS


class ProjectCode(NamedTuple):
    """A folder's actions, and the functions that are called when it starts and is replaced."""

    actions: dict[str, ActionFunction]
    hooks: dict[str, list[Callable[..., Any]]]
    package: str = ""
    folder: Path = Path()

    @classmethod
    def empty(cls, package: str = "", folder: Path = Path()) -> "ProjectCode":
        return cls({}, {name: [] for name in _HOOKS}, package, folder)

    def set_up(self, assistant: object, hook: str = SETUP) -> None:
        """Call each `setup(assistant)`. Raises a DunnockError with the file and line."""
        for setup in self.hooks[hook]:
            self._call(setup, assistant)

    def hand_over(self, successor: "ProjectCode") -> None:
        """Pass what each module's `hand_over()` returns to its successor's `take_over(data)`."""
        givers = {_module_name(giver): giver for giver in self.hooks[HAND_OVER]}
        for taker in successor.hooks[TAKE_OVER]:
            if giver := givers.get(_module_name(taker)):
                try:
                    data = giver()
                except Exception as error:  # or no update could ever mend this very function
                    log_failure(_log, error, "A hand_over function failed.")
                else:
                    successor._call(taker, data, describe=summary)

    def tear_down(self) -> None:
        """Call each `teardown()`. A failure is only logged."""
        for teardown in self.hooks[TEARDOWN]:
            try:
                teardown()
            except (Exception, SystemExit) as error:
                log_failure(_log, error, "A teardown function failed.")

    def _call(
        self,
        function: Callable[..., Any],
        argument: object,
        describe: Callable[[BaseException], str] = repr,
    ) -> None:
        try:
            function(argument)
        except DunnockError:
            raise
        except (Exception, SystemExit) as error:
            place = _blame(error, self.folder, self.folder)
            raise DunnockError(f"{place}: {describe(error)}") from error


def _module_name(function: Callable[..., Any]) -> str:
    return getattr(function, "__module__", "").partition(".")[2]


def import_actions(folder: Path) -> ProjectCode:
    """Import `actions.py`, or the modules of `actions/`, that use Dunnock.

    The folder becomes a package of its own on each call, so that actions can import their
    neighbours relatively and two assistants share no module's variables.
    """
    package = ModuleType(f"_dunnock_project_{next(_package_numbers)}")
    package.__path__ = [str(folder.resolve())]
    sys.modules[package.__name__] = package
    code = ProjectCode.empty(package.__name__, folder)
    _forget_finders(package.__path__[0])  # files may have come or gone since an earlier call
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
    if root := sys.modules.get(package):
        _forget_finders(root.__path__[0])
    for name in list(sys.modules):
        if name.partition(".")[0] == package:
            sys.modules.pop(name, None)


def _forget_finders(folder: str) -> None:
    for path in list(sys.path_importer_cache):
        if f"{path}/".startswith(f"{folder}/"):
            sys.path_importer_cache.pop(path, None)


def _import(package: str, folder: Path, path: Path) -> ModuleType | None:
    parts = path.relative_to(folder).with_suffix("").parts
    try:
        source = path.read_bytes()
        if b"dunnock" not in source:
            if b"rasa_sdk" in source:
                _log.info("%s is written for rasa-sdk, so it runs only in an action server.", path)
            return None
        return importlib.import_module(".".join([package, *parts]).removesuffix(".__init__"))
    except (Exception, SystemExit) as error:
        raise DunnockError(f"{_blame(error, folder, path)}: {error!r}") from error


def _blame(error: BaseException, folder: Path, default: Path) -> Source:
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
    for name, functions in code.hooks.items():
        function = getattr(module, name, None)
        if callable(function) and not declaration(function) and function not in functions:
            functions.append(function)
