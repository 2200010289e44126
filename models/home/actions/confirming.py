"""Effects that wait for a spoken yes. TED chooses these actions, but never has the last word."""

import re

from dunnock import Context, Effect, FollowUp, Output, Say, SetSlot, action

from .changes import announce
from .listening import ANSWER_SECONDS, last_said

# The classifier calls many things a yes. A door opens only for these words and no others.
_PLAIN_YES = re.compile(
    r"(\W*\b(yes|yeah|yep|yup|sure|ok|okay|affirm|confirm|correct|absolutely|definitely|certainly"
    r"|of course|go (ahead|on|for it)|(i )?do( it)?|(unlock|open) it|that.?s (right|correct)"
    r"|i.?m sure|i am sure|please|thanks|thank you|um|uh|oh)\b)+\W*"
)
_MAX_YES_LENGTH = 60


def ask_first(what: str, effects: list[Effect]) -> list[Output]:
    """Hold the effects back, and ask whether to do `what`."""
    question = f"Do you want me to {what}?"
    held = [[effect.name, effect.data] for effect in effects]
    return [SetSlot("question", question), SetSlot("held_effects", held), question]


def drop_question() -> list[Output]:
    return [SetSlot("question", None), SetSlot("held_effects", None)]


@action
def action_confirmed(context: Context) -> list[Output]:
    """A yes counts only if the question is the very last thing that the robot said."""
    question, answer = context.slots["question"], context.parse.text.lower()
    if last_said(context, ANSWER_SECONDS, ignoring=())[1] != question:
        return [*drop_question(), Say("utter_not_confirmed")]
    is_plain = len(answer) <= _MAX_YES_LENGTH and _PLAIN_YES.fullmatch(answer)
    if context.parse.intent.name != "affirm" or not is_plain:
        return [Say("utter_need_yes_or_no"), question]
    effects = [Effect(name, data) for name, data in context.slots["held_effects"]]
    return [*effects, *drop_question(), *(list(announce(effects)) or [Say("utter_okay")])]


@action
def action_ask_again(context: Context) -> list[Output]:
    """Go back to the question after small talk, unless it has lapsed."""
    if context.parse.intent.name == "same_again":  # a lapsed question can mislead TED
        return [*drop_question(), FollowUp("action_same_again")]
    question = context.slots["question"]
    return [question] if last_said(context, ANSWER_SECONDS)[1] == question else drop_question()


@action
def action_drop_question(context: Context) -> list[Output]:
    return [*drop_question(), Say("utter_okay")]
