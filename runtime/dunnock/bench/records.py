"""The results of a benchmark. They are saved as JSON, and read back for a report."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dunnock.device.board import Board, Throttling

REFERENCE_MODE = "float32"


@dataclass(frozen=True, slots=True)
class Latency:
    """The time that one stage takes, in milliseconds."""

    p50: float
    p90: float
    p95: float
    p99: float
    samples: int

    @classmethod
    def of(cls, seconds: Sequence[float]) -> "Latency":
        p50, p90, p95, p99 = (1000 * np.percentile(seconds, [50, 90, 95, 99])).tolist()
        return cls(p50, p90, p95, p99, len(seconds))


@dataclass(frozen=True, slots=True)
class Fractions:
    """A figure for each thing that the networks decide. None where it was not measured."""

    intents: float | None = None
    entities: float | None = None
    actions: float | None = None


@dataclass(frozen=True, slots=True)
class ModeResult:
    """One quantization. With a `refusal`, only its size may be known."""

    mode: str
    size_bytes: int | None = None
    refusal: str | None = None
    start_ms: float | None = None
    """From starting a process to its first parse."""
    load_ms: float | None = None
    """The part of that from opening the bundle on."""
    memory_mib: float | None = None
    latency: dict[str, Latency] = field(default_factory=dict)
    accuracy: Fractions = Fractions()
    """Intent accuracy, exact entity F1, and the share of the test stories' actions."""
    agreement: Fractions = Fractions()
    """The share of sentences and of dialogue histories that get float32's answer."""


@dataclass(frozen=True, slots=True)
class Benchmark:
    """Every mode of one training, on one machine."""

    training: tuple[str, int]
    """Its fingerprint and seed."""
    board: Board
    interpreter: str
    throttling_before: Throttling
    throttling_after: Throttling
    sentences: int
    held_out_sentences: int
    """Those among them that accuracy is of."""
    histories: int
    modes: tuple[ModeResult, ...]
    speech: Latency | None
    """Speech-to-text of a test recording. It is the same model in every mode."""
    notes: tuple[str, ...]

    @property
    def measured(self) -> list[ModeResult]:
        return [result for result in self.modes if result.refusal is None]

    @property
    def has_reference(self) -> bool:
        """Whether float32 was measured, with which the other modes are compared."""
        return any(result.mode == REFERENCE_MODE for result in self.measured)
