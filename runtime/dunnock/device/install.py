"""The second half of `install.sh`, run by the new environment. Each step can be repeated.

`root` is the folder that holds the system's files. The service is started only on the running one.
"""

import dataclasses
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable, Collection
from pathlib import Path

from dunnock.device import layout
from dunnock.device.board import ROOT
from dunnock.device.layout import under
from dunnock.device.release import CHECKSUMS_NAME
from dunnock.device.target import PackError
from dunnock.device.unit import ask_systemd, drop_in, own_state_folder
from dunnock.profile import Profile, board_file, load_profile, profile_text
from dunnock.system.durable import draft_of, sync, write_durably

Report = Callable[[str], object]

_USERS = f'u {layout.USER} - "Dunnock voice assistant" {layout.STATE}\ng audio -\n'
_COMMAND = f"""#!/bin/sh
export DUNNOCK_MODELS="${{DUNNOCK_MODELS:-{layout.MODELS}}}"
exec {layout.VENV}/bin/dunnock "$@"
"""


def install(
    pack: Path, runtime: Path, report: Report, skip: Collection[str] = (), root: Path = ROOT
) -> None:
    """Put a verified pack to use, with the environment `runtime`, which holds its wheels.

    What is in use changes only after the assistant has passed its self-test, less `skip`.
    """
    # A small board has no memory for the self-test's speech engines beside the service's.
    if was_on := ask_systemd("is-active", root) in ("active", "activating"):
        _run("systemctl", "stop", layout.SERVICE)
    try:
        _put_in_place(pack, runtime, report, skip, root)
        _write_drop_in(root)
    except BaseException:
        if was_on:
            _run("systemctl", "start", "--no-block", layout.SERVICE)
        raise
    _restart(report, root, was_on)


def apply_profile(report: Report, root: Path = ROOT) -> None:
    """Bring the unit in line with the installed profile, and restart the service if it is on."""
    if not under(root, layout.UNIT).exists():
        raise PackError("Dunnock is not installed as a service here. Run a pack's install.sh.")
    _write_drop_in(root)
    _restart(report, root)


def _put_in_place(
    pack: Path, runtime: Path, report: Report, skip: Collection[str], root: Path
) -> None:
    profile_file, last = under(root, layout.PROFILE), under(root, layout.LAST_PACK)
    text = _merged_profile(profile_file, last / "profile.toml", pack / "profile.toml", report)
    # Beside the real one, so that relative paths in it mean the same.
    _write(candidate := profile_file.with_suffix(".new"), text)
    try:
        drop_in(load_profile(candidate))
        _write(under(root, layout.USERS), _USERS.encode())
        _run("systemd-sysusers", f"--root={root}", layout.USERS.name)
        _add_models(pack / "models", under(root, layout.MODELS))
        _install_assistant(pack, runtime, candidate, report, skip, root)
    finally:
        candidate.unlink()
    if profile_file.exists() and profile_file.read_bytes() != text:
        _write(profile_file.with_suffix(".old"), profile_file.read_bytes())
    _write(profile_file, text)
    _write(last / "profile.toml", (pack / "profile.toml").read_bytes())
    licences = pack / "licences"
    for file in filter(Path.is_file, licences.rglob("*")):
        _write(under(root, layout.LICENCES) / file.relative_to(licences), file.read_bytes())
    _write(under(root, layout.COMMAND), _COMMAND.encode(), 0o755)
    _switch_runtime(runtime, under(root, layout.VENV))
    _write(under(root, layout.UNIT), board_file(layout.SERVICE).read_bytes())
    # Only once: whoever has disabled the service since wants it to stay so.
    if not (last / "enabled").exists():
        _run("systemctl", f"--root={root}", "enable", layout.SERVICE)
        _write(last / "enabled", b"")


def _write_drop_in(root: Path) -> None:
    profile = load_profile(under(root, layout.PROFILE))
    _write(under(root, layout.DROP_IN), drop_in(profile).encode())
    if (state := own_state_folder(profile)) and not under(root, state).exists():
        under(root, state).parent.mkdir(parents=True, exist_ok=True)
        under(root, state).mkdir(0o700)
        os.chown(under(root, state), *_user_and_group(root))


def _restart(report: Report, root: Path, was_on: bool = False) -> None:
    if not (enabled := ask_systemd("is-enabled", root)):
        report("Installed. systemd is not running here, so the service starts at the next boot.")
        return
    _run("systemctl", "daemon-reload")
    try:
        _run(
            "systemctl",
            "restart" if was_on or enabled == "enabled" else "try-restart",
            layout.SERVICE,
        )
    except PackError as error:
        raise PackError(
            "Dunnock is installed, but the service did not start. It will keep trying.\n"
            "For the cause, run `sudo dunnock doctor` or `journalctl -u dunnock`."
        ) from error
    report(f"Installed. The service is {ask_systemd('is-active', root)}.")


def _merged_profile(installed: Path, last: Path, packed: Path, report: Report) -> bytes:
    """The pack's settings, except for those that were edited on the board."""
    if not installed.exists():
        return packed.read_bytes()
    ours, theirs = load_profile(installed), load_profile(packed)
    # Read loosely: an older version's profile may have keys that this one does not know.
    before = tomllib.loads(last.read_text(encoding="utf-8")) if last.exists() else {}
    changes = {}
    for key in (field.name for field in dataclasses.fields(Profile)):
        mine, new = getattr(ours, key), getattr(theirs, key)
        old = tuple(before[key]) if isinstance(before.get(key), list) else before.get(key)
        if mine != new == old or mine == new:
            continue
        # A key that is new in this version is at its default, which nobody chose.
        if mine == old or (before and old is None and mine == getattr(Profile(), key)):
            changes[key] = new
        else:
            report(f"Keeping this board's {key} = {mine!r}. The pack has {new!r}.")
    if not changes:
        return installed.read_bytes()
    report(f"The pack changes {', '.join(changes)} in {layout.PROFILE}.")
    return profile_text(dataclasses.replace(ours, **changes)).encode()


def _add_models(packed: Path, installed: Path) -> None:
    """A model's name follows its content, so one that is there is right."""
    installed.mkdir(parents=True, exist_ok=True)
    for model in sorted(packed.glob("[!.]*")):
        if not (installed / model.name).exists():
            draft = draft_of(installed / model.name)
            shutil.rmtree(draft, ignore_errors=True)
            shutil.copytree(model, draft, copy_function=shutil.copyfile)
            for path in (*draft.rglob("*"), draft):
                path.chmod(0o755 if path.is_dir() else 0o644)
                sync(path)
            draft.rename(installed / model.name)
            sync(installed)


def _install_assistant(
    pack: Path, runtime: Path, profile: Path, report: Report, skip: Collection[str], root: Path
) -> None:
    store, record = under(root, layout.ASSISTANT), under(root, layout.LAST_PACK) / CHECKSUMS_NAME
    store.mkdir(parents=True, exist_ok=True)
    os.chown(store, -1, _user_and_group(root)[1])

    def dunnock(*arguments: str | Path) -> None:
        # A missed budget is for `dunnock selftest` to report; it is no reason to have no robot.
        command = [sys.executable, "-I", "-m", "dunnock", *arguments, "--profile", profile]
        command += [f"--skip={part}" for part in ("time", "memory", *skip)]
        models = {"DUNNOCK_MODELS": str(under(root, layout.MODELS))}
        if subprocess.run(command, env=os.environ | models).returncode:
            raise PackError("The assistant does not work here, so the installation has stopped.")

    checksums = (pack / "assistant" / CHECKSUMS_NAME).read_bytes()
    # Installing the same pack again must not undo a later `dunnock update`.
    is_new = not (record.exists() and record.read_bytes() == checksums and any(store.iterdir()))
    venv = under(root, layout.VENV)
    if is_new:
        report("Testing and installing the assistant")
        dunnock("update", store, pack / "assistant")
        _write(record, checksums)
    if not is_new or (venv.exists() and not venv.samefile(runtime)):
        report("Testing the installed assistant")
        # Root could read what the service cannot. Only the running system knows its user.
        dunnock("selftest", store, *([f"--user={layout.USER}"] if root == ROOT else []))


def _switch_runtime(runtime: Path, link: Path) -> None:
    """Point the link at a runtime. The one before stays, since the service may be running on it."""
    previous = link.resolve()
    if previous == runtime.resolve():
        return
    draft = draft_of(link)
    draft.unlink(missing_ok=True)
    draft.symlink_to(runtime.relative_to(link.parent))
    draft.replace(link)
    sync(link.parent)
    for other in runtime.parent.iterdir():
        if other.resolve() not in (previous, runtime.resolve()):
            (other / "complete").unlink(missing_ok=True)
            shutil.rmtree(other)


def _user_and_group(root: Path) -> tuple[int, int]:
    accounts = (line.split(":") for line in (root / "etc/passwd").read_text().splitlines())
    return next((int(entry[2]), int(entry[3])) for entry in accounts if entry[0] == layout.USER)


def _write(path: Path, content: bytes, mode: int = 0o644) -> None:
    if not (path.exists() and path.read_bytes() == content):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_durably(path, content, mode)


def _run(*command: str) -> None:
    finished = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if finished.returncode:
        raise PackError(f"`{' '.join(command)}` failed: {finished.stderr.strip()}")
