import json
from types import SimpleNamespace

import pytest

from dunnock.cli.main import main

PLACES = ("kitchen", "hall", "garden", "garage", "office", "attic")
PATTERNS = {
    "go": ("go to the {}", "please drive over to the {}", "head for the {} now"),
    "clean": ("clean the {}", "could you vacuum the {} floor", "sweep up in the {}"),
    "greet": ("hello there", "good morning robot", "hi", "hey you", "good evening", "nice to meet"),
}
FILES = {
    "config.yml": (
        "pipeline: [{name: DIETClassifier, epochs: 15, number_of_transformer_layers: 0,\n"
        "  pretrained: false}]\n"
        "policies: [{name: TEDPolicy, max_history: 2, epochs: 15}]\n"
    ),
    "domain.yml": (
        "intents: [go, clean, greet]\nentities: [place]\nactions: [action_go]\n"
        "responses: {utter_hi: [text: Hello.], utter_clean: [text: Cleaning.]}\n"
    ),
    "actions.py": (
        "from pathlib import Path\nfrom dunnock import action\n\n@action\n"
        "def action_go(context):\n    Path(__file__).with_name('moved').touch()\n"
    ),
    "data/stories.yml": (
        "stories:\n"
        "- {story: a, steps: [intent: greet, action: utter_hi, intent: go, action: action_go]}\n"
        "- {story: b, steps: [intent: clean, action: utter_clean, intent: go, action: action_go]}\n"
    ),
    "tests/test_stories.yml": (
        "stories:\n- {story: hello, steps: [intent: greet, action: utter_hi]}\n"
    ),
    "tests/test_nlu.yml": (
        "nlu:\n- intent: go\n  examples: |\n    - drive to the [hall](place)\n"
        "    - Go to the [kitchen](place)!\n"
        "- intent: clean\n  examples: |\n    - vacuum the [garage](place)\n"
        "- intent: greet\n  examples: |\n    - hello robot\n"
    ),
}


@pytest.fixture
def run(capsys):
    """Runs the command line in this process, where TensorFlow is loaded only once."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as exit:
            status = exit.code
        out, err = capsys.readouterr()
        record = json.loads(out) if "--json" in arguments and out else None
        return SimpleNamespace(status=status, out=out, err=err, record=record)

    return run


@pytest.fixture(scope="session")
def write_robot():
    def write(folder):
        lines = ["nlu:"]
        for intent, patterns in PATTERNS.items():
            texts = {p.format(f"[{place}](place)"): None for p in patterns for place in PLACES}
            lines += [f"- intent: {intent}", "  examples: |", *(f"    - {text}" for text in texts)]
        for name, text in (FILES | {"data/nlu.yml": "\n".join(lines) + "\n"}).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        return folder

    return write


@pytest.fixture(scope="session")
def robot(write_robot, tmp_path_factory):
    """A small trained project. One of its four test sentences is a training sentence too."""
    folder = write_robot(tmp_path_factory.mktemp("robot"))
    assert main(["train", str(folder)]) == 0
    return folder
