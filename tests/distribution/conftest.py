import shutil
import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def sources(checkout, tmp_path_factory):
    """A copy of what goes into a release, so that building leaves nothing in the checkout."""
    copy = tmp_path_factory.mktemp("sources")
    for name in ("runtime", "training", "models", "firmware_configs"):
        shutil.copytree(checkout / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(checkout / name, copy)
    return copy


@pytest.fixture(scope="session")
def wheel(sources, tmp_path_factory):
    """Built from a source archive, as a release is."""
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, sources]
    finished = subprocess.run(build, capture_output=True, text=True, cwd=folder)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return next(folder.glob("*.whl"))


@pytest.fixture
def new_environment(tmp_path):
    """Makes an empty virtual environment, runs pip install in it and gives its bin folder."""

    def make(*installs):
        subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
        for arguments in installs:
            pip = tmp_path / "venv/bin/pip"
            subprocess.run([pip, "install", "--quiet", *arguments], check=True)
        return tmp_path / "venv/bin"

    return make
