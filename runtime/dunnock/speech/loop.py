"""The voice loop: audio in; turns, speech and effects out.

Time here is the amount of audio fed, never the clock, so audio may come faster than real time.
The exception is a slow turn while the robot moves, during which audio is heard at the clock's pace.
"""

import math
import queue
import secrets
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dunnock.language.answers import is_consent, is_refusal
from dunnock.profile import Profile
from dunnock.records import FALLBACK_INTENT, REQUESTED_SLOT, EffectHandler, Parse, Reply, Turn
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.endpoint import Endpointer, Room, frames_in
from dunnock.speech.frames import Framer
from dunnock.speech.phrases import PART, Phrases
from dunnock.speech.recognizer import Recognizer, Transcript, open_recognizer, parse_transcript
from dunnock.speech.thinking import Thinking
from dunnock.speech.vad import FRAME
from dunnock.speech.wake import WakeWord, open_wake_word
from dunnock.speech.wording import calls_for_stop, hanging_words, mentions, words_of

if TYPE_CHECKING:
    from dunnock.assistant import Assistant
    from dunnock.speech.voice import Voice

_WAKE_DELAY = frames_in(0.2)
"""A wake word is detected about this long after its end, when the command may have begun."""
_WAKE_LENGTH = frames_in(1.5)
_BRIEF = frames_in(0.3)
_SHORTEST_WORD = frames_in(0.16)
"""Recognizers make a confident "no" out of a clink that barely passes for speech."""
_STOP_INTERVAL = frames_in(1.0)
# Talk that can only be a stop is heard in short, overlapping pieces, which keeps decoding quick.
_STOP_PIECE = frames_in(3.1)
_STOP_OVERLAP = frames_in(0.5)
_STOP_ENDING = frames_in(0.8)
"""How long speech that was cut off is still followed, in case it was the start of a stop."""
_REMINDER_INTERVAL = frames_in(0.25)
_VISIT = "-visit-"
_MOST_MISSES = 2
"""Answers in a row that were not understood, after which a question no longer opens the ear."""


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
        assistant: "Assistant",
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
    ) -> None:
        """Load the models that the profile names, unless they are given, and warm them up.

        `on_effect` becomes an effect handler of the assistant, so it runs before the reply is
        chosen, and may refuse.
        """
        self.profile = profile = profile or Profile()
        self.voice = voice
        self.sender = self._first_sender = sender
        self.state = State.IDLE
        self.moving = False
        """Set this while the robot moves. A stop word then needs no wake word."""
        self.assistant = assistant
        self._framer = Framer(rate)
        self._recognizer = recognizer or open_recognizer(
            assistant, profile.vosk_model or None, threads=profile.recognizer_threads
        )
        if wake_word is None and profile.activation == "wake_word":
            wake_word = open_wake_word(profile.wake_word, self._recognizer)
        self._wake_word = wake_word
        self._on_state, self._on_turn, self._on_reply = on_state, on_turn, on_reply
        if on_effect:
            assistant.add_effect_handler(on_effect)
        self._hanging = hanging_words(assistant.bundle.record(PART, Phrases))
        self._requests: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._room = Room()
        self._person_present = False
        self._now = self._reminders_at = 0
        self._damaged_until = -1
        self._own_voice_until: float = -1
        self._saying_stop = self._saying_wake_word = False
        self._talked_over = False  # The wake word cut a reply short, and it is dying away.
        self._invitation = 0  # Frames left in which speech is taken to be meant for the robot.
        self._misses = 0
        self._requested_slot: object = None
        self._hearing: Endpointer | None = None
        self._cut_off: list[tuple[Endpointer, int]] = []  # Each with the last frame that it gets.
        self._invited = False  # Whether the speech being heard began during an invitation.
        self._thinking: Thinking | None = None  # Outlasts a frame only while the robot moves.
        self._warm_up()

    def feed(self, audio: np.ndarray | bytes, *, damaged: bool = False) -> None:
        """Take all the mono audio captured since the last call: floats, or 16-bit integers.

        If audio was lost in or next to it, pass `damaged`. A command with a hole is not obeyed.
        """
        frames = self._framer.split(audio)
        end = self._now + len(frames)
        if damaged:
            self._damaged_until = end + _BRIEF
        while not (self._thinking or self._requests.empty()):
            self._requests.get()()
        speaking = bool(self.voice and self.voice.speaking)
        self._talked_over &= speaking
        if speaking and not self._talked_over:
            self._begin_own_voice()
        elif self._own_voice_until == math.inf:
            # Playback ended at an unknown point of this audio, so none of it is trusted.
            self._own_voice_until = end + frames_in(self.profile.echo_seconds)
        self._show_state()
        for frame in frames:
            self._take(frame)
            self._show_state()

    def push_to_talk(self) -> None:
        """Stop speaking and listen for one command, as after the wake word."""
        self._requests.put(self._attend)

    def person_arrived(self) -> None:
        """Listen without the wake word until `person_left`. Talk that is no command is ignored."""
        self._requests.put(lambda: setattr(self, "_person_present", True))

    def person_left(self) -> None:
        """The next person gets a conversation of their own. Timers that were set still speak."""
        self._requests.put(self._end_visit)

    def announce(self, turn: Turn) -> None:
        """Speak a turn that the robot's code caused, such as one from `Assistant.trigger`."""
        self._requests.put(lambda: self._speak_up(turn))

    def _take(self, frame: np.ndarray) -> None:
        self._await_turn()
        self._now += 1
        own_voice = self._now <= self._own_voice_until
        if self._now == self._own_voice_until + 1:
            self._saying_stop = self._saying_wake_word = False
            self._drop_hearing()
        self._room.add(frame, own_voice=own_voice)
        if self._cut_off:
            self._hear_out(frame)
        if self._is_woken(frame, own_voice):
            self._attend()
            self._own_voice_until, self._talked_over = -1, own_voice
            self._saying_stop = self._saying_wake_word = False
            self._start_hearing(self._room.latest(_WAKE_DELAY))
        elif self._takes_commands() or (self.moving and not self._saying_stop):
            self._hear(frame)
        else:
            self._hearing = None
        if self._invitation and not (own_voice or self._thinking):
            self._invitation -= 1
        if self._now >= self._reminders_at and not self._is_mid_command():
            self._reminders_at = self._now + _REMINDER_INTERVAL
            self._fire_reminders()

    def _is_woken(self, frame: np.ndarray, own_voice: bool) -> bool:
        if self._wake_word is None or (own_voice and not self.profile.echo_cancelling):
            return False
        if not self._wake_word(frame):
            return False
        self._wake_word.reset()
        # Deep in a command, as in "send a message to Alexa", it is just a word.
        in_command = self._invited and self._hearing and self._hearing.frames > _WAKE_LENGTH
        return not (in_command or self._saying_wake_word or self._thinking)

    def _takes_commands(self) -> bool:
        if self._thinking:
            return False
        return self._now > self._own_voice_until and bool(
            self._invitation
            or (self._invited and self._hearing and self._hearing.frames)
            or self._person_present
            or self.profile.activation == "always"
        )

    def _is_mid_command(self) -> bool:
        return bool(self._hearing and self._hearing.frames) and self._takes_commands()

    def _start_hearing(self, lead_in: list[np.ndarray]) -> Endpointer:
        hearing = self._hearing = Endpointer(
            lambda: self._recognizer.begin(
                () if self._thinking else self.assistant.expected_entities(self.sender)
            ),
            self._is_complete,
            self.profile,
            self._room,
        )
        self._invited = self._invitation > 0 and self._now > self._own_voice_until
        for frame in lead_in:
            hearing.add(frame)
        return hearing

    def _hear(self, frame: np.ndarray) -> None:
        hearing = self._hearing or self._start_hearing([])
        takes_commands = self._takes_commands()
        if not hearing.frames:
            self._invited = takes_commands and self._invitation > 0
        before = hearing.heard
        ended = hearing.add(frame, decode_every=_STOP_INTERVAL if self.moving else None)
        if self.moving and hearing.heard is not before and self._is_stop(hearing.heard):
            self._stop(hearing.heard)
        elif ended:
            self._hearing = None
            if takes_commands:
                self._answer(hearing)
        elif not takes_commands and hearing.frames >= _STOP_PIECE:
            self._start_hearing(self._room.latest(_STOP_OVERLAP))

    def _drop_hearing(self) -> None:
        """Take no command from the speech so far, but lose no stop that is being called."""
        hearing, self._hearing = self._hearing, None
        if hearing and self.moving:
            self._cut_off.append((hearing, self._now + _STOP_ENDING))

    def _hear_out(self, frame: np.ndarray) -> None:
        cut_off, self._cut_off = self._cut_off if self.moving else [], []
        for hearing, last in cut_off:
            is_last = self._now >= last or self._saying_stop
            heard_next = np.zeros_like(frame) if self._saying_stop else frame
            ended = hearing.add(heard_next, decode_every=1 if is_last else None)
            # Some of it may be the robot's own voice, so the sound must support the word.
            if hearing.heard.supported and self._is_stop(hearing.heard):
                self._stop(hearing.heard)
                return
            if not (ended or is_last):
                self._cut_off.append((hearing, last))

    def _is_complete(self, heard: Transcript) -> bool:
        if self._hanging.intersection(words_of(heard.text)[-1:]):
            return False
        return _is_understood(parse_transcript(self.assistant, heard))

    def _is_stop(self, heard: Transcript) -> bool:
        if self._now <= self._own_voice_until and not heard.supported:
            return False  # It may be the robot's own "shop", misheard.
        return calls_for_stop(heard.text, self.profile.stop_words)

    def _stop(self, heard: Transcript) -> None:
        self._hearing, self._cut_off, self._invitation = None, [], 0
        if self.voice:
            self.voice.hush()
        self._set_state(State.THINKING)
        overtaken, self._thinking = self._thinking, None
        if overtaken and overtaken.sender != self.sender:  # An earlier visitor's timer.
            self.assistant.interrupt("stop", overtaken.sender)
        turn = self.assistant.interrupt("stop", self.sender)
        if overtaken:
            # Of timers that fell due together, the others still speak.
            turns = overtaken.turns.result()
            for ended in turns if len(turns) > 1 else [replace(t, replies=()) for t in turns]:
                self._deliver(ended, may_ask=False)
        self._deliver(replace(turn, parse=replace(turn.parse, text=heard.text)))
        self._saying_stop = self._now <= self._own_voice_until

    def _answer(self, hearing: Endpointer) -> None:
        heard = hearing.heard
        if hearing.spoken < _SHORTEST_WORD and not self._is_stop(heard):
            return
        if self._now - hearing.frames <= self._damaged_until:
            heard = Transcript(heard.text, supported=False)
        parse = parse_transcript(self.assistant, heard)
        # The NLU may reject a bare "no" or "two", which the dialogue can still use.
        may_answer = self._invited and heard.supported and self.assistant.awaits_answer(self.sender)
        is_yes_or_no = may_answer and (is_consent(parse) or is_refusal(parse))
        is_clear = _is_understood(parse) or is_yes_or_no
        is_scrap = not heard.text or (hearing.spoken <= _BRIEF and not parse.entities)
        if not is_clear and (is_scrap or not self._invited):
            return  # Passers-by, a noise or the wake word's last syllable. The wait goes on.
        self._invitation = 0
        self._set_state(State.THINKING)

        def deliver(turn: Turn) -> None:
            moved_on = turn.slots.get(REQUESTED_SLOT) != self._requested_slot
            self._misses = 0 if is_clear or (may_answer and moved_on) else self._misses + 1
            self._deliver(turn)

        self._think(self.sender, lambda: [self.assistant.respond(parse, self.sender)], deliver)

    def _fire_reminders(self) -> None:
        for sender in self.assistant.due_senders():
            # Earlier visitors' timers speak too, even those from before a restart.
            is_ours = sender == self.sender or sender.partition(_VISIT)[0] == self._first_sender
            if is_ours and not self._thinking:
                self._remind(sender)

    def _remind(self, sender: str) -> None:
        self._think(
            sender,
            lambda: [turn for _, turn in self.assistant.fire_reminders(sender)],
            lambda turn: self._speak_up(turn, may_ask=sender == self.sender),
        )

    def _think(
        self, sender: str, take: Callable[[], list[Turn]], deliver: Callable[[Turn], None]
    ) -> None:
        self._thinking = Thinking(sender, take, deliver)
        self._await_turn()

    def _await_turn(self) -> None:
        if (thinking := self._thinking) and thinking.ends_before_next_frame(lambda: self.moving):
            self._thinking = None
            for turn in thinking.turns.result():
                thinking.deliver(turn)

    def _speak_up(self, turn: Turn, may_ask: bool = True) -> None:
        # A silent turn asks nothing, and must not open the ear for a question of long ago.
        if may_ask := may_ask and bool(turn.replies):
            self._misses = 0
        self._deliver(turn, may_ask)

    def _deliver(self, turn: Turn, may_ask: bool = True) -> None:
        for reply in turn.replies:
            if self.voice and reply.text:
                self.voice.say(reply.text)
                self._begin_own_voice()
                self._saying_stop |= mentions(reply.text, self.profile.stop_words)
                self._saying_wake_word |= mentions(reply.text, [Path(self.profile.wake_word).stem])
        self._on_turn(turn)
        for reply in turn.replies:
            self._on_reply(reply)
        # Without the limit, a television could keep a form asking for ever.
        is_open = self._invitation or (may_ask and self.assistant.awaits_answer(self.sender))
        if may_ask:
            self._requested_slot = turn.slots.get(REQUESTED_SLOT)
        if is_open and self._misses < _MOST_MISSES:
            self._invitation = frames_in(self.profile.answer_seconds)

    def _begin_own_voice(self) -> None:
        self._talked_over = False
        if self._own_voice_until != math.inf:
            self._own_voice_until = math.inf
            self._drop_hearing()

    def _attend(self) -> None:
        if self.voice:
            self.voice.hush()
        self._drop_hearing()
        self._misses = 0
        self._invitation = frames_in(self.profile.answer_seconds)

    def _end_visit(self) -> None:
        if self._person_present:
            self._person_present, self._invitation = False, 0
            self._drop_hearing()
            # A count would start again with each loop, and give someone another's conversation.
            self.sender = f"{self._first_sender}{_VISIT}{secrets.token_hex(6)}"

    def _warm_up(self) -> None:
        utterance = self._recognizer.begin()
        utterance.feed(np.random.default_rng(0).normal(0, 0.01, SAMPLE_RATE).astype(np.float32))
        parse_transcript(self.assistant, utterance.finish())
        self._start_hearing([np.zeros(FRAME, np.float32)])
        self._hearing = None

    def _show_state(self) -> None:
        if self._now <= self._own_voice_until:
            self._set_state(State.SPEAKING)
        elif self._thinking:
            self._set_state(State.THINKING)
        else:
            self._set_state(State.LISTENING if self._takes_commands() else State.IDLE)

    def _set_state(self, state: State) -> None:
        if state != self.state:
            self.state = state
            self._on_state(state)


def _is_understood(parse: Parse) -> bool:
    return parse.intent.name != FALLBACK_INTENT
