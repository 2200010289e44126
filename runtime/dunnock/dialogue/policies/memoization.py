"""Memoization: the next action of a story that the conversation has followed exactly."""

from collections.abc import Iterator

from dunnock.dialogue.events import LISTEN
from dunnock.dialogue.tracking.state import DialogueState, StoryFilter, StoryView
from dunnock.dialogue.tracking.tracker import Step, Tracker
from dunnock.schema.config import MemoizationConfig

History = tuple[DialogueState, ...]


class Memoization:
    """Looks histories up. The augmented kind also tries again with the oldest steps forgotten."""

    def __init__(self, config: MemoizationConfig, memories: dict[History, str | None]) -> None:
        self._config = config
        self._memories = memories
        self._intents = {history[-1].intent for history in memories}
        self._openings = {history[1].previous for history in memories if len(history) > 1}
        # Without a limit, one state more than any story has is enough to tell that none matches.
        self.history = config.max_history or max(map(len, memories), default=0) + 1

    def recall(self, tracker: Tracker, states: History) -> tuple[str, History] | None:
        """The remembered action for the story view `states`, and the history that gave it."""
        history = states[-self.history :]
        if action := self._memories.get(history):
            return action, history
        if not (self._config.augmented and tracker.story_filter and states):
            return None
        if tracker.previous == LISTEN and tracker.intent not in self._intents:
            return None
        steps, state = list(tracker.steps), tracker.state()
        for cut in self._cuts(steps):
            shorter = self._as_if_begun(tracker, tracker.story_filter, steps[cut:], state, True)
            if action := self._memories.get(history := shorter[-self.history :]):
                return action, history
        return None

    def recall_opening(self, tracker: Tracker) -> tuple[str, History] | None:
        """The next action of a story whose first step is an action that a rule has just run.

        For example, a rule answers `unlock` with `utter_sure`, and a story goes on from
        `utter_sure` to a yes. `recall` skips the rule's turn, so it cannot match that story.
        """
        if not (self._config.augmented and tracker.story_filter):
            return None
        steps, state = list(tracker.steps)[-self.history :], tracker.state()
        for cut, step in enumerate(steps):
            if step.hidden and step.action != LISTEN and step.action in self._openings:
                history = self._as_if_begun(
                    tracker, tracker.story_filter, steps[cut:], state, False
                )
                if action := self._memories.get(history):
                    return action, history
        return None

    def _cuts(self, steps: list[Step]) -> Iterator[int]:
        """Where a shorter history may begin, longest first."""
        first = 0
        if limit := self._config.max_history:
            listens = (i for i in range(len(steps) - limit - 1, 0, -1) if steps[i].action == LISTEN)
            first = next(listens, 0)
        for cut in range(first, len(steps)):
            if (stray := steps[cut].strays_at) and not stray.is_undone:
                continue
            # A history that is too short to fill the limit must open as a story does.
            if (limit and len(steps) - cut >= limit) or steps[cut].action in self._openings:
                yield cut

    def _as_if_begun(
        self,
        tracker: Tracker,
        story_filter: StoryFilter,
        steps: list[Step],
        current: DialogueState,
        hides: bool,
    ) -> History:
        """The story view of a conversation that had only these steps. Empty if it fits no story.

        The intents, slots and form from before the first step are forgotten. With `hides`, the
        turns of rules are skipped as usual.
        """
        initial = tracker.initial_features
        view = story_filter.extend(
            StoryView(), DialogueState(None, (), None, None, initial), False, True
        )
        heard = loop_set = False
        slots_set: frozenset[str] = frozenset()
        for step, after in zip(steps, [*steps[1:], None], strict=True):
            heard |= step.heard
            loop_set |= step.loop_set
            slots_set |= step.slots_set
            intent, entities, previous, loop, slots = after.state if after else current
            if slots or initial:
                kept = [pair for pair in slots if pair[0] in slots_set]
                slots = frozenset(kept + [pair for pair in initial if pair[0] not in slots_set])
            if not heard:
                intent, entities = None, ()
            state = DialogueState(intent, entities, previous, loop if loop_set else None, slots)
            hidden, forced = (hides and after.hidden, after.forced) if after else (False, False)
            view = story_filter.extend(view, state, hidden, forced)
            strayed = heard and not view.hiding and view.states not in self._memories
            if strayed and not self._config.max_history:
                if hides:
                    steps[0].strays_at = after
                return ()
        return view.states
