"""Report every problem in a project, with file and line. Needs no TensorFlow."""

import argparse
import threading
from collections.abc import Iterator
from pathlib import Path

from dunnock.cli.lifetime import end_rehearsal
from dunnock.cli.main import DONE, FAILED
from dunnock.cli.streams import tell
from dunnock.device.diagnose.trial_load import loading_problems
from dunnock.dialogue.actions.sources import find_unrunnable_actions
from dunnock.dialogue.compiling.contradictions import find_contradictions
from dunnock.errors import DunnockError, Problem
from dunnock.project.reader import check_project
from dunnock.project.weak_intents import find_weak_intents
from dunnock.schema.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path, help="a Rasa 3 project folder")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.project.exists():
        raise DunnockError(f"{arguments.project} does not exist.")
    threads = threading.enumerate()
    problems = check_project(arguments.project, _further_problems)
    for problem in problems:
        print(problem)
    errors = sum(problem.is_error for problem in problems)
    tell(f"Errors: {errors}. Warnings: {len(problems) - errors}.")
    return end_rehearsal(FAILED if errors else DONE, threads)


def _further_problems(project: Project) -> Iterator[Problem]:
    yield from find_contradictions(project)
    yield from find_unrunnable_actions(project.folder, project.domain)
    yield from find_weak_intents(project.nlu.examples)
    if project.folder.is_dir():
        yield from loading_problems(project)
