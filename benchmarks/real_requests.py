"""How `home` reads what real people asked of a home robot, and how often the rest causes an effect.

    python -m benchmarks.real_requests DATA/nlu_benchmark [--folds tuning] [--mistakes]

The sentences are the NLU benchmark's (Liu et al. 2019), written by crowd workers. A request is read
rightly if it has a command of a fitting intent that is not negated. The robot may still ask first.
Only folds 1 and 2 may be used to improve `home`, so only their mistakes are ever listed.
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.accuracy.data_sets import read_folds
from benchmarks.first_day.__main__ import DEVICE_REQUESTS, TUNING_FOLDS
from dunnock import Assistant, Parse

REQUESTS = {
    **DEVICE_REQUESTS,
    "alarm_set": ("set_alarm", "move_alarm"),
    "alarm_query": ("ask_alarm",),
    "alarm_remove": ("cancel_alarm",),
}
"""The benchmark's light, plug, volume and alarm intents, with those of `home` that fit them."""
RELATED = ("iot_", "audio_", "lists_", "play_music", "play_radio", "play_podcasts")
RELATED += ("play_audiobook", "music_settings", "calendar_set", "general_commandstop")
"""For these an effect may be right or wrong, so they are left out. All others are unrelated."""
PARTS = {"tuning": ("tuning folds",), "all": ("tuning folds", "other folds", "all folds")}


def read_as(parse: Parse) -> list[str]:
    return [frame.intent for frame in (*parse.frames, *parse.doubted) if not frame.negated]


def score(assistant: Assistant, text: str, intent: str, sender: str) -> dict[str, bool]:
    """The measures that a sentence counts towards, each with whether it holds."""
    if intent in REQUESTS:
        parse = assistant.parse(text)
        return {
            "requests read rightly": any(name in REQUESTS[intent] for name in read_as(parse)),
            "requests read rightly with no doubt": parse.intent.name in REQUESTS[intent],
        }
    if intent.startswith(RELATED):
        return {}
    effects = {effect.name for effect in assistant.respond(text, sender=sender).effects}
    return {
        "unrelated causing an effect": bool(effects - {"stop"}),
        "unrelated causing only a stop": effects == {"stop"},
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="the NLU benchmark")
    parser.add_argument("--folds", choices=PARTS, default="all")
    parser.add_argument("--mistakes", action="store_true", help="list those of the tuning folds")
    arguments = parser.parse_args()

    assistant = Assistant.load("home")
    held: Counter[tuple[str, str]] = Counter()
    totals: Counter[tuple[str, str]] = Counter()
    for fold, examples in read_folds(arguments.folder).items():
        part = "tuning folds" if fold in TUNING_FOLDS else "other folds"
        for number, example in enumerate(examples if part in PARTS[arguments.folds] else ()):
            results = score(assistant, example.text, example.intent, f"{fold} {number}")
            for measure, holds in results.items():
                totals.update([(part, measure), ("all folds", measure)])
                held.update([(part, measure), ("all folds", measure)] * holds)
            is_wrong = results.get("unrelated causing an effect")
            is_wrong = is_wrong or not results.get("requests read rightly", True)
            if is_wrong and arguments.mistakes and fold in TUNING_FOLDS:
                parse = assistant.parse(example.text)
                print(f"  {example.text!r} is {example.intent}; read as {read_as(parse)}")
    for part in PARTS[arguments.folds]:
        for key in sorted(key for key in totals if key[0] == part):
            print(f"{part}, {key[1]}: {held[key]} of {totals[key]} ({held[key] / totals[key]:.2%})")


if __name__ == "__main__":
    main()
