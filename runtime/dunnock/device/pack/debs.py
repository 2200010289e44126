"""Debian packages for another machine, as a small repository that its apt can read offline."""

import hashlib
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from dunnock.device.pack.target import Target
from dunnock.device.tools import PackError, run_tool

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

    def explain(log: str) -> str:
        errors = [line for line in log.splitlines() if line.startswith(("E:", "W:"))]
        return "\n".join([f"Cannot get Debian's packages for {target}:", *(errors[:6] or [log])])

    run_tool(*command, explain=explain)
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
    """Change a package's dependencies on an exact version into ones on that or a later version.

    The 32-bit Raspberry Pi OS rebuilds Debian, and adds a suffix such as "+rpi1" to some versions.
    Its gcc-12-base would never satisfy a libgfortran5 that depends on exactly Debian's.
    """
    if b"(= " not in run_tool("dpkg-deb", "--field", deb, "Depends"):
        return
    with tempfile.TemporaryDirectory() as scratch:
        run_tool("dpkg-deb", "--raw-extract", deb, tree := Path(scratch, "tree"))
        control = tree / "DEBIAN/control"
        control.write_bytes(
            _DEPENDS.sub(lambda line: line[0].replace(b"(= ", b"(>= "), control.read_bytes())
        )
        run_tool("dpkg-deb", "--root-owner-group", "-Zxz", "-z1", "--build", tree, deb)


def _index_entry(deb: Path) -> bytes:
    control = run_tool("dpkg-deb", "--field", deb)
    content = deb.read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    return control + f"Filename: ./{deb.name}\nSize: {len(content)}\nSHA256: {digest}\n".encode()
