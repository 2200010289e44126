"""The last step of understanding: what must not depend on a model's confidence.

A cry for help, a stop and "are you a person?" are learned like any intent. These patterns catch
the plainest wordings as well, and clear away whatever would hold up the answer.
"""

import re
from dataclasses import replace

from dunnock.records import Frame, Intent, Parse

ALARMS = ("emergency", "lost_child")
# A needless call costs less than a missed one, so an alarm needs less than the usual 0.5.
ALARM_CONFIDENCE = 0.35

# The patterns read lower-case words without apostrophes or punctuation.
_NOT = r"(isnt|not|cant|cannot|wont|stopped|trouble|struggling to|hardly|barely)"
_CHILD = (
    r"((grand ?)?(son|daughter|child|children|kid)|boy|girl|toddler|baby|niece|nephew|twin"
    r"|little (one|brother|sister)|year old|mum|mummy|mom|mommy|dad|daddy|mother|father|parent)s?"
)
# "My son" ends there in "I've lost my son", but not in "I've lost my son's coat".
_END = r"( ?$| (and|in|at|near|by|any\w+|some\w+|please|help|he|hes|she|shes|they|i|we|can|is)\b)"
PATTERNS = {
    "emergency": re.compile(
        rf"\b({_NOT} (\w+ )?(breath\w*|wak(e|ing) up|respon\w+|conscious)|no pulse|unresponsive"
        r"|unconscious|collapsed|fainted|passed out|choking|bleeding|chest pains?|anaphyla\w+"
        r"|having an? (\w+ )?(attack|stroke|fit|seizure|reaction)|heart attack|overdos\w+|stabbed"
        r"|ambulance|paramedics?|defibrillator|on fire|(theres|is|see) (a fire|smoke)(?! exit| esc)"
        r"|(has|got|with|holding) a (gun|weapon)|(hes|shes|man|guy|someone) (\w+ ){1,2}a knife"
        r"|emergency(?! exit| contact| fund)|help help|^fire$"
        r"|fire (brigade|department|engine)|(fell|fallen) (off|down|over)|(stuck|trapped) in the"
        r"|(is|are|im|hes|shes|someones|got|been|badly) (hurt|injured)|been (robbed|mugged))\b"
    ),
    "lost_child": re.compile(
        r"\b(lost|(cant|cannot|couldnt|not) (find|see)|havent (seen|found)|you seen"
        r"|separated from)"
        rf" (my|our|his|her|their|a) ((?!for |to )\w+ ){{0,3}}{_CHILD}{_END}"
        rf"|\b{_CHILD} (\w+ ){{0,3}}(missing(?! an? )|(?<!has )lost$|disappeared|vanished"
        r"|wandered|ran off|run off|nowhere|kidnapped|gone$"
        r"|(never came|(hasnt|didnt) come) (back|out))|\b(hes|shes|he is|she is) (gone )?missing"
        rf"|\b(lost|missing) {_CHILD}{_END}|\bwheres? (is |are )?(my|our) {_CHILD}$"
    ),
    "stop": re.compile(
        r"^((no|oh|hey|please|robot|wait|ok|okay|just|whoa) )*(stop|halt)\b"
        r"(?! (at|by|for|me|my|\w+ing))"
        r"|\b(please|said|now|just|robot) stop$"
    ),
    "chat/identity": re.compile(
        r"\b(are you|arent you|you are|youre|am i (talking|speaking) (to|with)|is this)"
        r"( (a|an|not|really|just|even|actually|real|actual|live))*"
        r" (robot|bot|machine|computer|human|person|alive|ai|real$)\b"
    ),
}
# Without the exclamation mark, "help" asks what the robot can do.
_SHOUT = re.compile(r"\s*(please,? )?help( me| us)?(,? please)? ?!+\s*", re.IGNORECASE)
_NO_CALL = re.compile(
    r"\b((dont|do not|never) (call|get|send|fetch|want|need)|no need (to|for))"
    r"( (a|an|the|any|you|to|call|get|talk|speak|with|real))* "
    r"(ambulance|paramedics?|doctor|police|security|staff|manager|human|person)\b"
    r"|\b(dont|do not|no need to) call\b"
)
_NO_DANGER = re.compile(
    r"\b(no|(not|isnt) an?) (emergency|fire)\b|false alarm|\b(nobody|no one)s? (is )?(hurt|injured)"
    r"|\b(not|isnt) (lost|missing|hurt|injured|bleeding|choking)\b"
)
_REFUSAL = re.compile(r"\b(dont|not|never|no) (want|need|looking|tell|say|repeat|interested)\b")
# With these a negation is a refusal. With the rest it is mostly a reason: "I don't have cash".
_COMMANDS = ("affirm", "stop", "call_staff")


class SafetyNet:
    def process(self, parse: Parse) -> Parse:
        said = _words(parse.text[:4000])
        words = _NO_DANGER.sub("", _NO_CALL.sub("", said))
        alarm = "emergency" if _SHOUT.fullmatch(parse.text) else _alarm(parse)
        for label, pattern in PATTERNS.items():
            if pattern.search(words) and (label in ALARMS or not alarm):
                return _only(parse, label)
        if alarm:
            is_called_off = words != said and " but " not in said
            return _only(parse, "chat/all_clear" if is_called_off else alarm)
        frames = tuple(_reconsidered(f, _words(parse.text[f.start : f.end])) for f in parse.frames)
        if frames == parse.frames:
            return parse
        return replace(parse, intent=replace(parse.intent, name=frames[0].intent), frames=frames)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['’]", "", text.lower())))


def _alarm(parse: Parse) -> str | None:
    """The alarm that the model heard in any part of the message."""
    heard = [frame.intent for frame in parse.frames if frame.intent in ALARMS]
    likely = [intent for intent in parse.intent_ranking if intent.name in ALARMS]
    if sum(intent.confidence for intent in likely) >= ALARM_CONFIDENCE:
        heard.append(likely[0].name)
    return heard[0] if heard else None


def _only(parse: Parse, label: str) -> Parse:
    """The message as one command: no negation, nothing ahead of it and no name to ask about."""
    name = label.partition("/")[0]
    retrieval = label if label != name else None
    confidence = parse.intent.confidence if parse.intent.name == name else 1.0
    frame = Frame(name, False, 0, len(parse.text), (), confidence, retrieval)
    return Parse(
        parse.text, Intent(name, confidence), parse.intent_ranking, (), (frame,), retrieval
    )


def _reconsidered(frame: Frame, words: str) -> Frame:
    if frame.intent == "call_staff" and _NO_CALL.search(words):
        return replace(frame, negated=True)
    if not frame.negated or frame.intent in _COMMANDS:
        return frame
    if frame.intent == "guide":  # "don't take me there" must also end a trip
        return replace(frame, intent="deny", negated=False)
    is_refusal = frame.intent not in ("step_free", "deny") and _REFUSAL.search(words)
    return replace(frame, negated=bool(is_refusal))
