"""Dunnock: an offline voice assistant for small robots."""

from typing import TYPE_CHECKING, Any

from dunnock.dialogue.actions.api import Confirm, Context, Focus, Output, Refused, Say, action
from dunnock.dialogue.events import CancelReminders, FollowUp, Remind, SetLoop, SetSlot, Signal
from dunnock.errors import DunnockError
from dunnock.records import Effect, Parse, Reply, Turn
from dunnock.system.imports import import_uncollected

if TYPE_CHECKING:
    from dunnock.assistant import Assistant

__all__ = [
    "Assistant",
    "CancelReminders",
    "Confirm",
    "Context",
    "DunnockError",
    "Effect",
    "Focus",
    "FollowUp",
    "Output",
    "Parse",
    "Refused",
    "Remind",
    "Reply",
    "Say",
    "SetLoop",
    "SetSlot",
    "Signal",
    "Turn",
    "action",
]


def __getattr__(name: str) -> Any:
    """`Assistant` is imported on first use, so a command that needs no model loads no NumPy."""
    if name != "Assistant":
        raise AttributeError(f"module 'dunnock' has no attribute {name!r}")
    globals()[name] = import_uncollected("dunnock.assistant").Assistant
    return globals()[name]
