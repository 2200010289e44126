import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dunnock.project.reader import check_project, read_project, read_tests


def nlu(intent):
    return f"nlu:\n- intent: {intent}\n  examples: |\n    - say {intent}\n"


def intents(project):
    return [example.intent for example in project.nlu.examples]


def test_imports_join_projects_and_may_form_a_circle(read):
    project = read(
        {
            "lights/config.yml": "language: de\nimports: [../music, ..]",
            "lights/domain.yml": "intents: [light]",
            "lights/data/nlu.yml": nlu("light"),
            "music/domain.yml": "intents: [play]",
            "music/data/actions/nlu.yml": nlu("play"),
            "music/tests/nlu.yml": nlu("held_out"),
        },
        domain="intents: [greet]",
        config="imports: [lights, gone]",
    )
    assert sorted(intents(project)) == sorted(project.domain.intents) == ["greet", "light", "play"]
    assert project.config.language == "en"
    assert [str(problem.source) for problem in project.problems] == [
        "config.yml:1",
        "lights/config.yml:1",
    ]


def test_no_file_is_skipped_silently(read):
    skipped = {
        "data/more.yml.txt": nlu("a"),
        "data/list.yml": "- a",
        "data/typo.yml": "nlus: []",
        "data/empty.yml": "",
        "data/other.json": "[]",
        "data/slots.yml": "slots: {}",
        "nlu.yml": nlu("b"),
        "old/stories.yml": "stories: []",
        "endpoints.yml": "action_endpoint: {}",
    }
    expected_there = {
        "actions.py": "",
        "actions/settings.yml": "rules: []",
        "catalogs/shop.yml": "- Blue Heron",
        "assistant.bundle": b"PK",
        "docker-compose.yml": "services: {}",
        "README.md": "# Hello",
        "data/.DS_Store": b"\0",
    }
    project = read(skipped | expected_there, domain="intents: [greet]")
    assert intents(project) == ["greet"]
    assert sorted(problem.source.file for problem in project.problems) == sorted(skipped)


@pytest.mark.parametrize("name", ["nlu.yml", "train.yml", "train/a.yml", "sentences.yaml"])
def test_without_a_data_folder_held_out_files_stay_out(read, name):
    row = '{"text": "x", "intent": "held_out"}'
    project = read({name: nlu("a"), "test.yml": nlu("held_out"), "dev.jsonl": row}, nlu=None)
    assert intents(project) == ["a"]
    assert all("dunnock test" in problem.suggestion for problem in project.problems)
    assert len(project.problems) == 2


def test_domain_files_may_sit_among_the_data(read):
    project = read({"data/greeting/domain.yml": "intents: [greet]\nactions: [action_wave]"})
    assert (project.domain.actions, project.problems) == (("action_wave",), ())


def test_links(write, tmp_path):
    write()
    (tmp_path / "data/again").symlink_to(tmp_path / "data")
    assert intents(read_project(".")) == ["greet"]
    (tmp_path / "data/broken.yml").symlink_to(tmp_path / "gone")
    (tmp_path / "data/loop.yml").symlink_to(tmp_path / "data/loop.yml")
    assert [problem.message for problem in check_project(".")] == ["This is not a file."] * 2


def test_missing_and_empty_projects(tmp_path):
    assert "no such file or folder" in check_project(tmp_path / "gone")[0].message
    assert "no examples, stories or rules" in check_project(tmp_path)[0].message
    assert check_project("x" * 5000)[0].is_error


INPUTS = {
    "config.yml": "imports: [more]\npipeline:\n- name: own.Part\n"
    "- {name: WordVectorFeaturizer, source: vectors.txt}\n",
    "domain.yml": "intents: [greet]\n",
    "data/lookup.yml": "nlu:\n- lookup: room\n  examples: |\n    - hall\n",
    "data/rows.jsonl": '{"text": "hall", "intent": "greet"}\n',
    "more/stories.yml": "stories:\n- {story: hall, steps: [intent: greet]}\n",
    "vectors.txt": "hall 0.5\n",
    "own.py": "ROOM = 'hall'\n",
}


@pytest.mark.parametrize("name", INPUTS)
def test_the_fingerprint_covers_every_input(read, name):
    before = read(INPUTS).fingerprint
    changed = (
        INPUTS[name].replace("hall", "loft") if "hall" in INPUTS[name] else "\n#\n" + INPUTS[name]
    )
    assert read(INPUTS | {name: changed}).fingerprint != before


def test_the_fingerprint_ignores_line_ends_place_and_what_is_not_trained_on(read, tmp_path_factory):
    before = read(INPUTS).fingerprint
    windows = {name: text.replace("\n", "\r\n").encode() for name, text in INPUTS.items()}
    others = dict.fromkeys(("actions.py", "assistant.bundle", "catalogs/a.yml", "tests/a.yml"), "#")
    assert read(windows | others).fingerprint == before
    elsewhere = shutil.copytree(".", tmp_path_factory.mktemp("elsewhere") / "copy")
    assert read_project(elsewhere).fingerprint == before


def test_the_typed_objects_load_no_yaml():
    code = "import sys, dunnock.schema.project; sys.exit('yaml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "rules", "tests"),
    [("financial-demo", 20, 48), ("helpdesk-assistant", 7, 12), ("virtual-coach", 240, 10)],
)
def test_real_projects_load_unedited(shared, name, rules, tests):
    project = read_project(shared / "rasa_projects" / name)
    assert len(project.rules) == rules
    assert len(read_tests([project.folder / "tests"], project.domain).stories) == tests


@pytest.mark.parametrize(("name", "stories"), [("hotel_restaurant", 147), ("multiwoz_ted", 740)])
def test_dialogue_corpora_load_without_their_test_stories(shared, name, stories):
    assert len(read_project(shared / "data" / name / "rasa3").stories) == stories


def test_check_covers_catalogs(check):
    domain = "intents: [greet]\nentities: [shop]"
    found = check(
        {"catalogs/shops.txt": "Blue Heron", "catalogs/room.yml": "- hall"}, domain=domain
    )
    assert "catalogs/room.yml: warning: This file is not read" in found
    assert "catalogs/shops.txt: warning: The entity 'shops' is not in the domain. Did you" in found
    found = check({"catalogs/shops.txt": b"a\ncaf\x81"}, domain=domain)
    assert found.startswith("catalogs/shops.txt: error: This is not text in UTF-8")


def test_the_documented_examples_form_a_clean_project(check):
    page = (Path(__file__).parents[2] / "docs" / "project-format.md").read_text(encoding="utf-8")
    examples, domain, stories = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    rows = re.findall(r"```json\n(.*?)```", page, re.DOTALL)[0]
    assert check({"data/rows.jsonl": rows}, nlu=examples, domain=domain, stories=stories) == ""
