"""How one clause bears on the next: corrections, conditions, quotations and negation."""

from collections.abc import Sequence

from dunnock.language.negation_words import ENGLISH as NEGATIVE
from dunnock.nlu.commands import Command, CommandReader
from dunnock.nlu.connector_words import ENGLISH
from dunnock.nlu.connectors import Connectors, Link
from dunnock.nlu.negation import retractions


class Clauses:
    """The rules that no classifier can learn from single commands. In doubt, less is done."""

    def __init__(self, reader: CommandReader, connectors: Connectors) -> None:
        self._reader, self._articles = reader, connectors.articles
        self._is_english = connectors.is_english

    def belong_together(self, link: Link, left: Command, right: Command) -> bool:
        """Whether carrying out two pieces one by one could do what the speaker did not mean."""
        before, after = left.keys, right.keys
        is_loose = link in (Link.PUNCTUATION, Link.CONTRAST)
        if link is Link.PUNCTUATION and self._is_negative(left) and not left.negated:
            return True  # "I don't want you to, unlock the door"
        if link is Link.CONTRAST and after[0] in self._articles:
            return True  # "all the lights but the hall"
        if link <= Link.PLAIN and self._adds_details(left, right):
            return True
        if not self._is_english:
            is_brief = link is Link.PUNCTUATION and min(len(before), len(after)) < 3
            return is_brief or (is_loose and self._is_negative(right))
        if link is Link.PUNCTUATION and any(map(ENGLISH.courtesies.issuperset, (before, after))):
            return True
        if any(found.position >= len(before) for found in retractions(before + after)) and not any(
            retractions(after)
        ):
            return True  # "unlock the door, forget it"
        if is_loose and self._is_negative(right) and not right.negated:
            return True  # "unlock the door, don't do that"
        if after[0] in ENGLISH.corrections and (is_loose or after[0] == "not"):
            return after[0] != "never" or not right.negated
        if link is Link.PUNCTUATION and after[:2] in (["i", "mean"], ["i", "meant"]):
            return True
        if link is Link.PLAIN and (before[-1] in ENGLISH.light_verbs or before[-1] == "ahead"):
            return True  # "go ahead and unlock the door"
        if link is Link.PLAIN and "between" in before and "and" not in before:
            return True
        if before[0] in ENGLISH.conditions:
            return True
        if link <= Link.PLAIN and after[0] not in ENGLISH.fresh_starts:
            said = f" {' '.join(before)} "
            return any(f" {phrase} " in said for phrase in ENGLISH.quoting)
        return False

    def with_negations(self, commands: Sequence[Command], links: Sequence[Link]) -> list[Command]:
        """The commands, negated wherever a neighbour's negation may be meant for them too."""
        settled = list(commands[:1])
        is_carried = False
        for link, command in zip(links, commands[1:], strict=True):
            is_carried = self._reaches(link, settled[-1], command, is_carried)
            if command.negated or self._is_bare_negation(command):
                settled = [
                    earlier._replace(negated=True)
                    if self._takes_back(command, earlier)
                    else earlier
                    for earlier in settled
                ]
            settled.append(command._replace(negated=True) if is_carried else command)
        return settled

    def _adds_details(self, left: Command, right: Command) -> bool:
        """Whether the right only says more of the left's command: "for two and outdoors"."""
        kinds = {entity.entity for entity in left.entities}
        return (
            left.label == right.label
            and not any(entity.entity in kinds for entity in right.entities)
            and right.keys[0] not in set(left.keys) - self._articles
            and left.negated == right.negated
        )

    def _is_negative(self, command: Command) -> bool:
        return self._reader.is_negated(command.tokens, command.entities, None)

    def _reaches(self, link: Link, left: Command, right: Command, was_carried: bool) -> bool:
        """Whether a negation on the left may cover the right as well."""
        if link >= Link.CONTRAST or not (was_carried or self._is_negative(left)):
            return False
        if not self._is_english:
            return True
        before, after = left.keys, right.keys
        if after[0] in ENGLISH.fresh_starts or "instead" in (after[0], after[-1]):
            return False
        if was_carried:
            return True
        words = [key for key in before if key != "please"]
        verb = (
            words[1:] if words[:1] == ["dont"] else words[2:] if words[:2] == ["do", "not"] else []
        )
        if not verb or not left.negated:
            # "Never ...", "I don't want you to ..." and "no need to ..." govern whole lists.
            return link is not Link.ADDITION and NEGATIVE.reports.isdisjoint(before)
        if link is Link.PUNCTUATION or link is Link.ADDITION:
            return False
        return (
            link is Link.SEQUENCE
            or verb[0] in ENGLISH.light_verbs
            or left.label == right.label
            or not ENGLISH.pronouns.isdisjoint(after)
        )

    def _is_bare_negation(self, command: Command) -> bool:
        """Whether it ends in a negation of nothing in particular: "no, don't do that"."""
        words = [key for key in command.keys if key not in NEGATIVE.filler]
        return self._is_english and words[-1:] in (["dont"], ["not"]) and self._is_negative(command)

    def _takes_back(self, later: Command, earlier: Command) -> bool:
        if self._is_bare_negation(later) or (self._is_english and any(retractions(later.keys))):
            return True
        first, second = ({(e.entity, str(e.value)) for e in c.entities} for c in (earlier, later))
        return later.label == earlier.label and (first <= second or second <= first)
