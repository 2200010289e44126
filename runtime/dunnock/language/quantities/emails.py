"""Email addresses, written or dictated: "john dot smith at example dot com"."""

import re
from collections.abc import Iterator

from dunnock.language.quantities.sentence import Scanner
from dunnock.language.tokens import words

_WRITTEN = re.compile(r"(?<![\w.+%-])\w[\w.+%'-]{0,63}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}")
_SIGNS = {"dot": ".", "underscore": "_", "dash": "-", "hyphen": "-", "plus": "+", "+": "+"}
_ENDINGS = words("com org net edu gov info biz dev app example")
# Words that come before a name, or before "at" and a web site, but are no part of a name.
_NOT_A_NAME = words(
    "a an the is its it was be to from for on at and or of with use using as cc me us him her "
    "them you i im my his our their your this that email emails mail address contact send write "
    "add please yes no ok okay sure um uh well so look looking shop shopping buy order online "
    "available found find work works working here there out up visit website site page"
)
_MAX_TOKENS = 40


def find_emails(sentence: Scanner, dictated: bool) -> dict[int, tuple[int, str]]:
    """For the first token of each address, the index after its last token, and the address."""
    found: dict[int, tuple[int, str]] = {}
    if "@" in sentence.text:
        starts = {token.start: index for index, token in enumerate(sentence.tokens)}
        ends = {token.end: index + 1 for index, token in enumerate(sentence.tokens)}
        for match in _WRITTEN.finditer(sentence.text):
            if match.start() in starts and match.end() in ends:
                found[starts[match.start()]] = ends[match.end()], match[0]
    if dictated and ("dot" in sentence.keys or "." in sentence.text):
        for start, end, address in _dictated(sentence):
            if not any(first < end and start < last for first, (last, _) in found.items()):
                found[start] = end, address
    return found


def _dictated(sentence: Scanner) -> Iterator[tuple[int, int, str]]:
    for at, key in enumerate(sentence.keys):
        if key in ("at", "@") and (end := _end_of_domain(sentence, at + 1)):
            start = _start_of_name(sentence, at)
            address = f"{_spell(sentence, start, at)}@{_spell(sentence, at + 1, end)}"
            if _WRITTEN.fullmatch(address):
                yield start, end, address


def _end_of_domain(sentence: Scanner, start: int) -> int:
    """The index after the last "dot com" of a domain, or 0."""
    keys = sentence.keys
    end = loose_words = 0
    for index in range(start, min(sentence.length, start + _MAX_TOKENS)):
        key = keys[index]
        dotted = keys[index - 1] == "dot" or sentence.gap(index) == "."
        if dotted and index > start and (key in _ENDINGS or (len(key) == 2 and key.isalpha())):
            end = index + 1
        elif key not in _SIGNS and not dotted:
            is_tied = sentence.gap(index) != " " or keys[index - 1] in _SIGNS
            loose_words += len(key) > 1 and not is_tied
            if end or loose_words > 2 or key in ("at", "@"):
                break
    return end


def _start_of_name(sentence: Scanner, at: int) -> int:
    """Walk back over letters, digits, signs and up to two plain words, as in "john smith"."""
    keys = sentence.keys
    start, plain_words = at, 0
    while start > 0 and at - start < _MAX_TOKENS:
        key, gap = keys[start - 1], sentence.gap(start)
        if gap.strip() and gap not in ("-", ".", "_") and start < at:
            break
        tied = start < at and (gap != " " or keys[start] in _SIGNS)
        spelled = len(key) == 1 and (len(keys[start]) == 1 or len(keys[start - 2]) == 1)
        if not (tied or spelled or key in _SIGNS or sentence.numbers[start - 1] is not None):
            plain_words += 1
            if (key in _NOT_A_NAME and keys[start - 2] not in _SIGNS) or plain_words > 2:
                break
        start -= 1
    return start


def _spell(sentence: Scanner, start: int, end: int) -> str:
    pieces = []
    for index in range(start, end):
        gap = sentence.gap(index)
        pieces += [gap] if index > start and gap in ("-", ".", "_") else []
        pieces.append(_SIGNS.get(sentence.keys[index], sentence.keys[index]))
    return "".join(pieces)
