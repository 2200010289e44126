"""The CPU that `dunnock listen` takes while it waits in kitchen noise for its wake word."""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.voice_loop import material
from benchmarks.voice_loop.virtual_room import Listener, VirtualRoom
from dunnock.profile import Profile

_SECONDS = 30


def measure(arguments: argparse.Namespace) -> dict[str, object]:
    results: dict[str, object] = {}
    with tempfile.TemporaryDirectory() as folder, VirtualRoom(Path(folder)) as room:
        profile, noise = Path(folder, "profile.toml"), Path(folder, "noise")
        material.kitchen_noise(arguments.data).tofile(noise)
        for wake_word in arguments.wake_word or ("alexa", Profile().wake_word):
            profile.write_text(f'wake_word = "{wake_word}"\nmoonshine = "{arguments.moonshine}"\n')
            with Listener(room, "home", "--profile", profile) as listener:
                listener.wait_for("Ready")
                main, *others = thread_shares(room, listener, noise)
                results[wake_word] = {
                    "CPU, % of a core": round(100 * (main + sum(others)), 2),
                    "of that, outside the loop's thread": round(100 * sum(others), 2),
                    "false wakes": listener.notes.count("listening"),
                }
    return results


def thread_shares(room: VirtualRoom, listener: Listener, noise: Path) -> list[float]:
    """Each thread's share of a core while a file of raw floats plays, the main thread's first."""

    def cpu_seconds() -> dict[int, float]:
        threads = Path(f"/proc/{listener.process.pid}/task").glob("*/schedstat")
        return {int(t.parent.name): int(t.read_text().split()[0]) / 1e9 for t in threads}

    with room.hum(noise) as player:
        time.sleep(4)  # Fixed replies are still being synthesized.
        before, start = cpu_seconds(), time.monotonic()
        time.sleep(_SECONDS)
        after, seconds = cpu_seconds(), time.monotonic() - start
        player.kill()
    threads = sorted(after, key=lambda thread: thread != listener.process.pid)
    return [(after[thread] - before.get(thread, 0)) / seconds for thread in threads]
