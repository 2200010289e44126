"""The voice loop: audio in; turns, speech and effects out.

Time here is the amount of audio fed, never the clock, so audio may come faster than real time.
The exception is a slow turn while the robot moves, during which audio is heard at the clock's pace.
"""

import queue
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from dunnock.assistant import Assistant
from dunnock.profile import Profile
from dunnock.records import SPEED_SLOT, EffectHandler, Reply, Turn
from dunnock.speech.attention import Invitation, Visits
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.detect.canceller import open_canceller
from dunnock.speech.detect.echo import Echo
from dunnock.speech.detect.endpoint import Endpointer, Room, frames_in
from dunnock.speech.detect.frames import Framer
from dunnock.speech.detect.vad import open_detector
from dunnock.speech.detect.waiting import Waiting
from dunnock.speech.detect.wake import WakeWord, open_wake_word, spoken_form
from dunnock.speech.detect.wake_phrase import WakePhrase
from dunnock.speech.recognizer import (
    Recognizer,
    Transcript,
    Utterance,
    parse_transcript,
    recognizer_for,
)
from dunnock.speech.turn_taking import TurnTaker
from dunnock.speech.urgent import UrgentCalls

if TYPE_CHECKING:
    from dunnock.speech.voice import Voice

_WAKE_DELAY = frames_in(0.2)
"""A wake word is detected about this long after its end, when the command may have begun."""
_WAKE_LENGTH = frames_in(1.5)
_NEAR_DAMAGE = frames_in(0.3)
_SHORTEST_WORD = frames_in(0.16)
"""Recognizers make a confident "no" out of a clink that barely passes for speech."""
_PIECE, _PIECE_OVERLAP = frames_in(3.1), frames_in(0.9)
"""Talk that can only be a call is heard in pieces, which keeps decoding quick. The overlap has
room for the telling words of a cry for help."""
_REMINDER_INTERVAL = frames_in(0.25)


def _ignore(_: object) -> None:
    pass


class State(StrEnum):
    IDLE = "idle"
    LISTENING = "listening"
    THINKING = "thinking"
    SPEAKING = "speaking"


class VoiceLoop:
    """A spoken conversation over one stream of audio.

    One thread calls `feed`, and the `on_state`, `on_turn` and `on_reply` callbacks run in it.
    Actions and effect handlers may run in others.
    Any thread may call the other methods, which take effect with the next `feed`.
    """

    def __init__(
        self,
        assistant: Assistant,
        profile: Profile | None = None,
        *,
        rate: int = SAMPLE_RATE,
        voice: "Voice | None" = None,
        recognizer: Recognizer | None = None,
        wake_word: WakeWord | None = None,
        sender: str = "default",
        on_state: Callable[[State], object] = _ignore,
        on_turn: Callable[[Turn], object] = _ignore,
        on_reply: Callable[[Reply], object] = _ignore,
        on_effect: EffectHandler | None = None,
        delivers_effects: bool = True,
    ) -> None:
        """Load the models that the profile names, unless they are given, and warm them up.

        `on_effect` becomes an effect handler of the assistant, so it runs before the reply is
        chosen, and may refuse. With no handler, effects are refused unless there is an `on_turn`
        that `delivers_effects`, as one that only logs does not.
        """
        self.profile = profile = profile or Profile()
        self.voice = voice
        self.state = State.IDLE
        self._framer = Framer(rate)
        self._recognizer = recognizer or recognizer_for(assistant, profile)
        if wake_word is None and profile.activation == "wake_word":
            wake_word = open_wake_word(profile.wake_word, self._recognizer)
        self._wake_word = wake_word
        self._phrase = wake_word if isinstance(wake_word, WakePhrase) else None
        self._on_state, self._on_turn, self._on_reply = on_state, on_turn, on_reply
        if on_effect:
            assistant.add_effect_handler(on_effect)
        self._waiting = Waiting(assistant)
        self._requests: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._room = Room()
        self._echo = Echo(self._room, profile.echo_seconds, profile.echo_cancelling)
        self._canceller = None if profile.echo_cancelling else open_canceller()
        self._visits = Visits(sender)
        self._invitation = Invitation(profile.answer_seconds)
        self._turns = TurnTaker(
            assistant,
            self._visits,
            self._invitation,
            on_begin=lambda: self._set_state(State.THINKING),
            on_turn=self._speak,
            delivers_effects=delivers_effects and on_turn is not _ignore,
        )
        self._calls = UrgentCalls(self._turns, profile, self._room, self._echo, self._break_off)
        self._hearing: Endpointer | None = None
        self._invited = False  # Whether the speech being heard began during an invitation.
        self._reminders_at = 0
        self._damaged_until = -1
        self._warm_up()

    @property
    def assistant(self) -> Assistant:
        return self._turns.assistant

    @property
    def sender(self) -> str:
        """The name of the present visitor's conversation."""
        return self._visits.sender

    @property
    def moving(self) -> bool:
        """The assistant's `moving`, with which a stop or a cry for help needs no wake word."""
        return self.assistant.moving

    @moving.setter
    def moving(self, is_moving: bool) -> None:
        self.assistant.moving = is_moving

    def feed(self, audio: np.ndarray | bytes, *, damaged: bool = False) -> None:
        """Take all the mono audio captured since the last call: floats, or 16-bit integers.

        If audio was lost in or next to it, pass `damaged`. A command with a hole is not obeyed.
        """
        frames = self._framer.split(audio)
        unheard = len(frames) + (len(self._canceller.held) if self._canceller else 0)
        if damaged:
            self._damaged_until = self._room.now + unheard + _NEAR_DAMAGE
        while not (self._turns.is_thinking or self._requests.empty()):
            self._requests.get()()
        if self._echo.follow(bool(self.voice and self.voice.speaking), unheard):
            self._drop_hearing()
        self._show_state()
        for frame in self._without_echo(frames, damaged):
            self._take(frame)
            self._show_state()

    def push_to_talk(self) -> None:
        """Stop speaking and listen for one command, as after the wake word."""
        self._requests.put(self._attend)

    def person_arrived(self) -> None:
        """Listen without the wake word until `person_left`. Talk that is no command is ignored."""
        self._requests.put(self._visits.begin)

    def person_left(self) -> None:
        """The next person gets a conversation of their own. Timers that were set still speak."""
        self._requests.put(self._end_visit)

    def announce(self, turn: Turn) -> None:
        """Speak a turn that the robot's code caused, such as one from `Assistant.trigger`."""
        self._requests.put(lambda: self._turns.announce(turn))

    @property
    def _cancels_echo(self) -> bool:
        return self._canceller is not None and hasattr(self.voice, "take_sounds")

    def _without_echo(self, frames: np.ndarray, damaged: bool) -> np.ndarray:
        if canceller := self._canceller:
            frames = canceller.clean(frames, getattr(self.voice, "take_sounds", list)(), damaged)
            self._echo.is_cancelled = self._cancels_echo and canceller.is_effective
        return frames

    def _take(self, frame: np.ndarray) -> None:
        self._turns.wait()
        self._room.add(frame)
        self._echo.count_frame()
        if self._echo.has_just_ended:
            self._drop_hearing()
        if not self._echo.is_audible:
            self._room.measure(frame)
        self._calls.take(frame)
        if self._is_woken(frame):
            self._wake()
        elif self._takes_commands() or self._calls.is_alert:
            self._hear(frame)
        else:
            self._hearing = None
        if not (self._echo.is_audible or self._turns.is_thinking):
            self._invitation.count_frame()
            self._turns.note_quiet()
        if self._room.now >= self._reminders_at and not self._is_mid_command():
            self._reminders_at = self._room.now + _REMINDER_INTERVAL
            self._turns.fire_reminders()

    def _is_woken(self, frame: np.ndarray) -> bool:
        is_drowned = self._echo.is_audible and not (self._echo.is_cancelled or self._cancels_echo)
        if self._wake_word is None or is_drowned or not self._wake_word(frame):
            return False
        self._wake_word.reset()
        # Deep in a command, as in "send a message to Alexa", it is just a word.
        length = len(self._phrase.lead_in) + _WAKE_DELAY if self._phrase else _WAKE_LENGTH
        in_command = self._invited and self._hearing and self._hearing.frames > length
        is_own = self._echo.is_saying(spoken_form(self.profile.wake_word))
        return not (in_command or is_own or self._turns.is_thinking)

    def _takes_commands(self) -> bool:
        if self._turns.is_thinking or self._echo.is_audible:
            return False
        return bool(
            self._invitation.is_open
            or (self._invited and self._hearing and self._hearing.frames)
            or self._visits.is_person_present
            or self.profile.activation == "always"
        )

    def _is_mid_command(self) -> bool:
        return bool(self._hearing and self._hearing.frames) and self._takes_commands()

    def _wake(self) -> None:
        """Listen from the start of a typed phrase, since the command may have begun."""
        phrase = self._phrase
        lead_in = phrase.lead_in if phrase and phrase.tokens else self._room.latest(_WAKE_DELAY)
        if self._hearing and self._hearing.frames <= len(lead_in):
            self._hearing = None  # It is all heard again, and a stop in it must count once.
        self._attend()
        self._echo.talk_over()
        opening = {"given": phrase.tokens} if phrase and phrase.tokens else {}
        self._start_hearing(lead_in, **opening if hasattr(self._recognizer, "network") else {})

    def _start_hearing(self, lead_in: list[np.ndarray], **opening: Any) -> Endpointer:
        def begin() -> Utterance:
            is_busy = self._turns.is_thinking
            expected = () if is_busy else self.assistant.expected_entities(self.sender)
            return self._recognizer.begin(expected, **opening)

        wait_after = partial(self._waiting.after, sender=self.sender)
        hearing = self._hearing = Endpointer(begin, wait_after, self.profile, self._room)
        self._invited = self._invitation.is_open and not self._echo.is_audible
        for frame in lead_in:
            hearing.add(frame)
        return hearing

    def _hear(self, frame: np.ndarray) -> None:
        hearing = self._hearing or self._start_hearing([])
        takes_commands, calls = self._takes_commands(), self._calls
        if not hearing.frames:
            self._invited = takes_commands and self._invitation.is_open
        before = hearing.heard
        has_ended = hearing.add(frame, decode_every=calls.decode_every)
        is_over = has_ended or (not takes_commands and hearing.frames >= _PIECE)
        is_news = is_over or hearing.heard is not before
        if is_news and calls.is_alert and calls.act_on(hearing, is_over=is_over):
            return
        if has_ended:
            self._hearing = None
            if takes_commands:
                self._answer(hearing)
        elif is_over:
            self._start_hearing(self._room.latest(_PIECE_OVERLAP))

    def _drop_hearing(self) -> None:
        hearing, self._hearing = self._hearing, None
        if hearing:
            self._calls.hear_out(hearing)

    def _answer(self, hearing: Endpointer) -> None:
        heard = hearing.heard
        if self._phrase and heard.text:
            self._phrase.reset()  # or a phrase found in these words would have them heard twice
        if hearing.spoken < _SHORTEST_WORD and not (heard.supported and self._calls.is_stop(heard)):
            return
        if self._room.now - hearing.frames <= self._damaged_until:
            heard = Transcript(heard.text)
        parse = parse_transcript(self.assistant, heard)
        self._turns.answer(parse, hearing.spoken, was_invited=self._invited)

    def _speak(self, turn: Turn) -> None:
        getattr(self.voice, "set_speed", _ignore)(turn.slots.get(SPEED_SLOT))
        for reply in turn.replies:
            if self.voice and reply.text:
                self.voice.say(reply.text)
                if self._echo.begin(reply.text):
                    self._drop_hearing()
        self._on_turn(turn)
        for reply in turn.replies:
            self._on_reply(reply)

    def _break_off(self) -> None:
        """Neither say nor hear any more of what is under way."""
        self._hearing = None
        if self._phrase:
            self._phrase.reset()
        if self.voice:
            self.voice.hush()
        if self._canceller:
            self._canceller.cut()

    def _attend(self) -> None:
        self._drop_hearing()
        self._break_off()
        self._invitation.open()

    def _end_visit(self) -> None:
        if self._visits.is_person_present:
            self._visits.end()
            self._invitation.close()
            self._drop_hearing()

    def _warm_up(self) -> None:
        """Build now whatever the first command would otherwise wait for."""
        utterance = self._recognizer.begin()
        utterance.feed(np.zeros(SAMPLE_RATE, np.float32))
        utterance.finish()
        self.assistant.parse("warm up")
        open_detector()

    def _show_state(self) -> None:
        if self._echo.is_audible:
            self._set_state(State.SPEAKING)
        elif self._turns.is_thinking:
            self._set_state(State.THINKING)
        else:
            self._set_state(State.LISTENING if self._takes_commands() else State.IDLE)

    def _set_state(self, state: State) -> None:
        if state != self.state:
            self.state = state
            self._on_state(state)
