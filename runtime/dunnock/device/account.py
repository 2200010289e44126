"""Dropping root's rights, to test an assistant as the account that will serve it."""

import grp
import os
import pwd
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dunnock.device import layout
from dunnock.errors import DunnockError

_DESKTOP_VARIABLES = ("ALSA_", "DBUS_", "DISPLAY", "JACK_", "PIPEWIRE_", "PULSE_", "XDG_")


def serving_account(folder: Path) -> str | None:
    """For root: the service's user if the folder is shared with its group, or else the owner."""
    if os.geteuid():
        return None
    status = folder.stat()
    with suppress(KeyError):
        if pwd.getpwnam(layout.USER).pw_gid == status.st_gid:
            return layout.USER
    try:
        return pwd.getpwuid(status.st_uid).pw_name
    except KeyError:
        raise DunnockError(
            f"No account owns {folder}. Give --user with the one that will run the assistant."
        ) from None


def find_account(name: str) -> pwd.struct_passwd:
    """Raises DunnockError unless this process can become that user."""
    try:
        account = pwd.getpwnam(name)
    except (KeyError, ValueError):
        raise DunnockError(f"There is no user {name!r}.") from None
    if os.geteuid() not in (0, account.pw_uid):
        raise DunnockError(f"Only root can test as {name!r}. Run it with sudo.")
    return account


def become_service() -> None:
    """Leave the desktop's sound server behind and, as root, become the service's user too."""
    for variable in [name for name in os.environ if name.startswith(_DESKTOP_VARIABLES)]:
        del os.environ[variable]
    os.environ["HOME"] = str(layout.STATE)  # a user's home may hold an .asoundrc
    if not os.geteuid():
        become(layout.USER, [group.gr_gid for group in grp.getgrall() if group.gr_name == "audio"])


def become(name: str, more_groups: Iterable[int] = ()) -> None:
    """Be that user from now on, with its groups and its home."""
    account = find_account(name)
    if account.pw_uid == os.geteuid():
        return
    os.setgroups([*os.getgrouplist(name, account.pw_gid), *more_groups])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    os.environ.update(HOME=account.pw_dir, USER=name, LOGNAME=name)
    os.environ.pop("XDG_CACHE_HOME", None)
    for needed in (os.__file__, __file__):
        if not os.access(needed, os.R_OK):
            raise DunnockError(f"The user {name!r} cannot read {needed}, so it cannot run Dunnock.")
