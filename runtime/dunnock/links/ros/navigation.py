"""A drive as a Nav2 `NavigateToPose` goal, which lives as long as its task."""

import logging
import math
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient

from dunnock.dialogue.actions.api import Refused, Say
from dunnock.links.delivery import RECEIPT_SECONDS, Receipt, receipt
from dunnock.links.ros.lifecycle import ManagedNode
from dunnock.links.ros.places import place_key, read_places
from dunnock.project.catalog_values import CatalogError
from dunnock.records import Task
from dunnock.system.logs import quoted

_REVIEW_SECONDS = 0.5
_SILENT_SECONDS = 5.0
"""Nav2 gives feedback many times a second. ROS takes far longer to notice that it was killed."""
_log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Trip:
    task: Task
    handle: Any = None
    silent_at: float = math.inf
    is_cancelled: bool = False
    has_failed: bool | None = None
    """None until the goal has ended."""


class Navigator:
    """An action client is not safe to share, so all its work is on the executor's thread."""

    def __init__(self, node: ManagedNode, places: Path) -> None:
        self._node, self._link, self._places = node, node.link, places
        self._action = action = node.setting("navigation_action")
        self._client = ActionClient(node, NavigateToPose, action)
        self._canceller = node.create_client(CancelGoal, f"{action}/_action/cancel_goal")
        self._cancelling = receipt(True)
        self._trip: _Trip | None = None
        node.create_timer(_REVIEW_SECONDS, self._review)

    @property
    def is_ready(self) -> bool:
        return bool(self._client.server_is_ready())

    def takes(self, task: Task) -> bool:
        return bool(task.name == self._node.setting("drive_effect"))

    def start(self, task: Task) -> Receipt:
        goal = self._goal(task)
        if not (self.is_ready and self._node.is_active):
            _log.error("No navigation server offers '%s', so the drive is refused.", self._action)
            return receipt(False)
        self.wait_for_stop()  # a cancel request still under way could cancel this goal too
        accepted: Receipt = Future()
        self._node.executor.create_task(self._send, goal, _Trip(task), accepted)
        return accepted

    def stop(self) -> Receipt:
        """Cancel every goal, as a request with no id does. The robot may be on someone else's."""
        if not self._canceller.service_is_ready():
            return receipt(False)
        stopped = self._cancelling = Future()
        request = self._canceller.call_async(CancelGoal.Request())
        request.add_done_callback(partial(self._on_cancel, self._trip, stopped))
        return stopped

    def wait_for_stop(self) -> None:
        wait([self._cancelling], RECEIPT_SECONDS)

    def _goal(self, task: Task) -> Any:
        name = task.data.get(self._node.setting("place_field"))
        try:  # each time, so that a corrected pose needs no restart
            pose = read_places(self._places).get(place_key(name))
        except CatalogError as error:
            _log.error("%s", error)
            raise Refused from None
        if pose is None:
            _log.error("%s has no pose for the place %s.", self._places, quoted(str(name)))
            raise Refused(Say("utter_no_pose"))
        goal = NavigateToPose.Goal()
        goal.pose.header.frame_id = self._node.setting("frame")  # with no stamp: "the latest"
        position, turn = goal.pose.pose.position, goal.pose.pose.orientation
        position.x, position.y = pose.x, pose.y
        turn.z, turn.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
        return goal

    def _send(self, goal: Any, trip: _Trip, accepted: Receipt) -> None:
        def on_feedback(_: object) -> None:
            trip.silent_at = time.monotonic() + _SILENT_SECONDS

        def on_answer(answer: Any) -> None:
            trip.handle = answer.result()
            if trip.handle.accepted:
                self._trip = trip  # Nav2 aborts the goal before it, which is no failure
                trip.handle.get_result_async().add_done_callback(partial(self._on_result, trip))
            else:
                _log.error("The navigation server rejected the goal. It may not be active.")
            accepted.set_result(trip.handle.accepted)

        self._client.send_goal_async(goal, on_feedback).add_done_callback(on_answer)

    def _on_result(self, trip: _Trip, answer: Any) -> None:
        outcome = answer.result()
        trip.has_failed = outcome.status != GoalStatus.STATUS_SUCCEEDED
        if trip.has_failed and self._link.delivery.latest(trip.task.name) is trip.task:
            code = getattr(outcome.result, "error_code", 0)
            _log.warning("The goal ended with status %d and error code %d.", outcome.status, code)
        self._review()

    def _on_cancel(self, trip: _Trip | None, stopped: Receipt, answer: Any) -> None:
        if trip and answer.result().goals_canceling:
            trip.is_cancelled = True
        if goes_on := bool(trip and trip.has_failed is None and not trip.is_cancelled):
            _log.error("The navigation server has not cancelled the goal. Asking again.")
        stopped.set_result(not goes_on)

    def _review(self) -> None:
        """End the task when its goal ends or Nav2 falls silent, and cancel a goal with no task."""
        if (trip := self._trip) is None:
            return
        if trip.has_failed is None and (time.monotonic() > trip.silent_at or not self.is_ready):
            _log.error("The navigation server has stopped answering, so the drive has failed.")
            trip.has_failed = True
            self._link.delivery.stop_base()
        latest = self._link.delivery.latest(trip.task.name)
        if latest is trip.task:
            if trip.has_failed is not None:
                self._link.end_task(trip.task, trip.has_failed)
        elif not (latest and latest.is_running):  # a task that replaces it may yet be refused
            if trip.has_failed is not None:
                self._trip = None
            elif not trip.is_cancelled:  # it was accepted too late, or an event ended its task
                trip.handle.cancel_goal_async()
