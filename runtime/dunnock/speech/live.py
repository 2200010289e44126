"""The voice loop on this machine's microphone and speaker."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

from dunnock.speech.devices import SoundCard
from dunnock.speech.loop import LoopState, VoiceLoop
from dunnock.speech.synthesis import open_synthesizer
from dunnock.speech.voice import SynthesizedVoice

_log = logging.getLogger(__name__)

_IDLE_SECONDS = 0.3
"""While only the wake word matters, audio is taken in batches, which more than halves the CPU."""


def listen(
    loop: VoiceLoop,
    *,
    until: threading.Event | None = None,
    on_ready: Callable[[], object] | None = None,
    on_alive: Callable[[], object] | None = None,
) -> None:
    """Feed the loop from its profile's microphone until `until` is set, or for ever.

    A loop with no voice is given the profile's synthesizer and speaker for that time.
    A robot that is moving when this ends, for whatever reason, is stopped.
    `on_alive` is called each time that audio has gone through the loop, as for a watchdog.
    """
    profile, assistant = loop.profile, loop.assistant
    language = assistant.bundle.manifest.language
    synthesizer = None if loop.voice else open_synthesizer(profile, language)
    with ExitStack() as cleanup:
        card = SoundCard(profile.microphone, profile.speaker if synthesizer else None)
        cleanup.callback(card.close)
        if synthesizer:
            loop.voice = voice = SynthesizedVoice(synthesizer, card, assistant.fixed_replies())
            cleanup.callback(setattr, loop, "voice", None)
            cleanup.callback(voice.close)
        cleanup.callback(_stop_if_moving, loop)
        if on_ready:
            on_ready()
        gaps = overruns = 0
        while not (until and until.is_set()):
            audio = card.read()
            if card.overruns > overruns:
                overruns = card.overruns
                _log.warning("Audio was lost. Microphone overruns so far: %d.", overruns)
            damaged, gaps = card.gaps > gaps, card.gaps
            loop.feed(audio, damaged=damaged)
            if on_alive:
                on_alive()
            if loop.state == LoopState.IDLE and not loop.moving and card.connected:
                time.sleep(_IDLE_SECONDS)


def _stop_if_moving(loop: VoiceLoop) -> None:
    """From now on, a spoken "stop" would not be heard."""
    if loop.moving:
        loop.assistant.interrupt("stop", loop.sender)
