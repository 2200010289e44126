"""Keeps a yes from causing an effect unless the story's question is still open.

Stories seldom show a yes that answers nothing, so TED learns that any yes unlocks the door.
Memoization sees past rules, so it takes a yes that comes after a "stop", or an hour late.
"""

from dunnock.dialogue.agenda import is_stop, isolated
from dunnock.dialogue.events import UserSaid
from dunnock.dialogue.exchange import Exchange
from dunnock.dialogue.policies import MEMOIZATION
from dunnock.dialogue.questions import ANSWER_SECONDS
from dunnock.language.answers import is_consent, is_no
from dunnock.project.config import LEARNED_POLICIES


def check_consent(exchange: Exchange, message: UserSaid) -> None:
    """Hold back the effects of a stray yes. A yes, a no or a stop closes the open questions."""
    tracker, policies = exchange.tracker, exchange.skills.policies
    if not policies.prompts or message.external:
        return
    parse = isolated(message)
    known = policies.prompts.get(parse.intent.name)
    if known is None or not is_consent(parse):
        if is_no(parse) or is_stop(message):
            tracker.prompts.clear()
        return
    recent = {
        name for name, time in tracker.prompts.items() if tracker.time - time <= ANSWER_SECONDS
    }
    tracker.prompts.clear()
    if tracker.form or tracker.follow_up:
        return
    run = policies.predict(tracker).run
    if run.name in recent and exchange.conversation.only_asked:
        return  # it was not content with the last yes, did nothing and asked again
    if run.policy in (MEMOIZATION, *LEARNED_POLICIES) and {"", *recent}.isdisjoint(
        known.get(run.name, ())
    ):
        exchange.may_cause_effects = exchange.may_call_server = False


def close_earlier_questions(exchange: Exchange) -> None:
    """A yes is for the question just put. One that is merely said again stays open."""
    conversation, tracker = exchange.conversation, exchange.tracker
    earlier, conversation.last_question = conversation.last_question, exchange.replies[-1].text
    is_repeat = earlier and conversation.last_question.endswith(earlier)
    if len(tracker.prompts) > 1 and not is_repeat:
        tracker.prompts = dict([tracker.prompts.popitem()])
