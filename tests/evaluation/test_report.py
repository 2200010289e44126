"""The HTML report in Chromium."""

import json
from random import Random

import pytest
from playwright.sync_api import expect, sync_playwright

from dunnock.evaluation.nlu import score_nlu
from dunnock.evaluation.results import Results
from dunnock.project.nlu_data import Example
from dunnock.records import Intent, Parse
from dunnock.reports.page import report_html

TAG = '<img src=x onerror="document.title=1">'
HTML = f"😀 {TAG} go to the hall</p></style><script>document.title=1</script>"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def browser(require_program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require_program("chromium"), args=QUIET)


@pytest.fixture
def open_report(browser):
    """Fails the test if the page asks for anything but itself, or breaks its own policy."""
    page, requests, complaints = browser.new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def open_report(path):
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert len(requests) == 1
    assert not complaints


def write_report(path, intents, tested=8):
    """A report in which a tenth of the sentences go to the next intent."""
    random, parses, examples = Random(0), {}, []
    for number in range(intents * tested):
        best = Intent(f"intent_{(number + (random.random() < 0.1)) % intents}", random.random())
        examples.append(Example(f"sentence {number}", f"intent_{number % intents}"))
        parses[examples[-1].text] = Parse("", best, (best,))
    results = Results(nlu=score_nlu(parses.get, examples))
    path.write_text(report_html("made up", results, (), None))
    return path


def test_whatever_users_wrote_stays_text(run, robot, tmp_path, open_report):
    mark = {"entity": "<b>", "start": 2, "end": 2 + len(TAG)}
    (tmp_path / "t.jsonl").write_text(json.dumps({"text": HTML, "intent": TAG, "entities": [mark]}))
    story = {"story": HTML, "steps": [{"intent": "greet"}, {"action": "utter_clean"}]}
    (tmp_path / "t.yml").write_text(json.dumps({"stories": [story]}, ensure_ascii=False))
    report = tmp_path / "report.html"
    tests = tmp_path / "t.jsonl", tmp_path / "t.yml"
    assert run("test", robot, *tests, "--report", report, "--no-bench").status == 1

    page = open_report(report)
    assert page.title().startswith("Dunnock report")
    expect(page.locator("main img, main script, main style, mark b")).to_have_count(0)
    expect(page.locator("#mistakes [data-side=marked]")).to_contain_text("</style><script>")
    expect(page.locator("#mistakes [data-side=marked] mark.wrong")).to_contain_text("onerror")
    expect(page.locator("#stories .sentence")).to_have_text(HTML)
    expect(page.locator("#stories .failed")).to_contain_text("expected utter_clean")
    expect(page.locator("#confidence svg")).to_have_count(3)


@pytest.mark.parametrize(("intents", "rows"), [(5, 5), (64, 64), (500, 41)])
def test_the_matrix_is_readable_and_leads_to_the_sentences(tmp_path, open_report, intents, rows):
    page = open_report(write_report(tmp_path / "report.html", intents))
    labels = page.locator(".matrix > text.end")
    expect(labels).to_have_count(rows)
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        first, second = (labels.nth(place).bounding_box() for place in (0, 1))
        assert first["height"] >= 10
        assert second["y"] - first["y"] >= 11
    cell = page.locator(".matrix a").last
    expected, _, _, predicted, _ = cell.locator("title").text_content().replace(":", "").split()
    cell.click()
    expect(page.locator(":target")).to_be_visible()
    expect(page.locator(":target .tag")).to_have_text([expected, predicted])
