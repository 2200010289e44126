"""Turns a second through `dunnock serve home` with default settings, on one core.

    python -m benchmarks.server [--senders 200] [--seconds 10]

Linux only. The server is pinned to one core and this client to another. Each sender holds a whole
conversation again and again on its own connection, in which it names a brightness and a room that
no other sender of the first 495 does. Every reply is checked for both.
"""

import argparse
import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOMS = ("kitchen", "living room", "bedroom", "office", "hall")


def conversation(number: int) -> list[tuple[str, str]]:
    """Each message, and a pattern for the reply: a form, a rule, and a story with small talk."""
    room, percent = ROOMS[number % len(ROOMS)], 1 + number // len(ROOMS) % 99
    return [
        ("hello", "."),
        (f"set the brightness to {percent} percent", r"(?i)which room"),
        (f"the {room}", rf"{room}\D*\b{percent} percent"),
        ("what time is it", r"\d"),
        (f"turn on the {room} light", room),
        ("unlock the front door", r"unlock.*\?"),
        ("no", "."),
        ("thank you", "."),
    ]


async def converse(port: int, number: int, until: float, waits: list[float]) -> int:
    """Gives the number of wrong replies. Bare HTTP leaves the machine to the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    sender, wrong, rounds = f"sender-{number}", 0, 0
    while not rounds or time.perf_counter() < until:
        rounds += 1
        for text, pattern in conversation(number):
            body = json.dumps({"sender": sender, "message": text})
            sent = time.perf_counter()
            writer.write(
                f"POST /webhooks/rest/webhook HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n"
                "Content-Type: application/json\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            head = await reader.readuntil(b"\r\n\r\n")
            answer = await reader.readexactly(int(re.search(rb"Length: (\d+)", head)[1]))
            waits.append(time.perf_counter() - sent)
            replies = json.loads(answer) if head.startswith(b"HTTP/1.1 200") else []
            is_own = all(reply["recipient_id"] == sender for reply in replies)
            wrong += not (is_own and any(re.search(pattern, reply["text"]) for reply in replies))
    writer.close()
    return wrong


class Server(NamedTuple):
    pid: int
    port: int
    wyoming_port: int

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serving(assistant: str | Path = "home", *, wyoming: bool = False) -> Iterator[Server]:
    """`dunnock serve` on free loopback ports."""
    command = [sys.executable, "-m", "dunnock", "serve", str(assistant), "--port", "0"]
    command += ["--no-state", *(["--wyoming-port", "0"] if wyoming else [])]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            while "Ready" not in log:
                log += process.stderr.readline() or sys.exit(f"The server did not start.\n{log}")
            ports = dict(re.findall(r"(http|tcp)://[\d.]+:(\d+)", log))
            yield Server(process.pid, int(ports["http"]), int(ports.get("tcp", 0)))
        finally:
            process.terminate()


async def load(server: Server, senders: int, seconds: float) -> dict[str, float]:
    waits: list[float] = []
    started, cpu = time.perf_counter(), server.cpu_seconds()
    own_cpu = time.process_time()
    talks = [converse(server.port, n, started + seconds, waits) for n in range(senders)]
    wrong = sum(await asyncio.gather(*talks))
    wall, cpu = time.perf_counter() - started, server.cpu_seconds() - cpu
    own_cpu = time.process_time() - own_cpu
    percentiles = statistics.quantiles(waits, n=100)
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
    return {
        "senders": senders,
        "turns": len(waits),
        "wrong_or_crossed_replies": wrong,
        "turns_per_second": round(len(waits) / wall),
        "turns_per_server_cpu_second": round(len(waits) / cpu),
        "server_cpu_ms_per_turn": round(1000 * cpu / len(waits), 3),
        "client_cpu_ms_per_turn": round(1000 * own_cpu / len(waits), 3),
        "server_share_of_core": round(cpu / wall, 2),
        "median_ms": round(1000 * percentiles[49], 1),
        "p99_ms": round(1000 * percentiles[98], 1),
        "server_peak_mb": round(int(peak) / 1024),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--senders", type=int, nargs="+", default=[1, 200])
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[-1:])  # which the server inherits
    with serving() as server:
        os.sched_setaffinity(0, cores[:1])
        asyncio.run(load(server, 1, 0.5))  # warms up
        for senders in arguments.senders:
            print(json.dumps(asyncio.run(load(server, senders, arguments.seconds))), flush=True)


if __name__ == "__main__":
    main()
