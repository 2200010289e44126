"""Wake words: a typed phrase, or one of microWakeWord's small networks."""

import importlib.util
import itertools
import json
import logging
import re
from collections import deque
from pathlib import Path
from typing import Protocol

import numpy as np

from dunnock.bundle.graph import interpreter_class, native_log_hidden
from dunnock.errors import AudioError, MissingExtraError
from dunnock.speech.audio import to_pcm
from dunnock.speech.biasing.spelling import spelled_out
from dunnock.speech.detect.wake_phrase import MoonshineSpotter, VoskSpotter, WakePhrase
from dunnock.speech.moonshine.engine import MoonshineRecognizer
from dunnock.speech.moonshine.network import Moonshine
from dunnock.speech.vosk.engine import VoskRecognizer
from dunnock.system.published import is_downloaded, model_folder

BUILT_IN = ("alexa", "hey_jarvis", "hey_mycroft", "okay_nabu")
_LONGEST, _SAFE_SYLLABLES = 40, 3
_log = logging.getLogger(__name__)


class WakeWord(Protocol):
    """Follows one stream of audio. A robot with another engine provides one."""

    def __call__(self, frame: np.ndarray) -> bool:
        """Whether the wake word has just been said, given the next 512 samples at 16 kHz."""

    def reset(self) -> None:
        """Forget what was heard, because the next frame does not follow the last."""


def open_wake_word(name: str, recognizer: object = None) -> WakeWord:
    """A built-in word, a microWakeWord `.json` file, or a phrase for `recognizer` to listen for.

    An English phrase that the recognizer cannot listen for is left to Moonshine tiny.
    """
    if name.endswith(".json"):
        return MicroWakeWord(name)
    if _key(name) in BUILT_IN and importlib.util.find_spec("pymicro_wakeword"):
        return MicroWakeWord(_key(name))
    phrase = checked_phrase(name)
    if isinstance(recognizer, MoonshineRecognizer):
        return WakePhrase(MoonshineSpotter(recognizer.network, phrase))
    if isinstance(recognizer, VoskRecognizer):
        model, words = recognizer.model, spelled_out(phrase, recognizer.language)
        unknown = [word for word in words.split() if model.vosk_model_find_word(word) < 0]
        if not unknown:
            return WakePhrase(VoskSpotter(model, words))
        has_moonshine = is_downloaded("moonshine-tiny") and importlib.util.find_spec("onnxruntime")
        if not (phrase.isascii() and has_moonshine):
            raise AudioError(
                f"The Vosk model cannot hear '{unknown[0]}' in the wake word.",
                fix="Set `wake_word` in the profile to a phrase of its language.",
            )
    network = Moonshine(model_folder("moonshine-tiny"))
    return WakePhrase(MoonshineSpotter(network, phrase, alone=True))


def is_network(name: str) -> bool:
    """Whether a profile's `wake_word` names a microWakeWord model, and so no typed phrase."""
    return name.endswith(".json") or _key(name) in BUILT_IN


def spoken_form(name: str) -> str:
    """What to say, for a profile's `wake_word`."""
    return " ".join((Path(name).stem if name.endswith(".json") else name).replace("_", " ").split())


def checked_phrase(name: str) -> str:
    """A phrase's words in lower case. Raises AudioError if it is none, and warns if it is short."""
    phrase = " ".join(re.findall(r"[^\s,.!?]+", spoken_form(name).lower()))
    if not any(map(str.isalpha, phrase)) or len(phrase) > _LONGEST or re.search(r"/|\.\w\w", name):
        raise AudioError(
            f"'{name[:60]}' is not a wake word.",
            fix=f"Give a phrase of up to {_LONGEST} letters, one of "
            f"{', '.join(BUILT_IN)}, or the .json file of a microWakeWord model.",
        )
    # A syllable is a run of vowels, a digit or a lone letter. A final "e" is usually silent.
    syllables = re.findall(r"[aeiouy]+|\d|\b[a-z](?![a-z])", re.sub(r"(?<=[^\Wl])e\b", "", phrase))
    if phrase.isascii() and len(syllables) < _SAFE_SYLLABLES:
        _log.warning(
            "The wake phrase '%s' is too short to be safe: other talk will wake the robot. "
            "Choose one of three syllables or more, such as 'hey robot'.",
            phrase,
        )
    return phrase


def _key(name: str) -> str:
    return "_".join(name.lower().split())


class MicroWakeWord:
    """A microWakeWord model, by its built-in name or the path of its manifest.

    pymicro-wakeword supplies the built-in models. Its own runner is not used: it takes twice the
    CPU, loads a second TFLite library, and crashes the process on a damaged model.
    """

    _STEP_BYTES = 320  # The front end takes 10 ms at a time.

    def __init__(self, name: str) -> None:
        needed = "pymicro_wakeword" if name in BUILT_IN else "pymicro_features"
        package = importlib.util.find_spec(needed)
        if not (package and package.origin):
            raise MissingExtraError("This wake word", "voice")
        from pymicro_features import MicroFrontend

        models = Path(package.origin).parent / "models"
        path = models / f"{name}.json" if name in BUILT_IN else Path(name)
        self._front_end = MicroFrontend()
        self._unread = b""
        try:
            manifest = json.loads(path.read_text(encoding="utf-8-sig"))
            self._cutoff = manifest["micro"]["probability_cutoff"]
            # As ESPHome reads them: version 1 has another key, and features every 20 ms.
            is_first = manifest.get("version") == 1
            window = "sliding_window_average_size" if is_first else "sliding_window_size"
            self._window = manifest["micro"][window]
            step_ms = 20 if is_first else manifest["micro"].get("feature_step_size", 10)
            if step_ms not in (10, 20, 30):
                raise ValueError("its feature_step_size is not 10, 20 or 30")
            self._is_wanted = itertools.cycle([True] + [False] * (step_ms // 10 - 1))
            if not (0 < self._cutoff < 1 and self._window > 0):
                raise ValueError("its cutoff or its window is out of range")
            self._content = (path.parent / manifest["model"]).read_bytes()
            with native_log_hidden():
                self.reset()
        except KeyError as error:
            raise AudioError(f"{path} is not a microWakeWord manifest: no {error}.") from error
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            raise AudioError(f"Cannot load the wake word {path}: {error}") from error

    def __call__(self, frame: np.ndarray) -> bool:
        audio, heard = self._unread + to_pcm(frame).tobytes(), False
        while len(audio) >= self._STEP_BYTES:
            step = self._front_end.process_samples(audio[: self._STEP_BYTES])
            audio = audio[2 * step.samples_read :]
            if step.features and next(self._is_wanted):
                self._features += step.features
            if len(self._features) == self._feature_count:
                self._scores.append(self._score())
                heard |= sum(self._scores) > self._cutoff * self._window
        self._unread = audio
        return heard

    def reset(self) -> None:
        # Only a new interpreter clears the network's memory of the last second and a half.
        # The front end keeps its estimate of the room's noise, which is still right.
        self._interpreter = interpreter_class()(model_content=self._content, num_threads=1)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]  # (1, steps, 40 bands)
        self._output = self._interpreter.get_output_details()[0]  # (1, 1)
        if self._input["shape"][2:].tolist() != [40] or self._input["dtype"] != np.int8:
            raise ValueError("its network is not a quantized streaming microWakeWord model")
        self._feature_count = int(self._input["shape"].prod())
        self._features: list[float] = []
        self._scores: deque[float] = deque(maxlen=self._window)

    def _score(self) -> float:
        scale, zero = self._input["quantization"]
        levels = np.minimum(np.rint(np.array(self._features) / scale) + zero, 127)
        self._features = []
        self._interpreter.set_tensor(
            self._input["index"], levels.astype(np.int8).reshape(1, -1, 40)
        )
        self._interpreter.invoke()
        scale, zero = self._output["quantization"]
        return (self._interpreter.get_tensor(self._output["index"]).item() - zero) * scale
