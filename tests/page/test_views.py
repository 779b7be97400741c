from server import eventually
from trades import amend, batch, trade

NORTH = '[[counterparty]]\nname = "north"\naccounts = ["A"]\n[groups]\nFund = ["A", "B"]\n'


def test_an_unknown_file_is_corrected_saved_as_a_profile_and_only_then_written(visit, server):
    odd = "Nr,When,What,Way,Stk,Each\n1,2026-03-02 10:00,K,buy,3,5\n2,2026-03-02 11:00,K,buy,x,5\n"
    page = visit(server, "import")
    page.give_file(odd)
    for at, field in enumerate(["id", "time", "symbol", "side", "quantity", "price"]):
        page.pick(f"column-{at}", field)
        page.wait(lambda: page.browser.current_url, lambda url: "columns=" in url)
        eventually(
            lambda at=at, field=field: (
                page.script(f"return document.querySelector('[name=column-{at}]')?.value") == field
            )
        )
    page.says("1 new, 1 rejected")
    page.says("buy 3 K at 5")
    assert "fee" in page["[name=column-0]"].text.split("\n")
    page.type("name", "odd\n")
    page.says("Saved the profile odd")
    page.wait(lambda: page.browser.current_url, lambda url: "profile=odd" in url)
    page.says("1 new, 1 rejected")
    assert server.rows() == []
    page["[name=partial]"].click()
    page.click("Import fills.csv")
    page.says("Imported fills.csv")
    assert server.post(odd.replace("x", "4"), profile="odd")["accepted"] == 1
    assert server.column("quantity") == ["3", "4"]


def test_a_day_is_reconciled_signed_and_restated(visit, serve):
    server = serve(config=NORTH)
    server.post(batch(trade("a")))
    page = visit(server)
    page.click("Import its statement")
    page.give_file(batch(trade("a")))
    page.click("Import fills.csv")
    page.says("Imported")
    page.click("Today")
    page.says("Statement has come")
    page.click("Sign off")
    page.says("Sign off 2026-05-11", "dialog")
    page.click("Sign off")
    page.says("Signed by http")

    server.post(batch(amend("x", "a", price=6)))
    page.click("1 restatement")
    page.shows("cost", ["60.00"])
    page.open("id", "a")
    page.wait(lambda: page.column("table"), lambda tables: tables[:2] == ["daily", "unmatched"])
    page.click("Who did what")
    page.shows("what", ["", "sign off", "statement", "", "counterparties"])


def test_a_lot_s_story_follows_the_book_and_the_version(visit, server):
    server.post(batch(trade("a"), trade("b", account="B")))
    page = visit(server, "books")
    page.open("account", "A")
    page.shows("id", ["a"])
    page.open("id", "a")
    page.says("Still open", ".timeline")

    page.click("Enter an event")
    for name, text in (("time", "2026-05-12"), ("ratio", "2:1\n")):
        page.type(name, text)
    page.says("buy 20 K at 2.5", "dialog")
    assert len(server.rows("daily")) == 2
    page.click("Book it")
    page.says("10 K at 5 in A → 20 K at 2.5 in A", ".timeline")
    assert ", 2:1" in page.text(".timeline")

    server.post("id,time,account,symbol,side,quantity,price\nc,2026-05-13,A,K,sell,20,3")
    page.says("P&L 10.00", ".timeline")
    assert "Still open" not in page.text(".timeline")
    page.type("at", "2\n")
    page.says("a at version 2", "aside")
    assert "Split" not in page.text(".timeline") and not page.offers("Amend")


def test_a_closed_trade_is_found_by_its_id_and_amended_and_cancelled(visit, server):
    server.post(batch(trade("a"), trade("b", "sell", 10, 6, second=1)))
    page = visit(server, "books")
    page.type("id", "a\n")
    page.click("Amend")
    page.type("price", "4\n")
    page.says("Realised P&L", "dialog")
    page.click("Book it")
    page.shows("realized_pnl", ["20.00"])
    page.click("Cancel it")
    page.click("Book it")
    page.says("Cancelled", ".timeline")
    assert server.column("id") == ["b"]


def test_an_event_s_form_starts_with_its_terms(visit, server):
    server.post(batch(trade("a")))
    server.post("action,id,time,symbol,ratio\nsplit,s,2026-05-12,K,2:1")
    page = visit(server, "books")
    page.type("id", "s\n")
    page.says("ratio 2:1", ".timeline")
    page.click("Amend")
    assert page["dialog [name=ratio]"].get_attribute("value") == "2:1"
    page.type("ratio", "3:1\n")
    page.says("buy 30 K", "dialog")
    page.click("Book it")
    page.says("Split s, 3:1", ".timeline")


def test_pnl_names_a_missing_mark_and_leads_down_to_the_closes(visit, serve):
    server = serve(config=NORTH)
    server.post(batch(trade("a"), trade("b", "sell", 4, 6, second=1), trade("c", account="B")))
    page = visit(server, "pnl")
    page.says('no mark for "K"')
    page.click("Import marks")
    page.give_file("date,symbol,price\n2026-05-11,K,7\n")
    page.click("Import fills.csv")
    page.click("See the result")
    page.shows("total", ["36.00"])
    assert page.script(
        "return Chart.getChart(document.querySelector('canvas')).data.datasets.map(one => one.data)"
    ) == [[4], [32], [36]]
    server.get("marks", "date,symbol,price\n2026-05-11,K,8\n")
    page.shows("total", ["52.00"])
    for column, value in (("group", "Fund"), ("account", "A"), ("symbol", "K")):
        page.open(column, value)
    page.shows("gain", ["4.00"])
    page.browser.refresh()
    page.open("close_id", "b")
    page.says("Closed by b", ".timeline")


def test_an_edit_reaches_only_the_trade_that_is_open_and_as_it_was_previewed(visit, server):
    server.post(batch(trade("9"), trade("9", account="B"), trade("9", quantity=7, second=86400)))
    page = visit(server, "books?id=9&trade=1")
    page.click("Amend")
    page.type("account", "B\n")
    page.says("another trade with the id 9", "dialog")
    page.type("account", "A")
    page.type("price", "6\n")
    page.says("buy 10 K at 6", "dialog")
    server.post('{"action":"amend","ref":"9","account":"A","trade_date":"2026-05-11","quantity":80000}')
    page.click("Book it")
    page.says("buy 80000 K at 6", "dialog")
    assert server.column("price") == ["5", "5", "5"]
    page.click("Book it")
    eventually(lambda: server.column("price") == ["6", "5", "5"])


def test_an_import_writes_only_what_was_last_shown(visit, server):
    page = visit(server, "import")
    page.give_file("id,time,symbol,side,quantity,price\na,2026-03-02,K,buy,1,5\nb,2026-03-02,K,buy,2,5\n")
    page.says("2 new")
    page.type("account", "ZED")
    page.script("document.querySelector('.booking button').click()")
    page.press("\t")
    page.says("in ZED")
    server.post("id,time,account,symbol,side,quantity,price\na,2026-03-02,ZED,K,buy,1,5\n")
    page.click("Import fills.csv")
    page.says("1 new, 1 booked already")
    assert server.column("id") == ["a"]
