"""Imports the custom actions of a project folder."""

import importlib
import itertools
import logging
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from dunnock.dialogue.actions.api import ActionFunction, declaration
from dunnock.dialogue.actions.sources import SDK_FIX, ActionSources, has_sdk
from dunnock.errors import DunnockError, Source
from dunnock.system.logs import log_failure, summary

_log = logging.getLogger(__name__)
_PACKAGE_PREFIX = "_dunnock_project_"
_INSTALL_IT = (
    "Install its package beside Dunnock. rasa-sdk actions can instead stay on their own server: "
    "give --action-server URL."
)
_package_numbers = itertools.count()
_HOOKS = "setup", "setup_simulation", "hand_over", "take_over", "teardown"
SETUP, SIMULATION, HAND_OVER, TAKE_OVER, TEARDOWN = _HOOKS


class ProjectCode(NamedTuple):
    """A folder's actions, and the functions that are called when it starts and is replaced."""

    actions: dict[str, ActionFunction]
    hooks: dict[str, list[Callable[..., Any]]]
    package: str = ""
    folder: Path = Path()
    sdk_executor: Any = None
    """rasa-sdk's `ActionExecutor`, if the folder has such actions and they run in this process."""

    @classmethod
    def empty(cls, package: str = "", folder: Path = Path()) -> "ProjectCode":
        return cls({}, {name: [] for name in _HOOKS}, package, folder)

    @property
    def action_names(self) -> set[str]:
        return {*self.actions, *(self.sdk_executor.actions if self.sdk_executor else ())}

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


def import_actions(folder: Path, has_server: bool = False) -> ProjectCode:
    """Import `actions.py`, or the modules of `actions/`. A server keeps those for rasa-sdk.

    The folder becomes a package of its own on each call, so that actions can import their
    neighbours relatively and two assistants share no module's variables.
    """
    package = ModuleType(f"{_PACKAGE_PREFIX}{next(_package_numbers)}")
    package.__path__ = [str(folder.resolve())]
    sys.modules[package.__name__] = package
    code = ProjectCode.empty(package.__name__, folder)
    _forget_finders(package.__path__[0])  # files may have come or gone since an earlier call
    try:
        own, for_sdk = ActionSources.of(folder)
        if for_sdk:
            from dunnock.dialogue.actions.own_imports import allow_absolute_imports

            allow_absolute_imports(package)
        for source in own:
            module = _import(code, source.path)
            _collect_actions(module, source.path, code)
            _collect_hooks(module, code)
        if for_sdk and not has_server:
            code = _with_sdk_actions(code, [source.path for source in for_sdk])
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


def _import(code: ProjectCode, path: Path) -> ModuleType:
    parts = path.relative_to(code.folder).with_suffix("").parts
    with _blaming(code.folder, path):
        return importlib.import_module(".".join([code.package, *parts]).removesuffix(".__init__"))


def _with_sdk_actions(code: ProjectCode, paths: list[Path]) -> ProjectCode:
    if not has_sdk():
        names = ", ".join(map(str, paths))
        _log.warning("rasa-sdk is not installed, so these are not loaded: %s. %s", names, SDK_FIX)
        return code
    for path in paths:
        _collect_actions(_import(code, path), path, code)

    from inspect import isabstract

    from rasa_sdk import Action
    from rasa_sdk.executor import ActionExecutor
    from rasa_sdk.utils import all_subclasses

    # The executor's own search would also take the classes of every other loaded project.
    executor = ActionExecutor()
    for kind in all_subclasses(Action):
        package = kind.__module__.partition(".")[0]
        is_foreign = package != code.package and package.startswith(_PACKAGE_PREFIX)
        if not (is_foreign or package == "rasa_sdk" or isabstract(kind)):
            path = Path(getattr(sys.modules.get(kind.__module__), "__file__", None) or code.folder)
            with _blaming(code.folder, path, f"{kind.__name__}: "):
                executor.register_action(kind)
    return code._replace(sdk_executor=executor)


@contextmanager
def _blaming(folder: Path, default: Path, subject: str = "") -> Iterator[None]:
    try:
        yield
    except DunnockError:
        raise
    except ModuleNotFoundError as error:
        raise DunnockError(f"{_blame(error, folder, default)}: {error}. {_INSTALL_IT}") from error
    except (Exception, SystemExit) as error:
        raise DunnockError(f"{_blame(error, folder, default)}: {subject}{error!r}") from error


def _blame(error: BaseException, folder: Path, default: Path) -> Source:
    """The line of the project's own code that an error came from."""
    if isinstance(error, SyntaxError) and error.filename:
        return Source(error.filename, error.lineno or 0)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if Path(frame.filename).is_relative_to(folder.resolve()):
            return Source(frame.filename, frame.lineno or 0)
    return Source(str(default))


def _collect_actions(module: ModuleType, path: Path, code: ProjectCode) -> None:
    for member in vars(module).values():
        declared = declaration(member)
        if declared and code.actions.setdefault(declared.name, member) is not member:
            raise DunnockError(f"{path}: the action '{declared.name}' is defined twice.")


def _collect_hooks(module: ModuleType, code: ProjectCode) -> None:
    for name, functions in code.hooks.items():
        function = getattr(module, name, None)
        if callable(function) and not declaration(function) and function not in functions:
            functions.append(function)
