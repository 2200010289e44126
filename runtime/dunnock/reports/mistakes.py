"""The report's lists of what went wrong: sentences, stories and recordings."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from xml.etree.ElementTree import Element

from dunnock.evaluation.nlu import NluScores
from dunnock.evaluation.outcomes import Outcome, Span
from dunnock.evaluation.results import Results
from dunnock.evaluation.stories import StoryMistake, StoryTurn
from dunnock.reports.markup import Content, card, folded, hint, make
from dunnock.reports.tables import percent

if TYPE_CHECKING:
    from dunnock.evaluation.recordings import RecordingMistake

T = TypeVar("T")
_MOST_LISTED = 2000
_OPEN = 12


def mistakes_card(scores: NluScores) -> tuple[Element, dict[tuple[str, str], str]]:
    """Weakest intent first. With it comes the anchor of each expected and predicted intent."""
    weakness = {score.name: place for place, score in enumerate(scores.per_intent)}
    rank = {(c.expected, c.predicted): place for place, c in enumerate(scores.confusions)}
    ranked = sorted(
        scores.mistakes, key=lambda m: (weakness[m.expected_intent], rank.get(_pair(m), len(rank)))
    )
    anchors: dict[tuple[str, str], str] = {}
    items: list[Element] = []
    caught: list[Element] = []
    for number, mistake in enumerate(ranked[:_MOST_LISTED], 1):
        (caught if _is_rightly_rejected(mistake) else items).append(item := _sentence_item(mistake))
        item.set("id", f"mistake-{number}")
        anchors.setdefault(_pair(mistake), f"mistake-{number}")
    total = len(ranked) - sum(map(_is_rightly_rejected, ranked))
    listing = _listing(items, total) if total else [hint("Every sentence was right.")]
    if caught:
        summary = f"{len(caught):,} out of scope and rightly rejected, after a wrong first guess"
        listing.append(folded(summary, make("ol.mistakes", caught)))
    return card(f"Mistakes in sentences · {total:,}", listing, id="mistakes"), anchors


def _is_rightly_rejected(mistake: Outcome) -> bool:
    """It counts against the classifier's accuracy, but the assistant did as it should."""
    is_misread = mistake.predicted_intent != mistake.expected_intent == "out_of_scope"
    return is_misread and mistake.rejected


def other_cards(results: Results) -> Iterator[Element]:
    """A card for each further kind of mistake that there is."""
    if trained := results.also_trained_on:
        title = "Mistakes in sentences that were trained on"
        yield from _card(title, trained.mistakes, _sentence_item)
    if stories := results.stories:
        yield from _card("Failed stories", stories.failures, _story_item, id="stories")
        title = "Texts in stories that were misunderstood"
        yield from _card(title, stories.misunderstood, _story_item, id="misunderstood")
    if results.recordings:
        yield from _card("Misheard recordings", results.recordings.failures, _recording_item)


def _card(
    title: str, mistakes: Sequence[T], item: Callable[[T], Element], **attributes: str
) -> Iterator[Element]:
    if items := [item(mistake) for mistake in mistakes[:_MOST_LISTED]]:
        yield card(f"{title} · {len(mistakes):,}", _listing(items, len(mistakes)), **attributes)


def _recording_item(mistake: "RecordingMistake") -> Element:
    heard = make("p.sentence", mistake.transcript or "(nothing was heard)", dir="auto")
    return make("li", heard, make("p.verdict", "; ".join(mistake.faults)), _source(mistake.audio))


def _sentence_item(mistake: Outcome) -> Element:
    """Where the entities differ, the sentence is shown twice: as marked and as found."""
    sentences = [_sentence(mistake.text, mistake.marked, mistake.found)]
    if mistake.marked != mistake.found:
        sentences.append(_sentence(mistake.text, mistake.found, mistake.marked))
        for sentence, side in zip(sentences, ("marked", "found"), strict=True):
            sentence.set("data-side", side)
    intents: list[Content] = [make("span.tag", mistake.expected_intent)]
    if mistake.predicted_intent != mistake.expected_intent:
        intents += [" taken for ", make("span.tag.wrong", mistake.predicted_intent)]
    elif mistake.faults[0].startswith("expected"):
        intents = [make("span.tag.wrong", mistake.faults[0])]
    figure = f" {percent(mistake.confidence)}" if mistake.confidence is not None else ""
    chooser = f", after {mistake.overridden_by}" if mistake.overridden_by else None
    rejection = ", rejected" if mistake.rejected else None
    verdict = make("p.verdict", intents, figure, rejection, chooser)
    return make("li", make("div", sentences), verdict, _source(mistake.source))


def _pair(mistake: Outcome) -> tuple[str, str]:
    return mistake.expected_intent, mistake.predicted_intent


def _listing(items: list[Element], total: int) -> list[Element]:
    parts = [make("ol.mistakes", items[:_OPEN])]
    if rest := items[_OPEN:]:
        unlisted = total - len(items)
        note = hint(f"And {unlisted:,} more, which --json lists.") if unlisted else None
        parts.append(folded(f"{total - _OPEN:,} more", make("ol.mistakes", rest), note))
    return parts


def _sentence(text: str, spans: Sequence[Span], others: Sequence[Span]) -> Element:
    parts: list[Content] = []
    position = 0
    for span in spans:
        # Of a span that overlaps the one before, what is left is marked.
        start, end = max(span.start, position), max(span.end, position)
        kind = "mark" if span in others else "mark.wrong"
        parts += [text[position:start], make(kind, text[start:end], make("small", span.label))]
        position = end
    return make("p.sentence", make("span", parts, text[position:], dir="auto"))


def _story_item(mistake: StoryMistake) -> Element:
    chooser = mistake.policy or "no policy"
    verdict = make(
        "p.verdict",
        ["expected ", make("span.tag", mistake.expected), f" but {chooser} chose "],
        make("span.tag.wrong", mistake.predicted),
        f" {percent(mistake.confidence)}" if mistake.policy and mistake.confidence else None,
    )
    turns = [_turn(turn) for turn in mistake.lead_up] or [make("li")]
    turns[-1].set("class", "failed")
    turns[-1].append(verdict)
    title = make("p.sentence", mistake.story, dir="auto")
    return make("li.story", title, _source(str(mistake.source)), make("ol.turns", turns))


def _turn(turn: StoryTurn) -> Element:
    said = turn.text or turn.intent
    entities = make("small", ", ".join(turn.entities)) if turn.entities else None
    return make(
        "li",
        make("span.number", f"Turn {turn.number}"),
        make("span.said", said, entities) if said else None,
        [make("code", action) for action in turn.actions],
    )


def _source(place: str) -> Element:
    """The whole path, since any part of it may be what tells two files apart."""
    return make("p.source", place.removeprefix(f"{Path.cwd()}/"))
