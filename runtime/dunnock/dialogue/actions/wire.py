"""Events, trackers and domains in the JSON shapes of Rasa's HTTP API and action webhook."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from dunnock.dialogue.actions.api import Context
from dunnock.dialogue.events import (
    ActionRun,
    CancelReminders,
    Event,
    FollowUp,
    Rejection,
    Remind,
    SetLoop,
    SetSlot,
    Signal,
    UserSaid,
)
from dunnock.records import SESSION_METADATA_SLOT, Entity, Intent, Parse, Reply
from dunnock.schema.domain import Domain, Slot, SlotMapping, Variation

Json = dict[str, Any]
_REPLY_PARTS = ("text", "buttons", "image", "attachment", "custom", "elements", "quick_replies")
_SIGNALS = {signal.value: signal for signal in Signal}


def tracker_json(context: Context, domain: Domain) -> Json:
    """A conversation. Its events are the latest ones only."""
    events = [event_json(event, time, domain) for time, event in context.events]
    messages = [event for _, event in context.events if isinstance(event, UserSaid)]
    # After a rewind, the latest message is not the last one in the log.
    latest = [message for message in messages if message.parse is context.parse]
    return {
        "sender_id": context.sender,
        "slots": {**context.slots, SESSION_METADATA_SLOT: context.session_metadata},
        "latest_message": _message_json(latest[-1] if latest else UserSaid(context.parse), domain),
        "latest_event_time": events[-1]["timestamp"] if events else None,
        "followup_action": None,
        "paused": context.paused,
        "events": events,
        "latest_input_channel": messages[-1].channel if messages else context.channel,
        "active_loop": {"name": context.form} if context.form else {},
        "latest_action": {"action_name": context.previous_action},
        "latest_action_name": context.previous_action,
    }


def event_json(event: Event, time: float, domain: Domain) -> Json:
    """One event of a conversation."""
    fields: Json
    match event:
        case UserSaid():
            message = _message_json(event, domain)
            fields = {"event": "user", "text": event.parse.text, "parse_data": message}
            fields |= {"input_channel": event.channel, "metadata": message["metadata"]}
        case ActionRun(name, policy, confidence):
            fields = {"event": "action", "name": name, "policy": policy, "confidence": confidence}
        case Rejection(name):
            fields = {"event": Signal.REJECT.value, "name": name}
        case SetSlot(name, value):
            fields = {"event": "slot", "name": name, "value": value}
        case SetLoop(form):
            fields = {"event": "active_loop", "name": form}
        case FollowUp(name):
            fields = {"event": "followup", "name": name}
        case Remind(intent, seconds, entities, name, cancel):
            due = datetime.fromtimestamp(min(max(time + seconds, 0), 2**31 - 1), UTC).isoformat()
            fields = {"event": "reminder", "intent": intent, "entities": entities, "name": name}
            fields |= {"date_time": due, "kill_on_user_msg": cancel}
        case CancelReminders():
            fields = {"event": "cancel_reminder", **event._asdict()}
        case Reply():
            parts = {part: getattr(event, part) or None for part in _REPLY_PARTS}
            data = {k: list(v) if isinstance(v, tuple) else v for k, v in parts.items()}
            data["attachment"] = data["attachment"] or data["image"]
            fields = {"event": "bot", "text": data.pop("text"), "data": data}
            fields["metadata"] = event.metadata or {}
        case Signal():
            fields = {"event": event.value}
    return fields | {"timestamp": time}


def read_event(fields: Json, now: float) -> Event | None:
    """The event that some JSON describes. None for the kinds that change nothing here."""
    match fields["event"]:
        case "slot":
            return SetSlot(_name(fields["name"]), fields.get("value"))
        case "active_loop" | "form":
            return SetLoop(fields.get("name") and _name(fields["name"]))
        case "followup":
            return FollowUp(_name(fields["name"]))
        case "action":
            return ActionRun(_name(fields["name"]), fields.get("policy"))
        case "bot":
            parts = {**(fields.get("metadata") or {}), **(fields.get("data") or {})}
            return read_reply(parts | {"text": fields.get("text")})[0]
        case "user":
            parse = _read_parse(fields.get("text") or "", fields.get("parse_data") or {})
            metadata = {**(fields.get("metadata") or {})}
            return UserSaid(parse, channel=fields.get("input_channel"), metadata=metadata)
        case "reminder":
            # A time without a zone is local, as `datetime.now()` in the action gives it.
            seconds = datetime.fromisoformat(fields["date_time"]).timestamp() - now
            entities, cancel = _read_values(fields.get("entities")), fields.get("kill_on_user_msg")
            return Remind(
                _name(fields["intent"]), seconds, entities, fields.get("name"), bool(cancel)
            )
        case "cancel_reminder":
            entities = _read_values(fields.get("entities"))
            return CancelReminders(fields.get("name"), fields.get("intent"), entities)
        case kind:
            return _SIGNALS.get(kind)


def _message_json(message: UserSaid, domain: Domain) -> Json:
    metadata = ({"is_external": True} if message.external else {}) | (message.metadata or {})
    return parse_json(message.parse, domain) | {"metadata": metadata}


def read_reply(fields: Json) -> tuple[Reply, Json]:
    """A reply from a `bot` event's data or an action's response, and the other fields."""
    text, buttons, image, attachment, custom, elements, quick_replies = (
        fields.get(part) or None for part in _REPLY_PARTS
    )
    others = {key: value for key, value in fields.items() if key not in _REPLY_PARTS}
    reply = Reply(
        str(text or ""),
        _objects(buttons),
        image,
        None if attachment == image else attachment,  # Rasa's events give an image twice
        custom,
        _objects(elements),
        _objects(quick_replies),
        {key: value for key, value in others.items() if value},
    )
    return reply, others


def _objects(listed: Any) -> tuple[Json, ...]:
    return tuple({**item} for item in listed or ())


def _name(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r:.60} is not a name")
    return value


def _read_values(entities: Any) -> Json | None:
    if isinstance(entities, list):
        return {entity["entity"]: entity.get("value") for entity in entities}
    return dict(entities) if entities else None


def _read_parse(text: str, fields: Json) -> Parse:
    intent = fields.get("intent") or {}
    entities = tuple(
        Entity(
            _name(e["entity"]),
            e.get("start") or 0,
            e.get("end") or 0,
            e.get("value"),
            e.get("extractor") or "",
            e.get("role"),
            e.get("group"),
        )
        for e in fields.get("entities") or ()
    )
    name = _name(intent.get("name") or "")
    return Parse(_name(text), Intent(name, intent.get("confidence") or 1.0), entities=entities)


def parse_json(parse: Parse, domain: Domain) -> Json:
    """A parse record as Rasa shapes it."""

    def intent_json(intent: Intent) -> Json:
        return {"name": intent.name or None, "confidence": intent.confidence}

    def entities_json(entities: tuple[Entity, ...]) -> list[Json]:
        return [
            {"entity": e.entity, "start": e.start, "end": e.end, "value": e.value}
            | {"extractor": e.extractor, "text": parse.text[e.start : e.end]}
            | _present(role=e.role, group=e.group, additional_info=e.additional_info)
            for e in entities
        ]

    doubted = [
        {"intent": frame.intent, "confidence": frame.confidence}
        | {"start": frame.start, "end": frame.end, "entities": entities_json(frame.entities)}
        | {
            "doubts": [
                {"reason": d.reason, "start": d.start, "end": d.end, "text": d.text}
                | {"entities": entities_json(d.entities)}
                for d in frame.doubts
            ]
        }
        for frame in parse.doubted
    ]
    entities = entities_json(parse.entities)
    # In Rasa's ranking a rejection comes first, and actions count on finding the guess second.
    ranking = dict.fromkeys((parse.intent, *parse.intent_ranking))
    fields = {"text": parse.text, "intent": intent_json(parse.intent), "entities": entities}
    fields |= _present(reason=parse.reason, doubted=doubted)
    if parse.retrieval_intent:
        fields["response_selector"] = _selector_json(parse.retrieval_intent, parse, domain)
    return fields | {"intent_ranking": list(map(intent_json, ranking))}


def _selector_json(key: str, parse: Parse, domain: Domain) -> Json:
    """Under both of the keys that a ResponseSelector may have: `default`, and the intent's name."""
    intent = domain.base_intent(key)
    ranked = [name for name in parse.response_ranking if domain.base_intent(name.name) == intent]
    shares = {name.name: name.confidence for name in ranked} or {key: 1.0}
    response = {
        "responses": list(map(_response_json, domain.responses.get(f"utter_{key}", ()))),
        "confidence": shares.get(key, 1.0),
        "intent_response_key": key,
        "utter_action": f"utter_{key}",
    }
    ranking = [{"intent_response_key": name, "confidence": share} for name, share in shares.items()]
    chosen = {"response": response, "ranking": ranking}
    return {"all_retrieval_intents": domain.retrieval_intents, "default": chosen, intent: chosen}


def _present(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value not in (None, (), [], "")}


def domain_json(domain: Domain) -> Json:
    """A domain as `domain.yml` has it."""
    return {
        "version": "3.1",
        "intents": list(domain.intents),
        "entities": list(domain.entities),
        "slots": {name: _slot_json(slot) for name, slot in domain.slots.items()},
        "responses": {name: list(map(_response_json, v)) for name, v in domain.responses.items()},
        "forms": {
            name: {"required_slots": form.required_slots, "ignored_intents": form.ignored_intents}
            for name, form in domain.forms.items()
        },
        "actions": list(domain.actions),
        "session_config": {
            "session_expiration_time": domain.session_minutes,
            "carry_over_slots_to_new_session": domain.carry_over_slots,
        },
    }


def _slot_json(slot: Slot) -> Json:
    limits = {"min_value": slot.min_value, "max_value": slot.max_value}
    return {
        "type": slot.type,
        "influence_conversation": slot.influence_conversation,
        "mappings": list(map(_mapping_json, slot.mappings)),
        **_present(initial_value=slot.initial_value, values=slot.values),
        **(limits if slot.type == "float" else {}),
    }


def _mapping_json(mapping: SlotMapping) -> Mapping[str, Any]:
    return _present(
        type=mapping.type,
        entity=mapping.entity,
        role=mapping.role,
        group=mapping.group,
        intent=mapping.intents,
        not_intent=mapping.not_intents,
        value=mapping.value,
        action=mapping.action,
        conditions=[
            {"active_loop": c.active_loop, **_present(requested_slot=c.requested_slot)}
            for c in mapping.conditions
        ],
    )


def _response_json(response: Variation) -> Json:
    conditions = [{"type": "slot", "name": name, "value": v} for name, v in response.conditions]
    details = _present(text=response.text, channel=response.channel, condition=conditions)
    return details | _present(
        buttons=response.buttons,
        image=response.image,
        attachment=response.attachment,
        custom=response.custom,
    )
