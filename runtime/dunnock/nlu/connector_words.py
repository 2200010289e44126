"""The words that join commands, or the targets of one command."""

from typing import NamedTuple

from dunnock.language.tokens import words


class ConnectorWords(NamedTuple):
    """One language's phrases, separated by commas."""

    plain: str
    """These join anything: commands, targets, or the words of a name."""
    sequence: str
    addition: str
    contrast: str
    articles: str = ""
    reversal: str = ""
    """What follows these is to be done before what precedes them."""


CONNECTORS = {
    "en": ConnectorWords(
        "and, &, plus, as well as",
        "then, after that, after this, afterwards, afterward, and finally, and lastly, followed by,"
        "when you're done, once you're done, when that's done, once that's done",
        "also, additionally, while you're at it",
        "but",
        "the, a, an, my, our",
        "but first, but before that, and before that",
    ),
    "ar": ConnectorWords("و", "ثم, بعد ذلك, وبعد ذلك, وبعدها", "وأيضا, وكذلك", "لكن, ولكن"),
    "ca": ConnectorWords("i", "després, llavors", "també", "però", "el, la, els, les, l"),
    "da": ConnectorWords("og", "derefter, bagefter, og så", "også", "men"),
    "de": ConnectorWords(
        "und, sowie",
        "dann, danach, anschließend",
        "außerdem, und auch",
        "aber, sondern",
        "der, die, das, den, dem, im",
    ),
    "es": ConnectorWords(
        "y, e",
        "luego, después, después de eso",
        "también, además",
        "pero, sino",
        "el, la, los, las",
    ),
    "fr": ConnectorWords(
        "et", "puis, ensuite, après ça, et après", "et aussi", "mais", "le, la, les, l, du"
    ),
    "hi": ConnectorWords("और, तथा", "फिर, उसके बाद, इसके बाद", "साथ ही", "लेकिन, मगर"),
    "it": ConnectorWords(
        "e, ed",
        "poi, dopodiché, e dopo",
        "e anche, inoltre",
        "ma, però",
        "il, lo, la, i, gli, le, l",
    ),
    "ko": ConnectorWords("그리고, 및", "그리고 나서, 그다음에, 그런 다음", "또한", "하지만"),
    "nl": ConnectorWords("en", "daarna, vervolgens, en dan", "en ook", "maar", "de, het"),
    "no": ConnectorWords("og", "deretter, etterpå, og så", "også", "men"),
    "pl": ConnectorWords("i, oraz", "potem, a potem, następnie, a następnie", "a także", "ale"),
    "pt": ConnectorWords("e", "depois, depois disso, em seguida", "também", "mas", "o, a, os, as"),
    "ru": ConnectorWords("и", "потом, а потом, затем, а затем, после этого", "а также", "но"),
    "sv": ConnectorWords("och", "sedan, sen, därefter", "också, dessutom", "men"),
    "uk": ConnectorWords("і, й, та", "потім, а потім, після цього", "а також", "але"),
    "zh": ConnectorWords(
        "和, 并, 並, 并且, 並且", "然后, 然後, 接着, 接著", "还有, 還有, 顺便", "但是"
    ),
}


class ENGLISH:
    """English in more detail, as token keys: which clauses lean on the one before."""

    corrections = words("no nope not sorry actually wait rather except never")
    courtesies = words(
        "hello hi hey there robot good morning afternoon evening night bye goodbye see you later "
        "please thanks thank very so much a lot cheers ok okay yes yeah sure right alright well "
        "great lovely perfect excuse me sorry"
    )
    conditions = words("if unless")
    fresh_starts = words(
        "i id im please can could would will do does is are what whats when where wheres which "
        "who how why hey"
    )
    """A clause that begins with one of these stands on its own."""
    quoting = ("remind me to", "reminder to", "saying", "that says", "tell him", "tell her")
    pronouns = words("it them there")
    light_verbs = words("go come try")
    """The negation in "don't go and open it" is meant for the second verb."""
    trailing = words("too also as well please one")
    after_verbs = words("for to with from at by it them me the a my")
    """An unknown word before one of these is likelier a verb than a name."""
    pairing = words("between compare")
