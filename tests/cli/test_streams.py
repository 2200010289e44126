"""Exit statuses, and input and output as other programs use them."""

import json
import os
import signal

import pytest

from dunnock.cli.main import COMMANDS


def records(finished):
    assert finished.returncode == 0, finished.stderr
    return [json.loads(line) for line in finished.stdout.splitlines()]


def ask(process, line):
    print(line, file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_a_place_in_the_manual(dunnock, checkout, command):
    assert dunnock(command, "--help").stdout.startswith(f"usage: dunnock {command}")
    assert f"`dunnock {command}" in (checkout / "docs/cli.md").read_text()


@pytest.mark.parametrize("arguments", [[], ["dance"], ["parse"], ["chat", "home", "--loud"]])
def test_bad_usage_gives_status_2(dunnock, arguments):
    finished = dunnock(*arguments)
    assert (finished.returncode, finished.stdout) == (2, "")
    assert "usage:" in finished.stderr


def test_parse_gives_one_record_for_every_line(dunnock):
    lines = ["lock the door", "", "  ", "?!", "[unk]", "\x00", "a\u2028b\x0cc", "word " * 50_000]
    finished = dunnock("parse", "home", stdin="\n".join(lines))
    parses = [json.loads(line) for line in finished.stdout.split("\n")[:-1]]
    assert [parse["text"] for parse in parses] == lines
    assert [parse["intent"]["name"] for parse in parses[:4]] == ["lock", *["nlu_fallback"] * 3]
    assert {"text", "intent", "intent_ranking", "entities", "frames"} <= parses[0].keys()


def test_text_saved_on_windows_parses_the_same_in_any_locale(dunnock):
    clean = dunnock("parse", "home", stdin="lights on in the café\nstop\n")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    saved = dunnock(
        "parse", "home", stdin="\ufefflights on in the café\r\nstop\r\n", env=ascii_only
    )
    assert records(saved) == records(clean)
    assert clean.stderr == ""


@pytest.mark.parametrize("command", ["parse", "chat"])
def test_another_encoding_is_named_with_its_line(dunnock, command):
    finished = dunnock(command, "home", stdin="hello\ncaf\udce9\n")
    assert finished.returncode == 2
    assert "Line 2 of standard input is not UTF-8" in finished.stderr
    assert len(finished.stdout.splitlines()) == 1


def test_chat_is_one_conversation(dunnock):
    lines = "turn on the light\nthe kitchen\n"
    question, done = records(dunnock("chat", "home", "--json", stdin=lines))
    assert (question["effects"], question["replies"][0]["text"]) == ([], "In which room?")
    assert done["effects"] == [{"name": "turn_on", "data": {"device": "light", "room": "kitchen"}}]
    assert done.keys() == {"parse", "actions", "replies", "effects", "slots"}


def test_a_timer_fires_while_chat_waits_for_input(start):
    chat = start("chat", "home", "--json")
    assert ask(chat, "set a timer for one second")["effects"][0]["data"] == {"seconds": 1}
    assert json.loads(chat.stdout.readline())["replies"][0]["text"].endswith("is up.")


@pytest.mark.parametrize("arguments", [["parse", "home"], ["chat", "home", "--json"]])
def test_ctrl_c_ends_it_quietly(start, arguments):
    process = start(*arguments)
    ask(process, "hello")
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    assert process.stderr.read().strip() == ""


@pytest.mark.parametrize("arguments", [["parse", "home"], ["chat", "home", "--json"]])
def test_a_closed_pipe_ends_it_quietly(start, arguments):
    process = start(*arguments)
    ask(process, "hello")
    process.stdout.close()
    print("hello", file=process.stdin, flush=True)
    assert process.wait(30) == 141
    assert process.stderr.read() == ""


def test_an_assistant_that_cannot_be_opened_is_refused_with_the_cause(dunnock, checkout, tmp_path):
    whole = (checkout / "models/home/assistant.bundle").read_bytes()
    (tmp_path / "half.bundle").write_bytes(whole[: len(whole) // 2])
    causes = {"half.bundle": "cut short", "nowhere": "no assistant", ".": "dunnock train"}
    for name, cause in causes.items():
        finished = dunnock("chat", name, cwd=tmp_path)
        assert (finished.returncode, finished.stdout) == (2, "")
        assert cause in finished.stderr


def test_parse_hears_recordings_in_order(dunnock, recordings, tmp_path):
    import soundfile

    soundfile.write(tmp_path / "silence.wav", [0.0] * 16000, 16000)
    files = [
        recordings / "tea_timer.wav",
        tmp_path / "silence.wav",
        recordings / "kitchen_light.wav",
    ]
    timer, silence, light = records(dunnock("parse", "home", "--audio", *files))
    assert timer["intent"]["name"] == "start_timer"
    assert (silence["text"], silence["intent"]["name"]) == ("", "nlu_fallback")
    assert "kitchen" in light["text"]


def test_a_file_that_is_not_audio_is_named(dunnock, recordings):
    finished = dunnock("parse", "home", "--audio", recordings / "test_nlu.yml")
    assert finished.returncode == 2
    assert "test_nlu.yml" in finished.stderr


def test_closed_input_is_named(dunnock):
    finished = dunnock("parse", "home", preexec_fn=lambda: os.close(0))
    assert (finished.returncode, "input is closed" in finished.stderr) == (2, True)


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_what_was_typed_cannot_steer_the_terminal(dunnock, options):
    item = json.dumps({"item": "tea\x1b[2J\x9b31m\x07"})
    finished = dunnock("chat", "home", *options, stdin=f'/add_to_list{item}\n/ring{{"time":"x"}}\n')
    assert "tea\\u001b[2" in finished.stdout and finished.stdout.replace("\n", "").isprintable()
    assert "action_ring" in finished.stderr
