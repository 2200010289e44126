"""Scores for sentences of several commands, and for HERMIT."""

import random
from collections import Counter
from dataclasses import replace
from statistics import mean

from benchmarks.accuracy.joined import commands_of, joined_pairs, understood, with_stray_comma
from dunnock.evaluation.nlu import score_nlu
from dunnock.language.numbers import NumberReader
from dunnock.language.tokens import tokenize, touching
from dunnock.nlu.model import MODEL_PART, NluModel
from dunnock.nlu.models.classifier import Classifier
from dunnock.nlu.verdict import entities_of
from dunnock.schema.nlu_data import FrameMark

PAIRS_PER_FOLD = 350


def with_scenario_as_act(example):
    """The NLU benchmark as HERMIT's authors read it: `alarm_set` has the act `alarm`."""
    act = example.intent.partition("_")[0]
    return replace(example, frames=(FrameMark(example.intent, 0, len(example.text), act),))


def network_alone(bundle, examples):
    """Intent and act accuracy without the linear model."""
    model = bundle.record(MODEL_PART, NluModel)
    classifier, numbers = Classifier(bundle, model), NumberReader(bundle.manifest.language)
    intents, acts = [], []
    for example in examples:
        reading = classifier.read(example.text, numbers.tokens(example.text))
        intents.append(model.labels[reading.similarities[:-1].argmax()] == example.intent)
        acts.append(reading.act == example.act)
    return {"intent_without_linear_model": mean(intents), "act": mean(acts)}


def score_frames(understanding, examples):
    """Scores on sentences with marked frames. A rejected one counts as its best learned intent."""
    parses = {example.text: understanding.parse(example.text) for example in examples}
    counts = Counter()
    for example in examples:
        parse, tokens = parses[example.text], tokenize(example.text)
        read = sorted((*parse.frames, *parse.doubted), key=lambda frame: frame.start)
        found = [frame.intent for frame in read] or [parse.intent_ranking[0].name]
        marked = [frame.intent for frame in example.frames]
        entities = [
            {(entity.entity, touching(tokens, entity.start, entity.end)) for entity in source}
            for source in (example.entities, entities_of(read) if read else parse.entities)
        ]
        counts.update(
            hits=(Counter(found) & Counter(marked)).total(),
            frames=len(found) + len(marked),
            intent_set=set(found) == set(marked),
            whole=found == marked and entities[0] == entities[1],
        )
    scores = score_nlu(parses.get, examples)
    return {
        "frame_f1": 2 * counts["hits"] / counts["frames"],
        "intent_set": counts["intent_set"] / len(examples),
        "entity_exact": scores.entity_f1,
        "whole_sentence": counts["whole"] / len(examples),
        "rejected": scores.rejected,
    }


def score_splitting(understanding, examples):
    """How often single commands are split, and how often two that were joined come out right."""
    right = {}
    for text, pair, joint in joined_pairs(understood(understanding, examples), PAIRS_PER_FOLD):
        is_right = commands_of(understanding.parse(text)) == [example.intent for example in pair]
        right.setdefault(joint, []).append(is_right)
    return {
        "joined_right": mean(hit for hits in right.values() for hit in hits),
        "joined_right_by_bare_and": mean(right[" and "]),
        **score_singles(understanding, examples),
    }


def score_singles(understanding, examples):
    """How often a single command is split, and how often commas change its frames."""
    chooser, split, changed = random.Random(0), [], []
    for example in examples:
        text = example.text
        plain, *others = (
            [(f.intent, f.negated, len(f.entities)) for f in understanding.parse(version).frames]
            for version in (text, text.replace(", ", " "), with_stray_comma(text, chooser))
        )
        split.append(len(plain) > 1)
        changed.append(any(other != plain for other in others))
    return {"wrongly_split": mean(split), "changed_by_commas": mean(changed)}
