"""The tables that the terminal and the HTML report both show, with their figures as text."""

import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from dunnock.bench.records import REFERENCE_MODE, Benchmark, Latency
from dunnock.evaluation.nlu import LabelScore, Trade
from dunnock.evaluation.studies import Comparison, CrossValidation, CurvePoint

if TYPE_CHECKING:
    from dunnock.evaluation.spoken import SpokenScores

LATENCY_CAPTION = "Time per stage in microseconds, p50 / p95 / p99"
_MISSING = "-"
_STAGES = {
    "understanding": "understanding",
    "nlu_network": "its network",
    "dialogue": "dialogue",
    "policy_network": "policy network",
    "turn": "whole turn",
}
_COMPARED = {
    "intent_accuracy": "intent accuracy",
    "right_and_accepted": "right and not rejected",
    "entity_f1": "entity F1",
    "stories_passed": "test stories passed",
}


class Table(NamedTuple):
    """The first column is a name. In a row that is too short, the last cell is a remark."""

    heading: Sequence[str]
    rows: Sequence[Sequence[str]]


def percent(value: float | None) -> str:
    """Only a perfect score reads 100.0%."""
    if value is None:
        return _MISSING
    return f"{min(value, 0.999) if value < 1 else value:.1%}"


def columns(text: str) -> int:
    """How wide a text is. Chinese characters take two columns."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def label_table(kind: str, scores: Sequence[LabelScore]) -> Table:
    rows = [
        (s.name, f"{s.expected:,}", percent(s.precision), percent(s.recall), percent(s.f1))
        for s in scores
    ]
    return Table((kind, "tested", "precision", "recall", "F1"), rows)


def trade_table(trades: Sequence[Trade]) -> Table:
    rows = [(f"{t.threshold:g}", percent(t.rejected), percent(t.accepted_accuracy)) for t in trades]
    return Table(("threshold", "rejected", "accuracy of the rest"), rows)


def fold_table(validation: CrossValidation) -> Table:
    rows = []
    for number, fold in enumerate(validation.folds, 1):
        scores = percent(fold.intent_accuracy), percent(fold.entity_f1)
        rows.append((str(number), f"{fold.trained_on:,}", f"{fold.tested_on:,}", *scores))
    return Table(("fold", "trained on", "tested on", "intent accuracy", "entity F1"), rows)


def untested(validation: CrossValidation | None) -> list[str]:
    names = ", ".join(validation.untested_intents) if validation else ""
    return [f"Not tested, for want of a second example: {names}."] if names else []


def curve_table(curve: Sequence[CurvePoint]) -> Table:
    rows = [(f"{p.trained_on:,}", percent(p.intent_accuracy), percent(p.entity_f1)) for p in curve]
    return Table(("trained on", "intent accuracy", "entity F1"), rows)


def spoken_table(spoken: "SpokenScores") -> Table:
    rows = [
        (s.scene, *(percent(count / s.total) for count in (s.as_typed, s.asked, s.mistaken)))
        for s in spoken.scenes
    ]
    return Table(("scene", "understood as typed", "asked about", "taken for another"), rows)


def comparison_table(comparison: Comparison) -> Table:
    rows = []
    for difference in comparison.differences:
        change = f"{100 * (difference.second - difference.first):+.1f}"
        if difference.margin is not None:
            change += f" ± {100 * difference.margin:.1f}"
        scores = percent(difference.first), percent(difference.second)
        verdict = comparison.verdict(difference)
        rows.append((_COMPARED[difference.measure], *scores, change, verdict))
    return Table(("measure", comparison.first, comparison.second, "points", "verdict"), rows)


def cost_table(benchmark: Benchmark) -> Table:
    rows: list[Sequence[str]] = []
    for mode in benchmark.modes:
        if mode.refusal is not None:
            rows.append((mode.mode, f"not measured: {mode.refusal}"))
            continue
        size = f"{(mode.size_bytes or 0) / 1e6:.2f}"
        figures = (f"{value or 0:.1f}" for value in (mode.memory_mib, mode.load_ms, mode.start_ms))
        rows.append((mode.mode, size, *figures))
    return Table(("mode", "size, MB", "memory, MiB", "load, ms", "from process start, ms"), rows)


def latency_table(benchmark: Benchmark) -> Table:
    """In microseconds."""

    def cell(latency: Latency | None) -> str:
        if latency is None:
            return _MISSING
        return " / ".join(f"{1000 * ms:.0f}" for ms in (latency.p50, latency.p95, latency.p99))

    modes = benchmark.measured
    stages = [stage for stage in _STAGES if any(stage in mode.latency for mode in modes)]
    rows = [(mode.mode, *(cell(mode.latency.get(stage)) for stage in stages)) for mode in modes]
    return Table(("mode", *(_STAGES[stage] for stage in stages)), rows)


def quality_table(benchmark: Benchmark) -> Table:
    heading = ["mode", "intent accuracy", "entity F1", "action accuracy"]
    if benchmark.has_reference:
        heading += ["same intents", "same entities", "same actions"]
    rows = []
    for mode in benchmark.measured:
        groups = (mode.accuracy, mode.agreement) if benchmark.has_reference else (mode.accuracy,)
        figures = [percent(value) for g in groups for value in (g.intents, g.entities, g.actions)]
        rows.append((mode.mode, *figures))
    return Table(heading, rows)


def workload(benchmark: Benchmark) -> str:
    """What the accuracy and agreement are of."""
    accuracy = f"Accuracy is of {benchmark.held_out_sentences:,} held-out sentences. "
    agreement = f"Agreement was not measured: it needs {REFERENCE_MODE}."
    if benchmark.has_reference:
        agreement = (
            f"Agreement with {REFERENCE_MODE} is of {benchmark.sentences:,} sentences and "
            f"{benchmark.histories:,} dialogue histories."
        )
    return accuracy + agreement if benchmark.held_out_sentences else agreement


def conditions(benchmark: Benchmark) -> list[str]:
    """The machine, and how it fared."""
    lines = [
        f"{benchmark.board}; {benchmark.interpreter}.",
        f"Before: {benchmark.throttling_before}. After: {benchmark.throttling_after}.",
    ]
    before, after = benchmark.throttling_before, benchmark.throttling_after
    if before.now or after.now or before.since_boot != after.since_boot:
        lines.append("The board was slowed. Check its power supply and cooling, and measure again.")
    # The benchmark itself keeps one core busy.
    if after.load > benchmark.board.cores + 0.5:
        lines.append("Other programs kept the machine busy, so the times are too long.")
    return lines


def speech_time(benchmark: Benchmark) -> list[str]:
    speech = benchmark.speech
    times = speech and f"{speech.p50:.0f} ms a recording; p90 {speech.p90:.0f} ms"
    return [f"Speech-to-text, in any mode: {times}."] if times else []
