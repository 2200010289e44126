"""Opens a project's files, and sorts what is in them by kind."""

import hashlib
import os
import re
from pathlib import Path

from dunnock.errors import Source
from dunnock.project.formats.config import CONFIG_KEYS
from dunnock.project.formats.domain import DOMAIN_KEYS
from dunnock.project.formats.json_rows import read_rasa_json, read_rows
from dunnock.project.formats.nlu import NluReader
from dunnock.project.layout import (
    HELD_OUT,
    NOT_READ,
    ProjectFolder,
    exists,
    files_in,
    format_of,
    is_test,
    project_files,
    real_path,
)
from dunnock.project.migration import MIGRATE_DOMAIN, check_version
from dunnock.project.nodes import Node
from dunnock.project.report import Report, quoted
from dunnock.project.text_files import MAX_JSON_BYTES, MAX_YAML_BYTES, read_text
from dunnock.project.yaml_loader import load_yaml
from dunnock.schema.config import NluConfig
from dunnock.schema.labelled import Recording

_DATA_KEYS = ("nlu", "stories", "rules", "responses")
_DOMAIN_ONLY_KEYS = tuple(key for key in DOMAIN_KEYS if key != "responses")
_WHERE_KEYS_BELONG = {
    **dict.fromkeys(_DATA_KEYS, "Move it to a file in `data/`."),
    **dict.fromkeys(DOMAIN_KEYS, "Move it to `domain.yml`, or to a file in `domain/`."),
    "templates": f"It became `responses` in Rasa 2. {MIGRATE_DOMAIN}",
}
_MARKDOWN_DATA = re.compile(r"^## *(intent|synonym|regex|lookup) *:|^##.*\n+\* .*\n +- ", re.M)
_BESIDE_TESTS = (".py", ".pyc", ".wav", ".flac", ".ogg", ".opus", ".mp3")
_CHUNK_BYTES = 1 << 20


class Contents:
    """What the files hold, before it is checked against the domain. Each file is opened once."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self._read: set[Path] = set()
        self._digest = hashlib.sha256()
        self.config: Node | None = None
        self.nlu = NluReader(report)
        self.domains: list[Node] = []
        self.responses: list[Node] = []
        self.stories: list[Node] = []
        self.rules: list[Node] = []
        self.recordings: list[Recording] = []
        self.action_words: set[str] = set()
        self.test_folders: list[Path] = []
        self.markdown: list[Source] = []
        """Files in the training format that Rasa 3 dropped."""

    def add_project(self, path: Path, other_config: Path | None) -> Path:
        """Read a project's folder, or one file that stands for a project. Returns the folder."""
        folder = path.parent
        try:
            if path.is_dir():
                self._add_folder(folder := path, other_config)
            elif self._exists(path):
                self._add_file(path, with_domain=True)
        except OSError as error:
            source = Source(str(error.filename or path))
            message = f"This cannot be read: {error.strerror}."
            self.report.error(source, message, "Check its name and permissions.")
        return folder

    def add_tests(self, root: Path) -> None:
        """Read a file of tests, or a folder of them."""
        if not self._exists(root):
            return
        if not root.is_dir() and format_of(root) is None:
            suggestion = "Give YAML, JSON Lines or a folder. List recordings in JSON Lines."
            self.report.error(Source(str(root)), "This is not a file of tests.", suggestion)
            return
        for path in files_in(root, self.report):
            if path.suffix.lower() not in _BESIDE_TESTS:
                self._add_file(path, with_domain=False)

    def fingerprint(self, config: NluConfig, folder: Path) -> str:
        """A digest of the texts read, the project's word vectors and its own components.

        File names, line ends, byte-order marks and the folder's location do not change it.
        """
        digest = self._digest.copy()
        root = config.word_vectors and folder / config.word_vectors
        vectors = files_in(root, self.report) if root and exists(root) else ()
        components = (component.file(folder) for component in config.components)
        for path in (*filter(os.path.isfile, vectors), *filter(None, components)):
            try:
                with path.open("rb") as file:
                    while chunk := file.read(_CHUNK_BYTES):
                        digest.update(chunk.replace(b"\r", b""))
            except OSError as error:
                message = f"The file cannot be read: {error.strerror}."
                self.report.error(Source(str(path)), message, "Check its permissions.")
        return digest.hexdigest()

    def _add_folder(self, folder: Path, other_config: Path | None) -> None:
        found = ProjectFolder(folder, self.report)
        if config := other_config or found.config:
            self.config = self._document(config, "config")
        for path in (path for root in found.domain for path in files_in(root, self.report)):
            if format_of(path) != "yaml":
                self._leave_out(path, "A domain file ends in `.yml`.")
            elif document := self._document(path, "domain"):
                self.domains.append(document)
                _warn_of_other_keys(document, DOMAIN_KEYS)
        for path in (path for root in found.data for path in files_in(root, self.report)):
            # Some projects keep each topic's domain beside its data.
            self._add_file(path, with_domain=not found.domain)
            if is_test(path) and format_of(path):
                message = "This file is named as test data, but is trained on."
                suggestion = "If it is a test, move it to `tests/`."
                self.report.warn(Source(str(path)), message, suggestion)
        if self.config:
            self._add_imports(self.config, folder)
        self.action_words, self.test_folders = found.action_words(), found.tests
        found.report_unread(self._read)

    def _add_file(self, path: Path, *, with_domain: bool) -> None:
        """Read a data file of any format. `with_domain` lets it be a domain file too."""
        match kind := format_of(path):
            case "yaml":
                if document := self._document(path, "any" if with_domain else "data"):
                    self._add_document(document, with_domain)
            case "jsonl":
                for row in read_rows(self._text(path, kind) or "", path, self.report):
                    if isinstance(row, Recording):
                        self.recordings.append(row)
                    else:
                        self.nlu.add_example(row)
            case "json":
                if (text := self._text(path, kind)) and not text.isspace():
                    read_rasa_json(text, path, self.nlu)
            case "markdown" if _is_markdown_data(path):
                self.markdown.append(Source(str(path)))
            case _:
                self._leave_out(path, "Data files end in `.yml`, `.yaml`, `.jsonl` or `.json`.")

    def _add_document(self, document: Node, with_domain: bool) -> None:
        self.nlu.read(document["nlu"])
        self.stories.append(document["stories"])
        self.rules.append(document["rules"])
        if with_domain and any(key in document for key in _DOMAIN_ONLY_KEYS):
            self.domains.append(document)
        else:
            self.responses.append(document["responses"])
        _warn_of_other_keys(document, _DATA_KEYS + _DOMAIN_ONLY_KEYS * with_domain)

    def _add_imports(self, config: Node, folder: Path) -> None:
        """Read the projects and files that a config lists under `imports`, and their imports."""
        for node in config["imports"].name_nodes():
            root = Path(os.path.normpath(folder / node.name().replace("\\", "/")))
            if not exists(root):
                message = f"The import {quoted(node.name())} does not exist."
                node.warn(message, "Give its path from the folder of this file.")
                continue
            for path in project_files(root, self.report):
                self._add_imported(path, is_wanted=path == root or path.parent.name == "data")

    def _add_imported(self, path: Path, *, is_wanted: bool) -> None:
        if format_of(path) == "yaml" and path.stem.startswith("config"):
            if config := self._document(path, "config"):
                for key in set(CONFIG_KEYS) - {"imports", "importers"}:
                    if config[key].value is not None:
                        message = f"`{key}` is ignored in an imported project."
                        config[key].warn(message, "The importing project's `config.yml` applies.")
                self._add_imports(config, path.parent)
        elif path.stem in ("endpoints", "credentials"):
            self._leave_out(path, "Only domains and data are imported.")
        elif is_test(path) and format_of(path) and not is_wanted:
            self._leave_out(path, HELD_OUT)
        elif is_wanted or format_of(path) in ("yaml", "jsonl"):
            self._add_file(path, with_domain=True)

    def _document(self, path: Path, role: str) -> Node | None:
        """A YAML file's top mapping, or None if it is empty, wrong or already read."""
        if real_path(path) in self._read:
            return None
        text = self._text(path, role)
        document = None if text is None else load_yaml(text, str(path), self.report)
        if document is None:
            self.report.names_are_known &= role not in ("domain", "any")
        elif document.is_mapping:
            check_version(document)
            return document
        elif role in ("config", "domain"):
            document.entries()  # reports anything but null
        elif document.value is not None:
            document.warn(NOT_READ, "Put its entries under a key such as `nlu` or `stories`.")
        return None

    def _text(self, path: Path, role: str) -> str | None:
        """None if it is unreadable or already read. `role` is a part of the fingerprint."""
        if (real := real_path(path)) in self._read:
            return None
        self._read.add(real)
        limit = MAX_YAML_BYTES if format_of(path) == "yaml" else MAX_JSON_BYTES
        if (text := read_text(path, limit, self.report)) is not None:
            if not text.strip() and role != "config":
                self.report.warn(Source(str(path)), "This file is empty.", "Fill or remove it.")
            self._digest.update(f"{role} {len(text)}\n{text}".encode())
        return text

    def _exists(self, path: Path) -> bool:
        if not (found := exists(path)):
            message = "There is no such file or folder."
            self.report.error(Source(str(path)), message, "Check the path.")
        return found

    def _leave_out(self, path: Path, suggestion: str) -> None:
        self.report.warn(Source(str(path)), NOT_READ, suggestion)


def _warn_of_other_keys(document: Node, known: tuple[str, ...]) -> None:
    for key, node in document.entries().items():
        if key not in (*known, "version"):
            message = f"The key {quoted(key)} is not read in this file."
            if key in _WHERE_KEYS_BELONG:
                node.warn(message, _WHERE_KEYS_BELONG[key])
            else:
                node.unknown(message, key, known, f"The keys are: {', '.join(known)}.")


def _is_markdown_data(path: Path) -> bool:
    return bool(_MARKDOWN_DATA.search(read_text(path, MAX_YAML_BYTES, Report()) or ""))
