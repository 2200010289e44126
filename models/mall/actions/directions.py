"""A route in words."""

import math

from .floor_map import Route, Step


def in_words(route: Route) -> str:
    """As in "Head for the clock, then turn left for the west court"."""
    phrases: list[str] = []
    verb = ""
    for before, step in zip((None, *route.steps), route.steps, strict=False):
        continues = before is not None and before.way == step.way
        turn = _turn(before, step) if before and continues and step.way == "walk" else ""
        if continues and not turn:
            phrases.pop()  # straight on, or one more floor: only the end is worth naming
        elif step.way == "walk":
            verb = f"turn {turn} for" if turn else "head for"
        else:
            verb = f"take the {step.way} to"
        is_level = step.start.floor.casefold() == step.end.floor.casefold()
        phrases.append(f"{verb} {step.end.name if is_level else step.end.floor}")
    *first, last = phrases
    sentence = f"{', '.join(first)}, then {last}" if first else last
    return sentence[0].upper() + sentence[1:]


def _turn(before: Step, after: Step) -> str:
    """Which way a walker turns between two steps. Empty for straight on."""
    degrees = (_bearing(after) - _bearing(before) + 180) % 360 - 180
    if abs(degrees) < 40:
        return ""
    return "left" if degrees > 0 else "right"


def _bearing(step: Step) -> float:
    return math.degrees(math.atan2(step.end.y - step.start.y, step.end.x - step.start.x))
