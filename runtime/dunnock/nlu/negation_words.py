"""The words of negation, as token keys: without case or apostrophes."""

from collections.abc import Callable
from typing import ClassVar


def word_set(text: str) -> frozenset[str]:
    """The words of a text."""
    return frozenset(text.split())


def _before_a_gerund(_previous: str, following: str) -> bool:
    return following == "from" or (following.endswith("ing") and not following.endswith("thing"))


class ENGLISH:
    """English in more detail: what only looks like a negation, and what kind each one is."""

    reports = word_set(
        "cant cannot couldnt wont doesnt didnt isnt arent wasnt werent havent hasnt aint"
    )
    contractions = reports | word_set("dont mustnt shouldnt neednt wouldnt shant oughtnt")
    exceptions = word_set("except excluding")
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
    idioms = word_set(
        "dont-forget never-forget dont-mind wouldnt-mind dont-hesitate dont-suppose why-dont "
        "why-not or-not not-only cant-you couldnt-you wont-you isnt-it isnt-there "
        "cant-wait never-mind stop-working quit-working no-kidding"
    )
    refusals = word_set("no nope nah na negative")
    adverbs = word_set("really even ever quite just actually")
    circumstances = word_set("see hear find remember recall know understand sleep read")
    reasons = word_set("so because since if when case cause")
    copulas = word_set("is are am was were its im thats theyre still")
    telling = word_set("say saying ask asking tell telling mean want let allow allowed")
    subjects = word_set("i we he she they it")
    modals = word_set("can could will would")
    lead_ins = word_set("please do")
    clause_openers = word_set("why if whether that")
    unfinished = telling | word_set("to need think wish like said should would that this it be")
    """A clause that ends in one of these may be about the next: "I didn't say, unlock it"."""
    dictating = word_set("remind reminder tweet saying")
    retractions = word_set(
        "actually-no no-wait wait-no never-mind nevermind scratch-that kidding joking"
    )
    last_words = word_set("no nope cancel forget")
    asides = last_words | word_set(
        "actually wait sorry oh um uh ok okay please thanks thank just it that can could you i"
    )
    before_an_answer = word_set(
        "or say says said saying answer answering reply replying vote is was to with him her them"
    )
    undoing = word_set("cancel stop delete remove clear forget never")
    signs = last_words | word_set("t nt rather nevermind scratch kidding joking")
    """Words that are no negation alone, but may be part of one."""
    filler = adverbs | word_set(
        "i you me we to the a an my our your it that this please be do want need"
    )


NEGATIONS = {
    "en": word_set("not never donot nobody neither").union(
        ENGLISH.contractions, ENGLISH.exceptions, ENGLISH.weak.keys() - {"rather"}
    ),
    "ar": word_set("لا لن لم ليس"),
    "ca": word_set("no mai"),
    "da": word_set("ikke aldrig"),
    "de": word_set("nicht nie niemals kein keine keinen keinem keiner keinesfalls"),
    "es": word_set("no nunca jamás jamas"),
    "fr": word_set("pas jamais ne"),
    "hi": word_set("मत नहीं न"),
    "it": word_set("non mai"),
    "ko": word_set("마 마세요 말아 말아요 말고 안"),
    "nl": word_set("niet nooit geen"),
    "no": word_set("ikke aldri"),
    "pl": word_set("nie nigdy"),
    "pt": word_set("não nao nunca jamais"),
    "ru": word_set("не нельзя никогда"),
    "sv": word_set("inte aldrig"),
    "uk": word_set("не ніколи"),
    "zh": word_set("不 别 別 勿 甭"),
}
