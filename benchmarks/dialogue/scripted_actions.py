"""The custom actions of the differential run, which both products call. Python 3.10 and later."""

from typing import Any

Json = dict[str, Any]


def run(name: str, intent: str, slots: Json, candidates: Json) -> list[Json] | None:
    """An action's events in Rasa's JSON, or None if it rejects. Unknown actions do nothing."""
    if name == "action_picky":
        return None if slots["origin"] == "hall" else []
    if name == "action_clear":
        return [{"event": "reset_slots"}]
    if name == "action_follow":
        return [{"event": "followup", "name": "utter_followed"}] if slots["cup"] else []
    if name == "action_forget":
        return [{"event": "rewind"}] if slots["amount"] is not None else []
    if name == "action_mark":
        return [_set("note", intent)] if intent in ("affirm", "chat_a") else []
    if name in ("validate_trip_form", "validate_order_form", "action_validate_slot_mappings"):
        return [_set(slot, None if value == "bad" else value) for slot, value in candidates.items()]
    if name == "validate_survey_form":  # chooses its own next question
        if slots["cup"] == "huge":
            return [_set("requested_slot", None)]
        return [_set("requested_slot", "sure")] if slots["sure"] is None else []
    return []


def metadata(turn: int) -> Json | None:
    """What comes with each message of a conversation, in a run with rasa-sdk."""
    return None if turn % 3 == 2 else {"turn": turn}


def reports(events: list[Json]) -> list[Json]:
    """The `bot` events in which the last turn's rasa-sdk actions told what they saw."""
    heard = max(place for place, event in enumerate(events) if event["event"] == "user")
    said = [event for event in events[heard:] if event["event"] == "bot"]
    return [bot_event(event) for event in said if event["data"]["custom"]]


def bot_event(event: Json) -> Json:
    """Without the time and the model's names."""
    named = {key: event["metadata"].get(key) for key in ("utter_action", "mood")}
    return {"text": event["text"], "data": event["data"], "metadata": named}


def _set(name: str, value: Any) -> Json:
    return {"event": "slot", "name": name, "value": value}
