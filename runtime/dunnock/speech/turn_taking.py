"""Turns the commands, timers and urgent calls that the voice loop hears into turns, in order."""

from collections.abc import Callable
from dataclasses import replace

from dunnock.assistant import Assistant
from dunnock.records import Parse, Turn
from dunnock.speech.attention import Invitation, Visits
from dunnock.speech.endpoint import frames_in
from dunnock.speech.thinking import Thinking

_BRIEF = frames_in(0.3)


class TurnTaker:
    """Runs one turn at a time, except that an urgent call overtakes the one under way."""

    def __init__(
        self,
        assistant: Assistant,
        visits: Visits,
        invitation: Invitation,
        *,
        on_begin: Callable[[], None],
        on_turn: Callable[[Turn], None],
    ) -> None:
        self.assistant = assistant
        self._visits, self._invitation = visits, invitation
        self._on_begin, self._on_turn = on_begin, on_turn
        self._running: list[Thinking] = []

    @property
    def is_thinking(self) -> bool:
        """A turn outlasts a frame only while the robot moves."""
        return bool(self._running)

    def answer(self, parse: Parse, spoken_frames: int, *, was_invited: bool) -> None:
        """Respond to speech, unless it was passers-by, a noise or the wake word's last syllable."""
        assistant, sender = self.assistant, self._visits.sender
        # The NLU may reject a bare "no" or "two", which the dialogue can still use.
        was_awaited = was_invited and parse.supported and assistant.awaits_answer(sender)
        is_clear = assistant.understands(parse, sender)
        is_scrap = not parse.text or (spoken_frames <= _BRIEF and not parse.entities)
        if not is_clear and (is_scrap or not was_invited):
            return

        def deliver(turn: Turn) -> None:
            self._invitation.note_answer(turn, was_clear=is_clear, was_awaited=was_awaited)
            self._deliver(turn)

        self._invitation.close()
        self._on_begin()
        self._think(Thinking(sender, lambda: [assistant.respond(parse, sender)], deliver))

    def interrupt(self, call: Parse | str, text: str, *, silently: bool = False) -> None:
        """Handle a parse or a named intent, which was heard as `text`, ahead of all else."""
        assistant, sender = self.assistant, self._visits.sender
        others = {thinking.sender for thinking in self._running} - {sender}
        for thinking in self._running:
            thinking.is_overtaken = True

        def take() -> list[Turn]:
            for other in others:  # An earlier visitor's timer.
                assistant.interrupt("stop", other)
            turn = assistant.interrupt(call, sender)
            replies = () if silently else turn.replies
            return [replace(turn, parse=replace(turn.parse, text=text), replies=replies)]

        self._invitation.close()
        self._on_begin()
        self._think(Thinking(sender, take, self._deliver))

    def fire_reminders(self) -> None:
        """Speak the due timers of this visitor and of earlier ones."""
        for sender in self.assistant.due_senders():
            if self._visits.include(sender) and not self._running:
                self._remind(sender)

    def announce(self, turn: Turn, may_ask: bool = True) -> None:
        """Deliver a turn that no speech caused."""
        # A silent turn asks nothing, and must not open the ear for a question of long ago.
        if may_ask := may_ask and bool(turn.replies):
            self._invitation.forgive_misses()
        self._deliver(turn, may_ask)

    def wait(self) -> None:
        """Deliver the turns under way once they end. A moving robot waits only for one frame."""
        if not (self._running and self._running[-1].ends_before_next_frame(self._is_moving)):
            return
        ended, self._running = self._running, []
        for thinking in ended:
            turns = thinking.turns.result()
            for turn in turns:
                if not thinking.is_overtaken:
                    thinking.deliver(turn)
                else:  # Of timers that fell due together, the others still speak.
                    self._deliver(turn if len(turns) > 1 else replace(turn, replies=()), False)

    def _is_moving(self) -> bool:
        return self.assistant.moving

    def _remind(self, sender: str) -> None:
        assistant = self.assistant
        self._think(
            Thinking(
                sender,
                lambda: [turn for _, turn in assistant.fire_reminders(sender)],
                lambda turn: self.announce(turn, may_ask=sender == self._visits.sender),
            )
        )

    def _think(self, thinking: Thinking) -> None:
        self._running.append(thinking)
        self.wait()

    def _deliver(self, turn: Turn, may_ask: bool = True) -> None:
        self._on_turn(turn)
        asks = may_ask and self.assistant.awaits_answer(self._visits.sender)
        self._invitation.renew(turn if may_ask else None, asks=asks)
