"""`first-release.tar.xz` must keep working, so never make it again.

It holds what the first release's `dunnock init home` and `init mall` copied, and the state folder
that its `dunnock chat` kept after a shopping list and two alarms.
"""

import shutil
from pathlib import Path

import pytest

from dunnock import Assistant


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("first-release.tar.xz"), tmp_path)
    return tmp_path


def test_home_keeps_its_state_and_works_the_house(stored, dunnock):
    lines = """what is on my shopping list
        what alarms do I have
        turn on the kitchen light
        turn it off
        unlock the front door
        yes"""
    chat = dunnock("chat", stored / "home", "--state", stored / "state", stdin=lines)
    assert chat.returncode == 0, chat.stderr
    assert "milk and oat biscuits" in chat.stdout and "March 1" in chat.stdout
    assert [line for line in chat.stdout.splitlines() if line.startswith("[")][-3:] == [
        '[turn_on {"device": "light", "room": "kitchen"}]',
        '[turn_off {"device": "light", "room": "kitchen"}]',
        '[unlock {"device": "front door"}]',
    ]


def test_mall_finds_guides_stops_and_calls_staff(stored, dunnock):
    lines = "where can I get pizza\ntake me to the toilets\nstop\nhelp someone has collapsed\n"
    chat = dunnock("chat", stored / "mall", stdin=lines)
    assert "Nonna Lucia" in chat.stdout
    effects = [line.split()[0] for line in chat.stdout.splitlines() if line.startswith("[")]
    assert effects == ["[guide", "[stop", "[call_staff"]


@pytest.mark.parametrize("name", ["home", "mall"])
def test_its_files_still_pass_the_check(stored, dunnock, name):
    check = dunnock("check", stored / name)
    assert check.returncode == 0, check.stdout + check.stderr


def test_homes_edited_house_is_read_again(stored, dunnock):
    house = stored / "home/house.yml"
    house.write_text(house.read_text().replace("kitchen", "scullery"))
    chat = dunnock("chat", stored / "home", stdin="turn on the scullery light\n")
    assert '[turn_on {"device": "light", "room": "scullery"}]' in chat.stdout


def test_malls_own_alarm_finder_still_hears_a_cry_on_the_move(stored):
    mall = Assistant.load(stored / "mall")
    assert mall.find_call(mall.parse("the shoes were half price", spoken=True)) is None
    call = mall.find_call(mall.parse("help, someone has collapsed", spoken=True))
    assert "call_staff" in [effect.name for effect in mall.interrupt(call).effects]
