"""Keeps the garbage collector out of work that makes many objects and frees few."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType


@contextmanager
def collection_paused() -> Iterator[None]:
    """The collector would go over the same live objects again and again, and find nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def import_uncollected(name: str) -> ModuleType:
    """Import a module, and spare the collector three passes over all that this creates."""
    with collection_paused():
        module = import_module(name)
        if not gc.get_freeze_count():  # what a program froze itself must stay frozen
            # This moves every object to the oldest generation, without looking at any.
            gc.freeze()
            gc.unfreeze()
    return module
