"""A megabyte of text, an hour of sound and huge bundles, in a process capped at 512 MiB."""

import json
import resource
import subprocess
import sys
import wave
import zipfile

import numpy as np
import pytest

from dunnock.bundle.archive import MAX_JSON_VALUES, MAX_UNPACKED_BYTES, Bundle
from dunnock.system.published import is_downloaded

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
slow = pytest.mark.slow
MEGABYTES = {
    "words": "turn on the light and " * 50_000,
    "word": "a" * 2**20,
    "digits": "9" * 2**20,
    "marks": "e" + "\u0301\u0323" * 2**18,
    "intent": '/turn_on{"room":' + "[" * 2**20,
    "slash": "/" + "a@" * 2**19,
    "spaces": "yes" + " " * 2**20,
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (512 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))  # ends a hang; the benchmarks do the timing


@pytest.fixture(scope="module")
def home(checkout):
    return Bundle.open(checkout / "models/home/assistant.bundle")


@pytest.mark.parametrize(
    "command",
    [("parse", "home"), ("chat", "home", "--json"), ("chat", "mall", "--json")],
    ids=["parse", "home", "mall"],
)
def test_a_megabyte_of_text_on_the_command_line(dunnock, command):
    # Each comes after a message that leaves a question open.
    lines = [line for text in MEGABYTES.values() for line in ("turn on the light", text)]
    finished = dunnock(*command, stdin="\n".join(lines), preexec_fn=cap)
    records = list(map(json.loads, finished.stdout.splitlines()))
    assert (finished.returncode, len(records)) == (0, len(lines))
    assert records[1].get("parse", records[1])["intent"]["name"] == "nlu_fallback"
    assert not any(record.get("effects") for record in records[1::2])


def test_an_hour_long_recording(dunnock, unavailable, tmp_path):
    if not is_downloaded("moonshine-base"):
        unavailable("needs the speech model: dunnock download")
    with wave.open(str(path := tmp_path / "hour.wav"), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        for _ in range(60):
            file.writeframes(bytes(2 * 16_000 * 60))
    finished = dunnock("parse", "home", "--audio", path, preexec_fn=cap)
    path.unlink()
    assert finished.returncode == 2
    assert "longer than" in finished.stderr


def test_a_megabyte_of_text_in_python():
    code = (
        "import sys; from dunnock import Assistant; home = Assistant.load('home')\n"
        "for text in sys.stdin: print(home.parse(text).text == text, home.respond(text).effects)"
    )
    finished = subprocess.run(
        [sys.executable, "-c", code],
        input="\n".join(MEGABYTES.values()),
        capture_output=True,
        encoding="utf-8",
        preexec_fn=cap,
    )
    assert finished.stdout.splitlines() == ["True ()"] * len(MEGABYTES), finished.stderr


def test_a_line_without_end_is_refused(dunnock):
    finished = dunnock("parse", "home", stdin="hello\n" + "a" * 11_000_000, preexec_fn=cap)
    assert (finished.returncode, len(finished.stdout.splitlines())) == (2, 1)
    assert "Line 2 of standard input is longer than" in finished.stderr


@pytest.mark.parametrize("mebibytes", [257, pytest.param(3000, marks=slow)])
def test_a_bundle_that_unpacks_to_too_much(dunnock, tmp_path, mebibytes):
    path = tmp_path / "huge.bundle"
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("manifest.json", "w", force_zip64=True) as member,
    ):
        for _ in range(mebibytes):
            member.write(bytes(2**20))
    finished = dunnock("parse", path, preexec_fn=cap)
    assert finished.returncode == 2
    assert "unpacks to more than 256 MiB" in finished.stderr

    # Sizes that are declared falsely are not exceeded either.
    content = bytearray(path.read_bytes())
    size = content.rindex(b"PK\x01\x02") + 24
    content[size : size + 4] = (1000).to_bytes(4, "little")
    path.write_bytes(content)
    assert "is damaged" in dunnock("parse", path, preexec_fn=cap).stderr


ALMOST = MAX_UNPACKED_BYTES - 8 * 2**20


@slow
@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("spare.bin", lambda: bytes(ALMOST), ""),
        ("nlu/model.json", lambda: b" " * ALMOST, "32 MiB"),
        ("nlu/model.json", lambda: b"[" + b"{}," * 10**7 + b"{}]", "2,000,000 values"),
        ("nlu/model.json", lambda: b"[" + b"{}," * (MAX_JSON_VALUES - 9) + b"{}]", "damaged"),
        ("nlu/features.npy", lambda: np.full(ALMOST, ord("\n"), np.uint8), "1,000,000 names"),
        ("nlu/rarity.npy", lambda: np.ones(ALMOST // 2, np.float16), "shape"),
        ("nlu/diet.tflite", lambda: bytes(ALMOST), "cannot load"),
    ],
    ids=range(7),
)
def test_a_bundle_just_under_the_limit(dunnock, home, tmp_path, name, make, cause):
    home.changed({name: make()}, "int8").write(tmp_path / "large.bundle")
    finished = dunnock("parse", tmp_path / "large.bundle", stdin="lights on", preexec_fn=cap)
    assert finished.returncode == (2 if cause else 0), finished.stderr
    assert cause in finished.stderr
