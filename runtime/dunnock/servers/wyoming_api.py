"""Wyoming's speech-to-text and conversation (`handle`) services, as Home Assistant uses them."""

import asyncio
import io
import ipaddress
import logging
import wave
from collections.abc import Collection
from contextlib import ExitStack, closing, suppress
from http import HTTPStatus
from importlib.metadata import version
from typing import Any
from uuid import uuid4

from wyoming.asr import Transcript
from wyoming.error import Error
from wyoming.event import Event, Eventable, async_read_event, async_write_event
from wyoming.handle import Handled, NotHandled
from wyoming.info import AsrModel, AsrProgram, Attribution, HandleModel, HandleProgram, Info
from wyoming.ping import Pong

from dunnock.records import FALLBACK_INTENT
from dunnock.servers.limits import (
    MAX_JSON_BYTES,
    MAX_UPLOAD_BYTES,
    RECEIVE_SECONDS,
    Places,
    RequestError,
    checked_name,
)
from dunnock.servers.service import Service
from dunnock.system.logs import log_failure

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
CHANNEL = "wyoming"
_ORIGIN = ("device_id", "satellite_id", "room")
"""Home Assistant sends the first two. A client that knows its room may name it."""
_MAX_CONNECTIONS = 256
_IDLE_SECONDS = 300.0
_MAX_PAYLOAD_BYTES = 2**20
_FORMAT = {"rate": range(4_000, 384_001), "width": range(1, 5), "channels": range(1, 9)}
_log = logging.getLogger(__name__)


class _BoundedReader(asyncio.StreamReader):
    """The library reads as many bytes as an event's header claims."""

    async def readexactly(self, n: int) -> bytes:
        if n > _MAX_PAYLOAD_BYTES:
            message = f"An event is larger than {_MAX_PAYLOAD_BYTES >> 10} KiB."
            raise RequestError(message, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        return await super().readexactly(n)


def is_admitted(address: str, allowed: Collection[Network]) -> bool:
    """The protocol has no authentication, so only loopback and the `allowed` networks get in."""
    peer = ipaddress.ip_address(address)
    return peer.is_loopback or any(peer in network for network in allowed)


class WyomingApi:
    def __init__(self, service: Service, allowed: Collection[Network], can_hear: bool) -> None:
        self._service = service
        self._allowed = allowed
        self._info = _info(service.assistant.bundle.manifest.language, can_hear)
        self._connections = Places(_MAX_CONNECTIONS, "connections")

    def protocol(self) -> asyncio.Protocol:
        """What `loop.create_server` takes."""
        return asyncio.StreamReaderProtocol(_BoundedReader(MAX_JSON_BYTES), self._converse)

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # Shutting down cancels this task, which asyncio would report as an error.
        with suppress(OSError, EOFError, asyncio.CancelledError), closing(writer):
            try:
                address = (writer.get_extra_info("peername") or ("0.0.0.0",))[0]
                if not is_admitted(address, self._allowed):
                    message = f"{address} is not among the addresses of --wyoming-allow."
                    raise RequestError(message, HTTPStatus.FORBIDDEN)
                with self._connections.take(), ExitStack() as held:
                    session = _Session(self._service, self._info, address, held)
                    while event := await _next_event(reader, session.deadline()):
                        if answer := await session.answer(event):
                            await async_write_event(answer.event(), writer)
            except RequestError as error:
                code = error.status.name.lower().replace("_", "-")
                await async_write_event(Error(str(error), code).event(), writer)
            except (OSError, EOFError):
                raise
            except Exception as error:
                log_failure(_log, error, "A Wyoming request failed.")


async def _next_event(reader: asyncio.StreamReader, deadline: float) -> Event | None:
    """None at the end, or at a line that is not JSON, such as the first of a browser's request."""
    try:
        async with asyncio.timeout_at(deadline):
            event = await async_read_event(reader)
    except (AttributeError, KeyError, RecursionError, TypeError):
        raise RequestError("That is not a Wyoming event.") from None
    if event and not isinstance(event.data or {}, dict):
        raise RequestError("An event's data must be an object.")
    return event


class _Session:
    """One connection. Home Assistant opens one for each recording and each turn."""

    def __init__(self, service: Service, info: Info, address: str, held: ExitStack) -> None:
        self._service, self._info, self._address, self._held = service, info, address, held
        self._conversation = uuid4().hex
        self._audio = bytearray()
        self._format: tuple[int, ...] | None = None
        self._recording_ends = 0.0

    def deadline(self) -> float:
        """When to give up waiting for the next event."""
        return self._recording_ends or asyncio.get_running_loop().time() + _IDLE_SECONDS

    async def answer(self, event: Event) -> Eventable | None:
        data = event.data or {}
        if event.type == "audio-chunk":
            self._add_audio(data, event.payload or b"")
            return None
        self._service.rate.spend(self._address)
        match event.type:
            case "describe":
                return self._info
            case "ping":
                return Pong(_text(data) if data.get("text") else None)
            case "transcribe":
                self._join_conversation(data)
            case "audio-start":
                self._drop_audio()
            case "audio-stop":
                return await self._transcribe()
            case "transcript":
                return await self._handle(data)
        return None  # the protocol has servers drop the events that they do not know

    def _join_conversation(self, data: dict[str, Any]) -> None:
        context = data.get("context") or {}
        if not isinstance(context, dict):
            raise RequestError("'context' must be an object.")
        for key in ("conversation_id", "satellite_id", "device_id"):
            if context.get(key):
                self._conversation = checked_name(context[key], key)
                return

    @property
    def _sender(self) -> str:
        return f"{CHANNEL}:{self._conversation}"

    def _add_audio(self, data: dict[str, Any], audio: bytes) -> None:
        shape = tuple(data.get(key, 0) for key in _FORMAT)
        if self._format is None:
            for value, (key, allowed) in zip(shape, _FORMAT.items(), strict=True):
                if type(value) is not int or value not in allowed:
                    raise RequestError(f"'{key}' must be from {allowed[0]} to {allowed[-1]}.")
            self._held.enter_context(self._service.uploads.take())
            self._format = shape
            # The audio comes as it is spoken, which takes time of its own.
            self._recording_ends = asyncio.get_running_loop().time() + 2 * RECEIVE_SECONDS
        elif shape != self._format:
            raise RequestError("The audio format changed within a recording.")
        self._audio += audio
        if len(self._audio) > MAX_UPLOAD_BYTES:
            message = f"The recording is larger than {MAX_UPLOAD_BYTES >> 10} KiB."
            raise RequestError(message, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)

    def _drop_audio(self) -> None:
        self._audio, self._format, self._recording_ends = bytearray(), None, 0.0
        self._held.close()

    async def _transcribe(self) -> Transcript:
        service, text = self._service, ""
        if self._format:
            heard = await service.transcribe(_wav(self._audio, *self._format), self._sender)
            # The protocol cannot say "unsure", and whoever gets the text will act on it.
            text = heard.text if heard.supported else ""
        self._drop_audio()
        return Transcript(text, language=service.assistant.bundle.manifest.language)

    async def _handle(self, data: dict[str, Any]) -> Handled | NotHandled:
        self._join_conversation(data)
        context = data.get("context") or {}
        origin = {key: _text(context, key) for key in _ORIGIN if context.get(key)}
        turn = await self._service.respond(
            self._sender,
            _text(data),
            spoken=True,
            channel=CHANNEL,
            metadata=origin,
            answers_with_effects=False,
        )
        said = " ".join(reply.text for reply in turn.replies if reply.text)
        has_asked = self._service.assistant.awaits_answer(self._sender)
        context = {"conversation_id": self._conversation}
        # A rejected message may still have been the answer to a question.
        if turn.parse.intent.name != FALLBACK_INTENT or turn.effects or has_asked:
            return Handled(said, context, continue_conversation=has_asked and bool(said))
        return NotHandled(said, context)


def _text(data: dict[str, Any], key: str = "text") -> str:
    try:
        return data[key].encode().decode()
    except (AttributeError, KeyError, UnicodeError):
        raise RequestError(f"'{key}' must be text.") from None


def _wav(audio: bytearray, rate: int, width: int, channels: int) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((channels, width, rate, 0, "NONE", ""))
        writer.writeframes(audio)
    return file.getvalue()


def _info(language: str, can_hear: bool) -> Info:
    about: dict[str, Any] = {
        "name": "dunnock",
        "attribution": Attribution("Dunnock", ""),
        "installed": True,
        "description": "An offline voice assistant",
        "version": version("dunnock"),
    }
    hears = AsrProgram(**about, models=[AsrModel(**about, languages=[language])])
    model = HandleModel(**about, languages=[language])
    handles = HandleProgram(**about, models=[model], supports_home_control=True)
    return Info(asr=[hears] if can_hear else [], handle=[handles])
