import shutil
from datetime import datetime

import pytest

from dunnock import Assistant


class Home:
    """A conversation with a clock that the test moves."""

    def __init__(self, name="home", **options):
        self.now = datetime(2030, 3, 9, 17, 5).timestamp()
        self.assistant = Assistant.load(name, **{"clock": lambda: self.now, **options})
        self.reply = ""

    def say(self, *messages, **metadata):
        """Gives the effects of all the messages, and keeps the reply to the last."""
        turns = [self.assistant.respond(message, metadata=metadata) for message in messages]
        self.reply = " ".join(reply.text for reply in turns[-1].replies)
        effects = [effect for turn in turns for effect in turn.effects]
        return [" ".join(map(str, (effect.name, *effect.data.values()))) for effect in effects]

    def wait(self, seconds):
        self.now += seconds
        return [reply.text for _, turn in self.assistant.fire_reminders() for reply in turn.replies]


@pytest.fixture
def open_home():
    return Home


@pytest.fixture
def home():
    return Home()


@pytest.fixture
def with_house(checkout, tmp_path):
    """Opens a copy of the assistant that has this text as its house.yml."""
    ignored = shutil.ignore_patterns("data", "tests")
    folder = shutil.copytree(checkout / "models/home", tmp_path / "robot", ignore=ignored)

    def open_copy(text):
        (folder / "house.yml").write_bytes(text.encode())
        return Home(folder)

    return open_copy


@pytest.fixture
def connect(with_house, tmp_path):
    """Opens the assistant on the Home Assistant at a loopback port."""

    def open_connected(port, token, timeout=10, doors="{}"):
        (tmp_path / "token").write_text(f"{token}\n")
        settings = f"url: 'http://127.0.0.1:{port}', token_file: ../token, timeout: {timeout}"
        return with_house(f"home_assistant: {{{settings}, doors: {doors}}}\n")

    return open_connected
