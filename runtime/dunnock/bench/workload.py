"""The sentences and dialogue histories that every mode is measured on."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dunnock.assistant import Assistant
from dunnock.bench.candidates import ModeBundle
from dunnock.bench.worker import Questions
from dunnock.bundle.archive import Bundle
from dunnock.dialogue.compiling.expansion import expand
from dunnock.dialogue.policies.model import restored
from dunnock.dialogue.tracking.state import DialogueState
from dunnock.errors import BundleError, DunnockError
from dunnock.evaluation.held_out import split_held_out
from dunnock.evaluation.references import REFERENCES_PART, References
from dunnock.evaluation.stories import play
from dunnock.schema.labelled import LabelledData
from dunnock.schema.nlu_data import Example


class Workload(NamedTuple):
    """The questions, and the labels of those that can give an accuracy."""

    assistant: Assistant
    """In the most precise mode that runs here."""
    questions: Questions
    held_out: list[Example]
    notes: list[str]


def gather(bundles: Sequence[ModeBundle], folder: Path | None, tests: LabelledData) -> Workload:
    """The tests or, in place of a kind that is missing, a bundle's samples of training data."""
    causes = []
    for mode, path, refusal in bundles:
        if path and not refusal:
            try:
                return _workload(Assistant(Bundle.open(path), folder, rehearsal=True), tests)
            except BundleError as error:
                refusal = str(error)
        causes.append(f"{mode}: {refusal}")
    raise DunnockError("\n".join(["No mode can run here.", *causes]))


def _workload(assistant: Assistant, tests: LabelledData) -> Workload:
    held_out, _ = split_held_out(assistant.bundle, tests.examples)
    samples = assistant.bundle.record(REFERENCES_PART, References)
    sentences = list(dict.fromkeys(example.text for example in tests.examples))
    histories = _histories(assistant, tests)
    notes = []
    if not held_out:
        notes.append("There are no held-out test sentences, so their accuracy was not measured.")
    if not sentences and (sentences := [answer.text for answer in samples.sentences]):
        notes.append("The sentences are samples of the training data, on which modes agree easily.")
    if not sentences and (sentences := [f"/{intent}" for intent in assistant.domain.intents]):
        notes.append("There are no sentences, so the timed messages name their intents.")
    if not histories and samples.histories:
        states = restored(samples.states)
        histories = [tuple(states[i] for i in answer.states) for answer in samples.histories]
        notes.append("There are no test stories, so the histories are from the training stories.")
    return Workload(assistant, Questions(sentences, histories, tests.stories), held_out, notes)


def _histories(assistant: Assistant, tests: LabelledData) -> list[tuple[DialogueState, ...]]:
    """The learned policy's input at each step of the stories, even where a rule answers."""
    found, view = [], assistant.policies.learned_input
    for path in expand(tests.stories, assistant.domain):
        list(play(assistant, path, lambda tracker: found.append(view(tracker))))
    return list(dict.fromkeys(filter(None, found)))
