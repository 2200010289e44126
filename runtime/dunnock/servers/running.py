"""Opens the ports, serves until told to stop, and shuts down without dropping a turn."""

import asyncio
import logging
import os
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from dunnock.errors import DunnockError
from dunnock.servers.discovery import announce
from dunnock.servers.http.application import application
from dunnock.servers.limits import Network, is_loopback
from dunnock.servers.service import Service

MIN_TOKEN_CHARACTERS = 16
_SHUTDOWN_SECONDS = 6.0
"""A little more than an action may take by default."""
_BACKLOG = 1024
# aiohttp reports each malformed request with a traceback that quotes it, token and all.
_protocol_log = logging.Logger(__name__, logging.CRITICAL)


@dataclass(frozen=True, slots=True)
class Settings:
    """Where to listen, and for whom. Settings that would leave the robot open are refused."""

    host: str = "127.0.0.1"
    port: int = 5005
    token: str | None = None
    origins: tuple[str, ...] = ()
    wyoming_host: str = "127.0.0.1"
    wyoming_port: int | None = None
    wyoming_allowed: tuple[Network, ...] = ()

    def __post_init__(self) -> None:
        token = self.token
        if token is None and not is_loopback(self.host):
            raise DunnockError(
                f"Serving on '{self.host}' lets other machines in, so it needs a token. "
                "Set DUNNOCK_TOKEN or give --token-file."
            )
        if token is not None and not re.fullmatch(f"[!-~]{{{MIN_TOKEN_CHARACTERS},}}", token):
            raise DunnockError(
                f"The token must be at least {MIN_TOKEN_CHARACTERS} ASCII characters, with no "
                "spaces. To make one, run: openssl rand -hex 16"
            )
        if not is_loopback(self.wyoming_host) and not self.wyoming_allowed:
            raise DunnockError(
                f"Wyoming has no authentication, so serving it on '{self.wyoming_host}' needs "
                "--wyoming-allow with the address of Home Assistant."
            )


@asynccontextmanager
async def serving(service: Service, settings: Settings) -> AsyncIterator[list[str]]:
    """Serve for the length of the block. Gives the address of HTTP, then that of Wyoming."""
    runner = web.AppRunner(
        application(service, settings.token, settings.origins),
        access_log=None,
        logger=_protocol_log,
        auto_decompress=False,
        keepalive_timeout=75,
        shutdown_timeout=0.5,
    )
    await runner.setup()
    async with AsyncExitStack() as stack:  # undone from the bottom up
        stack.push_async_callback(runner.cleanup)
        stack.callback(asyncio.create_task(service.ring_timers()).cancel)
        stack.push_async_callback(service.close, _SHUTDOWN_SECONDS)
        addresses = [await _listen(stack, "http", runner.server, settings.host, settings.port)]
        if (port := settings.wyoming_port) is not None:
            from dunnock.servers.wyoming_api import wyoming_protocol

            protocol = wyoming_protocol(service, settings.wyoming_allowed)
            addresses.append(await _listen(stack, "tcp", protocol, settings.wyoming_host, port))
            if not is_loopback(settings.wyoming_host):
                await announce(stack, addresses[-1])
        yield addresses


async def _listen(stack: AsyncExitStack, scheme: str, protocol: Any, host: str, port: int) -> str:
    loop = asyncio.get_running_loop()
    try:
        server = await loop.create_server(protocol, host, port, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else error
        raise DunnockError(f"Cannot listen on {host}, port {port}: {cause}.") from None
    stack.callback(server.close)
    host, port = server.sockets[0].getsockname()[:2]
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"
