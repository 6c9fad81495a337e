import csv
import re

import pytest
from local_web import Reply, fan, page, prose
from stored_pages import store

expect = pytest.importorskip("playwright.sync_api").expect

RULING = "The court upheld the contract. A contract binds, said the court."
MARKUP = "&lt;img src=x onerror=window.ran=1&gt;"


def test_form_crawl_search_read_feedback_export(web, serve, browser, name):
    law = {f"/law/{n}": page(f"Ruling {n}", text=f"{RULING} {prose(n, 30)}") for n in range(6)}
    law["/law/odd"] = page(f"Lease {MARKUP}", text=f"{RULING} 合同法 {MARKUP} {prose('odd', 30)}")
    site = serve(
        {"/": page("home", *law, "/roses", "/gone"), "/roses": page("Roses"), "/gone": Reply(status=404), **law}
    )
    browser.goto(web("--allow-private").url)
    browser.get_by_role("link", name="New crawl").click()
    browser.get_by_label("Name", exact=True).fill(name)
    browser.get_by_label("Keywords").fill("contract, court")
    browser.get_by_label("Start from").fill("not an address")
    browser.get_by_text("More options").click()
    browser.get_by_label("Seconds between").fill("0")
    browser.keyboard.press("Enter")
    expect(browser.get_by_role("alert")).to_contain_text("not an http or https URL")
    browser.get_by_label("Start from").fill(site.url)
    browser.get_by_role("button", name="Start crawl").click()

    expect(browser.get_by_text("It ended because")).to_be_visible()
    expect(browser.get_by_role("img", name=re.compile("7 relevant among"))).to_be_visible()
    expect(browser.get_by_role("cell", name="HTTP 404")).to_be_visible()

    browser.get_by_role("link", name="Search", exact=True).click()
    expect(browser.get_by_text("7 pages")).to_be_visible()
    browser.keyboard.press("/")
    browser.keyboard.insert_text("合同")
    browser.keyboard.press("Enter")
    expect(browser.locator("mark")).to_have_text("合同")
    browser.get_by_role("link", name=re.compile("^Lease <img")).click()
    expect(browser.locator("article .text")).to_contain_text("<img src=x")
    expect(browser.get_by_role("link", name=re.compile("^Ruling")).first).to_be_visible()
    assert browser.evaluate("window.ran") is None

    browser.get_by_role("button", name="Not relevant").click()
    expect(browser.get_by_role("button", name="Not relevant")).to_have_attribute("aria-pressed", "true")
    expect(browser.get_by_text("not kept")).to_be_visible()

    browser.get_by_role("button", name="Export").click()
    with browser.expect_download() as download:
        browser.get_by_role("link", name="Spreadsheet").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert {row["title"] for row in csv.DictReader(file)} == {f"Ruling {n}" for n in range(6)}


def test_pausing_resuming_and_deleting(web, serve, browser, name, eventually):
    api = web("--allow-private")
    api("POST", "/api/crawls", {"name": name, "seeds": [serve(fan(300)).url]}, 201)
    browser.goto(api.url)
    browser.get_by_role("link", name=name).click()
    expect(browser.get_by_role("columnheader", name="Machine")).to_be_visible()
    browser.get_by_role("button", name="Pause").click()
    expect(browser.get_by_text("Paused", exact=True)).to_be_visible()
    fetched = api("GET", f"/api/crawls/{name}")["fetched"]
    browser.get_by_role("button", name="Resume").click()
    curve = browser.get_by_role("img", name=re.compile("relevant among"))
    eventually(lambda: int(curve.get_attribute("aria-label").split()[-3]) > fetched)
    browser.get_by_role("button", name="Delete…").click()
    browser.get_by_role("button", name="Delete for good").click()
    expect(browser.get_by_role("heading", name="Crawls", exact=True)).to_be_visible()
    api("GET", f"/api/crawls/{name}", status=404)


def test_a_sample_page_crawl_shows_its_pattern(web, serve, browser, name):
    def item(n):
        return f"<title>Item {n}</title><article class=item><h1>Item {n}</h1><p class=body>{prose(n)}</p></article>"

    lists = {f"/list/{n}": page(f"List {n}", *(f"/item/{n}{k}" for k in range(5)), text="All") for n in range(3)}
    site = serve(
        {"/": page("home", *lists), **lists, **{f"/item/{n}{k}": item(f"{n}{k}") for n in range(3) for k in range(5)}}
    )
    browser.goto(web("--allow-private").url + "/#/new")
    browser.get_by_label("Name", exact=True).fill(name)
    browser.get_by_label("Pages like one").check()
    browser.get_by_label("Sample page").fill(site.url + "/item/00")
    browser.get_by_label("Start from").fill(site.url)
    browser.get_by_text("More options").click()
    browser.get_by_label("Seconds between").fill("0")
    browser.keyboard.press("Enter")
    expect(browser.get_by_text("It ended because")).to_be_visible()
    browser.get_by_role("link", name="Pattern").click()
    expect(browser.get_by_role("img", name=re.compile("Entry points, .*Pages like the sample"))).to_be_visible()


def test_signing_in_and_every_view_at_phone_width(web, browser, crawl):
    words = {"law": "court contract judge lease", "garden": "roses compost beans orchard"}
    texts = {f"{topic}/{'long' * 30}{n}": f"{words[topic]} {prose(n, 3)}" for topic in words for n in range(6)}
    store(crawl, {path: {"text": text, "lang": "en" if "law" in path else "de"} for path, text in texts.items()})
    browser.set_viewport_size({"width": 360, "height": 700})
    browser.goto(f"{web(token='0123456789abcdef').url}/#/crawls/{crawl.name}/")
    browser.get_by_label("Token").fill("0123456789abcdef")
    browser.keyboard.press("Enter")
    browser.get_by_role("button", name="Pause").or_(browser.get_by_role("button", name="Resume")).wait_for()
    views = {
        "Overview": "Harvest curve",
        "Recommended": "Start with these",
        "Clusters": "Subtopics",
        "Search": "12 pages",
    }
    for tab, text in views.items():
        browser.get_by_role("link", name=tab, exact=True).click()
        expect(browser.get_by_text(text)).to_be_visible()
        assert browser.evaluate("document.documentElement.scrollWidth") <= 360
    browser.get_by_text("Filters").click()
    browser.get_by_role("link", name="German").click()
    expect(browser.get_by_text("6 pages")).to_be_visible()
    browser.get_by_role("searchbox").fill("court")
    browser.keyboard.press("Enter")
    expect(browser.get_by_text("Nothing found")).to_be_visible()
