"""English sentences that share an intent's words, and cannot mean it.

A project that only teaches "unlock the door" gives a classifier no way to tell that "lock the
door" and "who unlocked the door" mean something else.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dunnock.language.tokens import words as word_set

_PAIRS = (
    "on-off open-close open-shut lock-unlock mute-unmute enable-disable arm-disarm "
    "activate-deactivate connect-disconnect subscribe-unsubscribe block-unblock freeze-unfreeze "
    "increase-decrease"
)
_OPPOSITES = [tuple(pair.split("-"))[::step] for pair in _PAIRS.split() for step in (1, -1)]
_POLES = frozenset(word for word, _ in _OPPOSITES)
_STATES = {"locked": "lock", "unlocked": "unlock", "closed": "close"}
_SWITCHING = frozenset(("turn", "switch", "power"))
# After these a pole is a thing or a state, not a wish: "the lock", "it is open".
_DESCRIBING = word_set("the a my your is are was its still left")
QUESTION_OPENERS = word_set("is are was were did has who why")
_NOT_ORDERS = QUESTION_OPENERS | word_set(
    "what whats when where wheres which how hows whos does am im its isnt any if whether"
)
_REQUESTS = word_set("you dont not there")


@dataclass(frozen=True, slots=True)
class Wording:
    """How the examples of one intent are worded."""

    only_orders: bool
    """None of them asks or states anything."""
    poles: tuple[str, ...]
    """The words with an opposite, such as "on" and "lock", that any of them uses."""
    usual_poles: tuple[str, ...]


def describe_wording(examples: Sequence[Sequence[str]]) -> Wording:
    """Describe the token keys of one intent's examples."""
    counts = Counter(pole for keys in examples for pole in _poles(keys))
    return Wording(
        # Examples of a word or two, such as "wifi password", are topics.
        all(map(_NOT_ORDERS.isdisjoint, examples))
        and 2 * sum(map(len, examples)) > 5 * len(examples),
        tuple(sorted(counts)),
        tuple(sorted(pole for pole, count in counts.items() if 3 * count >= len(examples))),
    )


def _poles(keys: Sequence[str]) -> set[str]:
    found = {
        key
        for previous, key in zip(["", *keys], keys, strict=False)
        if key in _POLES and previous not in _DESCRIBING
    }
    if "keep" in keys or "leave" in keys:
        found.update(_STATES[key] for key in keys if key in _STATES)
    # Elsewhere these are prepositions.
    is_switch = keys[-1] in ("on", "off") or not _SWITCHING.isdisjoint(keys)
    return found if is_switch else found - {"on", "off"}


class Misfits:
    """Finds the opposite of an intent, and a question about it, where the project has neither."""

    def __init__(self, wordings: Mapping[str, Wording]) -> None:
        self._orders = {label for label, wording in wordings.items() if wording.only_orders}
        taught = {pole for wording in wordings.values() for pole in wording.usual_poles}
        self._opposites = {
            label: [
                (usual, opposite)
                for usual, opposite in _OPPOSITES
                if usual in wording.usual_poles
                and opposite not in taught
                and opposite not in wording.poles
            ]
            for label, wording in wordings.items()
        }
        untaught = {word for pairs in self._opposites.values() for _, word in pairs}
        self.signs = untaught | {state for state, pole in _STATES.items() if pole in untaught}
        """A misfit has one of these words, or begins with one of `QUESTION_OPENERS`."""

    def cannot_mean(self, keys: Sequence[str], label: str) -> bool:
        """Whether a sentence is about a label, but does not ask for it."""
        if keys[0] in QUESTION_OPENERS and label in self._orders:
            # "Are you able to" and "why not" ask for it; "did you" does not.
            is_request = keys[0] != "did" and not _REQUESTS.isdisjoint(keys[1:2])
            if not is_request and keys[1:3] not in (
                ["it", "possible"],
                ["it", "ok"],
                ["it", "okay"],
            ):
                return True
        pairs = self._opposites.get(label, ())
        return any(usual not in keys and opposite in _poles(keys) for usual, opposite in pairs)
