"""Makes a change now, later or for a while, asks first where it must, and takes it back."""

from collections.abc import Iterator
from datetime import datetime

from dunnock import CancelReminders, Confirm, Context, Effect, Focus, Output, Say, action

from ..house.devices import Device
from .changes import OPPOSITES, Plan, plan
from .home import ANSWER_SECONDS, HOUSE, HOUSE_SECONDS, Objection, refresh_house
from .names import EVERY, spared_span, wanted
from .pending import Timer, free_keys, spoken_when
from .telling import announce, as_order, describe
from .timing import Timing

_LATEST_SECONDS = 600
_AT_REST = ("turn_off", "close", "lock", "pause", "stop_vacuum", "dock_vacuum")


def carry_out(context: Context, devices: list[Device], timing: Timing) -> list[Output]:
    statuses = dict(zip(devices, HOUSE.statuses(devices), strict=True))
    planned = plan(context.slots["command"], statuses, context.slots["setting"])
    focus: dict[str, object] = {"devices": [device.label for device in devices]}
    now = [] if timing.start else planned.effects
    later = list(_for_later(context, planned, timing)) if planned.effects else []
    outputs: list[Output] = [*now, *announce(now), *describe(planned.unchanged)]
    way_back: list[Output] = list(planned.undo or ()) if now else []
    orders = [_as_question(context, now)] * bool(now)
    for key, (seconds, timer) in zip(free_keys(context, len(later)), later, strict=True):
        when = spoken_when(context, timer, seconds)
        outputs += [timer.reminder(key, seconds), Say("utter_will", what=timer.message, when=when)]
        way_back += [CancelReminders(key), Say("utter_cancelled", name=timer.name)]
        orders.append(f"{_as_question(context, timer.changes)} {when}")
        focus["timer"] = key
    outputs.append(Focus({**focus, "undo": way_back}))

    effects = [*now, *(effect for _, timer in later for effect in timer.changes)]
    if timing.is_unclear and effects:
        question = Say("utter_confirm_now", what=orders[0])
    elif any(map(_lets_someone_in, effects)) or _is_everywhere(context, planned.effects):
        question = Say("utter_confirm", what=", and ".join(orders))
    else:
        return outputs
    return [Focus({"devices": focus["devices"]}), Confirm(question, outputs, ANSWER_SECONDS)]


def run_scheduled(context: Context, timer: Timer) -> list[Output]:
    """After a power cut, nobody may be there any more for a heater or an open door."""
    is_late = context.now - (timer.due or context.now) > _LATEST_SECONDS
    if is_late and any(effect.name not in _AT_REST for effect in timer.changes) and not timer.ends:
        return [Say("utter_missed", what=timer.message)]
    refresh_house()
    if is_late and any(map(_lets_someone_in, timer.changes)):
        return [Say("utter_missed", what=timer.message)]
    return [*timer.changes, *announce(timer.changes)]


@action("action_undo", seconds=HOUSE_SECONDS)
def undo(context: Context) -> list[Output]:
    """Each skill leaves the outputs that take its last change back in the focus."""
    if not (way_back := context.focus.get("undo")):
        return [Say("utter_nothing_to_undo")]
    effects = [output for output in way_back if isinstance(output, Effect)]
    done = Focus({"devices": context.focus.get("devices")})
    outputs = [*way_back, *announce(effects), done]
    if any(map(_lets_someone_in, effects)):
        return [Confirm(Say("utter_confirm", what=as_order(effects)), outputs, ANSWER_SECONDS)]
    return outputs


def _for_later(context: Context, planned: Plan, timing: Timing) -> Iterator[tuple[float, Timer]]:
    """The start of a command and its end, each with the seconds until then."""
    start, steps = timing.start or context.now, []
    if timing.start:
        steps.append((start, planned.effects, False))
    if timing.length:
        steps.append((start + timing.length, _ending(planned), True))
    for due, effects, ends in steps:
        if (seconds := due - context.now) <= 0:
            raise Objection("utter_time_has_passed")
        time = datetime.fromtimestamp(due).astimezone().isoformat() if timing.by_clock else None
        stored = [[effect.name, dict(effect.data)] for effect in effects]
        timer = Timer(time=time, message=as_order(effects), effects=stored, ends=ends)
        yield seconds, timer._replace(due=due if context.local_time else None)


def _ending(planned: Plan) -> list[Effect]:
    """What is on for an hour goes off after it, even if it was on before. A level goes back."""
    if all(effect.name in OPPOSITES and "percent" not in effect.data for effect in planned.effects):
        targets = ((effect, HOUSE.target(effect)) for effect in planned.effects)
        return [device.effect(OPPOSITES[effect.name]) for effect, device in targets if device]
    if not planned.undo:
        raise Objection("utter_no_way_back")
    return planned.undo


def _lets_someone_in(effect: Effect) -> bool:
    device = HOUSE.target(effect)
    return bool(device and device.is_door and effect.name not in ("lock", "close"))


def _is_everywhere(context: Context, effects: list[Effect]) -> bool:
    is_every = context.says(EVERY) or spared_span(context)
    has_place = context.says("in here|this room") or any(part.rooms for part in wanted(context))
    kinds = {device.kind for effect in effects if (device := HOUSE.target(effect))}
    return bool(is_every) and not has_place and len(effects) > 2 and kinds <= {"light", "switch"}


def _as_question(context: Context, effects: list[Effect]) -> str:
    if not _is_everywhere(context, effects) or any(map(_lets_someone_in, effects)):
        return as_order(effects)
    kind = next(device.kind for effect in effects if (device := HOUSE.target(effect)))
    verb = effects[0].name.replace("_", " ") if "turn" in effects[0].name else "change"
    return f"{verb} {'all the other' if spared_span(context) else 'every'} {kind}" + (
        "s" if spared_span(context) else " in the house"
    )
