"""The quantization chart: a small panel for each measure, with a bar for each mode."""

import re
from collections.abc import Callable
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from dunnock.bench.records import REFERENCE_MODE, Benchmark, ModeResult
from dunnock.evaluation.junit import legible
from dunnock.reports import tables
from dunnock.reports.markup import Content, card, folded, hint, make, styles, table
from dunnock.reports.tables import percent

_WIDTH, _TITLE, _ROW = 260, 22, 19
_TRACK_START, _TRACK_END = 58, 196
_COLUMNS, _GAP = 4, 28
_LEAST_RANGE = 0.03
_KEY = "Bars of accuracy and agreement show the change from float32."


class _Panel(NamedTuple):
    title: str
    read: Callable[[ModeResult], float | None]
    unit: str = ""
    """Empty for a fraction."""


def _median(result: ModeResult) -> float | None:
    latency = result.latency.get("turn") or result.latency.get("understanding")
    return latency.p50 if latency else None


_PANELS = (
    _Panel("Size", lambda result: (result.size_bytes or 0) / 1e6, "MB"),
    _Panel("Peak memory", lambda result: result.memory_mib, "MiB"),
    _Panel("Load time", lambda result: result.load_ms, "ms"),
    _Panel("Median time per message", _median, "ms"),
    _Panel("Intent accuracy", lambda result: result.accuracy.intents),
    _Panel("Entity F1", lambda result: result.accuracy.entities),
    _Panel("Same intents as float32", lambda result: result.agreement.intents),
    _Panel("Same actions as float32", lambda result: result.agreement.actions),
)


def quantization_card(benchmark: Benchmark) -> Element:
    """The chart with its conditions, and the tables behind it."""
    refusals = [f"{r.mode}: {r.refusal}" for r in benchmark.modes if r.refusal is not None]
    has_changes = len(benchmark.measured) > 1 and benchmark.has_reference
    return card(
        "Quantization",
        make("div.panels", _panels(benchmark)),
        [make("p.alarm", refusal) for refusal in refusals],
        [make("p.notice", note) for note in benchmark.notes],
        hint(" ".join([_KEY] * has_changes + tables.conditions(benchmark))),
        folded(
            "All figures",
            table(tables.cost_table(benchmark)),
            hint(f"{tables.LATENCY_CAPTION}. ", tables.speech_time(benchmark)),
            table(tables.latency_table(benchmark)),
            hint(tables.workload(benchmark)),
            table(tables.quality_table(benchmark)),
        ),
        id="quantization",
    )


def chart_file(benchmark: Benchmark) -> str:
    """The chart by itself, as an SVG file."""
    panels = _panels(benchmark)
    row_height = _height(benchmark) + _GAP
    for index, panel in enumerate(panels):
        row, column = divmod(index, _COLUMNS)
        x, y = _GAP + column * (_WIDTH + _GAP), _GAP + row * row_height
        box = {"x": x, "y": y, "width": _WIDTH, "height": _height(benchmark)}
        panel.attrib |= {name: str(value) for name, value in box.items()}
    top = _GAP + -(-len(panels) // _COLUMNS) * row_height
    lines = [_KEY, *tables.conditions(benchmark)]
    width, height = _GAP + _COLUMNS * (_WIDTH + _GAP), top + 17 * len(lines) + 6
    chart = make(
        "svg",
        make("style", _in_light_colours(styles("charts.css"))),
        make("rect.paper", width=width, height=height, rx=10),
        panels,
        [make("text", line, x=_GAP, y=top + 17 * number) for number, line in enumerate(lines)],
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
    )
    return legible(tostring(chart, "unicode")) + "\n"


def _in_light_colours(css: str) -> str:
    """With the colours written out, for image viewers, which know no variables."""
    colours = dict(re.findall(r"(--[\w-]+): light-dark\((#\w+)", css))
    rules = css.partition("}")[2]
    return re.sub(r"var\((--[\w-]+)\)", lambda match: colours[match[1]], rules)


def _height(benchmark: Benchmark) -> int:
    return _TITLE + _ROW * len(benchmark.modes)


def _panels(benchmark: Benchmark) -> list[Element]:
    panels = []
    for measure in _PANELS:
        values = [measure.read(r) if r.refusal is None else None for r in benchmark.modes]
        if any(value is not None for value in values):
            box = f"0 0 {_WIDTH} {_height(benchmark)}"
            title = make("text.heading", measure.title, y=12)
            rows = _rows(measure, [result.mode for result in benchmark.modes], values)
            label = measure.title
            panels.append(make("svg", title, rows, viewBox=box, role="img", aria_label=label))
    return panels


def _rows(measure: _Panel, modes: list[str], values: list[float | None]) -> list[Content]:
    """Accuracies differ too little for bars that start at 0, so theirs start at float32's."""
    known = [value for value in values if value is not None]
    origin = values[0] if modes[0] == REFERENCE_MODE and len(known) > 1 else None
    if measure.unit or origin is None:
        origin, low, high = None, 0.0, (max(known) or 1.0) if measure.unit else 1.0
    else:
        reach = max(_LEAST_RANGE, origin - min(known), 3 * (max(known) - origin))
        low, high = origin - reach, origin + reach / 3

    def x(value: float) -> float:
        return _TRACK_START + (_TRACK_END - _TRACK_START) * (value - low) / (high - low)

    parts: list[Content] = []
    for row, (mode, value) in enumerate(zip(modes, values, strict=True)):
        y = _TITLE + _ROW * row + 5
        parts.append(make("text", mode, y=y + 7))
        if value is None:
            parts.append(make("text", "not measured", x=_TRACK_START, y=y + 7))
            continue
        bar = {"y": y, "height": 6, "rx": 3}
        parts.append(make("rect.track", x=_TRACK_START, width=_TRACK_END - _TRACK_START, **bar))
        start, end = sorted((x(low if origin is None else origin), x(value)))
        kind = "reference" if mode == REFERENCE_MODE else "chosen"
        if origin is not None:
            kind = "right" if value > origin else "wrong"
        parts.append(make(f"rect.{kind}", x=start, width=end - start, **bar))
        if origin is not None:
            parts.append(make("rect.reference", x=x(origin) - 1, y=y - 3, width=2, height=12))
        digits = 2 if value < 10 else 0
        text = f"{value:.{digits}f} {measure.unit}" if measure.unit else percent(value)
        parts.append(make("text.end.strong", text, x=_WIDTH, y=y + 7))
    return parts
