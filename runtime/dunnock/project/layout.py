"""Finds the files of a project, and says which ones it leaves out."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from dunnock.errors import Source
from dunnock.project.report import Report
from dunnock.project.text_files import MAX_YAML_BYTES, read_text
from dunnock.system.decoding import decode

NOT_READ = "This file is not read."
HELD_OUT = "It is named as test data. Pass it to `dunnock test`, or rename it to train on it."

_YAML = (".yml", ".yaml")
_JSON_LINES = (".jsonl", ".ndjson")
_NOT_TRAINING = {"tests", "actions", "catalogs", "models", "results"}
_CLUTTER = {"thumbs.db", "desktop.ini"}
_TEST_NAME = re.compile(r"tests?([_.-]|$)|dev\.", re.IGNORECASE)
_RASA_KEY = re.compile(r"(?m)^(nlu|stories|rules|responses|intents|entities|slots|forms|pipeline):")
_PEEK_BYTES = 1 << 16
_SERVER_FILES = {
    "endpoints": "An action server is used only when you pass its address; the rest has no use.",
    "credentials": "Dunnock connects to no chat channel.",
}


def format_of(path: Path) -> str | None:
    """yaml, jsonl, json or markdown, by the file's name."""
    name = path.name.lower()
    if name.endswith(_YAML):
        return "yaml"
    if name.removesuffix(".gz").endswith(_JSON_LINES):
        return "jsonl"
    return {".json": "json", ".md": "markdown"}.get(path.suffix.lower())


def is_test(path: Path) -> bool:
    """Whether a file or folder is named as held-out data is."""
    return bool(_TEST_NAME.match(path.name))


def exists(path: Path) -> bool:
    """Unlike `Path.exists`, this never raises, whatever the name or its permissions."""
    return os.path.exists(path)  # noqa: PTH110


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this accepts a link that leads to itself."""
    return Path(os.path.realpath(path))


def children(folder: Path, report: Report) -> list[Path]:
    """A folder's entries, without hidden ones, in an order that is the same on every system."""
    try:
        entries = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        message = f"The folder cannot be read: {error.strerror}."
        report.error(Source(str(folder)), message, "Check its permissions.")
        return []
    return [path for path in entries if path.name[0] != "." and path.name.lower() not in _CLUTTER]


def files_in(
    root: Path, report: Report, skip: Callable[[Path], bool] = lambda path: False
) -> Iterator[Path]:
    """A file itself, or every file below a folder. Links are followed, each folder once."""
    pending, seen = [root], set()
    while pending:
        path = pending.pop()
        if not path.is_dir():
            yield path
        elif (real := real_path(path)) not in seen:
            seen.add(real)
            pending += [child for child in reversed(children(path, report)) if not skip(child)]


def project_files(folder: Path, report: Report) -> Iterator[Path]:
    """The files of a project, without its tests, code, catalogs, output and installed packages."""

    def is_apart(path: Path) -> bool:
        if path.name in _NOT_TRAINING:
            # Inside `data`, a folder such as `models` is a topic like any other.
            in_root = path.parent == folder and folder.name != "data"
            return in_root or path.name == "tests" or exists(path.parent / "data")
        return path.name == "node_modules" or exists(path / "pyvenv.cfg")

    return files_in(folder, report, is_apart)


class ProjectFolder:
    """Where a project's folder keeps its config, domain and data."""

    def __init__(self, folder: Path, report: Report) -> None:
        self._folder = folder
        self._report = report
        self._entries = children(folder, report)
        self.config = next(iter(self._named("config", folders=False)), None)
        self.domain = self._named("domain")
        self.data = [path for path in self._named("data") if path.is_dir()] or self._named("train")
        if not self.data:
            self.data = [path for path in self._entries if self._is_loose_data(path)]
        self.tests = [path for path in self._named("tests") if path.is_dir()]

    def _named(self, stem: str, *, folders: bool = True) -> list[Path]:
        return [
            path
            for path in self._entries
            if (folders and path.name.lower() == stem and path.is_dir())
            or (_stem(path) == stem and format_of(path) in ("yaml", "jsonl"))
        ]

    def _is_loose_data(self, path: Path) -> bool:
        if path == self.config or path in self.domain or is_test(path) or path.is_dir():
            return False
        if format_of(path) == "yaml":
            return _stem(path) in ("nlu", "stories", "rules") or _has_rasa_keys(path)
        return format_of(path) == "jsonl" or path.name in ("nlu.json", "nlu.md", "stories.md")

    def action_words(self) -> set[str]:
        """Every word in the code of the project's actions, which is not run."""
        words: set[str] = set()
        ignored = Report()  # loading the actions is what reports their faults
        for path in (self._folder / "actions.py", *files_in(self._folder / "actions", ignored)):
            if path.suffix == ".py":
                words.update(re.findall(r"\w+", read_text(path, MAX_YAML_BYTES, ignored) or ""))
        return words

    def report_unread(self, read: set[Path]) -> None:
        """Warn about files that look like a part of the project, and that nothing has read."""
        # A folder that cannot be listed is no fault of the project's, if nothing in it is needed.
        for path in project_files(self._folder, Report()):
            is_unread = format_of(path) in ("yaml", "jsonl") and real_path(path) not in read
            if is_unread and (advice := self._advice(path)):
                self._report.warn(Source(str(path)), NOT_READ, advice)

    def _advice(self, unread: Path) -> str | None:
        if unread.parent == self._folder and _stem(unread) in _SERVER_FILES:
            return _SERVER_FILES[_stem(unread)]
        if format_of(unread) == "yaml" and not _has_rasa_keys(unread):
            return None
        if _stem(unread).startswith("config"):
            return "Only the settings in the project's `config.yml` apply."
        if is_test(unread) or is_test(unread.parent):
            return HELD_OUT
        return "To use it, move it into `data/` or `domain/`, or list it under `imports`."


def _stem(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).stem


def _has_rasa_keys(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return bool(_RASA_KEY.search(decode(file.read(_PEEK_BYTES)) or ""))
    except OSError:
        return False
