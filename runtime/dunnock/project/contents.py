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
from dunnock.schema.labelled import Recording

_DATA_KEYS = ("nlu", "stories", "rules", "responses")
_DOMAIN_ONLY_KEYS = tuple(key for key in DOMAIN_KEYS if key != "responses")
_MARKDOWN_DATA = re.compile(r"^## *(intent|synonym|regex|lookup) *:|^##.*\n+\* .*\n +- ", re.M)
_NOT_READ = "This file is not read."


class Contents:
    """What the files hold, before it is checked against the domain. Each file is opened once."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.read: set[Path] = set()
        self.digest = hashlib.sha256()
        """Of each file's text in turn. Names and places do not count."""
        self.nlu = NluReader(report)
        self.domains: list[Node] = []
        self.responses: list[Node] = []
        self.stories: list[Node] = []
        self.rules: list[Node] = []
        self.recordings: list[Recording] = []
        self.action_words: set[str] = set()
        self.markdown: list[Source] = []
        """Files in the training format that Rasa 3 dropped."""

    def _text(self, path: Path, role: str) -> str | None:
        if (real := real_path(path)) in self.read:
            return None
        self.read.add(real)
        limit = MAX_YAML_BYTES if format_of(path) == "yaml" else MAX_JSON_BYTES
        text = read_text(path, limit, self._report)
        if text is not None:
            if not text.strip() and role != "config":
                self._report.warn(Source(str(path)), "This file is empty.", "Fill or remove it.")
            self.digest.update(f"{role} {len(text)}\n{text}".encode())
        return text

    def document(self, path: Path, role: str) -> Node | None:
        """A YAML file's top mapping, or None if it is empty, wrong or already read."""
        is_new = real_path(path) not in self.read
        text = self._text(path, role)
        document = None if text is None else load_yaml(text, str(path), self._report)
        if document is None:
            if is_new and role in ("domain", "any"):
                self._report.names_are_known = False
            return None
        if document.value is None:
            return None
        if not document.is_mapping:
            if role in ("config", "domain"):
                document.entries()
            else:
                document.warn(_NOT_READ, "Put its entries under a key such as `nlu` or `stories`.")
            return None
        check_version(document)
        return document

    def add_domain(self, root: Path) -> None:
        """Read a domain file, or a folder of them."""
        for path in files_in(root, self._report):
            if format_of(path) != "yaml":
                self._report.warn(Source(str(path)), _NOT_READ, "A domain file ends in `.yml`.")
            elif document := self.document(path, "domain"):
                self.domains.append(document)
                self._warn_of_other_keys(document, DOMAIN_KEYS)

    def add_data(self, root: Path, *, with_domain: bool = False) -> None:
        """Read a data file, or a folder of them. `with_domain` lets them be domain files too."""
        for path in files_in(root, self._report):
            self.add_file(path, with_domain=with_domain)
            if is_test(path) and format_of(path):
                message = "This file is named as test data, but is trained on."
                self._report.warn(
                    Source(str(path)), message, "If it is a test, move it to `tests/`."
                )

    def add_file(self, path: Path, *, with_domain: bool = False) -> None:
        """Read one data file of any format."""
        kind, source = format_of(path), Source(str(path))
        if kind == "yaml":
            if document := self.document(path, "any" if with_domain else "data"):
                self._add_document(document, with_domain)
        elif kind == "jsonl":
            for row in read_rows(self._text(path, kind) or "", path, self._report):
                if isinstance(row, Recording):
                    self.recordings.append(row)
                else:
                    self.nlu.add_example(row)
        elif kind == "json":
            if (text := self._text(path, kind)) and not text.isspace():
                read_rasa_json(text, path, self.nlu)
        elif kind == "markdown" and _is_markdown_data(path):
            self.markdown.append(source)
        else:
            suggestion = "Data files end in `.yml`, `.yaml`, `.jsonl` or `.json`."
            self._report.warn(source, _NOT_READ, suggestion)

    def _add_document(self, document: Node, with_domain: bool) -> None:
        self.nlu.read(document["nlu"])
        self.stories.append(document["stories"])
        self.rules.append(document["rules"])
        if with_domain and any(key in document for key in _DOMAIN_ONLY_KEYS):
            self.domains.append(document)
        else:
            self.responses.append(document["responses"])
        self._warn_of_other_keys(document, _DATA_KEYS + _DOMAIN_ONLY_KEYS * with_domain)

    def _warn_of_other_keys(self, document: Node, known: tuple[str, ...]) -> None:
        for key, node in document.entries().items():
            if key in known or key == "version":
                continue
            message = f"The key {quoted(key)} is not read in this file."
            if key == "templates":
                node.warn(message, f"It became `responses` in Rasa 2. {MIGRATE_DOMAIN}")
            elif key in DOMAIN_KEYS:
                node.warn(message, "Move it to `domain.yml`, or to a file in `domain/`.")
            elif key in _DATA_KEYS:
                node.warn(message, "Move it to a file in `data/`.")
            else:
                suggestion = f"The keys are: {', '.join(known)}."
                self._report.unknown(node.source, message, key, known, suggestion, is_error=False)

    def add_imports(self, config: Node, folder: Path) -> None:
        """Read the projects and files that a config lists under `imports`, and their imports."""
        for node in config["imports"].name_nodes():
            root = Path(os.path.normpath(folder / node.name().replace("\\", "/")))
            if not exists(root):
                message = f"The import {quoted(node.name())} does not exist."
                node.warn(message, "Give its path from the folder of this file.")
                continue
            for path in project_files(root, self._report):
                self._add_imported(path, is_named=path == root)

    def _add_imported(self, path: Path, *, is_named: bool) -> None:
        if format_of(path) == "yaml" and path.stem.startswith("config"):
            if config := self.document(path, "config"):
                for key in config.entries().keys() & (set(CONFIG_KEYS) - {"imports", "importers"}):
                    if config[key].value is not None:
                        message = f"`{key}` is ignored in an imported project."
                        config[key].warn(message, "The importing project's `config.yml` applies.")
                self.add_imports(config, path.parent)
        elif path.stem in ("endpoints", "credentials"):
            self._report.warn(Source(str(path)), _NOT_READ, "Only domains and data are imported.")
        elif is_test(path) and format_of(path) and not is_named and path.parent.name != "data":
            self._report.warn(Source(str(path)), _NOT_READ, HELD_OUT)
        elif is_named or format_of(path) in ("yaml", "jsonl") or path.parent.name == "data":
            self.add_file(path, with_domain=True)


def _is_markdown_data(path: Path) -> bool:
    return bool(_MARKDOWN_DATA.search(read_text(path, MAX_YAML_BYTES, Report()) or ""))
