"""HTML and SVG as trees, in which a string can only ever be text."""

from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any
from xml.etree.ElementTree import Element

from dunnock.reports.tables import Table

Content = Element | str | Iterable["Content"] | None
INSPECTOR = files("dunnock") / "servers/http/page"


def make(selector: str, *children: Content, **attributes: Any) -> Element:
    """`make("p.hint", "Some ", make("b", "text"))`. Lists are spread, and None is left out.

    An underscore in an attribute's name stands for a hyphen.
    """
    tag, *classes = selector.split(".")
    element = Element(tag, {"class": " ".join(classes)} if classes else {})
    for name, value in attributes.items():
        text = f"{round(value, 2):g}" if isinstance(value, float) else str(value)
        element.set(name.replace("_", "-"), text)
    _append(element, children)
    return element


def card(title: str, *children: Content, kind: str = "", **attributes: Any) -> Element:
    return make(f"article.{kind}".rstrip("."), make("h2", title), children, **attributes)


def hint(*children: Content) -> Element:
    return make("p.hint", children)


def legend(**labels: str) -> Element:
    """A swatch for each class, with its label."""
    return make("p.legend", [make(f"span.{kind}", label) for kind, label in labels.items()])


def folded(summary: str, *children: Content) -> Element:
    return make("details", make("summary", summary), children)


def table(content: Table, anchors: Mapping[str, str] | None = None) -> Element:
    """A row's name links to its anchor, if it has one."""

    def row(cells: list[str]) -> Element:
        anchor = anchors and anchors.get(cells[0])
        label = make("a", cells[0], href=f"#{anchor}") if anchor else cells[0]
        name = make("th", label, scope="row")
        if lacking := len(content.heading) - len(cells):
            return make("tr", name, make("td.remark", cells[-1], colspan=lacking + 1))
        return make("tr", name, [make("td", cell) for cell in cells[1:]])

    heading = make("thead", make("tr", [make("th", name, scope="col") for name in content.heading]))
    body = make("tbody", [row(list(cells)) for cells in content.rows])
    return make("div.scroll", make("table", heading, body))


def styles(*names: str) -> str:
    """The inspector's colours, then these style sheets."""
    sheets = [INSPECTOR / "colours.css", *(files("dunnock.reports") / name for name in names)]
    return "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets)


def _append(element: Element, content: Content) -> None:
    if isinstance(content, Element):
        element.append(content)
    elif isinstance(content, str) and len(element):
        element[-1].tail = (element[-1].tail or "") + content
    elif isinstance(content, str):
        element.text = (element.text or "") + content
    else:
        for child in content or ():
            _append(element, child)
