"""Sentences made from test sentences: two joined into one, and one with a stray comma."""

import random

JOINTS = (" and ", " and then ", " and also ", " also ", " after that ", ", after that ", ", and ")


def understood(understanding, examples):
    """The examples that are read alone as one command, with the right intent and not negated."""
    return [e for e in examples if commands_of(understanding.parse(e.text)) == [e.intent]]


def commands_of(parse):
    """The intents to carry out, in order, with None for a negated one."""
    return [None if f.negated else f.retrieval_intent or f.intent for f in parse.frames]


def joined_pairs(examples, count, joints=JOINTS, seed=0):
    """Random pairs, each as its text, its two examples and its joint. Joints take turns."""
    chooser = random.Random(seed)
    for number in range(count):
        first, second = chooser.sample(examples, 2)
        joint = joints[number % len(joints)]
        yield first.text.rstrip(".?!, ") + joint + second.text, (first, second), joint


def with_stray_comma(text, chooser):
    """The text with a comma after a random word."""
    words = text.split(" ")
    place = chooser.randrange(max(1, len(words) - 1))
    return " ".join([*words[:place], words[place] + ",", *words[place + 1 :]])
