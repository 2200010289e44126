"""A catalog's values, as the robot's code passes them and as staff write them in files."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dunnock.errors import DunnockError, Source
from dunnock.system.decoding import UNREADABLE, decode

MAX_SPELLINGS = 200_000
MAX_SPELLING_LENGTH = 200
MAX_FILE_BYTES = 16 * 2**20

_NAME_HEADINGS = ("value", "name")
_ALIAS_HEADINGS = ("alias", "synonym", "also")
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_LIST_SEPARATOR = re.compile(r"[|;,\n]")
_TOTAL = re.compile(r"(grand |sub-? ?)?totals?:?", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


class CatalogError(DunnockError):
    """A catalog's values or its file are wrong. The values already in use stay in use."""

    def __init__(self, place: Source | str, cause: str) -> None:
        super().__init__(f"{place}: {cause}")
        self.source = place if isinstance(place, Source) else Source(place)
        self.cause = cause


@dataclass(frozen=True, slots=True)
class CatalogValue:
    """A canonical value, its other names, and what a recognizer may write on hearing it."""

    value: str
    aliases: tuple[str, ...] = ()
    sounds_like: tuple[str, ...] = ()


Values = Iterable[str | CatalogValue | Mapping[str, Any]]


def checked_values(entity: str, values: Values) -> list[CatalogValue]:
    """Values in any accepted form as records, with stray spaces removed."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise CatalogError(f"Catalog '{entity}'", "pass the values as a list.")
    return _all_checked(enumerate(values, 1), lambda number: f"Catalog '{entity}', value {number}")


def _all_checked(
    numbered: Iterable[tuple[int, object]], place: Callable[[int], Source | str]
) -> list[CatalogValue]:
    """`place` turns an item's number into the start of an error's message."""
    checked, spellings = [], 0
    for number, item in numbered:
        try:
            checked.append(value := _checked(item))
        except ValueError as error:
            raise CatalogError(place(number), str(error)) from None
        spellings += 1 + len(value.aliases) + len(value.sounds_like)
        if spellings > MAX_SPELLINGS:
            raise CatalogError(place(number), f"the limit is {MAX_SPELLINGS:,} spellings.")
    return checked


def _checked(item: object) -> CatalogValue:
    if isinstance(item, str):
        return CatalogValue(_spelling(item))
    if isinstance(item, Mapping):
        if "value" not in item or not item.keys() <= {"value", "aliases", "sounds_like"}:
            raise ValueError(
                "a mapping needs the key 'value' and may have 'aliases' and 'sounds_like', "
                f"but this has {list(item)!r:.100}."
            )
        item = CatalogValue(**item)
    if not isinstance(item, CatalogValue):
        raise ValueError(f"expected text, a mapping or a CatalogValue, not {item!r:.60}.")
    value = _spelling(item.value)
    return CatalogValue(value, _spellings(item.aliases), _spellings(item.sounds_like))


def _spellings(items: object) -> tuple[str, ...]:
    if items is None:
        return ()
    if isinstance(items, str):
        return (_spelling(items),)
    if not isinstance(items, list | tuple | set | frozenset):
        raise ValueError(f"expected a list of spellings, not {items!r:.60}.")
    return tuple(map(_spelling, items))


def _spelling(text: object) -> str:
    if not isinstance(text, str):
        raise ValueError(f"a spelling must be text, not {text!r:.60}.")
    tidy = " ".join(text.split())
    if len(tidy) > MAX_SPELLING_LENGTH:
        raise ValueError(f"{tidy[:30]!r}... is longer than {MAX_SPELLING_LENGTH} characters.")
    if not any(map(str.isalnum, tidy)):
        raise ValueError(f"{text!r:.60} has no letter or digit, so nobody can say it.")
    return tidy


def read_catalog_folder(folder: Path) -> dict[str, list[CatalogValue]]:
    """Each entity's values, from `<entity>.csv` or `<entity>.txt`. A missing folder has none."""
    try:
        # Spreadsheet programs keep lock files beside an open file.
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~")))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise CatalogError(str(folder), f"cannot be read as a folder: {error.strerror}.") from None
    catalogs: dict[str, list[CatalogValue]] = {}
    for path in paths:
        if path.suffix.lower() in (".csv", ".tsv", ".txt"):
            if path.stem in catalogs:
                raise CatalogError(str(path), f"a second file for '{path.stem}'. Keep only one.")
            catalogs[path.stem] = read_catalog_file(path)
    for path in paths:
        if path.suffix.lower() in _WORKBOOKS and path.stem not in catalogs:
            raise CatalogError(str(path), 'workbooks are not read. Save it as "CSV UTF-8".')
    return catalogs


def read_catalog_file(path: Path) -> list[CatalogValue]:
    """The values in a spreadsheet, or in a `.txt` file of lines such as `value | alias`."""
    numbered = _lines(path) if path.suffix.lower() == ".txt" else _rows(path)
    return _all_checked(numbered, lambda line: Source(str(path), line))


def _lines(path: Path) -> Iterator[tuple[int, CatalogValue]]:
    for number, line in enumerate(_read_text(path).split("\n"), 1):
        if line.strip() and line.split()[0].strip("#"):  # "#1 Nails" is no comment
            value, *aliases = line.split("|")
            yield number, CatalogValue(value, tuple(filter(str.strip, aliases)))


def _rows(path: Path) -> Iterator[tuple[int, CatalogValue]]:
    names = (*_NAME_HEADINGS, _heading(path.stem), f"{_heading(path.stem)}_name")
    for line, row in read_sheet(path, names):
        name = next(name for name in names if name in row)
        aliases, sounds = _listed(row, _ALIAS_HEADINGS), _listed(row, ("sound",))
        if not row[name]:
            raise CatalogError(Source(str(path), line), f"this row's '{name}' is empty.")
        yield line, CatalogValue(row[name], aliases, sounds)


def _listed(row: dict[str, str], headings: tuple[str, ...]) -> tuple[str, ...]:
    cells = [cell for heading, cell in row.items() if cell and heading.startswith(headings)]
    return tuple(item for cell in cells for item in _LIST_SEPARATOR.split(cell) if item.strip())


def read_sheet(path: Path, key_headings: Collection[str]) -> list[tuple[int, dict[str, str]]]:
    """The rows of a CSV file with their line numbers, by heading: "Sounds like" is `sounds_like`.

    The heading row is the first that has one of `key_headings`, and it shows whether commas,
    semicolons or tabs part the cells. Titles above it, empty rows and totals are skipped.
    """
    text = _read_text(path)
    lines = text.split("\n")
    skipped, delimiter, headings = _find_headings(path, lines, key_headings)
    named = [heading for heading in headings if heading]
    if repeated := [heading for heading in named if named.count(heading) > 1]:
        raise CatalogError(Source(str(path), skipped), f"two columns are named '{repeated[0]}'.")
    body = io.StringIO("\n".join(lines[skipped:]))
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = [], skipped + 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            cells += [""] * (len(headings) - len(cells))
            if any(cells[len(headings) :]):
                advice = f"Put quotes round a cell that has {delimiter!r}."
                raise CatalogError(Source(str(path), line), f"more cells than headings. {advice}")
            if any(cells) and not _is_heading_row(cells, headings):
                rows.append((line, dict(zip(headings, cells, strict=False))))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise CatalogError(Source(str(path), line), f"check the quotes: {error}.") from None
    last = rows[-1][0] if rows and len(named) > 1 else None
    return [(line, row) for line, row in rows if not _is_total(row, is_last=line == last)]


def _is_total(row: dict[str, str], is_last: bool) -> bool:
    """Whether a row is a sum, as in `Total,42`. A shop called Total has words in its row."""
    label, *sums = [cell for cell in row.values() if cell] or [""]
    has_words = any(map(str.isalpha, "".join(sums)))
    return bool(_TOTAL.fullmatch(label) and not has_words and (sums or is_last))


def _find_headings(
    path: Path, lines: list[str], key_headings: Collection[str]
) -> tuple[int, str, list[str]]:
    found = []
    for number, line in enumerate(lines[:20], 1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            headings = [_heading(cell) for cell in cells]
            if any(heading in key_headings for heading in headings):
                found.append((number, delimiter, headings))
    if not found:
        wanted = " or ".join(f"'{heading}'" for heading in key_headings)
        raise CatalogError(Source(str(path), 1), f"add a heading row with a column named {wanted}.")
    # A title such as "Shop" may stand above the real, wider heading row.
    return max(found, key=lambda row: (sum(map(bool, row[2])), -row[0]))


def _is_heading_row(cells: list[str], headings: list[str]) -> bool:
    """Whether a row repeats the headings, as it does where two exports were pasted together."""
    return _heading(cells[0]) == headings[0] and list(map(_heading, cells)) == headings


def _heading(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell.casefold()))


def _read_text(path: Path) -> str:
    advice = 'Save it as UTF-8 (in Excel, "CSV UTF-8").'
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise CatalogError(str(path), f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
        text = decode(path.read_bytes(), path)
    except OSError as error:
        raise CatalogError(str(path), f"cannot be read: {error.strerror}.") from None
    if text is None:
        raise CatalogError(str(path), f"this {UNREADABLE}. {advice}")
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise CatalogError(Source(str(path), line), f"this has a control character. {advice}")
    return text
