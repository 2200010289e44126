"""The inspector in Chromium."""

import http.server
import re
import shutil
import signal
import threading
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from dunnock import Assistant
from dunnock.evaluation.stories import score_stories
from dunnock.project.reader import read_project, read_tests
from dunnock.records import Reason

HTML = '😀 <img src=x onerror="document.title=1"> turn on the kitchen light</p><script>'
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser(require_program, checkout):
    microphone = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={checkout}/models/home/tests/kitchen_light.wav%noloop",
    ]
    program = require_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET + microphone)


@pytest.fixture
def page(browser):
    """Fails the test if a script does, or if anything is fetched from beyond loopback."""
    page, errors, addresses = browser.new_context().new_page(), [], []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    page.context.close()
    assert not errors
    assert all(url.removeprefix("blob:").startswith("http://127.0.0.1:") for url in addresses)


def type_in(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.get_by_label("Message", exact=True).press("Enter")


def send(page, text):
    type_in(page, text)
    expect(page.locator(".pending")).to_have_count(0)
    expect(page.locator("[aria-current=true] .said")).to_have_text(text)


def save(page, button, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    download.value.save_as(folder / download.value.suggested_filename)
    return folder / download.value.suggested_filename


def test_a_turn_is_shown_stage_by_stage(page, home):
    page.goto(home.url)
    send(page, "turn on the kitchen light")
    expect(page.locator("#ranking .strong")).to_contain_text("turn_on")
    expect(page.locator("#entities")).to_contain_text("kitchen")
    expect(page.locator("#actions")).to_contain_text("RulePolicy")
    expect(page.locator("#timing")).to_contain_text("Understanding")
    expect(page.locator(".effect")).to_contain_text("turn_on")
    send(page, "do not turn on the kitchen light")
    expect(page.locator("#frames")).to_contain_text("negated")
    expect(page.locator(".verdict.rejected")).to_contain_text("the command is negated")
    page.locator(".said").first.click()
    expect(page.locator("#frames")).not_to_contain_text("negated")


def test_teds_attention_is_shown(page, home):
    page.goto(home.url)
    for text in ("set a timer", "tell me a joke"):
        send(page, text)
    expect(page.locator("#actions .learned").first).to_have_text("TEDPolicy")
    expect(page.locator("#actions .attention").first).to_contain_text("user: chat")


def test_html_stays_text_and_downloads_load(page, home, dunnock, checkout, tmp_path):
    project = shutil.copytree(checkout / "models/home", tmp_path / "home")
    before = dunnock("check", project).stdout
    page.goto(home.url)
    send(page, "turn on the kitchen light")
    send(page, HTML)
    expect(page.locator(".sentence")).to_contain_text("<img src=x")
    assert page.locator("main img, main script").count() == 0
    assert "inspector" in page.title()
    story = save(page, "Save as test story", project / "tests")

    page.get_by_role("button", name="Correct…").click()
    page.get_by_label("Sentence", exact=True).fill("😀 <b>lights</b> out in the boot room")
    page.locator("#example-intent").select_option("turn_off")
    page.locator("#example-entity").select_option("room")
    for word in ("boot", "room"):
        page.get_by_role("button", name=word, exact=True).click()
    example = save(page, "Save example", project / "data")

    checked = dunnock("check", project)
    assert checked.returncode == 0
    assert checked.stdout.count("warning:") == before.count("warning:")
    (saved,) = [
        e for e in read_project(project).nlu.examples if e.source.file.endswith(example.name)
    ]
    assert (saved.intent, saved.text) == ("turn_off", "😀 <b>lights</b> out in the boot room")
    assert [saved.text[e.start : e.end] for e in saved.entities if e.entity == "room"] == [
        "boot room"
    ]
    assert dunnock("test", project, story).returncode == 0


def test_buttons_slots_timers_and_a_new_conversation(page, cafe):
    page.goto(cafe.url)
    send(page, "/menu")
    page.get_by_role("button", name="Tea", exact=True).click()
    expect(page.locator("#slots tr").first).to_have_text("drinkteajust set")
    send(page, '/inform{"table": "<i>six</i>"}')
    expect(page.locator(".reply").last).to_have_text("One tea for <i>six</i>.")
    send(page, '/set_timer{"seconds": 0.2}')
    expect(page.locator(".unasked")).to_have_text("Time is up.")
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator("#turns li")).to_have_count(0)
    send(page, "/order")
    expect(page.locator(".reply")).to_have_text("Which drink?")


def test_speaking(page, home, recording):
    page.goto(home.url)
    page.get_by_role("button", name="Speak").dblclick()
    page.get_by_role("button", name="Stop").wait_for()
    page.wait_for_timeout(3500)  # the fake microphone plays in real time
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".said")).to_contain_text("kitchen", ignore_case=True)
    expect(page.locator("#timing")).to_contain_text("Speech to text")
    expect(page.locator("#speak")).to_have_text("Speak")

    dropped = page.evaluate_handle(
        """bytes => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([Uint8Array.from(bytes)], "light.wav"));
            dropped.items.add(new File(["no sound"], "notes.txt"));
            return dropped;
        }""",
        list(recording.read_bytes()),
    )
    page.dispatch_event("#details", "drop", {"dataTransfer": dropped})
    expect(page.locator("#problem")).to_be_visible()
    expect(page.locator(".said")).to_contain_text(["kitchen", "kitchen"], ignore_case=True)
    expect(page.locator(".said")).to_have_count(2)


def test_one_sentence_says_what_became_of_a_message(page, home):
    page.goto(home.url)
    verdict = page.locator(".verdict")
    send(page, "set a timer for ten minutes")
    expect(verdict).to_contain_text(re.compile(r"^Accepted; .* the threshold is \d+\.\d%\.$"))
    expect(page.locator("#entities")).to_contain_text("10 (minute)")
    for text, words in [
        ("purple monkey dishwasher", "Not carried out"),
        ("cancel unlocking the door", "Not carried out"),
        ("turn on the light " * 75 + "now", "too long"),
    ]:
        send(page, text)
        expect(page.locator(".verdict.rejected")).to_contain_text(words)
        expect(page.locator("#ranking .strong")).to_have_count(0)
    worded = page.evaluate("import('./page/verdict.js').then(m => Object.keys(m.REASONS))")
    assert {*worded, "unsure", "needs_yes"} == set(Reason)


def test_a_component_a_runner_up_and_a_new_session_are_shown(page, serve):
    quiet = [0]
    page.goto(serve(Assistant.load("mall", clock=lambda: time.time() + quiet[0])).url)
    send(page, "where can i buy shoes")
    expect(page.locator(".runner-up").first).to_contain_text(re.compile(r"Runner-up: \w+ at \d"))
    expect(page.locator(".attention").first).to_contain_text("Share of attention")
    expect(page.locator(".divider")).to_have_count(0)
    quiet[0] = 90
    send(page, "yes")
    expect(page.locator("[aria-current=true] .divider")).to_contain_text("expired")
    send(page, "where can i buy shoes are you a robot")
    expect(page.locator(".verdict")).to_contain_text("Identity made it chat/identity")


def test_a_reload_brings_the_conversation_back(page, cafe):
    page.goto(cafe.url)
    send(page, '/set_timer{"seconds": 0.5}')
    send(page, "/order")
    page.goto("about:blank")
    page.wait_for_timeout(700)  # the timer falls due while there is no page
    page.goto(cafe.url)
    expect(page.locator(".unasked")).to_have_text(["Time is up.", "Which drink?"])
    page.reload()
    send(page, '/inform{"drink": "tea"}')
    expect(page.locator(".reply").last).to_have_text("Where shall I bring the tea?")
    expect(page.locator(".said")).to_have_count(3)
    expect(page.locator(".unasked")).to_have_count(2)


def test_it_reconnects_and_says_what_was_lost(page, serving_briefly, cafe_assistant, porter_folder):
    with serving_briefly(cafe_assistant()) as first:
        page.goto(first.url)
        send(page, "/menu")
    expect(page.locator("#connection")).to_contain_text("Disconnected")
    with serving_briefly(cafe_assistant(), port=first.port):
        expect(page.locator(".notice")).to_contain_text("has restarted. The open question")
        expect(page.get_by_role("button", name="Tea", exact=True)).to_be_disabled()
        expect(page.locator("#connection")).to_be_hidden()
    with serving_briefly(Assistant.load(porter_folder), port=first.port, token="0123456789abcdef"):
        page.get_by_label("Token", exact=True).fill("0123456789abcdef")
        page.get_by_role("button", name="Connect").click()
        expect(page.locator("#assistant")).to_contain_text("porter")
        expect(page.locator(".notice").last).to_contain_text("now runs porter, not cafe")
        expect(page.locator("#save-story")).to_be_disabled()
        send(page, '/set_timer{"seconds": 0.1}')
        expect(page.locator(".unasked")).to_have_text("Time is up.")


def test_a_stop_waits_for_no_recording_and_a_new_conversation_stops_too(page, serve, porter_folder):
    porter = Assistant.load(porter_folder)
    page.goto(serve(porter).url)
    send(page, "/carry")
    page.get_by_role("button", name="Speak").click()
    page.get_by_role("button", name="Stop").wait_for()
    assert porter.moving
    send(page, "stop")
    assert not porter.moving
    expect(page.locator("#speak")).to_have_text("Stop")

    send(page, "/carry")
    assert porter.moving
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_role("button", name="New conversation").click()
    assert not porter.moving
    expect(page.locator("#speak")).to_have_text("Speak")
    expect(page.locator("#turns li")).to_have_count(0)


def test_a_stop_passes_waiting_messages_however_many_tabs_are_open(page, cafe):
    for tab in [*(page.context.new_page() for _ in range(6)), page]:
        tab.goto(cafe.url)
        expect(tab.locator("#assistant")).to_contain_text("cafe")
    for _ in range(4):
        type_in(page, '/fetch{"seconds": 100}')
    expect(page.locator(".pending")).to_have_count(4)
    type_in(page, "/greet")
    expect(page.locator("#problem")).to_contain_text("only a stop is taken")
    expect(page.get_by_label("Message", exact=True)).to_have_value("/greet")
    type_in(page, "stop")
    expect(page.locator(".pending")).to_have_count(0)
    expect(page.locator(".effect")).to_have_text(["leave", "stop"])
    page.locator(".said").nth(1).click()
    expect(page.locator(".verdict")).to_contain_text("a stop overtook it")


def test_a_paused_server_is_noticed(page, started, cafe_folder):
    with started(cafe_folder) as (process, lines):
        page.goto(re.search(r"http://[\d.:]+\d", "".join(lines))[0])
        send(page, "/greet")
        process.send_signal(signal.SIGSTOP)
        type_in(page, "/menu")
        expect(page.locator(".pending")).to_contain_text("Waiting")
        expect(page.locator("#connection")).to_contain_text("not answering")
        process.send_signal(signal.SIGCONT)
        expect(page.locator(".reply").last).to_contain_text("We have these.")
        expect(page.locator("#connection")).to_be_hidden()


def test_a_story_has_its_correction_and_any_name(page, home, tmp_path):
    page.goto(home.url)
    first = "turn on the kitchen light".ljust(59, "!") + "😀😀"
    send(page, first)
    send(page, "turn off the kitchen light")
    page.get_by_role("button", name="Correct…").click()
    page.locator("#example-intent").select_option("unlock")
    save(page, "Save example", tmp_path)
    page.reload()
    expect(page.locator(".verdict").last).to_contain_text("Corrected to unlock")
    assistant = Assistant.load("home")
    stories = read_tests([save(page, "Save as test story", tmp_path)], assistant.domain).stories
    assert stories[0].name == first[:60]
    (mistake,) = score_stories(assistant, stories).misunderstood
    assert (mistake.turn, mistake.expected, mistake.predicted) == (2, "unlock", "turn_off")


def test_a_phone_and_arabic(page, home):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(home.url)
    send(page, "شغل الضوء في المطبخ!")
    for selector in (".said span", ".sentence"):
        expect(page.locator(selector)).to_have_css("direction", "rtl")
    send(page, "turn on the kitchen light " * 30 + "w" * 80)
    page.get_by_role("button", name="Correct…").click()
    for name in ("Cancel", "Save example"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("#correction").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_it_asks_for_the_token(page, serve, cafe_assistant):
    page.goto(serve(cafe_assistant(), token="0123456789abcdef").url)
    for attempt, shown in [("wrong", "#token-problem"), ("0123456789abcdef", ".welcome")]:
        page.get_by_label("Token", exact=True).fill(attempt)
        page.get_by_role("button", name="Connect").click()
        expect(page.locator(shown)).to_be_visible()
    send(page, "/greet")


def test_a_page_of_another_origin_takes_no_turn(page, cafe):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    outcomes = page.evaluate(
        """url => {
            const post = { method: "POST", body: JSON.stringify({ message: "/fetch" }) };
            const json = { ...post, headers: { "Content-Type": "application/json" } };
            return Promise.allSettled([fetch(url, { ...post, mode: "no-cors" }), fetch(url, json)])
                .then(results => results.map(result => result.status));
        }""",
        f"{cafe.url}/webhooks/rest/webhook",
    )
    assert outcomes == ["fulfilled", "rejected"]  # the first was sent; the second never was
    assert cafe.get("/status").json["conversations"] == 0
    listens = page.evaluate(
        """url => new Promise(resolve => Object.assign(new WebSocket(url), {
            onopen: () => resolve(true), onerror: () => resolve(false),
        }))""",
        f"ws://127.0.0.1:{cafe.port}/inspector/conversations/ann/events",
    )
    assert not listens


class BlankPage(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
