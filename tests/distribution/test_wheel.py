import email
import subprocess
import sys
import zipfile

import pytest
from packaging.requirements import Requirement

PLACES = {
    "runtime/dunnock": "dunnock",
    "training/dunnock_training": "dunnock_training",
    "models": "dunnock/assistants",
    "firmware_configs": "dunnock/boards",
}


def requirements(wheel, extras, machine, system="linux"):
    with zipfile.ZipFile(wheel) as archive:
        name = next(name for name in archive.namelist() if name.endswith("/METADATA"))
        listed = email.message_from_bytes(archive.read(name)).get_all("Requires-Dist")
    platform = {"platform_machine": machine, "sys_platform": system}
    return {
        f"{requirement.name}{requirement.specifier}": requirement.name
        for requirement in map(Requirement, listed)
        for extra in ("", *extras)
        if not requirement.marker or requirement.marker.evaluate({**platform, "extra": extra})
    }


def test_the_wheel_holds_every_source_file_and_nothing_else(sources, wheel):
    expected = {
        f"{package}/{path.relative_to(sources / folder)}"
        for folder, package in PLACES.items()
        for path in (sources / folder).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == expected
    assert "dunnock/assistants/home/assistant.bundle" in packed
    assert "dunnock/assistants/mall/directory.csv" in packed


@pytest.mark.parametrize(
    ("machine", "system", "interpreter"),
    [
        ("x86_64", "linux", "ai-edge-litert"),
        ("aarch64", "linux", "ai-edge-litert"),
        ("arm64", "darwin", "ai-edge-litert"),
        ("armv7l", "linux", "tflite-runtime"),
        ("armv8l", "linux", "tflite-runtime"),
    ],
)
def test_each_platform_gets_one_interpreter_and_no_tensorflow(wheel, machine, system, interpreter):
    chosen = requirements(wheel, ["voice"], machine, system)
    runners = {"ai-edge-litert", "tflite-runtime", "tensorflow", "tensorflow-cpu"}
    assert runners & set(chosen.values()) == {interpreter}
    assert ("numpy<2" in chosen) == (interpreter == "tflite-runtime")
    assert ("onnxruntime" in chosen.values()) == (interpreter == "ai-edge-litert")
    assert "vosk" in chosen.values()


@pytest.mark.release
@pytest.mark.parametrize(
    ("platform", "python"),
    [
        ("aarch64-manylinux_2_36", "3.11"),
        ("aarch64-manylinux_2_40", "3.13"),
        ("x86_64-manylinux_2_36", "3.12"),
        ("x86_64-manylinux_2_36", "3.13"),
        ("aarch64-apple-darwin", "3.13"),
    ],
)
def test_every_extra_resolves_to_wheels(wheel, platform, python, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "15.0")
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--python", sys.executable]
    command += ["--python-platform", platform, "--python-version", python]
    # These two are pure Python and published only as source.
    command += ["--only-binary", ":all:", "--no-binary", "srt,docopt"]
    wanted = f"dunnock[voice,piper,train] @ {wheel.as_uri()}"
    finished = subprocess.run(command, input=wanted, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    assert "ai-edge-litert==" in finished.stdout
