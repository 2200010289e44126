"""Rasa 3's REST channel and HTTP API, apart from training and replacing models."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any
from uuid import uuid4

from aiohttp import web

from dunnock.assistant import Assistant
from dunnock.dialogue.actions.api import Context
from dunnock.dialogue.actions.wire import Json, domain_json, parse_json, read_event, tracker_json
from dunnock.dialogue.events import LISTEN, Event
from dunnock.dialogue.messages import is_intent
from dunnock.records import SESSION_METADATA_SLOT, Reply
from dunnock.servers.fields import decode, encode, field
from dunnock.servers.http import bodies
from dunnock.servers.http.bodies import JSON, json_response, read_body, read_json
from dunnock.servers.http.stories import NEW_SESSION, story_yaml
from dunnock.servers.limits import MAX_JSON_BYTES, RequestError, checked_name
from dunnock.servers.service import Service, in_thread

API_VERSION = "3.6.21"
"""The Rasa release whose shapes these are. Clients read it to choose among Rasa's dialects."""
CHANNEL = "rest"
CONVERSATION = "/conversations/{sender:.+}"
_BEGINS_AFTER = {"NONE": (), "APPLIED": NEW_SESSION, "AFTER_RESTART": ("restart",), "ALL": ()}
"""For each value of `?include_events=`, the events that hide all before them."""
_TAKES_BACK = {"rewind": ("user", "action"), "undo": ("action",)}
"""These events drop all that came before them, back to the latest event of each kind in turn."""
_MAX_EVENTS_BYTES = 2**20


def sender_of(request: web.Request) -> str:
    return checked_name(request.match_info["sender"], "sender")


def rasa_messages(sender: str, replies: Iterable[Reply]) -> Iterator[Json]:
    """Rasa sends each paragraph, image and attachment as a message of its own."""
    for reply in replies:
        if buttons := reply.quick_replies or reply.buttons:
            yield {"recipient_id": sender, "text": reply.text, "buttons": buttons}
        elif reply.text:
            for paragraph in reply.text.strip().split("\n\n"):
                yield {"recipient_id": sender, "text": paragraph}
        for kind in ("custom", "image", "attachment"):
            if value := getattr(reply, kind):
                yield {"recipient_id": sender, kind: value}
        for element in reply.elements:
            text = f"{element.get('title', '')} : {element.get('subtitle', '')}"
            yield from rasa_messages(sender, [Reply(text, element.get("buttons") or ())])


class RasaApi:
    def __init__(self, service: Service) -> None:
        self._service = service

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/webhooks/rest/webhook", self._webhook),
            web.post("/webhooks/rest/webhook/", self._webhook),
            web.get("/webhooks/rest/", self._health),
            web.get("/webhooks/rest", self._health),
            web.post("/model/parse", self._parse),
            web.get("/version", self._version),
            web.get("/status", self._status),
            web.get("/domain", self._domain),
            web.get(f"{CONVERSATION}/tracker", self._tracker),
            web.post(f"{CONVERSATION}/tracker/events", self._events),
            web.put(f"{CONVERSATION}/tracker/events", self._events),
            web.post(f"{CONVERSATION}/trigger_intent", self._trigger),
            web.get(f"{CONVERSATION}/story", self._story),
        ]

    async def _webhook(self, request: web.Request) -> web.Response:
        fields = await read_json(request)
        text = field(fields, "message", str).strip()
        # Clients that give no name must not share a conversation.
        named = fields.get("sender")
        sender = uuid4().hex if named in (None, "") else checked_name(named, "sender")
        turn = await self._service.respond(
            sender,
            text,
            channel=checked_name(fields.get("input_channel") or CHANNEL, "input_channel"),
            metadata=field(fields, "metadata", dict, required=False),
            delivers_effects=False,
            has_left=partial(bodies.is_closed, request),
        )
        messages = list(rasa_messages(sender, turn.replies))
        if request.query_string and request.query.get("stream", "").lower() == "true":
            lines = "".join(f"{encode(message)}\n" for message in messages)
            return web.Response(text=lines, content_type="text/event-stream")
        return json_response(messages)

    async def _parse(self, request: web.Request) -> web.Response:
        if "emulation_mode" in request.query:
            raise RequestError("'emulation_mode' is not supported.")
        if bodies.is_recording(request):
            with self._service.uploads.take():
                parse = await self._service.parse(await read_body(request))
        else:
            # Any content type will do, as with a bare `curl -d`: parsing changes nothing.
            fields = decode(await read_body(request, MAX_JSON_BYTES))
            parse = await self._service.parse(field(fields, "text", str))
        record: Json = parse_json(parse, self._service.assistant.domain)
        record |= {"frames": parse.frames, "doubted": parse.doubted, "reason": parse.reason}
        for shown, entity in zip(record["entities"], parse.entities, strict=True):
            if entity.candidates:
                shown["candidates"] = entity.candidates
        return json_response(record)

    async def _health(self, request: web.Request) -> web.Response:
        return json_response({"status": "ok"})

    async def _version(self, request: web.Request) -> web.Response:
        from importlib.metadata import version

        versions = {"version": API_VERSION, "minimum_compatible_version": "3.0.0"}
        return json_response(versions | {"dunnock_version": version("dunnock")})

    async def _status(self, request: web.Request) -> web.Response:
        assistant = self._service.assistant
        return json_response(
            {
                "model_file": Path(assistant.bundle.name).name,
                "model_id": assistant.bundle.manifest.fingerprint,
                "num_active_training_jobs": 0,
                "conversations": assistant.conversation_count,
            }
        )

    async def _domain(self, request: web.Request) -> web.Response:
        # JSON is YAML too.
        wants_yaml = request.headers.get("Accept", "").endswith(("yml", "yaml"))
        text = encode(domain_json(self._service.assistant.domain))
        return web.Response(text=text, content_type="application/x-yaml" if wants_yaml else JSON)

    async def _tracker(self, request: web.Request) -> web.Response:
        if "until" in request.query:
            raise RequestError("'until' is not supported: only the latest events are kept.")
        return json_response(await self._state(sender_of(request), _verbosity(request)))

    async def _events(self, request: web.Request) -> web.Response:
        service, sender, verbosity = self._service, sender_of(request), _verbosity(request)
        body = await read_json(request, _MAX_EVENTS_BYTES)
        events = _read_events(body if isinstance(body, list) else [body], service.assistant)
        apply = partial(service.assistant.apply_events, replace=request.method == "PUT")
        await service.in_order(sender, apply, events, sender)
        return json_response(await self._state(sender, verbosity))

    async def _trigger(self, request: web.Request) -> web.Response:
        sender, verbosity = sender_of(request), _verbosity(request)
        fields = await read_json(request)
        intent, entities = field(fields, "name", str), fields.get("entities")
        if isinstance(entities, list):
            entities = {field(entity, "entity", str): entity.get("value") for entity in entities}
        else:
            field(fields, "entities", dict, required=False)
        if not is_intent(self._service.assistant.domain, intent):
            raise RequestError(f"The domain has no intent {intent!r:.80}.", HTTPStatus.NOT_FOUND)
        turn = await self._service.trigger(sender, intent, entities)
        messages = list(rasa_messages(sender, turn.replies))
        tracker = await self._state(sender, verbosity)
        return json_response({"tracker": tracker, "messages": messages, "effects": turn.effects})

    async def _story(self, request: web.Request) -> web.Response:
        service, sender = self._service, sender_of(request)
        tracker = await service.in_order(sender, service.assistant.tracker, sender)
        if tracker is None:
            raise RequestError("There is no such conversation.", HTTPStatus.NOT_FOUND)
        story = await in_thread(story_yaml, sender, tracker["events"], service.assistant.policies)
        return web.Response(text=story)

    async def _state(self, sender: str, verbosity: str) -> Json:
        assistant = self._service.assistant
        tracker = await self._service.in_order(sender, assistant.tracker, sender)
        if tracker is None:  # as in Rasa, an unknown sender has a new conversation
            new = assistant.policies.new_tracker()
            context = Context(sender, new.message.parse, new.slot_values(), {}, 0, None, LISTEN)
            tracker = tracker_json(context, assistant.domain)
        return tracker | {"events": _included(tracker["events"], verbosity)}


def _included(events: list[Json], verbosity: str) -> list[Json] | None:
    """The events that `?include_events=` asks for."""
    included: list[Json] = []
    for event in events:
        kind = event["event"]
        if verbosity == "APPLIED" and kind in _TAKES_BACK:
            for last in _TAKES_BACK[kind]:
                while included and included.pop()["event"] != last:
                    pass
        elif kind in _BEGINS_AFTER[verbosity]:
            included = []
        else:
            included.append(event)
    return None if verbosity == "NONE" else included


def _verbosity(request: web.Request) -> str:
    verbosity = request.query.get("include_events", "AFTER_RESTART").upper()
    if verbosity not in _BEGINS_AFTER:
        raise RequestError(f"'include_events' must be one of {', '.join(_BEGINS_AFTER)}.")
    return verbosity


def _read_events(given: list[Any], assistant: Assistant) -> list[Event]:
    """All of the events or none. One that could have no effect is a mistake."""
    events, forms = [], assistant.domain.forms
    slots = assistant.policies.new_tracker().slots.keys() | {SESSION_METADATA_SLOT}
    for position, fields in enumerate(given, 1):
        kind = field(fields, "event", str)
        try:
            event = read_event(fields, time.time())
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            raise RequestError(f"Event {position} is malformed: {error!r:.100}.") from None
        if kind == "slot" and fields["name"] not in slots:
            raise RequestError(f"Event {position}: the domain has no slot {fields['name']!r:.80}.")
        if kind in ("active_loop", "form") and fields.get("name") not in (None, *forms):
            raise RequestError(f"Event {position}: the domain has no form {fields['name']!r:.80}.")
        if event is not None:
            events.append(event)
    if given and not events:
        raise RequestError("The body has no event of a known kind.")
    return events
