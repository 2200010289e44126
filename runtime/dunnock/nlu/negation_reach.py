"""Whether a negation bears on the command, judged by reading parts of the sentence alone.

"I'm not happy, get me a human" negates nothing that is asked for. In doubt, a negation counts.
"""

import re
from collections.abc import Callable, Container

from dunnock.language.negation_words import ENGLISH
from dunnock.language.tokens import Token
from dunnock.nlu.negation import Negation, Role

_BREAK = re.compile(r"[,;.!?:]")


def reaches_command(
    negation: Negation,
    text: str,
    tokens: list[Token],
    inside_entities: Container[int],
    is_command: Callable[[list[Token]], bool],
) -> bool:
    """`is_command` tells whether some tokens alone have the intent of the whole sentence."""
    position, keys = negation.position, [token.key for token in tokens]
    if negation.role is Role.RETRACTION:
        return is_command(tokens[:position])
    if negation.role is Role.REASON:
        start = max(index for index in range(position) if keys[index] in ENGLISH.reasons)
        return not is_command(tokens[:start])
    if _is_dictated(negation, keys):
        return not is_command(tokens[:position])
    if negation.role is Role.STATEMENT and (end := _clause_end(text, tokens, position)):
        is_complete = (
            keys[end - 1] not in ENGLISH.unfinished
            and keys[end] not in ("to", "that")
            and "you" not in keys[position:end]
            # "I won't let anyone, ever, unlock it" goes on; "I don't want to wait, ..." does not.
            and (ENGLISH.telling.isdisjoint(keys[position:end]) or "to" in keys[position:end])
            and {"and", "or", "nor"}.isdisjoint(keys[end:])
        )
        # A value in the statement would be taken for one of the command's.
        has_value = any(i in inside_entities or tokens[i].number is not None for i in range(end))
        if is_complete and not has_value:
            return not is_command(tokens[end:]) or is_command(tokens[:end])
    return True


def _is_dictated(negation: Negation, keys: list[str]) -> bool:
    """Whether it lies in the words of a message or reminder: "remind me not to be late"."""
    before = keys[: negation.position]
    is_bare_not = keys[negation.position] == "not" and before[-1:] != ["do"]
    return (
        not ENGLISH.dictating.isdisjoint(before)
        and (
            negation.role is Role.STATEMENT
            or (is_bare_not and keys[negation.position + 1 :][:1] == ["to"])
        )
        and {"but", "no", "actually", "wait"}.isdisjoint(before)
        and ENGLISH.telling.isdisjoint(keys[negation.position :])
        and ENGLISH.dictating.isdisjoint(negation.scope)
    )


def _clause_end(text: str, tokens: list[Token], position: int) -> int | None:
    """The index of the first token of the next clause."""
    for index in range(position + 1, len(tokens)):
        pair = [token.key for token in tokens[index : index + 2]]
        if (
            _BREAK.search(text, tokens[index - 1].end, tokens[index].start)
            or pair[0] in ("so", "please")
            or (pair[0] in ENGLISH.modals and pair[1:] == ["you"])
        ):
            return index if index > position + 1 else None
    return None
