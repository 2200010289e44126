"""Notices a wish for a step-free route, whatever else the sentence asks for."""

import re
from dataclasses import replace

from dunnock.records import Entity, Parse

_NO_STEPS = re.compile(
    r"(step|stair|barrier).?free|(wheelchair|pram).(access\w*|friendly|user|route)|accessible route"
    r"|\b(no|not|without|avoid\w*|can.?t|cannot|don.?t)( (?!find|see|know)\w+){0,3} "
    r"(stairs|steps|escalators?)"
    r"|\b(in|on|use|uses|using|with|got|pushing|(i|we) have)( an?| my| the| his| her)? "
    r"(wheel ?chair|pram|pushchair|buggy|stroller|mobility scooter|crutches|walking frame)"
    r"|\b(by|(via|using)( the)?) (lift|elevator)"
)
_WAYS_AND_AIDS = re.compile(r"stair|step|escalator|lift|elevator|chair|pram|buggy|stroller|scooter")


class StepFree:
    def process(self, parse: Parse) -> Parse:
        others = tuple(frame for frame in parse.frames if frame.intent != "step_free")
        if not parse.frames or (
            others == parse.frames and not _NO_STEPS.search(parse.text.lower())
        ):
            return parse

        def noted(entities: tuple[Entity, ...]) -> tuple[Entity, ...]:
            # "Without the stairs" does not ask where the stairs are.
            places = [e for e in entities if not _WAYS_AND_AIDS.search(str(e.value).lower())]
            return (*places, Entity("step_free", 0, 0, True, "StepFree"))

        frames = tuple(replace(f, entities=noted(f.entities)) for f in others or parse.frames[:1])
        intent = replace(parse.intent, name=frames[0].intent)
        return replace(parse, intent=intent, entities=noted(parse.entities), frames=frames)
