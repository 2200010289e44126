"""Runs until it is killed: one thread updates and rolls back, another stores timers and items.

Usage: busy_robot.py INSTALLED STATE NAME SOURCE...
Each line of its output is something that it has acknowledged.
"""

import itertools
import os
import sys
import threading
import time
from pathlib import Path

from dunnock import Assistant
from dunnock.device.update import roll_back, update

installed, state, name, *sources = sys.argv[1:]


def tell(line):
    os.write(1, f"{line}\n".encode())


def keep_updating():
    for source in itertools.cycle(sources):
        if update(Path(installed), source, lambda _: None) and source == sources[-1]:
            roll_back(Path(installed))
        tell("updated")


threading.excepthook = lambda failure: (tell(f"failed {failure.exc_value!r}"), os._exit(1))
home = Assistant.load(installed, state=state)
home.follow_updates()
home.respond("set a timer")
tell("ready")
threading.Thread(target=keep_updating).start()
for number in itertools.count():
    label = f"{name}x{number}"
    if home.respond(f'/add_to_list{{"item": "{label}"}}', label).effects:
        tell(f"item {label}")
    if "timer" in home.respond("set a timer for five hours", label).replies[0].text.lower():
        tell(f"timer {label}")
    time.sleep(0.001)
