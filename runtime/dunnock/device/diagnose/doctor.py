"""Finds what would keep an assistant from working on this machine, and says how to fix it.

NumPy, and all that needs it, is imported only once it is known to load.
"""

import importlib.util
import sys
from collections.abc import Iterator
from functools import cache

from dunnock.device.diagnose import doctor_system
from dunnock.device.diagnose.checks import FAILED, PASSED, SKIPPED, Check, attempt, verdict
from dunnock.errors import DunnockError
from dunnock.profile import Profile

_REINSTALL = "Install Dunnock again in a new environment, or from a pack made for this system."


def examine(
    profile: Profile, assistant: str, *, seconds: float, is_installed: bool
) -> Iterator[Check]:
    """Each check as soon as it is made. The microphone is measured for `seconds`.

    With `is_installed`, the profile is the service's, which is examined too.
    """
    # Before the engines are loaded, while the memory that they need is still free.
    yield doctor_system.memory(profile, is_installed)
    yield from doctor_system.power()
    yield doctor_system.state(profile, is_installed)
    yield doctor_system.clock()
    if is_installed:
        yield doctor_system.account()
        yield from doctor_system.service(profile)
    yield (interpreter := attempt("interpreter", _interpreter, _REINSTALL))
    if interpreter.status == FAILED:
        yield Check("engines and audio", SKIPPED, "The interpreter comes first.")
        return
    from dunnock.device.diagnose import doctor_audio

    yield from _engines(profile, assistant)
    yield from doctor_audio.devices(profile, seconds)


def _interpreter() -> Check:
    if sys.maxsize < 2**32 and not importlib.util.find_spec("tflite_runtime"):
        # Under a 64-bit kernel pip chooses LiteRT, which has no 32-bit wheel.
        raise DunnockError(
            "This Python is 32-bit and has no tflite-runtime.",
            fix="Install a pack, or with Python 3.11 run: pip install tflite-runtime 'numpy<2'",
        )
    try:
        import numpy

        from dunnock.bundle.graph import interpreter_name

        return verdict(True, f"{interpreter_name()}, NumPy {numpy.__version__}")
    except (ImportError, OSError) as error:
        cause = str(error).strip().rpartition("\n")[2]
        return verdict(False, f"It does not load: {cause}")


def _engines(profile: Profile, name: str) -> Iterator[Check]:
    """Load each model as `listen` would, and run it once."""
    from dunnock.assistant import Assistant
    from dunnock.device.diagnose.engines import EngineProbes
    from dunnock.hosting.locating import locate

    # The bundle alone: a project's code might reach for hardware that the service holds.
    assistant = cache(lambda: Assistant.load(locate(name)[0]))

    def parse() -> Check:
        assistant().parse("hello")
        return verdict(True, f"{name} loads and parses")

    yield (parsed := attempt("assistant", parse, "Train it again with this version of Dunnock."))
    if parsed.status == FAILED:
        yield Check("speech engines", SKIPPED, "They need the assistant's sentences.")
        return
    probes = EngineProbes(assistant, profile)
    fix = "Correct `vosk_model` in the profile." if profile.vosk_model else _REINSTALL
    yield attempt("speech model", probes.speech_model, fix)
    yield attempt("wake word", probes.wake_word, "Choose another `wake_word` in the profile.")
    if profile.synthesizer == "none":
        yield Check("synthesizer", PASSED, "none")
    else:
        fix = "Correct `voice` or `synthesizer` in the profile."
        yield attempt("synthesizer", probes.synthesis, fix)
