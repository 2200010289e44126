"""Which of the timers, alarms, reminders or commands a message picks out."""

import re
from collections.abc import Iterable
from datetime import datetime

from dunnock import Context
from dunnock.records import Entity

from .home import named
from .names import strange_words
from .pending import Entry, Timer, named_days
from .timing import lengths_of, moments_of

_ABOUT_ANY = r"(timer|alarm|remind|schedul|plan|command|cancel|countdown|wake|delet|remov|clear)\w*"
_NO_NAME = r"first|earliest|latest|early|old|upcoming|running|repeating|daily|\w+day|weekend"
_NO_NAME += r"|morning|afternoon|evening"
_PARTS_OF_DAY = {"morning": range(12), "afternoon": range(12, 18), "evening": range(17, 24)}


def pick(context: Context, entries: list[Entry], entities: Iterable[Entity]) -> list[Entry]:
    """Those that fit the message's names and these times or lengths. All, if it gives none."""
    text, entities = context.text.lower(), list(entities)
    labels = named(context, "label") + named(context, "device") + named(context, "room")
    words = {w[0] for w in strange_words(context, range(*context.span))} | {
        *" ".join(labels).split()
    }
    words = {word.removesuffix("s") for word in words if not re.fullmatch(_ABOUT_ANY, word)}
    words |= {"light"} if context.says("lights?") else set()
    shared = {entry.key: len(words & _words(entry.timer)) for entry in entries}
    if most := max(shared.values(), default=0):
        entries = [entry for entry in entries if shared[entry.key] == most]
    elif labels or context.doubts or _names_one(text, words):
        return []
    for entity in entities:
        entries = [entry for entry in entries if _fits(context, entry.timer, entity)]
    if (days := named_days(text)) and not entities:
        entries = [entry for entry in entries if set(days) & set(_days(entry.timer))]
    for part, hours in _PARTS_OF_DAY.items():
        if context.says(part):
            entries = [e for e in entries if e.timer.time and int(e.timer.time[11:13]) in hours]
    if context.says("first|next|earliest"):
        return entries[:1]
    if context.says("last|latest|just|that|it|this"):
        return [entry for entry in entries if entry.key == context.focus.get("timer")] or entries
    return entries


def _names_one(text: str, words: set[str]) -> bool:
    """As "the dentist reminder" and "the reminder to call Ann" do."""
    found = re.search(r"\b(?:the|my) (\w+?)s? (?:timer|alarm|reminder)", text)
    is_name = found and found[1] in words and not re.fullmatch(_NO_NAME, found[1])
    return bool(is_name or re.search(r"remind\w* (me )?(to|about) ", text))


def _words(timer: Timer) -> set[str]:
    return {word.removesuffix("s") for word in (timer.label or timer.message or "").lower().split()}


def _days(timer: Timer) -> list[str]:
    return timer.days or named_days(
        f"{datetime.fromisoformat(timer.time):%A}" if timer.time else ""
    )


def _fits(context: Context, timer: Timer, entity: Entity) -> bool:
    said = context.parse.text[entity.start : entity.end].lower()
    if not timer.time:
        return timer.duration in lengths_of(context, entity) or said.endswith("now")
    alarm = datetime.fromisoformat(timer.time)
    if entity.entity == "number":
        return alarm.hour % 12 == entity.value % 12
    if entity.entity != "time" or said.endswith("now"):
        return entity.entity == "time"
    moments, days = moments_of(context, entity), named_days(said)
    if moments and not any(alarm.time() == moment.time() for moment in moments):
        return False
    if days:
        return bool(set(days) & set(_days(timer)))
    span = entity.value if isinstance(entity.value, dict) else {"from": entity.value}
    if re.search("today|tomorrow|tonight", said):
        return str(span["from"])[:10] == timer.time[:10]
    if moments or any(part in said for part in _PARTS_OF_DAY):
        return True
    if "to" not in span:
        return span["from"][:10] == timer.time[:10]
    return (span["from"] or "") <= timer.time < (span["to"] or "9")
