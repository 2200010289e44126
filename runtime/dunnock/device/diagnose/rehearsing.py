"""Holds a project's test conversations with its real actions. No effect reaches a handler."""

import logging
import re
from collections.abc import Iterator
from logging.handlers import QueueHandler
from queue import SimpleQueue

from dunnock.assistant import Assistant
from dunnock.device.diagnose.checks import Check, Skipped, verdict
from dunnock.device.diagnose.seal import Seal
from dunnock.dialogue.compiling.expansion import expand
from dunnock.dialogue.events import UserSaid
from dunnock.dialogue.messages import stated_parse
from dunnock.errors import Source
from dunnock.records import Parse
from dunnock.schema.labelled import LabelledData

Steps = list[tuple[Source, Parse]]
_FRAME = re.compile(r'File "(.+)", line (\d+)')


def rehearse(assistant: Assistant, tests: LabelledData, seal: Seal) -> Check:
    """Fails if an action raises, overruns or returns what is no use, unless the seal caused it."""
    if not (conversations := list(_conversations(assistant, tests))):
        raise Skipped("The assistant has no test stories or test sentences.")
    # When an action fails, the turn apologizes and only logs the cause, so listen to the log.
    logged: SimpleQueue[logging.LogRecord] = SimpleQueue()
    log, handler = logging.getLogger("dunnock"), QueueHandler(logged)
    faults: dict[str, str] = {}
    ran: set[str] = set()
    earlier_refusals = len(seal.refused)
    log.addHandler(handler)
    try:
        for steps in conversations:
            for source, parse in steps:
                attempts = seal.attempts
                ran.update(assistant.respond(parse).actions)
                records = [logged.get() for _ in range(logged.qsize())]
                errors = [_brief(r) for r in records if r.levelno >= logging.ERROR]
                if seal.attempts > attempts:
                    break  # later turns may depend on the call that the seal refused
                for error in errors:
                    faults.setdefault(error, f"{source}: at {parse.text!r:.80}: {error}")
            assistant.end_conversation()
    finally:
        log.removeHandler(handler)
    own = {name for name in assistant.domain.actions if not name.startswith("utter_")}
    own -= set(assistant.missing_actions())
    message = f"{len(conversations)} test conversations call {len(ran & own)} custom actions."
    notes = [f"An action was not allowed to {what}." for what in seal.refused[earlier_refusals:]]
    return verdict(not faults, message, [*faults.values(), *notes])


def _conversations(assistant: Assistant, tests: LabelledData) -> Iterator[Steps]:
    """Each story's messages, and then one test sentence of each intent by itself."""
    for path in expand(tests.stories, assistant.domain):
        said = [(line, event.parse) for line, event in path.lines if isinstance(event, UserSaid)]
        yield [(line, _as_heard(assistant, written)) for line, written in said]
    for example in {example.intent: example for example in tests.examples}.values():
        yield [(example.source, assistant.parse(example.text))]


def _as_heard(assistant: Assistant, written: Parse) -> Parse:
    """A story step's text goes through the NLU. One without text states its intent."""
    if written.text:
        return assistant.parse(written.text)
    entities = tuple(entity for entity in written.entities if entity.value != "")
    return stated_parse(assistant.domain, f"/{written.intent.name}", written.intent, entities)


def _brief(record: logging.LogRecord) -> str:
    """A log record on one line: its first line and, of a traceback, the last frame and error."""
    first, *rest = record.getMessage().splitlines()
    places = [f"{file}:{line}:" for file, line in _FRAME.findall("\n".join(rest))]
    return " ".join([first, *places[-1:], *rest[-1:]])
