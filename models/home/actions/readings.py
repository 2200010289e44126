"""Sensors and the weather. An answer never has an effect."""

import re
from datetime import date

from dunnock import Context, Say, action

from ..house.devices import Device
from .choosing import is_in
from .home import HOUSE, HOUSE_SECONDS, Objection, named, refresh_house
from .names import room_here, strange_words

OUTSIDE = r"outside|outdoors?"

_OTHER_WORDS = {
    "temperature": "temp|warm|hot|cold",
    "humidity": "humid|damp",
    "carbon dioxide": "co2",
    "battery": "batteries|charge",
    "power": "electricity",
    "motion": "movement",
}


def sensors_asked_about(context: Context) -> list[Device]:
    """Those that measure what the message names, in the place or of the thing that it names."""
    sensors = [
        device
        for device in HOUSE.devices.values()
        if device.measures
        and context.says(f"{re.escape(device.measures)}|{_OTHER_WORDS.get(device.measures, '$^')}")
    ]
    rooms, things = named(context, "room"), named(context, "device")
    things += ["out"] if context.says(OUTSIDE) else []
    for room in (room for room in rooms if not re.fullmatch(OUTSIDE, room)):
        sensors = [sensor for sensor in sensors if is_in(sensor, room)]
    for thing in things:
        sensors = [s for s in sensors if thing in " ".join((s.label, s.measures, *s.aliases))]
    words = {word[0] for word in strange_words(context, range(*context.span))}
    if by_name := [sensor for sensor in sensors if words & set(sensor.name.split())]:
        return by_name
    if rooms or things:
        return sensors
    here = [sensor for sensor in sensors if sensor.room and sensor.room == room_here(context)]
    return here or [sensor for sensor in sensors if sensor.measures != "temperature"]


@action("action_report_weather", seconds=HOUSE_SECONDS)
def report_weather(context: Context) -> Say:
    text = context.parse.text.lower()
    strange = strange_words(context, range(*context.span))
    if any(re.search(r"\b(in|at|for) $", text[: word.start()]) for word in strange):
        raise Objection("utter_only_local_weather")
    if any(not re.fullmatch(OUTSIDE, room) for room in named(context, "room")):
        raise Objection("utter_only_local_weather")
    refresh_house()
    when = context.entity("time")
    when = (when["from"] or when["to"]) if isinstance(when, dict) else when
    is_forecast = context.says("will|going to|forecast|later") or (when and not context.says("now"))
    today = date.fromtimestamp(context.now)
    day = (date.fromisoformat(when[:10]) if when else today) if is_forecast else None
    if not (weather := HOUSE.weather(day)):
        raise Objection("utter_no_weather")
    degrees = "" if weather.degrees is None else f"{weather.degrees:g} degrees"
    if day is None:
        return Say("utter_weather", report=" and ".join(filter(None, (weather.condition, degrees))))
    name = {0: "Today", 1: "Tomorrow"}.get((day - today).days, f"{day:%A}")
    report = weather.condition + f", with a high of {degrees}" * bool(degrees)
    return Say("utter_forecast", day=name, report=report)
