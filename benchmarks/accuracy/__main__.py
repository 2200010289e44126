"""Trains on public NLU data sets with default settings, and prints the scores.

Trained bundles are kept in the work folder, and used again while code and data stay the same.
"""

import argparse
import json
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.accuracy import frames
from benchmarks.accuracy.data_sets import read_folds, read_frames, read_huric, read_lines, sample
from benchmarks.accuracy.training import nlu_project, trained
from dunnock.evaluation.nlu import score_nlu
from dunnock.nlu.models.confidence import DEFAULT_THRESHOLD
from dunnock.nlu.understanding import Understanding
from dunnock.records import FALLBACK_INTENT
from dunnock.schema.config import DietConfig
from dunnock.system.published import SENTENCE_ENCODER

OUT_OF_SCOPE = "oos"


def prepare(options, name, train, language="en", **pipeline):
    """A run's full name, its bundle, and what training cost."""
    if options.dense:
        name, pipeline = name + "-dense", pipeline | {"sentence_encoder": SENTENCE_ENCODER}
    if options.from_scratch:
        name, pipeline = name + "-scratch", pipeline | {"diet": DietConfig(pretrained=False)}
    return name, *trained(nlu_project(train, language, **pipeline), options.work / f"{name}.bundle")


def measure(options, name, train, test, language="en", **pipeline):
    name, bundle, cost = prepare(options, name, train, language, **pipeline)
    understanding = Understanding(bundle)
    parses = {example.text: understanding.parse(example.text) for example in test}
    in_scope = [example for example in test if example.intent != OUT_OF_SCOPE]
    outside = [parses[example.text] for example in test if example.intent == OUT_OF_SCOPE]
    scores = score_nlu(parses.get, in_scope)
    row = {
        "intent": scores.intent_accuracy,
        "right_and_accepted": mean(parses[e.text].intent.name == e.intent for e in in_scope),
        "rejected": scores.rejected,
        "calibration_error": scores.calibration_error,
    }
    if scores.entities:
        row |= {"entity_exact": scores.entity_f1, "entity_overlap": scores.entity_f1_overlap}
    if outside:
        row["out_of_scope_recall"] = mean(p.intent.name == FALLBACK_INTENT for p in outside)
        # The classifier by itself, before negation and doubt hold a command back.
        row["right_and_sure"] = mean(sure_intent(parses[e.text]) == e.intent for e in in_scope)
        row["out_of_scope_unsure"] = mean(sure_intent(parse) is None for parse in outside)
    if pipeline.get("classifier") == "hermit":
        row |= frames.network_alone(bundle, test)
    return show(name, percent(row) | cost)


def sure_intent(parse):
    best = parse.intent_ranking[:1]
    return best[0].name if best and best[0].confidence >= DEFAULT_THRESHOLD else None


def percent(row):
    return {key: 100 * value for key, value in row.items()}


def show(name, row):
    print(
        json.dumps({"set": name} | {key: round(value, 2) for key, value in row.items()}), flush=True
    )
    return row


def cross_validate(options, folds, measure_fold):
    """Show each fold and the means. Defaults were tuned on folds 1 and 2."""
    rows = {}
    for number in (number for number in options.folds if number in folds):
        train = [example for other, fold in folds.items() if other != number for example in fold]
        rows[number] = measure_fold(f"fold-{number}", train, folds[number])
    untuned = [row for number, row in rows.items() if number > 2]
    for name, group in (("folds", list(rows.values())), ("folds not tuned on", untuned)):
        if group:
            means = {key: mean(row[key] for row in group) for key in group[0]}
            show(f"mean of {len(group)} {name}", means)


def nlu_benchmark(options):
    cross_validate(options, read_folds(options.data / "nlu_benchmark"), partial(measure, options))


def hermit(options):
    folds = read_folds(options.data / "nlu_benchmark")
    cross_validate(
        options,
        {number: list(map(frames.with_scenario_as_act, fold)) for number, fold in folds.items()},
        lambda name, *examples: measure(options, f"hermit-{name}", *examples, classifier="hermit"),
    )


def huric(options):
    def measure_fold(name, train, test):
        name, bundle, cost = prepare(options, f"huric-{name}", train, classifier="hermit")
        return show(name, percent(frames.score_frames(Understanding(bundle), test)) | cost)

    cross_validate(options, read_huric(options.data / "huric/en/all.jsonl"), measure_fold)


def joined(options):
    def measure_fold(name, train, test):
        name, bundle, _ = prepare(options, name, train)
        return show(f"joined {name}", percent(frames.score_splitting(Understanding(bundle), test)))

    cross_validate(options, read_folds(options.data / "nlu_benchmark"), measure_fold)


def mixsnips(options):
    """HERMIT, trained on the sentences with their frames marked."""
    train = read_frames(options.data / "mixsnips/train.jsonl.gz")
    name, bundle, cost = prepare(options, "hermit-mixsnips", train, classifier="hermit")
    test = read_frames(options.data / "mixsnips/test.jsonl")
    show(name, percent(frames.score_frames(Understanding(bundle), test)) | cost)


def snips_to_mixsnips(options):
    name, bundle, _ = prepare(
        options, "snips-train", read_lines(options.data / "snips/train.jsonl")
    )
    understanding = Understanding(bundle)
    row = frames.score_frames(understanding, read_frames(options.data / "mixsnips/test.jsonl"))
    row |= frames.score_singles(understanding, read_lines(options.data / "snips/test.jsonl"))
    show(f"{name} to mixsnips", percent(row))


def split(folder, train="train", language="en", shots=None):
    """With `shots`, only that many of each intent's examples are used, drawn with a fixed seed."""

    def run(options):
        path = options.data / folder
        examples = [e for e in read_lines(path / f"{train}.jsonl") if e.intent != OUT_OF_SCOPE]
        name = "-".join(filter(None, [folder.replace("/", "-"), train, shots and str(shots)]))
        test = read_lines(path / "test.jsonl")
        measure(options, name, sample(examples, shots) if shots else examples, test, language)

    return run


SETS = {
    "nlu-benchmark": nlu_benchmark,
    "hwu64-5": split("hwu64", "train_5shot"),
    "hwu64-10": split("hwu64", "train_10shot"),
    "clinc150-10": split("clinc150", shots=10),
    "snips-5": split("snips", shots=5),
    "snips": split("snips"),
    "atis": split("atis"),
    "clinc150": split("clinc150"),
    **{f"xsid-{code}": split(f"xsid/{code}", "dev", code) for code in ("de", "it", "ar", "zh")},
    "hermit": hermit,
    "huric": huric,
    "joined": joined,
    "mixsnips": mixsnips,
    "snips-to-mixsnips": snips_to_mixsnips,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds a folder per data set")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--folds", nargs="+", type=int, default=range(1, 11))
    parser.add_argument("--dense", action="store_true", help="add LanguageModelFeaturizer")
    parser.add_argument("--from-scratch", action="store_true", help="set `pretrained: false`")
    parser.add_argument("--work", type=Path, default=Path("benchmarks/work/accuracy"))
    options = parser.parse_args()
    for name in options.sets:
        SETS[name](options)


if __name__ == "__main__":
    main()
