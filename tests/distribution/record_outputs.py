"""Prints what a bundle makes of a project's tests, on whichever interpreter is installed."""

import json
import sys

from dunnock import Assistant
from dunnock.bundle.graph import Graph, interpreter_class
from dunnock.evaluation.stories import score_stories
from dunnock.project.reader import read_tests

bundle, tests = sys.argv[1:]
graphs_run = set()
call = Graph.__call__


def noting_call(graph, *inputs):
    graphs_run.add(graph._name.partition(" in ")[0])
    return call(graph, *inputs)


Graph.__call__ = noting_call
assistant = Assistant.load(bundle, clock=lambda: 1_800_000_000.0)  # "now" must not differ
labelled = read_tests([tests], assistant.domain)
parses = [assistant.parse(example.text) for example in labelled.examples]
stories = score_stories(assistant, labelled.stories)
parts = assistant.bundle.manifest.checksums
report = {
    "interpreter": interpreter_class().__module__,
    "graphs": sorted(name for name in parts if name.endswith(".tflite")),
    "graphs_run": sorted(graphs_run),
    "stories": [stories.passed, stories.total],
    # The decision, and not the best guess: a rejected sentence's faint guesses may tie.
    "meanings": [
        [parse.intent.name, parse.reason, [(found.entity, found.value) for found in parse.entities]]
        for parse in parses
    ],
    "confidences": [parse.intent_ranking[0].confidence for parse in parses],
}
print(json.dumps(report))
