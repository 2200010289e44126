"""Measures exported bundles, each in processes of its own. It needs no TensorFlow."""

import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from subprocess import DEVNULL, PIPE
from typing import TypeVar

from dunnock.bench.candidates import ModeBundle
from dunnock.bench.records import REFERENCE_MODE, Benchmark, Fractions, Latency, ModeResult
from dunnock.bench.worker import Answers, Measurement, Questions, TimingJob
from dunnock.bench.workload import Workload
from dunnock.bundle.graph import interpreter_name
from dunnock.device.board import describe_board, read_throttling
from dunnock.errors import DunnockError
from dunnock.evaluation.nlu import score_nlu, share
from dunnock.nlu.entities.resolver import LEARNED
from dunnock.records import Parse

T = TypeVar("T")
_ROUNDS = 3
_TIMED_PER_ROUND = 400
_WARM_UP = 40
_WORKER = "from dunnock.bench.worker import main; main()"


def measure(
    bundles: Sequence[ModeBundle],
    workload: Workload,
    time_speech: Callable[[], Latency | None],
    report: Callable[[str], None],
) -> Benchmark:
    """Measure each bundle with the catalogs and components of the assistant's folder.

    The modes take turns, so that a board that heats up does not count against the last ones.
    """
    before, questions = read_throttling(), workload.questions
    runs: dict[str, list[Measurement]] = defaultdict(list)
    bundles = list(bundles)
    for number in range(_ROUNDS):
        report(f"Measuring: round {number + 1} of {_ROUNDS}.")
        inputs = _inputs(questions, Random(number))
        for place, (mode, path, refusal) in enumerate(bundles):
            if path and not refusal:
                job = TimingJob(path, workload.assistant.folder, *inputs)
                try:
                    runs[mode].append(_run(job, None if number else questions))
                except DunnockError as error:
                    bundles[place] = ModeBundle(mode, path, str(error))
                    del runs[mode]
    speech = time_speech()
    return Benchmark(
        training=workload.assistant.bundle.manifest.training,
        board=describe_board(),
        interpreter=interpreter_name(),
        throttling_before=before,
        throttling_after=read_throttling(),
        sentences=len(questions.sentences),
        held_out_sentences=len(workload.held_out),
        histories=len(questions.histories),
        modes=tuple(_result(bundle, runs, workload) for bundle in bundles),
        speech=speech,
        notes=tuple(workload.notes),
    )


def _inputs(questions: Questions, random: Random) -> tuple[Questions, Questions]:
    """To warm up with, a spread of lengths from the longest down; then those to time."""

    def drawn(items: Sequence[T]) -> list[T]:
        some = random.sample(items, min(len(items), _TIMED_PER_ROUND))
        return list(islice(cycle(some), _TIMED_PER_ROUND))

    timed = Questions(drawn(questions.sentences), drawn(questions.histories))
    by_length = sorted(timed.sentences, key=len, reverse=True)
    return Questions(by_length[:: _TIMED_PER_ROUND // _WARM_UP], timed.histories[:_WARM_UP]), timed


def _result(
    bundle: ModeBundle, runs: dict[str, list[Measurement]], workload: Workload
) -> ModeResult:
    size = bundle.path.stat().st_size if bundle.path else None
    if bundle.refusal or not (answers := (own := runs[bundle.mode])[0].answers):
        return ModeResult(bundle.mode, size, bundle.refusal)
    reference = runs[REFERENCE_MODE][0].answers if REFERENCE_MODE in runs else None
    seconds: dict[str, list[float]] = defaultdict(list)
    for run in own:
        for stage, times in run.seconds.items():
            seconds[stage] += times
    return ModeResult(
        bundle.mode,
        size,
        start_ms=1000 * median(run.start_seconds for run in own),
        load_ms=1000 * median(run.load_seconds for run in own),
        memory_mib=median(run.memory_mib for run in own),
        latency={stage: Latency.of(times) for stage, times in seconds.items()},
        accuracy=_accuracy(answers, workload),
        agreement=_agreement(answers, reference) if reference else Fractions(),
    )


def _accuracy(answers: Answers, workload: Workload) -> Fractions:
    if not workload.held_out:
        return Fractions(actions=answers.action_accuracy)
    parses = dict(zip(workload.questions.sentences, answers.parses, strict=True))
    scores = score_nlu(parses.__getitem__, workload.held_out)
    entity_f1 = scores.entity_f1 if scores.entities else None
    return Fractions(scores.intent_accuracy, entity_f1, answers.action_accuracy)


def _run(job: TimingJob, questions: Questions | None) -> Measurement:
    with tempfile.TemporaryDirectory(prefix="dunnock-bench-") as name:
        exchange = Path(name)
        (exchange / "job").write_bytes(pickle.dumps(job))
        if questions is not None:
            (exchange / "questions").write_bytes(pickle.dumps(questions))
        command = [sys.executable, "-P", "-c", _WORKER, name, str(time.monotonic())]
        finished = subprocess.run(command, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE)
        if finished.returncode or not (exchange / "result").exists():
            raise DunnockError(_cause_of_death(finished))
        result = pickle.loads((exchange / "result").read_bytes())
    if isinstance(result, str):
        raise DunnockError(result)
    return result


def _cause_of_death(finished: subprocess.CompletedProcess[bytes]) -> str:
    status = finished.returncode
    end = signal.strsignal(-status) if status < 0 else f"status {status}"
    last_words = finished.stderr.decode(errors="replace").strip().splitlines()[-1:]
    return " ".join([f"The process that ran it ended early ({end}).", *last_words])


def _agreement(answers: Answers, reference: Answers) -> Fractions:
    pairs = list(zip(answers.parses, reference.parses, strict=True))
    entities = [(_entities(ours), _entities(theirs)) for ours, theirs in pairs]
    actions = zip(answers.actions, reference.actions, strict=True)
    return Fractions(
        share([_intents(ours) == _intents(theirs) for ours, theirs in pairs]),
        share([ours == theirs for ours, theirs in entities if ours or theirs]),
        share([ours == theirs for ours, theirs in actions if ours or theirs]),
    )


def _intents(parse: Parse) -> list[str]:
    """What the robot would act on. A rejected sentence has no frames."""
    return [frame.retrieval_intent or frame.intent for frame in parse.frames]


def _entities(parse: Parse) -> list[tuple[object, ...]]:
    learned = (entity for entity in parse.entities if entity.extractor == LEARNED)
    return [(e.entity, e.start, e.end, e.role, e.group) for e in learned]
