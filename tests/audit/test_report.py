import json

from support import EXAMPLE_DATASET, LEAK, many_items, write

from evver.audit import report


def opened(browser, folder, **options):
    page, events = browser.new_page(**options), []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", events.append)
    page.on("console", lambda message: events.append(message.text))
    page.goto((folder / "report.html").as_uri())
    assert events == [page.url]
    return page


def test_the_report_works_offline_and_can_be_searched(evver, browser, tmp_path):
    done = evver("audit", EXAMPLE_DATASET, "-o", tmp_path)
    page = opened(browser, tmp_path, viewport={"width": 380, "height": 700})
    assert page.inner_text("h1") == done.out.splitlines()[0]
    assert page.locator(".chart").count() == 4
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    rows = page.locator("#table tbody tr")
    assert rows.count() == 20
    page.fill("#search", "HERALD harbour")
    assert rows.count() == 2
    page.select_option("#show", "rejected")
    assert rows.count() == 0
    page.emulate_media(media="print")
    assert (page.is_visible(".chart"), page.is_visible("#search")) == (True, False)


def test_evidence_stays_text(evver, browser, tmp_path):
    text = '</script><svg onload="document.title=1"></svg>{{ 7*7 }}'
    urls = ["javascript:document.title=1", 'https://a.example/"onclick="x', "data:text/html,x"]
    rows = [{"title": LEAK, "text": text + u, "claim": text, "label": text, "url": u} for u in urls]
    evver("audit", write(tmp_path, "a.json", json.dumps(rows)), "-o", tmp_path)
    page = opened(browser, tmp_path)
    assert page.locator("svg, [onclick]").count() == 0
    assert {a.get_attribute("href") for a in page.locator("a").all()} == {urls[1]}
    assert all(text in page.locator(part).first.inner_text() for part in (".example", "#table"))


def test_a_large_audit_shows_a_sample_a_page_at_a_time(evver, browser, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "TABLE_ROWS", 70)
    evver("audit", many_items(tmp_path, 200), "-o", tmp_path)
    page = opened(browser, tmp_path)
    assert "A random 70 of the 200 items" in page.inner_text("#all")
    assert page.locator("#table tbody tr").count() == 50
    page.click("#more")
    assert (page.locator("#table tbody tr").count(), page.is_visible("#more")) == (70, False)
