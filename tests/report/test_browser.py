import shutil

import pytest
from playwright.sync_api import sync_playwright

from ledger.report import Report, pages
from tests.fictional import log, settle

QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")
FITS = "document.documentElement.scrollWidth <= document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def browser(without):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        without("the page is opened in Chromium, which is not on PATH")
    with sync_playwright() as driver:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in QUIET)]
        yield driver.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page on a phone's screen. It must log nothing and ask for nothing."""
    page, file, heard = browser.new_page(viewport={"width": 360, "height": 740}), tmp_path / "page.html", []
    for event in ("console", "pageerror"):
        page.on(event, lambda message: heard.append(str(message)))
    page.on("request", lambda request: heard.append(request.url))

    def show(text):
        file.write_text(text, encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert heard == [file.as_uri()]


def test_the_page_on_a_phone(visit, figures):
    page = visit(pages.html(figures))
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate(FITS)
    assert page.evaluate("[...document.images].map(each => each.naturalWidth > 0 && each.alt > '')") == [True] * 24
    assert page.evaluate("[...document.links].every(each => document.querySelector(each.hash))")
    assert page.get_by_text("Calibrated?").first.bounding_box()["y"] < 740


def test_twenty_versions_fit_a_phone_and_paper(visit, crowded):
    page = visit(pages.html(crowded, plots=False))
    assert page.evaluate(FITS)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})
    assert page.evaluate(FITS)


@pytest.mark.parametrize("name", ["check.html", "forecasts/2025-08.html"])
def test_a_site_on_a_phone(visit, new_book, tmp_path, name):
    log(book := new_book())
    settle(book)
    book.publish(tmp_path / "site")
    page = visit((tmp_path / "site" / name).read_text(encoding="utf-8"))
    assert page.evaluate(FITS)
    assert page.evaluate("[...document.querySelectorAll('.listing td')].every(each => each.offsetHeight < 40)")


def test_a_notebooks_frame_keeps_its_styles_and_links_to_itself(visit, small):
    page = visit(f'<link rel="icon" href="data:,"><meta charset="utf-8">{Report(small)._repr_html_()}')
    frame = page.frames[1]
    frame.get_by_role("link", name="Method and terms").click()
    frame.wait_for_url("about:srcdoc#method")
    assert frame.evaluate("scrollY") > 0
    assert page.evaluate("getComputedStyle(document.body).maxWidth") == "none"
