"""The voice loop: audio in; turns, speech and effects out.

Each 32 ms frame goes to the `Room`, which keeps the clock and knows the robot's own echo, and then
to the wake word. While speech matters, an `Endpointer` follows and decodes it. `UrgentCalls` looks
in it for a stop or a cry for help, and a finished command goes to the `TurnTaker`.

Time here is the amount of audio fed, never the clock, so audio may come faster than real time.
Only during a slow turn of a moving robot is each frame held for its 32 ms, so that a stop that is
said meanwhile reaches that turn.
"""

import queue
from collections.abc import Callable, Sequence
from enum import StrEnum

import numpy as np

from dunnock.assistant import Assistant
from dunnock.profile import Profile
from dunnock.records import SPEED_SLOT, EffectHandler, Reply, Turn
from dunnock.speech.attention import Invitation, Visits
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.detect.endpoint import Endpointer
from dunnock.speech.detect.room import Framer, Room
from dunnock.speech.detect.silence import EndingSilence
from dunnock.speech.detect.wake import WakeWord, open_wake_word, spoken_form
from dunnock.speech.detect.wake_phrase import WakePhrase
from dunnock.speech.moonshine.engine import MoonshineRecognizer
from dunnock.speech.recognizer import parse_transcript, recognizer_for
from dunnock.speech.transcript import Recognizer, Transcript, Utterance
from dunnock.speech.turn_taking import TurnTaker
from dunnock.speech.urgent import UrgentCalls
from dunnock.speech.vad import frames_in, open_detector
from dunnock.speech.voice import Voice

_WAKE_DELAY = frames_in(0.2)
"""A wake word is detected about this long after its end, when the command may have begun."""
_WAKE_LENGTH = frames_in(1.5)
_SHORTEST_WORD = frames_in(0.16)
"""Recognizers make a confident "no" out of a clink that barely passes for speech."""
_PIECE, _PIECE_OVERLAP = frames_in(3.1), frames_in(0.9)
"""Talk that is only checked for urgent calls is decoded in overlapping pieces, which is quicker."""
_REMINDER_INTERVAL = frames_in(0.25)


def _ignore(_: object) -> None:
    pass


class LoopState(StrEnum):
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
        voice: Voice | None = None,
        recognizer: Recognizer | None = None,
        wake_word: WakeWord | None = None,
        sender: str = "default",
        on_state: Callable[[LoopState], object] = _ignore,
        on_turn: Callable[[Turn], object] = _ignore,
        on_reply: Callable[[Reply], object] = _ignore,
        on_effect: EffectHandler | None = None,
        delivers_effects: bool = True,
    ) -> None:
        """Load the models that the profile names, unless they are given, and warm them up.

        `on_effect` becomes an effect handler of the assistant, so it runs before the reply is
        chosen, and may refuse. With no handler, effects are refused unless there is an `on_turn`
        that carries them out. Pass `delivers_effects=False` if yours only logs.
        """
        self.assistant = assistant
        self.profile = profile = profile or Profile()
        self.voice = voice
        self.state = LoopState.IDLE
        self._framer = Framer(rate)
        self._recognizer = recognizer or recognizer_for(assistant, profile)
        if wake_word is None and profile.activation == "wake_word":
            wake_word = open_wake_word(profile.wake_word, self._recognizer)
        self._wake_word = wake_word
        self._phrase = wake_word if isinstance(wake_word, WakePhrase) else None
        self._on_state, self._on_turn, self._on_reply = on_state, on_turn, on_reply
        if on_effect:
            assistant.add_effect_handler(on_effect)
        self._silence = EndingSilence(assistant, profile)
        self._requests: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._room = Room(profile)
        self._visits = Visits(sender)
        self._invitation = Invitation(profile.answer_seconds)
        self._turns = TurnTaker(
            assistant,
            self._visits,
            self._invitation,
            on_begin=lambda: self._set_state(LoopState.THINKING),
            on_turn=self._speak,
            delivers_effects=delivers_effects and on_turn is not _ignore,
        )
        self._calls = UrgentCalls(self._turns, profile, self._room, self._break_off)
        self._hearing: Endpointer | None = None  # The speech being followed, or awaited.
        self._invited = False  # Whether the speech being heard began during an invitation.
        self._reminders_at = 0
        self._warm_up()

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
        while not (self._turns.running or self._requests.empty()):
            self._requests.get()()
        if self._room.begin_block(len(frames), self.voice, damaged):
            self._drop_hearing()
        self._show_state()
        for frame in self._room.cancel_echo(frames, self.voice, damaged):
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

    def _take(self, frame: np.ndarray) -> None:
        room, turns = self._room, self._turns
        if turns.running:
            turns.wait()
        if room.add(frame):  # The echo has ended, so a command may begin from here.
            self._drop_hearing()
        self._calls.take(frame)
        if self._is_woken(frame):
            self._wake()
        elif self._takes_commands() or self._calls.is_alert:
            self._hear(frame)
        else:
            self._hearing = None
        if not (room.has_echo or turns.running):
            self._invitation.frames_left = max(self._invitation.frames_left - 1, 0)
            turns.mark_heard()
        if room.now >= self._reminders_at and not (self._speech_frames and self._takes_commands()):
            self._reminders_at = room.now + _REMINDER_INTERVAL
            turns.fire_reminders()

    @property
    def _speech_frames(self) -> int:
        """How long the speech being followed has lasted. Zero if there is none."""
        return self._hearing.frames if self._hearing else 0

    def _takes_commands(self) -> bool:
        return not (self._turns.running or self._room.has_echo) and bool(
            self._invitation.frames_left
            or (self._invited and self._speech_frames)
            or self._visits.is_person_present
            or self.profile.activation == "always"
        )

    def _is_woken(self, frame: np.ndarray) -> bool:
        if self._wake_word is None or self._room.is_drowned or not self._wake_word(frame):
            return False
        self._wake_word.reset()
        # Deep in a command, as in "send a message to Alexa", it is just a word.
        length = len(self._phrase.lead_in) + _WAKE_DELAY if self._phrase else _WAKE_LENGTH
        in_command = self._invited and self._speech_frames > length
        is_own = self._room.is_saying(spoken_form(self.profile.wake_word))
        return not (in_command or is_own or self._turns.running)

    def _wake(self) -> None:
        """Hear the last moment again, as the command may have begun: all of a `WakePhrase`."""
        tokens = self._phrase.tokens if self._phrase else ()
        lead_in = (
            self._phrase.lead_in if self._phrase and tokens else self._room.latest(_WAKE_DELAY)
        )
        if self._speech_frames <= len(lead_in):
            self._hearing = None  # It is all heard again, and a stop in it must count once.
        self._attend()
        self._room.talk_over()
        self._start_hearing(lead_in, tokens)

    def _start_hearing(self, lead_in: list[np.ndarray], tokens: Sequence[int] = ()) -> Endpointer:
        """Follow speech from the frames in `lead_in`, which open with a wake phrase's `tokens`."""

        def begin() -> Utterance:
            expected = () if self._turns.running else self.assistant.expected_entities(self.sender)
            if tokens and isinstance(self._recognizer, MoonshineRecognizer):
                return self._recognizer.begin(expected, tokens)
            return self._recognizer.begin(expected)

        hearing = self._hearing = Endpointer(begin, self._silence, self.sender, self._room)
        self._invited = bool(self._invitation.frames_left) and not self._room.has_echo
        for frame in lead_in:
            hearing.add(frame)
        return hearing

    def _hear(self, frame: np.ndarray) -> None:
        hearing = self._hearing or self._start_hearing([])
        takes_commands, calls = self._takes_commands(), self._calls
        if not hearing.frames:
            self._invited = takes_commands and bool(self._invitation.frames_left)
        has_ended = hearing.add(frame, decode_every=calls.decode_every)
        is_over = has_ended or (not takes_commands and hearing.frames >= _PIECE)
        if calls.is_alert and calls.act_on(hearing, is_over=is_over):
            return
        if has_ended:
            self._hearing = None
            if takes_commands:
                self._answer(hearing)
        elif is_over:
            self._start_hearing(self._room.latest(_PIECE_OVERLAP))

    def _drop_hearing(self) -> None:
        """The speech being followed is no command any more, but may still hold an urgent call."""
        hearing, self._hearing = self._hearing, None
        if hearing:
            self._calls.hear_out(hearing)

    def _answer(self, hearing: Endpointer) -> None:
        heard = hearing.heard
        if self._phrase and heard.text:
            self._phrase.reset()  # or a wake phrase in these words would have them heard twice
        if hearing.spoken < _SHORTEST_WORD and not (heard.supported and self._calls.is_stop(heard)):
            return
        if self._room.now - hearing.frames <= self._room.damaged_until:
            heard = Transcript(heard.text, supported=False)
        parse = parse_transcript(self.assistant, heard)
        self._turns.answer(parse, hearing.spoken, was_invited=self._invited)

    def _speak(self, turn: Turn) -> None:
        getattr(self.voice, "set_speed", _ignore)(turn.slots.get(SPEED_SLOT))
        for reply in turn.replies:
            if self.voice and reply.text:
                self.voice.say(reply.text)
                if self._room.begin_reply(reply.text):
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
        self._room.cut_reply()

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
        if self._room.has_echo:
            self._set_state(LoopState.SPEAKING)
        elif self._turns.running:
            self._set_state(LoopState.THINKING)
        else:
            self._set_state(LoopState.LISTENING if self._takes_commands() else LoopState.IDLE)

    def _set_state(self, state: LoopState) -> None:
        if state != self.state:
            self.state = state
            self._on_state(state)
