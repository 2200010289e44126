"""Serve Rasa's HTTP API, the inspector page and, if asked, Wyoming. Stop it with Ctrl-C."""

import argparse
import asyncio
import gc
import importlib.util
import ipaddress
import os
import re
import signal
import sys
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from dunnock.cli import options
from dunnock.cli.lifetime import as_service
from dunnock.cli.main import DONE
from dunnock.device.systemd import Supervisor
from dunnock.errors import MissingExtraError
from dunnock.servers.limits import REQUESTS_PER_SECOND
from dunnock.system import logs

if TYPE_CHECKING:
    from dunnock.servers.running import Settings
    from dunnock.servers.service import Service

_LOOPBACK = "127.0.0.1"
_WYOMING_PORT = 10300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_assistant(parser)
    add = parser.add_argument
    add("--host", default=_LOOPBACK, help="the address for HTTP; beyond loopback, it needs a token")
    add("--port", type=_port, default=5005, help="default 5005; 0 takes any free port")
    add("--token-file", type=Path, metavar="FILE", help="holds the token; or set DUNNOCK_TOKEN")
    add(
        "--allow-origin",
        type=_origin,
        action="append",
        default=[],
        metavar="URL",
        help="let the pages of this site call the API; may be repeated",
    )
    add(
        "--rate-limit",
        type=_rate,
        default=REQUESTS_PER_SECOND,
        metavar="N",
        help="requests a second from one address (default %(default)s)",
    )
    add("--wyoming", action="store_true", help="serve Wyoming too, for Home Assistant")
    add("--wyoming-host", metavar="HOST", help="beyond loopback, it needs --wyoming-allow")
    add("--wyoming-port", type=_port, metavar="PORT", help=f"default {_WYOMING_PORT}")
    add(
        "--wyoming-allow",
        type=ipaddress.ip_network,
        action="append",
        default=[],
        metavar="ADDRESS",
        help="an address or a network that may use Wyoming; may be repeated",
    )
    options.add_speech_model(parser)
    options.add_action_server(parser)
    options.add_state(parser)
    options.add_logging(parser)


def run(arguments: argparse.Namespace) -> int:
    if not all(map(importlib.util.find_spec, ("aiohttp", "wyoming"))):
        raise MissingExtraError("Serving", "serve")
    from dunnock.servers.service import Service

    logs.configure(speech=arguments.log_speech)
    supervisor = Supervisor()
    settings = _settings(arguments)
    assistant = options.load_assistant(arguments, is_service=True)
    with as_service(assistant, supervisor, signal.SIGINT) as lifetime:
        assistant.parse("warm up")
        assistant.follow_updates()
        open_recognizer = partial(options.load_recognizer, arguments, assistant)
        service = Service(assistant, open_recognizer, arguments.rate_limit, lifetime.follows_crash)
        if arguments.speech_model:
            service.hearing.load()
        # By default, the garbage collector would scan hundreds of waiting turns over and over.
        gc.set_threshold(20_000)
        asyncio.run(_serve(service, settings, supervisor, lifetime.ending))
    return DONE


async def _serve(
    service: "Service", settings: "Settings", supervisor: Supervisor, ending: Event
) -> None:
    from dunnock.servers.running import serving
    from dunnock.servers.service import in_thread

    async with serving(service, settings) as (http, *wyoming):
        notes = [f"Wyoming is at {address}" for address in wyoming]
        notes.append(f"Ready. The API and the inspector are at {http}")
        print("\n".join(notes), file=sys.stderr, flush=True)
        supervisor.ready()
        watch = asyncio.create_task(service.prove_alive(supervisor.alive, supervisor.interval))
        await in_thread(ending.wait)
        watch.cancel()


def _settings(arguments: argparse.Namespace) -> "Settings":
    from dunnock.servers.running import Settings

    token = os.environ.get("DUNNOCK_TOKEN")
    if arguments.token_file:
        token = arguments.token_file.read_text(encoding="utf-8-sig", errors="replace")
    port = arguments.wyoming_port
    if port is None and (arguments.wyoming or arguments.wyoming_host or arguments.wyoming_allow):
        port = _WYOMING_PORT
    return Settings(
        arguments.host,
        arguments.port,
        token and token.strip(),
        tuple(arguments.allow_origin),
        arguments.wyoming_host or _LOOPBACK,
        port,
        tuple(arguments.wyoming_allow),
    )


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def _rate(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 10**9:
        raise argparse.ArgumentTypeError("give a whole number of requests, 1 or more")
    return int(text)


def _origin(text: str) -> str:
    """An origin as a browser writes it."""
    origin = text.lower().removesuffix("/")
    if not re.fullmatch(r"https?://[^/*?#@\s]+", origin):
        raise argparse.ArgumentTypeError("give one site with no path, like http://localhost:3000")
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")
