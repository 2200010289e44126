"""Dunnock: an offline voice assistant for small robots."""

from typing import TYPE_CHECKING, Any

from dunnock.system.collector import import_uncollected

if TYPE_CHECKING:
    from dunnock.assistant import Assistant as Assistant
    from dunnock.dialogue.actions.api import Confirm as Confirm
    from dunnock.dialogue.actions.api import Context as Context
    from dunnock.dialogue.actions.api import Focus as Focus
    from dunnock.dialogue.actions.api import Output as Output
    from dunnock.dialogue.actions.api import Refused as Refused
    from dunnock.dialogue.actions.api import Say as Say
    from dunnock.dialogue.actions.api import action as action
    from dunnock.dialogue.events import CancelReminders as CancelReminders
    from dunnock.dialogue.events import FollowUp as FollowUp
    from dunnock.dialogue.events import Remind as Remind
    from dunnock.dialogue.events import SetLoop as SetLoop
    from dunnock.dialogue.events import SetSlot as SetSlot
    from dunnock.dialogue.events import Signal as Signal
    from dunnock.errors import DunnockError as DunnockError
    from dunnock.records import Effect as Effect
    from dunnock.records import Parse as Parse
    from dunnock.records import Reply as Reply
    from dunnock.records import Turn as Turn

# Imported on first use, so that a command that needs no model loads no NumPy.
_EXPORTS = {
    "assistant": ("Assistant",),
    "dialogue.actions.api": ("Confirm", "Context", "Focus", "Output", "Refused", "Say", "action"),
    "dialogue.events": ("CancelReminders", "FollowUp", "Remind", "SetLoop", "SetSlot", "Signal"),
    "errors": ("DunnockError",),
    "records": ("Effect", "Parse", "Reply", "Turn"),
}
__all__ = [name for names in _EXPORTS.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            value = globals()[name] = getattr(import_uncollected(f"dunnock.{module}"), name)
            return value
    raise AttributeError(f"module 'dunnock' has no attribute {name!r}")
