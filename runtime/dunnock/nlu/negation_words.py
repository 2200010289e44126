"""The words of negation, as token keys: without case or apostrophes."""

from collections.abc import Callable
from typing import ClassVar


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _before_a_gerund(_previous: str, following: str) -> bool:
    return following == "from" or (following.endswith("ing") and not following.endswith("thing"))


class ENGLISH:
    """English in more detail: what only looks like a negation, and what kind each one is."""

    reports = _words(
        "cant cannot couldnt wont doesnt didnt isnt arent wasnt werent havent hasnt aint"
    )
    contractions = reports | _words("dont mustnt shouldnt neednt wouldnt")
    weak: ClassVar[dict[str, Callable[[str, str], bool]]] = {
        # These negate only beside certain words: "no need to", "stop unlocking".
        "no": lambda previous, following: (
            following in ("need", "longer", "more", "reason", "point", "circumstances", "account")
            or previous in ("want", "need")
            or _before_a_gerund(previous, following)
        ),
        "forget": lambda previous, following: (
            following == "about" and previous not in ("dont", "not")
        ),
        "hold": lambda _, following: following == "off",
        "instead": lambda _, following: following == "of",
        "forbid": lambda _, following: following == "you",
        **dict.fromkeys(["stop", "quit", "avoid", "refrain", "skip", "without"], _before_a_gerund),
    }
    idioms = _words(
        "dont-forget never-forget dont-mind wouldnt-mind dont-hesitate dont-suppose why-dont "
        "why-not or-not not-only not-sure cant-you couldnt-you wont-you isnt-it isnt-there "
        "cant-wait never-mind"
    )
    refusals = _words("no nope nah na negative")
    adverbs = _words("really even ever quite just actually")
    circumstances = _words("see hear find remember recall know understand sleep read")
    reasons = _words("so because since if when case cause")
    copulas = _words("is are am was were its im thats theyre can still")
    telling = _words("say saying ask asking tell telling mean want let allow allowed")
    filler = adverbs | _words(
        "i you me we to the a an my our your it that this please be do want need"
    )


NEGATIONS = {
    "en": ENGLISH.contractions | _words("not never donot nobody neither") | frozenset(ENGLISH.weak),
    "ar": _words("لا لن لم ليس"),
    "ca": _words("no mai"),
    "da": _words("ikke aldrig"),
    "de": _words("nicht nie niemals kein keine keinen keinem keiner keinesfalls"),
    "es": _words("no nunca jamás jamas"),
    "fr": _words("pas jamais ne"),
    "hi": _words("मत नहीं न"),
    "it": _words("non mai"),
    "ko": _words("마 마세요 말아 말아요 말고 안"),
    "nl": _words("niet nooit geen"),
    "no": _words("ikke aldri"),
    "pl": _words("nie nigdy"),
    "pt": _words("não nao nunca jamais"),
    "ru": _words("не нельзя никогда"),
    "sv": _words("inte aldrig"),
    "uk": _words("не ніколи"),
    "zh": _words("不 别 別 勿 甭"),
}
