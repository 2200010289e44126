"""Wyoming's speech-to-text and conversation (`handle`) services, as Home Assistant uses them."""

import asyncio
import io
import ipaddress
import logging
import wave
from asyncio import StreamReader, StreamWriter
from collections.abc import Callable, Collection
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
from dunnock.servers import limits
from dunnock.servers.limits import MAX_UPLOAD_BYTES, Network, Places, RequestError, checked_name
from dunnock.servers.service import Service
from dunnock.system.logs import log_failure

CHANNEL = "wyoming"
_NAMES = ("conversation_id", "satellite_id", "device_id")
_ORIGIN = ("device_id", "satellite_id", "room")
"""Home Assistant sends the first two. A client that knows its room may name it."""
_MAX_CONNECTIONS = 256
_IDLE_SECONDS = 300.0
_MAX_PAYLOAD_BYTES = 2**20
_FORMAT = {"rate": range(4_000, 384_001), "width": range(1, 5), "channels": range(1, 9)}
_log = logging.getLogger(__name__)


class _BoundedReader(StreamReader):
    """Limits an event's size, since the library reads as many bytes as its header claims."""

    async def readexactly(self, n: int) -> bytes:
        if n > _MAX_PAYLOAD_BYTES:
            message = f"An event is larger than {_MAX_PAYLOAD_BYTES >> 10} KiB."
            raise RequestError(message, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        return await super().readexactly(n)


def is_admitted(address: str, allowed: Collection[Network]) -> bool:
    """The protocol has no authentication, so only loopback and the `allowed` networks get in."""
    peer = ipaddress.ip_address(address)
    return peer.is_loopback or any(peer in network for network in allowed)


def wyoming_protocol(service: Service, allowed: Collection[Network]) -> Callable[[], Any]:
    """The protocol factory that `loop.create_server` takes."""
    info, connections = _info(service), Places(_MAX_CONNECTIONS, "connections")

    async def converse(reader: StreamReader, writer: StreamWriter) -> None:
        address = (writer.get_extra_info("peername") or ("0.0.0.0",))[0]
        # Shutting down cancels this task, which asyncio would report as an error.
        with suppress(OSError, EOFError, asyncio.CancelledError), closing(writer):
            try:
                if not is_admitted(address, allowed):
                    message = f"{address} is not among the addresses of --wyoming-allow."
                    raise RequestError(message, HTTPStatus.FORBIDDEN)
                session = _Session(service, info, address, reader)
                with connections.take(), closing(session):
                    while event := await session.next_event():
                        if answer := await session.answer(event):
                            await async_write_event(answer.event(), writer)
            except RequestError as error:
                code = error.status.name.lower().replace("_", "-")
                await async_write_event(Error(str(error), code).event(), writer)
            except (OSError, EOFError):
                raise
            except Exception as error:
                log_failure(_log, error, "A Wyoming request failed.")

    return lambda: asyncio.StreamReaderProtocol(_BoundedReader(limits.MAX_JSON_BYTES), converse)


class _Session:
    """One connection. Home Assistant opens one for each recording and each turn."""

    def __init__(self, service: Service, info: Info, peer: str, reader: StreamReader) -> None:
        self._service, self._info, self._peer, self._reader = service, info, peer, reader
        self._upload = ExitStack()
        """Holds one of the service's places for uploads, during a recording."""
        self._conversation = uuid4().hex
        self._audio = bytearray()
        self._format: tuple[int, ...] | None = None
        self._recording_ends = 0.0

    async def next_event(self) -> Event | None:
        """None at the end, or at a line that is not JSON, such as a browser's request line."""
        deadline = self._recording_ends or asyncio.get_running_loop().time() + _IDLE_SECONDS
        try:
            async with asyncio.timeout_at(deadline):
                return await async_read_event(self._reader)
        except (AttributeError, KeyError, RecursionError, TypeError):
            raise RequestError("That is not a Wyoming event.") from None

    async def answer(self, event: Event) -> Eventable | None:
        if not isinstance(data := event.data or {}, dict):
            raise RequestError("An event's data must be an object.")
        if event.type != "audio-chunk":
            self._service.rate.spend(self._peer)
        match event.type:
            case "audio-chunk":
                self._add_audio(data, event.payload or b"")
            case "describe":
                return self._info
            case "ping":
                return Pong(_text(data) if data.get("text") else None)
            case "transcribe":
                self._join_conversation(data)
            case "audio-start":
                self.close()
            case "audio-stop":
                return await self._transcribe()
            case "transcript":
                return await self._handle(data)
        return None  # the protocol has servers drop the events that they do not know

    def _join_conversation(self, data: dict[str, Any]) -> dict[str, Any]:
        """Join the conversation that an event's context names, if any. Gives the context."""
        context = data.get("context") or {}
        if not isinstance(context, dict):
            raise RequestError("'context' must be an object.")
        if key := next(filter(context.get, _NAMES), None):
            self._conversation = checked_name(context[key], key)
        return context

    @property
    def _sender(self) -> str:
        return f"{CHANNEL}:{self._conversation}"

    def _add_audio(self, data: dict[str, Any], audio: bytes) -> None:
        shape = tuple(data.get(key, 0) for key in _FORMAT)
        if self._format is None:
            for value, (key, allowed) in zip(shape, _FORMAT.items(), strict=True):
                if type(value) is not int or value not in allowed:
                    raise RequestError(f"'{key}' must be from {allowed[0]} to {allowed[-1]}.")
            self._upload.enter_context(self._service.uploads.take())
            self._format = shape
            # The audio comes as it is spoken, which takes time of its own.
            self._recording_ends = asyncio.get_running_loop().time() + 2 * limits.RECEIVE_SECONDS
        elif shape != self._format:
            raise RequestError("The audio format changed within a recording.")
        self._audio += audio
        if len(self._audio) > MAX_UPLOAD_BYTES:
            message = f"The recording is larger than {MAX_UPLOAD_BYTES >> 10} KiB."
            raise RequestError(message, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)

    def close(self) -> None:
        """Drop the recording, if one is under way."""
        self._audio, self._format, self._recording_ends = bytearray(), None, 0.0
        self._upload.close()

    async def _transcribe(self) -> Transcript:
        service, text = self._service, ""
        if self._format:
            heard = await service.transcribe(_wav(self._audio, *self._format), self._sender)
            # The protocol cannot say "unsure", and whoever gets the text will act on it.
            text = heard.text if heard.supported else ""
        self.close()
        return Transcript(text, language=service.assistant.bundle.manifest.language)

    async def _handle(self, data: dict[str, Any]) -> Handled | NotHandled:
        context = self._join_conversation(data)
        origin = {key: _text(context, key) for key in _ORIGIN if context.get(key)}
        turn = await self._service.respond(
            self._sender,
            _text(data),
            spoken=True,
            channel=CHANNEL,
            metadata=origin,
            delivers_effects=False,
            has_left=lambda: self._reader.at_eof() or self._reader.exception() is not None,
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


def _info(service: Service) -> Info:
    """The services on offer. The speech model is loaded now, to see whether that is one."""
    language = service.assistant.bundle.manifest.language
    about: dict[str, Any] = {
        "name": "dunnock",
        "attribution": Attribution("Dunnock", ""),
        "installed": True,
        "description": "An offline voice assistant",
        "version": version("dunnock"),
    }
    model = HandleModel(**about, languages=[language])
    info = Info(handle=[HandleProgram(**about, models=[model], supports_home_control=True)])
    try:
        service.hearing.load()
        info.asr = [AsrProgram(**about, models=[AsrModel(**about, languages=[language])])]
    except RequestError as error:
        _log.warning("Wyoming will offer conversation but no speech-to-text. %s", error)
    return info
