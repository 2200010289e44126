"""Sentences for timing. None is a training example and none repeats, so no cache can answer."""

import random
from collections import defaultdict
from typing import Any

from dunnock.errors import DunnockError
from dunnock.schema.project import Project
from dunnock.schema.stories import OrStep, Rule, Story, UserStep

PADDINGS = (
    *(f"{opener} {{}}" for opener in ("um", "uh", "er", "hmm", "oh", "ah", "well", "so", "and")),
    *(f"{{}} {closer}" for closer in ("um", "please", "then", "now", "actually", "today")),
)
MISSPELT_SHARE = 0.3
"""Misspellings bring in words that neither product has met, as real use does."""
WARM_UP = 20


def unseen_messages(project: Project, count: int) -> dict[str, Any]:
    """Sentences to parse, and conversations that each follow one of the stories or rules.

    The conversations are short, which favours Rasa: its turns slow down as a history grows.
    """
    chance = random.Random(0)
    examples = defaultdict(list)
    for example in project.nlu.examples:
        examples[example.intent.partition("/")[0]].append(example.text)
    seen = {example.text.lower() for example in project.nlu.examples}

    def sentence(intent: str) -> str:
        while True:
            text = chance.choice(examples[intent])
            if chance.random() < MISSPELT_SHARE:
                place = chance.randrange(len(text))
                text = text[:place] + chance.choice("aeiounrst") + text[place:]
            text = chance.choice(PADDINGS).format(text)
            if text.lower() not in seen:
                seen.add(text.lower())
                return text

    stories: list[Story | Rule] = [*project.stories, *project.rules]
    scripts = [
        script
        for story in stories
        if (script := [intent for intent in _user_intents(story) if intent in examples])
    ]
    if not scripts:
        raise DunnockError("The project needs a story or rule whose intent has examples.")
    conversations: list[list[str]] = []
    while sum(map(len, conversations)) < count:
        conversations.append([sentence(intent) for intent in chance.choice(scripts)])
    intents = sorted(examples)
    return {
        "first": sentence(scripts[0][0]),
        "warm_up": [sentence(chance.choice(intents)) for _ in range(WARM_UP)],
        "sentences": [sentence(chance.choice(intents)) for _ in range(count)],
        "conversations": conversations,
    }


def _user_intents(story: Story | Rule) -> list[str]:
    steps = (step.options[0] if isinstance(step, OrStep) else step for step in story.steps)
    return [step.intent for step in steps if isinstance(step, UserStep) and step.intent]
