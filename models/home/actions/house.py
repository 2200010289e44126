"""The house as the assistant believes it to be. It starts dark and locked.

Nothing here touches a device. The robot's code does that, in its effect handler.
"""

from dataclasses import dataclass, field

from dunnock import Assistant, Effect

ROOMS = ("kitchen", "living room", "bedroom", "office", "hall")


@dataclass
class Light:
    is_on: bool = False
    percent: int = 100


@dataclass
class House:
    lights: dict[str, Light] = field(default_factory=lambda: {room: Light() for room in ROOMS})
    is_locked: bool = True

    def note(self, effect: Effect) -> None:
        """Keep up with an effect."""
        light = self.lights.get(effect.data.get("room", ""))
        if effect.name in ("lock", "unlock"):
            self.is_locked = effect.name == "lock"
        elif light and effect.name in ("turn_on", "turn_off"):
            light.is_on = effect.name == "turn_on"
        elif light and effect.name == "set_brightness":
            light.is_on, light.percent = True, effect.data["percent"]


HOUSE = House()


def setup(assistant: Assistant) -> None:
    # Handlers added later are asked first, so an effect that the robot refuses never gets here.
    assistant.add_effect_handler(HOUSE.note)
