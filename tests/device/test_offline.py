"""Traced from start to end, no command opens a network socket or writes a file unasked."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

CALLS = "%network,%file"
# The tests set these for themselves. Dunnock must be silent without them.
OPT_OUTS = ("ORT_DISABLE_TELEMETRY", "RASA_TELEMETRY_ENABLED", "CI")


@pytest.fixture
def tracer(require_program, tmp_path):
    class Tracer:
        path = tmp_path / "trace"
        prefix = (require_program("strace"), "-fqqy", "--seccomp-bpf", "-e", CALLS, "-o", path)

        def environment(self, base=os.environ):
            kept = {name: value for name, value in base.items() if name not in OPT_OUTS}
            return kept | {"PYTHONDONTWRITEBYTECODE": "1"}

        def run(self, *arguments, stdin=""):
            command = [*self.prefix, sys.executable, "-m", "dunnock", *arguments]
            finished = subprocess.run(
                command, input=stdin, env=self.environment(), capture_output=True, text=True
            )
            assert finished.returncode == 0, finished.stderr
            return finished.stdout

        def network(self):
            return [
                line for line in self.lines() if re.search(r"(connect|send\w*)\(.*AF_INET", line)
            ]

        def sockets(self):
            return [line for line in self.lines() if re.search(r"socket\(AF_INET", line)]

        def written(self):
            """Every path that was to be made or changed, whether or not that worked."""
            changing = r"^\d+ +(mkdir|rename|creat|symlink|link)|O_WRONLY|O_RDWR|O_CREAT"
            lines = (line for line in self.lines() if re.search(changing, line))
            paths = {path for line in lines for path in re.findall(r'"([^"]*)"', line)}
            return paths - {os.devnull}

        def lines(self):
            lines = self.path.read_text(errors="replace").splitlines()
            assert any("assistant.bundle" in line for line in lines), "nothing was traced"
            return lines

    return Tracer()


def test_the_trace_shows_a_connection_and_a_write(tracer, make, tmp_path):
    import socket

    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket\nsocket.create_connection({server.getsockname()})\n"
        tracer.run("chat", make("one", code=f"{code}open({str(tmp_path / 'x')!r}, 'w')"))
    assert (len(tracer.network()), tracer.written()) == (1, {str(tmp_path / "x")})


def test_chat(tracer):
    lines = "turn on the kitchen light\nadd milk to the shopping list\nqwzx plmf\n"
    assert "milk" in tracer.run("chat", "home", stdin=lines)
    assert (tracer.sockets(), tracer.written()) == ([], set())


@pytest.mark.slow
def test_selftest(tracer, can_speak):
    assert "0 failed" in tracer.run("selftest", "home", "--profile", "desktop", "--skip", "time")
    assert (tracer.sockets(), tracer.written()) == ([], set())


@pytest.mark.slow
def test_listen_to_recordings(tracer, checkout, can_speak):
    assert "turn_on" in tracer.run(
        "listen", "home", checkout / "models/home/tests/kitchen_light.wav"
    )
    assert (tracer.sockets(), tracer.written()) == ([], set())


@pytest.mark.slow
def test_listen_from_wake_word_to_spoken_reply(tracer, running, room):
    environment = tracer.environment(room.environment)
    with running("listen", "home", env=environment, prefix=tracer.prefix) as robot:
        room.say("Hey robot", "turn on the kitchen light")
        robot.wait_for("effects: turn_on")
        traced = int(
            Path(f"/proc/{robot.process.pid}/task/{robot.process.pid}/children").read_text()
        )
        os.kill(traced, signal.SIGTERM)
        assert robot.process.wait(60) == 0
    # PortAudio looks for every kind of sound system.
    sound = (room.environment["XDG_RUNTIME_DIR"], "/dev/dsp", "/dev/snd/", "/dev/shm/jack")
    written = {path for path in tracer.written() if not path.startswith(sound)}
    assert (tracer.sockets(), written) == ([], set())


@pytest.mark.slow
def test_train(tracer, checkout, tmp_path):
    (out := tmp_path / "out").mkdir()
    tracer.run("train", checkout / "tests/speech/loop/robot", "-o", out / "assistant.bundle")
    assert tracer.network() == []
    left = {path for path in tracer.written() if os.path.lexists(path)}
    assert left == {str(out / "assistant.bundle"), str(out / "assistant.checkpoint")}, (
        tracer.written()
    )
