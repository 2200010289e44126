"""Effects as ROS4HRI intents. This needs no ROS."""

from typing import Any

from dunnock.records import STOP_EFFECT, Effect
from dunnock.servers.fields import encode

_NORMAL, _HIGHEST = 128, 255
_STANDARD = frozenset(
    {"engage_with", "move_to", "guide", "grab_object", "bring_object", "place_object", "greet"}
    | {"say", "present_content", "perform_motion", "start_activity", "stop_activity"}
)


def intent_fields(
    effect: Effect, *, goal: object = None, owner: str | None = None, is_urgent: bool = False
) -> dict[str, Any]:
    """The fields of an `hri_actions_msgs/Intent`. A drive has a `goal`, and a task an `owner`."""
    name, roles = effect.name, dict(effect.data)
    if name == STOP_EFFECT:
        name, is_urgent = "stop_activity", True
    elif name not in _STANDARD and goal is None:
        name, roles = "start_activity", {**roles, "object": name}
    elif name not in _STANDARD:
        name = "move_to"
    if goal is not None:
        roles["goal"] = goal
    if name == "guide" and owner:
        roles.setdefault("recipient", owner)
    return {
        "intent": f"__intent_{name}__",
        "data": encode(roles),
        "source": "__unknown_agent__",
        "modality": "__modality_speech__",
        "priority": _HIGHEST if is_urgent else _NORMAL,
        "confidence": 1.0,
    }
