"""What a robot needs beyond Rasa's API: turns, recordings, stop, tasks, catalogs and the feed."""

from contextlib import suppress
from functools import partial
from http import HTTPStatus

from aiohttp import web

from dunnock.records import Effect, Turn
from dunnock.servers.feed import Item, Listener
from dunnock.servers.fields import decode, encode, field
from dunnock.servers.http import bodies
from dunnock.servers.http.bodies import json_response, read_body, read_json, require_json
from dunnock.servers.http.rasa_api import CHANNEL, CONVERSATION, sender_of
from dunnock.servers.limits import Places, RequestError, checked_name
from dunnock.servers.service import Service, in_thread
from dunnock.servers.trace import Trace

_MAX_LISTENERS = 256


async def requested_turn(
    service: Service, request: web.Request, trace: Trace | None = None
) -> Turn:
    """Take the turn that a body asks for, be it a recording or JSON."""
    has_left = partial(bodies.is_closed, request)
    respond = partial(service.respond, sender_of(request), trace=trace, has_left=has_left)
    if bodies.is_recording(request):
        with service.uploads.take():
            return await respond(await read_body(request), channel=CHANNEL)
    fields = await read_json(request)
    return await respond(
        field(fields, "text", str),
        channel=checked_name(fields.get("channel") or CHANNEL, "channel"),
        metadata=field(fields, "metadata", dict, required=False),
    )


class RobotApi:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._listeners = Places(_MAX_LISTENERS, "event streams")

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post(f"{CONVERSATION}/turn", self._turn),
            web.post(f"{CONVERSATION}/stop", self._stop),
            web.delete(f"{CONVERSATION}/tracker", self._forget),
            web.get("/catalogs", self._catalogs),
            web.put("/catalogs/{entity}", self._set_catalog),
            web.get("/tasks", self._tasks),
            web.post("/tasks/{name}/{end:done|failed}", self._end_task),
            web.get("/events", self._events, allow_head=False),
        ]

    async def _turn(self, request: web.Request) -> web.Response:
        return json_response(await requested_turn(self._service, request))

    async def _stop(self, request: web.Request) -> web.Response:
        require_json(request)
        return json_response(await self._service.interrupt(sender_of(request)))

    async def _forget(self, request: web.Request) -> web.Response:
        service, sender = self._service, sender_of(request)
        await service.in_order(sender, service.assistant.end_conversation, sender)
        return web.Response(status=HTTPStatus.NO_CONTENT)

    async def _catalogs(self, request: web.Request) -> web.Response:
        return json_response(self._service.assistant.catalogs.spellings())

    async def _set_catalog(self, request: web.Request) -> web.Response:
        assistant, entity = self._service.assistant, request.match_info["entity"]
        if entity not in assistant.domain.entities and entity not in assistant.catalogs:
            known = ", ".join(assistant.domain.entities) or "none"
            message = f"The assistant has no entity {entity!r:.80}. It has: {known}."
            raise RequestError(message, HTTPStatus.NOT_FOUND)
        require_json(request)
        with self._service.uploads.take():
            body = await in_thread(decode, await read_body(request))
            values = body if isinstance(body, list) else field(body, "values", list)
            await in_thread(assistant.set_values, entity, values)
        return json_response({"entity": entity, "values": len(values)})

    async def _tasks(self, request: web.Request) -> web.Response:
        return json_response(self._service.assistant.tasks)

    async def _end_task(self, request: web.Request) -> web.Response:
        name, has_failed = request.match_info["name"], request.match_info["end"] == "failed"
        entities = field(await read_json(request), "entities", dict, required=False)
        for task in self._service.assistant.tasks:
            if task.name == name and task.is_running:
                turn = await self._service.end_task(task, has_failed, entities)
                return json_response({"sender": task.owner, "turn": turn})
        raise RequestError(f"No task {name!r:.80} is running.", HTTPStatus.NOT_FOUND)

    async def _events(self, request: web.Request) -> web.StreamResponse:
        feed = self._service.feed
        after = feed.place(request.headers.get("Last-Event-ID"), "Last-Event-ID")
        listener = Listener(request.query.get("sender"), lambda: request.transport is not None)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        with self._listeners.take(), feed.attended_by(listener), suppress(ConnectionError):
            await response.prepare(request)
            await response.write(f"retry: 1000\nid: {after}\n\n".encode())
            async for batch in self._service.follow(listener, after):
                # An empty batch is sent as a comment, whose failure shows that the network is gone.
                events = "".join(_event(item, listener) for item in batch) or ":\n\n"
                await response.write(events.encode())
        return response


def _event(item: Item, listener: Listener) -> str:
    kind = "effect" if isinstance(item.record, Effect) else "reply"
    data = encode({"sender": listener.sender or item.sender, kind: item.record})
    return f"id: {item.number}\nevent: {kind}\ndata: {data}\n\n"
