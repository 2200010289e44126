"""CPU time to read projects: python benchmarks/project_reading.py [PROJECT_OR_FILE ...]

Generated YAML files of 10,000 and 100,000 examples are always included.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

from dunnock.project.reader import read_project

RUNS = 5


def write_examples(path: Path, count: int) -> Path:
    """Sentences of seven words with one entity each, a hundred to an intent."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=5)) for _ in range(5000)]
    lines = ["nlu:"]
    for index in range(count):
        if index % 100 == 0:
            lines += [f"- intent: intent_{index}", "  examples: |"]
        lines.append(f"    - {' '.join(rng.choices(words, k=6))} [{rng.choice(words)}](thing)")
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", type=Path)
    projects = parser.parse_args().projects
    with tempfile.TemporaryDirectory() as folder:
        generated = [write_examples(Path(folder, f"{n}.yml"), n) for n in (10_000, 100_000)]
        for path in generated + projects:
            seconds = []
            for _ in range(RUNS):
                start = time.process_time()
                project = read_project(path)
                seconds.append(time.process_time() - start)
            stories = len(project.stories) + len(project.rules)
            print(
                f"{path.name}: {len(project.nlu.examples)} examples, {stories} stories and rules, "
                f"{statistics.median(seconds) * 1000:.0f} ms"
            )


if __name__ == "__main__":
    main()
