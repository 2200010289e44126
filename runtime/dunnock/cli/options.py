"""Arguments that several commands share, and what they open."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dunnock.assistant import Assistant
    from dunnock.speech.recognizer import Recognizer


def add_assistant(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "assistant", metavar="ASSISTANT", help="home, a trained project folder or a bundle file"
    )
    parser.set_defaults(action_server=None, state=None, keep_rejected=0)


def add_action_server(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--action-server",
        metavar="URL",
        help="the webhook of a rasa-sdk server, for actions that the project folder lacks",
    )


def add_state(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--state", metavar="DIR", help="keep timers and lists here, so that they survive a restart"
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


def load_assistant(arguments: argparse.Namespace, **settings: Any) -> "Assistant":
    from dunnock import Assistant

    return Assistant.load(
        arguments.assistant,
        action_endpoint=arguments.action_server,
        state=arguments.state,
        rejected_kib=arguments.keep_rejected,
        **settings,
    )


def load_recognizer(
    arguments: argparse.Namespace, assistant: "Assistant", threads: int = 1
) -> "Recognizer":
    from dunnock.speech.recognizer import open_recognizer

    recognizer = open_recognizer(assistant, arguments.speech_model, threads=threads)
    if words := recognizer.unheard_words():
        print(f"The speech model cannot hear these words: {', '.join(words)}", file=sys.stderr)
    return recognizer
