"""Updates and stores with less and less room. DISK must be a small file system of its own.

Usage: full_disk.py DISK STEP_KIB SOURCE SOURCE
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

from dunnock import Assistant, DunnockError
from dunnock.device.release import is_intact
from dunnock.device.update import roll_back, update

disk, step, *sources = Path(sys.argv[1]), int(sys.argv[2]) * 1024, *sys.argv[3:]
installed, state, ballast = disk / "installed", disk / "state", disk / "ballast"


def leave_free(size):
    ballast.write_bytes(b"")
    status = os.statvfs(disk)
    ballast.write_bytes(bytes(max(status.f_bavail * status.f_frsize - size, 0)))


def load():
    return Assistant.load(installed, state=state, rejected_kib=64)


update(installed, sources[0], lambda _: None)
load()
needed = sum(path.stat().st_size + 4096 for path in (installed / "releases/1").rglob("*"))
items, timers, updates, apologies = [], 0, [], 0
for number, room in enumerate([0, 0, 4096, *range(needed + step, 0, -step), 4096, 0]):
    leave_free(room)
    home = load()
    source = next(s for s in sources if Path(s).name != (home.folder / "name.txt").read_text())
    try:
        updates.append(bool(update(installed, source, lambda _: None)))
    except DunnockError as error:
        assert "No space left" in str(error), error
        updates.append(False)
        assert not list(installed.glob("releases/.*")), "a failed update must free its room"
    if not room:
        with suppress(DunnockError):
            roll_back(installed)
    home.respond("qwzx plmf")
    reply = home.respond(f'/add_to_list{{"item": "item {number}"}}').replies[0].text
    if f"item {number}" in reply:
        items.append(f"item {number}")
    else:
        apologies += "couldn't save" in reply
    reply = home.respond("set a timer for five hours", str(number)).replies[0].text
    timers += "5 hours" in reply
    del home

    restarted = load()
    assert is_intact(restarted.folder)
    assert restarted.state.get("shopping_list", []) == items
    assert len(restarted.state.get("reminders", {"reminders": []})["reminders"]) == timers
    del restarted
assert items and timers and apologies and set(updates) == {True, False}
print(f"{len(updates)} levels, {sum(updates)} updates fitted, {apologies} items refused")
