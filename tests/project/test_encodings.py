"""Files as Excel and Notepad save them read as the clean ones do."""

import json

import pytest

from dunnock.errors import DunnockError
from dunnock.profile import load_profile
from dunnock.project.catalog_values import read_catalog_file
from dunnock.project.reader import read_project

# Statistics misjudge such short texts, in one direction or the other.
NAMES = ["Café", "£5", "Joe’s “Diner”", "Crème brûlée – 4€", "Müller Straße", "¿Qué?", "Ærø", "à"]


def nlu(path):
    return read_project(path).nlu.examples[0].text


READERS = {
    "shop.csv": ("name\n{}\n", lambda path: read_catalog_file(path)[0].value),
    "shop.txt": ("{}", lambda path: read_catalog_file(path)[0].value),
    "board.toml": ('microphone = "{}"\n', lambda path: load_profile(path).microphone),
    "nlu.yml": ("nlu:\n- intent: go\n  examples: |\n    - {}\n", nlu),
    "nlu.jsonl": (json.dumps({"text": "{}", "intent": "go"}), nlu),
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    "saved_as", ["utf-8", "BOM utf-8", "BOM utf-16le", "BOM utf-16be", "cp1252"]
)
def test_every_reader_takes_every_encoding(name, saved_as, tmp_path, caplog):
    (template, read), (*mark, encoding) = READERS[name], saved_as.split()
    for text in NAMES:
        content = "\ufeff" * len(mark) + template.replace("{}", text).replace("\n", "\r\n")
        (tmp_path / name).write_bytes(content.encode(encoding))
        assert read(tmp_path / name) == text
    assert ("Windows-1252, which gives 'Café'" in caplog.text) == (encoding == "cp1252")


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("content", [b"name\n\x81\xff", b"\xef\xbb\xbfCaf\xe9", b"\xff\xfea\0b"])
def test_what_is_in_no_encoding_is_refused(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DunnockError, match=rf"{name}.* not text in UTF-8"):
        READERS[name][1](tmp_path / name)


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ("Bakery,2\nTotal,2", ["Bakery"]),
        ("Bakery,2\nSubtotal,2\nBank,1\nGRAND TOTAL:,", ["Bakery", "Bank"]),
        ("Bakery,2\nTotal,fuel", ["Bakery", "Total"]),
        ("Total,\nTotal Sports,2", ["Total", "Total Sports"]),
    ],
)
def test_a_row_of_totals_is_no_value(rows, names, tmp_path):
    (tmp_path / "shop.csv").write_text(f"name,other\n{rows}\n")
    assert [value.value for value in read_catalog_file(tmp_path / "shop.csv")] == names
