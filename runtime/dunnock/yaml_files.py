"""For actions: a YAML file of the project's own, whose mistakes are named by file and line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dunnock.project.nodes import Node as Node
from dunnock.project.report import Report
from dunnock.project.text_files import read_text
from dunnock.project.yaml_loader import load_yaml

_MAX_BYTES = 2**20


@contextmanager
def checked_yaml(path: Path) -> Iterator[Node]:
    """The file's top node. Leaving the block raises ProjectError with every mistake found."""
    report = Report()
    text = read_text(path, _MAX_BYTES, report)
    root = (text and load_yaml(text, str(path), report)) or Node(report, str(path), 0)
    report.raise_errors()
    yield root
    report.raise_errors()
