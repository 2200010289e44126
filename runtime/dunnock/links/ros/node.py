"""The ROS channel: its topics, ROS4HRI intents, the battery and diagnostics."""

import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Empty, String

from dunnock.errors import DunnockError
from dunnock.links.delivery import Receipt, receipt
from dunnock.links.link import INPUTS, Link
from dunnock.links.ros.intents import intent_fields
from dunnock.links.ros.lifecycle import LATCHED, QUEUE, ManagedNode
from dunnock.links.ros.places import read_places
from dunnock.records import STOP_EFFECT, Effect
from dunnock.schema.domain import UNMARKED
from dunnock.servers.fields import encode

if TYPE_CHECKING:
    from dunnock.links.ros.navigation import Navigator

_OUTPUTS = ("effect", "reply", "say")
_BATTERY_SENDER = "robot"
_log = logging.getLogger(__name__)


class RosNode(ManagedNode):
    """While it is not active, it sends no effect but a stop."""

    def __init__(self, link: Link, has_microphone: bool) -> None:
        super().__init__(link)
        self._percent = -1
        self._topics = {n: self.create_publisher(String, f"~/{n}", QUEUE) for n in _OUTPUTS}
        self._topics["state"] = self.create_publisher(String, "~/state", LATCHED)
        self._intents = None
        if find_spec("hri_actions_msgs"):
            from hri_actions_msgs.msg import Intent

            self._intents = self.create_publisher(Intent, "/intents", QUEUE)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 1)
        self.create_timer(1.0, self._diagnose)
        self.base = self._open_navigator()
        self._open_inputs(has_microphone)

    @property
    def is_attended(self) -> bool:
        topics = [self._intents, *(self._topics[name] for name in _OUTPUTS)]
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
        with self.spinning():
            try:
                yield
            finally:
                self.link.show_state()
                if self.base:
                    self.base.wait_for_stop()

    def _open_navigator(self) -> "Navigator | None":
        assistant, effect = self.link.assistant, self.setting("drive_effect")
        default = assistant.folder and assistant.folder / "catalogs/place.csv"
        places = Path(given) if (given := self.setting("places")) else default
        if not assistant.domain.effect_marks.get(effect, UNMARKED).task:
            lack = f"the domain marks no effect '{effect}' as a task"
        elif not find_spec("nav2_msgs"):
            lack = "nav2_msgs is not installed"
        elif not (places and (given or places.exists())):
            lack = "there is no places file"
        else:
            from dunnock.links.ros.navigation import Navigator

            read_places(places)  # to report its mistakes now
            return Navigator(self, places)
        if given:
            raise DunnockError(f"The places cannot become Nav2 goals: {lack}.")
        _log.info("Nav2 is not used, since %s.", lack)
        return None

    def _open_inputs(self, has_microphone: bool) -> None:
        def receive(name: str, message: Any) -> None:
            self.link.receive(name, b"" if name == "stop" else message.data.encode())

        for name in INPUTS:
            self.subscribe(Empty if name == "stop" else String, f"~/{name}", partial(receive, name))
        if "battery_level" in self.link.assistant.domain.intents:
            self.subscribe(BatteryState, "battery_state", self._on_battery, qos_profile_sensor_data)
        if find_spec("hri_msgs"):
            from dunnock.links.ros.people import People

            People(self, hears_voices=not has_microphone)
        else:
            _log.info("People and voices are not followed, since hri_msgs is not installed.")

    def _on_battery(self, message: Any) -> None:
        share = message.percentage  # NaN if it is not measured
        percent = round(100 * share) if math.isfinite(share) else -1
        if 0 <= percent <= 100 and percent != self._percent:
            self._percent = percent
            self.notify("battery_level", _BATTERY_SENDER, percent=percent)

    def _intent(self, kind: Any, fields: Mapping[str, Any]) -> Any:
        name, data = fields["name"], fields["data"]
        is_marked = self.link.assistant.domain.effect_marks.get(name, UNMARKED).urgent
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
        assistant, level, summary = self.link.assistant, DiagnosticStatus.OK, "active"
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
