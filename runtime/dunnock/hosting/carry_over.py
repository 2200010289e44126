"""Moves a conversation to the domain and policies of an updated assistant."""

import copy
from typing import Any

from dunnock.dialogue.conversations import Conversation
from dunnock.dialogue.messages import has_known_intents
from dunnock.dialogue.policies.ensemble import Policies
from dunnock.dialogue.tracking.state import DialogueState, SlotFeatures, StoryView, slot_feature
from dunnock.dialogue.tracking.tracker import OpenForm, Tracker
from dunnock.records import REQUESTED_SLOT
from dunnock.schema.domain import Domain


def dropped_slots(old: Domain, new: Domain) -> list[str]:
    """The slots that are gone, or of another type, so that their values mean nothing now."""
    return [
        name
        for name, slot in old.slots.items()
        if name not in new.slots or new.slots[name].type != slot.type
    ]


def carry_over(conversation: Conversation, policies: Policies) -> None:
    """Keep all that the new domain has a place for. The caller holds the conversation's lock."""
    old, domain = conversation.tracker, policies.domain
    new = conversation.tracker = _Translation(old, policies.new_tracker()).tracker()
    was_asking = old.form and old.slots.get(REQUESTED_SLOT)
    is_lost = bool(was_asking and not new.slots.get(REQUESTED_SLOT))
    if question := conversation.question:
        # A snapshot is of the old domain, so a turn that was broken off cannot go on.
        is_lost |= bool(question.resume) or question.slots != old.slots
        is_lost |= not has_known_intents(domain, question.command.parse)
        conversation.question = None if is_lost else question._replace(before=None, slots=new.slots)
    waiting = conversation.waiting.commands if conversation.waiting else ()
    # A later command may count on an earlier one, so they wait all together or not at all.
    if is_lost or not all(has_known_intents(domain, command.parse) for command in waiting):
        conversation.waiting = None


class _Translation:
    """Rewrites the history too, so that a story goes on and a message can still be taken back."""

    def __init__(self, old: Tracker, fresh: Tracker) -> None:
        self._old, self._fresh, self._domain = old, fresh, fresh.domain
        self._kept = old.initial_slots.keys() & fresh.initial_slots.keys()
        self._kept -= set(dropped_slots(old.domain, fresh.domain))
        self._last: tuple[object, dict[str, Any], SlotFeatures] = (None, {}, frozenset())

    def tracker(self) -> Tracker:
        old, fresh = self._old, self._fresh
        new = copy.copy(old)
        new.domain, new.story_filter, new.steps = fresh.domain, fresh.story_filter, fresh.steps
        new.initial_slots, new.initial_features = fresh.initial_slots, fresh.initial_features
        view = self._first_view()
        for old_step in old.steps:
            step, before = copy.copy(old_step), old_step.before
            slots, features = self._slots(before.slots, before.form)
            form = self._form(before.form)
            step.state = step.state._replace(loop=form.name if form else None, slots=features)
            step.before = before._replace(slots=slots, form=form, view=view)
            step.before = step.before._replace(spent=self._spent(before.spent))
            step.strays_at = None
            new.steps.append(step)
            if new.story_filter:
                view = new.story_filter.extend(view, step.state, step.hidden, step.forced)
        new.slots, new.features = self._slots(old.slots, old.form)
        new.form, new.spent, new.view = self._form(old.form), self._spent(old.spent), view
        return new

    def _slots(
        self, slots: dict[str, Any], form: OpenForm | None
    ) -> tuple[dict[str, Any], SlotFeatures]:
        is_closed = form is not None and self._form(form) is None
        if self._last[0] is not slots:  # most steps share their slots with the one before
            was_unset = self._old.initial_slots
            values = self._fresh.initial_slots | {
                name: slots[name]
                for name in self._kept
                if slots[name] is not None or was_unset[name] is not None
            }
            self._last = slots, values, self._features(values)
        _, values, features = self._last
        requested = values.get(REQUESTED_SLOT)
        if requested and (is_closed or str(requested) not in self._kept):
            values = {**values, REQUESTED_SLOT: None}
            features = self._features(values)
        return values, features

    def _features(self, values: dict[str, Any]) -> SlotFeatures:
        pairs = ((name, slot_feature(s, values[name])) for name, s in self._domain.slots.items())
        return frozenset((name, feature) for name, feature in pairs if feature is not None)

    def _form(self, form: OpenForm | None) -> OpenForm | None:
        if form is None or form.name not in self._domain.forms:
            return None
        return form._replace(asked=form.asked & self._kept)

    def _spent(self, spent: frozenset[tuple[str, str]]) -> frozenset[tuple[str, str]]:
        return frozenset(pair for pair in spent if pair[1] in self._kept)

    def _first_view(self) -> StoryView:
        """Stories see past rules' turns, so they may remember more than the steps do."""
        old, story_filter = self._old, self._fresh.story_filter
        if not (old.steps and story_filter):
            return StoryView()

        def kept(state: DialogueState) -> DialogueState:
            slots = frozenset(pair for pair in state.slots if pair[0] in self._kept)
            loop = state.loop if state.loop in self._domain.forms else None
            return state._replace(loop=loop, slots=slots)

        view = old.steps[0].before.view
        return view._replace(states=tuple(map(kept, view.states[-story_filter.length :])))
