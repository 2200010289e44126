"""Seeded random Rasa projects that mix rules, stories, forms and slot mappings."""

from pathlib import Path
from random import Random
from typing import Any

import yaml

ENTITIES = {
    "place": ["hall", "kitchen", "bad"],
    "count": [0, 2, 7, "3", "many"],
    "size": ["small", "Large", "huge"],
    "flag": [True, False, "true", "maybe"],
    "item": ["tea", "bad", ["tea", "milk"]],
}
SLOTS = {  # name: type, entity, a value for stories and conditions
    "origin": ("text", "place", "hall"),
    "goal": ("text", "place", "kitchen"),
    "amount": ("float", "count", 2),
    "cup": ("categorical", "size", "small"),
    "sure": ("bool", "flag", True),
    "items": ("list", "item", ["tea"]),
    "note": ("any", "item", "tea"),
}
FORMS = ("trip_form", "order_form", "survey_form")
CHAT = [f"chat_{letter}" for letter in "abcde"]
STORY = [f"tell_{letter}" for letter in "abcd"]
ANSWERS = ["inform", "affirm", "deny", "stop", "pause"]
INTENTS = [*CHAT, *STORY, *ANSWERS, *(f"start_{form}" for form in FORMS)]
CUSTOM_ACTIONS = ["action_clear", "action_follow", "action_picky", "action_forget", "action_mark"]
Json = dict[str, Any]


def write_project(folder: Path, seed: int) -> None:
    """Write the project that a seed stands for. Some contradict themselves."""
    random = Random(seed)
    domain = _domain(random)
    rules, stories = _rules(random, domain), _stories(random)
    said = {
        step["action"]
        for script in rules + stories
        for step in script["steps"]
        if step.get("action", "").startswith("utter_")
    }
    for name in sorted(
        {*said, "utter_default", "utter_followed", *map("utter_ask_{}".format, SLOTS)}
    ):
        domain["responses"][name] = [{"text": name}]
    memoization = {"name": random.choice(["", "Augmented"]) + "MemoizationPolicy"}
    memoization["max_history"] = random.choice([None, 2, 3, 5])
    files = {
        "config.yml": {"language": "en", "policies": [{"name": "RulePolicy"}, memoization]},
        "domain.yml": {"version": "3.1", **domain},
        "data/dialogue.yml": {"version": "3.1", "rules": rules, "stories": stories},
    }
    (folder / "data").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(yaml.dump(content, Dumper=_Plain, sort_keys=False))


class _Plain(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _domain(random: Random) -> Json:
    forms: Json = {
        form: {"required_slots": random.sample(list(SLOTS), random.randint(1, 3))} for form in FORMS
    }
    for form in forms.values():
        if random.random() < 0.5:
            form["ignored_intents"] = random.sample(CHAT + ANSWERS[1:], 2)
    slots = {}
    for name, (kind, entity, example) in SLOTS.items():
        slot: Json = {
            "type": kind,
            "influence_conversation": kind != "any" and random.random() < 0.5,
        }
        slot |= {"float": {"max_value": 5}, "categorical": {"values": ["small", "large"]}}.get(
            kind, {}
        )
        if random.random() < 0.1:
            slot["initial_value"] = example
        asking = [form for form in FORMS if name in forms[form]["required_slots"]]
        slot["mappings"] = [
            _mapping(random, kind, name, entity, example, asking)
            for kind in ["from_entity", *random.choices(_OTHER_MAPPINGS, k=random.randint(0, 2))]
        ]
        random.shuffle(slot["mappings"])
        slots[name] = slot
    validators = [f"validate_{form}" for form in FORMS if random.random() < 0.5]
    checker = ["action_validate_slot_mappings"] if random.random() < 0.2 else []
    return {
        "intents": [
            {name: {"use_entities": random.sample(list(ENTITIES), 2)}}
            if random.random() < 0.3
            else name
            for name in INTENTS
        ],
        "entities": list(ENTITIES),
        "slots": slots,
        "forms": forms,
        "responses": {},
        "actions": CUSTOM_ACTIONS + validators + checker,
        "session_config": {
            "session_expiration_time": 60,
            "carry_over_slots_to_new_session": random.random() < 0.6,
        },
    }


_OTHER_MAPPINGS = ["from_text", "from_intent", "from_intent", "from_trigger_intent", "custom"]


def _mapping(
    random: Random, kind: str, slot: str, entity: str, example: Any, asking: list[str]
) -> Json:
    mapping: Json = {"type": kind}
    if kind == "from_entity":
        mapping["entity"] = entity
    elif kind == "custom":
        mapping["action"] = "action_mark"
    elif kind != "from_text":
        mapping["value"] = example[0] if isinstance(example, list) else example
        triggers = [f"start_{form}" for form in FORMS]
        mapping["intent"] = random.choice(ANSWERS if kind == "from_intent" else triggers)
    if "intent" not in mapping and random.random() < 0.4:
        mapping[random.choice(["intent", "not_intent"])] = ["inform", *random.sample(INTENTS, 2)][
            random.randint(0, 1) :
        ]
    if kind == "from_text" or random.random() < 0.35:
        condition: Json = {"active_loop": random.choice(asking or [None])}
        if condition["active_loop"] and random.random() < 0.7:
            condition["requested_slot"] = slot
        mapping["conditions"] = [condition]
    return mapping


def _acts(*names: str) -> list[Json]:
    return [{"action": name} for name in names]


def _slot_condition(random: Random, domain: Json) -> Json:
    seen = [name for name, slot in domain["slots"].items() if slot["influence_conversation"]]
    name = random.choice(seen or list(SLOTS))
    return {"slot_was_set": [{name: random.choice([SLOTS[name][2], SLOTS[name][2], None])}]}


def _user(random: Random, intent: str, chance_of_entity: float) -> Json:
    if random.random() >= chance_of_entity:
        return {"intent": intent}
    _, entity, value = random.choice([SLOTS[name] for name in ("origin", "amount", "cup", "sure")])
    return {"intent": intent, "entities": [{entity: value}]}


def _rules(random: Random, domain: Json) -> list[Json]:
    rules: list[Json] = []

    def add(steps: list[Json], *conditions: Json, **options: Any) -> None:
        rule = {"rule": f"rule {len(rules)}", "steps": steps, **options}
        rules.append(rule | {"condition": list(conditions)} if conditions else rule)

    for intent in CHAT[:-1]:
        extra = random.choices(CUSTOM_ACTIONS, k=random.randint(0, 1))
        add([{"intent": intent}, *_acts(f"utter_{intent}", *extra)])
        special = [{"intent": intent}, *_acts(f"utter_{intent}_specially")]
        match random.randrange(5):
            case 0:
                add(special, conversation_start=True)
            case 1:
                add(special, {"active_loop": random.choice([*FORMS, None])})
            case 2:
                add([_user(random, intent, 1), special[1]])
            case 3:
                add(special, _slot_condition(random, domain))
    add([{"intent": CHAT[-1]}, *_acts("utter_first_half")], wait_for_user_input=False)
    add(_acts("utter_first_half", "utter_second_half"))
    if random.random() < 0.5:
        add([{"intent": "nlu_fallback"}, *_acts("utter_pardon")])
    for form in FORMS:
        add([{"intent": f"start_{form}"}, *_acts(form), {"active_loop": form}])
        ending = [*_acts(form), {"active_loop": None}, {"slot_was_set": [{"requested_slot": None}]}]
        tidy = random.choices(["action_clear"], k=random.randint(0, 1))
        add([*ending, *_acts(f"utter_done_{form}", *tidy)], {"active_loop": form})
        if random.random() < 0.5:
            leave = [*_acts("action_deactivate_loop"), {"active_loop": None}, *_acts("utter_left")]
            add([{"intent": "stop"}, *leave], {"active_loop": form})
        if random.random() < 0.3:
            back = [*_acts("utter_paused", form), {"active_loop": form}]
            add([{"intent": "pause"}, *back], {"active_loop": form})
    return rules


def _stories(random: Random) -> list[Json]:
    def turns(count: int, tag: str) -> list[Json]:
        steps: list[Json] = []
        for turn in range(count):
            intents = random.sample(STORY + ANSWERS[:3], 2)
            either = {"or": [{"intent": intent} for intent in intents]}
            steps.append(either if random.random() < 0.2 else _user(random, intents[0], 0.25))
            steps += _acts(*(f"utter_{tag}_{turn}_{part}" for part in range(random.randint(1, 2))))
            if random.random() < 0.1:
                steps += [{"intent": CHAT[-1]}, *_acts("utter_first_half", "utter_second_half")]
        return steps

    scripts = [[{"intent": i}, *_acts(f"utter_{i}"), *turns(3, i)] for i in STORY]
    scripts[0].append({"checkpoint": "fork"})
    scripts += [[{"checkpoint": "fork"}, *turns(2, tag)] for tag in ("left", "right")]
    for form in random.sample(FORMS, 2):
        opening = [{"intent": f"start_{form}"}, *_acts(form), {"active_loop": form}]
        doubt = [{"intent": "tell_a"}, *_acts("utter_go_on")]
        finish = [{"active_loop": None}, *_acts(f"utter_done_{form}")]
        scripts.append(
            [*opening, *doubt, {"intent": "affirm"}, *_acts(form), {"active_loop": form}]
        )
        scripts.append(
            [*opening, *doubt, {"intent": "deny"}, *_acts("action_deactivate_loop"), finish[0]]
        )
    return [{"story": f"story {i}", "steps": steps} for i, steps in enumerate(scripts)]
