"""Tells a plain yes or no."""

from functools import lru_cache

from dunnock.language.tokens import MAX_CHARACTERS, tokenize
from dunnock.records import Parse

# The words are read here as well as the intents, because a project need have neither intent.
YES_INTENTS = frozenset({"affirm", "confirm", "yes"})
_NO_INTENTS = frozenset({"deny", "no", "out_of_scope"})
YES = frozenset({"yes", "yeah", "yep", "yup", "sure", "correct", "right", "exactly", "ok", "okay"})
YES |= {"ja", "oui", "si", "sí", "sì", "sim", "да", "是", "对", "نعم"}
NO = frozenset({"no", "nope", "nah", "neither", "none", "nein", "non", "nee", "não", "нет", "لا"})
FILLERS = frozenset({"i", "did", "do", "that", "thats", "is", "it", "its", "please", "thanks"})
FILLERS |= {"the", "one", "mean", "meant", "of", "them", "oh", "um", "uh", "a", "in", "at", "to"}


def is_consent(answer: Parse) -> bool:
    """Whether an answer is a plain yes."""
    return (answer.supported and says_only(answer, YES)) or (
        answer.intent.name in YES_INTENTS and not any(f.negated for f in answer.frames)
    )


def is_refusal(answer: Parse) -> bool:
    """Whether an answer is a plain no."""
    return answer.intent.name in _NO_INTENTS or says_only(answer, NO)


def is_no(answer: Parse) -> bool:
    """Whether an answer is a refusal, and not merely beside the point."""
    return answer.intent.name != "out_of_scope" and is_refusal(answer)


@lru_cache(maxsize=2)  # A turn asks several times whether its message is a yes, a no or a stop.
def keys_of(text: str) -> frozenset[str]:
    """The different words of a text. One that is too long to be read has none."""
    return frozenset(token.key for token in tokenize(text if len(text) <= MAX_CHARACTERS else ""))


def says_only(answer: Parse, wanted: frozenset[str]) -> bool:
    """Whether a text is some of these words, and at most fillers beside."""
    words = keys_of(answer.text) - FILLERS
    return bool(words) and words <= wanted
