"""The lifecycle node on which the topics, the navigator and the people tracker are opened."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.qos import DurabilityPolicy, QoSProfile

from dunnock.errors import DunnockError
from dunnock.links.link import Link
from dunnock.system.logs import log_failure

QUEUE = 256
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_PARAMETERS = {
    "autostart": True,
    "drive_effect": "drive",
    "place_field": "place",
    "places": "",
    "frame": "map",
    "navigation_action": "navigate_to_pose",
    "urgent_effects": [""],
    "arrival_intent": "person_arrived",
    "departure_intent": "person_left",
}
_log = logging.getLogger(__name__)


class ManagedNode(LifecycleNode):
    """Holds the parameters, and takes messages only while it is active."""

    def __init__(self, link: Link) -> None:
        super().__init__("dunnock")
        self.link, self.is_active = link, False
        try:
            for name, default in _PARAMETERS.items():
                self.declare_parameter(name, default, ParameterDescriptor(read_only=True))
        except ParameterException as error:
            raise DunnockError(f"A ROS parameter is wrong. {error}") from None

    def setting(self, name: str) -> Any:
        return self.get_parameter(name).value

    def subscribe(self, kind: type, topic: str, take: Callable[..., Any], qos: Any = QUEUE) -> Any:
        return self.create_subscription(kind, topic, lambda m: self.is_active and take(m), qos)

    def notify(self, intent: str, sender: str, **entities: Any) -> None:
        """Trigger an intent, if the assistant has it."""
        if intent in self.link.assistant.domain.intents:
            self.link.trigger(intent, entities, sender)

    @contextmanager
    def spinning(self) -> Iterator[None]:
        """Run the node's callbacks on one thread, for the length of the block."""
        executor, ended = SingleThreadedExecutor(), threading.Event()
        executor.add_node(self)
        if self.setting("autostart"):
            self.trigger_configure()
            self.trigger_activate()

        def spin() -> None:
            while not ended.is_set():
                try:
                    executor.spin_once()
                except Exception as error:  # as when a message cannot be decoded
                    log_failure(_log, error, "A ROS message could not be handled.")

        (thread := threading.Thread(target=spin, name="dunnock-ros", daemon=True)).start()
        try:
            yield
        finally:
            ended.set()
            executor.create_task(lambda: None)  # `wake` alone does not end `spin_once`
            thread.join(1)

    def on_activate(self, state: Any) -> Any:
        self.is_active = True
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> Any:
        self.is_active = False
        if self.link.assistant.moving:  # from now on, nobody could tell it to stop
            self.link.assistant.halt()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> Any:
        signal.raise_signal(signal.SIGTERM)
        return self.on_deactivate(state)
