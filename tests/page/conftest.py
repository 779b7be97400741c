import os
import shutil

import pytest
from browsing import Page
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"


@pytest.fixture(scope="session")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", *QUIET.split(), *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument("--" + flag)
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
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
