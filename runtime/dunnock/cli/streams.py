"""Lines in from standard input; records and conversation out to standard output."""

import re
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from dunnock.bundle.codec import to_json
from dunnock.errors import DunnockError
from dunnock.records import Effect, Reply

_MAX_LINE = 10_000_000
"""Characters. This bounds memory, since a line is held whole and its record repeats it."""
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def input_lines() -> Iterator[str]:
    """Each line as soon as it arrives, without its line ending or a byte-order mark."""
    if sys.stdin is None:
        raise DunnockError("Standard input is closed. Give one message on each of its lines.")
    with open(
        sys.stdin.fileno(), encoding="utf-8-sig", errors="surrogateescape", closefd=False
    ) as lines:
        for number, line in enumerate(iter(partial(lines.readline, _MAX_LINE + 1), ""), 1):
            if len(line) > _MAX_LINE:
                raise DunnockError(
                    f"Line {number} of standard input is longer than {_MAX_LINE:,} characters. "
                    "Give one message on each line."
                )
            try:
                line.encode()
            except UnicodeEncodeError:
                raise DunnockError(
                    f"Line {number} of standard input is not UTF-8. Save the text as UTF-8."
                ) from None
            yield line.removesuffix("\n")


def tell(*notes: object) -> None:
    """Progress or warnings, for a person. Each is a line of standard error, not a result."""
    for note in notes:
        print(note, file=sys.stderr, flush=True)


def print_record(record: Any) -> None:
    """One line of JSON, sent at once, because another program may be waiting for it."""
    _print([to_json(record)])


def print_outcome(effects: Iterable[Effect], replies: Iterable[Reply]) -> None:
    """What the assistant did and said, for a person to read."""
    lines = [f"[{effect.name} {to_json(effect.data)}]" for effect in effects]
    for reply in replies:
        lines += [reply.text] if reply.text else []
        for button in (*reply.buttons, *reply.quick_replies):
            lines.append(f"  ({button.get('title')}: {button.get('payload')})")
        extras = {"image": reply.image, "attachment": reply.attachment, "custom": reply.custom}
        extras["elements"] = reply.elements
        lines += [f"[{kind} {to_json(value)}]" for kind, value in extras.items() if value]
    _print(lines)


def _print(lines: Iterable[str]) -> None:
    """A terminal would obey the control characters in what users said, so spell them as in JSON."""
    text = "".join(f"{line}\n" for line in lines).replace("\r\n", "\n")
    sys.stdout.write(_CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text))
    sys.stdout.flush()
