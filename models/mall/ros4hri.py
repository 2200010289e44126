"""The mall's effects as the fields of ROS4HRI's `hri_actions_msgs/Intent`. It needs no ROS."""

import json
from typing import Any

from dunnock import Effect

NORMAL, HIGHEST = 128, 255


def intent_fields(effect: Effect) -> dict[str, Any]:
    """Keyword arguments for `Intent`."""
    data = effect.data
    if effect.name == "guide":
        name, roles = "guide", {"goal": data["spot"], "recipient": data["visitor"]}
    elif effect.name == "stop":
        name, roles = "stop_activity", {}
    else:
        name, roles = "start_activity", {"object": effect.name, **data}
    is_routine = effect.name == "guide" or data.get("reason") in ("assistance", "hazard")
    return {
        "intent": f"__intent_{name}__",
        "data": json.dumps(roles),
        "source": "__unknown_agent__",
        "modality": "__modality_speech__",
        "priority": NORMAL if is_routine else HIGHEST,
        "confidence": 1.0,
    }
