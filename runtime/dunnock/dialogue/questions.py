"""Questions that the engine asks of its own accord, and how it reads the answers."""

from collections.abc import Container
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from dunnock.dialogue.actions import Say
from dunnock.language.answers import FILLERS, NO, YES, is_consent, keys_of
from dunnock.records import FALLBACK_INTENT, Entity, Frame, Intent, Parse, Reply

ASK_AFFIRMATION = "action_default_ask_affirmation"
ASK_REPHRASE = "action_default_ask_rephrase"
ANSWER_SECONDS = 120.0
"""A later "yes" is more likely about something else."""

_PLACES = {"first": 0, "former": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "latter": -1}


class Topic(Enum):
    """What a question is about."""

    CONFIRM = "whether a rejected message meant its likeliest intent"
    REPHRASE = "for other words"
    CHOOSE = "which of an entity's candidates was meant"


class Question(NamedTuple):
    """An open question about `parse`, which is carried out once it is settled."""

    topic: Topic
    parse: Parse
    asked_at: float
    is_repeat: bool = False

    @classmethod
    def confirming(cls, parse: Parse, now: float, was_rephrased: bool) -> "Question | None":
        """The question about a message's likeliest intent, if it has one."""
        ranked = (intent.name for intent in parse.intent_ranking)
        if (name := next((name for name in ranked if name != FALLBACK_INTENT), None)) is None:
            return None
        frame = Frame(name, False, 0, len(parse.text), parse.entities)
        meant = replace(parse, intent=Intent(name, 1.0), frames=(frame,))
        return cls(Topic.CONFIRM, meant, now, was_rephrased)

    def wording(self) -> Say:
        """The question in words, with buttons for a screen."""
        if entity := self.entity():
            *others, last = entity.candidates
            return Say("utter_which_one", others=others, last=last, said=entity.value)
        intent = self.parse.intent.name
        buttons = (
            {"title": "Yes", "payload": f"/{intent}"},
            {"title": "No", "payload": "/out_of_scope"},
        )
        name = self.parse.retrieval_intent or intent
        meaning = " ".join(name.replace("+", " and ").replace("/", "_").split("_"))
        return Say("utter_did_you_mean", Reply(buttons=buttons), meaning=meaning, intent=intent)

    def entity(self) -> Entity | None:
        """The entity whose candidates are on offer."""
        return ambiguous_entity(self.parse) if self.topic is Topic.CHOOSE else None

    def is_confirmed_by(self, answer: Parse) -> bool:
        """Whether an answer is a yes, spoken or by the button."""
        is_button = answer.text.strip() == f"/{answer.intent.name}" == f"/{self.parse.intent.name}"
        return is_button or is_consent(answer)

    def settled_by(self, answer: Parse, negations: Container[str]) -> Parse | None:
        """The parse with the candidate that an answer picks. None if it picks none."""
        entity = self.entity() if answer.supported else None
        if entity is None or (value := _chosen(entity, answer, negations)) is None:
            return None
        settled = replace(entity, value=value, candidates=())

        def swapped(entities: tuple[Entity, ...]) -> tuple[Entity, ...]:
            return tuple(settled if other == entity else other for other in entities)

        frames = tuple(replace(f, entities=swapped(f.entities)) for f in self.parse.frames)
        return replace(self.parse, entities=swapped(self.parse.entities), frames=frames)


def ambiguous_entity(parse: Parse) -> Entity | None:
    """The first entity that could be any of several values."""
    return next((entity for entity in parse.entities if entity.candidates), None)


def _chosen(entity: Entity, answer: Parse, negations: Container[str]) -> str | None:
    options = {value: keys_of(value) for value in entity.candidates}
    words = keys_of(answer.text)
    if exact := [value for value, own in options.items() if own == words]:
        return exact[0]
    named = [e for e in answer.entities if e.value in entity.candidates and not e.candidates]
    spare = words.difference(
        *options.values(), *(keys_of(answer.text[e.start : e.end]) for e in named)
    )
    spare -= FILLERS | YES
    if any(word in negations or word in NO for word in spare):
        return None
    if len(spare) == 1 and (place := _PLACES.get(min(spare))) is not None:
        return entity.candidates[place] if place < len(options) else None
    is_new_command = answer.intent.name != FALLBACK_INTENT and not answer.text.startswith("/")
    if len(spare) > 1 or (spare and is_new_command):
        return None
    if len({e.value for e in named}) == 1:
        return str(named[0].value)
    fitting = [value for value, own in options.items() if words - spare - FILLERS - YES <= own]
    return fitting[0] if len(fitting) == 1 else None
