"""Score labelled text, test stories and recordings. A failed story gives exit status 1."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dunnock.assistant import Assistant
from dunnock.cli import options
from dunnock.cli.main import DONE, FAILED
from dunnock.cli.streams import print_record
from dunnock.errors import DunnockError
from dunnock.evaluation.nlu import NluScores, score_nlu
from dunnock.evaluation.stories import StoryScore, score_stories
from dunnock.project.labelled import LabelledData
from dunnock.project.reader import read_tests

if TYPE_CHECKING:
    from dunnock.evaluation.recordings import RecordingScores

DEFAULT_SNR_DB = 9.0
_MISTAKES_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_assistant(parser)
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="*",
        type=Path,
        help="test files or folders (default: the project's tests folder)",
    )
    parser.add_argument("--json", action="store_true", help="print one record, with every mistake")
    parser.add_argument("--noise", metavar="FILE", type=Path, help="mix this into each recording")
    parser.add_argument(
        "--snr",
        metavar="DB",
        type=float,
        help=f"how much louder than the noise the speech is (default: {DEFAULT_SNR_DB:g})",
    )
    options.add_speech_model(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.snr is not None and not (arguments.noise and abs(arguments.snr) <= 100):
        raise DunnockError("--snr needs --noise FILE, and a level from -100 to 100 dB.")
    assistant = options.load_assistant(arguments)
    tests = _read(assistant, arguments.paths)
    if arguments.noise and not tests.recordings:
        raise DunnockError("--noise is for recordings, and these tests have none.")

    nlu = score_nlu(assistant.parse, tests.examples) if tests.examples else None
    stories = score_stories(assistant, tests.stories) if tests.stories else None
    recordings = _score_recordings(assistant, tests, arguments) if tests.recordings else None
    if arguments.json:
        sections: dict[str, Any] = {"stories": stories, "nlu": nlu, "recordings": recordings}
        print_record({name: scores for name, scores in sections.items() if scores})
    else:
        if nlu:
            _print_nlu(nlu)
        if stories:
            _print_stories(stories)
        if recordings:
            _print_recordings(recordings)
    return FAILED if stories and stories.passed < stories.total else DONE


def _read(assistant: Assistant, paths: list[Path]) -> LabelledData:
    if not paths and assistant.folder and (assistant.folder / "tests").is_dir():
        paths = [assistant.folder / "tests"]
    tests = read_tests(paths, assistant.domain)
    for warning in tests.problems:
        print(warning, file=sys.stderr)
    if not (tests.examples or tests.stories or tests.recordings):
        raise DunnockError(
            "There is no test data. Put labelled sentences, test stories or recordings that "
            "training has not seen in the project's tests folder, or name their files."
        )
    return tests


def _score_recordings(
    assistant: Assistant, tests: LabelledData, arguments: argparse.Namespace
) -> "RecordingScores | None":
    from dunnock.evaluation.recordings import score_recordings

    try:
        recognizer = options.load_recognizer(arguments, assistant)
    except DunnockError as error:
        # A machine that is set up only for text can still run a project's other tests.
        was_asked_for = arguments.paths or arguments.noise or arguments.speech_model
        if was_asked_for or not (tests.examples or tests.stories):
            raise
        print(f"Skipped {len(tests.recordings)} recordings. {error}", file=sys.stderr)
        return None
    snr_db = DEFAULT_SNR_DB if arguments.snr is None else arguments.snr
    return score_recordings(
        assistant, recognizer, tests.recordings, noise=arguments.noise, snr_db=snr_db
    )


def _print_nlu(scores: NluScores) -> None:
    print(
        f"Sentences: {scores.examples}. Intent accuracy {scores.intent_accuracy:.1%}; "
        f"{scores.rejected:.1%} rejected."
    )
    if scores.entities:
        print(
            f"Entities: {scores.entities}. F1 {scores.entity_f1:.1%} exact, "
            f"{scores.entity_f1_overlap:.1%} by overlap."
        )
    lines = []
    for mistake in scores.mistakes:
        faults = [f"missed {entity}" for entity in mistake.missed_entities]
        faults += [f"added {entity}" for entity in mistake.extra_entities]
        if mistake.predicted_intent != mistake.expected_intent:
            faults.insert(0, f"expected {mistake.expected_intent}, got {mistake.predicted_intent}")
        lines.append(f'{mistake.source}: "{mistake.text}": {"; ".join(faults)}.')
    _print_some(lines)


def _print_stories(scores: StoryScore) -> None:
    print(f"Stories: {scores.passed} of {scores.total} passed.")
    _print_some([str(mistake) for mistake in (*scores.failures, *scores.misunderstood)])


def _print_recordings(scores: "RecordingScores") -> None:
    print(f"Recordings: {scores.passed} of {scores.total} had the right intent and slots.")
    _print_some([str(failure) for failure in scores.failures])


def _print_some(mistakes: list[str]) -> None:
    for mistake in mistakes[:_MISTAKES_SHOWN]:
        print(f"  {mistake}")
    if len(mistakes) > _MISTAKES_SHOWN:
        print(f"  ... and {len(mistakes) - _MISTAKES_SHOWN} more. --json lists them all.")
