"""How one turn came about. Only the inspector's turns are traced."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from dunnock.assistant import Assistant
from dunnock.dialogue.actions.wire import Json, event_json, parse_json
from dunnock.dialogue.events import Signal, UserSaid
from dunnock.dialogue.explanation import Decision
from dunnock.records import Parse, Turn
from dunnock.servers.limits import RequestError

SAID = "said"
"""The inspector's event for a sentence, whether or not the tracker saw it. It opens each turn, and
may hold `commands`, and a `correction` with `text`, `intent` and `entities`."""


class Trace:
    """Takes one turn in the assistant's place, and notes its timings, events and decisions."""

    def __init__(self, assistant: Assistant, only_urgent: bool = False) -> None:
        self._assistant, self._only_urgent = assistant, only_urgent
        self.seconds: dict[str, float] = {}
        self.events: list[Json] = []
        """A `said` event for the sentence, and then what the turn added to the tracker."""
        self.decisions: tuple[Decision, ...] = ()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[name] = time.perf_counter() - started

    def understand(self, read: Callable[[], Parse]) -> Parse:
        with self.stage("understanding"):
            parse = read()
        if self._only_urgent and not self._assistant.is_urgent(parse):
            message = (
                "Too many messages are waiting. Until they are answered, only a stop is taken."
            )
            raise RequestError(message, HTTPStatus.TOO_MANY_REQUESTS)
        return parse

    def respond(self, parse: Parse, sender: str, **options: Any) -> Turn:
        with self.stage("dialogue"):
            explanation = self._assistant.explain(parse, sender, **options)
        self.decisions = explanation.decisions
        events = explanation.events
        if not (explanation.reason or any(isinstance(event, UserSaid) for event in events)):
            # A yes that resumes a command is logged as a rewind, but takes nothing back.
            events = tuple(event for event in events if event is not Signal.REWIND)
        # A test story will hold only the text, so note how that parses when typed.
        typed = self._assistant.parse(parse.text)
        is_several = len(typed.frames) + len(typed.doubted) > 1
        commands = [frame.intent for frame in typed.frames if is_several and not frame.negated]
        domain, now = self._assistant.domain, time.time()
        said = {"event": SAID, "parse_data": parse_json(typed, domain), "commands": commands}
        self.events = [said, *(event_json(event, now, domain) for event in events)]
        return explanation.turn
