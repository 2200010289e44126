"""Runs the voice loop's turns: commands, timers and urgent calls.

Each turn runs on another thread, so that a moving robot can hear "stop" while an action blocks.
Its result is delivered on the loop's thread.
"""

import time
from collections.abc import Callable
from concurrent import futures
from dataclasses import replace
from functools import partial

from dunnock.assistant import Assistant
from dunnock.records import Intent, Parse, Reason, Reply, Turn
from dunnock.speech.attention import Invitation, Visits
from dunnock.speech.vad import FRAME_SECONDS, frames_in
from dunnock.system import threads

_BRIEF = frames_in(0.3)
_PATIENCE_SECONDS = 0.25
"""A turn that ends this soon takes no audio time, even while the robot moves."""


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
        self.running: list[tuple[str, futures.Future[list[Turn] | BaseException]]] = []
        """Each turn under way, with its sender. All but the last have been overtaken."""
        self._visits, self._invitation = visits, invitation
        self._on_begin, self._on_turn = on_begin, on_turn
        self._delivers_effects = delivers_effects
        self._deliver_last: Callable[[Turn], None] = self._deliver
        self._began, self._frames_heard = 0.0, 0  # Of the last turn.
        self._being_said: list[tuple[str, Reply]] = []
        """Timers' replies, which the assistant keeps until they have been spoken."""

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
        self._start(sender, take, deliver)

    def interrupt(self, call: Parse | str, text: str, *, silently: bool = False) -> None:
        """Handle a parse or a named intent, which was heard as `text`, ahead of all else."""
        assistant, sender = self.assistant, self._visits.sender
        others = {other for other, _ in self.running} - {sender}  # Earlier visitors' timers.

        def take() -> list[Turn]:
            for other in others:
                assistant.interrupt("stop", other)
            turn = assistant.interrupt(call, sender, delivers_effects=self._delivers_effects)
            replies = () if silently else turn.replies
            return [replace(turn, parse=replace(turn.parse, text=text), replies=replies)]

        self._invitation.close()
        self._on_begin()
        self._start(sender, take, self._deliver)

    def fire_reminders(self) -> None:
        """Speak visitors' timers: those that an exit left unheard, then those that are due."""
        for sender, intent, reply, _ in self.assistant.announcements.waiting:
            is_new = (sender, reply) not in self._being_said
            if is_new and self._visits.include(sender) and not self.running:
                self._being_said.append((sender, reply))
                self.announce(Turn(Parse("", Intent(intent, 1.0)), (), (reply,), (), {}), False)
        for sender in self.assistant.due_senders():
            if self._visits.include(sender) and not self.running:
                deliver = partial(self.announce, may_ask=sender == self._visits.sender)
                self._start(sender, partial(self._fire, sender), deliver)

    def mark_heard(self) -> None:
        """Call this when no turn is running and all replies have been spoken."""
        if self._being_said:
            self.assistant.announcements.mark_heard(self._being_said)
            self._being_said = []

    def announce(self, turn: Turn, may_ask: bool = True) -> None:
        """Deliver a turn that no speech caused."""
        # A turn with no replies asks nothing, even if an old question is still open.
        if may_ask := may_ask and bool(turn.replies):
            self._invitation.misses = 0
        self._deliver(turn, may_ask)

    def wait(self) -> None:
        """Wait for the turns under way and deliver them. A moving robot waits only one frame.

        That frame is timed by the clock, or audio fed faster than real time would all rush past.
        """
        last = [self.running[-1][1]]
        due = self._began + max(_PATIENCE_SECONDS, self._frames_heard * FRAME_SECONDS)
        self._frames_heard += 1
        timeout = max(due - time.monotonic(), 0)
        while not futures.wait(last, timeout).done:
            if self.assistant.moving:  # Asked each time, since the turn itself may set it.
                return
            timeout = FRAME_SECONDS
        ended, self.running = self.running, []
        for _, future in ended:
            if isinstance(turns := future.result(), BaseException):
                raise turns
            for turn in turns:
                if future in last:
                    self._deliver_last(turn)
                else:  # An overtaken turn is silent, but timers that fell due together still speak.
                    self._deliver(turn if len(turns) > 1 else replace(turn, replies=()), False)

    def _fire(self, sender: str) -> list[Turn]:
        fired = self.assistant.fire_reminders(
            sender, delivers_effects=self._delivers_effects, until_heard=True
        )
        self._being_said += [(sender, reply) for _, turn in fired for reply in turn.replies]
        return [turn for _, turn in fired]

    def _start(
        self, sender: str, take: Callable[[], list[Turn]], deliver: Callable[[Turn], None]
    ) -> None:
        def run() -> list[Turn] | BaseException:
            try:
                return take()
            except BaseException as error:  # A handler's `sys.exit()` must end the loop as it is.
                return error

        self._deliver_last, self._began, self._frames_heard = deliver, time.monotonic(), 0
        self.running.append((sender, threads.start(run)))
        self.wait()

    def _deliver(self, turn: Turn, may_ask: bool = True) -> None:
        self._on_turn(turn)
        awaits_answer = may_ask and self.assistant.awaits_answer(self._visits.sender)
        self._invitation.renew(turn if may_ask else None, awaits_answer=awaits_answer)
