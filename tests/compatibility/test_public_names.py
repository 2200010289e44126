"""Users' programs import these names. Add to them freely; removing one needs an upgrade step."""

import ast
import importlib
import inspect
import re

import pytest

from dunnock import Assistant

IMPORTS = {
    "dunnock": """Assistant CancelReminders Confirm Context DunnockError Effect Focus FollowUp
        Output Parse Refused Remind Reply Say SetLoop SetSlot Signal Turn action""",
    "dunnock.checksum": "checksum",
    "dunnock.clock": "clock_is_set",
    "dunnock.dialogue.events": "ActionRun UserSaid",
    "dunnock.errors": "AudioError BundleError DunnockError MissingExtraError ProjectError Source",
    "dunnock.profile": "ProfileError load_profile",
    "dunnock.project.catalog_values": "CatalogError CatalogValue MAX_SPELLING_LENGTH read_sheet",
    "dunnock.project.nodes": "Node",
    "dunnock.project.reader": "check_project read_project read_tests",
    "dunnock.project.report": "Report quoted",
    "dunnock.project.text_files": "read_text",
    "dunnock.project.yaml_loader": "load_yaml",
    "dunnock.records": "Doubt Effect Entity Frame Intent Parse Reply Task Turn",
    "dunnock.sheets": "items key one_line rows singular",
    "dunnock.speech.audio": "Resampler",
    "dunnock.speech.live": "listen",
    "dunnock.speech.loop": "VoiceLoop",
    "dunnock.speech.recognizer": "Transcript open_recognizer parse_recording parse_transcript",
    "dunnock.speech.synthesis": "Sound",
    "dunnock.speech.voice": "SynthesizedVoice",
    "dunnock.spoken": """bare_hours listed named_lengths named_times spoken_length spoken_moment
        spoken_time""",
    "dunnock.state": "StateError",
    "dunnock.yaml_files": "Node checked_yaml",
    "dunnock_training.checkpoint": "Checkpoint",
    "dunnock_training.export": "WorseExportError export",
}
# The attributes, fields and methods of each class.
MEMBERS = {
    "dunnock.Context": """candidates channel doubts ended_task entities entity events focus form
        last_reply local_time metadata now parse paused previous_action reminders says sender
        session_metadata slots span state tasks text""",
    "dunnock.Signal": "PAUSE REJECT RESET_SLOTS RESTART RESUME REWIND UNDO",
    "dunnock.records.Parse": """doubted entities frames intent intent_ranking overridden_by reason
        response_ranking retrieval_intent supported text""",
    "dunnock.records.Intent": "confidence name",
    "dunnock.records.Entity": """additional_info candidates end entity extractor group role start
        value""",
    "dunnock.records.Frame": "act confidence doubts end entities intent negated start",
    "dunnock.records.Turn": "actions effects parse replies slots",
    "dunnock.records.Reply": "attachment buttons custom elements image metadata quick_replies text",
    "dunnock.records.Effect": "data name",
    "dunnock.speech.loop.VoiceLoop": "announce feed moving person_arrived person_left push_to_talk",
}
ASSISTANT = """add_effect_handler announcements apply_events awaits_answer bundle catalogs clock
    close conversation_count domain due_senders end_conversation end_task expected_entities explain
    find_alarm find_call fire_reminders fixed_replies folder follow_updates halt
    has_effect_handler
    has_own_actions interrupt is_rehearsal is_urgent missing_actions moving parse policies reload
    respond seconds_until_reminder set_values state tasks tracker trigger understands"""
PARAMETERS = {
    "dunnock.Assistant.parse": "text spoken",
    "dunnock.Assistant.respond": "sender spoken channel metadata overheard delivers_effects",
    "dunnock.Assistant.trigger": "intent entities sender",
    "dunnock.Assistant.apply_events": "events sender replace",
    "dunnock.Assistant.fire_reminders": "sender until_heard",
    "dunnock.Remind": "intent seconds entities name cancel_on_message keep by_clock",
    "dunnock.speech.recognizer.open_recognizer": "assistant moonshine vosk_model",
    "dunnock.speech.loop.VoiceLoop": """rate on_state on_turn on_reply on_effect delivers_effects
        voice recognizer wake_word sender""",
}
PUBLIC = {f"{module}.{name}" for module, names in IMPORTS.items() for name in names.split()}


def found(path):
    module = max((module for module in IMPORTS if path.startswith(f"{module}.")), key=len)
    value = importlib.import_module(module)
    for name in path.removeprefix(f"{module}.").split("."):
        value = getattr(value, name)
    return value


def imported_by(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("dunnock"):
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names if name.name.startswith("dunnock."))


@pytest.fixture(scope="module")
def manual(checkout):
    pages = [checkout / "README.md", *(checkout / "docs").glob("*.md")]
    return "\n".join(page.read_text("utf-8") for page in pages)


@pytest.mark.parametrize("path", sorted(PUBLIC))
def test_a_name_imports_and_is_in_the_manual(path, manual):
    assert found(path) is not None
    module, _, name = path.rpartition(".")
    assert module in manual and re.search(rf"\b{name}\b", manual)


@pytest.mark.parametrize("path", MEMBERS)
def test_a_class_keeps_its_members(path):
    kind = found(path)
    assert set(MEMBERS[path].split()) <= {*dir(kind), *inspect.get_annotations(kind)}


def test_the_assistant_keeps_its_members():
    assistant = Assistant.load("home")
    assert [name for name in ASSISTANT.split() if not hasattr(assistant, name)] == []


@pytest.mark.parametrize("path", PARAMETERS)
def test_a_function_keeps_its_parameters(path):
    assert set(PARAMETERS[path].split()) <= set(inspect.signature(found(path)).parameters)


def test_the_manuals_examples_import_only_these_names(manual):
    lines = re.findall(r"^(?:>>> )?(from dunnock.* import .*)$", manual, re.MULTILINE)
    shown = set(imported_by("\n".join(lines)))
    assert len(shown) > 10 and shown <= PUBLIC


def test_the_shipped_assistants_import_only_these_names(checkout):
    files = (checkout / "models").rglob("*.py")
    used = {name for file in files for name in imported_by(file.read_text("utf-8"))}
    assert len(used) > 10 and used <= PUBLIC
