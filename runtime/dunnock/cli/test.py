"""Score labelled text, test stories and recordings.

A failed story, a regression or a missed threshold gives exit status 1.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from dunnock.assistant import Assistant
from dunnock.bench.records import Benchmark
from dunnock.bundle.archive import BUNDLE_NAME, Bundle
from dunnock.bundle.codec import from_json
from dunnock.bundle.modes import QUANTIZATIONS
from dunnock.cli import bench, options, studies
from dunnock.cli.labelled import add_test_paths, read_labelled, report_title
from dunnock.cli.main import DONE, FAILED
from dunnock.cli.outputs import check_output, write_output
from dunnock.cli.streams import print_record, tell
from dunnock.errors import DunnockError
from dunnock.evaluation.changes import answers_of, changes_between
from dunnock.evaluation.junit import junit_xml
from dunnock.evaluation.results import Results, score_text
from dunnock.evaluation.thresholds import SCORES, apply_thresholds
from dunnock.hosting.locating import locate
from dunnock.reports.cases import junit_suites
from dunnock.reports.page import report_html
from dunnock.reports.text import results_text
from dunnock.schema.labelled import LabelledData
from dunnock.schema.project import Project

DEFAULT_SNR_DB = 9.0
_MAX_BENCHMARK_BYTES = 1 << 20
_NO_TESTS = (
    "There is no test data. Put labelled sentences, test stories or recordings that training "
    "has not seen in the project's tests folder, name their files, or use --cross-validate."
)
_ONLY_TRAINED = (
    "There is no test data that training has not seen: every test sentence is also a "
    "training sentence. Write new ones, or use --cross-validate. "
    "--include-trained scores these all the same."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_assistant(parser)
    add_test_paths(parser)
    parser.add_argument(
        "--include-trained",
        action="store_true",
        help="also score sentences and stories that were trained on",
    )
    parser.add_argument(
        "--against",
        metavar="BUNDLE",
        help="list what differs from this earlier bundle, and fail if a test got worse",
    )
    parser.add_argument(
        "--spoken",
        action="store_true",
        help="also speak the test sentences in several voices and rooms, and list what is misheard",
    )
    parser.add_argument("--noise", metavar="FILE", type=Path, help="mix this into each recording")
    parser.add_argument(
        "--snr",
        metavar="DB",
        type=float,
        help=f"how much louder than the noise the speech is (default: {DEFAULT_SNR_DB:g})",
    )
    options.add_speech_model(parser)

    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print one record, with everything")
    output.add_argument("--all", action="store_true", help="print every intent and every mistake")
    output.add_argument("--junit", metavar="FILE", type=Path, help="write JUnit XML")
    output.add_argument("--report", metavar="FILE", type=Path, help="write the HTML report")
    chart = output.add_mutually_exclusive_group()
    chart.add_argument(
        "--bench",
        metavar="FILE",
        type=Path,
        help="take the report's quantization chart from this output of `dunnock bench --json`",
    )
    chart.add_argument("--no-bench", action="store_true", help="leave that chart out")
    parser.set_defaults(modes=QUANTIZATIONS, bundles=None, export=None)  # for that chart

    limits = parser.add_argument_group("thresholds, as 0.9 or 90%")
    for name, (description, *_) in SCORES.items():
        limits.add_argument(f"--{name}", dest=name, metavar="X", type=_fraction, help=description)
    studies.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    _check_options(arguments)
    project = studies.requested_project(arguments)
    assistant, tests = _load(arguments, project)
    benchmark = _saved_benchmark(arguments.bench, assistant) if arguments.bench else None

    results = _score(arguments, assistant, tests) if assistant else Results()
    compared = results.against and results.against.total
    if project:
        studies.run(arguments, project, tests, results)
    elif not (results.nlu or results.stories or results.recordings or results.spoken or compared):
        raise DunnockError(_ONLY_TRAINED if results.also_trained_on else _NO_TESTS)
    results.thresholds = tuple(apply_thresholds(vars(results), vars(arguments)))

    try:
        if arguments.json:
            print_record({name: section for name, section in vars(results).items() if section})
        else:
            print(results_text(results, shows_all=arguments.all), flush=True)
    finally:  # also after `| head`
        if arguments.junit:
            write_output(arguments.junit, junit_xml(junit_suites(results)))
        if arguments.report:
            if assistant and not (benchmark or arguments.no_bench):
                benchmark = bench.measure_modes(arguments, replace(tests, recordings=()))
            tested = None if results.cross_validation else assistant
            title = report_title(arguments.assistant, tested)
            write_output(arguments.report, report_html(title, results, benchmark))
            tell(f"Wrote {arguments.report}.")
    return DONE if all(threshold.passed for threshold in results.thresholds) else FAILED


def _fraction(text: str) -> float:
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = -1
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError("must be from 0 to 1, as 0.9, or a percentage, as 90%")
    return value


def _check_options(arguments: argparse.Namespace) -> None:
    if arguments.snr is not None and not (arguments.noise and abs(arguments.snr) <= 100):
        raise DunnockError("--snr needs --noise FILE, and a level from -100 to 100 dB.")
    if arguments.bench and not arguments.report:
        raise DunnockError("--bench is for the report. Add --report FILE.")
    if arguments.junit and arguments.junit == arguments.report:
        raise DunnockError("--junit and --report need a file each.")
    check_output(arguments.junit, ".xml")
    check_output(arguments.report, ".html")


def _load(
    arguments: argparse.Namespace, project: Project | None
) -> tuple[Assistant | None, LabelledData]:
    """A project that is to be trained here needs no bundle."""
    if project and not (project.folder / BUNDLE_NAME).exists():
        assistant = None
        tests = read_labelled(arguments, project.folder, project.domain, None, project)
        if tests.stories or tests.recordings or (tests.examples and not arguments.cross_validate):
            tell(f"The project's tests were not run: it has no {BUNDLE_NAME}.")
    else:
        assistant = options.load_assistant(arguments, rehearsal=True)
        manifest = assistant.bundle.manifest
        tests = read_labelled(arguments, assistant.folder, assistant.domain, manifest, project)
    if arguments.cross_validate and arguments.paths and tests.examples:
        raise DunnockError(
            "--cross-validate scores the project's training sentences, and would ignore those of "
            "the files that you named. Test those in a run of their own."
        )
    if arguments.against and not assistant:
        raise DunnockError("--against needs a trained assistant.")
    if arguments.spoken and not (assistant and tests.examples):
        raise DunnockError("--spoken needs a trained assistant and labelled test sentences.")
    if arguments.noise and not (tests.recordings or arguments.spoken):
        raise DunnockError("--noise is for recordings, and these tests have none.")
    return assistant, tests


def _score(arguments: argparse.Namespace, assistant: Assistant, tests: LabelledData) -> Results:
    scored = replace(tests, examples=()) if arguments.cross_validate else tests
    results = score_text(assistant, scored, include_trained=arguments.include_trained)
    if arguments.against:
        path, folder = locate(arguments.against)
        # A bundle alone gets the same catalogs and components, so that only the training differs.
        other = Assistant(Bundle.open(path), folder or assistant.folder, rehearsal=True)
        results.against = changes_between(answers_of(other, tests), answers_of(assistant, tests))
    if tests.recordings:
        _score_recordings(arguments, assistant, tests, results)
    if arguments.spoken:
        from dunnock.evaluation.recordings import read_noise
        from dunnock.evaluation.spoken import score_spoken

        recognizer = options.load_recognizer(arguments, assistant)
        noise = read_noise(arguments.noise) if arguments.noise else None
        texts = list(dict.fromkeys(example.text for example in tests.examples))
        tell("Speaking the sentences in each room.")
        results.spoken = score_spoken(assistant, recognizer, texts, noise)
    return results


def _score_recordings(
    arguments: argparse.Namespace, assistant: Assistant, tests: LabelledData, results: Results
) -> None:
    from dunnock.evaluation.recordings import score_recordings

    try:
        recognizer = options.load_recognizer(arguments, assistant)
    except DunnockError as error:
        # A machine that is set up only for text can still run a project's other tests.
        was_asked_for = arguments.paths or arguments.noise or arguments.speech_model
        if was_asked_for or not (tests.examples or tests.stories):
            raise
        results.skipped_recordings = f"Skipped {len(tests.recordings)} recordings. {error}"
        tell(results.skipped_recordings)
        return
    snr_db = DEFAULT_SNR_DB if arguments.snr is None else arguments.snr
    results.recordings = score_recordings(
        assistant, recognizer, tests.recordings, noise=arguments.noise, snr_db=snr_db
    )


def _saved_benchmark(path: Path, assistant: Assistant | None) -> Benchmark:
    try:
        with path.open("rb") as file:
            benchmark = from_json(Benchmark, file.read(_MAX_BENCHMARK_BYTES))
    except (ValueError, TypeError, RecursionError) as error:
        raise DunnockError(f"{path} is not from `dunnock bench --json` ({error}).") from error
    if assistant and benchmark.training != assistant.bundle.manifest.training:
        raise DunnockError(f"{path} is of another training. Run `dunnock bench --json` again.")
    return benchmark
