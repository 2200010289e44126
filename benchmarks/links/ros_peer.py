"""A robot that speaks ROS 2, and a stand-in for Nav2. As a program, it is only the stand-in."""

import json
import queue
import threading
import time
from typing import Any, Self

import rclpy
from hri_msgs.msg import IdsList, LiveSpeech
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from std_msgs.msg import Empty, String

from benchmarks.links.peers import Peer, wait_until

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class RosPeer(Peer):
    def __init__(self, topics: str = "effect reply state") -> None:
        super().__init__()
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context)
        self.node = rclpy.create_node(
            "robot", context=self._context, start_parameter_services=False, enable_rosout=False
        )
        self.executor = SingleThreadedExecutor(context=self._context)
        self.executor.add_node(self.node)
        self._publishers: dict[str, Any] = {}
        self._is_over = False
        self._watched = [
            self.watch(String, f"/dunnock/{topic}", lambda message: json.loads(message.data))
            for topic in topics.split()
        ]

    def __enter__(self) -> Self:
        def spin() -> None:
            while not self._is_over:
                self.executor.spin_once()

        self._spinning = threading.Thread(target=spin, daemon=True)
        self._spinning.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over = True
        self.executor.create_task(lambda: None)  # `wake` alone does not end `spin_once`
        self._spinning.join()
        # `destroy_node` leaves an action server advertised until it is garbage collected.
        for server in list(self.node.waitables):
            if isinstance(server, ActionServer):
                server.destroy()
        self.node.destroy_node()
        self._context.shutdown()

    def watch(self, kind: type, topic: str, read: Any = lambda message: message) -> Any:
        inbox = self.inbox[topic.rpartition("/")[2]]
        qos = LATCHED if topic.endswith("state") else 1024
        return self.node.create_subscription(kind, topic, lambda m: inbox.put(read(m)), qos)

    def meet(self) -> None:
        """Wait until discovery has joined both ends."""
        wait_until(lambda: all(one.get_publisher_count() for one in self._watched))
        time.sleep(1)  # for the node's side of it, which cannot be seen from here

    def put(self, topic: str, message: Any, qos: Any = 1024) -> None:
        """Publish, once someone subscribes."""
        if topic not in self._publishers:
            publisher = self.node.create_publisher(type(message), topic, qos)
            wait_until(publisher.get_subscription_count, lambda: topic)
            time.sleep(0.3)
            self._publishers[topic] = publisher
        self._publishers[topic].publish(message)

    def publish(self, topic: str, payload: Any) -> None:
        self.put(f"/dunnock/{topic}", Empty() if topic == "stop" else String(data=payload))

    def track(self, kind: str, *ids: str) -> None:
        self.put(f"/humans/{kind}/tracked", IdsList(ids=ids))

    def speak(self, text: str, voice: str = "anonymous_speaker") -> None:
        self.put(f"/humans/voices/{voice}/speech", LiveSpeech(final=text))


class Navigation:
    """Like Nav2, it gives feedback, and aborts a goal for a newer one. `finish` ends a drive."""

    def __init__(self, peer: RosPeer) -> None:
        self.is_active = True
        self.goals: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.cancellations: queue.SimpleQueue[float] = queue.SimpleQueue()
        self._executor, self._running = peer.executor, None
        peer.node.create_timer(0.05, self._drive)
        self._server = ActionServer(
            peer.node,
            NavigateToPose,
            "navigate_to_pose",
            self._execute,
            goal_callback=lambda _: GoalResponse.ACCEPT if self.is_active else GoalResponse.REJECT,
            cancel_callback=self._on_cancel,
        )

    def finish(self, outcome: str) -> None:
        """With "succeed" or "abort"."""
        self._executor.create_task(self._end, outcome)

    def _end(self, outcome: str) -> None:
        if running := self._running:
            self._running = None
            getattr(running[0], outcome)()
            running[1].set_result(NavigateToPose.Result())

    async def _execute(self, handle: Any) -> Any:
        self._end("abort")
        self._running = handle, (result := Future(executor=self._executor))
        self.goals.put(handle.request.pose)
        return await result

    def _on_cancel(self, _: object) -> Any:
        self.cancellations.put(time.perf_counter())
        return CancelResponse.ACCEPT

    def _drive(self) -> None:
        if self._running and self._running[0].is_cancel_requested:
            self._end("canceled")
        elif self._running:
            self._running[0].publish_feedback(NavigateToPose.Feedback())


if __name__ == "__main__":
    with RosPeer(topics="") as alone:
        Navigation(alone)
        threading.Event().wait()
