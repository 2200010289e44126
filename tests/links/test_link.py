"""The link itself, behind a channel that only notes what is published."""

import gc
import weakref
from contextlib import nullcontext
from queue import SimpleQueue
from types import SimpleNamespace

from dunnock import Assistant, Effect
from dunnock.links.delivery import receipt
from dunnock.links.link import Link


class Payload:
    """Something to which a weak reference can be made."""


def test_effects_that_have_gone_out_are_not_kept(starter):
    payloads, replies = weakref.WeakSet(), SimpleQueue()

    def report_battery(_):
        payloads.add(payload := Payload())
        return [Effect("beep", {"payload": payload}), "Beep."]

    def publish(topic, fields):
        if topic == "reply":
            replies.put(fields["text"])
        return receipt(True)

    assistant = Assistant.load(starter, actions={"action_tell_battery": report_battery})
    channel = SimpleNamespace(base=None, is_attended=False, publish=publish, running=nullcontext)
    link = Link(assistant, lambda _: channel)
    with link.running(print, 0):
        for _ in range(200):
            link.receive("text", b"how is your battery")
            assert replies.get(timeout=60) == "Beep."
        gc.collect()
        assert len(payloads) < 100
