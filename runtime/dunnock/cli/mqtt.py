"""Take text, events and task results from an MQTT 5 broker, and publish effects and replies."""

import argparse
import importlib.util
import re
import ssl
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from dunnock.cli import linked
from dunnock.errors import DunnockError, MissingExtraError
from dunnock.servers.limits import is_loopback

_PORTS = {"mqtt": 1883, "mqtts": 8883}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    linked.add_arguments(parser, listens=False)
    add = parser.add_argument
    add(
        "--broker",
        type=_address,
        default="mqtt://127.0.0.1",
        metavar="URL",
        help="mqtt://HOST[:PORT], or mqtts:// for TLS (default %(default)s)",
    )
    add("--prefix", type=_prefix, default="dunnock", help="of every topic (default %(default)s)")
    add("--username", metavar="NAME")
    add("--password-file", type=Path, metavar="FILE", help="holds the password")
    add("--ca-file", type=Path, metavar="FILE", help="trust this authority, not the system's")


def run(arguments: argparse.Namespace) -> int:
    if not importlib.util.find_spec("paho"):
        raise MissingExtraError("MQTT", "mqtt")
    from dunnock.links.mqtt import Broker, MqttChannel

    has_tls, host, port = arguments.broker
    if arguments.ca_file and not has_tls:
        raise DunnockError("--ca-file is for TLS. Give the broker as mqtts://HOST.")
    password = None
    if arguments.password_file:
        if not arguments.username:
            raise DunnockError("--password-file needs --username.")
        if not (has_tls or is_loopback(host)):
            raise DunnockError("The password would cross the network in the clear. Use mqtts://.")
        password = arguments.password_file.read_text("utf-8-sig", "replace").rstrip("\n")
    tls = _tls(arguments.ca_file) if has_tls else None
    broker = Broker(host, port, arguments.prefix, tls, arguments.username, password)
    return linked.run(arguments, partial(MqttChannel, broker))


def _tls(authority: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=authority)
    except OSError as error:
        raise DunnockError(
            f"{authority}: cannot read a PEM certificate: {error.strerror}."
        ) from None


def _address(text: str) -> tuple[bool, str, int]:
    """Whether it has TLS, the host and the port."""
    if not re.fullmatch(r"mqtts?://[^/@?#\s]+/?", text) or not (url := urlsplit(text)).hostname:
        raise argparse.ArgumentTypeError("give mqtt://HOST[:PORT] or mqtts://, with no password")
    return url.scheme == "mqtts", url.hostname, url.port or _PORTS[url.scheme]


def _prefix(text: str) -> str:
    if not re.fullmatch(r"[\w-]+(/[\w-]+)*", text) or len(text) > 200:
        raise argparse.ArgumentTypeError("give words parted by /, such as robots/porter")
    return text
