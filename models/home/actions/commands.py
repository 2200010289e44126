"""Commands for devices: an action reads one, a form fills its gaps, and an action does it."""

from collections.abc import Iterator

from dunnock import Confirm, Context, Effect, Focus, FollowUp, Output, Say, SetLoop, SetSlot, action
from dunnock.spoken import listed

from ..house.devices import COLORS, Device
from .changes import KINDS, PRESETS, SETTERS, STEPS, announce, plan
from .choosing import EVERY, choose, just_mentioned, names_nothing
from .home import ANSWER_SECONDS, HOUSE, HOUSE_SECONDS, Objection, refresh_house
from .wording import check_wording, read_command, read_setting, suitable_kinds


@action(seconds=HOUSE_SECONDS)
def action_read_command(context: Context) -> Iterator[Output]:
    """Start each command afresh, so that a room named earlier is never assumed."""
    yield from (SetSlot("requested_slot", None), SetLoop(None))
    if context.doubts:  # a question, such as "have I shut the garage door"
        yield FollowUp("action_report")
        return
    refresh_house()
    command, setting = read_command(context), read_setting(context)
    check_wording(context, command, setting)
    devices, is_settled = choose(context, suitable_kinds(context, command))
    labels = [device.label for device in devices]
    yield SetSlot("command", command)
    yield SetSlot("setting", setting)
    yield SetSlot("options", labels)
    yield SetSlot("targets", labels if is_settled else None)


@action
def action_ask_targets(context: Context) -> Say:
    options = _devices(context, "options")
    rooms = {device.room for device in options}
    if len(rooms) > 1 and "" not in rooms:
        return Say("utter_which_room")
    names = [device.label for device in options]
    return Say("utter_which_device", names=listed(names[:6] + ["another"] * (len(names) > 6), "or"))


@action
def action_ask_setting(context: Context) -> Say:
    if context.slots["command"] == "set_color":
        return Say("utter_which_color")
    questions = {"thermostat": "utter_how_warm", "player": "utter_how_loud"}
    return Say(questions.get(_devices(context, "targets")[0].kind, "utter_how_bright"))


@action(seconds=HOUSE_SECONDS)
def validate_device_form(context: Context) -> Iterator[Output]:
    """Turn an answer, such as "the kitchen", into devices."""
    if "targets" in context.candidates and context.slots["requested_slot"] == "targets":
        options = _devices(context, "options")
        try:
            check_wording(context, "", None)
            devices, is_settled = choose(context, [device.kind for device in options], "", options)
        except Objection as objection:
            yield from (objection.apology, SetSlot("targets", None))
            return
        yield SetSlot("targets" if is_settled else "options", [device.label for device in devices])
        if not is_settled:
            yield SetSlot("targets", None)


@action(seconds=HOUSE_SECONDS)
def validate_setting_form(context: Context) -> Iterator[Output]:
    yield from validate_device_form(context)
    if "setting" in context.candidates:
        setting, device = context.candidates["setting"], _devices(context, "options")[0]
        if isinstance(setting, str):
            setting = PRESETS.get(setting.lower(), setting.lower())
        is_color = context.slots["command"] == "set_color"
        is_level = not isinstance(setting, str) and device.lowest <= setting <= device.highest
        if not (setting in COLORS if is_color else is_level):
            setting = None
            limits = {"lowest": f"{device.lowest:g}", "highest": f"{device.highest:g}"}
            yield Say("utter_unknown_color" if is_color else "utter_out_of_range", **limits)
        yield SetSlot("setting", setting)


@action(seconds=HOUSE_SECONDS)
def action_carry_out(context: Context) -> list[Output]:
    return _change(context, _devices(context, "targets"))


@action(seconds=HOUSE_SECONDS)
def action_same_again(context: Context) -> list[Output]:
    """Repeat the last command, for "and the bedroom too"."""
    if "reported" in context.focus:
        return [FollowUp("action_report")]
    earlier, command = just_mentioned(context), context.slots["command"]
    needs_setting = command in (*SETTERS, "set_color")
    was_abandoned = needs_setting and context.slots["setting"] is None
    if not earlier or not command or was_abandoned or names_nothing(context):
        return [Say("utter_nothing_to_repeat")]
    first = earlier[0]
    others = () if command in SETTERS or command in STEPS else KINDS[command]
    check_wording(context, "", None)
    default = first.name if first.kind == "switch" or first.is_door else first.kind
    devices, is_settled = choose(context, [first.kind, *others], default)
    if not is_settled:
        raise Objection("utter_name_the_device")
    return _change(context, devices)


@action
def action_stop(context: Context) -> list[Output]:
    return [Effect("stop"), Say("utter_stopped")]


def _change(context: Context, devices: list[Device]) -> list[Output]:
    effects, remarks = plan(context.slots["command"], devices, context.slots["setting"])
    focus = Focus({"devices": [device.label for device in devices]})
    outputs = [*effects, *announce(effects), *remarks]
    verbs = {"activate_scene": "start"}
    risky = [
        f"{verbs.get(e.name, e.name.replace('_', ' '))} the {device.label}"
        for e in effects
        if (device := HOUSE.target(e)) and device.is_door and e.name not in ("lock", "close")
    ]
    is_everywhere = context.says(EVERY) and not context.entity("room")
    if not risky and is_everywhere and len(effects) > 2 and devices[0].kind in ("light", "switch"):
        verb = effects[0].name.replace("_", " ") if "turn" in effects[0].name else "change"
        risky = [f"{verb} every {devices[0].kind} in the house"]
    if not risky:
        return [focus, *outputs]
    question = Say("utter_confirm", what=listed(risky))
    return [focus, Confirm(question, [*outputs, focus], ANSWER_SECONDS)]


def _devices(context: Context, slot: str) -> list[Device]:
    return [HOUSE.devices[label] for label in context.slots[slot] if label in HOUSE.devices]
