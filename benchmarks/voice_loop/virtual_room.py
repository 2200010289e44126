"""A real sound system without hardware: a private PulseAudio server with one null sink, the room.

A program started with `environment` finds the ALSA devices "robot_microphone" and
"robot_speaker", which are also its defaults. The microphone hears the speaker at full volume.
The voice tests use this too.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

RATE = 16_000
_RAW = ["--raw", f"--rate={RATE}", "--channels=1", "--format=float32le"]
_ALSA = """
pcm.robot_microphone { type pulse device room.monitor }
pcm.robot_speaker { type pulse device room }
pcm.!default { type asym capture.pcm robot_microphone playback.pcm robot_speaker }
"""


class VirtualRoom:
    """The server runs for the length of a `with` block."""

    def __init__(self, folder: Path) -> None:
        self._socket = folder / "socket"
        (folder / "alsa.conf").write_text(_ALSA)
        self.environment = os.environ | {
            # With no other configuration, ALSA cannot reach this machine's real devices.
            "ALSA_CONFIG_PATH": str(folder / "alsa.conf"),
            "PULSE_SERVER": f"unix:{self._socket}",
            "PULSE_COOKIE": str(folder / "cookie"),
            "XDG_RUNTIME_DIR": str(folder),
            "XDG_CONFIG_HOME": str(folder),
            "XDG_STATE_HOME": str(folder),
        }

    def __enter__(self) -> "VirtualRoom":
        self.plug_in()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()

    def plug_in(self) -> None:
        modules = [
            f"module-null-sink sink_name=room rate={RATE} channels=1 format=s16le norewinds=1",
            f"module-native-protocol-unix socket={self._socket} auth-anonymous=1",
        ]
        options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
        self._server = subprocess.Popen(
            ["pulseaudio", *options, "--disable-shm", *(f"--load={module}" for module in modules)],
            env=self.environment,
            stderr=subprocess.DEVNULL,
        )
        while self.run("pactl", "info", check=False).returncode:
            if self._server.poll() is not None:
                raise RuntimeError("PulseAudio did not start.")
            time.sleep(0.05)

    def unplug(self) -> None:
        """Take both devices away without warning."""
        self._server.kill()
        self._server.wait()
        self._socket.unlink(missing_ok=True)

    def run(
        self, *command: str, stdin: bytes = b"", check: bool = True
    ) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            command, input=stdin, env=self.environment, capture_output=True, check=check, timeout=90
        )

    def speak(self, samples: np.ndarray) -> None:
        """Play float samples to the microphone, and return when they have been played."""
        self.run("paplay", *_RAW, stdin=samples.astype("<f4").tobytes())

    def hum(self, samples: Path) -> subprocess.Popen[bytes]:
        """Start playing a file of raw floats in the background."""
        return subprocess.Popen(["paplay", *_RAW, str(samples)], env=self.environment)

    @contextmanager
    def recording(self) -> Iterator[Callable[[], np.ndarray]]:
        """Gives a function that returns everything heard in the room since the block began."""
        with tempfile.NamedTemporaryFile() as file:
            command = ["parec", "-d", "room.monitor", "--latency-msec=100", *_RAW]
            recorder = subprocess.Popen(command, env=self.environment, stdout=file)
            try:
                while not Path(file.name).stat().st_size and recorder.poll() is None:
                    time.sleep(0.02)
                yield lambda: np.fromfile(file.name, "<f4")
            finally:
                recorder.kill()
                recorder.wait()


class Listener:
    """`dunnock listen --json` running in a room, with the lines that it has printed so far."""

    def __init__(self, room: VirtualRoom, *arguments: object) -> None:
        self.turns: list[str] = []
        self.notes: list[str] = []
        self.process = subprocess.Popen(
            [sys.executable, "-m", "dunnock", "listen", "--json", *map(str, arguments)],
            env=room.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        for lines, pipe in ((self.turns, self.process.stdout), (self.notes, self.process.stderr)):
            threading.Thread(target=lines.extend, args=[map(str.strip, pipe)], daemon=True).start()

    def __enter__(self) -> "Listener":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def wait_for(self, note: str, since: int = 0, seconds: float = 90) -> bool:
        """Whether a line of standard error, from line `since` on, holds `note` in time."""
        deadline = time.monotonic() + seconds
        while not any(note in line for line in self.notes[since:]):
            if self.process.poll() is not None:
                raise RuntimeError("dunnock listen ended:\n" + "\n".join(self.notes))
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        return True
