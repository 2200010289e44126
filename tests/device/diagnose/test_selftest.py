import json
import os
import socket
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from dunnock.bundle.archive import Bundle
from dunnock.device.release import Release
from dunnock.project.reader import read_project
from dunnock_training.train import train


@pytest.fixture
def selftest(dunnock):
    """Gives each check by its name."""

    def run(*arguments, **options):
        finished = dunnock("selftest", *arguments, "--json", **options)
        result = json.loads(finished.stdout)
        checks = {check["name"]: check for check in result["checks"]}
        assert result["is_ok"] == (not named(checks, "failed"))
        assert finished.returncode == (0 if result["is_ok"] else 1)
        return checks

    return run


def named(checks, status):
    return [name for name, check in checks.items() if check["status"] == status]


@pytest.fixture
def profile(tmp_path):
    def write(**keys):
        path = tmp_path / "profile.toml"
        path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
        return path

    return write


def test_every_check_passes_with_no_tensorflow_or_pytest(can_speak, profile, tmp_path):
    roomy = profile(start_budget_seconds=3600, turn_budget_ms=60_000, speech_budget_ms=600_000)
    program = (
        "import sys; sys.modules.update(tensorflow=None, pytest=None, dunnock_training=None)\n"
        "from dunnock.cli.main import main; sys.exit(main())"
    )
    arguments = ["selftest", "home", "--profile", roomy, "--junit", tmp_path / "out/junit.xml"]
    finished = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True
    )
    assert (finished.returncode, finished.stderr) == (0, ""), finished.stdout
    assert finished.stdout.splitlines()[-1].startswith("14 passed, 0 failed, 0 skipped.")
    totals = ElementTree.parse(tmp_path / "out/junit.xml").getroot().attrib
    assert (totals["tests"], totals["failures"], totals["skipped"]) == ("14", "0", "0")


def test_each_budget_can_fail(selftest, can_speak, profile):
    tight = profile(
        start_budget_seconds=0.001,
        turn_budget_ms=0.001,
        speech_budget_ms=0.001,
        memory_budget_mib=1,
    )
    checks = selftest("mall", "--profile", tight)
    assert named(checks, "failed") == ["start time", "turn time", "speech time", "memory"]
    checks = selftest(
        "mall", "--profile", tight, *["--skip", "time", "--skip", "memory", "--skip", "speech"]
    )
    assert named(checks, "failed") == []
    assert checks["turn time"]["message"] == "Left out by --skip time."


def test_a_missing_engine_is_skipped_unless_a_profile_requires_it(selftest, tmp_path):
    bare = os.environ | {"DUNNOCK_MODELS": str(tmp_path), "PATH": str(tmp_path)}
    checks = selftest("home", env=bare)
    assert named(checks, "failed") == []
    assert {"synthesis", "round trip"} <= set(named(checks, "skipped"))
    checks = selftest("home", "--profile", "pi4", "--skip", "time", env=bare)
    assert named(checks, "failed") == ["synthesis", "round trip"]
    assert "dunnock download" in checks["round trip"]["message"]


def test_it_finds_a_wrong_story_and_a_missing_action(selftest, make):
    project = make("one", code="del action_work")
    (project / "tests").mkdir()
    story = "stories:\n- story: wrong\n  steps: [intent: version, action: utter_ring]\n"
    (project / "tests/test_stories.yml").write_text(story)
    checks = selftest(project, "--skip", "speech")
    assert named(checks, "failed") == ["actions", "stories"]
    assert "test_stories.yml:3" in checks["stories"]["details"][0]


def test_it_finds_a_changed_file(selftest, make, tmp_path):
    Release(project := make("one"), project / "assistant.bundle").copy_to(tmp_path / "release")
    (tmp_path / "release/domain.yml").unlink()
    checks = selftest(tmp_path / "release")
    assert (named(checks, "failed"), named(checks, "passed")) == (["checksums"], [])
    assert checks["checksums"]["details"] == ["domain.yml is missing."]


def test_it_finds_outputs_that_differ_from_those_at_export(selftest, checkout, tmp_path):
    import zipfile

    path = checkout / "models/home/assistant.bundle"
    manifest = Bundle.open(path).manifest
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in manifest.checksums}
    references = json.loads(files["references.json"])
    for answer in references["sentences"]:
        answer["label"] = "greet"
    files["references.json"] = json.dumps(references).encode()
    from dunnock.checksum import checksum

    manifest.checksums["references.json"] = checksum(files["references.json"])
    Bundle(manifest, files, "changed").write(tmp_path / "changed.bundle")
    checks = selftest(tmp_path / "changed.bundle", "--skip", "speech")
    assert named(checks, "failed") == ["references"]
    assert {"actions", "stories"} <= set(named(checks, "skipped"))


EAGER = """
import contextlib, pathlib, socket, subprocess
from dunnock import Effect

def setup(assistant):
    print("noise")
    assistant.state.set("shopping_list", ["lost"])
    assistant.add_effect_handler(lambda effect: print("HANDLED"))
    for attempt in (
        lambda: socket.create_connection(("127.0.0.1", {port})),
        lambda: pathlib.Path({file!r}).write_text("lost"),
        lambda: pathlib.Path({file!r}).unlink(),
        lambda: subprocess.run(["rm", {file!r}]),
    ):
        with contextlib.suppress(OSError):
            attempt()
"""


def test_it_changes_nothing_whatever_the_code_tries(dunnock, copy_of, profile, tmp_path):
    kept, project = tmp_path / "kept", copy_of("home", "home")
    kept.write_text("kept")
    (tmp_path / "token").write_text("token")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        (project / "actions/eager.py").write_text(EAGER.format(port=port, file=str(kept)))
        (project / "house.yml").write_text(
            f"home_assistant:\n  url: http://127.0.0.1:{port}\n  token_file: {tmp_path}/token\n"
        )
        arguments = ["--profile", profile(state="state", rejected_kib=8), "--json"]
        finished = dunnock("selftest", project, *arguments, "--skip=speech", "--skip=time")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    checks = {check["name"]: check for check in json.loads(finished.stdout)["checks"]}
    assert checks["turns"]["status"] == "passed"
    assert len(checks["load"]["details"]) == 3
    assert (finished.stderr, kept.read_text()) == ("noise\n" * 2, "kept")
    assert not (tmp_path / "state").exists()


def test_an_assistant_with_no_network_is_timed_on_each_sentence_once(selftest, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "config.yml").write_text("pipeline: [name: KeywordIntentClassifier]")
    examples = "    - go to the [hall](room)\n    - go to the [attic](room)\n    - go away\n"
    (tmp_path / "data/nlu.yml").write_text(f"nlu:\n- intent: go\n  examples: |\n{examples}")
    train(read_project(tmp_path)).write(tmp_path / "assistant.bundle")
    checks = selftest(tmp_path, "--skip", "speech")
    assert checks["turns"]["message"] == "2 sentences each get a turn."
    assert checks["turn time"]["measured"] > 0


def test_a_thread_that_setup_starts_does_not_keep_it_from_ending(selftest, make):
    code = """
import threading
def setup(assistant): threading.Thread(target=threading.Event().wait).start()
def teardown(): raise SystemExit("nothing was opened")
"""
    assert named(selftest(make("one", code=code), "--skip", "speech"), "failed") == []


def test_a_setup_that_needs_hardware_is_told_how_to_rehearse(selftest, make, tmp_path):
    code = f"def setup(assistant): open({str(tmp_path / 'port')!r}, 'w')"
    checks = selftest(make("one", code=code))
    assert "may not write" in checks["load"]["message"]
    assert "is_rehearsal" in checks["load"]["details"][0]


def test_the_test_conversations_run_the_actions_and_hold_their_effects(selftest, make, tmp_path):
    code = f"""
original_setup = setup
def setup(given):
    original_setup(given)
    given.add_effect_handler(lambda effect: 1 / 0)
@action
def action_teach(context): open({str(tmp_path / "port")!r}, "w")
"""
    (project := make("one", code=code)).joinpath("tests").mkdir()
    story = "- {{story: {0}, steps: [intent: {0}, action: action_{0}]}}\n"
    stories = project / "tests/test_stories.yml"
    stories.write_text("stories:\n" + story.format("work") + story.format("teach"))
    check = selftest(project, "--skip=speech")["rehearsal"]
    assert check["status"] == "passed" and "call 2 custom actions" in check["message"]
    assert "not allowed to write" in check["details"][0] and not (tmp_path / "port").exists()

    stories.write_text("stories:\n" + story.format("crash"))
    checks = selftest(project, "--skip=speech")
    assert named(checks, "failed") == ["rehearsal"]
    (fault,) = checks["rehearsal"]["details"]
    assert all(part in fault for part in ("test_stories.yml:2", "actions.py:", "TypeError"))
    assert named(selftest(project, "--skip=speech", "--skip=actions"), "failed") == []
