"""Debian packages for another machine, as a small repository that its apt can read offline."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from dunnock.device.target import PackError, Target

_DEPENDS = re.compile(rb"^Depends:.*", re.MULTILINE)


def require_mmdebstrap() -> None:
    if not shutil.which("mmdebstrap"):
        raise PackError(
            "Packing Debian's packages needs mmdebstrap. Run: sudo apt install mmdebstrap "
            "debian-archive-keyring\nOr pass --no-debs, if the board has them or can fetch them."
        )


def gather_debs(
    target: Target, packages: Iterable[str], folder: Path, sources: Path | None = None
) -> list[Path]:
    """Fill a new folder with the packages, all that they depend on, and an index.

    Nobody knows here what the board has already, so its apt chooses among them.
    `sources` is an apt sources file to use in place of Debian's archive.
    """
    require_mmdebstrap()
    folder.mkdir(parents=True)
    # The extract variant runs nothing that it fetches, so it needs neither root nor an emulator.
    command = ["mmdebstrap", "--variant=extract", "--skip=check/qemu", "--format=null"]
    # Left to choose, it would want user namespaces, which some systems deny to ordinary users.
    command += ["--mode=chrootless"] if os.geteuid() else []
    command += [f"--arch={target.architecture}", f"--include={','.join(packages)}"]
    command += [f"--extract-hook=sync-out /var/cache/apt/archives {shlex.quote(str(folder))}"]
    command += [target.release, "-", *([str(sources.resolve(strict=True))] if sources else [])]
    finished = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if finished.returncode:
        errors = [line for line in finished.stderr.splitlines() if line.startswith(("E:", "W:"))]
        cause = "\n".join(errors[:6]) or finished.stderr.strip()
        raise PackError(f"Cannot get Debian's packages for {target}:\n{cause}")
    shutil.rmtree(folder / "partial", ignore_errors=True)
    (folder / "lock").unlink(missing_ok=True)
    # apt writes a version's colon as %3a, which it would take for an escape in an index.
    debs = sorted(d.rename(d.with_name(d.name.replace("%3a", "."))) for d in folder.glob("*.deb"))
    make_repository(target, debs, folder)
    return debs


def make_repository(target: Target, debs: Sequence[Path], folder: Path) -> None:
    """Suit the packages in a folder to the board's system, and write their index."""
    for deb in debs if target.architecture == "armhf" else ():
        _accept_later_versions(deb)
    (folder / "Packages").write_bytes(b"\n".join(map(_index_entry, debs)))


def _accept_later_versions(deb: Path) -> None:
    """The 32-bit Raspberry Pi OS rebuilds Debian, and adds such as "+rpi1" to some versions.

    Its gcc-12-base would never do for a libgfortran5 that depends on exactly Debian's.
    """
    if "(= " not in _dpkg_deb("--field", deb, "Depends").decode():
        return
    with tempfile.TemporaryDirectory() as scratch:
        _dpkg_deb("--raw-extract", deb, tree := Path(scratch, "tree"))
        control = tree / "DEBIAN/control"
        control.write_bytes(
            _DEPENDS.sub(lambda line: line[0].replace(b"(= ", b"(>= "), control.read_bytes())
        )
        _dpkg_deb("--root-owner-group", "-Zxz", "-z1", "--build", tree, deb)


def _dpkg_deb(*arguments: str | Path) -> bytes:
    return subprocess.run(["dpkg-deb", *arguments], capture_output=True, check=True).stdout


def _index_entry(deb: Path) -> bytes:
    control = _dpkg_deb("--field", deb)
    content = deb.read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    return control + f"Filename: ./{deb.name}\nSize: {len(content)}\nSHA256: {digest}\n".encode()
