"""The bundles that a benchmark measures."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dunnock.bundle.archive import Bundle
from dunnock.bundle.modes import QUANTIZATIONS
from dunnock.errors import BundleError, DunnockError


class ModeBundle(NamedTuple):
    """A mode with its bundle, or with the reason why it cannot be measured."""

    mode: str
    path: Path | None
    refusal: str | None = None


def in_folder(folder: Path, modes: Sequence[str]) -> list[ModeBundle]:
    """The bundles of these modes, and the damaged ones, in a folder that `--export` wrote."""
    if not (paths := [path for path in sorted(folder.glob("*.bundle")) if path.name[0] != "."]):
        raise DunnockError(
            f"There are no .bundle files in {folder}. "
            "Where the assistant was trained, run: dunnock bench ASSISTANT --export DIR"
        )
    found = of_files(paths)
    if not (chosen := [c for c in found if c.mode in modes or c.mode not in QUANTIZATIONS]):
        raise DunnockError(f"The folder has only these modes: {', '.join(c.mode for c in found)}.")
    return chosen


def of_files(paths: Sequence[Path]) -> list[ModeBundle]:
    """Most precise first. Only bundles of the first one's training can be compared with it."""
    opened, damaged = [], []
    for path in paths:
        try:
            opened.append((Bundle.open(path).manifest, path))
        except BundleError as error:
            damaged.append(ModeBundle(path.stem, None, str(error)))
    opened.sort(key=lambda pair: _rank(pair[0].quantization))
    candidates: list[ModeBundle] = []
    for manifest, path in opened:
        (first, first_path), mode, refusal = opened[0], manifest.quantization, None
        if manifest.training != first.training:
            refusal = f"{path} comes from another training than {first_path}."
        elif any(other.mode == mode and not other.refusal for other in candidates):
            refusal = f"{path} is a second bundle of this mode."
        candidates.append(ModeBundle(mode, path, refusal))
    return sorted(candidates + damaged, key=lambda candidate: _rank(candidate.mode))


def _rank(mode: str) -> int:
    return QUANTIZATIONS.index(mode) if mode in QUANTIZATIONS else len(QUANTIZATIONS)
