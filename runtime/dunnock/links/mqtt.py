"""The topics on an MQTT 5 broker.

Each connection has a new client and a new session, so that neither paho nor the broker holds a
command over from the one before.
"""

import logging
import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

from dunnock.links.delivery import RECEIPT_SECONDS, Receipt, receipt
from dunnock.links.link import INPUTS, Link
from dunnock.records import STOP_EFFECT
from dunnock.servers.feed import RETURN_SECONDS
from dunnock.servers.fields import encode

_KEEPALIVE_SECONDS = 5
_RETRY_SECONDS = 1.0
_EFFECT_SECONDS = 3
"""How long the broker may hold an effect for a subscriber that is away."""
_MAX_PACKET_BYTES = 16 * 2**20
"""paho reads a packet whole, so the broker is asked to send none that is larger."""
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Broker:
    host: str
    port: int
    prefix: str
    tls: ssl.SSLContext | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)


class MqttChannel:
    """Stays connected for as long as it runs, or keeps trying."""

    is_active, base = True, None

    def __init__(self, broker: Broker, link: Link) -> None:
        self._broker, self._link = broker, link
        self._connection: _Connection | None = None
        self._attended_from = 0.0
        self._ended = threading.Event()

    @property
    def is_attended(self) -> bool:
        return self._connection is not None and time.monotonic() >= self._attended_from

    def publish(self, topic: str, fields: Mapping[str, Any]) -> Receipt:
        if (connection := self._connection) is None:
            return receipt(False)
        expires = topic == "effect" and fields["name"] != STOP_EFFECT
        return connection.publish(topic, encode(fields), retain=topic == "state", expires=expires)

    @contextmanager
    def running(self) -> Iterator[None]:
        threading.Thread(target=self._stay_connected, name="dunnock-mqtt", daemon=True).start()
        try:
            yield
        finally:
            self._ended.set()
            if connection := self._connection:
                self._link.show_state()
                # Once this is confirmed, so is the last stop.
                wait([connection.publish("status", "offline", retain=True)], RECEIPT_SECONDS)
                connection.close()

    def _stay_connected(self) -> None:
        place, last_fault = f"The broker at {self._broker.host}:{self._broker.port}", ""
        while not self._ended.is_set():
            connection = _Connection(self._broker, self._link)
            if connection.open():
                _log.info("%s is connected, with the topics %s/#.", place, self._broker.prefix)
                if last_fault:  # the subscribers need time to come back as well
                    self._attended_from = time.monotonic() + RETURN_SECONDS
                self._connection, last_fault = connection, ""
                self._link.delivery.repeat_stop()
                self._link.show_state(again=True)
                connection.publish("status", "online", retain=True)
            fault = connection.fault.result()
            self._connection = None
            connection.close()
            if fault != last_fault and not self._ended.is_set():
                _log.error("%s %s. Trying again every second.", place, fault)
            last_fault = fault
            self._ended.wait(_RETRY_SECONDS)


class _Connection:
    def __init__(self, broker: Broker, link: Link) -> None:
        self.fault: Future[str] = Future()
        """Why it has ended."""
        self._broker, self._link = broker, link
        self._subscribed: Future[str] = Future()
        self._receipts: dict[int, Receipt] = {}
        name = f"dunnock-{broker.prefix}"
        self._client = client = Client(
            CallbackAPIVersion.VERSION2, name, protocol=MQTTv5, reconnect_on_failure=False
        )
        client.will_set(f"{broker.prefix}/status", "offline", qos=1, retain=True)
        client.username_pw_set(broker.username, broker.password)
        if broker.tls:
            client.tls_set_context(broker.tls)
        client.on_connect, client.on_subscribe = self._on_connect, self._on_subscribe
        client.on_message, client.on_publish = self._on_message, self._on_publish
        client.on_disconnect = lambda *_: self._fail("has dropped the connection")

    def open(self) -> bool:
        limits = Properties(PacketTypes.CONNECT)
        limits.MaximumPacketSize = _MAX_PACKET_BYTES
        host, port = self._broker.host, self._broker.port
        try:
            self._client.connect(
                host, port, _KEEPALIVE_SECONDS, clean_start=True, properties=limits
            )
            self._client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # type: ignore[union-attr]
        except (OSError, UnicodeError) as error:
            self._fail(f"cannot be reached: {getattr(error, 'strerror', None) or error}")
            return False
        self._client.loop_start()
        if not wait([self._subscribed, self.fault], 2 * _KEEPALIVE_SECONDS, "FIRST_COMPLETED").done:
            self._fail("does not answer")
        return not self.fault.done()

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, topic: str, payload: str, *, retain: bool, expires: bool = False) -> Receipt:
        properties = Properties(PacketTypes.PUBLISH) if expires else None
        if properties:
            properties.MessageExpiryInterval = _EFFECT_SECONDS
        sent = self._client.publish(
            f"{self._broker.prefix}/{topic}", payload, 1, retain, properties
        )
        if sent.rc:
            return receipt(False)
        # The broker's answer may have come already, so either thread makes the receipt.
        answer = self._receipts.setdefault(sent.mid, Future())
        answer.add_done_callback(lambda _: self._receipts.pop(sent.mid, None))
        return answer

    def _fail(self, cause: str) -> None:
        if not self.fault.done():
            self.fault.set_result(cause.rstrip("."))

    def _on_connect(self, client: Client, _data: Any, _flags: Any, reason: Any, _: Any) -> None:
        if reason.is_failure:
            self._fail(f"refuses the connection: {reason}")
            return
        # Without this option, only a message that was stored before now would show as retained.
        options = SubscribeOptions(qos=1, retainAsPublished=True)
        client.subscribe([(f"{self._broker.prefix}/{topic}", options) for topic in INPUTS])

    def _on_subscribe(self, _client: Client, _data: Any, _mid: int, reasons: Any, _: Any) -> None:
        if refusals := [reason for reason in reasons if reason.is_failure]:
            self._fail(f"refuses a subscription: {refusals[0]}")
        else:
            self._subscribed.set_result("")

    def _on_message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        topic = message.topic.removeprefix(f"{self._broker.prefix}/")
        if message.retain:
            _log.warning("Ignored a message on '%s'. It is retained, so it may be stale.", topic)
        elif topic in INPUTS:
            self._link.receive(topic, bytes(message.payload))

    def _on_publish(self, _client: Client, _data: Any, mid: int, reason: Any, _: Any) -> None:
        if reason.is_failure:
            _log.error("The broker refuses a message: %s.", reason)
        # The other answer that is no failure is "No matching subscribers".
        self._receipts.setdefault(mid, Future()).set_result(reason == "Success")
