"""Results as text for the terminal."""

from collections.abc import Iterator, Sequence

from dunnock.bench.records import Benchmark
from dunnock.evaluation.changes import Changes
from dunnock.evaluation.junit import legible
from dunnock.evaluation.nlu import LabelScore, NluScores
from dunnock.evaluation.results import Results
from dunnock.reports import tables
from dunnock.reports.tables import Table, columns, percent

_SHOWN = 20
_CONFUSIONS_SHOWN = 5
_TRADES_SHOWN = (0.0, 0.3, 0.5, 0.7, 0.9)


def results_text(results: Results, *, shows_all: bool = False) -> str:
    """Unless it `shows_all`, perfect intents are left out and long lists are cut short."""
    limit = None if shows_all else _SHOWN
    blocks: list[list[str]] = []
    if results.nlu:
        blocks += _sentences(results, results.nlu, limit)
    if trained := results.also_trained_on:
        blocks.append([str(trained), *_some(trained.mistakes, limit)])
    if stories := results.stories:
        heading = f"Stories: {stories.passed:,} of {stories.total:,} passed."
        blocks.append([heading, *_some(stories.failures, limit)])
        failed_at = {failure.source for failure in stories.failures}
        if others := [step for step in stories.misunderstood if step.source not in failed_at]:
            blocks.append(["Other texts in them that were misunderstood:", *_some(others, limit)])
    if heard := results.recordings:
        heading = f"Recordings: {heard.passed:,} of {heard.total:,} had the right intent and slots."
        blocks.append([heading, *_some(heard.failures, limit)])
    if spoken := results.spoken:
        blocks.append(["Spoken by synthetic voices:", *_aligned(tables.spoken_table(spoken))])
        if spoken.misheard:
            blocks.append(["Misheard words (how often):", *_some(spoken.misheard, limit)])
    if results.learning_curve:
        blocks.append(["Learning curve:", *_aligned(tables.curve_table(results.learning_curve))])
    if results.comparison:
        blocks.append(["Comparison:", *_aligned(tables.comparison_table(results.comparison))])
    if results.against:
        blocks.append([changes_text(results.against, "the other bundle", limit)])
    said = [threshold for threshold in results.thresholds if not threshold.goes_without_saying]
    blocks.append([f"{'Passed' if t.passed else 'FAILED'}: {t}" for t in said])
    return _joined(blocks)


def changes_text(changes: Changes, other: str, limit: int | None = None) -> str:
    """What was fixed, and last, where it stays in sight, what was broken."""
    fixed, broken = changes.fixed, changes.broken
    counts = f"{len(fixed):,} fixed and {len(broken):,} broken, of {changes.total:,}"
    lines = [f"Tests compared with {other}: {counts}."]
    for heading, listed in (("Fixed:", fixed), ("Broken:", broken)):
        lines += [heading, *_some(listed, limit)] if listed else []
    return _joined([lines])


def benchmark_text(benchmark: Benchmark) -> str:
    """The machine, then tables of cost, time and quality."""
    times = [*_aligned(tables.latency_table(benchmark)), *tables.speech_time(benchmark)]
    blocks = [
        tables.conditions(benchmark),
        _aligned(tables.cost_table(benchmark)),
        [f"{tables.LATENCY_CAPTION}:", *times],
        [tables.workload(benchmark), *_aligned(tables.quality_table(benchmark))],
        list(benchmark.notes),
    ]
    return _joined(blocks)


def _sentences(results: Results, scores: NluScores, limit: int | None) -> Iterator[list[str]]:
    validation = results.cross_validation
    how = f", cross-validated in {len(validation.folds)} folds" if validation else ""
    summary = [
        f"Sentences: {scores.examples:,}{how}. Intent accuracy {percent(scores.intent_accuracy)}; "
        f"{percent(scores.rejected)} rejected."
    ]
    if scores.entities:
        summary.append(
            f"Entities: {scores.entities:,}. F1 {percent(scores.entity_f1)} exact, "
            f"{percent(scores.entity_f1_overlap)} by overlap."
        )
    if scores.role_accuracy is not None:
        summary.append(f"Roles and groups: {percent(scores.role_accuracy)} right.")
    if scores.frame_accuracy is not None:
        summary.append(f"Sentences of several commands: {percent(scores.frame_accuracy)} right.")
    yield [*summary, *tables.untested(validation)]
    if validation:
        yield _aligned(tables.fold_table(validation))
    yield _labels("intent", scores.per_intent, limit)
    yield _labels("entity", scores.per_entity, limit)
    if confusions := scores.confusions[: limit and _CONFUSIONS_SHOWN]:
        lines = [f"  {c.expected} taken for {c.predicted}: {c.count:,}" for c in confusions]
        yield ["Most confused:", *lines]
    if scores.calibration_error is not None:
        trades = [t for t in scores.rejection_curve if not limit or t.threshold in _TRADES_SHOWN]
        heading = f"Confidence: calibration error {percent(scores.calibration_error)}."
        yield [heading, *_aligned(tables.trade_table(trades))]
    if scores.mistakes:
        yield [f"Mistakes: {len(scores.mistakes):,}.", *_some(scores.mistakes, limit)]


def _labels(kind: str, scores: Sequence[LabelScore], limit: int | None) -> list[str]:
    shown = [score for score in scores if not limit or score.f1 < 1][:limit]
    if not shown:
        return []
    lines = _aligned(tables.label_table(kind, shown))
    if len(shown) < len(scores):
        rest = "with no mistake" if all(s.f1 == 1 for s in set(scores) - set(shown)) else "more"
        lines.append(f"  ... and {len(scores) - len(shown):,} {rest}. --all lists them.")
    return lines


def _some(items: Sequence[object], limit: int | None) -> list[str]:
    lines = [f"  {item}" for item in items[:limit]]
    if len(lines) < len(items):
        lines.append(f"  ... and {len(items) - len(lines):,} more. --all lists them.")
    return lines


def _aligned(table: Table) -> list[str]:
    rows = [table.heading, *table.rows]
    whole = [row for row in rows if len(row) == len(table.heading)]
    widths = [max(map(columns, column)) for column in zip(*whole, strict=True)]
    widths[0] = max(columns(row[0]) for row in rows)
    lines = []
    for row in rows:
        gaps = [" " * (width - columns(cell)) for cell, width in zip(row, widths, strict=False)]
        figures = (gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))
        lines.append("  ".join(["", row[0] + gaps[0], *figures]))
    return lines


def _joined(blocks: Sequence[list[str]]) -> str:
    return legible("\n\n".join("\n".join(block) for block in blocks if block))
