"""Measures exported bundles, each in processes of its own. It needs no TensorFlow."""

import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple, TypeVar

from dunnock.assistant import Assistant
from dunnock.bench.candidates import Candidate
from dunnock.bench.records import REFERENCE_MODE, Benchmark, Fractions, Latency, ModeResult
from dunnock.bench.worker import Answers, Job, Measurement, Questions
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
_WORKER = (
    "import sys, pathlib, dunnock.bench.worker as worker; worker.main(pathlib.Path(sys.argv[1]))"
)


class _Run(NamedTuple):
    start_seconds: float
    measured: Measurement


def measure(
    candidates: Sequence[Candidate],
    assistant: Assistant,
    workload: Workload,
    notes: Sequence[str] = (),
    time_speech: Callable[[], Latency | None] = lambda: None,
    report: Callable[[str], None] = lambda note: None,
) -> Benchmark:
    """Measure each candidate with the catalogs and components of the assistant's folder.

    The modes take turns, so that a board that heats up does not count against the last ones.
    """
    before = read_throttling()
    runs: dict[Candidate, list[_Run]] = defaultdict(list)
    refusals = {candidate: candidate.refusal for candidate in candidates}
    for number in range(_ROUNDS):
        report(f"Measuring: round {number + 1} of {_ROUNDS}.")
        inputs = _inputs(workload.questions, Random(number))
        for candidate in candidates:
            if candidate.path and not refusals[candidate]:
                job = Job(candidate.path, assistant.folder, *inputs)
                try:
                    runs[candidate].append(_run(job, None if number else workload.questions))
                except DunnockError as error:
                    refusals[candidate] = str(error)
    answers = {c.mode: done[0].measured.answers for c, done in runs.items() if not refusals[c]}
    results = []
    for candidate, refusal in refusals.items():
        size = candidate.path.stat().st_size if candidate.path else None
        result = ModeResult(candidate.mode, size, refusal)
        if not refusal and (own := answers[candidate.mode]):
            reference = answers.get(REFERENCE_MODE)
            result = replace(
                _with_costs(result, runs[candidate]),
                accuracy=_accuracy(own, workload),
                agreement=_agreement(own, reference) if reference else Fractions(),
            )
        results.append(result)
    speech = time_speech()
    return Benchmark(
        assistant.bundle.manifest.training,
        describe_board(),
        interpreter_name(),
        before,
        read_throttling(),
        len(workload.questions.sentences),
        len(workload.held_out),
        len(workload.questions.histories),
        tuple(results),
        speech,
        (*notes, *workload.notes),
    )


def _inputs(questions: Questions, random: Random) -> tuple[Questions, Questions]:
    """To warm up with, a spread of lengths from the longest down; then those to time."""

    def drawn(items: Sequence[T]) -> list[T]:
        some = random.sample(items, min(len(items), _TIMED_PER_ROUND))
        return list(islice(cycle(some), _TIMED_PER_ROUND))

    timed = Questions(drawn(questions.sentences), drawn(questions.histories))
    by_length = sorted(timed.sentences, key=len, reverse=True)
    return Questions(by_length[:: _TIMED_PER_ROUND // _WARM_UP], timed.histories[:_WARM_UP]), timed


def _with_costs(result: ModeResult, runs: Sequence[_Run]) -> ModeResult:
    seconds: dict[str, list[float]] = defaultdict(list)
    for run in runs:
        for stage, times in run.measured.seconds.items():
            seconds[stage] += times
    return replace(
        result,
        start_ms=1000 * median(run.start_seconds for run in runs),
        load_ms=1000 * median(run.measured.load_seconds for run in runs),
        memory_mib=median(run.measured.memory_mib for run in runs),
        latency={stage: Latency.of(times) for stage, times in seconds.items()},
    )


def _accuracy(answers: Answers, workload: Workload) -> Fractions:
    if not workload.held_out:
        return Fractions(actions=answers.action_accuracy)
    parses = dict(zip(workload.questions.sentences, answers.parses, strict=True))
    scores = score_nlu(parses.__getitem__, workload.held_out)
    entity_f1 = scores.entity_f1 if scores.entities else None
    return Fractions(scores.intent_accuracy, entity_f1, answers.action_accuracy)


def _run(job: Job, questions: Questions | None) -> _Run:
    with tempfile.TemporaryDirectory(prefix="dunnock-bench-") as name:
        exchange = Path(name)
        (exchange / "job").write_bytes(pickle.dumps(job))
        if questions is not None:
            (exchange / "questions").write_bytes(pickle.dumps(questions))
        began = time.monotonic()
        finished = subprocess.run(
            [sys.executable, "-P", "-c", _WORKER, name],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        if finished.returncode or not (exchange / "result").exists():
            raise DunnockError(_cause_of_death(finished))
        result = pickle.loads((exchange / "result").read_bytes())
    if isinstance(result, str):
        raise DunnockError(result)
    return _Run(result.ready_at - began, result)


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
