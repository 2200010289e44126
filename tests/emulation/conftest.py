"""Raspberry Pis without a board: Debian's ARM packages and a pack's wheels, run by qemu-user."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from dunnock.device.pack.debs import gather_debs
from dunnock.device.pack.target import Target
from dunnock.device.pack.wheels import gather_wheels

_ARMV8 = "fp asimd evtstrm crc32 cpuid"
_ARMV7 = "half thumb fastmult vfp edsp neon vfpv3 tls vfpv4 idiva idivt vfpd32 lpae evtstrm"
# None of these cores has ARMv8.2's instructions, so qemu stops a wheel that needs them.
# name: system, emulator, core, and the core's part number, architecture and features
BOARDS = {
    "a53": (Target("arm64", "bookworm"), "aarch64", "cortex-a53", "0xd03", 8, _ARMV8),
    "a72": (Target("arm64", "bookworm"), "aarch64", "cortex-a72", "0xd08", 8, _ARMV8),
    "a53-trixie": (Target("arm64", "trixie"), "aarch64", "cortex-a53", "0xd03", 8, _ARMV8),
    "armv7": (Target("armhf", "bookworm"), "arm", "cortex-a7", "0xc07", 7, _ARMV7),
}


@dataclass
class Board:
    target: Target
    root: Path
    emulator: list[str]

    def python(self, *arguments, stdin=""):
        # The host's variables would choose x86 kernels in OpenBLAS, or the host's own packages.
        kept = ("HOME", "XDG_CACHE_HOME", "DUNNOCK_MODELS")
        environment = {name: os.environ[name] for name in kept if name in os.environ}
        environment |= {"PATH": f"{self.root}/programs:{os.defpath}", "PYTHONNOUSERSITE": "1"}
        environment |= {"PYTHONPATH": f"{self.root}/site", "OPENBLAS_NUM_THREADS": "1"}
        environment |= {"TZ": "Europe/Berlin"}
        python = self.root / f"usr/bin/python{self.target.python}"
        return subprocess.run(
            [*self.emulator, python, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=environment,
            cwd=self.root,
            timeout=1800,
        )

    def dunnock(self, *arguments, stdin=""):
        return self.python("-m", "dunnock", *arguments, stdin=stdin)


def build_root(target, root, voice):
    extras = ["voice"] if target.architecture == "armhf" else ["voice", "piper"]
    wheels = gather_wheels(target, root / "wheels", extras if voice else [], ["pip"])
    for deb in gather_debs(target, target.debian_packages(voice=voice), root / "debs"):
        subprocess.run(["dpkg-deb", "--extract", deb, root], check=True)
    if not (root / "lib").exists():
        (root / "lib").symlink_to("usr/lib")
    # Installing the packages would make these links.
    for library in (*root.glob("usr/lib/*/blas/*.so.3"), *root.glob("usr/lib/*/lapack/*.so.3")):
        (library.parent.parent / library.name).symlink_to(library)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    pip += ["--no-compile", "--target", root / "site", "--python-version", target.python]
    pip.append("--ignore-requires-python")  # which pip install checks against this interpreter
    subprocess.run([*pip, *(f"--platform={t}" for t in target.platform_tags), *wheels], check=True)


def start_board(name, root):
    target, machine, core, part, architecture, features = BOARDS[name]
    # LiteRT and onnxruntime choose their kernels by this file, and crash on the host's.
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text(
        "".join(
            f"processor\t: {number}\nFeatures\t: {features}\nCPU implementer\t: 0x41\n"
            f"CPU architecture: {architecture}\nCPU variant\t: 0x0\nCPU part\t: {part}\n"
            "CPU revision\t: 3\n\n"
            for number in range(os.cpu_count())
        )
    )
    emulator = [f"qemu-{machine}-static", "-cpu", core, "-L", str(root)]
    # qemu does not redirect statx, by which 32-bit programs decide that a file is absent.
    if folders := list(root.glob("lib/arm-linux-gnueabihf")):
        folders += [root / "usr/lib/arm-linux-gnueabihf" / name for name in ("", "pulseaudio")]
        emulator += ["-E", f"LD_LIBRARY_PATH={':'.join(map(str, folders))}"]
        emulator += ["-E", f"ESPEAK_DATA_PATH={folders[1]}"]
    (root / "programs").mkdir(exist_ok=True)
    espeak = root / "programs/espeak-ng"
    espeak.write_text(
        f'#!/bin/sh\nexec {shlex.join([*emulator, f"{root}/usr/bin/espeak-ng"])} "$@"'
    )
    espeak.chmod(0o755)
    return Board(target, root, emulator)


@pytest.fixture(scope="session")
def board(tmp_path_factory, require_program):
    """Gives one of BOARDS, with the plain install or the `voice` extra."""
    for program in ("mmdebstrap", "qemu-aarch64-static", "qemu-arm-static"):
        require_program(program)

    @cache
    def root(target, voice):
        folder = tmp_path_factory.mktemp(f"{target.architecture}-{target.release}")
        build_root(target, folder, voice)
        return folder

    return lambda name, voice=True: start_board(name, root(BOARDS[name][0], voice))
