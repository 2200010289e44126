"""A rasa-sdk action server on loopback. Runs in an environment of its own: sdk_server.py PORT"""

import asyncio
import sys
from datetime import datetime, timedelta

from rasa_sdk import Action, ActionExecutionRejection, FormValidationAction, events
from rasa_sdk.endpoint import create_app
from rasa_sdk.executor import ActionExecutor


class SwitchOn(Action):
    def name(self):
        return "action_switch_on"

    async def run(self, dispatcher, tracker, domain):
        room = next(tracker.get_latest_entity_values("room"))
        if room == "crash":
            raise RuntimeError
        if room == "reject":
            raise ActionExecutionRejection(self.name())
        if room == "slow":
            await asyncio.sleep(5)
        intent = tracker.get_intent_of_latest_message()
        dispatcher.utter_message(text=f"{tracker.sender_id} {intent} {room}", json_message={"a": 1})
        dispatcher.utter_message(response="utter_booked", people="all", buttons=[{"title": "OK"}])
        return [events.SlotSet("people", 7), events.FollowupAction("action_listen")]


class SetTimer(Action):
    def name(self):
        return "action_set_timer"

    def run(self, dispatcher, tracker, domain):
        due = datetime.now() + timedelta(seconds=1000)
        return [events.ReminderScheduled("timer_done", due, {"label": "egg"}, name="egg")]


class Book(Action):
    def name(self):
        return "action_book"

    def run(self, dispatcher, tracker, domain):
        return []


class ValidateBooking(FormValidationAction):
    def name(self):
        return "validate_booking_form"

    def validate_room(self, value, dispatcher, tracker, domain):
        return {"room": value.title()}

    def validate_people(self, value, dispatcher, tracker, domain):
        if value <= 8:
            return {"people": value}
        dispatcher.utter_message(text="Too many.")
        return {"people": None}


if __name__ == "__main__":
    executor = ActionExecutor()
    for action in (SwitchOn, SetTimer, Book, ValidateBooking):
        executor.register_action(action)
    create_app(executor).run("127.0.0.1", int(sys.argv[1]), single_process=True)
