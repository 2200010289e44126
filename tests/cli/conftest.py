import subprocess
import sys

import pytest

from dunnock.system.published import is_downloaded


@pytest.fixture
def start():
    """Starts the command line with pipes, for tests that talk to it while it runs."""
    processes = []

    def run(*arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "dunnock", *map(str, arguments)]
        processes.append(subprocess.Popen(command, encoding="utf-8", **pipes))
        return processes[-1]

    yield run
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def recordings(checkout, unavailable):
    """The folder of the home assistant's test recordings, given a model that can hear them."""
    if not is_downloaded("moonshine-base"):
        unavailable("needs the speech model: dunnock download")
    return checkout / "models/home/tests"
