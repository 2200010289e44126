"""What machine this is, and whether it is being slowed by heat or a weak power supply."""

import os
import platform
import re
import resource
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path("/")
# `vcgencmd get_throttled` sets bits 0 to 3 while these hold, and 16 to 19 if they did since boot.
_CONDITIONS = ("undervoltage", "frequency capped", "throttled", "soft temperature limit")
_SINCE_BOOT = 16


@dataclass(frozen=True, slots=True)
class Board:
    """The machine, and the software that a timing depends on."""

    model: str
    """Such as `Raspberry Pi 4 Model B Rev 1.4`; without a device tree, the processor's name."""
    architecture: str
    bits: int
    """Of this Python. A 32-bit Raspberry Pi OS often has a 64-bit kernel."""
    cores: int
    memory_mib: int
    system: str
    python: str

    def __str__(self) -> str:
        return (
            f"{self.model}, {self.architecture} ({self.bits}-bit), {self.cores} cores, "
            f"{self.memory_mib:,} MiB, {self.system}, Python {self.python}"
        )


@dataclass(frozen=True, slots=True)
class Throttling:
    """The board's state at one moment. None means that the machine does not tell."""

    flags: int | None
    """The bits of `vcgencmd get_throttled`."""
    now: tuple[str, ...] | None
    since_boot: tuple[str, ...] | None
    celsius: float | None
    megahertz: int | None
    governor: str | None
    load: float
    """Processes that wanted a core, averaged over the last minute."""

    def __str__(self) -> str:
        if self.now:
            parts = [" and ".join(self.now)]
        else:
            parts = ["throttling not reported" if self.flags is None else "not throttled"]
        if earlier := [name for name in self.since_boot or () if name not in (self.now or ())]:
            parts.append(f"{' and '.join(earlier)} earlier")
        parts += [] if self.celsius is None else [f"{self.celsius:.0f} °C"]
        parts += [] if self.megahertz is None else [f"{self.megahertz} MHz"]
        return ", ".join([*parts, f"load {self.load:.1f}"])


def describe_board(root: Path = ROOT) -> Board:
    """This machine. `root` is the folder that holds `proc` and `sys`."""
    processor = re.search(r"^model name\s*: (.+)", read_text(root / "proc/cpuinfo"), re.MULTILINE)
    return Board(
        model=read_text(root / "proc/device-tree/model")
        or (processor[1] if processor else platform.processor() or "unknown"),
        architecture=platform.machine(),
        bits=8 * struct.calcsize("P"),
        cores=os.cpu_count() or 1,
        memory_mib=os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") >> 20,
        system=f"{platform.system()} {platform.release()}",
        python=platform.python_version(),
    )


def read_throttling(root: Path = ROOT) -> Throttling:
    """The state now. The firmware's flags need `vcgencmd` and membership of the group `video`."""
    flags = _firmware_flags()
    now = since_boot = None
    if flags is not None:
        now, since_boot = _conditions(flags), _conditions(flags >> _SINCE_BOOT)
    elif _has_voltage_alarm(root):
        now = _conditions(1)
    frequency = root / "sys/devices/system/cpu/cpu0/cpufreq"
    return Throttling(
        flags,
        now,
        since_boot,
        celsius=_thousandths(root / "sys/class/thermal/thermal_zone0/temp"),
        megahertz=round(_thousandths(frequency / "scaling_cur_freq") or 0) or None,
        governor=read_text(frequency / "scaling_governor") or None,
        load=os.getloadavg()[0],
    )


def peak_memory_mib() -> float:
    """The most memory that this process has held."""
    # On Linux, getrusage would start from the peak of the process that started this one.
    if peak := re.search(r"VmHWM:\s*(\d+) kB", read_text(ROOT / "proc/self/status")):
        return int(peak[1]) / 2**10
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def _firmware_flags() -> int | None:
    try:
        answer = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.match(rb"throttled=(0x[0-9a-fA-F]+)", answer.stdout)
    return int(found[1], 16) if found else None


def _conditions(bits: int) -> tuple[str, ...]:
    return tuple(name for place, name in enumerate(_CONDITIONS) if bits >> place & 1)


def _has_voltage_alarm(root: Path) -> bool:
    """The kernel's own sensor, which any user may read, knows of undervoltage only."""
    return any(
        read_text(sensor / "name") == "rpi_volt" and read_text(sensor / "in0_lcrit_alarm") == "1"
        for sensor in root.glob("sys/class/hwmon/*")
    )


def _thousandths(path: Path) -> float | None:
    text = read_text(path)
    return int(text) / 1000 if text.removeprefix("-").isdecimal() else None


def read_text(path: Path) -> str:
    """What one of the system's small files says, or nothing if it cannot be read."""
    try:
        return path.read_text(errors="replace").strip("\0\n ")
    except OSError:
        return ""
