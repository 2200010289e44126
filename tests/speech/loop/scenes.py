"""A simulated room around the voice loop."""

from dataclasses import replace

import numpy as np

from dunnock import Assistant
from dunnock.profile import Profile
from dunnock.records import Reply
from dunnock.speech.audio import to_pcm
from dunnock.speech.loop import VoiceLoop
from dunnock.speech.synthesis import Sound

RATE = 16_000
BLOCK = 1_000


class Scene:
    """A room with the robot in it. It is also the robot's voice, which its microphone hears."""

    def __init__(
        self, folder, recognizer, speech, echo=1.0, late=0.0, actions=None, state=None, **settings
    ):
        self.speech, self.echo, self.late = speech, echo, late
        self.seconds = 0.0
        self.playing = np.zeros(0, np.float32)
        self.background = np.random.default_rng(0).normal(0, 0.001, 10 * RATE)
        self.turns, self.turn_times, self.effects, self.states, self.said = [], [], [], [], []
        self.assistant = Assistant.load(
            folder, actions=actions, state=state, action_seconds=60, clock=lambda: self.seconds
        )
        self.loop = VoiceLoop(
            self.assistant,
            Profile(**settings),
            voice=self,
            recognizer=recognizer,
            on_state=self.states.append,
            on_turn=lambda turn: (self.turns.append(turn), self.turn_times.append(self.seconds)),
            on_effect=self.effects.append,
        )

    @property
    def speaking(self):
        return len(self.playing) > 0

    def say(self, text):
        self.said.append(text)
        self.playing = np.concatenate([self.playing, silence(self.late), self.speech(text)])

    def hush(self):
        self.playing = self.playing[: 2 * BLOCK]  # What the sound card already holds.

    def hear(self, *parts, damaged=False):
        """Each part is words, samples or seconds of silence."""
        makers = {str: self.speech, np.ndarray: np.asarray}
        audio = np.concatenate([makers.get(type(part), silence)(part) for part in parts])
        for block in np.pad(audio, (0, -len(audio) % BLOCK)).reshape(-1, BLOCK):
            own, self.playing = self.playing[:BLOCK], self.playing[BLOCK:]
            self.background = np.roll(self.background, -BLOCK)
            heard = block + self.echo * np.pad(own, (0, BLOCK - len(own))) + self.background[:BLOCK]
            self.seconds += BLOCK / RATE
            self.loop.feed(heard, damaged=damaged)

    def wake_and_hear(self, *parts):
        self.hear(1.5, "Hey robot", 0.4, *parts)

    @property
    def done(self):
        return [" ".join([effect.name, *effect.data.values()]) for effect in self.effects]

    @property
    def intents(self):
        return [turn.parse.intent.name for turn in self.turns]


class CancellingScene(Scene):
    """Its voice tells the loop what it plays. That arrives late, and again off a wall."""

    sounds = ()

    def say(self, text):
        self.said.append(text)
        samples = self.speech(text)
        self.sounds += (Sound(to_pcm(samples), RATE),)
        echo = np.pad(0.6 * samples, (0, 700)) + np.pad(0.2 * samples, (700, 0))
        late = silence(0.07 + 0.013 * len(self.said))
        self.playing = np.concatenate([self.playing, late, echo])

    def take_sounds(self):
        sounds, self.sounds = self.sounds, ()
        return sounds

    def begin_reply(self, text):
        self.loop.announce(replace(self.assistant.trigger("timer_done"), replies=(Reply(text),)))


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)
