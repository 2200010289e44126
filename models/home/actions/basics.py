"""The time, the date and stopping."""

from datetime import datetime

from dunnock import Context, Effect, Output, Say, action
from dunnock.clock import clock_is_set
from dunnock.spoken import spoken_time


@action
def action_tell_time(context: Context) -> Say:
    if not clock_is_set(context.now):
        return Say("utter_clock_unset")
    return Say("utter_time", time=spoken_time(datetime.fromtimestamp(context.now)))


@action
def action_tell_date(context: Context) -> Say:
    if not clock_is_set(context.now):
        return Say("utter_clock_unset")
    now = datetime.fromtimestamp(context.now)
    return Say("utter_date", date=f"{now:%A}, {now:%B} {now.day}, {now.year}")


@action
def action_stop(context: Context) -> list[Output]:
    return [Effect("stop"), Say("utter_stopped")]
