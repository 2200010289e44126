"""The HTML report: one file with no script, which fetches nothing."""

from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote
from xml.etree.ElementTree import Element, tostring

from dunnock.bench.records import Benchmark
from dunnock.evaluation.junit import legible
from dunnock.evaluation.nlu import LabelScore, NluScores
from dunnock.evaluation.results import Results
from dunnock.reports import matrix, mistakes, plots, tables
from dunnock.reports.markup import (
    INSPECTOR,
    Content,
    card,
    folded,
    hint,
    legend,
    make,
    styles,
    table,
)
from dunnock.reports.quantization import quantization_card
from dunnock.reports.tables import percent

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"
_PLACES = ("comparison", "confidence", "quantization", "confusion", "mistakes", "stories")
_PAIRS_SHOWN = 6
_ROWS_SHOWN = 7


def report_html(name: str, results: Results, benchmark: Benchmark | None) -> str:
    """The whole document. It has a section for each thing that was run."""
    icon = "data:image/svg+xml," + quote((INSPECTOR / "icon.svg").read_text(encoding="utf-8"))
    main = make("main", _sections(results, benchmark))
    anchors = {section.get("id") for section in main}
    head = make(
        "head",
        make("meta", charset="utf-8"),
        make("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        make("meta", name="viewport", content="width=device-width, initial-scale=1"),
        make("title", f"Dunnock report: {name}"),
        make("link", rel="icon", href=icon),
        make("style", styles("report.css", "charts.css")),
    )
    header = make(
        "header",
        make("img", src=icon, alt="", width=26, height=26),
        make("h1", "Dunnock ", make("span", "report")),
        make("p", name, id="assistant"),
        make("nav", [make("a", p.capitalize(), href=f"#{p}") for p in _PLACES if p in anchors]),
    )
    page = make("html", head, make("body", header, main), lang="en")
    return f"<!doctype html>\n{legible(tostring(page, 'unicode', 'html'))}\n"


def _sections(results: Results, benchmark: Benchmark | None) -> Iterator[Content]:
    nlu = results.nlu
    yield [make("p.alarm", f"Failed: {t}") for t in results.thresholds if not t.passed]
    if tiles := list(_tiles(results)):
        yield make("section.tiles", tiles)
    if notes := list(_notes(results)):
        yield hint(" ".join(notes))
    yield _studies(results)
    if nlu and nlu.calibration_error is not None:
        yield _confidence(nlu)
    if benchmark:
        yield quantization_card(benchmark)
    if nlu:
        listing, anchors = mistakes.mistakes_card(nlu)
        confusions = _matrix(nlu, anchors), _beside_matrix(nlu, anchors)
        yield make("section.row.ragged", confusions, id="confusion"), listing
    yield mistakes.other_cards(results)


def _tiles(results: Results) -> Iterator[Element]:
    def tile(title: str, figure: str, note: str, is_bad: bool = False) -> Element:
        return card(title, make("p.figure.wrong" if is_bad else "p.figure", figure), hint(note))

    if nlu := results.nlu:
        kind = "cross-validated" if results.cross_validation else "held-out sentences"
        if results.also_trained_on and results.also_trained_on.are_included:
            kind = "sentences, not all held out"
        yield tile("Intent accuracy", percent(nlu.intent_accuracy), f"{nlu.examples:,} {kind}")
        if nlu.entities:
            note = f"{percent(nlu.entity_f1_overlap)} by overlap, of {nlu.entities:,}"
            yield tile("Entity F1", percent(nlu.entity_f1), note)
        note = f"{percent(nlu.accepted_accuracy)} of the rest right"
        yield tile("Rejected", percent(nlu.rejected), note if nlu.rejected < 1 else "all of them")
        if (error := nlu.calibration_error) is not None:
            yield tile("Calibration error", percent(error), "confidence vs accuracy")
    if stories := results.stories:
        note = f"{percent(stories.action_accuracy)} of actions right"
        figure = f"{stories.passed:,} of {stories.total:,}"
        yield tile("Stories passed", figure, note, bool(stories.failures))
    if heard := results.recordings:
        yield tile("Recordings", f"{heard.passed:,} of {heard.total:,}", "right intent and slots")
    if spoken := results.spoken:
        misheard = ", ".join(f'"{entry.said}"' for entry in spoken.misheard[:3]) or "nothing"
        yield tile("Spoken", percent(spoken.accuracy), f"as typed; most misheard: {misheard}")


def _notes(results: Results) -> Iterator[str]:
    if results.also_trained_on:
        yield str(results.also_trained_on)
    if results.skipped_recordings:
        yield results.skipped_recordings
    yield from tables.untested(results.cross_validation)
    for threshold in results.thresholds:
        if threshold.passed and not threshold.goes_without_saying:
            yield f"Passed: {threshold}"


def _studies(results: Results) -> Iterator[Element]:
    if results.comparison:
        note = "A difference must exceed its 95% margin or, for stories, pass an exact test."
        content = table(tables.comparison_table(results.comparison))
        yield card("Comparison", content, hint(note), id="comparison")
    cards = []
    if curve := results.learning_curve:
        has_entities = curve[-1].entity_f1 is not None
        key = legend(right="intent accuracy", **{"chosen": "entity F1"} if has_entities else {})
        figures = table(tables.curve_table(curve))
        content = make("div.beside", make("div", plots.learning_curve(curve), key), figures)
        cards.append(card("Learning curve", content, kind="wide"))
    if results.cross_validation:
        cards.append(card("Folds", table(tables.fold_table(results.cross_validation))))
    if cards:
        yield make("section.row", cards)


def _confidence(nlu: NluScores) -> Element:
    return make(
        "section.row",
        card(
            "Confidence",
            plots.histogram(nlu.confidence_bands),
            legend(right="right", wrong="wrong", plain="heights are square roots"),
        ),
        card(
            "Reliability",
            plots.reliability(nlu.confidence_bands),
            legend(right="share that is right", ideal="perfect calibration"),
        ),
        card(
            "Rejection and accuracy",
            plots.rejection(nlu),
            legend(right="accuracy of the rest, by threshold", chosen="as configured"),
            folded("Every threshold", table(tables.trade_table(nlu.rejection_curve))),
        ),
        id="confidence",
    )


def _matrix(nlu: NluScores, anchors: Mapping[tuple[str, str], str]) -> Element:
    shown, every = len(matrix.shown_intents(nlu)), len(nlu.per_intent)
    if not shown:
        return card("Confusion matrix", hint(f"None of {every:,} intents was taken for another."))
    note = "Rows are expected, columns predicted. A red cell leads to its sentences."
    if shown < every:
        note = f"The {shown} most confused of {every:,} intents. {note}"
    drawing = make("div.scroll", matrix.confusion_matrix(nlu, anchors))
    return card("Confusion matrix", hint(note), drawing, kind="fitted")


def _beside_matrix(nlu: NluScores, anchors: Mapping[tuple[str, str], str]) -> Element:
    pairs = []
    for confusion in nlu.confusions[:_PAIRS_SHOWN]:
        names = make("span", confusion.expected, make("i", " taken for "), confusion.predicted)
        anchor = anchors.get((confusion.expected, confusion.predicted), "mistakes")
        link = make("a", names, make("b", f"{confusion.count:,}"), href=f"#{anchor}")
        pairs.append(make("li", link))
    # An intent leads to its own sentences or, if those were right, to the ones taken for it.
    first: dict[str, str] = {}
    for side in (0, 1):
        for pair, anchor in anchors.items():
            first.setdefault(pair[side], anchor)
    return make(
        "div.stack",
        card("Most confused", make("ol.pairs", pairs)) if pairs else None,
        _labels("Intents", "intent", nlu.per_intent, first),
        _labels("Entities", "entity", nlu.per_entity, {}) if nlu.per_entity else None,
    )


def _labels(
    title: str, kind: str, scores: Sequence[LabelScore], anchors: Mapping[str, str]
) -> Element:
    content = [table(tables.label_table(kind, scores[:_ROWS_SHOWN]), anchors)]
    if rest := scores[_ROWS_SHOWN:]:
        more = table(tables.label_table(kind, rest), anchors)
        content.append(folded(f"{len(rest):,} more", more))
    return card(f"{title}, weakest first", content, kind="labels")
