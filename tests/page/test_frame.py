"""What every view shares: the connection, signing in, and the tables."""

import time

import pytest
from selenium.webdriver import ActionChains
from server import eventually, run
from trades import batch, lots, trade

LOTS = "books?tab=unmatched"


def test_a_new_store_offers_a_way_to_load_a_file(visit, server):
    page = visit(server)
    page.click("Import a file")
    page.give_file(batch(trade("a")))
    page.click("Import fills.csv")
    page.click("See the result")
    page.shows("quantity", ["10"])


def test_a_lost_connection_shows_and_heals_in_seconds(visit, server):
    server.post(batch(trade("a")))
    page = visit(server, "books")
    page.shows("quantity", ["10"])
    with server.frozen():
        page.says("No connection", "#link")
        page.says("Stale: 1 row", ".caption")
        time.sleep(5)
    server.post(batch(trade("b")))
    began = time.monotonic()
    page.shows("quantity", ["20"])
    # Far more than it needs, and far less than a rest that grows with the wait.
    assert time.monotonic() - began < 25
    assert (page.text("#link"), "Stale" in page.text(".caption")) == ("Live", False)


def test_with_the_server_down_positions_are_the_last_ones_marked_stale(visit, server):
    server.post(batch(trade("a")))
    page = visit(server)
    eventually(lambda: page.script("return performance.getEntries().some(one => one.name.includes('=positions'))"))
    server.kill()
    page.says("No connection", "#link")
    page.click("Books")
    page.shows("quantity", ["10"])
    page.says("Stale", ".caption")
    server.start().post(batch(trade("b")))
    page.shows("quantity", ["20"])


def test_a_bad_token_is_explained_and_a_reader_only_reads_and_can_leave(visit, serve, tmp_path):
    tokens = {
        role: run("token", role, "--role", role, "--tokens", tmp_path / "t").stdout.strip()
        for role in ("reader", "writer")
    }
    server = serve("--tokens", "t")
    for route, rows in (("trades", trade("a")), ("statements", trade("x", quantity=11))):
        server.ask(f"/v1/{route}", batch(rows), {"Authorization": "Bearer " + tokens["writer"]})
    page = visit(server, "breaks?break=1")
    for token, answer in (
        (f"“{tokens['reader']}”", "curly quote"),
        ("x" * 20, "does not know"),
        (tokens["reader"], "reader (reader)"),
    ):
        eventually(page["#token"].is_displayed)
        page["#token"].send_keys(token + "\n")
        page.says(answer)
    page.shows("kind", ["mismatch"])
    for view, waits_for in (
        ("breaks?break=1", "Cause"),
        ("books?id=a", "Bought"),
        ("today", "not signed"),
        ("import", "only read"),
    ):
        page.go(view)
        page.says(waits_for)
        assert not any(map(page.offers, ("Import", "Accept", "Write off", "Amend", "Enter an event", "Sign off")))
    page.click("Sign out")
    eventually(lambda: "Token" in page.text("#sign-in"))
    page["#token"].send_keys(tokens["writer"] + "\n")
    page.says("Drop a file")


def test_an_update_waits_while_it_would_move_the_row_under_the_pointer(visit, server):
    server.post(batch(trade("m", account="M")))
    page = visit(server, LOTS)
    page.shows("id", ["m"])
    ActionChains(page.browser).move_to_element(page.row("id", "m")).perform()
    server.post(batch(trade("z", account="Z")))
    page.shows("id", ["m", "z"])
    server.post(batch(trade("a")))
    page.says("Newer rows wait", ".caption")
    assert page.column("id") == ["m", "z"]
    page.move_pointer_away()
    page.shows("id", ["a", "m", "z"])


def test_a_long_table_scrolls_sorts_and_filters_and_its_address_holds_that(visit, server, tmp_path):
    server.post(batch(*lots(300_000), trade("last", quantity=99, account="Z")))
    page = visit(server, LOTS)
    page.says("300,001 rows", ".caption")
    assert 10 < len(page.column("id")) < 60
    page["[role=grid]"].send_keys("\ue010")
    page.wait(lambda: page.column("id"), lambda ids: "last" in ids)
    for order in ("ascending", "descending"):
        page.click("Quantity")
        page[f"[aria-sort={order}]"]
    page.wait(lambda: page.column("id"), lambda ids: ids[:1] == ["last"])
    page.type("find", "LAST z")
    page.says("1 of 300,001 rows", ".caption")
    page.browser.refresh()
    page.shows("id", ["last"])
    page.click("CSV")
    page.click("Excel")
    eventually(lambda: len(list(tmp_path.glob("unmatched-300001.*[vx]"))) == 2)
    for file in tmp_path.glob("unmatched-300001.*"):
        assert [line.split(",")[1] for line in run("replay", file).stdout.splitlines()] == ["id", "last"]


@pytest.mark.parametrize("width, height", [(375, 667), (667, 375)])
def test_on_a_phone_a_swipe_scrolls_and_opens_nothing(visit, server, width, height):
    server.post(batch(*lots(500)))
    page = visit(server, LOTS)
    page.resize(width, height, mobile=True)
    page.says("500 rows", ".caption")
    grid = page["[role=grid]"]
    page.script("arguments[0].scrollIntoView()", grid)
    assert grid.size["height"] > 200 and page.script("return document.documentElement.scrollWidth") <= width
    top = page.script("return arguments[0].getBoundingClientRect().top", grid)
    for kind, y in [("Start", 180), *(("Move", y) for y in range(170, 50, -10)), ("End", None)]:
        points = [{"x": 100, "y": top + y}] if y else []
        page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    eventually(lambda: page.script("return arguments[0].scrollTop", grid) > 50)
    assert "id=" not in page.browser.current_url


def test_markup_in_a_trade_stays_text(visit, serve, tmp_path):
    markup = "<img src=x onerror=document.title=1>"
    (tmp_path / "f.csv").write_text(
        batch(trade(markup, account=markup), trade("r", price=markup)).replace("note", markup)
    )
    page = visit(serve(config=f'[[follow]]\npath = "f.csv"\nname = "{markup}"\n'), LOTS)
    page.open("account", markup)
    page.says(markup, ".timeline")
    page.go("today?tab=rejects")
    page.shows("value", [markup])
    page.says(markup, ".feeds")
    assert page.browser.find_elements("tag name", "img") == []


def test_another_origin_s_page_gets_nothing(browser, serve):
    server, other = serve(), serve(store="other")
    browser.get(other.url + "/healthz")
    script = """const [url, body, done] = arguments;
        fetch(url + '/v1/trades', {method: 'POST', mode: 'no-cors', body}).catch(() => {})
            .then(() => fetch(url + '/v1/unmatched')).then(() => done('read'), () => done('refused'));"""
    assert browser.execute_async_script(script, server.url, batch(trade("a"))) == "refused"
    assert (server.rows(), server.metric('http_replies_total{status="403"}')) == ([], 2)
    assert any("CORS" in entry["message"] for entry in browser.get_log("browser"))
