"""An environment with real Rasa in it, which needs an older Python than Dunnock does."""

import subprocess
import sys
from pathlib import Path

from dunnock.errors import DunnockError

RASA_VERSION = "3.6.21"
RASA_VARIABLES = {"RASA_TELEMETRY_ENABLED": "false", "TF_CPP_MIN_LOG_LEVEL": "3"}
WORK = Path(__file__).resolve().parent.parent / "work"


def rasa_python(existing: Path | None = None) -> Path:
    """The interpreter of the given environment, or of one made on first use (about 2.5 GB)."""
    folder = existing.absolute() if existing else WORK / "rasa-env"
    python = folder / "bin" / "python"
    installed = folder / "installed"
    if not existing and not installed.exists():
        print(f"Installing Rasa {RASA_VERSION} into {folder}", file=sys.stderr)
        uv = [sys.executable, "-m", "uv"]
        subprocess.run([*uv, "venv", "--allow-existing", "--python", "3.10", folder], check=True)
        # Without bytecode, Rasa's first start would be slower than its users see.
        install = ["pip", "install", "--compile-bytecode", "--python", str(python)]
        subprocess.run([*uv, *install, f"rasa=={RASA_VERSION}"], check=True)
        installed.touch()
    if not (python.exists() and any(folder.glob(f"lib/*/site-packages/rasa-{RASA_VERSION}.*"))):
        raise DunnockError(f"{folder} is not a virtual environment with Rasa {RASA_VERSION}.")
    return python


def starter_project(python: Path) -> Path:
    """The project that `rasa init` copies."""
    return next(python.parent.parent.glob("lib/*/site-packages/rasa/cli/initial_project"))
