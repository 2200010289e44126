"""Print one JSON parse record for each line of standard input, or for each recording."""

import argparse

from dunnock.cli import options
from dunnock.cli.main import DONE
from dunnock.cli.streams import input_lines, print_record


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_assistant(parser)
    parser.add_argument(
        "--audio", nargs="+", action="extend", metavar="FILE", help="parse these recordings"
    )
    options.add_speech_model(parser)


def run(arguments: argparse.Namespace) -> int:
    assistant = options.load_assistant(arguments)
    if not arguments.audio:
        for line in input_lines():
            print_record(assistant.parse(line))
        return DONE

    from dunnock.speech.recognizer import parse_recording

    recognizer = options.load_recognizer(arguments, assistant)
    for recording in arguments.audio:
        print_record(parse_recording(assistant, recognizer, recording))
    return DONE
