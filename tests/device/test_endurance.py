"""Kills, a full disk, and swaps under load. The slow suite runs each at full size."""

import asyncio
import random
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dunnock.bundle.archive import Bundle
from dunnock.device.release import is_intact
from dunnock.hosting.installation import Installation
from dunnock.state import State

HERE = Path(__file__).parent


def sizes(small, full):
    return [small, pytest.param(full, marks=pytest.mark.slow)]


@pytest.mark.parametrize("kills", sizes(3, 200))
def test_killed_at_random_points(kills, copy_of, install, installed, tmp_path):
    sources, choose = [copy_of("home", name) for name in "abc"], random.Random(0)
    install(sources[0])
    state, items, timers = tmp_path / "state", set(), set()
    counts = dict.fromkeys(("updates", "writes", "in mid-update", "in mid-write"), 0)
    for number in range(kills):
        if len(items) > 120:  # the list holds 200
            state, items, timers = tmp_path / f"state{number}", set(), set()
        choose.shuffle(sources)
        command = [sys.executable, HERE / "busy_robot.py", installed, state, str(number), *sources]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **pipes) as robot:
            try:
                assert robot.stdout.readline() == "ready\n", robot.stderr.read()
                time.sleep(choose.uniform(0, 0.4))
            finally:
                robot.kill()
            lines = robot.stdout.read().splitlines()
            assert (robot.wait(), robot.stderr.read()) == (-9, ""), lines

        items |= {line.split()[1] for line in lines if line.startswith("item")}
        timers |= {line.split()[1] for line in lines if line.startswith("timer")}
        stored = State(state)
        reminders = stored.get("reminders", {"reminders": []})["reminders"]
        assert items <= set(stored.get("shopping_list", []))
        assert timers <= {reminder["sender"] for reminder in reminders}
        del stored
        for release in Installation(installed).candidates():
            assert is_intact(release) and Bundle.open(release / "assistant.bundle")
        counts["updates"] += lines.count("updated")
        counts["writes"] += len(lines) - lines.count("updated")
        counts["in mid-update"] += any(installed.glob("releases/.*"))
        counts["in mid-write"] += any(state.glob(".*.tmp"))
    install(copy_of("home", "last"))
    assert len(list(installed.glob("releases/*"))) == 2
    assert counts["writes"]
    print(counts)


@pytest.mark.slow
def test_killed_before_every_file_operation(make, installed):
    """Random kills seldom hit the instant of the swap."""
    command = [sys.executable, HERE / "dying_update.py", installed, *map(make, "abc")]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stderr
    print(finished.stdout)


@pytest.mark.slow
def test_the_update_command_killed_at_random_points(dunnock, copy_of, installed):
    """The command spends most of its time in the self-test, so it gets kills of its own."""
    sources, choose = [copy_of("home", name) for name in "ab"], random.Random(0)
    started = time.monotonic()
    assert dunnock("update", installed, sources[0], "--skip=speech").returncode == 0
    seconds = time.monotonic() - started
    for _ in range(20):
        in_use = (Installation(installed).candidates()[0] / "name.txt").read_text()
        arguments = ["update", installed, sources[in_use == "a"], "--skip=speech"]
        command = [sys.executable, "-m", "dunnock", *arguments]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as updater:
            time.sleep(choose.uniform(0, seconds * 1.1))
            updater.kill()
        chat = dunnock("chat", installed, stdin="turn on the kitchen light")
        assert (chat.stdout.startswith("[turn_on"), chat.stderr) == (True, "")
    assert dunnock("update", installed, copy_of("home", "c"), "--skip=speech").returncode == 0
    assert len(list(installed.glob("releases/*"))) == 2


@pytest.mark.parametrize("step_kib", sizes(4096, 32))
def test_a_full_disk(step_kib, copy_of, tmp_path, require_program):
    (disk := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=32m tmpfs "$0" && exec "$@"'
    mounted = [require_program("unshare"), "--map-root-user", "--mount", "sh", "-c", script, disk]
    if subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("needs a user namespace, to mount a small disk")
    arguments = [disk, str(step_kib), copy_of("home", "a"), copy_of("home", "b")]
    command = [*mounted, sys.executable, HERE / "full_disk.py", *arguments]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert finished.returncode == 0, finished.stderr
    print(finished.stdout)


def resident_mib(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


def by_wyoming(port):
    from wyoming.asr import Transcript
    from wyoming.client import AsyncTcpClient

    async def exchange(sender, text):
        async with AsyncTcpClient("127.0.0.1", port, read_timeout=90) as client:
            await client.write_event(Transcript(text, {"conversation_id": sender}).event())
            return (await client.read_event()).data["text"]

    return lambda sender, text: asyncio.run(exchange(sender, text))


@pytest.mark.parametrize("swaps", sizes(2, 100))
def test_swaps_under_load_lose_no_turn(swaps, running, copy_of, install, installed):
    """Each caller sets a timer through a form and cancels it, so any turn that is lost shows."""
    sources, finished = [copy_of("home", name) for name in "ab"], threading.Event()
    script = {"set a timer": "?", "five hours": "5 hours", "cancel the timer": "cancelled"}

    def keep_talking(say, sender):
        turns = 0
        while not (turns and finished.is_set()):
            for message, expected in script.items():
                assert expected in say(sender, message).lower()
                turns += 1
                time.sleep(0.02)
        return turns

    install(sources[1])
    options = ["--port", 0, "--wyoming-port", 0, "--rate-limit", 10**6]
    with running("serve", installed, *options) as server, ThreadPoolExecutor(6) as pool:
        wyoming = by_wyoming(int(server.wait_for("Wyoming is at").rpartition(":")[2]))
        ways = [server.say] * 4 + [wyoming] * 2
        callers = [pool.submit(keep_talking, say, str(n)) for n, say in enumerate(ways)]
        memory = []
        try:
            for swap in range(swaps):
                server.wait_for(f"Switched to release {install(sources[swap % 2])}.")
                memory.append(resident_mib(server.process))
        finally:
            finished.set()
        turns = sum(caller.result() for caller in callers)
    assert "<3>" not in server.log()
    assert len(list(installed.glob("releases/*"))) <= 3
    print(f"{turns} turns; MiB after every fifth swap: {[round(mib, 1) for mib in memory[::5]]}")
    if swaps >= 100:
        assert max(memory[-20:]) - max(memory[10:30]) < 5
