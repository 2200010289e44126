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


def _set(name: str, value: Any) -> Json:
    return {"event": "slot", "name": name, "value": value}
