"""For actions: the rows, cells and names of a spreadsheet that staff keep."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from dunnock.errors import Source
from dunnock.project.catalog_values import MAX_SPELLING_LENGTH, CatalogError, read_sheet

MAX_ROWS = 5000
_EMPTY = ("-", "–", "—", "n/a", "#n/a", "na", "none", "null")
_ARTICLES = ("the", "a", "an", "some", "my")


def rows(
    path: Path, columns: Sequence[str], longest: int = MAX_SPELLING_LENGTH
) -> Iterator[tuple[Source, dict[str, str]]]:
    """Each row with its place in the file. The first of `columns` must be filled in."""
    found = read_sheet(path, (columns[0], f"{columns[0]}s"))
    if not 0 < len(found) <= MAX_ROWS:
        raise CatalogError(str(path), f"it needs from 1 to {MAX_ROWS} rows below the headings.")
    for line, cells in found:
        source = Source(str(path), line)
        cells = {heading.removesuffix("s"): cell for heading, cell in cells.items()} | cells
        if missing := [name.replace("_", " ") for name in columns if name not in cells]:
            raise CatalogError(source, f"no column above this row is headed '{missing[0]}'.")
        row = {name: "" if cells[name].lower() in _EMPTY else cells[name] for name in columns}
        row[columns[0]] = one_line(row[columns[0]])
        if not key(row[columns[0]]) or len(row[columns[0]]) > longest:
            raise CatalogError(source, f"this row's '{columns[0]}' is empty or too long.")
        yield source, row


def items(source: Source, cell: str) -> tuple[str, ...]:
    """The entries of a cell such as "tea, coffee, cake"."""
    found = tuple(one_line(item) for item in re.split(r"[,;|\n]", cell) if key(item))
    if any(len(item) > MAX_SPELLING_LENGTH for item in found):
        raise CatalogError(source, "an entry is too long. Put commas between entries.")
    return found


def one_line(cell: str) -> str:
    return " ".join(cell.split())


def key(name: str) -> str:
    """A name without what people vary: "The Cafés" and "cafe" have the same key."""
    plain = unicodedata.normalize("NFKD", name.casefold().replace("&", " and "))
    words = re.findall(r"[^\W_]+", re.sub("['’\u0300-\u036f]", "", plain))
    if len(words) > 1 and words[0] in _ARTICLES:
        del words[0]
    return "".join(map(singular, words))


def singular(word: str) -> str:
    """Good enough to compare words by. It is never spoken."""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "shes", "tches", "xes")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word
