"""The doctor's checks of the microphone and the speaker. Nothing is played aloud or stored."""

import math
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from dunnock.device.board import ROOT, read_text
from dunnock.device.diagnose.checks import FAILED, PASSED, SKIPPED, WARNING, Check, attempt, verdict
from dunnock.profile import Profile
from dunnock.speech.audio import SAMPLE_RATE
from dunnock.speech.devices import SoundCard, list_devices
from dunnock.speech.synthesis import Sound

_DEAD = 0.25 / 32768
"""A working microphone's own noise moves the last bit of 16-bit samples more than this."""
_QUIET_DB = -45.0
_FULL_SCALE, _CLIPPED_SHARE = 0.99, 0.001
_PATIENCE_SECONDS = 4.0
_MIXER = "in alsamixer (F6 chooses the card, F4 shows capture), then run: sudo alsactl store"


def devices(profile: Profile, seconds: float) -> Iterator[Check]:
    """Open both devices as `listen` does, and measure the microphone."""
    microphones: list[SoundCard] = []

    def open_microphone() -> Check:
        microphones.append(SoundCard(profile.microphone, None))
        return verdict(True, profile.microphone or "the default")

    def play_silence() -> Check:
        # If the profile names no speaker, the microphone's own sound card plays.
        microphone = profile.microphone if microphones else None
        with closing(SoundCard(microphone, profile.speaker)) as card:
            card.play(Sound(np.zeros(2205, np.int16), 22_050), threading.Event())
            return verdict(True, card.speaker_name)

    yield (listed := attempt("audio devices", _names, "Plug one in."))
    if listed.status == FAILED:
        return
    yield _try_device("microphone", open_microphone)
    if microphones:
        yield level(_record(microphones[0], seconds))
    if profile.synthesizer == "none":
        yield Check("speaker", SKIPPED, "The profile asks for no spoken replies.")
    else:
        yield _try_device("speaker", play_silence)


def _names() -> Check:
    return verdict(True, "; ".join(list_devices()) or "none")


def _record(card: SoundCard, seconds: float) -> np.ndarray:
    """Record, and close the microphone. One that is unplugged meanwhile gives no samples."""
    blocks, end = [np.zeros(0, np.float32)], time.monotonic() + seconds + _PATIENCE_SECONDS
    with closing(card):
        while sum(map(len, blocks)) < seconds * SAMPLE_RATE and time.monotonic() < end:
            blocks.append(card.read())
            if not card.connected:
                return blocks[0]
    return np.concatenate(blocks)


def level(samples: np.ndarray) -> Check:
    """Judge a few seconds in which somebody was asked to speak."""
    name, piece = "microphone level", SAMPLE_RATE // 10
    if len(samples) < piece:
        fix = "Check its cable, or try another USB port or a powered hub."
        return Check(name, FAILED, "The microphone opens but delivers no audio.", fix)
    # The standard deviation and not the RMS, since some microphones have a DC offset.
    levels = samples[: len(samples) // piece * piece].reshape(-1, piece).std(axis=1)
    if levels.max() < _DEAD:
        fix = f"Check its mute switch, or unmute it {_MIXER}"
        return Check(name, FAILED, "The microphone delivers only silence.", fix)
    loudest, quietest = (20 * math.log10(max(x, 1e-5)) for x in (levels.max(), levels.min()))
    message = f"loudest {loudest:.0f} dBFS, quietest {quietest:.0f} dBFS"
    if (abs(samples) >= _FULL_SCALE).mean() > _CLIPPED_SHARE:
        return Check(name, WARNING, f"It clips: {message}.", f"Lower its gain {_MIXER}")
    if loudest < _QUIET_DB:
        fix = f"If you spoke during the check, raise its gain {_MIXER}"
        return Check(name, WARNING, f"It is too quiet for speech: {message}.", fix)
    return Check(name, PASSED, message)


def _try_device(role: str, use: Callable[[], Check]) -> Check:
    """PortAudio reports a forbidden or busy device as absent, so ask ALSA for the real cause."""
    check = attempt(role, use, "Check its cable.")
    if check.status != FAILED:
        return check
    direction = "c" if role == "microphone" else "p"  # capture or playback
    nodes = list(ROOT.glob(f"dev/snd/pcmC*{direction}"))
    streams = ROOT.glob(f"proc/asound/card[0-9]*/pcm*{direction}/sub0/status")
    if nodes and not any(os.access(node, os.R_OK | os.W_OK) for node in nodes):
        fix = (
            "This user may not use the sound cards. Run `sudo adduser $USER audio` and log in anew."
        )
    elif holder := re.search(r"owner_pid\s*:\s*(\d+)", "\n".join(map(read_text, streams))):
        fix = (
            f"Process {holder[1]} holds a {role}. "
            "If that is the service, first run: sudo systemctl stop dunnock"
        )
    else:
        fix = f"{check.fix} Set `{role}` in the profile to part of its name."
    return replace(check, fix=fix)
