"""Dunnock and all that it needs, as wheels for another machine.

pip can choose wheels for another platform, but it would follow their requirements by this
machine's markers, and uv knows no 32-bit ARM. So pip fetches, and requirements are followed here.
"""

import base64
import csv
import hashlib
import importlib
import io
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.tags import compatible_tags, cpython_tags
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from dunnock.bundle.modes import CHECKPOINT_SUFFIX
from dunnock.device.target import PackError, Target

_PACKAGES = ("dunnock", "dunnock.assistants", "dunnock.boards", "dunnock_training")
_SOURCE_ONLY = {"docopt", "srt"}
"""Pure Python, but published without wheels. They are built here, so the board builds nothing."""
_WRITE_METADATA = (
    "import sys, setuptools.build_meta as b; b.prepare_metadata_for_build_wheel(sys.argv[1])"
)


def gather_wheels(
    target: Target, folder: Path, extras: Iterable[str] = (), others: Iterable[str] = ()
) -> list[Path]:
    """Fill a new folder with Dunnock's wheel and all that it and `others` need on the target.

    Each of `others` is a requirement or a wheel's path. Raises PackError if a wheel is lacking.
    """
    folder.mkdir(parents=True)
    own = _write_own_wheel(folder)
    known = wheel_metadata(own).metadata.get_all("Provides-Extra") or []
    if unknown := sorted(set(extras) - set(known)):
        raise PackError(f"There is no extra '{unknown[0]}'. The extras are {', '.join(known)}.")
    roots = [Requirement(f"dunnock[{','.join(extras)}]")]
    roots += [_requirement(text, target, folder) for text in others]
    roots = [root for root in roots if not root.marker or root.marker.evaluate(target.markers)]
    given = set(_wheels_in(folder))
    limits: dict[str, SpecifierSet] = defaultdict(SpecifierSet)
    while True:
        wheels = _wheels_in(folder)
        needed, lacking = set(), set()
        for requirement in _reachable(roots, wheels, target):
            name = canonicalize_name(requirement.name)
            needed.add(name)
            limits[name] &= requirement.specifier
            fixed = target.system_distributions.get(name)
            version = parse_wheel_filename(wheels[name].name)[1] if name in wheels else fixed
            if version and limits[name].contains(version, prereleases=True):
                continue
            # A package index may hold a stranger's "dunnock", so what was given is never fetched.
            if fixed or name in given:
                raise PackError(f"{requirement} is required, but {target} gets {name} {version}.")
            lacking.add(name)
        for unwanted in wheels.keys() & lacking if lacking else wheels.keys() - needed:
            wheels.pop(unwanted).unlink()
        if not lacking:
            return sorted(wheels.values())
        _fetch({name: limits[name] for name in sorted(lacking)}, target, folder)
        if absent := lacking - _wheels_in(folder).keys():
            raise PackError(f"pip fetched no wheel of {', '.join(sorted(absent))}.")


def _reachable(
    roots: list[Requirement], wheels: dict[str, Path], target: Target
) -> Iterator[Requirement]:
    """The roots, and what they need on the target as far as the wheels at hand tell."""
    waiting, seen = list(roots), set()
    while waiting:
        yield (requirement := waiting.pop())
        name = canonicalize_name(requirement.name)
        for extra in ("", *requirement.extras):
            if name in wheels and (name, extra) not in seen:
                seen.add((name, extra))
                for need in map(Requirement, wheel_metadata(wheels[name]).requires or ()):
                    if not need.marker or need.marker.evaluate(target.markers | {"extra": extra}):
                        waiting.append(need)


def _fetch(wanted: dict[str, SpecifierSet], target: Target, folder: Path) -> None:
    download = ["download", "--dest", str(folder), "--only-binary", ":all:"]
    download += ["--implementation", "cp", "--python-version", target.python]
    download += [f"--platform={tag}" for tag in target.platform_tags]
    for command, names in (
        (download, wanted.keys() - _SOURCE_ONLY),
        (["wheel", "--wheel-dir", str(folder)], wanted.keys() & _SOURCE_ONLY),
    ):
        if not names:
            continue
        pip = [sys.executable, "-m", "pip", *command, "--no-deps", "--quiet"]
        pip += [f"{name}{wanted[name]}" for name in sorted(names)]
        # With a fixed date, packing twice gives the same wheels, and a board installs them once.
        dated = os.environ | {"SOURCE_DATE_EPOCH": "315532800"}
        finished = subprocess.run(pip, env=dated, capture_output=True, text=True, errors="replace")
        if finished.returncode:
            cause = _last_line(finished.stderr)
            raise PackError(
                f"Cannot get wheels for {target}, Python {target.python}. pip says: {cause}\n"
                "Check the network. If a package has no wheel, build one and give it to --require."
            )


def _requirement(text: str, target: Target, folder: Path) -> Requirement:
    try:
        if not text.endswith(".whl"):
            if (requirement := Requirement(text)).url:
                raise InvalidRequirement(text)
            return requirement
        name, _, _, tags = parse_wheel_filename(Path(text).name)
        wheel_metadata(Path(text))
    except (InvalidRequirement, InvalidWheelFilename, zipfile.BadZipFile, StopIteration) as error:
        raise PackError(
            f"'{text}' is neither a requirement, such as 'pyserial>=3', nor a wheel file."
        ) from error
    python = tuple(map(int, target.python.split(".")))
    abi = f"cp{python[0]}{python[1]}"
    usable = {*cpython_tags(python, [abi], target.platform_tags)}
    if not tags & usable.union(compatible_tags(python, abi, target.platform_tags)):
        raise PackError(f"{text} is not built for {target}, Python {target.python}.")
    if name in _wheels_in(folder):
        raise PackError(f"{text} would be the pack's second wheel of {name}.")
    shutil.copyfile(text, folder / Path(text).name)
    return Requirement(name)


def _wheels_in(folder: Path) -> dict[str, Path]:
    return {parse_wheel_filename(path.name)[0]: path for path in folder.glob("*.whl")}


def wheel_metadata(wheel: Path) -> metadata.Distribution:
    top = zipfile.Path(wheel).iterdir()
    return metadata.PathDistribution(next(p for p in top if p.name.endswith(".dist-info")))


def _write_own_wheel(folder: Path) -> Path:
    """The Dunnock that is running, however it was installed. The same files give the same bytes."""
    with tempfile.TemporaryDirectory() as scratch:
        own = _own_distribution(scratch)
        name = f"dunnock-{own.version}"
        texts = {part: own.read_text(part) or "" for part in ("METADATA", "entry_points.txt")}
    texts["WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    info, wheel = f"{name}.dist-info", folder / f"{name}-py3-none-any.whl"
    files = {}
    for package in _PACKAGES:
        source = Path(importlib.import_module(package).__path__[0])
        for path in sorted(source.rglob("*")):
            parts = path.relative_to(source).parts
            is_stray = any(part.startswith((".", "__pycache__")) for part in parts)
            if path.is_file() and not is_stray and path.suffix != CHECKPOINT_SUFFIX:
                files["/".join([*package.split("."), *parts])] = path.read_bytes()
    files |= {f"{info}/{name}": text.encode() for name, text in texts.items()}
    record = io.StringIO()
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        csv.writer(record).writerow([name, f"sha256={digest}", len(content)])
    files[f"{info}/RECORD"] = f"{record.getvalue()}{info}/RECORD,,\r\n".encode()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return wheel


def _own_distribution(scratch: str) -> metadata.Distribution:
    checkout = Path(__file__).parents[4]
    if Path(__file__).parents[3].name != "runtime" or not (checkout / "setup.cfg").is_file():
        return metadata.distribution("dunnock")
    # An editable install remembers the requirements of the day on which it was made.
    setup = [sys.executable, "-c", _WRITE_METADATA, scratch]
    finished = subprocess.run(setup, cwd=checkout, capture_output=True, text=True, errors="replace")
    if finished.returncode:
        raise PackError(f"setuptools cannot read {checkout}: {_last_line(finished.stderr)}")
    return metadata.Distribution.at(next(Path(scratch).glob("*.dist-info")))


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
