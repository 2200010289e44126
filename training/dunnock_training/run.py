"""What every part of one training shares."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Run:
    """The options of one training."""

    seed: int = 0
    show_progress: bool = False

    def progress(self, steps: Iterable[T], name: str, total: int) -> Iterable[T]:
        """Pass `steps` through, with a progress bar on standard error."""
        return tqdm(
            steps, name, total, disable=not self.show_progress, unit="step", mininterval=0.5
        )

    def report(self, note: str) -> None:
        """Tell the user something about the result."""
        if self.show_progress:
            tqdm.write(note, file=sys.stderr)
