"""Plays visitors' sentences and overheard remarks to small projects with default settings.

The projects and sentences are model-written and model-labelled, the sentences without sight of the
examples. Only `porter` was used for tuning. A line with no intent is a remark.

    python -m benchmarks.first_day [--list] [--nlu-benchmark FOLDER]
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from benchmarks.accuracy.data_sets import read_folds
from dunnock import Assistant, Effect
from dunnock.bundle.archive import Bundle
from dunnock.project.reader import read_project

HERE = Path(__file__).parent
COLUMNS = (
    "right",
    "wrong",
    "asked or declined",
    "remarks acted on",
    "remarks that only stopped it",
)
DEVICE_REQUESTS = {
    "iot_hue_lighton": ("turn_on",),
    "iot_hue_lightoff": ("turn_off",),
    "iot_hue_lightup": ("brighten", "turn_on", "set_brightness"),
    "iot_hue_lightdim": ("dim", "set_brightness"),
    "iot_hue_lightchange": ("set_color", "set_brightness"),
    "iot_wemo_on": ("turn_on",),
    "iot_wemo_off": ("turn_off",),
    "audio_volume_up": ("louder", "set_volume"),
    "audio_volume_down": ("quieter", "set_volume"),
}
"""The NLU benchmark's intents, with those of `home` that read them rightly."""
TUNING_FOLDS = (1, 2)


def action_act(context):
    values = sorted((entity.entity, str(entity.value).lower()) for entity in context.parse.entities)
    return [Effect(context.parse.intent.name, {"values": values})]


def judged(turn, case, project):
    """The column that a turn counts in. None for a remark that had no effect."""
    if case["intent"] is None:
        names = {effect.name for effect in turn.effects}
        return (
            "remarks that only stopped it"
            if names == {"stop"}
            else "remarks acted on"
            if names
            else None
        )
    values = sorted((name, value.lower()) for name, value in case["entities"].items())
    answers = {rule.steps[1].action: rule.steps[0].intent for rule in project.rules}
    del answers["action_act"]
    done = [(effect.name, effect.data.get("values", [])) for effect in turn.effects]
    done += [(answers[action], values) for action in turn.actions if action in answers]
    if not done:
        return "asked or declined"
    return "right" if done == [(case["intent"], values)] else "wrong"


def play(name, sentences, bundles, show):
    project = read_project(HERE / "projects" / name)
    if bundles and (bundles / f"{name}.bundle").exists():
        bundle = Bundle.open(bundles / f"{name}.bundle")
    else:
        from dunnock_training.train import train

        bundle = train(project)
        if bundles:
            bundle.write(bundles / f"{name}.bundle")
    assistant = Assistant(bundle, actions={"action_act": action_act}, on_effect=lambda _: True)
    cases = [json.loads(line) for line in sentences.read_text("utf-8").splitlines()]
    counts = Counter()
    for number, case in enumerate(cases):
        turn = assistant.respond(case["text"], sender=str(number))
        counts[column := judged(turn, case, project)] += 1
        if show and column not in ("right", None):
            best = [intent.name for intent in turn.parse.intent_ranking[:1]]
            got = [effect.data for effect in turn.effects] or turn.parse.reason or turn.actions
            print(f"  {column}: {case['text']!r} is {case['intent']}; got {best} {got}")
    remarks = sum(case["intent"] is None for case in cases)
    totals = [len(cases) - remarks] * 3 + [remarks] * 2
    shares = (f"{c} {counts[c]} of {total}" for c, total in zip(COLUMNS, totals, strict=True))
    print(f"{name}: {', '.join(shares)}")


def needless_questions(folder, show):
    """Of the device requests that name no time and that `home` reads rightly, the doubted ones."""
    parse, counts = Assistant.load("home").parse, Counter()
    for fold, examples in read_folds(folder).items():
        part = "tuning folds" if fold in TUNING_FOLDS else "other folds"
        for example in examples:
            is_timed = any(
                mark.entity in ("time", "date", "timeofday") for mark in example.entities
            )
            if example.intent not in DEVICE_REQUESTS or is_timed:
                continue
            result = parse(example.text)
            read = [frame for frame in (*result.frames, *result.doubted) if not frame.negated]
            if any(frame.intent in DEVICE_REQUESTS[example.intent] for frame in read):
                counts[part] += 1
                counts[part, "doubted"] += bool(result.doubted)
                if show and result.doubted and fold in TUNING_FOLDS:
                    print(f"  {result.reason}: {example.text!r}")
    for part in ("tuning folds", "other folds"):
        print(f"home, {part}: doubted {counts[part, 'doubted']} of {counts[part]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sentences", type=Path, default=HERE / "sentences", metavar="FOLDER")
    parser.add_argument("--bundles", type=Path, metavar="FOLDER", help="keep and reuse them here")
    parser.add_argument("--nlu-benchmark", type=Path, metavar="FOLDER", help="also count doubts")
    parser.add_argument("--list", action="store_true", help="show the misses")
    arguments = parser.parse_args()
    for sentences in sorted(arguments.sentences.glob("*.jsonl")):
        play(sentences.stem, sentences, arguments.bundles, arguments.list)
    if arguments.nlu_benchmark:
        needless_questions(arguments.nlu_benchmark, arguments.list)


if __name__ == "__main__":
    main()
