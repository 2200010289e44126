"""Measures one bundle, in a process that has done nothing else.

No custom action runs, so a benchmark switches no light and moves no robot.
"""

import logging
import pickle
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from dunnock.assistant import Assistant
from dunnock.bundle.archive import Bundle
from dunnock.dialogue.policies.learned import LearnedPolicy
from dunnock.dialogue.policies.model import MODEL_PART, DialogueModel
from dunnock.dialogue.tracking.state import DialogueState
from dunnock.errors import DunnockError
from dunnock.records import Parse

if TYPE_CHECKING:
    from dunnock.schema.stories import Story

_TURNS_PER_CONVERSATION = 4


class Questions(NamedTuple):
    """Inputs for understanding and for the learned policy, and test stories."""

    sentences: Sequence[str]
    histories: Sequence[tuple[DialogueState, ...]]
    stories: Sequence["Story"] = ()


class Answers(NamedTuple):
    """What a mode made of some questions."""

    parses: list[Parse]
    actions: list[str | None]
    action_accuracy: float | None


class TimingJob(NamedTuple):
    """What one process does. It is small, so that it hardly counts as memory."""

    bundle: Path
    folder: Path | None
    warm_up: Questions
    timed: Questions


class Measurement(NamedTuple):
    """What one process found."""

    start_seconds: float
    load_seconds: float
    memory_mib: float
    seconds: dict[str, list[float]]
    """By stage."""
    answers: Answers | None


class _TimedBundle(Bundle):
    """Adds up the time that is spent in the interpreter."""

    seconds = 0.0

    def graph(self, name: str) -> Any:
        graph = super().graph(name)

        def run(*inputs: Any) -> Any:
            began = time.perf_counter()
            output = graph(*inputs)
            self.seconds += time.perf_counter() - began
            return output

        return run


def main() -> None:
    """Read `job` and, if it is there, `questions` from a folder, and write `result` to it.

    The arguments are the folder, and the launch time by the monotonic clock that processes share.
    """
    logging.disable()
    exchange, launched = Path(sys.argv[1]), float(sys.argv[2])
    job = pickle.loads((exchange / "job").read_bytes())
    result: Measurement | str
    try:
        result = _measure(job, exchange / "questions", launched)
    except DunnockError as error:
        result = str(error)
    (exchange / "result").write_bytes(pickle.dumps(result))


def _measure(job: TimingJob, questions: Path, launched: float) -> Measurement:
    began = time.monotonic()
    bundle = cast(_TimedBundle, _TimedBundle.open(job.bundle))
    assistant = Assistant(bundle, job.folder, rehearsal=True)
    assistant.parse(job.warm_up.sentences[0] if job.warm_up.sentences else "")
    ready_at = time.monotonic()
    from dunnock.device.board import peak_memory_mib

    # Each length of sentence gets an interpreter, so memory is read after some use.
    policy = LearnedPolicy.load(bundle, bundle.record(MODEL_PART, DialogueModel))
    _answer(assistant, policy, job.warm_up)
    memory = peak_memory_mib()

    list(_time_turns(assistant, bundle, job.warm_up.sentences))
    seconds: dict[str, list[float]] = defaultdict(list)
    for stage, took in _time_turns(assistant, bundle, job.timed.sentences):
        seconds[stage].append(took)
    for states in job.timed.histories:
        bundle.seconds = 0.0
        if policy and policy.predict(states, None):
            seconds["policy_network"].append(bundle.seconds)
    answers = None
    if questions.exists():
        answers = _answer(assistant, policy, pickle.loads(questions.read_bytes()))
    return Measurement(ready_at - launched, ready_at - began, memory, dict(seconds), answers)


def _answer(assistant: Assistant, policy: LearnedPolicy | None, questions: Questions) -> Answers:
    parses = [assistant.parse(text) for text in questions.sentences]
    guesses = [policy.predict(states, None) for states in questions.histories] if policy else []
    action_accuracy = None
    if questions.stories:
        from dunnock.evaluation.stories import score_stories

        action_accuracy = score_stories(assistant, questions.stories).action_accuracy
    return Answers(parses, [guess.action if guess else None for guess in guesses], action_accuracy)


def _time_turns(
    assistant: Assistant, bundle: _TimedBundle, sentences: Sequence[str]
) -> Iterator[tuple[str, float]]:
    for place, text in enumerate(sentences):
        if place % _TURNS_PER_CONVERSATION == 0:
            assistant.end_conversation()
        bundle.seconds = 0.0
        began = time.perf_counter()
        parse = assistant.parse(text)
        parsed, in_network = time.perf_counter(), bundle.seconds
        assistant.respond(parse)
        ended = time.perf_counter()
        yield "understanding", parsed - began
        if in_network:
            yield "nlu_network", in_network
        if not assistant.policies.is_empty:
            yield from (("dialogue", ended - parsed), ("turn", ended - began))
