"""Measures one bundle, in a process that has done nothing else.

No custom action runs, so a benchmark switches no light and moves no robot.
"""

import logging
import pickle
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from dunnock.assistant import Assistant
from dunnock.bundle.archive import Bundle
from dunnock.dialogue.learned import LearnedPolicy
from dunnock.dialogue.model import MODEL_PART, DialogueModel
from dunnock.dialogue.state import State
from dunnock.errors import DunnockError
from dunnock.records import Parse

if TYPE_CHECKING:
    from dunnock.project.stories import Story

SAMPLES = 2000
_TURNS_PER_CONVERSATION = 4


class Start(NamedTuple):
    """What a process needs to get going. It is small, so that it does not count as memory."""

    bundle: Path
    folder: Path | None
    sentences: Sequence[str]
    histories: Sequence[tuple[State, ...]]


class Questions(NamedTuple):
    """What every mode is asked."""

    sentences: Sequence[str]
    histories: Sequence[tuple[State, ...]]
    stories: Sequence["Story"]


class Started(NamedTuple):
    """What getting going cost."""

    ready_at: float
    """By the monotonic clock, which all processes share."""
    load_seconds: float
    memory_mib: float


class Answers(NamedTuple):
    """What a mode made of the questions, and how long each stage took."""

    parses: list[Parse]
    actions: list[str | None]
    action_accuracy: float | None
    seconds: dict[str, list[float]]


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


def main(exchange: Path) -> None:
    """Read `start` and, if it is there, `questions` from a folder; write `result` to it."""
    logging.disable()
    result: tuple[Started, Answers | None] | str
    try:
        start = pickle.loads((exchange / "start").read_bytes())
        assistant, started = _start(start)
        answers = None
        if (exchange / "questions").exists():
            questions = pickle.loads((exchange / "questions").read_bytes())
            answers = _answer(assistant, start, questions)
        result = started, answers
    except DunnockError as error:
        result = str(error)
    (exchange / "result").write_bytes(pickle.dumps(result))


def _start(start: Start) -> tuple[Assistant, Started]:
    began = time.monotonic()
    assistant = Assistant(Bundle.open(start.bundle), start.folder)
    assistant.parse(start.sentences[0])
    ready_at = time.monotonic()

    # Each length of sentence gets an interpreter, so memory is read after some use.
    for text in start.sentences:
        assistant.parse(text)
    if policy := _learned_policy(assistant.bundle):
        for states in start.histories:
            policy.predict(states, None)
    from dunnock.device.board import peak_memory_mib

    return assistant, Started(ready_at, ready_at - began, peak_memory_mib())


def _answer(assistant: Assistant, start: Start, questions: Questions) -> Answers:
    from dunnock.evaluation.stories import score_stories

    parses = [assistant.parse(text) for text in questions.sentences]
    bundle = cast(_TimedBundle, _TimedBundle.open(start.bundle))
    seconds: dict[str, list[float]] = defaultdict(list)
    for stage, took in _time_turns(Assistant(bundle, start.folder), bundle, questions.sentences):
        seconds[stage].append(took)
    actions = []
    if policy := _learned_policy(bundle):
        guesses = [policy.predict(states, None) for states in questions.histories]
        actions = [guess.action if guess else None for guess in guesses]
        for states in islice(cycle(questions.histories), SAMPLES):
            bundle.seconds = 0.0
            policy.predict(states, None)
            seconds["policy_network"].append(bundle.seconds)
    action_accuracy = score_stories(assistant, questions.stories).action_accuracy
    ran = {stage: [took for took in times if took] for stage, times in seconds.items()}
    return Answers(parses, actions, action_accuracy, {s: t for s, t in ran.items() if t})


def _time_turns(
    assistant: Assistant, bundle: _TimedBundle, sentences: Sequence[str]
) -> Iterator[tuple[str, float]]:
    talker = _without_actions(assistant)
    shuffled = Random(0).sample(sentences, min(len(sentences), SAMPLES))
    # The first round prepares the interpreters.
    for place, text in enumerate(islice(cycle(shuffled), len(shuffled) + SAMPLES)):
        if place % _TURNS_PER_CONVERSATION == 0:
            talker.end_conversation()
        bundle.seconds = 0.0
        began = time.perf_counter()
        parse = assistant.parse(text)
        parsed, in_network = time.perf_counter(), bundle.seconds
        talker.respond(parse)
        ended = time.perf_counter()
        if place >= len(shuffled):
            yield from (("understanding", parsed - began), ("nlu_network", in_network))
            if not talker.policies.is_empty:
                yield from (("dialogue", ended - parsed), ("turn", ended - began))


def _without_actions(assistant: Assistant) -> Assistant:
    """The same rules, forms and policies, with none of the project's code."""
    domain = assistant.domain
    names = [n for n in domain.actions if n not in domain.forms and not n.startswith("utter_")]
    return Assistant(assistant.bundle, actions=dict.fromkeys(names, lambda context: None))


def _learned_policy(bundle: Bundle) -> LearnedPolicy | None:
    return LearnedPolicy.load(bundle, bundle.record(MODEL_PART, DialogueModel))
