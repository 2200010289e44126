"""Questions about devices. An answer never has an effect."""

from collections.abc import Iterator

from dunnock import Context, Focus, FollowUp, Output, Say, SetSlot, action

from ..house.devices import Device, Status
from .changes import describe
from .choosing import choose, just_mentioned
from .home import HOUSE, HOUSE_SECONDS, Objection, refresh_house

_KINDS = ["light", "switch", "thermostat", "cover", "lock", "player"]
_KIND_OF_INTENT = {"ask_temperature": "thermostat", "ask_playing": "player"}
_NOT_KNOWN = r"outside|outdoors|tomorrow|tonight|will it|going to|forecast|weather"
_ELSEWHERE = r"(hot|cold|warm) is (?!(it|the|my|our|this)\b)\w+"
_AT_REST = ("off", "closed", "locked")
_MOST_NAMED = 3


@action(seconds=HOUSE_SECONDS)
def action_report(context: Context) -> Iterator[Output]:
    refresh_house()
    if not context.form:
        yield FollowUp("action_listen")  # this may have run in place of a command
    devices, is_settled = _subject(context)
    statuses = dict(zip(devices, HOUSE.statuses(devices), strict=True))
    if len(devices) > _MOST_NAMED and not context.entity("room"):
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


def _subject(context: Context) -> tuple[list[Device], bool]:
    intent, earlier = context.parse.intent.name, just_mentioned(context)
    is_elsewhere = context.says(_ELSEWHERE) and not context.entity("room")  # "how hot is London"
    if is_elsewhere or context.says(_NOT_KNOWN) or (context.doubts and intent == "ask_temperature"):
        raise Objection("utter_out_of_scope")
    if intent in _KIND_OF_INTENT:
        return choose(context, [_KIND_OF_INTENT[intent]])
    if context.says(r"(un)?lock\w*|secure"):
        kind = "lock"
    elif context.says("open|closed?|shut"):
        kind = "cover"
    else:
        kind = earlier[0].kind if earlier and intent != "ask_state" else "light"
    if context.says("anything|everything") and kind == "light" and not context.entity("room"):
        devices = [d for d in HOUSE.devices.values() if d.kind in ("light", "switch", "player")]
        if devices:
            return devices, False
    if context.says("which|any|how many|what lights") and not context.entity("room"):
        devices = [device for device in HOUSE.devices.values() if device.kind == kind]
        if devices and not context.entity("device"):
            return devices, False
    return choose(context, [kind, *_KINDS])


def _spoken(device: Device, status: Status) -> str:
    state, level, detail, _ = status
    if state in (*_AT_REST, "unavailable") or level is None or device.kind == "cover":
        return state
    if device.kind == "thermostat":
        return f"set to {level:g} degrees"
    if device.kind == "player":
        title = detail if state == "playing" else ""
        return f"{state} {title}".strip() + f", at {level:g} percent volume"
    return ", ".join(filter(None, (state, detail, f"at {level:g} percent" if level < 100 else "")))
