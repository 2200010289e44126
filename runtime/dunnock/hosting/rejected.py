"""The record of sentences that were refused. It is kept only when asked for."""

import json
import logging
import os
import threading
from pathlib import Path

from dunnock.errors import DunnockError
from dunnock.records import Parse, Reason
from dunnock.system.durable import write_durably

FILE_NAME = "rejected.jsonl"
MAX_KIB = 65_536
_LONGEST_TEXT = 300
_GUESSES = 3
_NOT_RECORDED = (None, Reason.OVERHEARD, Reason.AMBIGUOUS, Reason.NEEDS_YES, Reason.WITHDRAWN)
"""Talk that was not meant for the robot, and the turns of a conversation that is going well."""
_log = logging.getLogger(__name__)


class RejectedRecord:
    """A line of JSON for each sentence, with no sender and no time. The oldest make room."""

    def __init__(self, folder: Path | None, kib: int) -> None:
        if folder is None:
            raise DunnockError("Keeping rejected sentences needs a state folder: --state DIR")
        if not 1 <= kib <= MAX_KIB:
            raise DunnockError(f"The record of rejected sentences takes 1 to {MAX_KIB} KiB.")
        self._path = folder / FILE_NAME
        self._most_bytes = kib * 1024
        self._lock = threading.Lock()
        self._is_failing = False

    def note(self, parse: Parse) -> None:
        """Add a message if it was refused. No turn depends on it, so this never raises."""
        is_sentence = len(parse.text) <= _LONGEST_TEXT and any(map(str.isalpha, parse.text))
        if parse.reason in _NOT_RECORDED or not is_sentence:
            return
        record = {
            "text": parse.text,
            "reason": parse.reason,
            "guesses": [
                _full_name(intent.name, parse) for intent in parse.intent_ranking[:_GUESSES]
            ],
            "entities": [
                {"entity": e.entity, "start": e.start, "end": e.end, "role": e.role}
                for e in parse.entities
                if e.additional_info is None  # built-in quantities are not learned
            ],
        }
        line = f"{json.dumps(record, ensure_ascii=False)}\n".encode(errors="replace")
        if len(line) > self._most_bytes:
            return
        with self._lock:
            try:
                self._append(line)
                self._is_failing = False
            except OSError as error:
                if not self._is_failing:
                    _log.warning("Cannot write %s: %s.", self._path, error.strerror)
                self._is_failing = True

    def _append(self, line: bytes) -> None:
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
        with os.fdopen(descriptor, "ab+") as file:
            size = file.seek(0, os.SEEK_END)
            if size + len(line) > self._most_bytes:
                file.seek(max(size - min(self._most_bytes // 2, self._most_bytes - len(line)), 0))
                newer = file.read().partition(b"\n")[2]
                write_durably(self._path, newer[: newer.rfind(b"\n") + 1] + line)
                return
            if size and os.pread(descriptor, 1, size - 1) != b"\n":  # a crash cut it short
                line = b"\n" + line
            file.write(line)


def _full_name(intent: str, parse: Parse) -> str:
    """An example of a retrieval intent teaches nothing unless it names the response."""
    names = (response.name for response in parse.response_ranking)
    return next((name for name in names if name.startswith(f"{intent}/")), intent)
