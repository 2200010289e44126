"""The time, the date and stopping."""

from datetime import datetime

from dunnock import Context, Effect, Output, Say, action

# A board with no battery clock and no network starts in the past.
EARLIEST_YEAR = 2026


@action
def action_tell_time(context: Context) -> Say:
    now = datetime.fromtimestamp(context.now)
    time = f"{now.hour % 12 or 12}:{now.minute:02} {'AM' if now.hour < 12 else 'PM'}"
    return Say("utter_time", time=time) if now.year >= EARLIEST_YEAR else Say("utter_clock_unset")


@action
def action_tell_date(context: Context) -> Say:
    now = datetime.fromtimestamp(context.now)
    date = f"{now:%A}, {now:%B} {now.day}"
    return Say("utter_date", date=date) if now.year >= EARLIEST_YEAR else Say("utter_clock_unset")


@action
def action_stop(context: Context) -> list[Output]:
    return [Effect("stop"), Say("utter_stopped")]
