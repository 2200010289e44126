"""Seeded fuzzing. Each test runs briefly by default, and at length in the slow suite."""

import random

import pytest


@pytest.fixture(params=[1, pytest.param(20, marks=pytest.mark.slow)], ids=["quick", "long"])
def effort(request):
    """What to multiply a test's number of inputs by."""
    return request.param


@pytest.fixture
def chance(effort):
    return random.Random(effort)


@pytest.fixture
def scramble(chance):
    """Gives a list with a few items dropped, repeated, swapped or replaced by `extras`."""

    def scrambled(items, extras):
        items = list(items)
        for _ in range(chance.randint(1, 4)):
            start = chance.randrange(len(items) + 1)
            stop = start + chance.choice((0, 0, 1, 1, 3))
            other = chance.randrange(len(items) + 1)
            items[start:stop] = chance.choice(
                ([], [chance.choice(extras)], [chance.choice(extras)], items[other : other + 3])
            )
        return items

    return scrambled
