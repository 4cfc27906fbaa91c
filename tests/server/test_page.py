import json

import pytest
from playwright.sync_api import expect
from support import EXAMPLE_DATASET, HOAX, LEAK, NEWS, write


@pytest.fixture
def page(browser, server):
    page, foreign = browser.new_page(viewport={"width": 380, "height": 800}), []
    own = (str(server.base_url), "blob:", "data:")
    page.on("request", lambda request: request.url.startswith(own) or foreign.append(request.url))
    page.on("pageerror", foreign.append)
    page.goto(str(server.base_url))
    yield page
    assert not foreign


def test_the_keyboard_checks_text_and_switches_the_policy(page):
    page.keyboard.press("Tab")
    page.keyboard.insert_text(f"{LEAK}\n{NEWS}\n{HOAX}\nhttps://www.snopes.com/fact-check/x/")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".badge")).to_have_text(
        ["Fact-check", "Credible", "Unreliable", "Fact-check"]
    )
    expect(page.locator("#count")).to_have_text("1 of 4 kept")
    expect(page.locator("mark").first).to_be_visible()
    assert page.locator("mark").first.inner_text() in LEAK
    page.focus("#policy")
    page.keyboard.press("End")
    expect(page.locator("#count")).to_have_text("3 of 4 kept")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_dropped_file_comes_back_without_what_is_rejected(page, evver):
    make = (
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'a.csv')); return d }"
    )
    dropped = page.evaluate_handle(make, f"My data\n{EXAMPLE_DATASET.read_text()}")
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator(".item")).to_have_count(20)
    expect(page.locator("#message")).to_contain_text("1 row(s) above it")
    page.select_option("#policy", "paper")
    with page.expect_download() as download:
        page.click("#download")
    expected = evver("filter", EXAMPLE_DATASET, "-o", "-", "--policy", "paper").out
    assert download.value.path().read_text() == f"My data\n{expected}"


def test_evidence_stays_text_and_errors_are_shown(page, tmp_path):
    text = '<svg onload="document.title=1"></svg> stays'
    rows = [{"title": text, "text": text, "url": "javascript:document.title=1"}]
    page.set_input_files("#file", write(tmp_path, "a.json", json.dumps(rows)))
    expect(page.locator("h2")).to_have_text(text)
    assert page.locator("svg, a").count() == 0
    page.set_input_files("#file", write(tmp_path, "b.csv", "x,y\n1,2\n"))
    expect(page.locator("#message")).to_contain_text("no title, text or URL column")


def test_the_page_asks_for_the_token(browser, start):
    page = browser.new_page()
    page.goto(str(start("--token", "secret").base_url))
    page.fill("#text", NEWS)
    page.click("button.main")
    expect(page.locator("#token")).to_be_focused()
    page.keyboard.type("secret\n")
    expect(page.locator(".badge")).to_have_text("Credible")
