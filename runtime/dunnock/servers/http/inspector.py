"""The inspector: a page that holds a conversation and shows why each turn went as it did."""

import asyncio
import secrets
from contextlib import suppress
from http import HTTPStatus
from importlib.resources import files
from pathlib import Path
from typing import Any

from aiohttp import web

from dunnock.assistant import Assistant
from dunnock.dialogue.actions.wire import Json
from dunnock.language.tokens import MAX_CHARACTERS
from dunnock.nlu.model import MODEL_PART, EntityKind, NluModel
from dunnock.nlu.models.confidence import DEFAULT_THRESHOLD
from dunnock.project.formats.writing import marked_up, nlu_yaml
from dunnock.records import Reply
from dunnock.servers.feed import Listener
from dunnock.servers.fields import encode, field
from dunnock.servers.http.bodies import json_response, read_json
from dunnock.servers.http.rasa_api import CONVERSATION, sender_of
from dunnock.servers.http.robot_api import requested_turn
from dunnock.servers.http.stories import are_apart, story_yaml
from dunnock.servers.limits import MAX_JSON_BYTES, MAX_UPLOAD_BYTES, Places, RequestError
from dunnock.servers.service import Service, in_thread
from dunnock.servers.trace import Trace

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_FOLDER = files("dunnock.servers.http") / "page"
PAGE_FILES = {"/": "index.html"} | {f"/page/{file.name}": file.name for file in _FOLDER.iterdir()}
# The page loads nothing from elsewhere, cannot be framed, and cannot turn a string into markup.
_POLICY = (
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_MAX_PAGES = 64
_MAX_WAITING_TURNS = 4
"""A browser opens six connections to a server, for all its tabs, and a stop must find one free."""


class Inspector:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._run = secrets.token_hex(8)
        """Tells a page that its server has been restarted."""
        self._pages = Places(_MAX_PAGES, "open pages")
        self._waiting: list[str] = []
        """The sender of each turn under way."""

    def routes(self) -> list[web.RouteDef]:
        return [
            *(web.get(path, self._file) for path in PAGE_FILES),
            web.get("/inspector/assistant", self._assistant),
            web.post(f"/inspector{CONVERSATION}/turn", self._turn),
            web.get(f"/inspector{CONVERSATION}/events", self._events, allow_head=False),
            web.delete(f"/inspector{CONVERSATION}", self._end),
            web.post("/inspector/story", self._story),
            web.post("/inspector/example", self._example),
        ]

    async def _file(self, request: web.Request) -> web.Response:
        name = PAGE_FILES[request.path]
        return web.Response(
            text=(_FOLDER / name).read_text(encoding="utf-8"),
            content_type=_TYPES[name.rpartition(".")[2]],
            headers={"Content-Security-Policy": _POLICY, "Referrer-Policy": "same-origin"},
        )

    async def _assistant(self, request: web.Request) -> web.Response:
        about = await in_thread(_describe, self._service.assistant)
        return json_response(about | {"run": self._run})

    async def _turn(self, request: web.Request) -> web.Response:
        trace = Trace(self._service.assistant, len(self._waiting) >= _MAX_WAITING_TURNS)
        self._waiting.append(sender := sender_of(request))
        try:
            turn = await requested_turn(self._service, request, trace)
        finally:
            self._waiting.remove(sender)
        notes = {"seconds": trace.seconds, "events": trace.events, "decisions": trace.decisions}
        return json_response({"turn": turn, **notes})

    async def _end(self, request: web.Request) -> web.Response:
        """Stop what a conversation has set going, and forget it."""
        service, sender = self._service, sender_of(request)
        owners = {task.owner for task in service.assistant.tasks if task.is_running}
        # The robot's own code may set it moving, with no task to say for whom.
        if sender in (*owners, *self._waiting) or (service.assistant.moving and not owners):
            await service.interrupt(sender)
        await service.in_order(sender, service.assistant.end_conversation, sender)
        return web.Response(status=HTTPStatus.NO_CONTENT)

    async def _events(self, request: web.Request) -> web.WebSocketResponse:
        """The feed on a WebSocket, which unlike `/events` takes none of the six connections."""
        socket = web.WebSocketResponse(max_msg_size=MAX_JSON_BYTES)
        after = self._service.feed.place(request.query.get("after"), "'after'")
        listener = Listener(sender_of(request), lambda: not socket.closed)
        with self._pages.take(), self._service.feed.attended_by(listener):
            await socket.prepare(request)
            sending = asyncio.create_task(self._send_feed(socket, listener, after))
            try:
                await socket.receive()  # the page sends nothing but its close
            finally:
                sending.cancel()
        return socket

    async def _send_feed(
        self, socket: web.WebSocketResponse, listener: Listener, after: int
    ) -> None:
        with suppress(ConnectionError):
            # The empty batch of each quiet second shows the page that the server is alive.
            async for batch in self._service.follow(listener, after):
                after = batch[-1].number if batch else after
                replies = [item.record for item in batch if isinstance(item.record, Reply)]
                await socket.send_str(encode({"after": after, "replies": replies}))
            await socket.close()

    async def _story(self, request: web.Request) -> web.Response:
        policies = self._service.assistant.policies
        with self._service.uploads.take():
            fields = await read_json(request, MAX_UPLOAD_BYTES // 3)
            name, events = field(fields, "name", str), field(fields, "events", list)
            try:
                return web.Response(text=await in_thread(story_yaml, name, events, policies))
            except (AttributeError, LookupError, TypeError):
                raise RequestError("The events are not those of a tracker.") from None

    async def _example(self, request: web.Request) -> web.Response:
        fields = await read_json(request)
        text, intent = field(fields, "text", str), field(fields, "intent", str)
        if len(text) > MAX_CHARACTERS:
            raise RequestError(f"The sentence is longer than {MAX_CHARACTERS:,} characters.")
        if not intent.strip():
            raise RequestError("Choose an intent.")
        entities = list(map(_entity, field(fields, "entities", list, required=False) or ()))
        if not are_apart(entities) or any(entity["end"] > len(text) for entity in entities):
            raise RequestError("Entities must lie within the sentence, and must not overlap.")
        if not any(map(str.isalnum, text)):
            raise RequestError("The sentence has no words.")
        return web.Response(text=nlu_yaml([(intent, marked_up(text, entities))]))


def _entity(fields: Any) -> Json:
    span = {key: field(fields, key, int) for key in ("start", "end")}
    details = {key: field(fields, key, str, required=False) for key in ("value", "role", "group")}
    if not (name := field(fields, "entity", str).strip()):
        raise RequestError("An entity needs a name.")
    return {"entity": name, **span, **details}


def _describe(assistant: Assistant) -> Json:
    """The page's heading, the thresholds that explain a turn, and the labels for a correction."""
    bundle, domain = assistant.bundle, assistant.domain
    model = bundle.record(MODEL_PART, NluModel)
    # Marking a quantity in an example would turn it into a learned entity.
    plain = [EntityKind(name) for name in domain.entities if name not in model.quantities]
    unlearned = [name for name in domain.intents if name not in model.intents]
    threshold = model.config.threshold
    apologies = [response.text for response in domain.responses.get("utter_default", ())]
    return {
        "name": assistant.folder.resolve().name if assistant.folder else Path(bundle.name).name,
        "quantization": bundle.manifest.quantization,
        "judging": {
            "threshold": DEFAULT_THRESHOLD if threshold is None else threshold,
            "ambiguity_threshold": model.config.ambiguity_threshold,
            "apologies": apologies or [assistant.words.replies.get("utter_default")],
        },
        "intents": sorted({*model.labels, *unlearned}),
        "entities": list(dict.fromkeys((*plain, *model.kinds))),
    }
