"""A bundle's answers to tests, from a sealed process of their own.

`train` compares these before and after. Answering runs the project's `setup`, which fills the
catalogs, and which must not be able to crash or hang the training.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Hashable
from pathlib import Path

from dunnock.assistant import Assistant
from dunnock.bundle.archive import Bundle
from dunnock.device.diagnose.seal import Seal
from dunnock.errors import DunnockError
from dunnock.evaluation.changes import Answer, answers_of
from dunnock.schema.labelled import LabelledData

MAX_SECONDS = 120


def sealed_answers(bundle: Path, folder: Path, tests: LabelledData) -> dict[Hashable, Answer]:
    """Raises a DunnockError if the project's code fails, ends its process or takes too long."""
    command = [sys.executable, "-P", "-m", __name__]
    job = pickle.dumps((bundle, folder, tests))
    try:
        ended = subprocess.run(command, input=job, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise DunnockError(f"Loading and testing {bundle} took over {MAX_SECONDS} s.") from None
    if ended.returncode or not ended.stdout:
        last_words = "".join(ended.stderr.decode(errors="replace").splitlines()[-1:])
        raise DunnockError(last_words or f"Testing {bundle} ended with status {ended.returncode}.")
    answers: dict[Hashable, Answer] | str = pickle.loads(ended.stdout)
    if isinstance(answers, str):
        raise DunnockError(answers)
    return answers


def _answer() -> None:
    bundle, folder, tests = pickle.load(sys.stdin.buffer)
    answers: dict[Hashable, Answer] | str
    with os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # the project's own prints go to standard error
        Seal()
        try:
            # With a server named, rasa-sdk code is not imported. A rehearsal never calls it.
            assistant = Assistant(Bundle.open(bundle), folder, rehearsal=True, action_endpoint="")
            answers = answers_of(assistant, tests)
        except DunnockError as error:
            answers = str(error)
        pickle.dump(answers, output)
    os._exit(0)  # without waiting for the project's threads


if __name__ == "__main__":
    _answer()
