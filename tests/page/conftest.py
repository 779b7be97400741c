import pytest
from browsing import Page
from chromium import open_browser


@pytest.fixture(scope="session")
def browser():
    with open_browser() as driver:
        yield driver


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a view. No test may leave an error in the console, but for a request that failed."""

    def opened(server, view=""):
        page = Page(browser, tmp_path)
        page.resize(1400, 900)
        page.move_pointer_away()
        browser.get(f"{server.url}/#/{view}")
        return page

    yield opened
    browser.get("about:blank")
    assert [entry["message"] for entry in browser.get_log("browser") if entry["source"] != "network"] == []
