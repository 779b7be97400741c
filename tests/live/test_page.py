import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from server import eventually
from trades import amend, batch, cancel, lots, trade

QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "window-size=1400,900", *QUIET.split(), *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument("--" + flag)
    options.ignore_local_proxy_environment_variables()
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


class Page:
    def __init__(self, browser, server):
        self.browser = browser
        browser.get(server.url)

    def __getitem__(self, selector):
        return self.browser.find_element("css selector", selector)

    def column(self, name, grid="#rows"):
        script = """const [grid, name] = [document.querySelector(arguments[0]), arguments[1]];
            const at = [...grid.querySelectorAll('th')].findIndex(cell => cell.textContent === name);
            return at < 0 ? [] : [...grid.querySelectorAll('tbody tr')].map(row => row.cells[at].textContent);"""
        return self.browser.execute_script(script, grid, name)

    def shows(self, name, values, grid="#rows"):
        eventually(lambda: self.column(name, grid) == values)


def test_the_page_follows_the_book_and_looks_back(browser, server):
    server.post(batch(trade("a"), trade("b", account="B")))
    page = Page(browser, server)
    page.shows("id", ["a", "b"])
    server.post(batch(trade("c", "sell", 4, 6, second=1), amend("x", "a", price=4), cancel("w", "nobody")))
    page.shows("quantity", ["6", "10"])
    eventually(lambda: (page["#delta-rows"].text, page["#daily-rows"].text) == ("2", "5"))
    eventually(lambda: len(browser.find_elements("css selector", "#plot polyline")) == 2)

    page["#rows tbody tr"].click()
    page.shows("event", ["new", "amend", "closed_by", "unmatched"], "#lineage-rows")
    page["[data-table=positions]"].click()
    page.shows("realized_pnl", ["8", "0"])
    page["[data-table=pending]"].click()
    page.shows("ref", ["nobody"])
    page["[data-table=unmatched]"].click()
    page["#past"].send_keys("2\n")
    page.shows("quantity", ["10", "10"])
    page["#now"].click()
    page["#account"].send_keys("b")
    page.shows("id", ["b"])

    server.kill()
    eventually(lambda: "may be old" in page["#link"].text)
    server.start().post(batch(trade("d", account="B", second=5)))
    page.shows("id", ["b", "d"])


def test_a_break_is_written_off_from_the_page(browser, server):
    server.post(batch(trade("a")))
    server.get("statements", batch(trade("x", quantity=11)))
    page = Page(browser, server)
    page["[data-table=breaks]"].click()
    page.shows("fields", ["quantity"])
    page["#rows tbody tr"].click()
    page["#reason"].send_keys("their typo")
    page["[value=write-off]"].click()
    eventually(lambda: server.column("reason", "resolutions") == ["their typo"])
    page.shows("fields", [])


def test_markup_in_a_trade_stays_text(browser, serve, tmp_path):
    markup = "<img src=x onerror=document.title=1>"
    (tmp_path / "f.csv").write_text(
        batch(trade(markup, account=markup), trade("r", price=markup)).replace("note", markup)
    )
    page = Page(browser, serve(config=f'[[follow]]\npath = "f.csv"\nname = "{markup}"\n'))
    page.shows("account", [markup])
    page["#rows tbody tr"].click()
    eventually(lambda: markup in page["#lineage-title"].text and markup in page["#sources"].text)
    page["[data-table=rejects]"].click()
    page.shows("value", [markup])
    assert (browser.find_elements("tag name", "img"), browser.title) == ([], "deltamatch")


def test_the_page_asks_for_a_token(browser, serve):
    token = "t" * 16
    server = serve(env={"DELTAMATCH_WRITE_TOKEN": token})
    server.ask("/v1/trades", batch(trade("a")), {"Authorization": "Bearer " + token})
    page = Page(browser, server)
    eventually(page["#token"].is_displayed)
    page["#token"].send_keys(token + "\n")
    page.shows("id", ["a"])


def test_another_origin_s_page_gets_nothing(browser, serve):
    server, other = serve(), serve(store="other")
    browser.get(other.url + "/healthz")
    script = """const [url, body, done] = arguments;
        fetch(url + '/v1/trades', {method: 'POST', mode: 'no-cors', body}).catch(() => {})
            .then(() => fetch(url + '/v1/unmatched')).then(() => done('read'), () => done('refused'));"""
    assert browser.execute_async_script(script, server.url, batch(trade("a"))) == "refused"
    assert (server.rows(), server.metric('http_replies_total{status="403"}')) == ([], 2)


def test_a_hundred_thousand_rows_are_all_in_reach(browser, server):
    server.post(batch(*lots(100_000)))
    page = Page(browser, server)
    eventually(lambda: page["#caption"].text.startswith("100,000 rows"))
    assert 10 < len(page.column("id")) < 60
    server.post(batch(trade("last", account="Z")))
    eventually(lambda: page["#caption"].text.startswith("100,001 rows"))
    browser.execute_script("document.getElementById('rows').scrollTop = 1e9")
    eventually(lambda: page.column("id")[-1] == "last")
    page["#account"].send_keys("A96")
    eventually(lambda: page["#caption"].text.startswith("1,030 of 100,001"))
