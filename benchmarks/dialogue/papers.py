"""The hotel and MultiWOZ experiments of the REDP and TED papers, on quantized bundles.

The learned policy runs alone and, as in the papers, trains without augmentation. A share is taken
of all 147 hotel and restaurant stories. Each result is kept in the work folder while code and data
stay the same, so the command can stop and go on.

The authors' MultiWOZ log gives an accuracy of 0.713, but a recall of 0.64 over the 2,297 written
actions. Rasa leaves `action_listen` out of its report and not out of its accuracy, so the first
compares with `with_listens` here, and the second with `action_accuracy`.
"""

import argparse
import json
import time
from pathlib import Path
from random import Random
from statistics import mean

from benchmarks.accuracy.training import digest
from benchmarks.dialogue.curves import curves_svg
from dunnock import Assistant
from dunnock.dialogue.compiling.expansion import expand
from dunnock.dialogue.events import LISTEN, ActionRun
from dunnock.evaluation.stories import play
from dunnock.project.reader import read_project, read_tests
from dunnock.schema.config import LEARNED_POLICIES, Config, LearnedPolicyConfig, PoliciesConfig
from dunnock.schema.nlu_data import NluData
from dunnock.schema.project import Project

SHARES = (25, 50, 75, 100)
TARGETS = (("REDPPolicy", 25), ("REDPPolicy", 100), ("TEDPolicy", 100))
"""These are always means of at least three seeds."""
MULTIWOZ_HISTORY = 10
DATA_SETS = ("hotel_restaurant", "multiwoz_ted")
COMPARED = ("int8", "int8-full")
"""With float32. The int4 mode has the same policy as int8."""


def read(folder, work, train, test):
    """The domain, and the training and test stories."""
    work.mkdir(parents=True, exist_ok=True)
    (work / "domain.yml").write_bytes((folder / "domain.yml").read_bytes())
    (work / "data").mkdir(exist_ok=True)
    for path in folder.glob(train):
        (work / "data" / path.name).write_bytes(path.read_bytes())
    project = read_project(work)
    return project.domain, project.stories, read_tests([folder / test], project.domain).stories


def measure(policy, domain, train, test, seed):
    from dunnock_training.export import export
    from dunnock_training.train import train_checkpoint

    config = Config(policies=PoliciesConfig(None, None, policy))
    started = time.process_time()
    project = Project(Path(), config, NluData(), domain, tuple(train))
    checkpoint = train_checkpoint(project, seed=seed)
    seconds = time.process_time() - started
    paths, played = expand(test, domain), {}
    for mode in ("float32", *COMPARED):
        if mode != "int8-full" or policy.name == "TEDPolicy":
            assistant = Assistant(export(checkpoint, mode))
            played[mode] = [list(play(assistant, path)) for path in paths]
    outcomes = played["int8"]
    mistakes = [mistake for dialogue in outcomes for mistake in dialogue if mistake]
    written = sum(
        isinstance(event, ActionRun) and event.name != LISTEN
        for path in paths
        for _, event in path.lines
    )
    return {
        "dialogues_right": sum(not any(dialogue) for dialogue in outcomes),
        "action_accuracy": 1 - sum(mistake.expected != LISTEN for mistake in mistakes) / written,
        "with_listens": 1 - len(mistakes) / sum(map(len, outcomes)),
        "train_cpu_s": seconds,
    } | {
        f"{mode}_agreement": agreement(played[mode], played["float32"])
        for mode in COMPARED
        if mode in played
    }


def agreement(*plays):
    """The share of steps at which two bundles choose the same action."""
    ours, theirs = ([m and m.predicted for dialogue in each for m in dialogue] for each in plays)
    return mean(a == b for a, b in zip(ours, theirs, strict=True))


def averaged(options, name, seeds, run):
    """Print and return the means of `run(seed)`, which is called only for results not yet kept."""
    rows = []
    data = sorted(path for folder in DATA_SETS for path in (options.data / folder).rglob("*.yml"))
    version = digest(data)
    for seed in range(seeds):
        path = options.work / f"{name}-seed-{seed}-{version}.json"
        if not path.exists():
            path.write_text(json.dumps(run(seed)))
        rows.append(json.loads(path.read_text()))
    means = {key: round(mean(row[key] for row in rows), 4) for key in rows[0]}
    by_seed = [row["dialogues_right"] for row in rows]
    print(json.dumps({"run": name, **means, "by_seed": by_seed}), flush=True)
    return means


def hotel_runner(options):
    folder = options.data / "hotel_restaurant/rasa3"
    domain, stories, test = read(folder, options.work / "hotel", "train/*.yml", "test")

    def dialogues_right(name, share, seeds, restaurants=True):
        def run(seed):
            # For one seed, a smaller share is part of each larger one.
            train = Random(seed).sample(stories, len(stories))[: round(len(stories) * share / 100)]
            train = [s for s in train if restaurants or "hotel" in Path(s.source.file).name]
            policy = LearnedPolicyConfig(max_history=None, name=name, augmentation=False)
            return measure(policy, domain, train, test, seed)

        label = f"hotel-{name}-{share}" + ("" if restaurants else "-without-restaurants")
        return averaged(options, label, seeds, run)["dialogues_right"]

    return dialogues_right


def target_seeds(options, name, share):
    return max(options.seeds, 3) if (name, share) in TARGETS else options.seeds


def hotel(options):
    run = hotel_runner(options)
    for name, share in TARGETS:
        run(name, share, target_seeds(options, name, share))


def curves(options):
    run = hotel_runner(options)
    lines = {
        name.removesuffix("Policy"): {
            share: run(name, share, target_seeds(options, name, share)) for share in SHARES
        }
        for name in LEARNED_POLICIES
    }
    (options.plot or options.work / "hotel-curves.svg").write_text(curves_svg(lines, most=30))


def transfer(options):
    """The same hotel stories, with and without the restaurant stories drawn beside them."""
    run = hotel_runner(options)
    for name in LEARNED_POLICIES:
        for restaurants in (True, False):
            run(name, 25, target_seeds(options, name, 25), restaurants)


def multiwoz(options):
    def run(seed):
        folder = options.data / "multiwoz_ted/rasa3"
        data = read(folder, options.work / "multiwoz", "train.yml", "test.yml")
        return measure(
            LearnedPolicyConfig(max_history=MULTIWOZ_HISTORY, augmentation=False), *data, seed
        )

    averaged(options, "multiwoz-TEDPolicy", options.seeds, run)


EXPERIMENTS = {run.__name__: run for run in (hotel, multiwoz, curves, transfer)}


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.dialogue.papers", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds a folder per data set")
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument("--seeds", type=int, default=1, help="the hotel targets have at least 3")
    parser.add_argument("--plot", type=Path, help="where to write the learning curves, as SVG")
    parser.add_argument("--work", type=Path, default=Path("benchmarks/work/papers"))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        EXPERIMENTS[name](options)


if __name__ == "__main__":
    main()
