"""Dunnock and all that it needs, as wheels for another machine.

pip can choose wheels for another platform, but it would follow their requirements by this
machine's markers, and uv knows no 32-bit ARM. So pip fetches, and requirements are followed here.
"""

import os
import shutil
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

from dunnock.device.pack.target import Target
from dunnock.device.tools import PackError, run_tool

_SOURCE_FOLDERS = ("runtime", "training", "models", "firmware_configs")
_SOURCE_FILES = ("setup.cfg", "pyproject.toml", "README.md")
_WHEEL_METADATA = ("METADATA", "WHEEL", "RECORD", "entry_points.txt", "top_level.txt")
_SOURCE_ONLY = {"docopt", "srt"}
"""Pure Python, but published without wheels. They are built here, so the board builds nothing."""


def gather_wheels(
    target: Target, folder: Path, extras: Iterable[str] = (), others: Iterable[str] = ()
) -> list[Path]:
    """Fill a new folder with Dunnock's wheel and all that it and `others` need on the target.

    Each of `others` is a requirement or a wheel's path. Raises PackError if a wheel is lacking.
    """
    folder.mkdir(parents=True)
    _add_own_wheel(folder)
    known = wheel_metadata(_wheels_in(folder)["dunnock"]).metadata.get_all("Provides-Extra") or []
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
        # Drop the versions that a new limit rules out and, at the end, what only those needed.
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
        if names:
            _pip(
                [*command, *(f"{name}{wanted[name]}" for name in sorted(names))],
                f"Cannot get wheels for {target}, Python {target.python}.",
                "Check the network. If a package has no wheel, build one and give it to --require.",
            )


def _pip(arguments: list[str], failure: str, advice: str) -> None:
    run_tool(
        *(sys.executable, "-m", "pip", *arguments, "--no-deps", "--quiet"),
        explain=lambda log: f"{failure} pip says: {''.join(log.splitlines()[-1:])}\n{advice}",
        # With a fixed date, packing twice gives the same wheels, and a board installs them once.
        env=os.environ | {"SOURCE_DATE_EPOCH": "315532800"},
    )


def _requirement(text: str, target: Target, folder: Path) -> Requirement:
    """What `--require` gave. A wheel file is checked against the target, and copied in."""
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


def _add_own_wheel(folder: Path) -> None:
    """The Dunnock that is running, with no network. The same files give the same bytes."""
    place = Path(__file__).parents[3]  # a checkout's `runtime`, or a site-packages
    installed = next(iter(metadata.distributions(name="dunnock", path=[str(place)])), None)
    if place.name == "runtime" and place.with_name("setup.cfg").is_file():
        _build_checkout(place.parent, folder)
    elif installed and installed.files:
        _zip_installed(installed, folder)
    else:
        raise PackError("This Dunnock is neither a checkout nor installed by pip. Pack from one.")


def _build_checkout(checkout: Path, folder: Path) -> None:
    # From a copy: setuptools leaves a build folder, and packs what earlier builds left in it.
    with tempfile.TemporaryDirectory() as copy:
        strays = shutil.ignore_patterns(".*", "__pycache__")
        for name in _SOURCE_FOLDERS:
            shutil.copytree(checkout / name, Path(copy, name), ignore=strays)
        for name in _SOURCE_FILES:
            shutil.copy(checkout / name, copy)
        _pip(
            ["wheel", "--no-index", "--no-build-isolation", "--wheel-dir", str(folder), copy],
            f"Cannot build Dunnock's wheel from {checkout}.",
            "In that folder, run: pip install --editable '.[pack]'",
        )


def _zip_installed(own: metadata.Distribution, folder: Path) -> None:
    """An installed copy has no sources to build. It is its wheel unpacked, plus what pip added."""
    files = [
        file
        for file in sorted(own.files or ())
        if file.parts[0].startswith("dunnock")
        and file.suffix != ".pyc"
        and (file.parent.suffix != ".dist-info" or file.name in _WHEEL_METADATA)
    ]
    record = "".join(
        f'"{file}",{file.hash.mode}={file.hash.value},{file.size}\n' if file.hash else f"{file},,\n"
        for file in files
    )
    with zipfile.ZipFile(folder / f"dunnock-{own.version}-py3-none-any.whl", "w") as wheel:
        for file in files:
            content = record if file.name == "RECORD" else file.read_binary()
            wheel.writestr(zipfile.ZipInfo(str(file)), content, zipfile.ZIP_DEFLATED)
