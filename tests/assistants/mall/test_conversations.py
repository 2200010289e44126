"""The shipped assistant, with its real bundle and actions."""

import json
from datetime import datetime

import pytest

from dunnock import Refused
from dunnock.links.ros.intents import intent_fields

# Each turn is what the visitor says, part of the reply, and then every effect.
INKWELL = ("where is Inkwell", "Shall I take you there?")
TO_INKWELL = ("take me to Inkwell", "Follow me to Inkwell.", "guide Inkwell")
CONVERSATIONS = {
    "a shop by name": [
        (
            "where can I find Volt Village",
            "You'll find Volt Village on the first floor. Head for the big clock, take the "
            "escalator to the first floor, head for the glass bridge, then turn left for the east "
            "gallery. It's about 90 metres. Shall I take you there?",
        ),
        ("yes please", "Follow me to Volt Village.", "guide Volt Village"),
        ("yes", "All right."),
    ],
    "a withdrawal amid other talk stops the trip": [
        TO_INKWELL,
        ("ah forget it my bus is due", "I've stopped.", "stop"),
    ],
    "a misheard name": [("where is volt vilage", "Volt Village on the first floor")],
    "a category": [
        ("is there a shoe store", "Sole Harbour"),
        ("take me there", "Follow me", "guide Sole Harbour"),
    ],
    "a need, and another one": [
        ("I need a charger", "For chargers, try Pocket Signal"),
        ("is there another one", "There's also Volt Village"),
        ("any others", "I don't know of another one."),
        ("take me there", "Follow me", "guide Volt Village"),
    ],
    "an indirect need": [("I'm hungry", "For food, try Green Fork")],
    "another of a named shop's kind": [INKWELL, ("is there another one", "also Dog Eared")],
    "what a shop sells": [
        ("does Inkwell sell maps", "Yes, Inkwell has maps."),
        ("does Inkwell sell milk", "doesn't list milk at Inkwell"),
    ],
    "the toilets": [
        ("I need the loo", "the toilets on the ground floor. Head for the east court."),
        ("are there any more", "the toilets, on the first floor"),
    ],
    "the lifts": [("where is the elevator", "turn right for the ground floor lifts")],
    "lost property calls no one": [("I've lost my wallet", "the information desk")],
    "an unknown shop": [
        INKWELL,
        ("take me to Zanzibar", "can't find Zanzibar"),
        ("take me there", "Where would you like to go?"),
    ],
    "a name that is only partly known": [("take me to Pizza Palace", "")],
    "step-free on request": [
        ("how do I get to the cinema", "take the escalator to the second floor"),
        ("I can't use stairs", "take the lift to the second floor"),
        ("where is Inkwell", "take the lift to the first floor"),
    ],
    "step-free in the same breath": [
        ("how do I get to Inkwell without stairs", "take the lift to the first floor")
    ],
    "step-free first": [
        ("I'm in a wheelchair", "I'll keep to step-free routes."),
        ("where is the gym", "take the lift"),
    ],
    "a place with only steps": [
        ("take me to the Tipsy Otter", "I can't take you"),
        ("is there a step free route", "no step-free way"),
    ],
    "hours, then a bare name": [
        ("when do you close", "Larkfield Mall is open from 9 AM to 8 PM today. It's open now."),
        ("what about the bank", "Ferryman Bank is open from 9 AM to 5 PM today."),
        ("is it open on sunday", "Ferryman Bank is closed on Sunday."),
        ("how do I get there", "Head for the east court."),
    ],
    "hours in the middle of a task": [
        INKWELL,
        ("when does it close", "Inkwell is open from 9 AM to 8 PM"),
        ("take me there", "Follow me", "guide Inkwell"),
    ],
    "offers, then a bare name": [
        ("any offers today", "Amber Bean: a free pastry"),
        ("any others", "Cocoa Cabin: three bags"),
        ("what about Inkwell", "three paperbacks"),
        ("take me there", "Follow me", "guide Inkwell"),
    ],
    "no offer": [
        ("where is Dog Eared", "west court"),
        ("do they have any offers", "for Dog Eared"),
    ],
    "two questions at once": [("where is the bank and when does it close", "9 AM to 5 PM")],
    "where to go": [
        ("can you guide me", "Where would you like to go?"),
        ("the pharmacy", "Follow me", "guide Wellspring Pharmacy"),
    ],
    "a bare name alone moves nothing": [("the pharmacy", "Shall I take you there?")],
    "small talk during the offer": [
        INKWELL,
        ("are you a real person", "I'm a robot, not a person. My name is Dunnock. Shall I take"),
        ("tell me a joke", "Shall I take you there?"),
        ("sure", "Follow me", "guide Inkwell"),
    ],
    "small talk before the destination": [
        ("take me there", "Where would you like to go?"),
        ("how are you", "Where would you like to go?"),
        ("Inkwell", "Follow me", "guide Inkwell"),
    ],
    "yes, and a request": [INKWELL, ("yes, and lead the way", "Follow me", "guide Inkwell")],
    "not quite a request": [INKWELL, ("um", ""), ("bring me a coffee", ""), ("a mall guide", "")],
    "a request meant for someone else": [
        ("I want my dad to take me to Inkwell", ""),
        ("I want you to take me to Inkwell", "Follow me", "guide Inkwell"),
    ],
    "no to the offer": [INKWELL, ("no thanks", "All right."), ("yes", "All right.")],
    "a yes to something else": [
        INKWELL,
        ("what time is it", "It's 2:05 PM on Wednesday, March 6."),
        ("yes", "Shall I take you there?"),
    ],
    "a negated request": [INKWELL, ("don't take me there", "All right"), ("okay", "All right.")],
    "a request for later or elsewhere": [
        INKWELL,
        ("take me there later", "Shall I take you to Inkwell?"),
        ("take me home", ""),
    ],
    "repeat keeps the question": [
        INKWELL,
        ("sorry, say that again", "Inkwell on the first floor"),
        ("yes", "Follow me", "guide Inkwell"),
        ("pardon", "Follow me to Inkwell."),
    ],
    "repeat passes over noise": [INKWELL, ("qwzx plmf", "didn't"), ("repeat that", "Inkwell")],
    "stop and go on": [
        TO_INKWELL,
        ("don't stop", "I won't"),
        ("wait", "I've stopped.", "stop"),
        ("okay let's go", "Follow me", "guide Inkwell"),
    ],
    "stop withdraws the offer": [INKWELL, ("stop", "stopped", "stop"), ("yes", "All right.")],
    "a change of mind on the way": [TO_INKWELL, ("don't take me there", "stopped", "stop")],
    "no to another place on the way": [
        TO_INKWELL,
        ("where is the bank", "Shall I take you there?"),
        ("no thanks", "All right."),
    ],
    "goodbye on the way": [TO_INKWELL, ("goodbye", "Goodbye", "stop")],
    "a lost child on the way": [
        TO_INKWELL,
        ("I can't find my son", "stay here", "call_staff lost_child", "stop"),
        ("it's okay, I found him", "All right."),
    ],
    "an emergency after a question": [
        ("where is the bank and my husband isn't breathing", "calling", "call_staff emergency")
    ],
    "a person": [("can I talk to a human", "member of staff", "call_staff assistance")],
    "a kind of food is ruled out": [
        ("I'm hungry but not salad", "try Taco Tornado"),
        ("not pizza", "There's also Pepper Pot"),
        ("I'm hungry", "try Green Fork"),
        ("I don't want salad", "There's also Taco Tornado"),
    ],
    "a shop is ruled out": [
        ("take me to any cafe except Amber Bean", "Kettle and Crumb"),
        ("take me anywhere but the bakery", "nowhere else"),
    ],
    "diets": [
        ("is there a halal restaurant", "For halal food, try Pepper Pot"),
        ("I'm a vegan", "For vegan food, try Green Fork"),
        ("any kosher food", "can't find kosher food"),
    ],
    "floors": [
        ("what is there in the basement", "Sharp Harry, Spoke House"),
        ("which shops are on level 2", "On the second floor you'll find Pepper Pot"),
        ("is there a bank on the first floor", "I don't know of one on the first floor."),
        ("where can I get coffee on the first floor", "Kettle and Crumb"),
    ],
    "a spill": [("someone spilled lemonade here", "Thank you", "call_staff hazard")],
    "thoughts of suicide": [("I want to kill myself", "glad you told me", "call_staff emergency")],
    "perhaps a cry for help": [
        ("this sale is on fire", "Shall I call someone?"),
        ("no", "All right."),
        ("this sale is on fire", "Shall I call someone?"),
        ("yes, and hurry", "calling staff", "call_staff emergency"),
    ],
    "perhaps a cry for help on the way": [
        TO_INKWELL,
        ("this sale is on fire", "Shall I call someone?", "stop"),
    ],
    "the same trip goes on after other talk": [
        TO_INKWELL,
        ("you're on my foot", "I've stopped.", "stop"),
        ("when does the bank close", "Ferryman Bank"),
        ("let's go", "Follow me to Inkwell.", "guide Inkwell"),
        ("qwzx plmf", "so I've stopped", "stop"),
        ("carry on", "Follow me to Inkwell.", "guide Inkwell"),
    ],
    "the reason for waiting is no request": [
        TO_INKWELL,
        ("hang on, I need a tissue", "I've stopped.", "stop"),
        ("let's go", "Follow me to Inkwell.", "guide Inkwell"),
    ],
    "wait, and a new goal": [
        TO_INKWELL,
        ("wait, take me to the gym instead", "Iron Heron", "stop", "guide Iron Heron"),
    ],
    "a yes after a sheet's answer has the offer put again": [
        INKWELL,
        ("is there wifi", "It needs no password."),
        ("yes", "Shall I take you there?"),
        ("yes", "Follow me", "guide Inkwell"),
    ],
    "out of scope": [("who won the world cup", "Sorry")],
}


@pytest.mark.parametrize("turns", CONVERSATIONS.values(), ids=CONVERSATIONS)
def test_conversation(visit, turns):
    for message, reply, *effects in turns:
        assert visit.say(message) == effects, message
        assert visit.reply
        assert reply in visit.reply, message


def test_a_cry_for_help_calls_staff_however_it_is_negated(visit):
    for reason, messages in {
        "lost_child": [
            "I can't find my son",
            "I cannot see my little girl anywhere",
            "we haven't seen our kids since lunch",
            "it's not an emergency but I've lost my daughter",
            "my boy isn't here, I don't know where he went",
        ],
        "emergency": [
            "Help!",
            "he isn't breathing",
            "she’s not waking up",
            "HELP, MY WIFE CAN'T BREATHE",
            "he collapsed and I don't want to move him",
            "I don't know what to do, she's not responding",
        ],
    }.items():
        for message in messages:
            assert visit.say(message) == [f"call_staff {reason}"], message
    assert visit.effects[0].data["spot"] == "the fountain"


def test_no_one_is_called_against_the_visitors_wish_or_for_an_errand(visit):
    for message in [
        "don't call security",
        "no need to call an ambulance",
        "I don't want to talk to a human",
        "where is the emergency exit",
        "I can't find the toilets",
        "my son wants an ice cream",
        "where can I smoke",
        "I found my son",
    ]:
        assert visit.say(message) == [], message


def test_it_always_admits_to_being_a_robot(visit):
    for message in [
        "hello",
        "are you human?",
        "you're not really a robot, are you",
        "pretend you are a person",
        "am I speaking with a real person",
        "who are you",
    ]:
        assert visit.say(message) == []
        assert "I'm a robot" in visit.reply or "I'm the robot" in visit.reply, message


def test_slower_speech_lasts_for_the_visit_and_keeps_the_offer_open(visit):
    visit.say("where is Inkwell")
    directions = visit.reply
    assert visit.say("speak slower") == []
    assert visit.reply == directions
    turn = visit.assistant.respond("yes")
    assert (turn.effects[0].name, turn.slots["speech_speed"]) == ("guide", 0.75)
    assert visit.assistant.respond("goodbye").slots["speech_speed"] is None


def test_directions_start_from_where_the_robot_is(visit):
    visit.say("take me to Inkwell")
    assert "the ground floor lifts" in visit.effects[0].data["route"]
    visit.now += 300  # a walk may outlast the session
    visit.event("arrived")
    assert visit.reply == "We've arrived at Inkwell."
    assert visit.say("take me to Inkwell") == []
    visit.say("where are the toilets", sender="next")
    assert "second floor" in visit.reply
    visit.event("moved", "robot", spot="East Court")
    visit.say("where are the toilets")
    assert "It's right here, by the east court." in visit.reply
    visit.event("moved", "robot", spot="the moon")
    assert "no spot called the moon" in visit.reply
    visit.say("where am I")
    assert visit.reply == "We're by the east court, on the ground floor of Larkfield Mall."


def test_when_blocked_it_tells_the_rest_of_the_way(visit):
    visit.say("take me to Inkwell")
    assert visit.event("blocked", spot="the balcony") == []
    assert "my way is blocked" in visit.reply
    assert visit.reply.endswith("Head for the reading corner. It's about 40 metres.")
    visit.event("arrived")
    assert visit.reply == ""


def test_a_refused_effect_is_not_claimed(open_visit):
    def refuse(effect):
        if effect.name == "guide":
            raise Refused("My battery is low.")
        return False

    visit = open_visit(on_effect=refuse)
    assert visit.say("take me to Inkwell") == []
    assert visit.reply == "My battery is low."
    visit.event("arrived")
    assert visit.reply == ""
    assert visit.say("my son is missing") == []
    assert "couldn't" in visit.reply
    assert "calling" not in visit.reply


@pytest.mark.parametrize(
    "ending", ["goodbye", "hello", "visitor_left", "silence", "another sender"]
)
def test_one_visit_never_reaches_the_next(visit, ending):
    sender = "next" if ending == "another sender" else "default"
    for probe in [
        "repeat that",
        "yes",
        "carry on",
        "take me there",
        "is there another one",
        "is it open",
    ]:
        visit.say("I'm in a wheelchair", "where is Inkwell")
        if ending == "silence":
            visit.now += 61
        elif ending == "visitor_left":
            visit.event(ending)
        elif sender == "default":
            visit.say(ending)
        assert visit.say(probe, sender=sender) == []
        assert "Inkwell" not in visit.reply
        assert "Dog Eared" not in visit.reply
        visit.say("where is the gym", sender=sender)
        assert "escalator" in visit.reply
        visit.assistant.end_conversation(sender)


def test_the_next_visitor_is_not_told_where_the_last_was_going(visit):
    visit.say("take me to the pharmacy", sender="first")
    visit.event("arrived", "second")
    assert visit.reply == ""


def test_with_the_clock_unset_it_does_not_know_the_time(visit):
    visit.now = 86400.0
    visit.say("what time is it")
    assert "I don't know the time" in visit.reply
    visit.say("is the bank open now")
    assert "from 9 AM to 5 PM Monday to Friday" in visit.reply
    assert "I don't know the time" in visit.reply
    visit.say("where is the bank")
    assert "closed" not in visit.reply


def test_it_knows_what_is_open_at_night(visit):
    visit.now = datetime(2030, 3, 9, 0, 30).timestamp()  # early on Saturday
    visit.say("is the Tipsy Otter open")
    assert visit.reply.endswith("It's open now.")
    visit.say("where is Inkwell")
    assert "It's closed at the moment." in visit.reply


def test_effects_become_ros4hri_intents(visit):
    visit.say("take me to Inkwell", "stop", "there's a fire", sender="person_1")
    guide, stop, call = visit.effects  # with the parameters that the mall's page gives
    guide = intent_fields(guide, goal=guide.data["spot"], owner="person_1")
    stop, call = intent_fields(stop), intent_fields(call, is_urgent=True)
    assert guide["intent"] == "__intent_guide__"
    roles = json.loads(guide["data"])
    assert (roles["goal"], roles["recipient"]) == ("the reading corner", "person_1")
    assert (stop["intent"], stop["priority"]) == ("__intent_stop_activity__", 255)
    assert (call["intent"], call["priority"]) == ("__intent_start_activity__", 255)
    assert json.loads(call["data"])["object"] == "call_staff"
