"""Turns the commands, timers and urgent calls that the voice loop hears into turns, in order."""

from collections.abc import Callable
from dataclasses import replace

from dunnock.assistant import Assistant
from dunnock.hosting.announcements import Announcement
from dunnock.records import Intent, Parse, Reason, Reply, Turn
from dunnock.speech.attention import Invitation, Visits
from dunnock.speech.detect.endpoint import frames_in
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
        delivers_effects: bool,
    ) -> None:
        self.assistant = assistant
        self._visits, self._invitation = visits, invitation
        self._on_begin, self._on_turn = on_begin, on_turn
        self._delivers_effects = delivers_effects
        self._running: list[Thinking] = []
        self._being_said: list[tuple[str, Reply]] = []
        """Timers' replies, which the assistant keeps until the robot has fallen quiet."""

    @property
    def is_thinking(self) -> bool:
        """A turn outlasts a frame only while the robot moves."""
        return bool(self._running)

    def answer(self, parse: Parse, spoken_frames: int, *, was_invited: bool) -> None:
        """Respond to speech, unless it was a noise or the wake word's last syllable."""
        assistant, sender = self.assistant, self._visits.sender
        was_awaited = was_invited and parse.supported and assistant.awaits_answer(sender)
        is_clear = assistant.understands(parse, sender)
        is_scrap = not parse.text or (spoken_frames <= _BRIEF and not parse.entities)
        if is_scrap and not is_clear:
            return

        def take() -> list[Turn]:
            turn = assistant.respond(
                parse, sender, overheard=not was_invited, delivers_effects=self._delivers_effects
            )
            return [] if turn.parse.reason is Reason.OVERHEARD else [turn]

        def deliver(turn: Turn) -> None:
            self._invitation.note_answer(turn, was_clear=is_clear, was_awaited=was_awaited)
            self._deliver(turn)

        if was_invited or is_clear:  # The talk of passers-by must not show in the state.
            self._invitation.close()
            self._on_begin()
        self._think(Thinking(sender, take, deliver))

    def interrupt(self, call: Parse | str, text: str, *, silently: bool = False) -> None:
        """Handle a parse or a named intent, which was heard as `text`, ahead of all else."""
        assistant, sender = self.assistant, self._visits.sender
        others = {thinking.sender for thinking in self._running} - {sender}
        for thinking in self._running:
            thinking.is_overtaken = True

        def take() -> list[Turn]:
            for other in others:  # An earlier visitor's timer.
                assistant.interrupt("stop", other)
            turn = assistant.interrupt(call, sender, delivers_effects=self._delivers_effects)
            replies = () if silently else turn.replies
            return [replace(turn, parse=replace(turn.parse, text=text), replies=replies)]

        self._invitation.close()
        self._on_begin()
        self._think(Thinking(sender, take, self._deliver))

    def fire_reminders(self) -> None:
        """Speak the due timers of this visitor and of earlier ones, and those left unheard."""
        for announcement in self.assistant.announcements.waiting:
            if self._visits.include(announcement.sender) and not self._running:
                self._repeat(announcement)
        for sender in self.assistant.due_senders():
            if self._visits.include(sender) and not self._running:
                self._remind(sender)

    def note_quiet(self) -> None:
        """Call this when no turn is running and all replies have been spoken."""
        if self._being_said:
            self.assistant.announcements.mark_heard(self._being_said)
            self._being_said = []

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
        def take() -> list[Turn]:
            fired = self.assistant.fire_reminders(
                sender, delivers_effects=self._delivers_effects, until_heard=True
            )
            self._being_said += [(sender, reply) for _, turn in fired for reply in turn.replies]
            return [turn for _, turn in fired]

        def deliver(turn: Turn) -> None:
            self.announce(turn, may_ask=sender == self._visits.sender)

        self._think(Thinking(sender, take, deliver))

    def _repeat(self, announcement: Announcement) -> None:
        sender, intent, reply, _ = announcement
        if (sender, reply) not in self._being_said:
            self._being_said.append((sender, reply))
            self.announce(Turn(Parse("", Intent(intent, 1.0)), (), (reply,), (), {}), may_ask=False)

    def _think(self, thinking: Thinking) -> None:
        self._running.append(thinking)
        self.wait()

    def _deliver(self, turn: Turn, may_ask: bool = True) -> None:
        self._on_turn(turn)
        asks = may_ask and self.assistant.awaits_answer(self._visits.sender)
        self._invitation.renew(turn if may_ask else None, asks=asks)
