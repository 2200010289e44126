"""Plays conversations to real Rasa and records each turn. Runs in Rasa's Python.

    rasa_side.py PROJECT...

Each PROJECT folder holds `conversations.json`, and gets `rasa.json`.
"""

import asyncio
import json
import logging
import runpy
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import scripted_actions
import structlog
from rasa.core.actions.action import ActionExecutionRejection, ActionSessionStart, RemoteAction
from rasa.core.agent import Agent
from rasa.core.channels import UserMessage
from rasa.core.policies.rule_policy import InvalidRule
from rasa.core.tracker_store import InMemoryTrackerStore
from rasa.model_training import train_core
from rasa.shared.core.events import ActionExecuted, SlotSet, UserUttered, deserialise_events
from rasa.utils.endpoints import ClientResponseError, EndpointConfig
from rasa_sdk import ActionExecutionRejection as SdkRejection
from rasa_sdk.executor import ActionExecutor

run_remote = RemoteAction.run


class SdkEndpoint(EndpointConfig):
    """Passes Rasa's own request to rasa-sdk's executor, as the action server would."""

    def __init__(self, actions: Path) -> None:
        super().__init__("in process")
        self.executor = ActionExecutor()
        for action in runpy.run_path(str(actions))["ACTIONS"]:
            self.executor.register_action(action)

    async def request(self, **options: Any) -> Any:
        try:
            answer = await self.executor.run(json.loads(json.dumps(options["json"])))
        except SdkRejection as error:
            body = json.dumps({"error": error.message, "action_name": error.action_name})
            raise ClientResponseError(400, "Bad Request", body) from error
        return json.loads(json.dumps(answer))


async def run_scripted(self: Any, channel: Any, nlg: Any, tracker: Any, domain: Any) -> list[Any]:
    """Stands in for the HTTP call, and finds the values to validate as rasa-sdk does."""
    if self.name() == "action_session_start":
        return await ActionSessionStart().run(channel, nlg, tracker, domain)
    candidates: dict[str, Any] = {}
    for event in reversed(tracker.events):
        if not isinstance(event, SlotSet):
            break
        candidates.setdefault(event.key, event.value)
    intent, slots = tracker.latest_message.intent_name, tracker.current_slot_values()
    events = scripted_actions.run(self.name(), intent, slots, candidates)
    if events is None:
        raise ActionExecutionRejection(self.name())
    return deserialise_events(events)


async def play(agent: Agent, messages: list[str]) -> list[dict[str, Any]]:
    agent.processor.tracker_store = store = InMemoryTrackerStore(agent.domain)
    turns = []
    for number, message in enumerate(messages):
        metadata = scripted_actions.metadata(number) if agent.action_endpoint else None
        await agent.handle_message(UserMessage(message, sender_id="user", metadata=metadata))
        tracker = await store.retrieve_full_tracker("user")
        events = list(tracker.events)
        heard = max(i for i, event in enumerate(events) if isinstance(event, UserUttered))
        actions = [e.action_name for e in events[heard:] if isinstance(e, ActionExecuted)]
        slots = {k: v for k, v in tracker.current_slot_values().items() if v is not None}
        turns.append({"actions": [a for a in actions if a != "action_listen"], "slots": slots})
        if agent.action_endpoint:
            slots.pop("session_started_metadata", None)  # the actions report it
            turns[-1]["reports"] = scripted_actions.reports([event.as_dict() for event in events])
    return turns


def record(folder: Path) -> list[Any] | str:
    """The turns of each conversation, or the reason why Rasa refuses the project."""
    with tempfile.TemporaryDirectory() as output:
        files = (next(folder.glob("domain*")), folder / "config.yml", folder / "data")
        try:
            model = train_core(
                *map(str, files), output, additional_arguments={"augmentation_factor": 0}
            )
        except InvalidRule as error:
            return str(error)
        actions = folder / "actions.py"
        endpoint = SdkEndpoint(actions) if actions.exists() else None
        RemoteAction.run = run_remote if endpoint else run_scripted
        agent = Agent.load(model, action_endpoint=endpoint)
    conversations = json.loads((folder / "conversations.json").read_text())
    return [asyncio.run(play(agent, messages)) for messages in conversations]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.CRITICAL))
    for project in map(Path, sys.argv[1:]):
        draft = project / "rasa.json.part"
        draft.write_text(json.dumps(record(project)))
        draft.replace(project / "rasa.json")
