"""The confusion matrix, as SVG. It draws only the cells that are not empty."""

import math
from collections import Counter
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from dunnock.evaluation.nlu import NluScores
from dunnock.reports.markup import Content, make
from dunnock.reports.tables import columns

_MOST_INTENTS = 70
_MOST_CONFUSED = 40
_OTHERS = "(all others)"
_LABEL_CHARACTERS = 26
_CHARACTER_WIDTH = 6.4


def shown_intents(scores: NluScores) -> list[str]:
    """All of them or, where that could not be read, the most confused pairs."""
    if len(scores.per_intent) <= _MOST_INTENTS:
        return sorted(score.name for score in scores.per_intent)
    chosen: set[str] = set()
    for confusion in scores.confusions:
        if len(wider := chosen | {confusion.expected, confusion.predicted}) <= _MOST_CONFUSED:
            chosen = wider
    return sorted(chosen)


def confusion_matrix(scores: NluScores, anchors: Mapping[tuple[str, str], str]) -> Element:
    """Rows are expected intents. A wrong cell links to its sentences, if `anchors` has them."""
    names = shown_intents(scores)
    place = {name: index for index, name in enumerate(names)}
    rest = len(names)
    counts = Counter({(place[s.name],) * 2: s.right for s in scores.per_intent if s.name in place})
    for c in scores.confusions:
        counts[place.get(c.expected, rest), place.get(c.predicted, rest)] += c.count
    del counts[rest, rest]
    if any(rest in cell for cell in counts):
        names.append(_OTHERS)

    side = min(max(560 // len(names), 14), 72)
    label_width = round(_CHARACTER_WIDTH * max(columns(_short(name)) for name in names)) + 12
    left, top, extent = label_width, round(0.87 * label_width) + 8, side * len(names)
    parts: list[Content] = []
    row_names = []
    for index, name in enumerate(names):
        x, y, tip = left + side * (index + 0.5), top + side * (index + 0.5), make("title", name)
        if index % 2 == 0:
            parts.append(make("rect.stripe", x=left, y=y - side / 2, width=extent, height=side))
            parts.append(make("rect.stripe", x=x - side / 2, y=top, width=side, height=extent))
        row_names.append(make("text.end", _short(name), tip, x=left - 7, y=y + 4))
        turned = f"translate({x + 2:g} {top - 6}) rotate(-60)"
        parts.append(make("text", _short(name), tip, transform=turned))

    tested = {place[s.name]: s.expected for s in scores.per_intent if s.name in place}
    most_wrong = max((count for (row, column), count in counts.items() if row != column), default=1)
    for (row, column), count in (+counts).items():
        is_right = row == column
        strength = count / tested[row] if is_right else math.sqrt(count / most_wrong)
        tip_text = f"{names[row]} taken for {names[column]}: {count:,}"
        if is_right:
            tip_text = f"{names[row]}: {count:,} of {tested[row]:,} right"
        cell = _cell(left + side * column, top + side * row, side, count, strength)
        group = make(f"g.{'right' if is_right else 'wrong'}", make("title", tip_text), cell)
        anchor = anchors.get((names[row], names[column]))
        parts.append(make("a", group, href=f"#{anchor}") if anchor and not is_right else group)

    # The last column's label leans out to the right.
    lean = max(
        _CHARACTER_WIDTH * columns(_short(n)) / 2 - side * i for i, n in enumerate(names[::-1])
    )
    width, height = left + extent + round(max(lean, 2)), top + extent + 1
    parts.append(make("rect.frame", x=left, y=top, width=extent, height=extent))

    def strip(kind: str, content: Content, start: int, end: int) -> Element:
        box, share = f"{start} 0 {end - start} {height}", (end - start) / width
        return make(f"svg.{kind}", content, viewBox=box, style=f"width: {share:.3%}")

    # The row names are a drawing of their own, so that they can stay while the cells scroll.
    return make(
        "div.matrix",
        strip("names", row_names, 0, left),
        strip("cells", parts, left, width),
        style=f"width: {width}px; min-width: {round(0.85 * width)}px",
        role="group",
        aria_label="Confusion matrix",
    )


def _cell(x: int, y: int, side: int, count: int, strength: float) -> list[Element]:
    opacity = 0.2 + 0.8 * strength
    box = {"x": x + 0.5, "y": y + 0.5, "width": side - 1, "height": side - 1}
    parts = [make("rect", rx=2, fill_opacity=opacity, **box)]
    size = min(0.68 * side, 15, 1.55 * side / len(str(count)))
    if size >= 8:
        kind = "text.middle.reversed" if opacity > 0.62 else "text.middle.strong"
        middle = {"x": x + side / 2, "y": y + side / 2 + 0.36 * size}
        parts.append(make(kind, str(count), style=f"font-size: {size:.1f}px", **middle))
    return parts


def _short(name: str) -> str:
    """Names of a family share their start, so both ends are kept."""
    half = _LABEL_CHARACTERS // 2
    return name if len(name) <= _LABEL_CHARACTERS else f"{name[: half - 1]}…{name[-half:]}"
