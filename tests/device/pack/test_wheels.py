"""Wheels for another machine: from a small local index, and for every profile from the real one."""

import configparser
import csv
import os
import struct
import subprocess
import sys
import zipfile

import pytest
from packaging.requirements import Requirement

from dunnock.device.pack.target import Target
from dunnock.device.pack.wheels import gather_wheels
from dunnock.device.tools import PackError
from dunnock.profile import DEBIAN_RELEASES, load_profile, shipped_profiles

PI3 = Target("armhf", "bookworm")
TARGETS = {
    Target(profile.architecture, release)
    for profile in map(load_profile, shipped_profiles())
    for release in (["bookworm"] if profile.architecture == "armhf" else DEBIAN_RELEASES)
}
PI5_PAGE = 16_384


@pytest.fixture
def publish(tmp_path, monkeypatch, checkout):
    """Adds an empty wheel to a folder that is pip's only index. Dunnock's needs are there."""
    (index := tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(index))

    def publish(name, version, *requires, tag="py3-none-any"):
        stem = f"{name.replace('-', '_')}-{version}"
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        lines += [f"Requires-Dist: {requirement}" for requirement in requires]
        with zipfile.ZipFile(path := index / f"{stem}-{tag}.whl", "w") as wheel:
            wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(lines))
            wheel.writestr(f"{stem}.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}")
        return str(path)

    settings = configparser.ConfigParser()
    settings.read(checkout / "setup.cfg")
    for need in map(Requirement, settings["options"]["install_requires"].strip().splitlines()):
        least = [limit.version for limit in need.specifier if limit.operator in (">=", "==")]
        publish(need.name, least[0] if least else "1")
    publish("dunnock", "99")  # a stranger's
    return publish


def test_requirements_are_followed_as_the_board_would_see_them(publish, tmp_path):
    on_arm, on_x86 = 'gpio; platform_machine == "armv7l"', 'absent; platform_machine == "x86_64"'
    publish("robot", "1", on_arm, on_x86, "dunnock", "numpy", 'lidar; extra == "full"')
    publish("gpio", "1", "motor<2", tag="cp311-cp311-manylinux_2_31_armv7l")
    publish("gpio", "2", tag="cp311-cp311-manylinux_2_39_armv7l")
    publish("motor", "1")
    publish("motor", "2", "lidar")
    publish("lidar", "1")
    wheels = gather_wheels(PI3, tmp_path / "wheels", others=["robot", "motor"])
    versions = dict(wheel.name.split("-")[:2] for wheel in wheels)
    assert (versions["gpio"], versions["motor"], versions["tflite_runtime"]) == ("1", "1", "2.14.0")
    assert versions["dunnock"] != "99"
    assert not versions.keys() & {"lidar", "numpy", "ai_edge_litert"}
    assert wheels == sorted((tmp_path / "wheels").iterdir())


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("dunnock>=99", "gets dunnock 0"),
        ("numpy>=2", "gets numpy 1.24.2"),
        ("--index-url=elsewhere", "neither a requirement"),
        ("x86", "Cannot get wheels for bookworm on armhf"),
        ("x86.whl", "is not built for bookworm on armhf"),
    ],
)
def test_what_cannot_be_had_is_named(wanted, message, publish, tmp_path):
    file = publish("x86", "1", tag="cp311-cp311-manylinux2014_x86_64")
    with pytest.raises(PackError, match=message):
        gather_wheels(PI3, tmp_path / "wheels", others=[file if wanted == "x86.whl" else wanted])


def test_an_installed_copy_packs_the_same_dunnock_as_its_checkout(publish, tmp_path):
    def own(folder):
        return next((tmp_path / folder).glob("dunnock-*.whl"))

    def contents(folder):
        with zipfile.ZipFile(own(folder)) as wheel:
            files = {name: wheel.read(name) for name in wheel.namelist()}
        record = next(name for name in files if name.endswith("/RECORD"))
        return files | {record: sorted(csv.reader(files[record].decode().splitlines()))}

    def install(folder, site):
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", own(folder)]
        subprocess.run([*pip, "--target", tmp_path / site], check=True)

    for folder in ("built", "built again"):
        gather_wheels(PI3, tmp_path / folder)
    assert own("built").read_bytes() == own("built again").read_bytes()

    install("built", "site")
    program = (
        "import pathlib; from dunnock.device.pack import wheels, target\n"
        "assert wheels.__file__.startswith(str(pathlib.Path('site').absolute()))\n"
        "wheels.gather_wheels(target.Target('armhf', 'bookworm'), pathlib.Path('zipped'))"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=environment, check=True)
    assert contents("zipped") == contents("built")
    install("zipped", "board")


def segment_alignments(wheel):
    """Of each loaded segment of the wheel's 64-bit ARM libraries."""
    with zipfile.ZipFile(wheel) as archive:
        for name in (name for name in archive.namelist() if ".so" in name):
            if (elf := archive.read(name))[:5] == b"\x7fELF\x02":
                (table,), (size, count) = (
                    struct.unpack("<Q", elf[32:40]),
                    struct.unpack("<HH", elf[54:58]),
                )
                for entry in range(table, table + size * count, size):
                    kind, _, offset, address = struct.unpack_from("<IIQQ", elf, entry)
                    if kind == 1:
                        yield name, (address - offset) % PI5_PAGE


@pytest.mark.release
@pytest.mark.parametrize("target", sorted(TARGETS, key=str), ids=str)
def test_every_profile_installs_with_no_compiler(target, tmp_path):
    extras = ["voice", "serve", "home-assistant"] + ["piper"] * (target.architecture != "armhf")
    wheels = gather_wheels(target, tmp_path / "wheels", extras)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    pip += ["--no-compile", "--target", tmp_path / "site", "--python-version", target.python]
    pip += ["--ignore-requires-python"]  # an older pip would hold it against the running Python
    subprocess.run([*pip, *(f"--platform={t}" for t in target.platform_tags), *wheels], check=True)
    interpreter = "tflite_runtime" if target.architecture == "armhf" else "ai_edge_litert"
    assert (tmp_path / "site" / interpreter).is_dir()
    if target.architecture == "armhf":
        return
    # A second opinion on whether the set is whole, from a resolver that knows these platforms.
    machine, glibc = target.markers["platform_machine"], target.platform_tags[0].split("_")[2]
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--python", sys.executable]
    command += ["--no-index", "--find-links", tmp_path / "wheels", "--no-build", "--no-config"]
    command += ["--python-version", target.python]
    command += ["--python-platform", f"{machine}-manylinux_2_{min(int(glibc), 40)}"]
    pins = subprocess.check_output(command, input=f"dunnock[{','.join(extras)}]", text=True)
    assert pins.count("==") == len(wheels)
    if target.architecture == "arm64":
        # A Pi 5's kernel has 16 KiB pages, and refuses a library that is laid out for smaller ones.
        segments = [segment for wheel in wheels for segment in segment_alignments(wheel)]
        assert segments and [name for name, misfit in segments if misfit] == []
