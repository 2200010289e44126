"""The HTML report in Chromium."""

import json
from random import Random

import pytest
from playwright.sync_api import expect, sync_playwright

from dunnock.evaluation.nlu import score_nlu
from dunnock.evaluation.results import Results
from dunnock.records import Intent, Parse
from dunnock.reports.page import report_html
from dunnock.schema.nlu_data import Example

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
    path.write_text(report_html("made up", results, None))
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
    labels = page.locator(".matrix .names text")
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


def test_weak_intents_thresholds_and_row_names_on_a_phone(tmp_path, open_report):
    page = open_report(write_report(tmp_path / "report.html", 64))
    page.set_viewport_size({"width": 360, "height": 800})
    expect(page.locator("#confidence text.threshold").first).to_have_text("0")
    assert page.locator("#confidence text.threshold").count() >= 5

    names = page.locator(".matrix .names")
    before = names.bounding_box()
    assert page.locator(".scroll:has(.matrix)").evaluate(
        "box => (box.scrollLeft = 400, box.scrollLeft)"
    )
    assert names.bounding_box() == before
    assert abs(page.locator(".matrix .cells").bounding_box()["height"] - before["height"]) < 1

    weakest = page.locator(".labels tbody th a").nth(2)
    weakest.click()
    expect(page.locator(":target")).to_be_in_viewport()
    expect(page.locator(":target .verdict")).to_contain_text(weakest.text_content())


SWAPS = """
from dataclasses import replace
from dunnock.records import Intent

class Swaps:
    def process(self, parse):
        swaps = {"attic": "clean", "garden": "greet", "office": "nlu_fallback"}
        name = swaps.get(parse.text.split()[-1])
        return replace(parse, intent=Intent(name, 1.0)) if name else parse
"""


def test_mistakes_are_those_left_after_every_component(run, write_robot, tmp_path, open_report):
    robot = write_robot(tmp_path)
    (robot / "swaps.py").write_text(SWAPS)
    (robot / "config.yml").write_text(
        "pipeline: [{name: KeywordIntentClassifier}, {name: swaps.Swaps}]\n"
        "policies: [{name: MemoizationPolicy}]\n"
    )
    assert run("train", robot).status == 0
    files = [tmp_path / folder / "tests/nlu.jsonl" for folder in ("one", "two")]
    labelled = [{"attic": "clean", "garden": "go", "office": "out_of_scope"}, {"garden": "go"}]
    for file, intents in zip(files, labelled, strict=True):
        file.parent.mkdir(parents=True)
        lines = [{"text": f"now go to the {p}", "intent": intent} for p, intent in intents.items()]
        file.write_text("\n".join(map(json.dumps, lines)))
    run("test", robot, *files, "--report", tmp_path / "report.html", "--no-bench")

    page = open_report(tmp_path / "report.html")
    listed = page.locator("#mistakes > ol > li")
    expect(listed.locator(".sentence")).to_have_text(["now go to the garden"] * 2)
    expect(listed.locator(".verdict").first).to_have_text("go taken for greet 100.0%, after Swaps")
    expect(listed.locator(".source")).to_contain_text(["one/tests/nlu", "two/tests/nlu"])
    expect(page.locator("#mistakes summary")).to_contain_text("1 out of scope and rightly rejected")
