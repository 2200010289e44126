"""The words of negation, as token keys: without case or apostrophes."""

from collections.abc import Callable
from typing import ClassVar

from dunnock.language.tokens import words


def _before_a_gerund(_previous: str, following: str) -> bool:
    return following == "from" or (following.endswith("ing") and not following.endswith("thing"))


class ENGLISH:
    """English in more detail: what only looks like a negation, and what kind each one is."""

    reports = words(
        "cant cannot couldnt wont doesnt didnt isnt arent wasnt werent havent hasnt aint"
    )
    contractions = reports | words("dont mustnt shouldnt neednt wouldnt shant oughtnt")
    exceptions = words("except excluding")
    weak: ClassVar[dict[str, Callable[[str, str], bool]]] = {
        # These negate only beside certain words: "no need to", "stop unlocking".
        "no": lambda previous, following: (
            following in ("need", "longer", "more", "reason", "point", "circumstances", "account")
            or previous in ("want", "need")
            or (following in ("one", "1", "way") and previous not in ("there", "theres", "is"))
            or _before_a_gerund(previous, following)
        ),
        "forget": lambda previous, following: (
            following == "about" and previous not in ("dont", "not")
        ),
        "hold": lambda _, following: following == "off",
        "instead": lambda _, following: following == "of",
        "forbid": lambda _, following: following == "you",
        "refuse": lambda previous, following: previous in ("i", "we") and following == "to",
        "rather": lambda previous, following: not previous and following == "than",
        "none": lambda _, following: following == "of",
        **dict.fromkeys(["forbidden", "prohibited"], lambda _, following: following in ("", "to")),
        **dict.fromkeys(["stop", "quit", "avoid", "refrain", "skip", "without"], _before_a_gerund),
    }
    idioms = words(
        "dont-forget never-forget dont-mind wouldnt-mind dont-hesitate dont-suppose why-dont "
        "why-not or-not not-only cant-you couldnt-you wont-you isnt-it isnt-there "
        "cant-wait never-mind stop-working quit-working no-kidding"
    )
    refusals = words("no nope nah na negative")
    adverbs = words("really even ever quite just actually")
    circumstances = words("see hear find remember recall know understand sleep read")
    reasons = words("so because since if when case cause")
    copulas = words("is are am was were its im thats theyre still")
    telling = words("say saying ask asking tell telling mean want let allow allowed")
    subjects = words("i we he she they it")
    modals = words("can could will would")
    lead_ins = words("please do")
    clause_openers = words("why if whether that")
    unfinished = telling | words("to need think wish like said should would that this it be")
    """A clause that ends in one of these may be about the next: "I didn't say, unlock it"."""
    dictating = words("remind reminder tweet saying")
    retractions = words(
        "actually-no no-wait wait-no never-mind nevermind scratch-that kidding joking"
    )
    last_words = words("no nope cancel forget")
    asides = last_words | words(
        "actually wait sorry oh um uh ok okay please thanks thank just it that can could you i"
    )
    before_an_answer = words(
        "or say says said saying answer answering reply replying vote is was to with him her them"
    )
    undoing = words("cancel stop delete remove clear forget never")
    signs = last_words | words("t nt rather nevermind scratch kidding joking")
    """Words that are no negation alone, but may be part of one."""
    filler = adverbs | words(
        "i you me we to the a an my our your it that this please be do want need"
    )


_NEGATIONS = {
    "en": words("not never donot nobody neither").union(
        ENGLISH.contractions, ENGLISH.exceptions, ENGLISH.weak.keys() - {"rather"}
    ),
    "ar": words("لا لن لم ليس"),
    "ca": words("no mai"),
    "da": words("ikke aldrig"),
    "de": words("nicht nie niemals kein keine keinen keinem keiner keinesfalls"),
    "es": words("no nunca jamás jamas"),
    "fr": words("pas jamais ne"),
    "hi": words("मत नहीं न"),
    "it": words("non mai"),
    "ko": words("마 마세요 말아 말아요 말고 안"),
    "nl": words("niet nooit geen"),
    "no": words("ikke aldri"),
    "pl": words("nie nigdy"),
    "pt": words("não nao nunca jamais"),
    "ru": words("не нельзя никогда"),
    "sv": words("inte aldrig"),
    "uk": words("не ніколи"),
    "zh": words("不 别 別 勿 甭"),
}


def negating_words(language: str) -> frozenset[str]:
    """The words that may negate. A language that is not listed has none."""
    return _NEGATIONS.get(language, frozenset())
