"""Fits the weights of `dunnock.speech.moonshine.choosing` on the tuning half, and prints them."""

import argparse
from itertools import chain

import numpy as np

from benchmarks.hearing import trials
from benchmarks.hearing.material import in_scene
from benchmarks.hearing.resuming import resumed
from dunnock.speech.moonshine.choosing import meaning_of
from dunnock.speech.vad import trim_to_speech

_PENALTY = 0.02
"""On the squares of the weights, which keeps rare evidence from deciding alone."""


def measure(arguments: argparse.Namespace) -> dict[str, list[float]]:
    return weights_of([passes for _, passes in collect(arguments)])


def weights_of(heard: list[list[list]]) -> dict[str, list[float]]:
    # The engine decides after the first pass, and again after both.
    examples = [list(chain(*passes[: n + 1])) for passes in heard for n in range(len(passes))]
    names = examples[0][0][0].evidence
    return dict(zip(names, _fit(examples).reshape(2, -1).T.round(2).tolist(), strict=True))


def collect(arguments: argparse.Namespace) -> list[tuple[trials.Trial, list[list]]]:
    """For each trial and pass: the candidates, each with whether it is right."""
    data = arguments.data

    def hear(trial: trials.Trial) -> list[list]:
        speech = trim_to_speech(in_scene(data, trial.clip, trial.scene, trial.draw))
        recognizer = trials.recognizer(data, trial.assistant, arguments.moonshine)
        passes = () if speech is None else recognizer.passes(speech)
        return [[(c, _is_right(data, trial, c)) for c in found] for found in passes]

    return resumed(f"fit-{arguments.moonshine}", trials.trials(data, "tuning"), hear)


def _is_right(data, trial: trials.Trial, candidate) -> bool:
    assistant = trials.assistant(data, trial.assistant)
    if trial.kind == "coffee orders":
        parse = assistant.parse(candidate.ending.text, spoken=True)
        return trials.has_slots(parse, trial.clip.label)
    if isinstance(trial.clip.label, dict):  # an order, whose words are not on record
        return candidate.meaning is None
    said = trial.clip.label if isinstance(trial.clip.label, str) else trial.clip.name
    return candidate.meaning == meaning_of(assistant.parse(said, spoken=True))


def _fit(examples: list[list]) -> np.ndarray:
    """Maximize the probability of the right candidates, or of "none" where there is none."""
    most = max(map(len, examples)) + 1
    # (examples, none and the candidates, understood or not, pieces of evidence)
    evidence = np.zeros((len(examples), most, 2, len(examples[0][0][0].evidence)))
    present, right = np.zeros((2, len(examples), most), bool)
    for row, example in enumerate(examples):
        for column, (candidate, is_right) in enumerate(example, 1):
            evidence[row, column, int(candidate.meaning is None)] = [*candidate.evidence.values()]
            right[row, column] = is_right
        present[row, : len(example) + 1], right[row, 0] = True, not right[row].any()
    evidence = evidence.reshape(len(examples), most, -1)

    def shares(weights: np.ndarray, among: np.ndarray) -> np.ndarray:
        scores = np.where(among, evidence @ weights, -np.inf)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    weights = np.zeros(evidence.shape[2])
    penalty = _PENALTY * len(examples) / 100 * np.eye(len(weights))
    for _ in range(150):  # Newton's method, in half steps.
        expected = shares(weights, present)
        gradient = np.einsum("ec,ecf->f", shares(weights, right) - expected, evidence)
        centred = evidence - np.einsum("ec,ecf->ef", expected, evidence)[:, None]
        flat = (centred * np.sqrt(expected)[..., None]).reshape(-1, len(weights))
        weights += np.linalg.solve(flat.T @ flat + penalty, gradient - penalty @ weights) / 2
    return weights
