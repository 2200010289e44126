"""The lifecycle node: its parameters, its own topics and its diagnostics."""

import logging
import math
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Empty, String

from dunnock.errors import DunnockError
from dunnock.links.delivery import Receipt, receipt
from dunnock.links.link import Link
from dunnock.links.ros.intents import intent_fields
from dunnock.links.ros.places import read_places
from dunnock.records import STOP_EFFECT, Effect
from dunnock.schema.domain import UNMARKED
from dunnock.servers.fields import encode
from dunnock.system.logs import log_failure

if TYPE_CHECKING:
    from dunnock.links.ros.navigation import Navigator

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
_QUEUE = 256
_BATTERY_SENDER = "robot"
_log = logging.getLogger(__name__)


class RosNode(LifecycleNode):
    """While it is not active, it takes no message and sends no effect but a stop."""

    LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

    def __init__(self, link: Link, has_microphone: bool) -> None:
        super().__init__("dunnock")
        self.is_active = False
        self._link, self._percent = link, -1
        try:
            for name, default in _PARAMETERS.items():
                self.declare_parameter(name, default, ParameterDescriptor(read_only=True))
        except ParameterException as error:
            raise DunnockError(f"A ROS parameter is wrong. {error}") from None
        self._topics = {
            name: self.create_publisher(String, f"~/{name}", _QUEUE)
            for name in ("effect", "reply", "say")
        }
        self._topics["state"] = self.create_publisher(String, "~/state", self.LATCHED)
        self._intents = None
        if find_spec("hri_actions_msgs"):
            from hri_actions_msgs.msg import Intent

            self._intents = self.create_publisher(Intent, "/intents", _QUEUE)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 1)
        self.create_timer(1.0, self._diagnose)
        self.base = self._open_navigator()
        self._open_inputs(has_microphone)

    def setting(self, name: str) -> Any:
        return self.get_parameter(name).value

    def subscribe(
        self, kind: type, topic: str, take: Callable[[Any], object], qos: Any = _QUEUE
    ) -> Any:
        return self.create_subscription(kind, topic, lambda m: self.is_active and take(m), qos)

    def notify(self, intent: str, sender: str, **entities: Any) -> None:
        """Trigger an intent, if the assistant has it."""
        if intent in self._link.assistant.domain.intents:
            self._link.trigger(intent, entities, sender)

    @property
    def is_attended(self) -> bool:
        topics = [self._intents, *(self._topics[name] for name in ("effect", "reply", "say"))]
        return self.is_active and any(t.get_subscription_count() for t in topics if t)

    def publish(self, topic: str, fields: Mapping[str, Any]) -> Receipt:
        if not self.is_active and topic == "effect" and fields["name"] != STOP_EFFECT:
            return receipt(False)
        messages = [(self._topics[topic], String(data=encode(fields)))]
        if topic == "reply" and fields["text"]:
            messages.append((self._topics["say"], String(data=fields["text"])))
        elif topic == "effect" and self._intents:
            messages.append((self._intents, self._intent(self._intents.msg_type, fields)))
        heard = [pair for pair in messages if topic == "state" or pair[0].get_subscription_count()]
        for publisher, message in heard:
            publisher.publish(message)
        return receipt(bool(heard))

    @contextmanager
    def running(self) -> Iterator[None]:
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

        (spinning := threading.Thread(target=spin, name="dunnock-ros", daemon=True)).start()
        try:
            yield
        finally:
            self._link.show_state()
            if self.base:
                self.base.wait_for_stop()
            ended.set()
            executor.create_task(lambda: None)  # `wake` alone does not end `spin_once`
            spinning.join(1)

    def on_activate(self, state: Any) -> Any:
        self.is_active = True
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> Any:
        self.is_active = False
        if self._link.assistant.moving:  # nobody could tell it to stop
            self._link.assistant.halt()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: Any) -> Any:
        signal.raise_signal(signal.SIGTERM)
        return self.on_deactivate(state)

    def _open_navigator(self) -> "Navigator | None":
        assistant, effect, given = (
            self._link.assistant,
            *map(self.setting, ("drive_effect", "places")),
        )
        places = (
            Path(given) if given else assistant.folder and assistant.folder / "catalogs/place.csv"
        )
        if not assistant.domain.effect_marks.get(effect, UNMARKED).task:
            lack = f"the domain marks no effect '{effect}' as a task"
        elif not find_spec("nav2_msgs"):
            lack = "nav2_msgs is not installed"
        elif not (places and (given or places.exists())):
            lack = "there is no places file"
        else:
            from dunnock.links.ros.navigation import Navigator

            read_places(places)  # to report its mistakes now
            return Navigator(self, self._link, places)
        if given:
            raise DunnockError(f"The places cannot become Nav2 goals: {lack}.")
        _log.info("Nav2 is not used, since %s.", lack)
        return None

    def _open_inputs(self, has_microphone: bool) -> None:
        link = self._link
        for name in ("text", "event", "result"):
            self.subscribe(String, f"~/{name}", lambda m, n=name: link.receive(n, m.data.encode()))  # type: ignore[misc]
        self.subscribe(Empty, "~/stop", lambda _: link.receive("stop", b""))
        if "battery_level" in link.assistant.domain.intents:
            self.subscribe(BatteryState, "battery_state", self._on_battery, qos_profile_sensor_data)
        if find_spec("hri_msgs"):
            from dunnock.links.ros.people import People

            People(self, link, hears_voices=not has_microphone)
        else:
            _log.info("People and voices are not followed, since hri_msgs is not installed.")

    def _on_battery(self, message: Any) -> None:
        share = message.percentage  # NaN if it is not measured
        if (
            math.isfinite(share)
            and 0 <= (percent := round(100 * share)) <= 100
            and percent != self._percent
        ):
            self._percent = percent
            self.notify("battery_level", _BATTERY_SENDER, percent=percent)

    def _intent(self, kind: Any, fields: Mapping[str, Any]) -> Any:
        name, data = fields["name"], fields["data"]
        is_marked = self._link.assistant.domain.effect_marks.get(name, UNMARKED).urgent
        is_drive = name == self.setting("drive_effect")
        values = intent_fields(
            Effect(name, data),
            goal=data.get(self.setting("place_field")) if is_drive else None,
            owner=fields.get("owner"),
            is_urgent=is_marked or name in self.setting("urgent_effects"),
        )
        if not hasattr(kind, "intent"):  # as in early releases, whose modalities differ too
            values["action"] = values.pop("intent")
        return kind(**values | {"modality": kind.MODALITY_SPEECH})

    def _diagnose(self) -> None:
        assistant, level, summary = self._link.assistant, DiagnosticStatus.OK, "active"
        if not self.is_active:
            summary = "inactive"
        elif self.base and not self.base.is_ready:
            level, summary = DiagnosticStatus.WARN, "no navigation server"
        facts = {"conversations": assistant.conversation_count, "moving": assistant.moving}
        values = [KeyValue(key=key, value=str(value)) for key, value in facts.items()]
        status = DiagnosticStatus(level=level, name=self.get_name(), message=summary, values=values)
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)
