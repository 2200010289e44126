"""Commands for devices: an action reads one, a form fills its gaps, and an action does it."""

import re
from collections.abc import Iterator

from dunnock import Context, Effect, FollowUp, Output, Say, SetLoop, SetSlot, action
from dunnock.spoken import listed

from ..house.devices import COLORS
from .carrying_out import carry_out, undo
from .changes import KINDS, SETTERS, STEPS, check_level
from .choosing import choose, just_mentioned, labelled
from .home import HOUSE, HOUSE_SECONDS, Objection, named, refresh_house
from .names import EVERY, spared_span, wanted
from .pending import cancel, running
from .timers import manage
from .timing import NOW, Timing, read_timing
from .wording import check_device, check_wording, read_command, read_setting, suitable_kinds

_COMPLAINT = r"(it|i|we)(['’]?(s|m|re)| is| am| are) (?!.*(turn|switch|put|make|set))"
_FOR_A_TIMER = {"pause": "pause_timer", "play": "resume_timer", "turn_off": "cancel_timer"}


@action(seconds=HOUSE_SECONDS)
def action_read_command(context: Context) -> Iterator[Output]:
    """Start each command afresh, so that a room named earlier is never assumed."""
    yield from (SetSlot("requested_slot", None), SetLoop(None))
    if any(doubt.reason == "question" for doubt in context.doubts):  # "have I shut the garage"
        yield FollowUp("action_report")
        return
    is_complaint = context.text != context.parse.text and re.match(_COMPLAINT, context.text, re.I)
    if is_complaint and re.search(r"\w", context.parse.text[context.span[1] :]):
        yield FollowUp("action_listen")  # in "it's stuffy, put the fan on", it is only the reason
        return
    command = read_command(context)
    if "timer" in context.focus and command in _FOR_A_TIMER and _is_bare(context):  # "pause it"
        yield from (*manage(context, _FOR_A_TIMER[command]), FollowUp("action_listen"))
        return
    refresh_house()
    setting, timing = read_setting(context, command), read_timing(context)
    leaving = "leave|keep" if context.span[0] > len("please ") else "leave"
    if timing == NOW and context.says(f"^((and|but|just|please) )*({leaving}) .* (on|off|alone)"):
        raise Objection("utter_okay")  # to leave something on is to do nothing
    check_wording(context, command, setting)
    devices, is_settled = choose(context, suitable_kinds(context, command))
    check_device(context, command, setting, devices[0])
    if command == "start_vacuum" and setting and not HOUSE.rooms.keys() >= set(setting):
        raise Objection("utter_no_device", name=listed(setting, "or"))
    if command == "start_vacuum" and len(setting or ()) > 1:
        raise Objection("utter_one_room")
    labels = [device.label for device in devices]
    yield SetSlot("command", command)
    yield SetSlot("setting", setting)
    yield SetSlot("timing", timing._asdict())
    yield SetSlot("options", labels)
    yield SetSlot("targets", labels if is_settled else None)
    if command not in (*SETTERS, "set_color") and context.parse.intent.name.startswith("set_"):
        yield FollowUp("device_form")  # a step needs no level


@action
def action_ask_targets(context: Context) -> Say:
    options = labelled(context.slots["options"])
    rooms = {device.room for device in options}
    if len(rooms) > 1 and "" not in rooms:
        return Say("utter_which_room")
    names = [device.label for device in options]
    return Say("utter_which_device", names=listed(names[:6] + ["another"] * (len(names) > 6), "or"))


@action
def action_ask_setting(context: Context) -> Say:
    if context.slots["command"] == "set_color":
        return Say("utter_which_color")
    words = {"thermostat": "warm", "player": "loud", "fan": "fast", "cover": "open"}
    return Say(f"utter_how_{words.get(labelled(context.slots['targets'])[0].kind, 'bright')}")


@action(seconds=HOUSE_SECONDS)
def validate_device_form(context: Context) -> Iterator[Output]:
    """Turn an answer, such as "the kitchen", into devices."""
    is_answer = "targets" in context.candidates or context.says(f"in here|this room|{EVERY}")
    is_answer &= context.parse.intent.name in ("inform", "same_again", "nlu_fallback")
    if is_answer and context.slots["requested_slot"] == "targets":
        options = labelled(context.slots["options"])
        try:
            check_wording(context, "", None)
            if (timing := read_timing(context)) != NOW:
                yield SetSlot("timing", timing._asdict())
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
        command, device = context.slots["command"], labelled(context.slots["options"])[0]
        setting = read_setting(context, command)
        try:
            if command == "set_color" and str(setting).lower() not in COLORS:
                raise Objection("utter_unknown_color")
            if setting is None:
                raise Objection("utter_default")
            check_device(context, command, setting, device)
            if command != "set_color":
                check_level(device, command, setting)
        except Objection as objection:
            yield objection.apology
            setting = None
        yield SetSlot("setting", setting.lower() if isinstance(setting, str) else setting)


@action(seconds=HOUSE_SECONDS)
def action_carry_out(context: Context) -> list[Output]:
    return carry_out(context, labelled(context.slots["targets"]), _timing(context))


@action(seconds=HOUSE_SECONDS)
def action_same_again(context: Context) -> list[Output]:
    """Repeat the last command, for "and the bedroom too"."""
    if "reported" in context.focus:
        return [FollowUp("action_report")]
    earlier, command = just_mentioned(context), context.slots["command"]
    was_abandoned = command in (*SETTERS, "set_color") and context.slots["setting"] is None
    if not earlier or not command or was_abandoned or not wanted(context) or "vacuum" in command:
        return [Say("utter_nothing_to_repeat")]
    first = earlier[0]
    others = () if command in SETTERS or command in STEPS else KINDS[command]
    check_wording(context, "", None)
    default = first.name if first.kind == "switch" or first.is_door else first.kind
    devices, is_settled = choose(context, [first.kind, *others], default)
    if not is_settled:
        raise Objection("utter_name_the_device")
    timing = read_timing(context)
    return carry_out(context, devices, _timing(context) if timing == NOW else timing)


@action(seconds=HOUSE_SECONDS)
def action_answer_which(context: Context) -> list[Output]:
    """A bare name answers "Which one?", or goes on with "turn off the hall light and ..."."""
    if asked := context.focus.get("asked"):
        return manage(context, **asked)
    goes_on = context.parse.text[: context.span[0]].lower().endswith(" and ")
    if goes_on and just_mentioned(context) and "reported" not in context.focus:
        return action_same_again(context)
    return [Say("utter_default")]


@action
def action_stop(context: Context) -> list[Output]:
    """Right after a timer is set, "cancel that" is about the timer."""
    if (
        "timer" in context.focus
        and "undo" in context.focus
        and context.says("cancel|scratch|forget|never")
    ):
        return undo(context)
    return [Effect("stop"), Say("utter_stopped")]


@action
def action_negated(context: Context) -> Iterator[Output]:
    """After "lights off at ten", the words "don't turn them off" cancel that command."""
    names = named(context, "room") + named(context, "device")
    intent = context.parse.intent.name
    entries = [
        entry
        for entry in running(context, "command")
        if any(effect.name == intent for effect in entry.timer.changes)
        and all(name.lower() in entry.timer.name.lower() for name in names)
    ]
    latest = [] if names else [e for e in entries if e.key == context.focus.get("timer")]
    for entry in latest or entries:
        yield from cancel(entry)


def _is_bare(context: Context) -> bool:
    is_about_music = context.says("song|track|film|video|show|play|playing")
    return not (wanted(context) or spared_span(context) or context.says(EVERY) or is_about_music)


def _timing(context: Context) -> Timing:
    return Timing(**context.slots["timing"] or {})
