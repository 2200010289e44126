"""Sets a clock that cannot be trusted from "the time is 3:15 PM on March 9", in any project."""

from datetime import datetime

from dunnock.clock import clock_is_set
from dunnock.dialogue.exchange import Exchange
from dunnock.language.words import keys_of
from dunnock.records import Entity, Parse

_DAY = 86_400
_GRAINS = ("hour", "minute")


def hear_time(exchange: Exchange, parse: Parse) -> bool:
    """False, and nothing is done, unless the message tells the time and says nothing else."""
    skills, words, text = exchange.skills, exchange.skills.policies.reader.words, parse.text
    if skills.clock.is_system_right() or exchange.tracker.form or not parse.supported:
        return False
    setting = words.phrases("setting", "clock")
    openings = setting if exchange.question else setting + words.phrases("stating", "clock")
    if not " ".join(keys_of(text)).startswith(openings):
        return False
    # A date with no year is the next such day, and the clock may have been told one too late.
    since = skills.clock() - 2 * _DAY
    times = skills.times_in(text, since)
    if len(times) != 1 or keys_of(text[times[0].end :]):
        return False
    opening = " ".join(keys_of(text[: times[0].start]))
    if opening not in (openings if _times_of_day(times) else setting):  # not "it's Christmas"
        return False
    exchange.question = None
    if moment := _only_meaning(exchange, text, since):
        skills.clock.tell(moment.timestamp())
        hour, day = moment.hour % 12 or 12, f"{moment:%A, %B} {moment.day}, {moment.year}"
        exchange.say("utter_clock_set", {"time": f"{hour}:{moment:%M %p} on {day}"})
    else:
        exchange.say("utter_clock_needs_more")
        exchange.say("utter_how_to_set_clock")
    return True


def _only_meaning(exchange: Exchange, text: str, since: float) -> datetime | None:
    """None for "3:15", "on Monday" or "tomorrow", which depend on when they are said."""
    moments, if_said_later = (
        _times_of_day(exchange.skills.times_in(text, now)) for now in (since, since + 40.5 * _DAY)
    )
    is_fixed = len({f"{moment:%m-%d %H:%M}" for moment in moments + if_said_later}) == 1
    return moments[0] if moments and is_fixed and clock_is_set(moments[0].timestamp()) else None


def _times_of_day(times: list[Entity]) -> list[datetime]:
    readings = [r for time in times for r in (time.additional_info or {}).get("values", ())]
    return [datetime.fromisoformat(r["value"]) for r in readings if r.get("grain") in _GRAINS]
