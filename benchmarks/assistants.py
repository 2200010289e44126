"""How well a shipped assistant reads fresh sentences, and how often other talk causes an effect.

    python -m benchmarks.assistants home --clinc DATA/clinc150

`home` has no fresh sentences: `benchmarks.real_requests` scores it on real people's.

The sentences are `fresh_sentences/NAME.yml`. One is right if its intent and the values of all its
marked kinds of entity are, and it is not taken for a negation. A rejection is right only for the
intents `out_of_scope` and `nlu_fallback`. While improving an assistant, use `--sentences` with a
file of your own and `--split dev`, so that the test sets stay unseen.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from dunnock import Assistant, Effect, Parse
from dunnock.project.nlu_data import Example
from dunnock.project.reader import read_tests

NOT_FOR_US = ("out_of_scope", "nlu_fallback")
SPLITS = {"dev": ("train", "dev"), "test": ("test",)}


def has_intent(parse: Parse, example: Example) -> bool:
    if example.intent in NOT_FOR_US:
        return parse.intent.name in NOT_FOR_US
    names = {frame.retrieval_intent or frame.intent for frame in parse.frames}
    return names == {example.intent} and not any(frame.negated for frame in parse.frames)


def has_entities(parse: Parse, example: Example, kinds: set[str]) -> bool:
    """Each marked entity was found on the same words or with the marked value, and no other."""
    found = [entity for entity in parse.entities if entity.entity in kinds]
    return example.intent in NOT_FOR_US or (
        len(found) == len(example.entities)
        and all(
            any(
                entity.entity == mark.entity
                and (
                    (entity.start, entity.end) == (mark.start, mark.end)
                    or str(entity.value).lower()
                    == (mark.value or example.text[mark.start : mark.end]).lower()
                )
                for entity in found
            )
            for mark in example.entities
        )
    )


def score_sentences(assistant: Assistant, path: Path, shows_mistakes: bool) -> None:
    examples = read_tests([path], assistant.domain).examples
    kinds = {mark.entity for example in examples for mark in example.entities}
    counts: Counter[str] = Counter()
    for example in examples:
        parse = assistant.parse(example.text)
        is_right = has_intent(parse, example) and has_entities(parse, example, kinds)
        counts["right"] += is_right
        counts["intent right"] += has_intent(parse, example)
        counts["wrongly rejected"] += parse.intent.name in NOT_FOR_US and not is_right
        if shows_mistakes and not is_right:
            read = [frame.intent + " (negated)" * frame.negated for frame in parse.frames]
            entities = {entity.entity: entity.value for entity in parse.entities}
            print(f"  {example.text!r} is {example.intent}; read as {read} {entities}")
    for name, count in counts.items():
        print(f"Sentences {name}: {count} of {len(examples)} ({count / len(examples):.1%})")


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
    parser.add_argument("--sentences", type=Path, help="labelled sentences in place of the fresh")
    parser.add_argument("--clinc", type=Path, help="the folder of CLINC150's JSON Lines files")
    parser.add_argument("--split", choices=SPLITS, default="test")
    parser.add_argument("--mistakes", action="store_true", help="list them")
    arguments = parser.parse_args()

    assistant = Assistant.load(arguments.assistant)
    fresh = Path(__file__).with_name("fresh_sentences") / f"{Path(arguments.assistant).name}.yml"
    if arguments.sentences or (arguments.split == "test" and fresh.is_file()):
        score_sentences(assistant, arguments.sentences or fresh, arguments.mistakes)
    if arguments.clinc:
        files = [arguments.clinc / f"{name}.jsonl" for name in SPLITS[arguments.split]]
        score_out_of_scope(assistant, files, arguments.mistakes)


if __name__ == "__main__":
    main()
