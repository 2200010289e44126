import json
import stat

import pytest

from dunnock import Assistant, DunnockError
from dunnock.project.reader import read_project

NONSENSE = "qwzx plmf vrrk"


def texts(folder):
    return [
        json.loads(line)["text"] for line in (folder / "rejected.jsonl").read_text().splitlines()
    ]


def test_nothing_is_kept_unless_asked_for(make, tmp_path):
    Assistant.load(make("one"), state=tmp_path).respond(NONSENSE)
    assert [path.name for path in tmp_path.iterdir()] == [".lock"]
    with pytest.raises(DunnockError, match="needs a state folder"):
        Assistant.load(make("one"), rejected_kib=4)


def test_only_rejected_commands_are_kept_and_no_answers(make, says, tmp_path):
    robot = Assistant.load(make("one"), state=tmp_path, rejected_kib=4)
    says(robot, "/version", NONSENSE, "", "1234", "x" * 301, "/book", "Ann Smith", sender="ann")
    assert texts(tmp_path) == [NONSENSE]
    record = tmp_path / "rejected.jsonl"
    assert stat.S_IMODE(record.stat().st_mode) == 0o600 and "ann" not in record.read_text()


def test_the_oldest_make_room(make, tmp_path):
    robot = Assistant.load(make("one"), state=tmp_path, rejected_kib=1)
    for number in range(100):
        robot.respond(f"é number {number}")
        assert (tmp_path / "rejected.jsonl").stat().st_size <= 1024
    kept = texts(tmp_path)
    assert len(kept) > 5
    assert kept == [f"é number {number}" for number in range(100 - len(kept), 100)]


def test_a_record_that_cannot_be_written_costs_no_turn(make, says, tmp_path, caplog):
    (tmp_path / "rejected.jsonl").mkdir()
    robot = Assistant.load(make("one"), state=tmp_path, rejected_kib=1)
    assert says(robot, NONSENSE, NONSENSE, "/version") == "one"
    assert len(caplog.records) == 1


def test_from_chat_to_training_data(dunnock, tmp_path):
    def examples(finished):
        (tmp_path / "nlu.yml").write_text(finished.stdout)
        return [(e.intent, e.text) for e in read_project(tmp_path / "nlu.yml").nlu.examples]

    state, hostile = tmp_path / "state", 'zzqj: "[vvx](kkw)" # jjq'
    state.mkdir()
    (state / "rejected.jsonl").write_text('{"text": "cut sh')
    lines = f"{hostile}\n{NONSENSE}\nturn on the kitchen light\n{NONSENSE.upper()}\n"
    assert dunnock("chat", "home", "--state", state, "--keep-rejected", 8, stdin=lines).stdout
    draft = dunnock("rejected", state)
    assert "rejected.jsonl:1: warning" in draft.stderr
    assert {text for _, text in examples(draft)} == {NONSENSE, 'zzqj: "(vvx)(kkw)" # jjq'}
    asked = dunnock("rejected", state, "--ask", "home", stdin="no_such\ngreet\n\n")
    assert "(2x)" in asked.stderr and "no such intent" in asked.stderr
    assert examples(asked) == [("greet", NONSENSE)]
