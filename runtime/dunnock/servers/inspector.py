"""The inspector: a page that holds a conversation and shows why each turn went as it did."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from aiohttp import web

from dunnock.assistant import Assistant
from dunnock.dialogue.wire import Json
from dunnock.language.tokens import MAX_CHARACTERS
from dunnock.nlu.model import MODEL_PART, EntityKind, NluModel
from dunnock.servers.bodies import json_response, read_json
from dunnock.servers.downloads import example_yaml, story_yaml
from dunnock.servers.fields import field
from dunnock.servers.limits import MAX_UPLOAD_BYTES, RequestError
from dunnock.servers.rasa_api import CONVERSATION
from dunnock.servers.robot_api import requested_turn
from dunnock.servers.service import Service
from dunnock.servers.trace import Trace

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_FOLDER = files("dunnock.servers") / "page"
PAGE_FILES = {"/": "index.html"} | {f"/page/{file.name}": file.name for file in _FOLDER.iterdir()}
# The page loads nothing from elsewhere, cannot be framed, and cannot turn a string into markup.
_POLICY = (
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)


class Inspector:
    def __init__(self, service: Service) -> None:
        self._service = service

    def routes(self) -> list[web.RouteDef]:
        return [
            *(web.get(path, self._file) for path in PAGE_FILES),
            web.get("/inspector/assistant", self._assistant),
            web.post(f"/inspector{CONVERSATION}/turn", self._turn),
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
        return json_response(await self._service.threads.run(_describe, self._service.assistant))

    async def _turn(self, request: web.Request) -> web.Response:
        trace = Trace(self._service.assistant)
        turn = await requested_turn(self._service, request, trace)
        notes = {"seconds": trace.seconds, "events": trace.events, "decisions": trace.decisions}
        return json_response({"turn": turn, **notes})

    async def _story(self, request: web.Request) -> web.Response:
        domain = self._service.assistant.domain
        with self._service.uploads.take():
            fields = await read_json(request, MAX_UPLOAD_BYTES // 3)
            name, events = field(fields, "name", str), field(fields, "events", list)
            try:
                return web.Response(
                    text=await self._service.threads.run(story_yaml, name, events, domain)
                )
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
        return web.Response(text=example_yaml(text, intent, entities))


def _entity(fields: Any) -> Json:
    span = {key: field(fields, key, int) for key in ("start", "end")}
    details = {key: field(fields, key, str, required=False) for key in ("value", "role", "group")}
    if not (name := field(fields, "entity", str).strip()):
        raise RequestError("An entity needs a name.")
    return {"entity": name, **span, **details}


def _describe(assistant: Assistant) -> Json:
    """The heading of the page, and the labels that a corrected sentence may be given."""
    bundle, domain = assistant.bundle, assistant.domain
    model = bundle.record(MODEL_PART, NluModel)
    # Marking a quantity in an example would turn it into a learned entity.
    plain = [EntityKind(name) for name in domain.entities if name not in model.quantities]
    unlearned = [name for name in domain.intents if name not in model.intents]
    return {
        "name": assistant.folder.resolve().name if assistant.folder else Path(bundle.name).name,
        "quantization": bundle.manifest.quantization,
        "intents": sorted({*model.labels, *unlearned}),
        "entities": list(dict.fromkeys((*plain, *model.kinds))),
    }
