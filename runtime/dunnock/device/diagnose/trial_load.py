"""Finds what would stop a project's assistant from loading, by loading it as a rehearsal."""

import re
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any, get_type_hints

from dunnock.assistant import Assistant
from dunnock.bundle.archive import BUNDLE_NAME, Bundle
from dunnock.dialogue.policies import model as dialogue
from dunnock.errors import DunnockError, Problem, ProjectError, Source
from dunnock.nlu import model as nlu
from dunnock.schema.project import Project

_PLACED = re.compile(r"(?P<file>[^:\n]+\.\w+)(?::(?P<line>\d+))?: (?P<cause>.+)", re.DOTALL)
"""How a message starts if it names a place, such as `map.csv:3: `."""


def loading_problems(project: Project) -> Sequence[Problem]:
    """The first fault in its bundle, catalogs, components, actions, `setup` or `answers.csv`."""
    try:
        with redirect_stdout(sys.stderr):  # standard output is for the problems alone
            Assistant(_bundle(project), project.folder, rehearsal=True)
    except ProjectError as error:
        return error.problems
    except DunnockError as error:
        source, cause = Source(str(project.folder)), str(error)
        if placed := _PLACED.fullmatch(cause):
            source, cause = Source(placed["file"], int(placed["line"] or 0)), placed["cause"]
        return [Problem.of_loading(source, cause)]
    return []


def _bundle(project: Project) -> Bundle:
    """The stored bundle if it is up to date, or else an untrained one with the same domain."""
    path = project.folder / BUNDLE_NAME
    if path.exists() and (stored := Bundle.open(path)).manifest.fingerprint == project.fingerprint:
        return stored
    empty: dict[str, Any] = {name: kind() for name, kind in get_type_hints(nlu.NluModel).items()}
    parts = {
        nlu.MODEL_PART: replace(nlu.NluModel(**empty), config=project.config.nlu),
        dialogue.MODEL_PART: dialogue.DialogueModel(project.domain),
    }
    language = project.config.language
    return Bundle.pack(parts, fingerprint="", language=language, quantization="float32", seed=0)
