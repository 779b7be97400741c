"""What a desk can do by mistake, or leave unfinished."""

import json

import pytest
from desk_rows import act, cells, row, text

CONFIG = """
[store]
retention_days = 0
[[counterparty]]
name = "north"
accounts = "A*"
[[counterparty]]
name = "south"
accounts = "B*"
"""
CALL = "K     260306C00020000"
BUY = row("a", 2, "K", "buy", 100, 5)


@pytest.fixture
def desk(serve):
    return serve(config=CONFIG)


def state(desk, *rows, by="north", **query):
    return desk.ask("/v1/statements", text(*rows), counterparty=by, **query)


def hold(desk, day, table):
    return desk.ask("/v1/positions", table, counterparty="north", date=f"2026-03-{day:02}")


def sign(desk, date="2026-03-02", **more):
    return desk.ask("/v1/sign-off", json.dumps({"date": date} | more))


def test_one_broker_s_silence_cannot_cancel_an_event_of_all_accounts(desk):
    other, split = BUY | {"id": "b", "account": "B"}, row("s", 3, "K", account="", action="split", ratio="2:1")
    desk.post(text(BUY, other, split))
    state(desk, BUY, split | {"account": "A"})
    state(desk, other, by="south", date="2026-03-03")
    assert act(desk, "accept", desk.column("seq", "breaks")).json["code"] == "no_fix"
    assert desk.column("quantity") == ["200", "200"]


@pytest.mark.parametrize("table", ["awaiting", "position_breaks"])
def test_a_vacuum_keeps_unfinished_work(desk, table):
    desk.post(text(BUY))
    if table == "position_breaks":
        state(desk, BUY)
        hold(desk, 2, "account,symbol,quantity\nA,K,101\n")
    desk.do("roll")
    desk.do("vacuum")
    assert desk.column("symbol", table) == ["K"]
    state(desk, BUY)
    hold(desk, 2, "account,symbol,quantity\nA,K,100\n")
    desk.do("roll")
    desk.do("vacuum")
    assert desk.rows("daily") == []


def test_a_day_is_signed_against_its_own_positions(desk):
    desk.post(text(BUY))
    state(desk, BUY)
    for day, quantity in [(2, 101), (3, 100)]:
        hold(desk, day, f"account,symbol,quantity\nA,K,{quantity}\n")
    assert "position breaks: 1" in sign(desk).json["error"]
    assert "has not begun" in sign(desk, "2162-03-02").json["error"]
    assert "nothing to sign" in sign(desk, "2026-03-03", accounts=["TYPO"]).json["error"]
    assert sign(desk, "2026-03-03", accounts=["A"]).status == 200


@pytest.mark.parametrize(
    ("later", "held"), [([], "A,K,60\nA2,K,40\n"), ([row("b", 4, "K", "buy", 100, 2.5)], "A,K,300\n")]
)
def test_a_ratio_that_has_another_explanation_is_no_split(desk, later, held):
    desk.post(text(BUY, *later))
    state(desk, BUY, *later)
    hold(desk, 5, "account,symbol,quantity\n" + held)
    assert set(desk.column("cause", "position_breaks")) == {None}


@pytest.mark.parametrize(("day", "deliveries"), [(6, [200, 300]), (6, [200]), (4, [])])
def test_a_close_that_may_be_an_assignment_is_no_expiry(desk, day, deliveries):
    sold = row("a", 2, CALL, "sell", 5, 1)
    desk.post(text(sold))
    shares = [row(f"d{quantity}", day, "K", "sell", quantity, 20) for quantity in deliveries]
    state(desk, sold, row("x", day, CALL, "buy", 5, 0), *shares)
    assert set(desk.column("cause", "breaks")) == {None}


def test_the_late_partner_of_a_written_off_row_is_not_booked_again(desk):
    desk.post(text(BUY))
    state(desk, date="2026-03-02")
    written_off = act(desk, "write-off", [desk.column("seq", "breaks")[0]], reason="late").json["version"]
    state(desk, BUY | {"id": "theirs"})
    assert f"action {written_off}" in act(desk, "accept", desk.column("seq", "breaks")).json["error"]
    act(desk, "undo", [written_off])
    assert (desk.rows("breaks"), desk.column("quantity")) == ([], ["100"])


def test_a_mistyped_year_can_be_taken_back(desk):
    desk.post(text(BUY, row("b", 3, "K", "buy", 1, 5)))
    state(desk, BUY, BUY | {"id": "z", "time": "2162-03-02T15:00:00Z"})
    assert state(desk, date="2162-03-02").status == 409
    state(desk, date="2162-03-02", replace="true")
    assert (desk.rows("breaks"), desk.column("id", "awaiting")) == ([], ["b"])


@pytest.mark.parametrize("acquired", ["date acquired", "open date", "opened"])
def test_lots_are_compared_by_the_day_acquired(desk, acquired):
    trades = [BUY, row("b", 3, "K", "buy", 100, 5)]
    desk.post(text(*trades))
    state(desk, *trades)
    for first, fields in [(120, ["lots"]), (100, [])]:
        lots = f"A,K,{first},5,2026-03-02\nA,K,{200 - first},5,2026-03-03\n"
        assert hold(desk, 3, f"account,symbol,quantity,cost/share,{acquired}\n{lots}").status == 200
        assert cells(desk.rows("position_breaks"), "fields") == fields
    stale = hold(desk, 3, "as of,account,symbol,quantity\n2026-03-02,A,K,200\n")
    assert "not the statement's date" in stale.json["rejects"][0]["reason"]
