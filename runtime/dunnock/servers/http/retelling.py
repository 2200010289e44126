"""A conversation's events as the steps of test stories.

A story shows the policies at work, but much is settled without them: a negation, a yes to the
engine's question, a message that a fallback takes back. Such a message stays, as an aside.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from dunnock.dialogue.actions.wire import Json
from dunnock.dialogue.compiling.expansion import expand
from dunnock.dialogue.events import LISTEN, SESSION_START, ActionRun, UserSaid
from dunnock.dialogue.policies.ensemble import Policies
from dunnock.errors import Source
from dunnock.schema.domain import Domain
from dunnock.schema.stories import ActionStep, LoopStep, SlotStep, Story, StoryEntity, UserStep

SAID = "said"
"""The inspector's event for a sentence, whether or not the tracker saw it. It opens each turn, and
may hold `commands`, and a `correction` with `text`, `intent` and `entities`."""
NEW_SESSION = ("restart", "session_started")


@dataclass(eq=False)
class Message:
    """A user's step and those that follow it. With no intent, the steps that open a session."""

    text: str = ""
    intent: str = ""
    entities: list[Json] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    """The intents to carry out, if the sentence names several commands or was corrected."""
    is_aside: bool = False
    steps: list[ActionStep | SlotStep | LoopStep] = field(default_factory=list)

    def set_aside(self) -> None:
        """Keep only what the message left behind, which later steps may depend on."""
        self.is_aside = True
        self.steps = [step for step in self.steps if not isinstance(step, ActionStep)]


def retold(events: Iterable[Json], policies: Policies) -> list[list[Message]]:
    """Each session's messages. The policies choose every action that is left in them."""
    turns: list[list[Json]] = [[]]
    for event in events:
        if event["event"] == SAID:
            turns.append([])
        turns[-1].append(event)
    sessions = [[Message(is_aside=True)]]
    for turn in filter(None, turns):
        _add_turn(sessions, turn, policies.domain)
    for session in sessions:
        # An action may have chosen the next one, or the gate have broken them off.
        while message := _first_unpredicted(session, policies):
            message.set_aside()
    return [session for session in sessions if len(session) > 1]


def _add_turn(sessions: list[list[Message]], events: list[Json], domain: Domain) -> None:
    """The sentence appears once, at its first command. It is an aside if none stands for it."""
    sentence, last_sentence = None, None
    if is_traced := events[0]["event"] == SAID:
        sentence = _sentence(events[0], domain)
        if correction := events[0].get("correction"):
            sentence = _corrected(sentence, correction)
    for event in events:
        session, kind = sessions[-1], event["event"]
        shown = next((message for message in reversed(session) if not message.is_aside), None)
        if kind in NEW_SESSION:
            sessions.append([Message(is_aside=True)])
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


def _message(parse: Json, domain: Domain) -> Message:
    entities = [entity for entity in parse["entities"] if entity["entity"] in domain.entities]
    return Message(parse["text"], parse["intent"]["name"], entities)


def _sentence(said: Json, domain: Domain) -> Message:
    return replace(_message(said["parse_data"], domain), commands=said.get("commands", []))


def _stands_for(sentence: Message, message: Message, is_corrected: bool) -> bool:
    """Not if it has more commands, or if the dialogue or the hearing changed its values."""
    if sentence.intent != message.intent:
        return False
    if is_corrected:
        return len(sentence.commands) == 1
    values = [[(e["entity"], e["value"]) for e in one.entities] for one in (sentence, message)]
    return not sentence.commands and values[0] == values[1]


def _corrected(sentence: Message, correction: Json) -> Message:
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
    return Message(text, correction["intent"], entities, [correction["intent"], *later])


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


def _first_unpredicted(session: list[Message], policies: Policies) -> Message | None:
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
