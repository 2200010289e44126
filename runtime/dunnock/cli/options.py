"""Arguments that several commands share, and what they open."""

import argparse
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dunnock.assistant import Assistant
from dunnock.checksum import checksum
from dunnock.cli.freshness import tell_if_newer
from dunnock.cli.streams import tell
from dunnock.hosting.locating import SHIPPED, installation_at
from dunnock.state import FolderError, user_folder

if TYPE_CHECKING:
    from dunnock.speech.recognizer import Recognizer

_log = logging.getLogger(__name__)


def add_assistant(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "assistant", metavar="ASSISTANT", help="home, a trained project folder or a bundle file"
    )
    parser.set_defaults(action_server=None, state=None, keep_rejected=0)


def add_action_server(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--action-server",
        metavar="URL",
        help="the webhook of a rasa-sdk server, which then runs all actions but your functions",
    )


def add_state(parser: argparse.ArgumentParser) -> None:
    place = parser.add_mutually_exclusive_group()
    place.add_argument(
        "--state", metavar="DIR", help="keep timers and lists here, so that they survive a restart"
    )
    place.add_argument(
        "--no-state",
        dest="state",
        action="store_const",
        const="",
        help="keep timers and lists in memory only",
    )
    parser.add_argument(
        "--keep-rejected",
        metavar="KIB",
        type=int,
        default=0,
        help="keep this much of the sentences that were not understood, in the state folder",
    )


def add_logging(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--log-speech", action="store_true", help="let the logs hold what people said"
    )


def add_speech_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--vosk-model",
        dest="speech_model",
        metavar="DIR",
        help="recognize speech with this Vosk model instead of Moonshine",
    )
    parser.add_argument(
        "--moonshine", choices=("base", "tiny"), help="the size of Moonshine (default: base)"
    )


def load_assistant(
    arguments: argparse.Namespace, *, is_service: bool = False, **settings: Any
) -> Assistant:
    """Open the assistant, and warn if its project has been edited since training.

    A service that is not told where to keep its state takes a folder of the user's.
    """
    name, assistant = arguments.assistant, None
    settings.update(action_endpoint=arguments.action_server, rejected_kib=arguments.keep_rejected)
    if is_service and arguments.state is None:
        try:
            assistant = Assistant.load(name, state=user_folder(_state_name(name)), **settings)
        except FolderError as error:
            _log.warning("%s Without --state DIR, timers and lists end with this run.", error)
    assistant = assistant or Assistant.load(name, state=arguments.state, **settings)
    is_editable = not (name in SHIPPED or installation_at(name) or assistant.is_rehearsal)
    if is_editable and assistant.folder:
        tell_if_newer(name, assistant.folder, assistant.bundle.manifest)
    return assistant


def _state_name(assistant: str) -> str:
    """A name for the assistant's state folder, which retraining and updating do not change."""
    if assistant in SHIPPED:
        return assistant
    path = Path(os.path.realpath(assistant))
    return f"{path.name[:40]}-{checksum(bytes(path))[:12]}"


def load_recognizer(
    arguments: argparse.Namespace, assistant: Assistant, threads: int = 1
) -> "Recognizer":
    """Open the speech model that the options name, and warn of words that it cannot hear."""
    from dunnock.speech.recognizer import open_recognizer

    size = arguments.moonshine or "base"
    recognizer = open_recognizer(assistant, arguments.speech_model, moonshine=size, threads=threads)
    if words := recognizer.unheard_words():
        tell(f"The speech model cannot hear these words: {', '.join(words)}")
    return recognizer
