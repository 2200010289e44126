"""How often real people's talk of other things causes an effect.

    python -m benchmarks.assistants home --clinc DATA/clinc150

While improving an assistant, use `--split dev`, so that the test set stays unseen.
"""

import argparse
import json
from pathlib import Path

from dunnock import Assistant, Effect

NOT_FOR_US = ("out_of_scope", "nlu_fallback")
SPLITS = {"dev": ("train", "dev"), "test": ("test",)}


def score_out_of_scope(assistant: Assistant, files: list[Path], shows_mistakes: bool) -> None:
    """Each line opens a conversation of its own. Effects are counted, and never carried out."""
    offered: list[Effect] = []

    def refuse(effect: Effect) -> bool:
        offered.append(effect)
        return False

    assistant.add_effect_handler(refuse)
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    lines = [row["text"] for row in rows if row["intent"] == "oos"]
    caused = declined = 0
    for number, line in enumerate(lines):
        offered.clear()
        intent = assistant.respond(line, sender=f"line {number}").parse.intent.name
        caused += bool(offered)
        declined += intent in NOT_FOR_US
        if shows_mistakes and intent not in NOT_FOR_US:
            print(f"  {line!r} read as {intent}, causing {offered}")
    for name, count in (("causing an effect", caused), ("declined outright", declined)):
        print(f"Out-of-scope lines {name}: {count} of {len(lines)} ({count / len(lines):.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("assistant", help="home, mall or a trained project folder")
    parser.add_argument("--clinc", type=Path, required=True, help="the folder of its files")
    parser.add_argument("--split", choices=SPLITS, default="test")
    parser.add_argument("--mistakes", action="store_true", help="list them")
    arguments = parser.parse_args()

    assistant = Assistant.load(arguments.assistant)
    files = [arguments.clinc / f"{name}.jsonl" for name in SPLITS[arguments.split]]
    score_out_of_scope(assistant, files, arguments.mistakes)


if __name__ == "__main__":
    main()
