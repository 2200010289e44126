"""The inspector in Chromium."""

import http.server
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from dunnock.project.reader import read_project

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
    page, errors, addresses = browser.new_page(), [], []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    page.close()
    assert not errors
    assert all(url.removeprefix("blob:").startswith("http://127.0.0.1:") for url in addresses)


def send(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")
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
    expect(page.locator("#ranking .rejected")).to_contain_text("Reason: negated")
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
    page.get_by_role("button", name="Speak").click()
    page.get_by_role("button", name="Stop").wait_for()
    page.wait_for_timeout(3500)  # the fake microphone plays in real time
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".said")).to_contain_text("kitchen", ignore_case=True)
    expect(page.locator("#timing")).to_contain_text("Speech to text")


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


class BlankPage(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
