"""Finds the files behind each way of naming an assistant."""

from importlib import import_module
from pathlib import Path

from dunnock.bundle.archive import BUNDLE_NAME
from dunnock.errors import BundleError
from dunnock.hosting.installation import Installation

SHIPPED = ("home", "mall")


def locate(name_or_path: str | Path) -> tuple[Path, Path | None]:
    """An assistant's bundle file, and its project folder unless it is a bundle alone."""
    path = Path(name_or_path)
    if installation := installation_at(name_or_path):
        path = installation.candidates()[0]
    elif name_or_path in SHIPPED:
        path = shipped_folder(str(name_or_path))
    if not path.exists():
        raise BundleError(
            f"There is no assistant at {path}.", fix="Give a project folder or a bundle."
        )
    if not path.is_dir():
        return path, None
    if not (path / BUNDLE_NAME).exists():
        raise BundleError(f"{path} has no {BUNDLE_NAME}.", fix=f"Run: dunnock train {name_or_path}")
    return path / BUNDLE_NAME, path


def shipped_folder(name: str) -> Path:
    """Where an assistant or a starter that comes with Dunnock is installed."""
    path = Path(import_module("dunnock.assistants").__path__[0], name)
    if not (path / "domain.yml").is_file():
        raise BundleError(f"The assistant '{name}' is not part of this installation.")
    return path


def installation_at(name_or_path: str | Path) -> Installation | None:
    """The folder that `dunnock update` fills, if that is what is named."""
    return None if name_or_path in SHIPPED else Installation.at(Path(name_or_path))
