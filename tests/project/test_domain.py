import pytest

from dunnock.bundle.codec import from_json, to_json
from dunnock.project.reader import check_project
from dunnock.schema.domain import Domain, Form, MappingCondition, Slot, SlotMapping, Variation

DOMAIN = """
intents:
- greet
- go: {use_entities: [room]}
- stop: {use_entities: []}
- wait: {ignore_entities: [room]}
entities:
- room: {roles: [to], groups: [1]}
- size
- name: {influence_conversation: false}
slots:
  goal:
    type: text
    keep: true
    mappings:
    - {type: from_entity, entity: room, role: to, group: 1, not_intent: stop}
    - type: from_text
      conditions: [{active_loop: trip, requested_slot: goal}, {active_loop: null}]
  power:
    type: categorical
    values: [on, off, 3]
    initial_value: off
    mappings: [{type: from_intent, intent: [go, wait], value: on}]
  level: {type: float, max_value: 10, mappings: [{type: custom, action: action_level}]}
  sure: {type: bool, mappings: [{type: from_trigger_intent, intent: go, value: false}]}
  items: {type: rasa.shared.core.slots.ListSlot, influence_conversation: false, mappings: []}
  extra: {type: any, mappings: []}
forms:
  trip: {required_slots: [goal], ignored_intents: greet}
responses:
  utter_ask_goal:
  - text: Where to, from {goal}?
    channel: screen
    condition: [{type: slot, name: sure, value: true}]
    buttons: [{title: Hall, payload: '/go{{"room": "hall"}}'}]
  - custom: {led: 3}
actions:
- trip
- action_level: {send_domain: true}
session_config: {session_expiration_time: 0.5, carry_over_slots_to_new_session: false}
config: {store_entities_as_slots: false}
"""


def test_a_whole_domain(read):
    project = read(domain=DOMAIN)
    domain = project.domain
    assert project.problems == ()
    assert domain.intents == {
        "greet": ("room", "size"),
        "go": ("room",),
        "stop": (),
        "wait": ("size",),
    }
    in_form = (MappingCondition("trip", "goal"), MappingCondition())
    mappings = (
        SlotMapping("from_entity", "room", "to", "1", not_intents=("stop",)),
        SlotMapping("from_text", conditions=in_form),
    )
    assert domain.slots["goal"] == Slot("text", True, mappings, keep=True)
    power = domain.slots["power"]
    assert (power.values, power.initial_value) == (("on", "off", 3), "off")
    assert power.mappings == (SlotMapping("from_intent", intents=("go", "wait"), value="on"),)
    assert domain.slots["level"].max_value == 10
    assert domain.slots["sure"].mappings[0].value is False
    assert domain.slots["items"] == Slot("list", False)
    assert domain.slots["extra"] == Slot("any", False)
    assert domain.forms == {"trip": Form(("goal",), ("greet",))}
    spoken, payload = domain.responses["utter_ask_goal"]
    assert (spoken.channel, spoken.conditions) == ("screen", (("sure", True),))
    assert spoken.buttons == ({"title": "Hall", "payload": '/go{{"room": "hall"}}'},)
    assert payload == Variation(custom={"led": 3})
    assert domain.actions == ("action_level",)
    assert (domain.session_minutes, domain.carry_over_slots) == (0.5, False)
    assert not domain.store_entities_as_slots
    assert from_json(Domain, to_json(domain)) == domain


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        (
            "entity: room,",
            "entity: rom,",
            "15: warning: The entity 'rom' is not in the domain. Did",
        ),
        ("from {goal}", "from {gaol}", "31: warning: The placeholder '{gaol}' is not a slot. Did"),
        (
            "slots: [goal]",
            "slots: [goals]",
            "28: error: The slot 'goals' is not in the domain. Did",
        ),
        ("utter_ask_goal", "utter_goal", "28: warning: The form 'trip' has no question"),
        ("type: float", "type: flaot", "23: error: There is no slot type 'flaot'. Did you mean"),
        ("type: float", "type: my.Level", "23: warning: The slot class 'my.Level' is ignored"),
        ("max_value: 10", "min_value: 10", "23: error: The slot 'level' goes from 10 to 1"),
        ("keep: true", "keep: yes", "13: error: 'keep' should be true or false"),
        ("keep: true", "kepp: true", "13: error: The key 'kepp' does not belong"),
        (", value: on", "", "22: error: This from_intent mapping has no `value`"),
        ("type: any,", "type: any, influence_conversation: true,", "26: error: A slot of type"),
        ("- size", "- size: [big]", "8: warning: What follows 'size' is ignored"),
        ("- custom: {led: 3}", "- text: #1", "35: error: This variation is empty"),
    ],
)
def test_one_mistake_gives_one_problem(check, right, wrong, expected):
    (found,) = check(domain=DOMAIN.replace(right, wrong)).splitlines()
    assert found.startswith(f"domain.yml:{expected}")


def test_from_text_without_conditions_names_the_missing_one(check):
    found = check(domain=DOMAIN.replace("      conditions:", "      #"))
    assert "domain.yml:16: warning: Every message overwrites the slot 'goal'" in found
    assert "`requested_slot: goal`" in found


def test_split_domains_merge(read):
    project = read(
        {
            "domain/a.yml": "intents: [greet]\nresponses: {utter_hi: [{text: A}]}",
            "domain/deep/b.yaml": """
                intents: [{greet: {use_entities: []}}]
                entities: [room]
                responses: {utter_hi: [{text: B}], utter_bye: [{text: Bye}]}
                """,
        }
    )
    assert project.domain.intents == {"greet": ()}
    assert project.domain.responses == {
        "utter_hi": (Variation("A"),),
        "utter_bye": (Variation("Bye"),),
    }
    (problem,) = project.problems
    assert "b.yaml:3: warning: The response 'utter_hi' is defined differently at" in str(problem)


@pytest.mark.parametrize(
    "files",
    [
        {"domain.yml": "slots: {room: {type: text}}"},
        {"domain.yml": "slots: {room: {type: text, auto_fill: false, mappings: []}}"},
        {"domain.yml": "forms: {trip: {required_slots: {room: [{type: from_text}]}}}"},
        {"domain.yml": "forms: {trip: {room: [{type: from_text}]}}"},
        {"domain.yml": "forms: [trip]"},
        {"config.yml": "policies: [{name: FormPolicy}]"},
        {"config.yml": "pipeline: supervised_embeddings"},
        {"data/nlu.yml": None, "data/nlu.md": "## intent:greet\n- hello\n"},
    ],
)
def test_rasa_2_is_refused_with_the_step_that_migrates_it(check, files):
    (error,) = [line for line in check(files).splitlines() if ": error: " in line]
    assert "rasa data migrate" in error


def test_an_old_version_number_alone_is_a_warning(read):
    (problem,) = read(domain='version: "2.0"\nintents: [greet]').problems
    assert "read as Rasa 3" in problem.message


def test_a_placeholder_that_an_action_passes_is_in_order(check):
    domain = """
        intents: [greet]
        responses:
          utter_time: [{text: "It is {hour}, {nmae}."}]
          utter_other: [{text: "It is {hour}."}]
        """
    first, second = check({"actions/a.py": 'say("utter_time", hour=3)'}, domain=domain).splitlines()
    assert first.startswith("domain.yml:3: warning: The placeholder '{nmae}'")
    assert second.startswith("domain.yml:4: warning: The placeholder '{hour}'")


@pytest.mark.parametrize(
    ("domain", "cause"),
    [
        ("effects:\n- drive: {confrim: true}", "Did you mean"),
        ("effects:\n- drive: {done: arived}\nintents: [arrived]", "arived"),
        ("effects:\n- drive: {confirm: yes}", "true or false"),
        ("intents:\n- go: {confirm: true, urgent: true}", "cannot both"),
        ("intents:\n- go: {handles: [negated]}", "cannot handle"),
    ],
)
def test_a_wrong_mark_is_an_error_with_its_line(tmp_path, domain, cause):
    (tmp_path / "domain.yml").write_text(domain)
    errors = [str(problem) for problem in check_project(tmp_path) if problem.is_error]
    assert any("domain.yml:2" in error and cause in error for error in errors), errors
