"""What the assistants make of speech in each scene, and what they then do."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.hearing import trials
from benchmarks.hearing.material import in_scene
from benchmarks.hearing.resuming import resumed
from benchmarks.hearing.trials import Trial, command_of, has_slots
from dunnock import Parse
from dunnock.dialogue.commands import is_agreement
from dunnock.language.words import Kind, keys_of
from dunnock.speech.recognizer import parse_recording


def measure(arguments: argparse.Namespace) -> dict[str, object]:
    data, size = arguments.data, arguments.moonshine

    def hear(trial: Trial) -> tuple[str, list[str]]:
        sound = in_scene(data, trial.clip, trial.scene, trial.draw)
        assistant = trials.assistant(data, trial.assistant)
        parse = parse_recording(assistant, trials.recognizer(data, trial.assistant, size), sound)
        return parse.text, list(outcomes(data, trial, parse))

    totals: dict[str, Counter[str]] = defaultdict(Counter)
    heard = resumed(f"rooms-{size}-{arguments.half}", trials.trials(data, arguments.half), hear)
    for trial, (text, found) in heard:
        group = trial.assistant if trial.kind == "unrelated speech" else trial.scene
        totals[f"{trial.kind}, {group}"].update(["trials", *found])
        if {"done wrongly", "effect"} & {*found}:
            print(f"{trial.scene}: {trial.clip.name!r} was heard as {text!r}")
    return {
        name: {
            outcome: count if outcome == "trials" else f"{count} ({count / counts['trials']:.1%})"
            for outcome, count in counts.items()
        }
        for name, counts in totals.items()
    }


def outcomes(data: Path, trial: Trial, parse: Parse) -> list[str]:
    assistant = trials.assistant(data, trial.assistant)
    is_command = any(not frame.negated for frame in parse.frames)
    facts = {"asked": parse.reason == "misheard"}
    if trial.kind == "coffee orders":
        facts["right"] = has_slots(parse, trial.clip.label)
        facts["done wrongly"] = is_command and not facts["right"]
    elif trial.kind == "short answers":
        meant = assistant.words.kinds(keys_of(trial.clip.label))
        counts = parse.supported or meant is Kind.STOP  # The robot heeds even a doubtful stop.
        facts["right"] = counts and assistant.words.kinds(keys_of(parse.text)) == meant
    elif trial.kind in ("first-day project", "home's own wordings", "shop names"):
        typed = assistant.parse(trial.clip.name, spoken=True)
        facts["as typed"] = command_of(parse) == command_of(typed) or not (
            is_command or typed.frames
        )
        facts["taken for another command"] = is_command and not facts["as typed"]
    elif trial.kind == "scraps":
        kinds = assistant.words.kinds(keys_of(parse.text))
        facts["taken for a yes"] = parse.supported and is_agreement(kinds)
    elif trial.kind == "unrelated speech":  # Barista's one intent is an order.
        facts["effect"] = is_command and (trial.assistant != "home" or bool(_effects(data, parse)))
    else:
        typed = assistant.parse(trial.clip.name, spoken=True)
        is_same = command_of(parse) == command_of(typed)
        effects = _effects(data, parse) if is_command and not is_same else ()
        is_same |= bool(effects) and effects == _effects(data, typed)
        facts["right intent"] = parse.intent.name in trial.clip.label
        facts["intent and values as typed"] = is_same
        facts["done wrongly"] = bool(effects) and not is_same
    return [outcome for outcome, holds in facts.items() if holds]


def _effects(data: Path, parse: Parse) -> tuple:
    """In a house where nothing has been switched yet."""
    return (
        ()
        if parse.intent.name == "out_of_scope"
        else trials.load(data, "home").respond(parse).effects
    )
