"""Charts of confidence and of learning, as SVG."""

import math
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

from dunnock.evaluation.nlu import Band, NluScores
from dunnock.evaluation.studies import CurvePoint
from dunnock.reports.markup import Content, make
from dunnock.reports.tables import percent

Point = tuple[float, float]
Ticks = dict[float, str]
"""Position to label. The least and the greatest are the ends of the axis."""

_WIDTH, _HEIGHT = 340, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, _WIDTH - 16, 20, _HEIGHT - 38
_LABEL_WIDTH = 28


class _Plot:
    """Two axes, and what is drawn between them."""

    def __init__(self, across: Ticks, upward: Ticks, caption: str) -> None:
        self._across, self._upward = (min(across), max(across)), (min(upward), max(upward))
        self._parts: list[Content] = []
        for value, label in upward.items():
            y = self.y(value)
            if label:
                self.add(make("line.grid", x1=_LEFT, x2=_RIGHT, y1=y, y2=y))
                self.add(make("text.end", label, x=_LEFT - 7, y=y + 4))
        for value, label in across.items():
            self.add(make("text.middle", label, x=self.x(value), y=_BOTTOM + 17))
        self.add(make("text.middle", caption, x=(_LEFT + _RIGHT) / 2, y=_HEIGHT - 4))

    def x(self, value: float) -> float:
        low, high = self._across
        return _LEFT + (_RIGHT - _LEFT) * (value - low) / (high - low)

    def y(self, value: float) -> float:
        low, high = self._upward
        return _BOTTOM + (_TOP - _BOTTOM) * (value - low) / (high - low)

    def add(self, *parts: Content) -> None:
        self._parts += parts

    def line(self, kind: str, points: Iterable[Point]) -> None:
        path = " ".join(f"{self.x(x):.1f},{self.y(y):.1f}" for x, y in points)
        self.add(make(f"polyline.{kind}", points=path))

    def dot(self, kind: str, point: Point, radius: float, tip: str) -> None:
        x, y = self.x(point[0]), self.y(point[1])
        self.add(make(f"circle.{kind}", make("title", tip), cx=x, cy=y, r=radius))

    def svg(self, label: str) -> Element:
        box = f"0 0 {_WIDTH} {_HEIGHT}"
        return make("svg.plot", self._parts, viewBox=box, role="img", aria_label=label)


def histogram(bands: Sequence[Band]) -> Element:
    """Right answers go up and wrong ones down, by their square roots so that a few still show."""
    up, down = math.sqrt(max(b.right for b in bands)), math.sqrt(max(b.wrong for b in bands))
    room = 0.14 * (up + down)  # for the counts
    plot = _Plot(_percents(0, 1), {-down - room: "", 0: " ", up + room: ""}, "confidence")
    for band in bands:
        left, right = plot.x(band.start) + 1.5, plot.x(band.end) - 1.5
        for kind, count, sign in (("right", band.right, 1), ("wrong", band.wrong, -1)):
            if not count:
                continue
            base, tip = plot.y(0), plot.y(sign * math.sqrt(count))
            box = {"x": left, "width": right - left, "y": min(base, tip), "height": abs(base - tip)}
            label = str(count) if count < 10_000 else f"{count / 1000:.0f}k"
            plot.add(make(f"rect.{kind}", rx=1.5, **box))
            plot.add(make("text.middle", label, x=(left + right) / 2, y=tip + 4 - 8 * sign))
    return plot.svg("How many sentences were right and wrong at each confidence")


def reliability(bands: Sequence[Band]) -> Element:
    """Accuracy against confidence. A dot grows with the sentences behind it."""
    plot = _Plot(_percents(0, 1), _percents(0, 1), "confidence")
    plot.line("ideal", [(0, 0), (1, 1)])
    filled = [(b.confidence, b.right, b.right + b.wrong) for b in bands if b.confidence is not None]
    plot.line("right.thin", [(mean, right / count) for mean, right, count in filled])
    most = max(count for _, _, count in filled)
    for mean, right, count in filled:
        tip = f"{right:,} of {count:,} right, at a confidence of {percent(mean)}"
        plot.dot("right", (mean, right / count), 2.5 + 5 * math.sqrt(count / most), tip)
    return plot.svg("The share of right answers at each confidence")


def rejection(scores: NluScores) -> Element:
    """The accuracy of what is accepted against the share rejected, as the threshold rises."""
    trades = [
        (trade.threshold, (trade.rejected, trade.accepted_accuracy))
        for trade in scores.rejection_curve
        if trade.accepted_accuracy is not None
    ]
    now = [] if scores.accepted_accuracy is None else [(scores.rejected, scores.accepted_accuracy)]
    rejected, accuracy = zip(*(point for _, point in trades), *now, strict=True)
    plot = _Plot(_percents(0, max(rejected)), _percents(min(accuracy), 1), "rejected")
    plot.line("right", [point for _, point in trades])
    labelled_to = -math.inf
    for threshold, point in trades:
        plot.dot("right", point, 2.5, f"Threshold {threshold:g}: {_trade(point)}")
        if (x := plot.x(point[0])) >= labelled_to:
            plot.add(make("text.middle.threshold", f"{threshold:g}", x=x, y=plot.y(point[1]) - 8))
            labelled_to = x + _LABEL_WIDTH
    for point in now:
        plot.dot("chosen", point, 5.5, f"As configured: {_trade(point)}")
    return plot.svg("The accuracy of accepted sentences against the share rejected")


def learning_curve(curve: Sequence[CurvePoint]) -> Element:
    """Each step doubles the data. Small dots are single folds."""
    series = {"right": "intent_accuracy", "chosen": "entity_f1"}
    every = [getattr(f, name) for point in curve for f in point.folds for name in series.values()]
    across = {float(step): f"{point.trained_on:,}" for step, point in enumerate(curve)}
    values = [value for value in every if value is not None]
    plot = _Plot(across, _percents(min(values), max(values)), "training sentences")
    for kind, name in series.items():
        means = [(step, getattr(point, name)) for step, point in enumerate(curve)]
        if any(mean is None for _, mean in means):
            continue
        plot.line(kind, means)
        for step, mean in means:
            for number, fold in enumerate(curve[step].folds, 1):
                if (value := getattr(fold, name)) is not None:
                    plot.dot(f"{kind}.thin", (step, value), 2, f"Fold {number}: {percent(value)}")
            plot.dot(kind, (step, mean), 3.5, percent(mean))
    return plot.svg("Scores against the number of training sentences")


def _trade(point: Point) -> str:
    return f"{percent(point[0])} rejected, and {percent(point[1])} of the rest right"


def _percents(low: float, high: float) -> Ticks:
    """Up to six round ticks within 0 and 100% that take in both values."""
    for step in (1, 2, 5, 10, 20, 25):
        first = min(math.floor(100 * low / step + 1e-9), 100 // step - 2)
        last = max(math.ceil(100 * high / step - 1e-9), first + 2)
        if last - first <= 4:
            break
    return {tick * step / 100: f"{tick * step}%" for tick in range(first, last + 1)}
