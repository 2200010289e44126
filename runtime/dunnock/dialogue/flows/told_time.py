"""Sets a clock that cannot be trusted from "the time is 3:15 PM on March 9", in any project."""

from datetime import datetime

from dunnock.clock import clock_is_set
from dunnock.dialogue.open_turn import OpenTurn
from dunnock.language.words import keys_of
from dunnock.records import Entity, Parse

_DAY = 86_400
_GRAINS = ("hour", "minute")


def hear_time(turn: OpenTurn, parse: Parse) -> bool:
    """False, and nothing is done, unless the message tells the time and says nothing else."""
    words, text = turn.reader.words, parse.text
    if turn.clock.is_system_right() or turn.tracker.form or not parse.supported:
        return False
    setting = words.phrases("setting", "clock")
    openings = setting if turn.question else setting + words.phrases("stating", "clock")
    if not " ".join(keys_of(text)).startswith(openings):
        return False
    # A date with no year is read as the next such day. Reading it from two days ago keeps
    # "March 9" in this year, even if the clock already says March 10.
    since = turn.clock() - 2 * _DAY
    times = turn.times_in(text, since)
    if len(times) != 1 or keys_of(text[times[0].end :]):
        return False
    opening = " ".join(keys_of(text[: times[0].start]))
    if opening not in (openings if _times_of_day(times) else setting):  # not "it's Christmas"
        return False
    turn.question = None
    if moment := _only_meaning(turn, text, since):
        turn.clock.tell(moment.timestamp())
        hour, day = moment.hour % 12 or 12, f"{moment:%A, %B} {moment.day}, {moment.year}"
        turn.say("utter_clock_set", {"time": f"{hour}:{moment:%M %p} on {day}"})
    else:
        turn.say("utter_clock_needs_more")
        turn.say("utter_how_to_set_clock")
    return True


def _only_meaning(turn: OpenTurn, text: str, since: float) -> datetime | None:
    """None for "3:15", "on Monday" or "tomorrow", which depend on when they are said."""
    moments, if_said_later = (
        _times_of_day(turn.times_in(text, now)) for now in (since, since + 40.5 * _DAY)
    )
    is_fixed = len({f"{moment:%m-%d %H:%M}" for moment in moments + if_said_later}) == 1
    return moments[0] if moments and is_fixed and clock_is_set(moments[0].timestamp()) else None


def _times_of_day(times: list[Entity]) -> list[datetime]:
    readings = [r for time in times for r in (time.additional_info or {}).get("values", ())]
    return [datetime.fromisoformat(r["value"]) for r in readings if r.get("grain") in _GRAINS]
