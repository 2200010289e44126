"""Train a project and write its quantized bundle. The same files and seed give the same bundle."""

import argparse
from collections.abc import Hashable
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME
from dunnock.bundle.modes import checkpoint_path
from dunnock.cli import export
from dunnock.cli.main import DONE
from dunnock.cli.outputs import check_bundle_output, is_replaceable
from dunnock.cli.streams import tell
from dunnock.device.diagnose.sealed_answers import sealed_answers
from dunnock.dialogue.compiling.contradictions import find_contradictions
from dunnock.errors import DunnockError, ProjectError
from dunnock.evaluation.changes import Answer, changes_between
from dunnock.project.reader import read_project, read_tests
from dunnock.reports.text import changes_text
from dunnock.schema.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", type=Path, help="a Rasa 3 project folder")
    export.add_export_options(parser, f"default: PROJECT/{BUNDLE_NAME}")
    parser.add_argument(
        "--seed", metavar="N", type=parse_seed, help="default: config.yml's random_seed, or else 0"
    )


def run(arguments: argparse.Namespace) -> int:
    project = read_project(arguments.project)
    problems = [*project.problems, *find_contradictions(project)]
    if any(problem.is_error for problem in problems):
        raise ProjectError(problems)
    tell(*problems)
    output: Path = arguments.output or project.folder / BUNDLE_NAME
    check_bundle_output(output)
    if (kept := checkpoint_path(output)).exists() and not is_replaceable(kept):
        raise DunnockError(f"Training is kept in {kept}, but another file has that name. Move it.")
    export.require_training_packages("Training")
    before = _answers(output if output.exists() else project.folder / BUNDLE_NAME, project)

    from dunnock_training.train import train_checkpoint

    checkpoint = train_checkpoint(project, seed=arguments.seed, show_progress=True)
    checkpoint.write(kept)
    assistant = arguments.output or arguments.project
    status = export.write_export(checkpoint, arguments.quantize, output, assistant)
    if status == DONE and before and (now := _answers(output, project)):
        print(changes_text(changes_between(before, now), "the previous bundle"))
    return status


def _answers(bundle: Path, project: Project) -> dict[Hashable, Answer]:
    """A bundle's answers to the project's tests. Nothing that goes wrong here stops training."""
    if not (bundle.is_file() and (folder := project.folder / "tests").is_dir()):
        return {}
    try:
        return sealed_answers(bundle, project.folder, read_tests([folder], project.domain))
    except DunnockError as error:
        tell(f"This training is not compared with the previous one. {error}")
        return {}


def parse_seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f"must be a whole number from 0 to {2**31 - 1}")
    return int(text)
