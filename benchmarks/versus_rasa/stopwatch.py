"""Times one product from inside its process. Runs in Rasa's Python 3.10 as well as in ours.

    stopwatch.py rasa|dunnock|floor MODEL MESSAGES first|all

Prints its CPU seconds when the first answer is ready and, for `all`, one JSON line of measurements.
`floor` starts by importing NumPy and the interpreter alone, then times only its `invoke`.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

Elapsed = tuple[float, float]
"""Milliseconds by the clock, and of CPU time."""
Parser = Callable[[str], tuple[Elapsed, str]]
"""Text to its intent."""
Responder = Callable[[str, str], tuple[Elapsed, int]]
"""Text and sender to the number of replies."""


def start() -> Callable[[], Elapsed]:
    cpu, wall = process_time(), perf_counter()
    return lambda: ((perf_counter() - wall) * 1000, (process_time() - cpu) * 1000)


def load_rasa(model: str) -> tuple[Parser, Responder]:
    import asyncio
    import logging

    import structlog

    logging.disable(logging.CRITICAL)
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.CRITICAL))
    from rasa.core.agent import Agent

    agent = Agent.load(model)
    loop = asyncio.new_event_loop()

    async def timed(call: Any) -> tuple[Elapsed, Any]:
        # Timed inside the event loop, so that entering the loop is not charged to Rasa.
        stop = start()
        result = await call
        return stop(), result

    def parse(text: str) -> tuple[Elapsed, str]:
        elapsed, result = loop.run_until_complete(timed(agent.parse_message(text)))
        return elapsed, result["intent"]["name"]

    def respond(text: str, sender: str) -> tuple[Elapsed, int]:
        elapsed, replies = loop.run_until_complete(timed(agent.handle_text(text, sender_id=sender)))
        return elapsed, len(replies)

    return parse, respond


def load_dunnock(model: str) -> tuple[Parser, Responder]:
    from dunnock import Assistant

    assistant = Assistant.load(model)

    def parse(text: str) -> tuple[Elapsed, str]:
        stop = start()
        result = assistant.parse(text)
        return stop(), result.intent.name

    def respond(text: str, sender: str) -> tuple[Elapsed, int]:
        stop = start()
        turn = assistant.respond(text, sender=sender)
        return stop(), len(turn.replies)

    return parse, respond


def load_floor(model: str) -> tuple[Parser, Responder]:
    from ai_edge_litert.interpreter import Interpreter

    invoke, invocations = Interpreter.invoke, []

    def timed_invoke(interpreter: Interpreter) -> None:
        cpu, wall = process_time(), perf_counter()
        invoke(interpreter)
        invocations.append(((perf_counter() - wall) * 1000, (process_time() - cpu) * 1000))

    def only_invocations(answer: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*message: str) -> tuple[Elapsed, Any]:
            invocations.clear()
            _, result = answer(*message)
            return (sum(i[0] for i in invocations), sum(i[1] for i in invocations)), result

        return timed

    Interpreter.invoke = timed_invoke
    parse, respond = map(only_invocations, load_dunnock(model))
    return parse, respond


def peak_memory_mib() -> float:
    """Read from /proc, because getrusage also counts the process that started this one."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def main(product: str, model: str, messages_file: str, extent: str) -> None:
    messages = json.loads(Path(messages_file).read_text())
    # Anything that a product prints must not be mistaken for its answer.
    results, sys.stdout = sys.stdout, sys.stderr
    if product == "floor":
        import ai_edge_litert.interpreter  # noqa: F401
    else:
        parse, respond = {"rasa": load_rasa, "dunnock": load_dunnock}[product](model)
        respond(messages["first"], "first")
    print(process_time(), file=results, flush=True)
    if extent == "first":
        return
    memory_at_start = peak_memory_mib()
    if product == "floor":
        parse, respond = load_floor(model)
    for text in messages["warm_up"]:
        respond(text, "warm-up")
    parses = [parse(text) for text in messages["sentences"]]
    turns = [
        respond(text, f"visitor-{number}")
        for number, conversation in enumerate(messages["conversations"])
        for text in conversation
    ]
    measurements = {
        "parse_ms": [elapsed for elapsed, _ in parses],
        "intents": [intent for _, intent in parses],
        "turn_ms": [elapsed for elapsed, _ in turns],
        "replies": sum(replies for _, replies in turns),
        "memory_mib": memory_at_start if product == "floor" else peak_memory_mib(),
    }
    print(json.dumps(measurements), file=results)


if __name__ == "__main__":
    main(*sys.argv[1:])
