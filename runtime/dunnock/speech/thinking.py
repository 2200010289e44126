"""Turns on a thread of their own, so that a moving robot can hear "stop" while an action runs."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from dunnock.records import Turn
from dunnock.speech.detect.vad import FRAME_SECONDS

_PATIENCE = 0.25
"""In seconds. A turn that ends this soon takes no audio time, even while the robot moves."""


class Thinking:
    """One sender's turns in progress, and what is to be done with each afterwards."""

    def __init__(
        self, sender: str, take: Callable[[], list[Turn]], deliver: Callable[[Turn], None]
    ) -> None:
        self.sender, self.deliver = sender, deliver
        self.is_overtaken = False
        self.turns: Future[list[Turn]] = Future()
        self._ended = threading.Event()
        self._began = time.monotonic()
        self._frames = 0
        # A daemon, so that an effect handler that hangs cannot keep the program from ending.
        threading.Thread(target=self._run, args=(take,), name="dunnock-turn", daemon=True).start()

    def ends_before_next_frame(self, is_moving: Callable[[], bool]) -> bool:
        """Wait for the end or, if the robot moves, only until the next frame is due by the clock.

        Audio that comes faster than real time would otherwise all rush past a slow turn.
        """
        due = self._began + max(_PATIENCE, self._frames * FRAME_SECONDS)
        self._frames += 1
        has_ended = self._ended.wait(max(due - time.monotonic(), 0))
        while not (has_ended or is_moving()):  # The turn itself may set the robot moving.
            has_ended = self._ended.wait(FRAME_SECONDS)
        return has_ended

    def _run(self, take: Callable[[], list[Turn]]) -> None:
        try:
            self.turns.set_result(take())
        except BaseException as error:
            self.turns.set_exception(error)
        self._ended.set()
