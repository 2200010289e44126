"""Prints what each assistant makes of its sentences, on whichever machine runs this."""

import json
import sys

from dunnock import Assistant
from dunnock.errors import BundleError
from dunnock.evaluation.references import check_references

answers = {}
for name, sentences in json.load(sys.stdin).items():
    try:
        assistant = Assistant.load(name, clock=lambda: 1_800_000_000.0)  # "now" must not differ
    except BundleError as error:
        answers[name] = {"refused": str(error)}
        continue
    parses = [assistant.parse(sentence) for sentence in sentences]
    references = check_references(assistant.bundle)
    answers[name] = {
        "intents": [parse.intent.name for parse in parses],
        "entities": [[(each.entity, each.value) for each in parse.entities] for parse in parses],
        "references": [references.passed, references.total, references.is_ok],
    }
print(json.dumps(answers))
