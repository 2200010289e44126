"""What ROS 2 or MQTT adds to a turn of the `robot` starter, and how soon a stop gets out.

    python -m benchmarks.links {mqtt,ros} [--turns 10000] [--stops 50]

Linux only. Each message waits for the reply to the one before. The time added is the round trip,
with the broker and this client in it, less the same turn in this process, taken just after it.
`mqtt` needs mosquitto. `ros` runs in a network namespace, and first builds a ROS to test with.
"""

import argparse
import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.links import ros_environment
from benchmarks.links.peers import PATIENCE, Command, Mosquitto, MqttPeer, Peer
from benchmarks.voice_loop.material import memory_mib
from dunnock import Assistant

STARTER = Path(__file__).parents[2] / "models/robot"
TALK = ("hello", "go somewhere", "the kitchen", "yes", "how is your battery", "stop", "thank you")


def summary(name: str, seconds: list[float]) -> dict[str, float]:
    ms = sorted(1000 * one for one in seconds)
    figures = {"median": statistics.median(ms), "p99": ms[len(ms) * 99 // 100], "worst": ms[-1]}
    return {f"{name}, {kind} ms": round(value, 2) for kind, value in figures.items()}


def turns(peer: Peer, command: Command, count: int) -> dict[str, object]:
    twin = Assistant.load(STARTER)
    trips, added, memory = [], [], {}
    for number, text in enumerate(itertools.islice(itertools.cycle(TALK), count), 1):
        began = time.perf_counter()
        reply = peer.ask(text)
        answered = time.perf_counter()
        expected = twin.respond(text).replies[0].text
        trips.append(answered - began)
        added.append(trips[-1] - (time.perf_counter() - answered))
        if reply != expected:
            sys.exit(f"Turn {number} gave {reply!r}, not {expected!r}.")
        if number % (count // 10) == 0:
            memory[number] = memory_mib("VmRSS", command.process.pid)
    return summary("round trip", trips) | summary("added", added) | {"MiB after each": memory}


def stops(peer: Peer, count: int, stop: Callable[[], float]) -> dict[str, float]:
    """`stop` says the word, and gives the time at which the base learned of it."""
    delays = []
    for _ in range(count):
        peer.ask("go to the kitchen")
        peer.ask("yes")
        time.sleep(0.2)
        began = time.perf_counter()
        delays.append(stop() - began)
        peer.reply()
    return summary("stop", delays)


def over_mqtt(arguments: argparse.Namespace) -> dict[str, object]:
    def stop() -> float:
        peer.publish("text", "stop")
        peer.next("effect", lambda effect: effect["name"] == "drive")
        peer.next("effect", lambda effect: effect["name"] == "stop")
        return time.perf_counter()

    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(Path(folder)) as broker,
        MqttPeer(broker) as peer,
        Command("mqtt", STARTER, "--no-state", "--broker", broker.url) as command,
    ):
        peer.next("status")
        return stops(peer, arguments.stops, stop) | turns(peer, command, arguments.turns)


def over_ros(arguments: argparse.Namespace) -> dict[str, object]:
    from benchmarks.links.ros_peer import Navigation, RosPeer

    def stop() -> float:
        peer.speak("stop")
        return navigation.cancellations.get(timeout=PATIENCE)

    # Nav2 is no part of the client, and would slow its executor.
    peer, base = RosPeer("reply"), RosPeer("")
    navigation = Navigation(base)
    with peer, base, Command("ros", STARTER, "--no-state", "--no-listen") as command:
        peer.meet()
        peer.speak("")
        return stops(peer, arguments.stops, stop) | turns(peer, command, arguments.turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("link", choices=("mqtt", "ros"))
    parser.add_argument("--turns", type=int, default=10_000)
    parser.add_argument("--stops", type=int, default=50)
    arguments = parser.parse_args()
    if arguments.link == "ros" and ros_environment.INSIDE not in os.environ:
        sys.exit(ros_environment.run_inside("-m", "benchmarks.links", *sys.argv[1:]))
    figures = (over_ros if arguments.link == "ros" else over_mqtt)(arguments)
    print(json.dumps(figures | {"load average": round(os.getloadavg()[0], 1)}, indent=1))


if __name__ == "__main__":
    main()
