"""What `ros` and `mqtt` share: an assistant behind topics, with or without the microphone."""

import argparse
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from dunnock.cli import listen, options
from dunnock.cli.lifetime import as_service
from dunnock.cli.main import DONE
from dunnock.device.systemd import Supervisor
from dunnock.links.delivery import Channel
from dunnock.links.link import Link
from dunnock.profile import Profile
from dunnock.records import Turn

_POLL_SECONDS = 0.1


def add_arguments(parser: argparse.ArgumentParser, *, listens: bool) -> None:
    options.add_assistant(parser)
    parser.add_argument(
        "--listen",
        action=argparse.BooleanOptionalAction,
        default=listens,
        help=f"use the microphone and the speaker (default: {'yes' if listens else 'no'})",
    )
    listen.add_options(parser)
    parser.set_defaults(json=False, files=())


def run(arguments: argparse.Namespace, open_channel: Callable[[Link], Channel]) -> int:
    profile, supervisor = listen.apply_profile(arguments), Supervisor()
    assistant = options.load_assistant(
        arguments, is_service=True, action_seconds=profile.action_seconds
    )
    link = Link(assistant, open_channel)
    # The link ends last, since it carries the stop with which the assistant closes.
    with ExitStack() as later, as_service(assistant, supervisor, signal.SIGINT) as lifetime:
        assistant.parse("warm up")
        assistant.follow_updates()
        if arguments.listen:
            _add_voice(link, profile, arguments, lifetime.ending)
        # With a microphone, it is the audio that must keep flowing.
        later.enter_context(
            link.running(supervisor.alive, 0 if link.voice else supervisor.interval)
        )
        if link.voice:
            _listen_while_active(link, supervisor, lifetime.ending)
        else:
            _say_ready(supervisor, "")
            lifetime.ending.wait()
    return DONE


def _say_ready(supervisor: Supervisor, advice: str) -> None:
    print(f"Ready. {advice}".strip(), file=sys.stderr, flush=True)
    supervisor.ready()


def _add_voice(
    link: Link, profile: Profile, arguments: argparse.Namespace, ending: threading.Event
) -> None:
    from dunnock.speech.loop import VoiceLoop

    show = listen.turn_printer(arguments)

    def on_turn(turn: Turn) -> None:
        link.publish_replies(link.sender, turn)
        show(turn)

    link.voice = VoiceLoop(
        link.assistant,
        profile,
        recognizer=options.load_recognizer(arguments, link.assistant, profile.recognizer_threads),
        on_turn=on_turn,
        on_state=lambda _: link.show_state(),
    )
    listen.talk_at_enter(link.voice, ending)


def _listen_while_active(link: Link, supervisor: Supervisor, ending: threading.Event) -> None:
    from dunnock.speech import live

    paused = threading.Event()

    def check() -> None:
        supervisor.alive()
        if ending.is_set() or not link.channel.is_active:
            paused.set()

    if not link.channel.is_active:
        _say_ready(supervisor, "It listens once it is activated.")
    while (loop := link.voice) and not ending.wait(_POLL_SECONDS):
        paused.clear()
        check()
        if not paused.is_set():
            ready = partial(_say_ready, supervisor, listen.how_to_begin(loop.profile))
            live.listen(loop, until=paused, on_ready=ready, on_alive=check)
