"""Measure what each quantization costs: size, memory, time, accuracy and agreement with float32.

Where the assistant was trained, every mode is exported first. On the robot, which needs no
TensorFlow, give it those exports with --bundles. No action runs.
"""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from dunnock.assistant import Assistant
from dunnock.bench import candidates
from dunnock.bench.candidates import Candidate
from dunnock.bench.measuring import measure
from dunnock.bench.records import REFERENCE_MODE, Benchmark, Latency
from dunnock.bench.workload import Workload, gather
from dunnock.bundle.archive import Bundle
from dunnock.bundle.codec import to_json
from dunnock.bundle.modes import QUANTIZATIONS, checkpoint_path
from dunnock.cli import options
from dunnock.cli.export import require_training_packages
from dunnock.cli.labelled import (
    add_test_paths,
    assistant_name,
    read_labelled,
    tell,
    tell_if_another_is_meant,
)
from dunnock.cli.main import DONE, FAILED
from dunnock.cli.outputs import check_output, write_output
from dunnock.dialogue.policies.model import MODEL_PART, DialogueModel
from dunnock.errors import BundleError, DunnockError
from dunnock.evaluation.results import Results, score_sentences, score_test_stories
from dunnock.hosting.locating import SHIPPED, locate
from dunnock.reports.page import report_html
from dunnock.reports.quantization import chart_file
from dunnock.reports.text import benchmark_text
from dunnock.schema.labelled import LabelledData, Recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_assistant(parser)
    add_test_paths(parser)
    parser.add_argument(
        "--modes",
        metavar="MODE,...",
        type=_modes,
        default=QUANTIZATIONS,
        help=f"only these, and float32 (default: {','.join(QUANTIZATIONS)})",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--export", metavar="DIR", type=Path, help="keep the exported bundles here")
    source.add_argument("--bundles", metavar="DIR", type=Path, help="measure the bundles in DIR")
    parser.add_argument("--json", action="store_true", help="print one record instead of tables")
    parser.add_argument("--chart", metavar="FILE", type=Path, help="write the chart, as SVG")
    parser.add_argument("--report", metavar="FILE", type=Path, help="write the HTML report")
    options.add_speech_model(parser)


def run(arguments: argparse.Namespace) -> int:
    for path, suffix in ((arguments.chart, ".svg"), (arguments.report, ".html")):
        if path:
            check_output(path, suffix)
    bundle, folder = locate(arguments.assistant)
    own = Bundle.open(bundle)
    tell_if_another_is_meant(arguments.assistant, folder, own.manifest)
    # Read without an interpreter, which may refuse this mode.
    tests = read_labelled(arguments.paths, folder, own.record(MODEL_PART, DialogueModel).domain)
    notes: list[str] = []
    with tempfile.TemporaryDirectory(prefix="dunnock-bench-") as scratch:
        if arguments.bundles:
            found = _chosen(candidates.in_folder(arguments.bundles), arguments.modes)
        else:
            found, notes = _available(arguments, arguments.modes, Path(scratch), arguments.export)
        benchmark = _measure(arguments, found, notes, folder, tests)

    try:
        print(to_json(benchmark) if arguments.json else benchmark_text(benchmark), flush=True)
    finally:  # also after `| head`
        if arguments.chart:
            write_output(arguments.chart, chart_file(benchmark))
        if arguments.report:
            _write_report(arguments, tests, benchmark)
    return DONE if benchmark.measured else FAILED


def for_report(arguments: argparse.Namespace, tests: LabelledData) -> Benchmark:
    """Every mode of `arguments.assistant` that this machine can make."""
    with tempfile.TemporaryDirectory(prefix="dunnock-bench-") as scratch:
        found, notes = _available(arguments, QUANTIZATIONS, Path(scratch), None)
        folder = locate(arguments.assistant)[1]
        return _measure(arguments, found, notes, folder, replace(tests, recordings=()))


def _modes(text: str) -> tuple[str, ...]:
    named = {name.strip() for name in text.split(",")}
    if not named.issubset(QUANTIZATIONS):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(QUANTIZATIONS)}")
    return tuple(mode for mode in QUANTIZATIONS if mode in named or mode == REFERENCE_MODE)


def _chosen(found: list[Candidate], modes: Sequence[str]) -> list[Candidate]:
    if not (chosen := [c for c in found if c.mode in modes or c.mode not in QUANTIZATIONS]):
        raise DunnockError(f"The folder has only these modes: {', '.join(c.mode for c in found)}.")
    return chosen


def _available(
    arguments: argparse.Namespace, modes: Sequence[str], scratch: Path, keep: Path | None
) -> tuple[list[Candidate], list[str]]:
    """The exported modes or, failing that, the assistant's own bundle with the reason."""
    bundle, _ = locate(arguments.assistant)
    try:
        return _exported(arguments.assistant, bundle, modes, keep or scratch)
    except DunnockError as error:
        if keep:
            raise
        return candidates.of_files([bundle]), [f"Only one mode was measured. {error}"]


def _exported(
    name: str, bundle: Path, modes: Sequence[str], folder: Path
) -> tuple[list[Candidate], list[str]]:
    if not (source := checkpoint_path(bundle)).exists():
        advice = "`dunnock train` writes one. On a robot, give the exports with --bundles."
        if name in SHIPPED:
            advice = f"Run: dunnock init {name} DIR; dunnock train DIR; dunnock bench DIR"
        raise DunnockError(f"There is no checkpoint to export the other modes from. {advice}")
    for mode in modes:
        check_output(folder / f"{mode}.bundle", ".bundle")
    require_training_packages("Exporting the other modes")

    from dunnock_training.checkpoint import Checkpoint
    from dunnock_training.export import WorseExportError, export

    checkpoint = Checkpoint.open(source)
    if Bundle.open(bundle).manifest.training != checkpoint.bundle.manifest.training:
        raise DunnockError(f"{source} comes from another training than {bundle}. Train again.")
    found, notes = [], []
    for mode in modes:
        tell(f"Exporting {mode}.")
        try:
            exported = export(checkpoint, mode)
        except WorseExportError:
            exported = export(checkpoint, mode, check=False)
            notes.append(f"{mode} is so much worse than float32 that `dunnock export` refuses it.")
        except DunnockError as error:
            found.append(Candidate(mode, None, str(error)))
            continue
        exported.write(path := folder / f"{mode}.bundle")
        found.append(Candidate(mode, path))
    return found, notes


def _measure(
    arguments: argparse.Namespace,
    found: list[Candidate],
    notes: list[str],
    folder: Path | None,
    tests: LabelledData,
) -> Benchmark:
    assistant, workload = _first_that_runs(found, folder, tests)
    speech = partial(_time_speech, arguments, assistant, tests.recordings)
    return measure(found, assistant, workload, notes, speech, tell)


def _first_that_runs(
    found: list[Candidate], folder: Path | None, tests: LabelledData
) -> tuple[Assistant, Workload]:
    causes = []
    for mode, path, refusal in found:
        if path and not refusal:
            try:
                assistant = Assistant(Bundle.open(path), folder, rehearsal=True)
                return assistant, gather(assistant, tests)
            except BundleError as error:
                refusal = str(error)
        causes.append(f"{mode}: {refusal}")
    raise DunnockError("\n".join(["No mode can run here.", *causes]))


def _time_speech(
    arguments: argparse.Namespace, assistant: Assistant, recordings: Sequence[Recording]
) -> Latency | None:
    if not recordings:
        return None
    from dunnock.bench.speech import time_speech

    try:
        return time_speech(options.load_recognizer(arguments, assistant), recordings)
    except DunnockError as error:
        tell(f"Speech-to-text was not timed. {error}")
        return None


def _write_report(arguments: argparse.Namespace, tests: LabelledData, benchmark: Benchmark) -> None:
    results, mode = Results(), None
    try:
        assistant = options.load_assistant(arguments, rehearsal=True)
        if assistant.bundle.manifest.training != benchmark.training:
            raise BundleError("The assistant is of another training than the measured bundles.")
        score_sentences(results, assistant, tests.examples, include_trained=False)
        score_test_stories(results, assistant, tests.stories)
        mode = assistant.bundle.manifest.quantization
    except BundleError as error:
        tell(f"The report has no test results. {error}")
    name = assistant_name(arguments.assistant, mode)
    write_output(arguments.report, report_html(name, results, (), benchmark))
