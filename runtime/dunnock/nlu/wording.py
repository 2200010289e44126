"""English sentences that share an intent's words, and cannot mean it.

A project that only teaches "unlock the door" gives a classifier no way to tell that "lock the
door", "who unlocked the door", "cancel unlocking the door" and "the door" mean something else.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from dunnock.language.tokens import words

_PAIRS = (
    "on-off open-close open-shut lock-unlock mute-unmute enable-disable arm-disarm "
    "activate-deactivate connect-disconnect subscribe-unsubscribe block-unblock freeze-unfreeze "
    "increase-decrease"
)
_OPPOSITES = [tuple(pair.split("-"))[::step] for pair in _PAIRS.split() for step in (1, -1)]
_POLES = frozenset(word for word, _ in _OPPOSITES)
_STATES = {"locked": "lock", "unlocked": "unlock", "closed": "close"}
_SWITCHING = words("turn switch power")
# After these a pole is a thing or a state, not a wish: "the lock", "it is open".
_DESCRIBING = words("the a my your is are was its still left")

_QUESTION_OPENERS = words("is are was were did has who why")
_NOT_ORDERS = _QUESTION_OPENERS | words(
    "what whats when where wheres which how hows whos does am im its isnt any if whether"
)
_REQUESTS = words("you dont not there")
_ASKING = _NOT_ORDERS | words("tell show give read list check find know see get bring play")
"""To name a thing is enough to ask for it, or about it."""

_CANCELLING = words("cancel abort undo revoke delete remove erase")
_REMOVING = _CANCELLING | words("clear forget scrap rid drop discard cancelled canceled")
ENDING = _REMOVING | words("stop end quit off out no not dont never pause disable enough mute")
_LEAD_INS = words(
    "please can could will would you i id we want need like to just now ok okay oh actually wait "
    "no sorry hey um uh"
)
_DEFINITE = words("the my your our this that these those")
_COURTESIES = words("please um uh oh")
_LONGEST_BARE_THING = 4


@dataclass(frozen=True, slots=True)
class Wording:
    """How the examples of one intent are worded."""

    only_orders: bool
    """None of them asks or states anything."""
    poles: tuple[str, ...]
    """The words with an opposite, such as "on" and "lock", that any of them uses."""
    usual_poles: tuple[str, ...]
    cancelling: tuple[str, ...] = ()
    """The words such as "cancel" and "delete" that any of them uses."""
    removes: bool = True
    ends: bool = True
    """Whether they tend to remove something; or to remove, stop, switch off or refuse it."""
    things: tuple[str, ...] = ()
    """What they act on, in the singular, if they nearly always say what to do with it too."""


def describe_wording(examples: Sequence[Sequence[str]]) -> Wording:
    """Describe the token keys of one intent's examples."""
    counts = Counter(pole for keys in examples for pole in _poles(keys))
    # Examples of a word or two, such as "wifi password", are topics.
    are_sentences = 2 * sum(map(len, examples)) > 5 * len(examples)
    return Wording(
        only_orders=are_sentences and all(map(_NOT_ORDERS.isdisjoint, examples)),
        poles=tuple(sorted(counts)),
        usual_poles=tuple(sorted(p for p, count in counts.items() if 3 * count >= len(examples))),
        cancelling=tuple(sorted(_CANCELLING.intersection(chain(*examples)))),
        removes=_are_common(_REMOVING, examples),
        ends=_are_common(ENDING, examples),
        things=tuple(sorted(_things(examples))) if are_sentences else (),
    )


def _are_common(some: frozenset[str], examples: Sequence[Sequence[str]]) -> bool:
    return 12 * sum(not some.isdisjoint(keys) for keys in examples) >= len(examples)


def _things(examples: Sequence[Sequence[str]]) -> set[str]:
    """What follows "the" or "my" and is no verb too. Nothing, if to name a thing is enough."""
    verbs = {keys[0] for keys in examples if not _DEFINITE.isdisjoint(keys[1:2])}
    named = {after for keys in examples for before, after in pairwise(keys) if before in _DEFINITE}
    things = set(map(_singular, named - verbs - _DEFINITE - _COURTESIES))
    bare = [keys for keys in examples if _is_bare_thing(keys, things)]
    if 4 * (len(bare) + sum(not _ASKING.isdisjoint(keys) for keys in examples)) >= len(examples):
        return set()
    return things - set(map(_singular, chain(*bare)))


def _singular(key: str) -> str:
    return key.removesuffix("s")


def _is_bare_thing(keys: Sequence[str], things: Collection[str]) -> bool:
    """Whether a message is like "door", "the front door" or "kitchen lights, please"."""
    said = [key for key in keys if key not in _COURTESIES]
    if not said or _singular(said[-1]) not in things:
        return False
    if said[0] in _DEFINITE:
        return len(said) <= 3
    return len(said) <= 2 and _singular(said[0]) in things


def _poles(keys: Sequence[str]) -> set[str]:
    found = {
        key for before, key in pairwise(["", *keys]) if key in _POLES and before not in _DESCRIBING
    }
    if "keep" in keys or "leave" in keys:
        found.update(_STATES[key] for key in keys if key in _STATES)
    # Elsewhere these are prepositions.
    is_switch = keys[-1] in ("on", "off") or not _SWITCHING.isdisjoint(keys)
    return found if is_switch else found - {"on", "off"}


def _is_question(keys: Sequence[str]) -> bool:
    """Whether what opens like a question is one. "Are you able to" and "why not" ask for it."""
    is_request = keys[0] != "did" and not _REQUESTS.isdisjoint(keys[1:2])
    asks_leave = " ".join(keys[1:3]) in ("it possible", "it ok", "it okay")
    return not (is_request or asks_leave)


def _calls_off(keys: Sequence[str], wording: Wording) -> bool:
    """Whether it cancels something, to an intent whose examples do nothing of the kind."""
    if wording.removes:
        return False
    for place, key in enumerate(keys):
        is_phrase = key == "call" and "off" in keys[place + 1 : place + 2]
        is_new = key in _CANCELLING and key not in wording.cancelling
        if (is_new or is_phrase) and (after := keys[place + 1 + is_phrase :]):
            # "Cancel the music" may be a way to stop it; "cancel stopping the music" is not.
            is_about_a_deed = after[0].endswith("ing") and not after[0].endswith("thing")
            if _LEAD_INS.issuperset(keys[:place]):
                return is_about_a_deed or not wording.ends
            if is_about_a_deed and keys[place - 1] != "to":
                return True
    return False


class Misfits:
    """Finds an intent's opposite, a question about it, its cancelling, and its object alone."""

    def __init__(self, wordings: Mapping[str, Wording]) -> None:
        self._wordings = wordings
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
        states = {state for state, pole in _STATES.items() if pole in untaught}
        self._signs = untaught | states | _CANCELLING | {"call"}

    def cannot_mean(self, keys: Sequence[str], label: str) -> bool:
        """Whether a sentence is about a label, but does not ask for it."""
        if (wording := self._wordings.get(label)) is None:
            return False
        if wording.only_orders and keys[0] in _QUESTION_OPENERS and _is_question(keys):
            return True
        if len(keys) <= _LONGEST_BARE_THING and _is_bare_thing(keys, wording.things):
            return True
        return not self._signs.isdisjoint(keys) and (
            _calls_off(keys, wording)
            or any(
                usual not in keys and opposite in _poles(keys)
                for usual, opposite in self._opposites[label]
            )
        )
