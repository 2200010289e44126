"""How one turn came about. Only the inspector's turns are traced."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dunnock.assistant import Assistant
from dunnock.dialogue.explanation import Decision
from dunnock.dialogue.wire import Json
from dunnock.records import Parse, Turn


class Trace:
    """Stands in for the assistant for one turn, and takes notes."""

    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        self.seconds: dict[str, float] = {}
        self.events: list[Json] = []
        """What the turn added to the tracker."""
        self.decisions: tuple[Decision, ...] = ()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[name] = time.perf_counter() - started

    def parse(self, text: str, *, spoken: bool = False) -> Parse:
        with self.stage("understanding"):
            return self._assistant.parse(text, spoken=spoken)

    def respond(self, parse: Parse, sender: str, **options: Any) -> Turn:
        with self.stage("dialogue"):
            explanation = self._assistant.explain(parse, sender, **options)
        self.decisions = explanation.decisions
        if tracker := self._assistant.tracker(sender):
            # All the events of a turn have the time at which it began.
            began = tracker["latest_event_time"]
            self.events = [event for event in tracker["events"] if event["timestamp"] == began]
        return explanation.turn
