"""The sheet of answers, which any project may have."""

import shutil

import pytest

from dunnock import Assistant


@pytest.mark.parametrize(
    ("message", "answer"),
    [
        ("what's the wi-fi password", "Wifi is free"),
        ("how much is the car park", "Parking is free"),
        ("do you allow pets", "Dogs on a lead"),
        ("where can I have a cigarette", "Smoking and vaping"),
        ("is the mall open on Easter Sunday", "On public holidays"),
    ],
)
def test_other_wordings_get_the_row(visit, message, answer):
    assert visit.say(message) == []
    assert visit.reply.startswith(answer)


@pytest.mark.parametrize(
    "message",
    [
        "where is the car park",
        "where can I buy dog food",
        "how much does a haircut cost",
        "are bikes allowed",
        "do you know when the bank opens",
        "are you open on Sunday",
        "I can smell smoke",
    ],
)
def test_a_similar_message_gets_no_row(visit, message):
    assert visit.assistant.parse(message).intent.name != "sheet_answer"


def test_no_shipped_question_is_taken_for_a_command(open_visit, caplog):
    open_visit()
    assert caplog.text == ""


def test_new_rows_need_no_training_and_numbers_must_be_exact(open_visit, folder, add_row):
    add_row("answers.csv", '"Is skateboarding allowed\nCan I ride my scooter",Not {indoors}.')
    add_row("answers.csv", "When does the number 12 tram leave?,On the hour.")
    visit = open_visit(folder)
    visit.say("am I allowed to skateboard")
    assert visit.reply == "Not {indoors}."
    visit.say("when does tram twelve leave")
    assert visit.reply == "On the hour."
    visit.say("when does tram 14 leave")
    assert visit.reply != "On the hour."


def test_a_row_never_takes_a_command_or_a_cry(open_visit, folder, add_row, caplog):
    line = add_row("answers.csv", "Take me to Inkwell? Is there a doctor here? Stop,No.")
    visit = open_visit(folder)
    assert caplog.text.count(f"answers.csv:{line}: ") == 3
    effects = visit.say("take me to Inkwell", "stop", "is there a doctor here")
    assert effects == ["guide Inkwell", "stop", "call_staff emergency"]


def test_another_project_answers_and_returns_to_its_form(checkout, tmp_path):
    folder = shutil.copytree(checkout / "models/home", tmp_path / "home")
    (folder / "answers.csv").write_text("Questions;Answers\nWhen are the bins collected?;Monday.")
    home = Assistant.load(folder)
    question = home.respond("set a timer").replies[-1].text
    turn = home.respond("when do the bins get collected")
    assert ([reply.text for reply in turn.replies], turn.effects) == (["Monday.", question], ())
    assert home.respond("ten minutes").effects[0].data["seconds"] == 600
