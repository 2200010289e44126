"""A checkpoint in, a quantized and checked bundle out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dunnock.bundle.archive import Bundle, Parts
from dunnock.bundle.modes import QUANTIZATIONS
from dunnock.dialogue.policies import model as dialogue
from dunnock.errors import DunnockError
from dunnock.evaluation.references import REFERENCES_PART, References, replayed
from dunnock.nlu.models import diet
from dunnock.nlu.models.confidence import DEFAULT_THRESHOLD
from dunnock_training.checkpoint import FROZEN_SUFFIX, PROBES_PART, Checkpoint
from dunnock_training.nlu.tables import quantized_tables

_Inputs = dict[str, list[tuple[np.ndarray, ...]]]
"""By graph, the arrays of each call."""
_SMALL_GRAPH_STEP = 5
"""With int4 tables, DIET's graph would be a third of the bundle, so it is rounded to 51 levels."""
_REFERENCES = 48
"""How many sentences, and how many histories, a bundle keeps for its self-test."""
_MOST_LOSS = 0.03
_FEWEST_LOST = 4
"""An export fails if it loses both that share of the probes and this many of them."""
_MOST_LOSS_OF_MARKED = 0.25
"""Where few sentences have an entity, losing them all would be less than `_MOST_LOSS`."""


class WorseExportError(DunnockError):
    """Quantization has harmed the model. `bundle` is the export that was refused."""

    def __init__(self, message: str, bundle: Bundle) -> None:
        super().__init__(message)
        self.bundle = bundle


def check_mode(quantization: str) -> None:
    """Raise DunnockError unless this is the name of a mode."""
    if quantization not in QUANTIZATIONS:
        raise DunnockError(
            f"Unknown quantization {quantization!r}. Use one of {', '.join(QUANTIZATIONS)}."
        )


def export(
    checkpoint: Checkpoint,
    quantization: str,
    report: Callable[[str], None] = lambda note: None,
    *,
    check: bool = True,
) -> Bundle:
    """With `check`, raises WorseExportError if it does much worse than float32 on the probes."""
    check_mode(quantization)
    trained = checkpoint.bundle
    probes = trained.record(PROBES_PART, References)
    recorder = _InputRecorder(trained)
    in_float = replayed(recorder, probes)

    parts: Parts = dict.fromkeys([PROBES_PART, *(name + FROZEN_SUFFIX for name in recorder.inputs)])
    if quantization != "float32":
        parts |= _graphs(trained, recorder.inputs, quantization, report)
        parts |= quantized_tables(trained, quantization.removesuffix("-full"))
    bundle = trained.changed(parts, quantization)
    answers = replayed(bundle, probes)
    bundle = bundle.changed({REFERENCES_PART: _clear_cut(answers)}, quantization)
    if check and quantization != "float32":
        _compare(bundle, probes, _right(probes, in_float), _right(probes, answers), report)
    return bundle


def _graphs(
    trained: Bundle, inputs: _Inputs, quantization: str, report: Callable[[str], None]
) -> Parts:
    in_full = _not_recurrent(trained, list(inputs), report) if quantization == "int8-full" else []
    if not inputs:
        return {}
    # TensorFlow takes seconds to load, so a project with no network does without it.
    from dunnock_training.graphs import convert
    from dunnock_training.quantizing.calibration import calibrated
    from dunnock_training.quantizing.graph_edits import coarsened, stored_as_int8

    def quantized(name: str) -> bytes:
        if quantization == "float16":
            return convert(trained.content(name + FROZEN_SUFFIX), "float16")
        if name in in_full:
            return calibrated(trained.content(name), inputs[name])
        if name == dialogue.GRAPH_PART:
            return stored_as_int8(trained.content(name))
        graph = convert(trained.content(name + FROZEN_SUFFIX), "int8")
        is_small = quantization == "int4" and name == diet.GRAPH_PART
        return coarsened(graph, _SMALL_GRAPH_STEP) if is_small else graph

    return {name: quantized(name) for name in inputs}


class _InputRecorder(Bundle):
    """Records each graph's inputs while the probes run, as calibration data."""

    def __init__(self, bundle: Bundle) -> None:
        super().__init__(bundle.manifest, bundle._files, bundle.name)
        self.inputs: _Inputs = {}

    def graph(self, name: str) -> Callable[..., np.ndarray]:  # type: ignore[override]
        graph, seen = super().graph(name), self.inputs.setdefault(name, [])

        def run(*inputs: np.ndarray) -> np.ndarray:
            seen.append(tuple(map(np.ascontiguousarray, inputs)))
            return graph(*inputs)

        return run


def _not_recurrent(trained: Bundle, graphs: list[str], report: Callable[[str], None]) -> list[str]:
    """DIET and TED. In a recurrent network, rounding would add up from step to step."""
    policy = trained.record(dialogue.MODEL_PART, dialogue.DialogueModel).config.learned
    is_ted = policy is not None and policy.name == "TEDPolicy"
    chosen = [n for n in graphs if n == diet.GRAPH_PART or (n == dialogue.GRAPH_PART and is_ted)]
    if not chosen:
        raise DunnockError("int8-full is for DIET and TED, and this project has neither. Use int8.")
    if len(chosen) < len(graphs):
        report("int8-full is for DIET and TED, so the recurrent network is exported as int8.")
    return chosen


def _right(probes: References, answers: References) -> dict[str, list[bool]]:
    sentences = list(zip(probes.sentences, answers.sentences, strict=True))
    histories = zip(probes.histories, answers.histories, strict=True)
    has_entities = any(probe.entities for probe in probes.sentences)
    return {
        "intents": [a.label == p.label and a.confidence >= DEFAULT_THRESHOLD for p, a in sentences],
        "entities": [a.entities == p.entities for p, a in sentences if has_entities],
        "actions": [a.action == p.action for p, a in histories],
    }


def _compare(
    bundle: Bundle,
    probes: References,
    in_float: dict[str, list[bool]],
    exported: dict[str, list[bool]],
    report: Callable[[str], None],
) -> None:
    quantization = bundle.manifest.quantization
    losses = {kind: sum(in_float[kind]) - sum(right) for kind, right in exported.items() if right}
    limits = {kind: _MOST_LOSS * len(right) for kind, right in exported.items()}
    marked = sum(bool(probe.entities) for probe in probes.sentences)
    limits["entities"] = min(limits["entities"], _MOST_LOSS_OF_MARKED * marked)
    for kind, lost in losses.items():
        if lost >= max(_FEWEST_LOST, limits[kind]):
            raise WorseExportError(
                f"{quantization} is much worse than float32, so no bundle was written: of "
                f"{len(exported[kind])} samples of the training data, it gets the {kind} right in "
                f"{sum(exported[kind])}, against {sum(in_float[kind])}.",
                bundle,
            )
    if changes := [f"{k} {-100 * lost / len(exported[k]):+.1f}" for k, lost in losses.items()]:
        report(f"{quantization} against float32 on training data, in points: {', '.join(changes)}.")


def _clear_cut(answers: References) -> References:
    """Confident answers, which rounding on another CPU cannot flip, and the states they use."""
    states, table = dialogue.restored(answers.states), dialogue.StateTable()
    sentences = [answer for answer in answers.sentences if answer.confidence >= 0.7]
    histories = [answer for answer in answers.histories if answer.confidence >= 0.7]
    renumbered = tuple(
        replace(answer, states=table.indices(tuple(states[i] for i in answer.states)))
        for answer in histories[:_REFERENCES]
    )
    return References(tuple(sentences[:_REFERENCES]), renumbered, table.stored())
