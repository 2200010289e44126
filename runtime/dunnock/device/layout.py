"""Where an installed Dunnock keeps things. `dunnock.service` and `install.sh` name them too."""

from pathlib import Path

USER = "dunnock"
SERVICE = "dunnock.service"

RUNTIMES = Path("/opt/dunnock/runtimes")
VENV = Path("/opt/dunnock/venv")
"""A link to the runtime in use."""
MODELS = Path("/opt/dunnock/models")
LICENCES = Path("/opt/dunnock/licences")
LAST_PACK = Path("/opt/dunnock/last-pack")
"""What the last pack held, which tells a new pack's changes from those made on the board."""
COMMAND = Path("/usr/local/bin/dunnock")
PROFILE = Path("/etc/dunnock/profile.toml")
ASSISTANT = Path("/var/lib/dunnock/assistant")
STATE = Path("/var/lib/dunnock/state")
UNIT = Path("/usr/local/lib/systemd/system", SERVICE)
DROP_IN = Path(f"/etc/systemd/system/{SERVICE}.d/10-profile.conf")
USERS = Path("/etc/sysusers.d/dunnock.conf")


def under(root: Path, path: Path) -> Path:
    """One of these paths, on the system whose files are in `root`."""
    return root / path.relative_to("/")
