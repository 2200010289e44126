"""The doctor's checks of the microphone and the speaker. Nothing is played aloud or stored."""

import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from dunnock.device.diagnose.checks import FAILED, PASSED, SKIPPED
from dunnock.device.diagnose.findings import WARNING, Finding, attempt
from dunnock.errors import DunnockError
from dunnock.profile import Profile

if TYPE_CHECKING:
    import numpy as np

_DEAD = 0.25 / 32768
"""A working microphone's own noise moves the last bit of 16-bit samples more than this."""
_QUIET_DB = -45.0
_FULL_SCALE, _CLIPPED_SHARE = 0.99, 0.001
_PATIENCE_SECONDS = 4.0
_MIXER = "in alsamixer (F6 chooses the card, F4 shows capture), then run: sudo alsactl store"


def devices(profile: Profile, seconds: float, root: Path) -> Iterator[Finding]:
    """Open both devices as `listen` does, and measure the microphone."""
    from dunnock.speech.devices import list_devices

    listed = attempt("audio devices", lambda: "; ".join(list_devices()) or "none", "Plug one in.")
    yield listed
    if listed.status != FAILED:
        heard = _microphone(profile.microphone, seconds, root)
        yield (opened := next(heard))
        yield from heard
        # The microphone decides which speaker is meant, if the profile names none.
        yield _speaker(profile, profile.microphone if opened.status == PASSED else None, root)


def _microphone(name: str, seconds: float, root: Path) -> Iterator[Finding]:
    import numpy as np

    from dunnock.speech.audio import SAMPLE_RATE
    from dunnock.speech.devices import SoundCard

    try:
        card = SoundCard(name, None)
    except DunnockError as error:
        yield _unusable("microphone", error, root)
        return
    with closing(card):
        yield Finding("microphone", PASSED, name or "the default")
        blocks, end = [np.zeros(0, np.float32)], time.monotonic() + seconds + _PATIENCE_SECONDS
        while sum(map(len, blocks)) < seconds * SAMPLE_RATE and time.monotonic() < end:
            blocks.append(card.read())
            if not card.connected:
                blocks = blocks[:1]
                break
    yield level(np.concatenate(blocks), SAMPLE_RATE)


def _speaker(profile: Profile, microphone: str | None, root: Path) -> Finding:
    import numpy as np

    from dunnock.speech.devices import SoundCard
    from dunnock.speech.synthesis import Sound

    if profile.synthesizer == "none":
        return Finding("speaker", SKIPPED, "The profile asks for no spoken replies.")
    silence = Sound(np.zeros(2205, np.int16), 22_050)
    try:
        with closing(SoundCard(microphone, profile.speaker)) as card:
            card.play(silence, threading.Event())
            return Finding("speaker", PASSED, card.speaker_name)
    except DunnockError as error:
        return _unusable("speaker", error, root)


def level(samples: "np.ndarray", rate: int) -> Finding:
    """Judge a few seconds in which somebody was asked to speak."""
    name, piece = "microphone level", rate // 10
    if len(samples) < piece:
        fix = "Check its cable, or try another USB port or a powered hub."
        return Finding(name, FAILED, "The microphone opens but delivers no audio.", fix)
    # The deviation, since some microphones add a constant.
    levels = samples[: len(samples) // piece * piece].reshape(-1, piece).std(axis=1)
    if levels.max() < _DEAD:
        fix = f"Check its mute switch, or unmute it {_MIXER}"
        return Finding(name, FAILED, "The microphone delivers only silence.", fix)
    loudest, quietest = (20 * math.log10(max(x, 1e-5)) for x in (levels.max(), levels.min()))
    message = f"loudest {loudest:.0f} dBFS, quietest {quietest:.0f} dBFS"
    if (abs(samples) >= _FULL_SCALE).mean() > _CLIPPED_SHARE:
        return Finding(name, WARNING, f"It clips: {message}.", f"Lower its gain {_MIXER}")
    if loudest < _QUIET_DB:
        fix = f"If you spoke during the check, raise its gain {_MIXER}"
        return Finding(name, WARNING, f"It is too quiet for speech: {message}.", fix)
    return Finding(name, PASSED, message)


def _unusable(role: str, error: DunnockError, root: Path) -> Finding:
    """PortAudio leaves out a device that is forbidden or busy, as if it were unplugged."""
    finding = Finding.of_error(role, error, "Check its cable.")
    direction = "c" if role == "microphone" else "p"
    nodes = list(root.glob(f"dev/snd/pcmC*{direction}"))
    if nodes and not any(os.access(node, os.R_OK | os.W_OK) for node in nodes):
        fix = (
            "This user may not use the sound cards. Run `sudo adduser $USER audio` and log in anew."
        )
    elif holder := _holder(root, direction):
        fix = (
            f"Process {holder} holds a {role}. "
            "If that is the service, first run: sudo systemctl stop dunnock"
        )
    else:
        fix = f"{finding.fix} Set `{role}` in the profile to part of its name."
    return Finding(role, FAILED, finding.message, fix)


def _holder(root: Path, direction: str) -> str:
    for status in root.glob(f"proc/asound/card[0-9]*/pcm*{direction}/sub0/status"):
        for line in status.read_text().splitlines():
            if line.startswith("owner_pid"):
                return line.partition(":")[2].strip()
    return ""
