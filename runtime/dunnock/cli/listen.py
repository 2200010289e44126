"""Hold a spoken conversation, through the microphone or with one turn for each recording."""

import argparse
import dataclasses
import logging
import os
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from dunnock.assistant import Assistant
from dunnock.cli import options
from dunnock.cli.lifetime import as_command, as_service
from dunnock.cli.main import DONE
from dunnock.cli.streams import print_outcome, print_record, tell
from dunnock.device.systemd import Supervisor
from dunnock.dialogue.policies.story_texts import is_text_intent
from dunnock.profile import ACTIVATIONS, Profile, load_profile
from dunnock.records import Turn
from dunnock.system import logs

if TYPE_CHECKING:
    from dunnock.speech.loop import VoiceLoop

_log = logging.getLogger(__name__)


class _ListDevices(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from dunnock.speech.devices import list_devices

        print("\n".join(list_devices()) or "There are no audio devices.")
        parser.exit()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_assistant(parser)
    parser.add_argument(
        "files", metavar="FILE", nargs="*", help="recordings to hear in place of the microphone"
    )
    parser.add_argument("--json", action="store_true", help="print a turn record for each turn")
    add_options(parser)


def add_options(parser: argparse.ArgumentParser) -> None:
    """The options of every command that can use the microphone."""
    parser.add_argument(
        "--profile",
        metavar="P",
        default="desktop",
        help="desktop, pi-zero-2w, pi3, pi4, pi5 or a .toml file; the options below override it",
    )
    parser.add_argument("--microphone", metavar="NAME", help="part of the device's name")
    parser.add_argument("--speaker", metavar="NAME", help="part of the device's name")
    parser.add_argument("--activation", choices=ACTIVATIONS, help="what makes it listen")
    options.add_speech_model(parser)
    options.add_action_server(parser)
    options.add_state(parser)
    options.add_logging(parser)
    parser.add_argument(
        "--list-devices", action=_ListDevices, nargs=0, help="name the audio devices and exit"
    )


def apply_profile(arguments: argparse.Namespace) -> Profile:
    """The profile with the options' changes. It fills in the other options, and sets up logs."""
    chosen = {key: getattr(arguments, key) for key in ("microphone", "speaker", "activation")}
    profile = dataclasses.replace(
        load_profile(arguments.profile),
        **{key: value for key, value in chosen.items() if value is not None},
    )
    arguments.speech_model = arguments.speech_model or profile.vosk_model or None
    arguments.moonshine = arguments.moonshine or profile.moonshine
    if arguments.state is None:
        arguments.state = profile.state or None
    arguments.keep_rejected = arguments.keep_rejected or profile.rejected_kib
    logs.configure(profile.log_level, speech=arguments.log_speech or profile.log_speech)
    return profile


def run(arguments: argparse.Namespace) -> int:
    profile, supervisor = apply_profile(arguments), Supervisor()
    assistant = options.load_assistant(
        arguments,
        is_service=not arguments.files,
        action_seconds=profile.action_seconds,
        # No simulation where a real robot may be reading the records, or running this as a service.
        simulate=not (arguments.json or logs.is_journal(sys.stdout)),
    )
    if arguments.files:
        with as_command(assistant):
            _hear_files(assistant, profile, arguments)
    else:
        with as_service(assistant, supervisor) as lifetime:
            _converse(assistant, profile, arguments, supervisor, lifetime.ending)
    return DONE


def _is_output_read(arguments: argparse.Namespace) -> bool:
    """Whether someone reads the effects. Standard output may be a mere log, as under systemd."""
    is_result = arguments.json or arguments.files or sys.stdout.isatty()
    return bool(is_result) and not logs.is_journal(sys.stdout)


def turn_printer(arguments: argparse.Namespace) -> Callable[[Turn], None]:
    """How to show a turn. What was said stays out of an output that is only a log."""
    if _is_output_read(arguments) or logs.is_speech_asked_for():
        return print_record if arguments.json else _print_turn
    return _log_turn


def _hear_files(assistant: Assistant, profile: Profile, arguments: argparse.Namespace) -> None:
    from dunnock.speech.recognizer import parse_transcript, transcribe

    recognizer = options.load_recognizer(arguments, assistant, profile.recognizer_threads)
    show, is_read = turn_printer(arguments), _is_output_read(arguments)
    for file in arguments.files:
        heard = transcribe(recognizer, file, assistant.expected_entities())
        show(assistant.respond(parse_transcript(assistant, heard), delivers_effects=is_read))


def _converse(
    assistant: Assistant,
    profile: Profile,
    arguments: argparse.Namespace,
    supervisor: Supervisor,
    ending: threading.Event,
) -> None:
    from dunnock.speech.live import listen
    from dunnock.speech.loop import VoiceLoop

    def announce() -> None:
        tell(f"Ready. {how_to_begin(profile)}")
        supervisor.ready()

    loop = VoiceLoop(
        assistant,
        profile,
        recognizer=options.load_recognizer(arguments, assistant, profile.recognizer_threads),
        on_turn=turn_printer(arguments),
        # In the journal, four lines for every command would bury all else.
        on_state=_log.debug if logs.is_journal(sys.stderr) else tell,
        delivers_effects=_is_output_read(arguments),
    )
    assistant.follow_updates()
    talk_at_enter(loop, ending)
    listen(loop, until=ending, on_ready=announce, on_alive=supervisor.alive)


def talk_at_enter(loop: "VoiceLoop", ending: threading.Event) -> None:
    """Under push-to-talk, Enter is the button, and the end of the input ends the command."""

    def watch() -> None:
        # Unbuffered: a buffer's lock, held by this thread, would abort the interpreter's exit.
        while os.read(0, 1024):
            loop.push_to_talk()
        ending.set()

    if loop.profile.activation == "push_to_talk":
        threading.Thread(target=watch, daemon=True).start()


def how_to_begin(profile: Profile) -> str:
    from dunnock.speech.detect.wake import spoken_form

    return {
        "wake_word": f'Say "{spoken_form(profile.wake_word)}", then a command.',
        "push_to_talk": "Press Enter, then speak.",
        "always": "Say a command.",
    }[profile.activation]


def _log_turn(turn: Turn) -> None:
    """Names only. Replies and an effect's data repeat what was said."""
    effects = ", ".join(effect.name for effect in turn.effects) or "none"
    intent = turn.parse.intent.name
    _log.info(
        "Turn: %s; effects: %s.", "a story's text" if is_text_intent(intent) else intent, effects
    )


def _print_turn(turn: Turn) -> None:
    print(f"> {turn.parse.text or '(no speech)'}  ({turn.parse.intent.name})")
    print_outcome(turn.effects, turn.replies)
