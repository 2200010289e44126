"""The part of the systemd unit that follows from a profile, and the service's state."""

import math
import os
import subprocess
from pathlib import Path

from dunnock.device import layout
from dunnock.device.board import ROOT
from dunnock.profile import Profile, ProfileError

_HIDDEN = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")
"""What ProtectHome= and PrivateTmp= keep from the service."""
_SHORTEST_START_SECONDS = 90
_START_MARGIN = 4
"""At boot the card is cold and the cores are shared, so a start takes longer than its budget."""


def drop_in(profile: Profile) -> str:
    """The profile's limits in systemd's words. Raises ProfileError if it cannot suit a service."""
    if profile.activation == "push_to_talk":
        raise ProfileError(
            'A service has no keyboard for push_to_talk. Set activation to "wake_word" or "always".'
        )
    if not profile.state:
        raise ProfileError(
            f'Each restart would lose the timers and lists. Set state = "{layout.STATE}".'
        )
    for key in ("state", "vosk_model", "voice", "wake_word"):
        if hidden := _hidden_folder(getattr(profile, key)):
            place = layout.STATE if key == "state" else layout.MODELS
            raise ProfileError(
                f"'{key}' is in {hidden}, which the service cannot see. Use {place}."
            )
    start = max(_SHORTEST_START_SECONDS, math.ceil(_START_MARGIN * profile.start_budget_seconds))
    lines = [
        f"# Made from {layout.PROFILE}. Edit that, then run: sudo dunnock install",
        "[Service]",
        f"MemoryMax={profile.memory_limit_mib}M",
        f"WatchdogSec={profile.watchdog_seconds}",
        f"TimeoutStartSec={start}",
    ]
    if state := own_state_folder(profile):
        if not profile.state.isprintable() or set(profile.state) & set("\"'\\"):
            raise ProfileError(
                "For a service, 'state' must have no quote, backslash or line break."
            )
        folder = str(state).replace("%", "%%")
        lines += [f'ReadWritePaths="{folder}"', "[Unit]", f'RequiresMountsFor="{folder}"']
    return "\n".join(lines) + "\n"


def own_state_folder(profile: Profile) -> Path | None:
    """The profile's state folder, if a service can use it and systemd does not provide it."""
    state = Path(os.path.normpath(profile.state))
    is_usable = state.is_absolute() and not _hidden_folder(profile.state)
    return state if is_usable and not state.is_relative_to(layout.STATE) else None


def ask_systemd(question: str, root: Path) -> str:
    """The answer to `is-active` or `is-enabled`. Empty unless systemd runs the system in `root`."""
    if root != ROOT or not Path("/run/systemd/system").is_dir():
        return ""
    asked = subprocess.run(["systemctl", question, layout.SERVICE], capture_output=True, text=True)
    return asked.stdout.strip() or "unknown"


def _hidden_folder(setting: str) -> str:
    path = Path(os.path.normpath(setting))
    return next((folder for folder in _HIDDEN if path.is_relative_to(folder)), "")
