"""Ends a first install, and an update, before the 1st, 2nd, 3rd... of its file operations.

Usage: dying_update.py INSTALLED SOURCE SOURCE SOURCE
"""

import itertools
import os
import shutil
import sys
from pathlib import Path

from dunnock import Assistant
from dunnock.device.release import is_intact
from dunnock.device.update import update
from dunnock.hosting.installation import Installation

installed, *sources = map(Path, sys.argv[1:])
CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod")
KILLED = 9


def install(source):
    update(installed, source, lambda _: None)


def survives(source, operations):
    def count(event, arguments):
        nonlocal operations
        if event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            operations -= 1
            if operations < 0:
                os._exit(KILLED)

    if not (child := os.fork()):
        sys.addaudithook(count)
        install(source)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, KILLED)
    return not status


def version():
    assert all(map(is_intact, Installation(installed).candidates()))
    return Assistant.load(installed).respond("/version").replies[0].text


for earlier in ([], sources[:2]):
    seen = set()
    for point in itertools.count():
        shutil.rmtree(installed, ignore_errors=True)
        for source in earlier:
            install(source)
        if survives(sources[2], point):
            break
        seen |= {version()} if earlier else set()
        install(sources[2])
        assert version() == "c"
        assert len(list(installed.glob("releases/*"))) == 1 + bool(earlier)
    assert seen == ({"b", "c"} if earlier else set())
    print(f"{point} points after {len(earlier)} releases")
