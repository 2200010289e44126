"""Measure what each quantization costs: size, memory, time, accuracy and agreement with float32.

Where the assistant was trained, every mode is exported first. On the robot, which needs no
TensorFlow, give it those exports with --bundles. No action runs.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from dunnock.assistant import Assistant
from dunnock.bench import candidates
from dunnock.bench.candidates import ModeBundle
from dunnock.bench.measuring import measure
from dunnock.bench.records import REFERENCE_MODE, Benchmark, Latency
from dunnock.bench.workload import gather
from dunnock.bundle.archive import Bundle
from dunnock.bundle.codec import to_json
from dunnock.bundle.modes import QUANTIZATIONS, checkpoint_path
from dunnock.cli import options
from dunnock.cli.export import require_training_packages
from dunnock.cli.labelled import add_test_paths, read_labelled, report_title
from dunnock.cli.main import DONE, FAILED
from dunnock.cli.outputs import check_output, write_output
from dunnock.cli.streams import tell
from dunnock.dialogue.policies.model import MODEL_PART, DialogueModel
from dunnock.errors import BundleError, DunnockError
from dunnock.evaluation.results import Results, score_text
from dunnock.hosting.locating import SHIPPED, locate
from dunnock.reports.page import report_html
from dunnock.reports.quantization import chart_file
from dunnock.reports.text import benchmark_text
from dunnock.schema.labelled import LabelledData, Recording

_SPEECH_SAMPLES = 10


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
    check_output(arguments.chart, ".svg")
    check_output(arguments.report, ".html")
    bundle, folder = locate(arguments.assistant)
    own = Bundle.open(bundle)  # and not an Assistant, whose interpreter may refuse this mode
    domain = own.record(MODEL_PART, DialogueModel).domain
    tests = read_labelled(arguments, folder, domain, own.manifest)
    benchmark = measure_modes(arguments, tests)

    try:
        print(to_json(benchmark) if arguments.json else benchmark_text(benchmark), flush=True)
    finally:  # also after `| head`
        if arguments.chart:
            write_output(arguments.chart, chart_file(benchmark))
        if arguments.report:
            _write_report(arguments, tests, benchmark)
    return DONE if benchmark.measured else FAILED


def measure_modes(arguments: argparse.Namespace, tests: LabelledData) -> Benchmark:
    """The bundles that were given, or else the modes that this machine can export."""
    bundle, folder = locate(arguments.assistant)
    notes: list[str] = []
    with tempfile.TemporaryDirectory(prefix="dunnock-bench-") as scratch:
        if arguments.bundles:
            found = candidates.in_folder(arguments.bundles, arguments.modes)
        else:
            try:
                found, notes = _exported(arguments, bundle, arguments.export or Path(scratch))
            except DunnockError as error:
                if arguments.export:
                    raise
                found = candidates.of_files([bundle])
                notes = [f"Only one mode was measured. {error}"]
        workload = gather(found, folder, tests)
        speech = partial(_time_speech, arguments, workload.assistant, tests.recordings)
        benchmark = measure(found, workload, speech, tell)
    return replace(benchmark, notes=(*notes, *benchmark.notes))


def _modes(text: str) -> tuple[str, ...]:
    named = {name.strip() for name in text.split(",")}
    if not named.issubset(QUANTIZATIONS):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(QUANTIZATIONS)}")
    return tuple(mode for mode in QUANTIZATIONS if mode in named or mode == REFERENCE_MODE)


def _exported(
    arguments: argparse.Namespace, bundle: Path, folder: Path
) -> tuple[list[ModeBundle], list[str]]:
    name, modes = arguments.assistant, arguments.modes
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
        except WorseExportError as error:
            exported = error.bundle
            notes.append(f"{mode} is so much worse than float32 that `dunnock export` refuses it.")
        except DunnockError as error:
            found.append(ModeBundle(mode, None, str(error)))
            continue
        exported.write(path := folder / f"{mode}.bundle")
        found.append(ModeBundle(mode, path))
    return found, notes


def _time_speech(
    arguments: argparse.Namespace, assistant: Assistant, recordings: Sequence[Recording]
) -> Latency | None:
    """From the samples of a whole recording to its transcript."""
    if not recordings:
        return None
    from dunnock.speech.audio import read_audio
    from dunnock.speech.recognizer import transcribe

    seconds = []
    try:
        recognizer = options.load_recognizer(arguments, assistant)
        sounds = [read_audio(recording.audio) for recording in recordings[:_SPEECH_SAMPLES]]
        transcribe(recognizer, sounds[0])  # the first one loads the model
        for sound in islice(cycle(sounds), _SPEECH_SAMPLES):
            began = time.perf_counter()
            transcribe(recognizer, sound)
            seconds.append(time.perf_counter() - began)
    except DunnockError as error:
        tell(f"Speech-to-text was not timed. {error}")
        return None
    return Latency.of(seconds)


def _write_report(arguments: argparse.Namespace, tests: LabelledData, benchmark: Benchmark) -> None:
    try:
        assistant = options.load_assistant(arguments, rehearsal=True)
        if assistant.bundle.manifest.training != benchmark.training:
            raise BundleError("The assistant is of another training than the measured bundles.")
        results, tested = score_text(assistant, tests, include_trained=False), assistant
    except BundleError as error:
        tell(f"The report has no test results. {error}")
        results, tested = Results(), None
    title = report_title(arguments.assistant, tested)
    write_output(arguments.report, report_html(title, results, benchmark))
