import pytest
from server import eventually

HEADER = "id,time,account,symbol,side,quantity,price,fee\n"


def rows(*lines):
    return HEADER + "".join("{},2026-03-02T15:00:00Z,{}\n".format(*line.split(",", 1)) for line in lines)


@pytest.fixture
def page(visit, server):
    server.post(rows("o1,A,IBM,buy,8,100,1", "o2,A,KO,buy,5,60,1", "o3,A,XOM,buy,7,90,1"))
    server.get("statements", rows("t1,A,IBX,buy,8,101,1", "o2,A,KO,buy,5,60,3", "t3,A,ORCL,sell,2,50,1"))
    page = visit(server, "breaks")
    page.shows("symbol", ["IBM", "IBX", "KO", "ORCL", "XOM"])
    return page


def test_a_break_shows_both_sides_and_its_fix_is_previewed_and_accepted(page, server):
    page.open("symbol", "KO")
    page.says("Only the fee differs", "aside")
    assert page.text(".differs").split() == ["Fee", "≠", "1", "3"]
    page.says("fee 3", "aside .changes")
    page.browser.refresh()
    page.says("Only the fee differs", "aside")
    page.click("Accept")
    page.says("Lots: 1 change", "dialog")
    assert server.column("fee", symbol="KO") == ["1"]
    page.click("Accept")
    page.says("Accepted 1 break", "#toast")
    assert server.column("fee", symbol="KO") == ["3"]


def test_a_write_off_is_confirmed_listed_and_can_be_undone_all_by_keyboard(page, server):
    page["[role=grid]"].send_keys("j jjjj w")
    page.says("Write off: 2 breaks", "dialog")
    page.press("too small\n")
    page.says("Wrote off 2 breaks", "#toast")
    page.shows("symbol", ["IBX", "KO", "ORCL"])
    page.click("See the resolutions")
    page.shows("reason", ["too small"])
    page["[role=grid]"].send_keys("ju")
    page.says("Undo 1 action", "dialog")
    page.press("\n")
    eventually(lambda: len(server.rows("breaks")) == 5)


def test_a_break_that_changed_after_it_was_chosen_is_not_paired(page, server):
    page.tick("symbol", "IBM")
    server.post('{"action":"amend","ref":"o1","quantity":80000}')
    page.wait(lambda: page.column("ours_quantity"), lambda cells: "80,000" in cells)
    page.tick("symbol", "IBX")
    page.click("Pair")
    page["[name=anyway]"].click()
    page.type("reason", "same trade\n")
    page.says("has changed", "dialog")
    assert server.rows("resolutions") == []


def test_unlike_trades_pair_only_after_a_warning_is_answered(page, server):
    page.tick("symbol", "IBM")
    page.tick("symbol", "ORCL")
    page.click("Pair")
    page.type("reason", "by mistake\n")
    page.says("differ in symbol and side and quantity", "dialog")
    assert server.rows("resolutions") == []
    page["[name=anyway]"].click()
    page.click("Pair")
    eventually(lambda: server.column("kind", "resolutions") == ["pair"])


def test_a_choice_stays_in_sight_and_each_action_starts_afresh(page, server):
    page.tick("symbol", "IBM")
    assert page.row("symbol", "IBM").get_attribute("aria-selected") == "true"
    page.type("find", "xom")
    page.shows("symbol", ["XOM"])
    server.post(rows("o4,A,XOM,buy,1,91,1"))
    page.shows("symbol", ["XOM", "XOM"])
    assert "1 chosen" in page.text(".chips") and "buy 8 IBM" in page.text(".chips")
    page.click("Resolutions")
    page.says("Nothing has been done")
    page.browser.back()
    page.says("1 chosen")
    page.click("Note")
    page.type("note", "asked them\n")
    page.says("Noted 1 break", "#toast")
    page.click("Choose all")
    page.says("2 chosen")
    page.click("Note")
    assert page["dialog [name=note]"].get_attribute("value") == ""
    page.click("Close")
    page.click("Assign")
    page.type("to", "ops\n")
    page.shows("assignee", ["ops", "ops"])
