"""Questions about devices. An answer never has an effect."""

import re
from collections.abc import Iterator

from dunnock import Context, Focus, FollowUp, Output, Say, SetSlot, action

from ..house.devices import Device, Status
from .choosing import choose, just_mentioned
from .home import HOUSE, HOUSE_SECONDS, Objection, refresh_house
from .readings import OUTSIDE, report_weather, sensors_asked_about
from .telling import describe

_KINDS = ["light", "switch", "fan", "thermostat", "cover", "lock", "player", "vacuum", "sensor"]
_KIND_OF_INTENT = {"ask_temperature": "thermostat", "ask_playing": "player"}
_FORECAST = r"tomorrow|tonight|will it|going to|forecast|weather"
_ELSEWHERE = r"(hot|cold|warm) is (?!(it|the|my|our|this)\b)\w+"
_AT_REST = ("off", "closed", "locked")
_MOST_NAMED = 3


@action(seconds=HOUSE_SECONDS)
def action_report(context: Context) -> Iterator[Output]:
    refresh_house()
    if not context.form:
        yield FollowUp("action_listen")  # this may have run in place of a command
    intent, sensors = context.parse.intent.name, sensors_asked_about(context)
    is_outside = intent == "ask_temperature" and context.says(OUTSIDE) and not sensors
    if is_outside or (intent == "ask_temperature" and context.says(_FORECAST)):
        yield report_weather(context)
        return
    devices, is_settled = _subject(context, sensors)
    statuses = dict(zip(devices, HOUSE.statuses(devices), strict=True))
    if len(devices) > _MOST_NAMED and not sensors and not context.entity("room"):
        resting = " or ".join(dict.fromkeys(status.state for status in statuses.values()))
        statuses = {d: status for d, status in statuses.items() if status.state not in _AT_REST}
        if not statuses:
            things = f"{devices[0].kind}s" if devices[-1].kind == devices[0].kind else "devices"
            yield Say("utter_all_are", things=things, state=resting)
        is_settled = True
    if not context.form:
        yield SetSlot("command", None)
        labels = [device.label for device in statuses] if is_settled else []
        yield Focus({"devices": labels, "reported": True})
    for device, status in statuses.items():
        if status.measured is not None:
            yield Say("utter_temperature", degrees=f"{status.measured:g}", name=device.label)
    yield from describe({device: _spoken(device, status) for device, status in statuses.items()})


def _subject(context: Context, sensors: list[Device]) -> tuple[list[Device], bool]:
    intent, earlier = context.parse.intent.name, just_mentioned(context)
    is_elsewhere = context.says(_ELSEWHERE) and not context.entity("room")  # "how hot is London"
    is_elsewhere |= bool(context.doubts) and intent == "ask_temperature"
    is_own = any(context.says(re.escape(sensor.name.split()[0])) for sensor in sensors)
    if (is_elsewhere and not is_own) or context.says(_FORECAST):
        raise Objection("utter_out_of_scope")
    if sensors and not context.says("set|target"):
        return sensors[: 2 * _MOST_NAMED], False
    if intent == "ask_sensor" and not context.entity("device"):
        raise Objection("utter_no_sensor")
    if intent in _KIND_OF_INTENT:
        return choose(context, [_KIND_OF_INTENT[intent]])
    if context.says(r"(un)?lock\w*|secure"):
        kind = "lock"
    elif context.says("open|closed?|shut"):
        kind = "cover"
    else:
        kind = earlier[0].kind if earlier and intent != "ask_state" else "light"
    if context.says("anything|everything") and kind == "light" and not context.entity("room"):
        kinds = ("light", "switch", "fan", "player")
        devices = [device for device in HOUSE.devices.values() if device.kind in kinds]
        if devices:
            return devices, False
    if context.says("which|any|how many|what lights") and not context.entity("room"):
        devices = [device for device in HOUSE.devices.values() if device.kind == kind]
        if devices and not context.entity("device"):
            return devices, False
    return choose(context, [kind, *_KINDS])


def _spoken(device: Device, status: Status) -> str:
    state, level, detail = status[:3]
    if state in (*_AT_REST, "unavailable") or level is None:
        return state
    if device.kind == "cover":
        return f"{level:g} percent open" if state == "open" and level < 100 else state
    if device.kind == "thermostat":
        return f"set to {level:g} degrees"
    if device.kind == "player":
        title = detail if state == "playing" else ""
        return f"{state} {title}".strip() + f", at {level:g} percent volume"
    return ", ".join(filter(None, (state, detail, f"at {level:g} percent" if level < 100 else "")))
