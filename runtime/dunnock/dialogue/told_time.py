"""Sets a clock that cannot be trusted from "the time is 3:15 PM on March 9", in any project."""

from datetime import datetime

from dunnock.clock import clock_is_set
from dunnock.dialogue.exchange import Exchange
from dunnock.language.words import keys_of
from dunnock.records import Parse

_DAY = 86_400


def hear_time(exchange: Exchange, parse: Parse) -> bool:
    """False, and nothing is done, unless the message tells the time and says nothing else."""
    skills, words, text = exchange.skills, exchange.skills.policies.reader.words, parse.text
    if skills.clock.is_system_right() or exchange.tracker.form or not parse.supported:
        return False
    openings = words.phrases("setting", "clock")
    openings += () if exchange.question else words.phrases("stating", "clock")
    if not " ".join(keys_of(text)).startswith(openings):
        return False
    # A date with no year is the next such day, and the clock may have been told one too late.
    since = skills.clock() - 2 * _DAY
    times = skills.times_in(text, since)
    if not times or " ".join(keys_of(text[: times[0].start])) not in openings:
        return False
    if keys_of(text[times[-1].end :]):
        return False
    exchange.question = None
    if moment := _only_meaning(exchange, text, since):
        skills.clock.tell(moment.timestamp())
        hour = f"{moment.hour % 12 or 12}:{moment:%M %p}"
        exchange.say("utter_clock_set", {"time": f"{hour} on {moment:%A, %B} {moment.day}, {moment.year}"})
    else:
        exchange.say("utter_clock_needs_more")
        exchange.say("utter_how_to_set_clock")
    return True


def _only_meaning(exchange: Exchange, text: str, since: float) -> datetime | None:
    """None for "3:15", "on Monday" or "tomorrow", which depend on when they are said."""
    moments = []
    for now in (since, since + 40.5 * _DAY):
        first, *others = exchange.skills.times_in(text, now) or [None]
        readings = (first.additional_info or {}).get("values") if first and not others else None
        if not readings or any(r.get("grain") not in ("hour", "minute") for r in readings):
            return None
        moments += [datetime.fromisoformat(reading["value"]) for reading in readings]
    is_fixed = len({f"{moment:%m-%d %H:%M}" for moment in moments}) == 1
    return moments[0] if is_fixed and clock_is_set(moments[0].timestamp()) else None
