"""The second half of `install.sh`, run by the new environment. Each step can be repeated."""

import dataclasses
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from dunnock.device import layout
from dunnock.device.board import ROOT
from dunnock.device.release import CHECKSUMS_NAME
from dunnock.device.tools import PackError, run_tool
from dunnock.device.unit import ask_systemd, drop_in, own_state_folder
from dunnock.profile import Profile, board_file, load_profile, profile_text
from dunnock.system.durable import draft_of, sync, sync_tree, write_durably

Report = Callable[[str], object]

_USERS = f'u {layout.USER} - "Dunnock voice assistant" {layout.STATE}\ng audio -\n'
_COMMAND = f"""#!/bin/sh
export DUNNOCK_MODELS="${{DUNNOCK_MODELS:-{layout.MODELS}}}"
exec {layout.VENV}/bin/dunnock "$@"
"""
_NOT_STARTED = (
    "Dunnock is installed, but the service did not start. It will keep trying.\n"
    "For the cause, run `sudo dunnock doctor` or `journalctl -u dunnock`."
)


class Installer:
    """For the system whose files are in `root`. Only the running system's service is started."""

    def __init__(self, report: Report, root: Path = ROOT) -> None:
        self._report, self._root = report, root
        self._at = partial(layout.under, root)

    def install(self, pack: Path, runtime: Path, skip: Collection[str] = ()) -> None:
        """Put a verified pack to use, with the environment `runtime`, which holds its wheels.

        What is in use changes only after the assistant has passed its self-test, less `skip`.
        """
        # A small board has no memory for the self-test's speech engines beside the service's.
        if was_on := ask_systemd("is-active", self._root) in ("active", "activating"):
            run_tool("systemctl", "stop", layout.SERVICE)
        try:
            self._put_in_place(pack, runtime, skip)
            self._write_drop_in()
        except BaseException:
            if was_on:
                run_tool("systemctl", "start", "--no-block", layout.SERVICE)
            raise
        self._restart(was_on)

    def apply_profile(self) -> None:
        """Write the installed profile's limits into the unit. Restart the service if it is on."""
        if not self._at(layout.UNIT).exists():
            raise PackError("Dunnock is not installed as a service here. Run a pack's install.sh.")
        self._write_drop_in()
        self._restart(was_on=False)

    def _put_in_place(self, pack: Path, runtime: Path, skip: Collection[str]) -> None:
        at = self._at
        profile, last = at(layout.PROFILE), at(layout.LAST_PACK)
        text = _merged_profile(profile, last / "profile.toml", pack / "profile.toml", self._report)
        # Beside the real one, so that relative paths in it mean the same.
        _write(candidate := profile.with_suffix(".new"), text)
        try:
            drop_in(load_profile(candidate))  # raises if the profile cannot suit a service
            _write(at(layout.USERS), _USERS.encode())
            run_tool("systemd-sysusers", f"--root={self._root}", layout.USERS.name)
            _add_models(pack / "models", at(layout.MODELS))
            self._install_assistant(pack / "assistant", runtime, candidate, skip)
        finally:
            candidate.unlink()
        if profile.exists() and profile.read_bytes() != text:
            _write(profile.with_suffix(".old"), profile.read_bytes())
        _write(profile, text)
        _write(last / "profile.toml", (pack / "profile.toml").read_bytes())
        for file in filter(Path.is_file, pack.glob("licences/**/*")):
            _write(at(layout.LICENCES) / file.relative_to(pack / "licences"), file.read_bytes())
        _write(at(layout.COMMAND), _COMMAND.encode(), 0o755)
        _switch_runtime(runtime, at(layout.VENV))
        _write(at(layout.UNIT), board_file(layout.SERVICE).read_bytes())
        # Only once: whoever has disabled the service since wants it to stay so.
        if not (last / "enabled").exists():
            run_tool("systemctl", f"--root={self._root}", "enable", layout.SERVICE)
            _write(last / "enabled", b"")

    def _install_assistant(
        self, packed: Path, runtime: Path, profile: Path, skip: Collection[str]
    ) -> None:
        """Test with the new runtime and profile whichever assistant will be in use."""
        store, venv = self._at(layout.ASSISTANT), self._at(layout.VENV)
        store.mkdir(parents=True, exist_ok=True)
        os.chown(store, -1, self._user_and_group()[1])

        def dunnock(*arguments: str | Path) -> None:
            command = [sys.executable, "-I", "-m", "dunnock", *arguments, "--profile", profile]
            # A slow robot is better than none, so a missed budget does not stop the installation.
            command += [f"--skip={part}" for part in ("time", "memory", *skip)]
            models = {"DUNNOCK_MODELS": str(self._at(layout.MODELS))}
            if subprocess.run(command, env=os.environ | models).returncode:
                raise PackError(
                    "The assistant does not work here, so the installation has stopped."
                )

        record = self._at(layout.LAST_PACK) / CHECKSUMS_NAME
        checksums = (packed / CHECKSUMS_NAME).read_bytes()
        # Installing the same pack again must not undo a later `dunnock update`.
        is_new = not (record.exists() and record.read_bytes() == checksums and any(store.iterdir()))
        if is_new:
            self._report("Testing and installing the assistant")
            dunnock("update", store, packed)
            _write(record, checksums)
        if not is_new or (venv.exists() and not venv.samefile(runtime)):
            self._report("Testing the installed assistant")
            # Root could read what the service cannot. Only the running system knows its user.
            dunnock("selftest", store, *([f"--user={layout.USER}"] if self._root == ROOT else []))

    def _write_drop_in(self) -> None:
        profile = load_profile(self._at(layout.PROFILE))
        _write(self._at(layout.DROP_IN), drop_in(profile).encode())
        if (state := own_state_folder(profile)) and not self._at(state).exists():
            self._at(state).mkdir(0o700, parents=True)
            os.chown(self._at(state), *self._user_and_group())

    def _restart(self, was_on: bool) -> None:
        if not (enabled := ask_systemd("is-enabled", self._root)):
            self._report(
                "Installed. systemd is not running here, so the service starts at the next boot."
            )
            return
        run_tool("systemctl", "daemon-reload")
        verb = "restart" if was_on or enabled == "enabled" else "try-restart"
        run_tool("systemctl", verb, layout.SERVICE, explain=lambda _: _NOT_STARTED)
        self._report(f"Installed. The service is {ask_systemd('is-active', self._root)}.")

    def _user_and_group(self) -> tuple[int, int]:
        lines = (self._root / "etc/passwd").read_text().splitlines()
        entry = next(line.split(":") for line in lines if line.startswith(f"{layout.USER}:"))
        return int(entry[2]), int(entry[3])


def _merged_profile(installed: Path, last: Path, packed: Path, report: Report) -> bytes:
    """A three-way merge: the new pack's settings, except those edited since the `last` pack."""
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
    """Copy the models that are not there yet. Their names hold a hash, so none is replaced."""
    installed.mkdir(parents=True, exist_ok=True)
    for model in sorted(packed.glob("[!.]*")):
        if not (installed / model.name).exists():
            draft = draft_of(installed / model.name)
            shutil.rmtree(draft, ignore_errors=True)
            shutil.copytree(model, draft, copy_function=shutil.copyfile)
            for path in (*draft.rglob("*"), draft):
                path.chmod(0o755 if path.is_dir() else 0o644)
            sync_tree(draft)
            draft.rename(installed / model.name)
            sync(installed)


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


def _write(path: Path, content: bytes, mode: int = 0o644) -> None:
    """A file that is right already is left untouched."""
    if not (path.exists() and path.read_bytes() == content):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_durably(path, content, mode)
