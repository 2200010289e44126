"""Cuts a message into commands, and tells a request from a yes, a no or a stop."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from dunnock.dialogue.events import UserSaid
from dunnock.dialogue.messages import is_stated, with_intent
from dunnock.language.words import STOP_INTENTS, Kind, Words, keys_of
from dunnock.records import (
    ANSWER_INTENT,
    FAINT_ALARM,
    FALLBACK_INTENT,
    Doubt,
    Entity,
    Frame,
    Intent,
    Parse,
    Reason,
)
from dunnock.schema.domain import UNMARKED, Domain

WORTH_ASKING = frozenset(
    map(Reason, ("reported", "statement", "question", "condition", "later", "unknown_name"))
) | {Reason.MISHEARD, Reason.MAYBE_URGENT}
"""The doubts that a yes can settle. After the others, the command is not what was meant."""
_COURTESIES = frozenset({"greet", "greeting", "hello", "thank", "thanks", "thank_you", "thankyou"})
_FAREWELLS = frozenset({"goodbye", "bye", "farewell"})
_NO_COMMANDS = ("out_of_scope", ANSWER_INTENT)
_AGREEING = Kind.YES | Kind.GO_AHEAD
_SURE_OVERHEARD = 0.9
"""The confidence that an overheard cry for help or stop needs. Passing talk reaches lower ones."""
_CLEAR_ALARM = 0.5
"""From `FAINT_ALARM` up to this confidence, the robot asks, if the project has a question."""
_FAINT_STOP = 0.2
"""The confidence in a stop intent at which a moving robot stops."""
_SURE_AFTER_WARNING = 0.75
"""The confidence that a command needs to be carried out after a warning such as "hang on"."""
_SHORTEST_URGENT = 10
"""In characters. The classifier is sure of the mere start of an example, such as "I've been"."""


class Role(Enum):
    """What a command is to the conversation."""

    REQUEST = auto()
    YES = auto()
    HEDGED_YES = auto()
    """A yes with more to it, as in "yes, after lunch"."""
    NO = auto()
    NEVER_MIND = auto()
    REPEAT = auto()
    STOP = auto()


class Command(NamedTuple):
    """One command of a message, as the gate sees it."""

    message: UserSaid
    role: Role = Role.REQUEST
    reason: Reason | None = None
    """Why the parse says that it should not be obeyed as it stands, if it does."""
    kinds: Kind = Kind.OTHER
    """What its opening words are, by the language's lists: a yes, a no, a stop and so on."""
    answers: bool = False
    """Whether it has been found to answer the open question."""
    is_overheard: bool = False

    @property
    def parse(self) -> Parse:
        return self.message.parse

    @property
    def isolated(self) -> Parse:
        """Its parse, with the rest of the sentence blanked out."""
        start = self.parse.frames[0].start if self.message.own_text and self.parse.frames else 0
        return replace(self.parse, text=" " * start + self.message.text)

    @property
    def intent(self) -> str:
        return self.message.parse.intent.name

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        frames = self.message.parse.frames
        return frames[0].doubts if frames else ()

    @property
    def is_yes(self) -> bool:
        return self.role in (Role.YES, Role.HEDGED_YES)

    @property
    def is_negated(self) -> bool:
        return self.reason is Reason.NEGATED

    @property
    def is_courtesy(self) -> bool:
        """Whether it is a greeting or thanks, whose "How can I help?" holds nothing up."""
        return self.intent in _COURTESIES

    @property
    def is_farewell(self) -> bool:
        """Whether it ends a visit, so that a later yes may be someone else's."""
        return self.intent in _FAREWELLS or Kind.FAREWELL in self.kinds

    def answering(self, answers: bool = True) -> "Command":
        # Every turn of a form comes here, and `_replace` is several times slower.
        return Command(self.message, self.role, self.reason, self.kinds, answers, self.is_overheard)

    def with_whole_text(self) -> "Command":
        """The command as if the whole sentence were its words."""
        return self._replace(message=self.message._replace(own_text=None))

    def without(self, aside: Sequence[Entity]) -> "Command":
        """The command as a yes would leave it: sure, with no doubts, and without these values."""
        kept = tuple(entity for entity in self.parse.entities if entity not in aside)
        frames = tuple(replace(frame, entities=kept, doubts=()) for frame in self.parse.frames)
        sure = Intent(self.intent, 1.0)
        parse = replace(self.parse, intent=sure, entities=kept, frames=frames, supported=True)
        return self._replace(message=self.message._replace(parse=parse))

    def meaning(self, intent: str | None, role: Role) -> "Command":
        """The command in this role, and with this intent if the project has one for the role."""
        if intent is None or intent == self.intent:
            return self._replace(role=role)
        message = self.message._replace(parse=with_intent(self.parse, intent))
        return self._replace(message=message, role=role, reason=None)


class RoleReader:
    """Reads words as well as intents, because a project need have no intent for yes or stop."""

    def __init__(
        self,
        domain: Domain,
        words: Words,
        yes_intents: Sequence[str],
        no_intents: Sequence[str],
        answer_intents: Sequence[str],
    ) -> None:
        """`answer_intents` are those that stories have only in reply to the robot."""
        self.words, self._domain, self._answer_intents = words, domain, frozenset(answer_intents)
        self.yes_intents, self.no_intents, self._stop_intents = (
            [name for name in names if name in domain.intents]
            for names in (yes_intents, no_intents, STOP_INTENTS)
        )
        self._with_roles = {*self.yes_intents, *self.no_intents, *self._stop_intents}
        self.urgent_intents = domain.urgent_intents
        self._askable = [n for n in self.urgent_intents if f"utter_shall_i_{n}" in domain.responses]

    def read(self, message: UserSaid, is_moving: bool = False) -> list[Command]:
        """The commands to carry out or decline, in order, and then the doubted ones."""
        parse = message.parse
        if message.external:
            is_stop = parse.intent.name in STOP_INTENTS
            return [Command(message, Role.STOP if is_stop else Role.REQUEST)]
        commands = self._commands(message, is_moving)
        if self._askable:
            commands[0] = self._with_faint_call(commands[0])
        if is_moving and not self.is_urgent(commands[0]) and self._warns(parse):
            # The rest is mostly the reason for waiting, so only a sure command is kept.
            undoubted = (c for c in commands if not c.reason)
            sure = (c for c in undoubted if c.parse.intent.confidence >= _SURE_AFTER_WARNING)
            kept = (c for c in sure if c.role is Role.REQUEST and c.intent != "out_of_scope")
            return [self.as_stop(commands[0]), *kept]
        return commands

    def _warns(self, parse: Parse) -> bool:
        """Whether a message may mean "wait" or "look out"."""
        chance = sum(i.confidence for i in parse.intent_ranking if i.name in self._stop_intents)
        is_likely = chance >= _FAINT_STOP and parse.reason is not Reason.NEGATED
        return is_likely or self.words.has(keys_of(parse.text), self.words.warnings)

    def _with_faint_call(self, command: Command) -> Command:
        """The command as one to ask about, if it may or may not be a cry for help."""
        parse = command.parse
        if command.role is not Role.REQUEST or command.reason not in (None, Reason.UNSURE):
            return command
        ranked = [parse.intent] if command.intent in self._askable else parse.intent_ranking
        calls = [intent for intent in ranked if intent.name in self._askable]
        least = FAINT_ALARM / 2 if command.reason else FAINT_ALARM  # nothing else explains it
        if not least <= sum(call.confidence for call in calls) < _CLEAR_ALARM:
            return command
        return command.meaning(calls[0].name, Role.REQUEST)._replace(reason=Reason.MAYBE_URGENT)

    def _commands(self, message: UserSaid, is_moving: bool) -> list[Command]:
        parse = message.parse
        frames = (*parse.frames, *parse.doubted)
        if not frames or (len(frames) == 1 and parse.intent.name != FALLBACK_INTENT):
            return [self._command(message, is_moving)]
        commands = []
        for place, frame in enumerate(frames):
            own_text = parse.text[frame.start : frame.end] if len(frames) > 1 else None
            alone = UserSaid(_alone(parse, frame, is_first=not place), own_text=own_text)
            commands.append(self._command(alone, is_moving))
        return commands

    def is_urgent(self, command: Command) -> bool:
        """Whether a command overtakes everything else."""
        is_marked = command.intent in self.urgent_intents and not command.is_negated
        return is_marked or command.role is Role.STOP

    def is_answer(self, command: Command) -> bool:
        """Whether a command means nothing except as the answer to a question."""
        is_named = command.intent in self._answer_intents and not command.parse.entities
        is_short = command.is_yes or command.role is Role.NO
        return is_short or (is_named and command.role is not Role.STOP)

    def as_stop(self, command: Command) -> Command:
        """The command as a plain stop, with the project's intent for that if it has one."""
        parse = with_intent(command.parse, next(iter(self._stop_intents), FALLBACK_INTENT))
        return Command(command.message._replace(parse=parse), Role.STOP)

    def find_call(self, parse: Parse, is_moving: bool) -> Parse | None:
        """The urgent command in talk that nobody addressed to the robot, if it surely has one."""
        urgent = self.urgent_intents
        ranked = [intent for intent in parse.intent_ranking if intent.name in urgent]
        if parse.intent.name in urgent:
            is_sure = sum(i.confidence for i in ranked) >= _SURE_OVERHEARD
            is_sure &= len(parse.text) >= _SHORTEST_URGENT
            if is_sure or (parse.supported and parse.intent.confidence >= 1):
                return parse
        # A bare "help" with no wake word is a cry for help. `supported`: the audio bears it out.
        if urgent and parse.supported and self.words.kinds(keys_of(parse.text)) is Kind.HELP:
            return with_intent(parse, urgent[0])
        if not parse.supported or not (is_moving or self._stop_intents):
            return None
        is_sure = parse.intent.name in self._stop_intents and len(parse.text) >= _SHORTEST_URGENT
        is_sure &= parse.intent.confidence >= _SURE_OVERHEARD
        is_stop = is_sure or self.words.has(keys_of(parse.text), self.words.warnings)
        return self.as_stop(Command(UserSaid(parse))).parse if is_stop else None

    def _command(self, message: UserSaid, is_moving: bool) -> Command:
        parse = message.parse
        reason = self._reason(parse)
        if reason and reason not in (*WORTH_ASKING, Reason.NEGATED, Reason.EXCEPTION):
            message = message._replace(parse=rejected(parse))
        keys = () if is_stated(parse) else keys_of(message.text)
        kinds = self.words.kinds(keys) if keys else Kind.OTHER
        command = Command(message, Role.REQUEST, reason, kinds if parse.supported else Kind.OTHER)
        is_plain = reason is None and kinds is Kind.OTHER and not is_moving
        if is_plain and command.intent not in self._with_roles:
            return command  # as nearly every message is

        # A confidence of 1 means that the text is one of the project's own short examples.
        is_example = reason is None and parse.intent.confidence >= 1
        if self._is_stop(command, keys, is_moving):
            is_own = command.intent in self._stop_intents or (is_example and not self._stop_intents)
            return (
                command._replace(role=Role.STOP) if is_own and not reason else self.as_stop(command)
            )
        return self._with_role(command, is_example)

    def _reason(self, parse: Parse) -> Reason | None:
        if not parse.frames and parse.intent.name == FALLBACK_INTENT:
            return parse.reason or (Reason.UNSURE if parse.supported else Reason.UNHEARD)
        if any(frame.negated for frame in parse.frames):
            return Reason.NEGATED
        handled = self._domain.intent_marks.get(parse.intent.name, UNMARKED).handles
        left = [d.reason for f in parse.frames for d in f.doubts if d.reason not in handled]
        # A doubt that a yes cannot settle goes first, since False sorts before True.
        return min(left, key=WORTH_ASKING.__contains__, default=None)

    def _is_stop(self, command: Command, keys: Sequence[str], is_moving: bool) -> bool:
        if command.reason is None and command.intent in self._stop_intents:
            return True
        # On the move, a needless stop is the lesser harm: "stop, you're going the wrong way".
        is_unexplained = is_moving and (bool(command.reason) or command.intent in _NO_COMMANDS)
        return self.words.is_plain_stop(keys) or (is_unexplained and self.words.has_stop(keys))

    def _with_role(self, command: Command, is_example: bool) -> Command:
        kinds, intent = command.kinds, command.intent
        is_understood = command.reason is None
        if is_understood and intent in self.yes_intents:
            is_plain = is_agreement(kinds) or (is_example and not command.parse.entities)
            if Kind.NO not in kinds:
                return command._replace(role=Role.YES if is_plain else Role.HEDGED_YES)
        if is_understood and intent in self.no_intents and not is_agreement(kinds):
            return command._replace(role=Role.NO)
        if is_example or (kinds is Kind.REPEAT and "repeat" in intent):
            return command
        if kinds is Kind.REPEAT:
            return command._replace(role=Role.REPEAT)
        if kinds is Kind.YES:
            return command._replace(role=Role.YES)
        if kinds is Kind.NO or (is_understood and intent in self.yes_intents):
            return command.meaning(next(iter(self.no_intents), FALLBACK_INTENT), Role.NO)
        if kinds & ~Kind.NO is Kind.NEVER_MIND and not (is_understood and "cancel" in intent):
            return command._replace(role=Role.NEVER_MIND)
        return command


def stops_among(commands: Sequence[Command]) -> list[Command]:
    return [command for command in commands if command.role is Role.STOP]


def is_agreement(kinds: Kind) -> bool:
    """Whether words say yes or "go ahead", and no more."""
    return bool(kinds) and kinds in _AGREEING


def rejected(parse: Parse) -> Parse:
    """A parse of the same words and values that names no command."""
    if parse.intent.name == FALLBACK_INTENT and not parse.frames:
        return parse
    return replace(parse, intent=Intent(FALLBACK_INTENT, 1.0), frames=())


def _alone(parse: Parse, frame: Frame, is_first: bool) -> Parse:
    """One frame as a parse of its own. It keeps the whole text, which the offsets refer to."""
    intent = Intent(frame.intent, frame.confidence)
    ranking = parse.intent_ranking if is_first else ()
    parts = (ranking or (intent,), frame.entities, (frame,), frame.retrieval_intent)
    responses = parse.response_ranking if is_first else ()
    return Parse(parse.text, intent, *parts, parse.supported, response_ranking=responses)
