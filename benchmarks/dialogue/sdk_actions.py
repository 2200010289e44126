"""The `actions.py` of a differential run with rasa-sdk. Each action tells what it was shown."""

from typing import Any

import scripted_actions
from rasa_sdk import Action, ActionExecutionRejection, FormValidationAction, ValidationAction

Json = dict[str, Any]
SLOTS = ("origin", "goal", "amount", "cup", "sure", "items", "note")


def report(name: str, dispatcher: Any, tracker: Any) -> None:
    messages = [event for event in tracker.events if event["event"] == "user"]
    said = [e for e in tracker.events if e["event"] == "bot" and not e["data"]["custom"]]
    seen = {
        "action": name,
        "session": tracker.get_slot("session_started_metadata"),
        "metadata": [event["metadata"].get("turn") for event in messages[-3:]],
        "latest": [tracker.latest_message["text"], tracker.latest_message["metadata"].get("turn")],
        "intent": tracker.get_intent_of_latest_message(),
        "places": list(tracker.get_latest_entity_values("place")),
        "form": tracker.active_loop_name,
        "said": [scripted_actions.bot_event(event) for event in said[-1:]],
    }
    if name == "action_follow":
        dispatcher.utter_message(response="utter_followed", json_message=seen, mood="glad")
    elif name == "action_clear":
        dispatcher.utter_message(json_message=seen, elements=[{"title": "Tea"}], image="tea.png")
    elif name == "action_picky":
        replies = [{"title": "Hello", "payload": "/chat_a"}]
        dispatcher.utter_message("Pick one.", json_message=seen, quick_replies=replies)
    else:
        dispatcher.utter_message(json_message=seen)


def scripted(action_name: str) -> type:
    class Scripted(Action):
        def name(self) -> str:
            return action_name

        def run(self, dispatcher: Any, tracker: Any, domain: Json) -> list[Json]:
            intent = tracker.latest_message["intent"]["name"]
            if (events := scripted_actions.run(action_name, intent, tracker.slots, {})) is None:
                raise ActionExecutionRejection(action_name)
            if action_name != "action_mark":  # it maps a slot, as often as each product sees fit
                report(action_name, dispatcher, tracker)
            return events

    return Scripted


def checking(base: type, action_name: str) -> type:
    """A validator that turns down the value "bad" for any slot."""

    def validator(slot: str) -> Any:
        return lambda self, value, *_: {slot: None if value == "bad" else value}

    methods = {f"validate_{slot}": validator(slot) for slot in SLOTS}
    methods |= {"name": lambda self: action_name, "__module__": __name__}
    return type(base)(action_name, (base,), methods)


class ValidateSurvey(FormValidationAction):
    """Chooses its own questions."""

    def name(self) -> str:
        return "validate_survey_form"

    async def required_slots(self, slots: list[str], _: Any, tracker: Any, __: Json) -> list[str]:
        return [] if tracker.get_slot("cup") == "huge" else ["sure", *slots]


ACTIONS = [
    *(scripted(f"action_{name}") for name in ("clear", "follow", "picky", "forget", "mark")),
    checking(FormValidationAction, "validate_trip_form"),
    checking(FormValidationAction, "validate_order_form"),
    checking(ValidationAction, "action_validate_slot_mappings"),
    ValidateSurvey,
]
