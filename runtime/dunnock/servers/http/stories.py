"""Writes a conversation's events as test stories that pass.

A test story checks the policies' predictions, but some messages are settled without them: a
negation, a yes to a confirmation, a message that a fallback rewinds. Such a message stays in the
story as an aside, which a test parses but does not show to the policies.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from dunnock.dialogue.actions.wire import Json
from dunnock.dialogue.compiling.expansion import expand
from dunnock.dialogue.events import LISTEN, SESSION_START, ActionRun, UserSaid
from dunnock.dialogue.policies.ensemble import Policies
from dunnock.dialogue.policies.story_texts import is_text_intent
from dunnock.errors import Source
from dunnock.language.tokens import MAX_CHARACTERS
from dunnock.project.formats.writing import marked_up, project_yaml
from dunnock.schema.domain import Domain
from dunnock.schema.stories import ActionStep, LoopStep, SlotStep, Story, StoryEntity, UserStep
from dunnock.servers.limits import RequestError
from dunnock.servers.trace import SAID

NEW_SESSION = ("restart", "session_started")


@dataclass(eq=False)
class _Message:
    """A user's step and those that follow it. With no intent, the steps that open a session."""

    text: str = ""
    intent: str = ""
    entities: list[Json] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    """The intents to carry out, if the sentence names several commands or was corrected."""
    is_aside: bool = False
    steps: list[ActionStep | SlotStep | LoopStep] = field(default_factory=list)

    def set_aside(self) -> None:
        """Drop the actions, but keep the slots and the form, on which later steps may depend."""
        self.is_aside = True
        self.steps = [step for step in self.steps if not isinstance(step, ActionStep)]


def story_yaml(name: str, events: Iterable[Json], policies: Policies) -> str:
    """A test story for each session in a tracker's or the inspector's events."""
    if not (sessions := _sessions(events, policies)):
        raise RequestError("The conversation has no message to make a story of.")
    stories = [
        {
            "story": f"{name}, session {number}" if len(sessions) > 1 else name,
            "steps": [step for message in session for step in _written_steps(message)],
        }
        for number, session in enumerate(sessions, 1)
    ]
    return project_yaml("stories", stories)


def are_apart(entities: list[Json]) -> bool:
    """Whether entities can be marked in one sentence: none is empty, and none overlap."""
    edges = [edge for span in sorted((e["start"], e["end"]) for e in entities) for edge in span]
    return [0, *edges] == sorted([0, *edges]) and all(e["start"] < e["end"] for e in entities)


def _sessions(events: Iterable[Json], policies: Policies) -> list[list[_Message]]:
    """Each session's messages, with only those actions that the policies would predict."""
    turns: list[list[Json]] = [[]]
    for event in events:
        if event["event"] == SAID:
            turns.append([])
        turns[-1].append(event)
    sessions = [[_Message(is_aside=True)]]
    for turn in filter(None, turns):
        _add_turn(sessions, turn, policies.domain)
    for session in sessions:
        # An action may have named its follow-up, or the gate may have ended the turn early.
        while message := _first_unpredicted(session, policies):
            message.set_aside()
    return [session for session in sessions if len(session) > 1]


def _add_turn(sessions: list[list[_Message]], events: list[Json], domain: Domain) -> None:
    """Add a turn's events. Its sentence is written once: at its first command, or as an aside."""
    sentence, last_sentence = None, None
    if is_traced := events[0]["event"] == SAID:
        sentence = _sentence(events[0], domain)
        if correction := events[0].get("correction"):
            sentence = _corrected(sentence, correction)
    for event in events:
        session, kind = sessions[-1], event["event"]
        shown = next((message for message in reversed(session) if not message.is_aside), None)
        if kind in NEW_SESSION:
            sessions.append([_Message(is_aside=True)])
        elif kind == "user":
            message = _message(event["parse_data"], domain)
            said = event["text"], event["timestamp"]
            if sentence and not _stands_for(sentence, message, bool(correction)):
                sentence.set_aside()
                session.append(sentence)
                if correction:  # what followed was the answer to the mistake
                    return
                message.text = ""
            elif sentence and correction:
                message = sentence
            elif (is_traced and not sentence) or said == last_sentence:
                message.text = ""  # a later command, maybe of a sentence that waited for this one
            sentence, last_sentence = None, said
            session.append(message)
        elif kind == "rewind" and shown:
            shown.is_aside, shown.steps = True, []
        elif (step := _step(event, domain)) and (shown or not isinstance(step, ActionStep)):
            (shown or session[-1]).steps.append(step)
    if sentence:
        sentence.set_aside()
        sessions[-1].append(sentence)


def _message(parse: Json, domain: Domain) -> _Message:
    entities = [entity for entity in parse["entities"] if entity["entity"] in domain.entities]
    return _Message(parse["text"], parse["intent"]["name"], entities)


def _sentence(said: Json, domain: Domain) -> _Message:
    return replace(_message(said["parse_data"], domain), commands=said.get("commands", []))


def _stands_for(sentence: _Message, message: _Message, is_corrected: bool) -> bool:
    """Whether the sentence, typed, gives just the logged message: one command, the same values."""
    if sentence.intent != message.intent:
        return False
    if is_corrected:
        return len(sentence.commands) == 1
    values = [[(e["entity"], e["value"]) for e in one.entities] for one in (sentence, message)]
    return not sentence.commands and values[0] == values[1]


def _corrected(sentence: _Message, correction: Json) -> _Message:
    """An entity that the correction leaves as it was keeps its value, and so does a quantity."""
    text, marks = correction["text"], correction["entities"]
    found = sentence.entities if text == sentence.text else []
    values = {(e["entity"], e["start"], e["end"]): e["value"] for e in found}
    entities = [e for e in found if "additional_info" in e]
    for mark in marks:
        words = text[mark["start"] : mark["end"]]
        place = mark["entity"], mark["start"], mark["end"]
        entities.append({**mark, "value": values.get(place, words)})
    later = sentence.commands[1:] if text == sentence.text else []
    return _Message(text, correction["intent"], entities, [correction["intent"], *later])


def _step(event: Json, domain: Domain) -> ActionStep | SlotStep | LoopStep | None:
    name = event.get("name")
    match event["event"]:
        case "action" if name not in (LISTEN, SESSION_START):
            return ActionStep(Source(), event["name"])
        case "active_loop":
            return LoopStep(Source(), name)
        case "slot" if name in domain.slots and domain.slots[name].influence_conversation:
            return SlotStep(Source(), ((name, event["value"]),))
    return None


def _first_unpredicted(session: list[_Message], policies: Policies) -> _Message | None:
    """The first message after which a test of this story would choose another action."""
    steps: list[UserStep | ActionStep | SlotStep | LoopStep] = []
    for message in session:
        entities = tuple(
            StoryEntity(e["entity"], e["value"], e.get("role"), e.get("group"))
            for e in message.entities
        )
        said = [] if message.is_aside else [UserStep(Source(), message.intent, entities)]
        steps += [*said, *message.steps]
    messages, current = (message for message in session if not message.is_aside), None
    tracker = policies.new_tracker()
    for path in expand([Story(Source(), "", tuple(steps))], policies.domain):
        for _, event in path.lines:
            if isinstance(event, UserSaid):
                current = next(messages)
            if current and isinstance(event, ActionRun):
                run = policies.predict_in_story(tracker, event.name)
                if run.name != event.name:
                    return current
                tracker.apply(run)
            else:
                tracker.apply(event)
    return None


def _written_steps(message: _Message) -> Iterator[Json]:
    if message.intent:
        yield from _user_steps(message)
    for step in message.steps:
        match step:
            case ActionStep():
                yield {"action": step.action}
            case LoopStep():
                yield {"active_loop": step.form}
            case SlotStep():
                yield {"slot_was_set": [{name: value} for name, value in step.slots]}


def _user_steps(message: _Message) -> Iterator[Json]:
    text, entities = message.text[: MAX_CHARACTERS + 1], message.entities
    aside = {"aside": True} if message.is_aside else {}
    if is_text_intent(message.intent):
        yield {"user": marked_up(text, []), **aside}
        return
    # Markup cannot overlap, and holds only plain values. Quantities are the first to be left out.
    marks: list[Json] = []
    for entity in sorted(entities, key=lambda entity: "additional_info" in entity):
        if isinstance(entity["value"], str | int | float) and are_apart([*marks, entity]):
            marks.append(entity)
    has_words = text and not text.lstrip().startswith(("/", "EXTERNAL: "))
    sentence = marked_up(text, marks) if has_words else ""
    if sentence and not message.is_aside and len(marks) < len(entities):
        # A step with text takes its entities from the marks, so the text gets a step of its own.
        yield from _user_steps(replace(message, is_aside=True))
        sentence = ""
    step: Json = {"intent": message.intent}
    if sentence:
        step["user"] = f"{sentence}\n"
        if message.commands:
            step["exactly"] = message.commands
    elif entities:
        step["entities"] = [
            {e["entity"]: e["value"]} | {key: e[key] for key in ("role", "group") if e.get(key)}
            for e in entities
        ]
    yield step | aside
