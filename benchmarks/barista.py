"""Speech to intent on Picovoice's barista recordings, and how often other speech causes an action.

    python benchmarks/barista.py DATA [--bundle FILE] [--seeds N] [--unrelated JSONL]

DATA holds project/, test.jsonl with its audio, and kitchen_noise.flac. The steering constants were
tuned on the even lines of test.jsonl alone, so the two halves are reported apart.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from dunnock import Assistant
from dunnock.evaluation.recordings import score_recordings
from dunnock.project.labelled import Recording
from dunnock.project.reader import read_project, read_tests
from dunnock.speech.audio import read_audio
from dunnock.speech.recognizer import Recognizer, open_recognizer, parse_recording
from dunnock.speech.vad import trim_to_speech

_VOICES = ("en-us", "en-gb", "en-us+f3", "en-gb-x-rp+f2")
_SENTENCES = 200
_TIMED_RECORDINGS = 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--bundle", type=Path, help="a barista bundle (default: train one)")
    parser.add_argument("--vosk-model", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="draws of noise for each recording")
    parser.add_argument("--snr", type=float, default=9.0)
    parser.add_argument(
        "--unrelated",
        type=Path,
        nargs="+",
        default=[],
        help="other speech: folders of FLAC files, or JSON Lines for espeak-ng to say",
    )
    parts = ["accuracy", "rejection", "speed"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()

    if arguments.bundle:
        barista = Assistant.load(arguments.bundle)
    else:
        from dunnock_training.train import train

        barista = Assistant(train(read_project(arguments.data / "project")))
    recognizer = open_recognizer(barista, arguments.vosk_model)
    recordings = read_tests([arguments.data / "test.jsonl"], barista.domain).recordings
    if "accuracy" in arguments.only:
        _accuracy(barista, recognizer, recordings, arguments)
    if "rejection" in arguments.only:
        home = Assistant.load("home")
        orders = (read_audio(recording.audio) for recording in recordings)
        _count_actions(
            "orders played to home", home, open_recognizer(home, arguments.vosk_model), orders
        )
        for source in arguments.unrelated:
            _count_actions(
                f"{source} played to barista", barista, recognizer, _speech(source), True
            )
    if "speed" in arguments.only:
        _speed(recognizer, recordings[:_TIMED_RECORDINGS])


def _accuracy(
    barista: Assistant,
    recognizer: Recognizer,
    recordings: Sequence[Recording],
    arguments: argparse.Namespace,
) -> None:
    noise = arguments.data / "kitchen_noise.flac"
    conditions = {"clean": (None, 1), f"kitchen {arguments.snr:g} dB": (noise, arguments.seeds)}
    halves = {"even lines (tuned on)": recordings[1::2], "odd lines (held out)": recordings[::2]}
    for condition, (background, seeds) in conditions.items():
        counts = {}
        for name, half in halves.items():
            runs = [
                score_recordings(
                    barista, recognizer, half, noise=background, snr_db=arguments.snr, seed=seed
                )
                for seed in range(seeds)
            ]
            counts[name] = np.sum([(r.passed, r.total, r.with_extra_entities) for r in runs], 0)
            for run in runs:
                for failure in run.failures:
                    print(f"    {failure}")
        for name, (passed, total, extras) in {**counts, "all": sum(counts.values())}.items():
            print(
                f"{condition}, {name}: {passed} of {total} right, {passed / total:.1%}; "
                f"{extras} of them with an unlabelled entity",
                flush=True,
            )


def _count_actions(
    name: str,
    assistant: Assistant,
    recognizer: Recognizer,
    clips: Iterable[np.ndarray],
    any_intent: bool = False,
) -> None:
    """With `any_intent`, every accepted command counts. Barista's one intent is an order."""
    acted = total = 0
    for total, clip in enumerate(clips, 1):
        parse = parse_recording(assistant, recognizer, clip)
        effects = assistant.respond(parse, sender=f"passer-by {total}").effects
        if effects or (any_intent and any(not frame.negated for frame in parse.frames)):
            acted += 1
            print(f'    heard "{parse.text}" as {parse.intent.name}')
    print(f"{name}: {acted} of {total} caused an effect or an order", flush=True)


def _speech(source: Path) -> Iterator[np.ndarray]:
    if source.is_dir():
        yield from map(read_audio, sorted(source.rglob("*.flac")))
        return
    texts = [json.loads(line)["text"] for line in source.read_text("utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "said.wav")
        for index, text in enumerate(random.Random(0).sample(texts, min(len(texts), _SENTENCES))):
            command = ["espeak-ng", "-v", _VOICES[index % len(_VOICES)], "-s", "150", "-w", path]
            subprocess.run([*command, "--stdin"], input=text.encode(), check=True)
            yield np.pad(read_audio(path), 8000)


def _speed(recognizer: Recognizer, recordings: Sequence[Recording]) -> None:
    milliseconds = []
    for recording in recordings:
        if (speech := trim_to_speech(read_audio(recording.audio))) is not None:
            started = time.process_time()
            utterance = recognizer.begin()
            utterance.feed(speech)
            utterance.finish()
            milliseconds.append(1000 * (time.process_time() - started))
    print(
        f"CPU to decode an order: median {statistics.median(milliseconds):.0f} ms, "
        f"most {max(milliseconds):.0f} ms"
    )


if __name__ == "__main__":
    main()
