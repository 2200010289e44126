"""The files that staff edit."""

import csv
import json
import random

import pytest
from dunnock.assistants.mall.actions.hours import read_week, say_week

from dunnock.errors import DunnockError


def test_init_copies_a_working_mall(dunnock, tmp_path):
    assert dunnock("init", "mall", tmp_path / "centre").returncode == 0
    turn = dunnock("chat", tmp_path / "centre", "--json", stdin="take me to the toilets").stdout
    assert json.loads(turn)["effects"][0]["data"]["spot"] == "the east court"


def test_the_sample_has_sixty_shops(visit):
    assert len(visit.assistant.catalogs.spellings()["shop"]) >= 60


def test_every_name_category_and_product_leads_to_a_place(visit, folder):
    with (folder / "directory.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))[1:]
    for row in rows:
        visit.say(f"where is {row['Name']}")
        assert f"You'll find {row['Name']} on" in visit.reply
    words = {w for row in rows for w in f"{row['Category']}, {row['Sells']}".split(", ") if w}
    for word in sorted(words):
        assert visit.say(f"where can I find {word}") == [], word
        assert "Head for" in visit.reply, word


def test_a_new_spot_shop_category_and_product_need_no_training(open_visit, folder, add_row):
    add_row("map.csv", "the pond,the ground floor,-50,70,the west court")
    add_row("directory.csv", 'Blue Heron,aquarium shop,"goldfish, kites",The Pond,,free bubbles')
    add_row("directory.csv", "Salt and Pepper,delicatessen,olives,the pond")
    add_row("directory.csv", "Next,,,the pond")
    visit = open_visit(folder)
    for message, name in [
        ("where is blue heron", "Blue Heron"),
        ("is there an aquarium shop", "Blue Heron"),
        ("I need a kite", "Blue Heron"),
        ("where can I buy olives", "Salt and Pepper"),
        ("how do I get to salt and pepper", "Salt and Pepper"),
        ("where is Next", "Next"),
    ]:
        visit.say(message)
        assert name in visit.reply, message
        assert "Head for the west court, then turn right for the pond." in visit.reply
    visit.say("any offers at Blue Heron")
    assert "free bubbles" in visit.reply
    assert visit.say("take me to Salt and Pepper") == ["guide Salt and Pepper"]


def test_semicolons_and_a_title_change_nothing(open_visit, folder):
    before = open_visit(folder)
    for path in folder.glob("*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            heading, *rows = csv.reader(file)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";").writerows([["Our mall"], [], heading, *rows[::-1]])
    after = open_visit(folder)
    for message in ["where is Café Mirabel", "when does the barber open", "where is the cinema"]:
        before.say(message), after.say(message)
        assert before.reply == after.reply


@pytest.mark.parametrize(
    ("name", "row", "cause"),
    [
        ("directory.csv", "Oak,cafe,,the fountian", "Did you mean 'the fountain'?"),
        ("directory.csv", ",cafe,,the fountain", "'name' is empty"),
        ("directory.csv", "Oak,cafe,,the fountain,9-5", "not a clear time"),
        ("directory.csv", "Oak,cafe,,the fountain,9:00-5:00", "Add am or pm"),
        ("directory.csv", "Oak,cafe,,the fountain,Mun 9:00-17:00", "'mun' is not a day"),
        ("directory.csv", "Oak,cafe,,the fountain,09-May", "cannot read the hours"),
        ("directory.csv", "Inkwell,cafe,,the reading corner", "already has 'Inkwell'"),
        ("directory.csv", "Oak,mall,,the fountain,9am-5pm", "exactly one row"),
        ("directory.csv", 'Oak,cafe,,the fountain,"10:00-12:00, 1:00-5:00"', "Add am or pm"),
        ("directory.csv", 'Oak,cafe,,the fountain,"10:00-14:00, 6:00-9:00"', "Add am or pm"),
        ("answers.csv", "Is there a creche?,", "'answer' is empty"),
        ("answers.csv", ",On the roof.", "'question' is empty"),
        ("answers.csv", "are dogs allowed,No.", "line 4 already answers 'are dogs allowed'"),
        ("answers.csv", "Is there a creche?,Yes, upstairs.", "Put quotes round"),
        ("map.csv", "the pond,the ground floor,1,2", "no way leads to 'the pond'"),
        ("map.csv", "the pond,the first floor,1,2,the fountain", "join them by lift"),
        ("map.csv", "the pond,the ground floor,far,2,the fountain", "'x' must be metres"),
        ("map.csv", "the pond,,1,2,the fountain", "name the floor"),
        ("map.csv", "Fountain,the ground floor,1,2", "on line 3 too"),
        ("map.csv", "the pond,the ground floor,1,2,the fountain,,,,yes", "exactly one row"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(open_visit, folder, add_row, name, row, cause):
    line = add_row(name, row)
    with pytest.raises(DunnockError) as raised:
        open_visit(folder)
    assert f"{name}:{line}: " in str(raised.value)
    assert cause in str(raised.value)


def test_a_misspelt_heading_is_not_passed_over(dunnock, folder):
    path = folder / "directory.csv"
    path.write_bytes(path.read_bytes().replace(b"Hours", b"Huors"))
    finished = dunnock("chat", folder)
    assert finished.returncode == 2
    assert "directory.csv:2: no column above this row is headed 'hours'" in finished.stderr


@pytest.mark.parametrize(
    "cell",
    [
        "Mon-Sat 9:00-17:30",
        "Monday to Saturday: 9am – 5.30 PM\nSunday: closed",
        "Daily 09:00-17:30; Sun closed",
        "Mon, Tues & Wed 9 am-5:30pm, Thu-Sat 9.00-17.30.",
    ],
)
def test_hours_as_people_write_them(cell):
    spoken = "open from 9 AM to 5:30 PM Monday to Saturday, and closed on Sunday"
    assert say_week(read_week(cell)) == spoken


@pytest.mark.parametrize(
    ("cell", "same"),
    [
        ("24/7", "Daily 0:00-24:00"),
        ("Open 24 hours", "Daily 0:00-24:00"),
        ("Weekdays 9am-5pm", "Mon-Fri 9:00-17:00"),
        ("Weekdays 24 hrs; weekends noon to midnight", "Mon-Fri 0:00-24:00; Sat-Sun 12:00-24:00"),
        ("Every day from 10 a.m. to 12 noon, 1 p.m.-5 p.m.", "10:00-12:00, 13:00-17:00"),
    ],
)
def test_hours_in_words(cell, same):
    assert read_week(cell) == read_week(same)


def test_any_hours_are_refused_or_make_sense():
    chance, read = random.Random(0), 0
    days = ["Mon", "Fri-Tue ", "daily ", "", "x", "-", "sat,"]
    times = ["9", "9am", "12am", "12pm", "0:00", "24:00", "25:00", "7:61", "01:30", "17.30", ""]
    for _ in range(3000):
        cell = f"{chance.choice(days)}{chance.choice(times)}-{chance.choice(times)}"
        try:
            week = read_week(cell)
        except ValueError:
            continue
        read += 1
        assert all(start < end <= start + 24 * 60 for day in week for start, end in day), cell
    assert read > 100
