"""What a custom action is given, what it may return, and how it is declared."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple, TypeVar, overload

from dunnock.dialogue.events import Event, Remind
from dunnock.records import Doubt, Effect, Parse, Reply, Task
from dunnock.state import State

DEFAULT_ACTION_SECONDS = 5.0
ANSWER_SECONDS = 120.0
"""A later "yes", or "it", is more likely about something else."""


class Context(NamedTuple):
    """The conversation as an action finds it. Changing it changes nothing: return events."""

    sender: str
    parse: Parse
    slots: dict[str, Any]
    candidates: dict[str, Any]
    """For a validating action, the slots to check. `slots` already holds these values."""
    now: float
    """Seconds since 1970, by the assistant's clock."""
    form: str | None = None
    previous_action: str | None = None
    channel: str | None = None
    metadata: Mapping[str, Any] | None = None
    paused: bool = False
    events: tuple[tuple[float, Event], ...] = ()
    """The latest events with their times, oldest first."""
    reminders: tuple[tuple[float, Remind], ...] = ()
    """The conversation's reminders, soonest first, each after the seconds that it has left."""
    state: State = State()
    """What the assistant keeps for all its conversations."""
    text: str = ""
    """The words of this command. `parse.text` is the whole sentence, which may hold several."""
    last_reply: Reply | None = None
    """What the robot said last, if that was within two minutes."""
    focus: Mapping[str, Any] = {}
    """What "it" means: the entities of the last command that had any, or the last `Focus`."""
    tasks: Mapping[str, Task] = {}
    """The latest task of each name, whoever started it, and whether or not it still runs."""
    ended_task: Task | None = None
    """The running task whose end this turn reports, or that its stop has cancelled."""
    is_clock_trusted: bool = True
    session_metadata: Any = None
    """Rasa's slot `session_started_metadata`: that of the message which began the session."""

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        """A later time, a condition or the like, if the domain lets this intent handle it."""
        return self.parse.frames[0].doubts if self.parse.frames else ()

    @property
    def span(self) -> tuple[int, int]:
        """Where the command starts and ends in `parse.text`, to which entities' offsets refer."""
        frames = self.parse.frames
        return (frames[0].start, frames[0].end) if frames else (0, len(self.parse.text))

    @property
    def local_time(self) -> datetime | None:
        """`now` as a time of day. None while the clock cannot be trusted."""
        return datetime.fromtimestamp(self.now) if self.is_clock_trusted else None

    def says(self, pattern: str) -> bool:
        """Whether the command has whole words that match a regular expression, in any case."""
        return bool(re.search(rf"\b(?:{pattern})\b", self.text, re.IGNORECASE))

    def entities(self, name: str, role: str | None = None) -> list[Any]:
        """The values of an entity in the last message. Without `role`, those of any role."""
        found = self.parse.entities
        return [e.value for e in found if e.entity == name and role in (None, e.role)]

    def entity(self, name: str, role: str | None = None) -> Any:
        """The first of `entities`, or None."""
        return next(iter(self.entities(name, role)), None)


class Say:
    """Say one of the domain's responses. `values` fill its placeholders ahead of slots."""

    __slots__ = ("extra", "response", "values")

    def __init__(self, response: str, extra: Reply | None = None, /, **values: Any) -> None:
        self.response = response
        self.extra = extra
        """Buttons to add to the response, and other parts that replace its own."""
        self.values = values

    def __repr__(self) -> str:
        return f"Say({self.response!r}, **{self.values!r})"


class Confirm:
    """Ask a question. Only a plain yes to it, within `seconds`, releases `outputs`."""

    __slots__ = ("outputs", "question", "seconds")

    def __init__(
        self,
        question: Say | Reply | str,
        outputs: "Iterable[Output] | Output",
        seconds: float = ANSWER_SECONDS,
    ) -> None:
        if not isinstance(question, Say | Reply | str):
            raise TypeError(f"a question is a text or a response, not {question!r:.80}")
        self.question, self.outputs, self.seconds = question, as_outputs(outputs), float(seconds)


class Focus(NamedTuple):
    """Say what "it" means from now on, in place of the message's entities."""

    values: Mapping[str, Any]
    seconds: float = ANSWER_SECONDS


class Refused(Exception):
    """Raised by an action or an effect handler. Its text or `Say`, if any, is the apology."""

    @property
    def apology(self) -> Say | str:
        return self.args[0] if self.args and isinstance(self.args[0], Say) else str(self)


Output = Event | Effect | Say | Confirm | Focus | str
"""A string is said as it stands."""
ActionFunction = Callable[[Context], Iterable[Output] | Output | None]
F = TypeVar("F", bound=ActionFunction)


def as_outputs(returned: Any) -> tuple[Output, ...]:
    """One output, several or None, checked."""
    if returned is None:
        return ()
    is_one = isinstance(returned, Output | dict) or not isinstance(returned, Iterable)
    outputs = (returned,) if is_one else tuple(returned)
    for output in outputs:
        if not isinstance(output, Output):
            raise TypeError(f"an action returns events, replies and effects, not {output!r:.80}")
    return outputs


class Declaration(NamedTuple):
    """The name that stories call a function by, and its own time limit if it has one."""

    name: str
    seconds: float | None = None


@overload
def action(name: F, /) -> F: ...
@overload
def action(name: str | None = None, /, *, seconds: float | None = None) -> Callable[[F], F]: ...
def action(name: Any = None, /, *, seconds: float | None = None) -> Any:
    """Mark a function as the custom action `name`, by default the function's own name."""
    if callable(name):
        return action()(name)

    def mark(function: Any) -> Any:
        function.dunnock_action = Declaration(name or function.__name__, seconds)
        return function

    return mark


def declaration(function: object) -> Declaration | None:
    """What `@action` recorded about a function, if anything."""
    found = getattr(function, "dunnock_action", None)
    return found if isinstance(found, Declaration) else None
