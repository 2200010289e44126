"""Measures exported bundles, each in processes of its own. It needs no TensorFlow."""

import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from dunnock.assistant import Assistant
from dunnock.bench.candidates import Candidate
from dunnock.bench.records import REFERENCE_MODE, Benchmark, Fractions, Latency, ModeResult
from dunnock.bench.worker import Answers, Questions, Start, Started
from dunnock.bench.workload import Workload
from dunnock.bundle.graph import interpreter_name
from dunnock.device.board import describe_board, read_throttling
from dunnock.errors import DunnockError
from dunnock.evaluation.nlu import score_nlu, share
from dunnock.nlu.entities import LEARNED
from dunnock.records import Parse

_STARTS = 3
_WARM_UP = 100
_WORKER = (
    "import sys, pathlib, dunnock.bench.worker as worker; worker.main(pathlib.Path(sys.argv[1]))"
)


def measure(
    candidates: Sequence[Candidate],
    assistant: Assistant,
    workload: Workload,
    notes: Sequence[str] = (),
    time_speech: Callable[[], Latency | None] = lambda: None,
    report: Callable[[str], None] = lambda note: None,
) -> Benchmark:
    """Measure each candidate with the catalogs and components of the assistant's folder."""
    before = read_throttling()
    results, answers = [], {}
    for mode, path, refusal in candidates:
        result = ModeResult(mode, path.stat().st_size if path else None, refusal)
        if path and not refusal:
            report(f"Measuring {mode}.")
            try:
                result, answers[mode] = _measure(result, path, assistant.folder, workload)
            except DunnockError as error:
                result = replace(result, refusal=str(error))
        results.append(result)
    if reference := answers.get(REFERENCE_MODE):
        results = [
            replace(r, agreement=_agreement(answers[r.mode], reference)) if r.mode in answers else r
            for r in results
        ]
    speech = time_speech()
    return Benchmark(
        assistant.bundle.manifest.fingerprint,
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


def _measure(
    result: ModeResult, path: Path, folder: Path | None, workload: Workload
) -> tuple[ModeResult, Answers]:
    questions = workload.questions
    # A spread of lengths; an empty text, for a bundle without NLU.
    sample = questions.sentences[:: len(questions.sentences) // _WARM_UP + 1] or [""]
    start = Start(path, folder, sample, questions.histories[:_WARM_UP])
    runs = [_run(start, None) for _ in range(_STARTS - 1)] + [_run(start, questions)]
    (answers,) = (answers for _, _, answers in runs if answers)

    accuracy = Fractions(actions=answers.action_accuracy)
    if workload.held_out:
        parses = dict(zip(questions.sentences, answers.parses, strict=True))
        scores = score_nlu(parses.__getitem__, workload.held_out)
        entity_f1 = scores.entity_f1 if scores.entities else None
        accuracy = replace(accuracy, intents=scores.intent_accuracy, entities=entity_f1)
    return replace(
        result,
        start_ms=1000 * median(seconds for seconds, _, _ in runs),
        load_ms=1000 * median(started.load_seconds for _, started, _ in runs),
        memory_mib=median(started.memory_mib for _, started, _ in runs),
        latency={stage: Latency.of(seconds) for stage, seconds in answers.seconds.items()},
        accuracy=accuracy,
    ), answers


def _run(start: Start, questions: Questions | None) -> tuple[float, Started, Answers | None]:
    """The seconds until a new process was ready, and what it measured."""
    with tempfile.TemporaryDirectory(prefix="dunnock-bench-") as name:
        exchange = Path(name)
        (exchange / "start").write_bytes(pickle.dumps(start))
        if questions:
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
    started, answers = result
    return started.ready_at - began, started, answers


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
