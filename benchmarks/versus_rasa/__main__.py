"""Times Dunnock and Rasa 3.6.21 on the same project, on one core, in one run. Linux only.

    python -m benchmarks.versus_rasa [PROJECT] [--rasa-env DIR] [--starts N] [--json]

Both train on one copy of the project, whose custom actions are replaced by responses and whose
pipeline loses Duckling and spaCy, so that neither calls a server. Each is then timed in a process
of its own, through its Python interface, on sentences that it has not met before.
Trained models are kept in benchmarks/work until the project or Dunnock's source changes.
The floor is the interpreter's own `invoke`, and a process that only imports it and NumPy.
"""

import argparse
import compileall
import hashlib
import json
import os
import platform
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.accuracy.training import sources
from benchmarks.versus_rasa.environment import RASA_VARIABLES, WORK, rasa_python, starter_project
from benchmarks.versus_rasa.messages import unseen_messages
from dunnock.errors import DunnockError
from dunnock.project.reader import read_project
from dunnock.records import FALLBACK_INTENT

HERE = Path(__file__).parent
CHECKOUT = HERE.parent.parent
VARIABLES = RASA_VARIABLES | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Figures:
    """One product's results. Less is better in each."""

    parse_ms: float
    turn_ms: float
    start_s: float
    memory_mib: float
    model_mb: float
    training_cpu_s: float
    parse_cpu_ms: float
    turn_cpu_ms: float
    start_cpu_s: float


LABELS = {
    "parse_ms": "parse, median (ms)",
    "turn_ms": "text turn, median (ms)",
    "start_s": "process start to first answer (s)",
    "memory_mib": "peak memory (MiB)",
    "model_mb": "model file (MB)",
    "training_cpu_s": "training (CPU s)",
    "parse_cpu_ms": "parse, median (CPU ms)",
    "turn_cpu_ms": "text turn, median (CPU ms)",
    "start_cpu_s": "process start to first answer (CPU s)",
}
WITHOUT_FLOOR = ("model_mb", "training_cpu_s")
BUSY_RATIO = 1.25


def main() -> None:
    arguments = _arguments()
    python = rasa_python(arguments.rasa_env)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    source = (arguments.project or starter_project(python)).resolve()
    if not (source / "data").is_dir():
        raise DunnockError(f"{source} is not a Rasa project: it has no data folder.")
    folder = WORK / "versus_rasa" / source.name
    project = folder / "project"
    shutil.rmtree(project, ignore_errors=True)
    subprocess.run([python, HERE / "without_servers.py", source, project], check=True)
    messages = folder / "messages.json"
    messages.write_text(json.dumps(unseen_messages(read_project(project), arguments.messages)))

    trained = {"rasa": _train_rasa(python, project), "dunnock": _train_dunnock(project)}
    trained["floor"] = trained["dunnock"]
    # Installing does this, as it did for Rasa. In a checkout, a start might compile every module.
    compileall.compile_dir(CHECKOUT / "runtime", quiet=1)
    figures, answers = {}, {}
    for product in ("dunnock", "floor", "rasa"):
        model, training = trained[product]
        interpreter = python if product == "rasa" else sys.executable
        command = [interpreter, HERE / "stopwatch.py", product, model]
        figures[product], answers[product] = _time(command, messages, arguments.starts, training)

    pairs = list(zip(answers["rasa"]["intents"], answers["dunnock"]["intents"], strict=True))
    report = {
        "project": source.name,
        "processor": _processor(),
        "sentences": len(pairs),
        "turns": len(answers["dunnock"]["turn_ms"]),
        "same_intent": sum(theirs == ours for theirs, ours in pairs) / len(pairs),
        "rejected": {
            product: answers[product]["intents"].count(FALLBACK_INTENT) / len(pairs)
            for product in answers
        },
        "was_busy": any(f.start_s > BUSY_RATIO * f.start_cpu_s for f in figures.values()),
        "replies": {product: answers[product]["replies"] for product in answers},
        **{product: asdict(figures[product]) for product in ("rasa", "dunnock")},
        "floor": {k: v for k, v in asdict(figures["floor"]).items() if k not in WITHOUT_FLOOR},
    }
    print(json.dumps(report) if arguments.json else _table(report))


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.versus_rasa",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("project", nargs="?", type=Path, help="default: what `rasa init` makes")
    parser.add_argument("--rasa-env", type=Path, help="an environment that already has Rasa")
    parser.add_argument("--starts", type=int, default=3, help="how many starts to time")
    parser.add_argument("--messages", type=int, default=300, help="how many parses and turns")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    if min(arguments.starts, arguments.messages) < 1:
        parser.error("--starts and --messages must be at least 1")
    return arguments


def _train_rasa(python: Path, project: Path) -> tuple[Path, float]:
    model = project.with_name("rasa.tar.gz")
    # Rasa edits config.yml and leaves a cache that would shorten the next training.
    copy = project.with_name("rasa-project")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(project, copy)
    domain = "domain" if (copy / "domain").is_dir() else "domain.yml"
    command = [python, "-m", "rasa", "train", "--domain", domain, "--out", model.parent]
    command += ["--fixed-model-name", "rasa"]
    return model, _train(command, copy, model, project.rglob("*.*"))


def _train_dunnock(project: Path) -> tuple[Path, float]:
    model = project.with_name("dunnock.bundle")
    inputs = [*project.rglob("*.*"), *sources()]
    command = [sys.executable, "-m", "dunnock", "train", project, "-o", model]
    return model, _train(command, project, model, inputs)


def _train(command: list[Any], folder: Path, model: Path, inputs: Iterable[Path]) -> float:
    """The CPU seconds that training took, now or when the model was made from the same inputs."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(inputs))).hexdigest()
    receipt = model.with_name(f"{model.name}.json")
    if model.exists() and receipt.exists():
        earlier = json.loads(receipt.read_text())
        if earlier["inputs"] == digest:
            return earlier["cpu_s"]
    print(f"Training {model.name}", file=sys.stderr)
    model.unlink(missing_ok=True)
    log = model.with_name(f"{model.name}.log")
    before = _children_cpu_s()
    with log.open("w") as output:
        subprocess.run(
            command, cwd=folder, env=os.environ | VARIABLES, stdout=output, stderr=output
        )
    if not model.exists():
        raise DunnockError(f"Training failed. See {log}.")
    cpu_s = _children_cpu_s() - before
    receipt.write_text(json.dumps({"inputs": digest, "cpu_s": cpu_s}))
    return cpu_s


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _time(
    command: list[Any], messages: Path, starts: int, training_cpu_s: float
) -> tuple[Figures, dict[str, Any]]:
    """Start the product several times. The last start goes on to time every message."""
    *_, product, model = command
    print(f"Timing {product}", file=sys.stderr)
    log = messages.with_name(f"{product}-timing.log")
    start_times, first_lines = [], []
    for remaining in reversed(range(starts)):
        with log.open("w") as errors:
            began = time.perf_counter()
            with subprocess.Popen(
                [*command, messages, "first" if remaining else "all"],
                env=os.environ | VARIABLES,
                stdout=subprocess.PIPE,
                stderr=errors,
            ) as process:
                assert process.stdout
                first_lines.append(process.stdout.readline())
                start_times.append(time.perf_counter() - began)
                output = process.stdout.read()
        if process.returncode:
            raise DunnockError(f"Timing {product} failed. See {log}.")
    answers = json.loads(output)
    figures = Figures(
        parse_ms=median(wall for wall, _ in answers["parse_ms"]),
        turn_ms=median(wall for wall, _ in answers["turn_ms"]),
        start_s=median(start_times),
        memory_mib=answers["memory_mib"],
        model_mb=model.stat().st_size / 1e6,
        training_cpu_s=training_cpu_s,
        parse_cpu_ms=median(cpu for _, cpu in answers["parse_ms"]),
        turn_cpu_ms=median(cpu for _, cpu in answers["turn_ms"]),
        start_cpu_s=median(map(float, first_lines)),
    )
    return figures, answers


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def _table(report: dict[str, Any]) -> str:
    rasa, dunnock = report["rasa"], report["dunnock"]
    replies, rejected = report["replies"], report["rejected"]
    lines = [
        f"{report['project']}, on one core of {report['processor']}\n",
        "| measure | Rasa 3.6.21 | Dunnock | Rasa / Dunnock | floor | Dunnock / floor |",
        "|---|---|---|---|---|---|",
    ]
    for key, label in LABELS.items():
        ratio = rasa[key] / dunnock[key]
        floor = report["floor"].get(key)
        above = f"{floor:.3g} | {dunnock[key] / floor:.1f}" if floor else " | "
        lines.append(f"| {label} | {rasa[key]:.4g} | {dunnock[key]:.3g} | {ratio:.1f} | {above} |")
    lines.append(
        f"\nThey chose the same intent for {report['same_intent']:.0%} of {report['sentences']} "
        f"sentences; Rasa rejected {rejected['rasa']:.0%} and Dunnock {rejected['dunnock']:.0%}. "
        f"In {report['turns']} turns, Rasa gave {replies['rasa']} replies and Dunnock "
        f"{replies['dunnock']}."
    )
    if report["was_busy"]:
        lines.append("The machine was busy, which inflates the ratios, the CPU rows' least. Rerun.")
    return "\n".join(lines)


if __name__ == "__main__":
    try:
        main()
    except (DunnockError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
