"""The time, the date, and what happens when something falls due."""

from dunnock import Context, Focus, Output, Say, action
from dunnock.spoken import spoken_time

from .alarms import next_time
from .carrying_out import run_scheduled
from .home import HOUSE_SECONDS
from .pending import Timer, free_keys


@action(seconds=HOUSE_SECONDS)
def action_ring(context: Context) -> list[Output]:
    timer = Timer(*map(context.entity, Timer._fields))
    if timer.effects:
        return run_scheduled(context, timer)
    if timer.paused:
        return [timer.effect("cancel_timer"), Say("utter_pause_lapsed", name=timer.name)]
    rang = {"kind": timer.kind, "label": timer.label, "message": timer.message, "at": context.now}
    reply = Say("utter_alarm_done" if timer.time else "utter_timer_done", name=timer.name)
    if timer.message:
        reply = Say("utter_reminder_done", message=timer.message)
    if not timer.days:
        return [reply, Focus({"rang": rang})]
    again, seconds = next_time(context, timer, context.now)
    return [again.reminder(free_keys(context, 1)[0], seconds), reply, Focus({"rang": rang})]


@action
def action_tell_time(context: Context) -> Say:
    now = context.local_time
    return Say("utter_time", time=spoken_time(now)) if now else Say("utter_clock_unset")


@action
def action_tell_date(context: Context) -> Say:
    if (now := context.local_time) is None:
        return Say("utter_clock_unset")
    return Say("utter_date", date=f"{now:%A}, {now:%B} {now.day}, {now.year}")
