"""Finds what would keep an assistant from working on this machine, and says how to fix it."""

import importlib.util
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dunnock.device.board import ROOT, Board, describe_board
from dunnock.device.diagnose import doctor_audio, doctor_system
from dunnock.device.diagnose.checks import FAILED, PASSED, SKIPPED
from dunnock.device.diagnose.findings import Finding, attempt
from dunnock.errors import DunnockError
from dunnock.profile import Profile


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """All findings. Warnings leave `is_ok` true."""

    is_ok: bool
    board: Board
    checks: tuple[Finding, ...]


def examine(
    profile: Profile,
    assistant: str | Path = "home",
    *,
    seconds: float = 3.0,
    is_installed: bool = False,
    root: Path = ROOT,
) -> Iterator[Finding]:
    """Each finding as soon as it is made. The microphone is measured for `seconds`.

    With `is_installed`, the profile is the service's, which is examined too.
    `root` is the folder that holds `proc`, `sys` and `etc`.
    """
    # Before the engines are loaded, while the memory that they need is still free.
    yield doctor_system.memory(profile, root, is_installed)
    yield from doctor_system.power(root)
    yield from doctor_system.state(profile, root, is_installed)
    yield doctor_system.clock()
    if is_installed:
        yield doctor_system.account()
        yield from doctor_system.service(profile, root)
    yield (interpreter := _interpreter())
    if interpreter.status == FAILED:
        yield Finding("engines and audio", SKIPPED, "The interpreter comes first.")
        return
    yield from _engines(profile, assistant)
    yield from doctor_audio.devices(profile, seconds, root)


def diagnosis(findings: list[Finding], root: Path = ROOT) -> Diagnosis:
    is_ok = all(finding.status != FAILED for finding in findings)
    return Diagnosis(is_ok, describe_board(root), tuple(findings))


def _interpreter() -> Finding:
    if sys.maxsize < 2**32 and not importlib.util.find_spec("tflite_runtime"):
        # Here pip may have gone by a 64-bit kernel, and LiteRT has no 32-bit wheel.
        return Finding(
            "interpreter",
            FAILED,
            "This Python is 32-bit and has no tflite-runtime.",
            "Install a pack, or with Python 3.11 run: pip install tflite-runtime 'numpy<2'",
        )
    try:
        import numpy

        from dunnock.bundle.graph import interpreter_name

        return Finding("interpreter", PASSED, f"{interpreter_name()}, NumPy {numpy.__version__}")
    except DunnockError as error:
        return Finding.of_error("interpreter", error, _REINSTALL)
    except (ImportError, OSError) as error:
        cause = str(error).strip().rpartition("\n")[2]
        return Finding("interpreter", FAILED, f"It does not load: {cause}", _REINSTALL)


_REINSTALL = "Install Dunnock again in a new environment, or from a pack made for this system."


def _engines(profile: Profile, name: str | Path) -> Iterator[Finding]:
    """Load each model as `listen` would, and run it once."""
    import numpy as np

    from dunnock.assistant import Assistant
    from dunnock.hosting.locating import locate
    from dunnock.speech.audio import SAMPLE_RATE
    from dunnock.speech.detect.vad import FRAME, SileroDetector, open_detector
    from dunnock.speech.detect.wake import open_wake_word
    from dunnock.speech.recognizer import Recognizer, recognizer_for
    from dunnock.speech.synthesis import open_synthesizer
    from dunnock.speech.vosk.engine import VoskRecognizer

    assistant: Assistant | None = None
    recognizer: Recognizer | None = None
    noise = np.random.default_rng(0).normal(0, 0.05, SAMPLE_RATE // 2).astype(np.float32)

    def understand() -> str:
        nonlocal assistant
        # The bundle alone: a project's code might reach for hardware that the service holds.
        loaded = Assistant.load(locate(name)[0])
        loaded.parse("hello")
        assistant = loaded
        return f"{name} loads and parses"

    def hear(assistant: Assistant) -> str:
        nonlocal recognizer
        loaded = recognizer_for(assistant, profile)
        utterance = loaded.begin()
        utterance.feed(noise)
        utterance.finish()
        recognizer = loaded
        engine = (
            f"Vosk, {loaded.folder.name}"
            if isinstance(loaded, VoskRecognizer)
            else f"Moonshine {profile.moonshine}"
        )
        detector = "Silero" if isinstance(open_detector(), SileroDetector) else "pitch"
        return f"{engine}; speech is found by {detector}"

    def wake() -> str:
        open_wake_word(profile.wake_word, recognizer)(noise[:FRAME])
        return profile.wake_word

    def speak(language: str) -> str:
        if synthesizer := open_synthesizer(profile, language):
            synthesizer("1")
        return profile.synthesizer

    yield attempt("assistant", understand, "Train it again with this version of Dunnock.")
    if assistant is None:
        yield Finding("speech engines", SKIPPED, "They are steered by the assistant.")
        return
    fix = "Correct `vosk_model` in the profile." if profile.vosk_model else _REINSTALL
    yield attempt("speech model", partial(hear, assistant), fix)
    if profile.activation != "wake_word":
        yield Finding("wake word", SKIPPED, f"The activation is {profile.activation}.")
    elif profile.vosk_model and recognizer is None:
        yield Finding("wake word", SKIPPED, "It needs the speech model.")
    else:
        yield attempt("wake word", wake, "Choose another `wake_word` in the profile.")
    fix = "Correct `voice` or `synthesizer` in the profile."
    yield attempt("synthesizer", partial(speak, assistant.bundle.manifest.language), fix)
