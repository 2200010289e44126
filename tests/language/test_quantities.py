import json
import random
import time
from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from dunnock.errors import DunnockError
from dunnock.language.numbers import NumberReader
from dunnock.language.quantities import DIMENSIONS, QuantityReader, supported_dimensions

LONDON = ZoneInfo("Europe/London")
TUESDAY = "2027-03-09T10:20:30+00:00"


def read(text, dimensions=DIMENSIONS, *, now=TUESDAY, language="en", timezone="Europe/London"):
    tokens = NumberReader(language).tokens(text)
    reader = QuantityReader(language, dimensions, timezone)
    return reader.read(text, tokens, datetime.fromisoformat(now).timestamp())


def cases(table):
    """Lines of `text | text => expected`."""
    rows = [line.split("=>") for line in table.strip().splitlines()]
    return [
        (text.strip(), expected.strip()) for texts, expected in rows for text in texts.split("|")
    ]


def brief(value):
    if isinstance(value, dict):
        return f"{brief(value['from'])}..{brief(value['to'])}"
    if value is None or not isinstance(value, str) or "@" in value:
        return "" if value is None else str(value)
    return value[:19].removeprefix("2027-").removesuffix(":00").removesuffix("T00:00")


TIMES = """
half past seven | 7.30 p.m. | seven thirty p m | 19:30 | half seven | 730 pm => 03-09T19:30
set an alarm for seven thirty | seven thirty | half an hour before 8 pm => 03-09T19:30
wake me at seven | alarm for seven | 7 o'clock | seven in the evening | 7 tonight => 03-09T19:00
seven tomorrow morning | seven in the morning | 07:00 | tomorrow 7am => 03-10T07:00
seven oh five am | seven o five a m | five past seven am => 03-10T07:05
tomorrow at six p m | 6pm tomorrow | tomorrow evening at six | tomorrow at six => 03-10T18:00
wake me tomorrow at six => 03-10T06:00
ten to six | at 10 to 6 | ten minutes before 6 pm => 03-09T17:50
a quarter to midnight | quarter to twelve am => 03-09T23:45
midnight | 12 am | tonight at twelve | tomorrow => 03-10
noon | at 12 | 12 pm => 03-09T12:00
tonight at one => 03-10T01:00
at eighteen hundred hours => 03-09T18:00
in ten minutes | ten minutes from now | in about 10 mins time => 03-09T10:30:30
in two days at 6pm | the day after tomorrow at 18:00 | 6 pm on thursday => 03-11T18:00
two days ago => 03-07T10:00
friday | this friday | on fri | the coming friday | friday the 12th => 03-12
next friday | friday next week | next week on friday | a week from friday => 03-19
tuesday => 03-16
tuesday at 5 pm => 03-09T17:00
last tuesday => 03-02
the third of may | May 3rd | 3 may | may the third | 5/3/2027 | 2027-05-03 | on 5/3 => 05-03
may twenty second twenty twenty eight | 22 May, 2028 | 22.5.2028 => 2028-05-22
february 29th => 2028-02-29
on the third | the 3rd of next month | the first saturday in april => 04-03
last month => 02-01
next week => 03-15
in may | the first day of may => 05-01
christmas eve => 12-24
in 2030 | in twenty thirty => 2030-01-01
tonight | this evening => 03-09T18:00..03-10
last night => 03-08T18:00..03-09
tomorrow morning => 03-10T04:00..03-10T12:00
this weekend => 03-12T18:00..03-15
3-4pm | from three to four pm | between 3 pm and 4 => 03-09T15:00..03-09T17:00
friday from two to four => 03-12T14:00..03-12T17:00
between 9:30 and 11:00 on thursday => 03-11T09:30..03-11T11:01
from 10 pm to 6 am => 03-09T22:00..03-10T07:00
july 13 to 15 | from 13 to 15 july | from july 13th until july 15th => 07-13..07-16
from friday to monday => 03-12..03-16
the last two days => 03-07..03-09
since monday => 03-08..
since 9 am => 03-09T09:00..
until five | before 5 pm => ..03-09T17:00
tomorrow after six => 03-10T18:00..
by noon => 03-09T10:20:30..03-09T12:00
"""


@pytest.mark.parametrize(("text", "expected"), cases(TIMES))
def test_times(text, expected):
    assert [(found.entity, brief(found.value)) for found in read(text)] == [("time", expected)]


OTHERS = """
an hour and a half | one and a half hours | 1.5 hours | 1h30 | 1 1/2 hours => duration 90 minute
one hour and thirty minutes | 1 hour, 30 mins | 1½ hours => duration 90 minute
a quarter of an hour | quarter hour | fifteen more minutes => duration 15 minute
three quarters of an hour | 3/4 of an hour => duration 45 minute
half an hour | a half-hour timer | 1/2 hour => duration 30 minute
two and a half minutes | two minutes thirty | 2 min 30 s => duration 150 second
a thirty second timer | half a minute => duration 30 second
a year and a half => duration 18 month
a fortnight => duration 14 day
21.5°C | twenty one and a half degrees celsius | 21.5 ℃ => temperature 21.5 celsius
keep it at 20 degrees | 20° => temperature 20 degree
minus five degrees fahrenheit | 5 degrees f below zero => temperature -5 fahrenheit
half a degree warmer => temperature 0.5 degree
a couple of degrees warmer => temperature 2 degree
from 18 to 21 degrees | 18-21 degrees => temperature 18..21
turn it up to fifty per cent | 50% => percentage 50 percent
$5.50 | five dollars and fifty cents | five dollars fifty => amount-of-money 5.5 $
€1,200 | twelve hundred euros | EUR 1200 => amount-of-money 1200 EUR
under twenty dollars | no more than $20 => amount-of-money ..20
between £10 and £20 => amount-of-money 10..20
John@example.com => email John@example.com
john at example dot com | mail j o h n at example.com please => email john@example.com
it is jo dot li twenty five at g mail dot co dot uk thanks => email jo.li25@gmail.co.uk
the third floor | 3rd => ordinal 3
a dozen eggs | twelve => number 12
keep it at 20 => number 20
two pounds of flour => number 2
set the alarm volume to 7 => number 7
set light 5 to 10 | turn it from 5 to 10 => number 5, number 10
table for two tonight => number 2, time 03-09T18:00..03-10
table for 4 at 7 => number 4, time 03-09T19:00
move 3 pm to 5 pm => time 03-09T15:00, time 03-09T17:00
a 5 minute timer at 6 => duration 5 minute, time 03-09T18:00
february 30 => number 30
that one | good morning | may i sit in the sun | set a second timer | twice a day =>
look at example dot com | night mode | the morning news | ?! =>
"""


@pytest.mark.parametrize(("text", "expected"), cases(OTHERS))
def test_other_quantities(text, expected):
    found = [
        f"{found.entity} {brief(found.value)} {found.additional_info.get('unit', '')}".strip()
        for found in read(text)
    ]
    assert ", ".join(found) == expected


def test_entities_have_the_shapes_that_rasa_gives_for_duckling():
    (duration,) = read("wait two minutes, please")
    assert (duration.start, duration.end, duration.extractor) == (5, 16, "DucklingEntityExtractor")
    assert duration.additional_info == {
        "value": 2,
        "minute": 2,
        "type": "value",
        "unit": "minute",
        "normalized": {"value": 120, "unit": "second"},
    }
    (instant,) = read("may 3rd")
    day = {"value": "2027-05-03T00:00:00.000+01:00", "grain": "day", "type": "value"}
    assert (instant.value, instant.additional_info) == (day["value"], {"values": [day], **day})
    (money,) = read("over $5")
    assert money.value == {"from": 5, "to": None}
    assert money.additional_info == {"type": "interval", "from": {"value": 5, "unit": "$"}}


def test_an_hour_with_no_am_or_pm_lists_the_other_readings():
    values = read("at seven")[0].additional_info["values"]
    assert [brief(each["value"]) for each in values] == [
        "03-09T19:00",
        "03-10T07:00",
        "03-10T19:00",
    ]


def test_the_longest_of_the_dimensions_asked_for_is_kept():
    asked = (DIMENSIONS, ["duration", "number", "url"], ["number"], [])
    found = [[found.entity for found in read("in ten minutes", names)] for names in asked]
    assert found == [["time"], ["duration"], ["number"], []]
    assert brief(read("seven", ["time"])[0].value) == "03-09T19:00"


@pytest.mark.parametrize(
    ("now", "text", "expected"),
    [
        ("2027-12-31T23:55:00+00:00", "in ten minutes", "2028-01-01T00:05:00+00:00"),
        ("2027-12-31T23:55:00+00:00", "half past twelve", "2028-01-01T00:30:00+00:00"),
        ("2027-01-05T00:30:00+00:00", "tonight at two", "2027-01-05T02:00:00+00:00"),
        ("2027-01-05T00:30:00+00:00", "tonight at eleven", "2027-01-05T23:00:00+00:00"),
        ("2027-01-31T09:00:00+00:00", "in a month", "2027-02-28T00:00:00+00:00"),
        # The clocks go forward at 01:00 on 28 March, and back at 02:00 on 31 October.
        ("2027-03-27T22:00:00+00:00", "tomorrow at 7 am", "2027-03-28T07:00:00+01:00"),
        ("2027-03-27T22:00:00+00:00", "in eight hours", "2027-03-28T07:00:00+01:00"),
        ("2027-03-27T22:00:00+00:00", "in a day", "2027-03-28T22:00:00+01:00"),
        ("2027-03-27T22:00:00+00:00", "1:30 am", "2027-03-28T02:30:00+01:00"),
        ("2027-10-31T00:50:00+01:00", "1:30 am", "2027-10-31T01:30:00+01:00"),
        ("2027-10-31T01:50:00+01:00", "1:30 am", "2027-10-31T01:30:00+00:00"),
        ("2027-10-31T01:50:00+01:00", "in twenty minutes", "2027-10-31T01:10:00+00:00"),
    ],
)
def test_across_midnight_and_daylight_saving(now, text, expected):
    assert read(text, now=now)[0].value.replace(".000", "") == expected


def test_without_a_time_zone_the_systems_is_used(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        found = read("next monday at 9 am", timezone=None)
    time.tzset()
    assert found[0].value == "2027-03-15T09:00:00.000-04:00"


@pytest.mark.parametrize("name", ["Mars/Olympus", "../etc", "", "Europe"])
def test_an_unknown_time_zone_is_named(name):
    with pytest.raises(DunnockError, match="Unknown time zone"):
        QuantityReader("en", ["time"], name)


def test_the_region_orders_day_and_month():
    assert brief(read("3/5/2027", language="en-GB")[0].value) == "05-03"


@pytest.mark.parametrize(
    ("language", "text", "entity", "value"),
    [
        ("de", "eine halbe Stunde", "duration", 30),
        ("de", "anderthalb Stunden", "duration", 90),
        ("de", "einundzwanzig komma fünf Grad", "temperature", 21.5),
        ("fr", "une heure et demie", "duration", 90),
        ("fr", "un quart d'heure", "duration", 15),
        ("fr", "cinquante pour cent", "percentage", 50),
        ("fr", "à sept heures", "number", 7),
        ("es", "un cuarto de hora", "duration", 15),
        ("es", "veinte por ciento", "percentage", 20),
        ("it", "mezz'ora", "duration", 30),
        ("pt", "duas horas e meia", "duration", 150),
        ("nl", "een kwartier", "duration", 15),
        ("da", "en halv time", "duration", 30),
        ("ru", "за 9,99 €", "amount-of-money", 9.99),
        ("zh", "调到50%", "percentage", 50),
    ],
)
def test_other_languages(language, text, entity, value):
    assert [(found.entity, found.value) for found in read(text, language=language)] == [
        (entity, value)
    ]
    assert "time" not in supported_dimensions(language)


def test_any_clock_time_is_the_next_one_and_any_delay_is_exact():
    chance = random.Random(4)
    for _ in range(500):
        day = chance.choice([datetime(2027, 3, 27), datetime(2027, 10, 30), datetime(2027, 12, 31)])
        now = datetime.fromtimestamp(
            day.timestamp() // 60 * 60 + 60 * chance.randrange(2880), LONDON
        )
        hour, minute = chance.randrange(2, 24), chance.randrange(60)
        spelling = chance.choice(["{}:{:02} {}m", "{}.{:02} {}.m.", "{} {:02} {} m"])
        text = spelling.format(hour % 12 or 12, minute, "ap"[hour >= 12])
        found = datetime.fromisoformat(read(text, now=now.isoformat())[0].value)
        assert (found.hour, found.minute) == (hour, minute)
        assert 0 <= found.timestamp() - now.timestamp() < 25 * 3600
        text = f"in {hour} hours and {minute} minutes"
        found = datetime.fromisoformat(read(text, now=now.isoformat())[0].value)
        assert found.timestamp() - now.timestamp() == hour * 3600 + minute * 60


def test_any_date_reads_back():
    chance = random.Random(5)
    for _ in range(300):
        day = datetime(2024, 1, 1) + timedelta(chance.randrange(4000))
        form = chance.choice(["%B %d, %Y", "%A %d %b %Y", "%Y-%m-%d", "%m/%d/%y", "%d of %B %Y"])
        assert read(f"book {day:{form}} please")[0].value.startswith(f"{day:%Y-%m-%d}T00:00")


@pytest.mark.parametrize("language", ["en", "fr"])
def test_any_words_give_ordered_entities_that_json_can_hold(language):
    words = " ".join(text for text, _ in cases(TIMES) + cases(OTHERS)).split()
    words += [
        "0",
        "24",
        "31st",
        "0th",
        "9" * 23,
        "1e9",
        "-",
        "/",
        ":",
        "@",
        "heure",
        "et",
        "0.0001",
    ]
    numbers, chance = NumberReader(language), random.Random(6)
    reader = QuantityReader(language, DIMENSIONS, "Europe/London")
    texts = [" ".join(chance.choices(words, k=chance.randint(1, 8))) for _ in range(5000)]
    for text in (*texts, "friday " * 2000, "1 at " * 2000):
        found = reader.read(text, numbers.tokens(text), chance.uniform(0, 2e9))
        assert all(0 <= each.start < each.end <= len(text) for each in found), text
        assert all(left.end <= right.start for left, right in pairwise(found)), text
        json.dumps([each.additional_info for each in found], allow_nan=False)
