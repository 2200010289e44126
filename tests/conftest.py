"""Fixtures that tests of every area share."""

import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parent.parent

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["RASA_TELEMETRY_ENABLED"] = "false"
# A shell starts background jobs with SIGINT ignored. The programs that tests start would inherit
# that, and never see the Ctrl-C that is sent to them. A handler, by contrast, is not inherited.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def state_homes(tmp_path_factory):
    """Keeps the services that longer-lived fixtures start out of the real home."""
    folder = tmp_path_factory.mktemp("state-homes")
    os.environ["XDG_STATE_HOME"] = str(folder / "session")
    return folder


@pytest.fixture(autouse=True)
def state_home(state_homes, monkeypatch):
    """Where this test's `serve` and `listen` keep their state. It is made when first used."""
    folder = state_homes / uuid.uuid4().hex
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def dunnock():
    """Runs the command line in a process of its own. Whatever happens, it prints no traceback."""

    def run(*arguments, stdin="", **options):
        finished = subprocess.run(
            [sys.executable, "-m", "dunnock", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=600,
            **options,
        )
        assert "Traceback" not in finished.stderr, finished.stderr
        return finished

    return run


@pytest.fixture(scope="session")
def unavailable():
    """Skips a test for want of something that CI installs. In CI, it fails the test."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def require_program(unavailable):
    """Gives the path of a system program."""
    return lambda name: shutil.which(name) or unavailable(f"needs the program {name}")


@pytest.fixture(scope="session")
def wait_until():
    """Waits for another thread or process. The limit only keeps a failure from hanging."""

    def wait(condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.02)

    return wait


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets and Rasa projects, which are not part of the repository."""
    folder = CHECKOUT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the public data sets in ../shared")
    return folder
