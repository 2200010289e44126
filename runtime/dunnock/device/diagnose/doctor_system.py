"""The doctor's checks of memory, power, storage and the service.

`root` is the folder that holds `proc`, `sys` and `etc`.
"""

import os
import pwd
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dunnock.clock import Clock
from dunnock.device import layout
from dunnock.device.board import ROOT, describe_board, read_text, read_throttling
from dunnock.device.diagnose.checks import FAILED, PASSED, SKIPPED, WARNING, Check
from dunnock.device.layout import under
from dunnock.device.unit import ask_systemd, drop_in
from dunnock.errors import DunnockError
from dunnock.profile import Profile
from dunnock.state import State

_LEAST_FREE_MIB = 20
_VOLATILE = ("tmpfs", "ramfs", "overlay")


def memory(profile: Profile, is_installed: bool, root: Path = ROOT) -> Check:
    """The memory in all, and what is available, against the profile's budget."""
    sizes = dict(re.findall(r"(\w+):\s+(\d+) kB", read_text(root / "proc/meminfo")))
    total = int(sizes["MemTotal"]) >> 10 if sizes else describe_board(root).memory_mib
    free = int(sizes["MemAvailable"]) >> 10 if "MemAvailable" in sizes else total
    budget = profile.memory_budget_mib
    message = f"{free:,} of {total:,} MiB are available, and the budget is {budget:,}"
    if total < budget:
        fix = "Use a smaller board's profile, or a board with more memory."
        return Check("memory", FAILED, f"{message}.", fix)
    # A service that runs has its memory already.
    if free < budget and not (is_installed and ask_systemd("is-active", root) == "active"):
        fix = "Stop other programs, or use a system with no desktop."
        return Check("memory", WARNING, f"{message}.", fix)
    return Check("memory", PASSED, message)


def power(root: Path = ROOT) -> Iterator[Check]:
    """Undervoltage and throttling. Only a Raspberry Pi reports them."""
    throttling = read_throttling(root)
    if throttling.now is None:
        return
    conditions = {*throttling.now, *(throttling.since_boot or ())}
    if "undervoltage" in conditions:
        fix = "Use a stronger power supply or a shorter cable, and give motors their own."
        yield Check("power", WARNING, str(throttling), fix)
    elif conditions:
        yield Check("power", WARNING, str(throttling), "Add a heat sink or a fan.")
    else:
        yield Check("power", PASSED, str(throttling))


def state(profile: Profile, is_installed: bool, root: Path = ROOT) -> Check:
    """Whether timers and lists can be kept. Nothing is written."""
    if not profile.state:
        return Check("state", SKIPPED, "With no `state`, a folder in ~/.local/state is used.")
    path = Path(profile.state).absolute()
    nearest = next(folder for folder in (path, *path.parents) if os.path.exists(folder))  # noqa: PTH110
    free = shutil.disk_usage(nearest).free >> 20
    elsewhere = "Set `state` in the profile to a folder on a writable disk."
    if not nearest.is_dir():
        return Check("state", FAILED, f"{nearest} is not a folder.", elsewhere)
    if os.statvfs(nearest).f_flag & os.ST_RDONLY:
        return Check("state", FAILED, f"{path} is on a read-only disk.", elsewhere)
    if is_installed and not _service_may_write(path, nearest):
        fix = f"Run: sudo install -d -m 700 -o {layout.USER} -g {layout.USER} {path}"
        return Check("state", FAILED, f"The service may not write in {path}.", fix)
    if not is_installed and not os.access(nearest, os.W_OK | os.X_OK):
        fix = "Change its owner, or set `state` in the profile to another folder."
        return Check("state", FAILED, f"This user may not write in {nearest}.", fix)
    if free < _LEAST_FREE_MIB:
        fix = "Free some space. For old logs: sudo journalctl --vacuum-size=20M"
        return Check("state", FAILED, f"The disk of {path} has {free} MiB free.", fix)
    if (kind := _file_system(nearest.resolve(), root)) in _VOLATILE:
        message = f"{path} is on {kind}, so timers and lists may not survive a reboot."
        return Check("state", WARNING, message, elsewhere)
    return Check("state", PASSED, f"{path}, {free:,} MiB free")


def clock() -> Check:
    """Whether the time of day can be trusted."""
    if Clock(time.time, time.monotonic, State()).is_system_right():
        return Check("clock", PASSED, time.strftime("%Y-%m-%d %H:%M %Z"))
    fix = "Connect a network, fit a real-time clock, or tell the robot the time after each boot."
    return Check("clock", WARNING, "It may have resumed at its last saved time.", fix)


def account() -> Check:
    """Whether the other checks are made with the service's rights."""
    with suppress(KeyError):
        if pwd.getpwnam(layout.USER).pw_uid == os.geteuid():
            return Check("user", PASSED, layout.USER)
    message = "The files and devices are tested with your rights, and not the service's."
    return Check("user", WARNING, message, "Run: sudo dunnock doctor")


def service(profile: Profile, root: Path = ROOT) -> Iterator[Check]:
    """Whether the unit follows the profile and runs, and whether its memory limit has effect."""
    try:
        is_current = read_text(under(root, layout.DROP_IN)) == drop_in(profile).strip()
    except DunnockError as error:
        yield Check("service", FAILED, str(error), f"Correct {layout.PROFILE}.")
        return
    activity = ask_systemd("is-active", root)
    if not is_current:
        message = "The profile's limits have changed since the unit was written."
        yield Check("service", WARNING, message, "Run: sudo dunnock install")
    elif not activity:
        yield Check("service", SKIPPED, "systemd is not running.")
    elif activity == "active":
        yield Check("service", PASSED, "active")
    else:
        fix = "Fix any failure below, or read `journalctl -u dunnock`. Then start it."
        yield Check("service", WARNING, f"It is {activity}.", fix)
    # Not /proc/cgroups: recent kernels leave the controller out of it even when it is on.
    controllers = root / "sys/fs/cgroup/cgroup.controllers"
    if not controllers.exists():
        return
    if "memory" in read_text(controllers).split():
        yield Check("memory limit", PASSED, f"{profile.memory_limit_mib:,} MiB")
    else:
        yield Check(
            "memory limit",
            WARNING,
            "The kernel's memory controller is off, so systemd ignores the limit.",
            "Add cgroup_enable=memory to the one line in /boot/firmware/cmdline.txt, and reboot.",
        )


def _service_may_write(path: Path, nearest: Path) -> bool:
    if path.is_relative_to(layout.STATE):
        return True  # systemd makes it and sets its owner at each start.
    try:
        user, found = pwd.getpwnam(layout.USER), nearest.stat()
    except KeyError:
        return False
    # The permission bits of the owner, the group or others, of which it needs write and search.
    shift = 6 if found.st_uid == user.pw_uid else 3 if found.st_gid == user.pw_gid else 0
    return path == nearest and found.st_mode >> shift & 0o3 == 0o3


def _file_system(path: Path, root: Path) -> str:
    mounts = (line.split() for line in read_text(root / "proc/mounts").splitlines())
    # Of two mounts on one place, the later is the one in force.
    kinds = {Path(place.replace("\\040", " ")): kind for _, place, kind, *_ in mounts}
    return next((kinds[place] for place in (path, *path.parents) if place in kinds), "")
