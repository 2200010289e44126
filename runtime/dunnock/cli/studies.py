"""The options of `dunnock test` that train the project, several times over."""

import argparse
from pathlib import Path

from dunnock.cli.export import require_training_packages
from dunnock.cli.streams import tell
from dunnock.cli.train import parse_seed
from dunnock.errors import DunnockError
from dunnock.evaluation.results import Results
from dunnock.hosting.locating import SHIPPED, locate
from dunnock.project.reader import read_project
from dunnock.schema.labelled import LabelledData
from dunnock.schema.project import Project

DEFAULT_FOLDS = 5
MAX_FOLDS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("training several times (needs the train extra)")
    group.add_argument(
        "--cross-validate",
        action="store_true",
        help="score the training sentences, each by a model that has not seen it",
    )
    group.add_argument(
        "--learning-curve",
        action="store_true",
        help="cross-validate with an eighth, a quarter, half and all of the sentences",
    )
    group.add_argument(
        "--compare",
        metavar="CONFIG",
        type=Path,
        action="append",
        default=[],
        help="compare this with the project's config.yml; give it twice to compare two files",
    )
    group.add_argument("--folds", metavar="N", type=_folds, help=f"default: {DEFAULT_FOLDS}")
    group.add_argument("--seed", metavar="N", type=parse_seed, help="of the folds (default: 0)")


def requested_project(arguments: argparse.Namespace) -> Project | None:
    """The project to train, if any option asks for that."""
    if not (arguments.cross_validate or arguments.learning_curve or arguments.compare):
        if arguments.folds is not None or arguments.seed is not None:
            raise DunnockError(
                "--folds and --seed need --cross-validate, --learning-curve or --compare."
            )
        return None
    if len(arguments.compare) > 2:
        raise DunnockError("--compare takes two configurations at most.")
    name = arguments.assistant
    if not (folder := locate(name)[0].parent if name in SHIPPED else Path(name)).is_dir():
        raise DunnockError(f"This trains the project, and {folder} is not a project folder.")
    project = read_project(folder)
    tell(*project.problems)
    return project


def run(
    arguments: argparse.Namespace, project: Project, tests: LabelledData, results: Results
) -> None:
    """Add what was asked for to `results`."""
    compared = _configurations(project, arguments.compare)
    require_training_packages("Training several times")
    from dunnock_training.studies.runs import Study

    folds = arguments.folds or DEFAULT_FOLDS
    if compared and folds < DEFAULT_FOLDS:
        tell(f"With {folds} folds the margins are wide, and hide all but large differences.")
    study = Study(project, folds=folds, seed=arguments.seed or 0, report=tell)
    if compared:
        results.comparison = study.compare(compared, tests.stories)
    if arguments.cross_validate:
        results.nlu, results.cross_validation = study.cross_validate()
    if arguments.learning_curve:
        results.learning_curve = study.learning_curve()


def _configurations(project: Project, files: list[Path]) -> dict[str, Project]:
    compared = {"the project's config": project} if len(files) == 1 else {}
    for file in files:
        if not file.is_file():
            raise DunnockError(f"There is no config file at {file}.")
        if str(file) in compared:
            raise DunnockError(f"--compare names {file} twice.")
        compared[str(file)] = other = read_project(project.folder, config=file)
        new = (problem for problem in other.problems if problem not in project.problems)
        tell(*(problem for problem in new if problem.source.file == str(file)))
    return compared


def _folds(text: str) -> int:
    if not text.isdecimal() or not 2 <= int(text) <= MAX_FOLDS:
        raise argparse.ArgumentTypeError(f"must be a whole number from 2 to {MAX_FOLDS}")
    return int(text)
