import shutil
from datetime import datetime

import pytest

from dunnock import Assistant


class Visit:
    """A conversation on a Wednesday afternoon, with a clock that the test moves."""

    def __init__(self, folder="mall", **options):
        self.now = datetime(2030, 3, 6, 14, 5).timestamp()
        self.assistant = Assistant.load(folder, clock=lambda: self.now, **options)

    def say(self, *messages, sender="default"):
        """Gives the effects of all the messages, and keeps the reply to the last."""
        return self._note([self.assistant.respond(message, sender) for message in messages])

    def event(self, name, sender="default", **entities):
        return self._note([self.assistant.trigger(name, entities, sender)])

    def _note(self, turns):
        self.reply = " ".join(reply.text for reply in turns[-1].replies)
        self.effects = [effect for turn in turns for effect in turn.effects]
        details = (e.data.get("goal") or e.data.get("reason") or "" for e in self.effects)
        return [f"{e.name} {d}".strip() for e, d in zip(self.effects, details, strict=True)]


@pytest.fixture(scope="session")
def open_visit():
    return Visit


@pytest.fixture
def visit():
    return Visit()


@pytest.fixture
def folder(checkout, tmp_path):
    """A copy of the project for staff to edit."""
    ignored = shutil.ignore_patterns("data", "tests")
    return shutil.copytree(checkout / "models/mall", tmp_path / "mall", ignore=ignored)


@pytest.fixture
def add_row(folder):
    """Appends a row to a sheet, and gives its line number."""

    def add(name, row):
        path = folder / name
        path.write_bytes(path.read_bytes() + row.encode() + b"\r\n")
        return path.read_bytes().count(b"\n")

    return add
