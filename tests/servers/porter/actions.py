"""With MOTORS set, a handler notes each effect in that file, and SIGUSR1 hangs the main thread."""

import os
import signal
import time
from pathlib import Path

from dunnock import Effect, Remind, action


def setup(assistant):
    if "MOTORS" in os.environ:
        assistant.add_effect_handler(lambda effect: note(effect.name))
        signal.signal(signal.SIGUSR1, hang)


def note(what):
    with Path(os.environ["MOTORS"]).open("a") as file:
        print(what, file=file)


def hang(*_):
    note("hung")
    time.sleep(600)


@action
def action_carry(context):
    return [Effect("carry", {"room": context.entity("room")}), "Follow me."]


@action
def action_call_staff(context):
    return [Effect("call_staff"), "I'm calling staff now."]


@action
def action_set_timer(context):
    return [Remind("timer_done", context.entity("seconds"), keep=True), "Set."]


@action
def action_ring(context):
    return [Effect("ring"), "Time is up."]
