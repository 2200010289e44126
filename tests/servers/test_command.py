import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

TOKEN = "0123456789abcdef"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_shutdown_finishes_the_running_turn_and_its_effects(
    started, cafe_folder, client_for, ending
):
    with started(cafe_folder, "--wyoming-port", 0) as (process, lines):
        cafe = client_for(lines[-1].split()[-1], lines[-2].split()[-1])
        assert cafe.url.startswith("http://127.0.0.1:")
        idle = socket.create_connection(("127.0.0.1", cafe.wyoming_port))
        with idle, cafe.events() as events, ThreadPoolExecutor() as pool:
            turn = pool.submit(cafe.say, "ann", '/fetch{"seconds": 0.5}')
            assert process.stdout.readline() == "fetching\n"
            process.send_signal(ending)
            assert turn.result() == ["Here you are."]
            assert [data["effect"]["name"] for _, data in events] == ["leave", "return", "stop"]
            assert process.wait(60) == 0
        assert process.stderr.read() == ""


def test_a_token_file_as_an_editor_saves_it(started, cafe_folder, client_for, tmp_path):
    (tmp_path / "token").write_bytes(f"{TOKEN}\r\n".encode("utf-8-sig"))
    with started(cafe_folder, "--token-file", tmp_path / "token") as (_, lines):
        cafe = client_for(lines[-1].split()[-1])
        assert (cafe.get("/status").status, cafe.get(f"/status?token={TOKEN}").status) == (401, 200)
        assert TOKEN not in "".join(lines)


@pytest.mark.parametrize(
    ("arguments", "token", "cause"),
    [
        (["--host", "0.0.0.0"], None, "needs a token"),
        (["--host", ""], None, "needs a token"),
        ([], "", "at least 16"),
        (["--wyoming-host", "0.0.0.0"], TOKEN, "--wyoming-allow"),
        (["--allow-origin", "*"], None, "one site"),
    ],
)
def test_open_settings_are_refused_before_anything_loads(dunnock, arguments, token, cause):
    environment = os.environ | ({} if token is None else {"DUNNOCK_TOKEN": token})
    finished = dunnock("serve", "no-such-assistant", *arguments, env=environment)
    assert finished.returncode == 2
    assert cause in finished.stderr


def test_a_port_in_use_is_named(dunnock, cafe_folder, cafe):
    finished = dunnock("serve", cafe_folder, "--port", cafe.port)
    assert finished.returncode == 2
    assert f"port {cafe.port}: Address already in use" in finished.stderr
