"""Lets a project's modules import each other by absolute names, as in `from actions.db import`.

rasa-sdk's server has the project's folder on `sys.path`. One process may hold several projects,
or two versions of one, so here such an import is turned towards the importer's own package.
"""

import builtins
import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_BUILTINS = "_dunnock_builtins"


def allow_absolute_imports(package: ModuleType) -> None:
    """Applies to the modules of `package` that are imported from now on."""

    @cache
    def is_own(name: str) -> bool:
        spec = PathFinder.find_spec(name, package.__path__)
        if spec is None or name in sys.stdlib_module_names:
            return False
        # As in Python, a folder without `__init__.py` gives way to an installed package.
        return bool(spec.origin) or name == "actions" or not find_spec(name)

    def import_module(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if level == 0 and is_own(name.partition(".")[0]):
            globals, level = {"__package__": package.__name__}, 1
        return builtins.__import__(name, globals, locals, fromlist, level)

    setattr(package, _BUILTINS, vars(builtins) | {"__import__": import_module})
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def _builtins_for(module_name: str) -> dict[str, Any] | None:
    package = sys.modules.get(module_name.partition(".")[0])
    return getattr(package, "__dict__", {}).get(_BUILTINS)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = _builtins_for(module.__name__)
        super().exec_module(module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if _builtins_for(name) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


_FINDER = _Finder()
