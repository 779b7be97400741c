"""Short histories that random ones reach too seldom. Each says that two ways to the same rows must agree."""

import pytest
from histories import History
from stores import Store, comparable
from tables import lines, replay, shown


def rows(*texts):
    """Each as `action id day-and-hour name=value…`."""
    split = [text.split() for text in texts]
    return [
        {"action": action, "id": name, "time": f"2026-01-{when}:00:00Z"} | dict(cell.split("=") for cell in cells)
        for action, name, when, *cells in split
    ]


def fifo(booked):
    return History(booked, "fifo", "carry")


BUY = "new a 08T12 account=A symbol=K side=buy quantity=5 price=20"
PUT = "account=A symbol=XYZ260320P00030000"


@pytest.mark.parametrize(
    ("sealed", "later"),
    [
        (["cash_in_lieu x 07T10 account=A symbol=K amount=20"], [BUY]),
        (["split s 08T01 symbol=K ratio=2:1"], [BUY, "split copy 08T20 account=A symbol=K ratio=2:1"]),
        (["split s 06T10 symbol=K ratio=2:1", "transfer x 07T10 account=A symbol=K to_account=B"], [BUY]),
    ],
    ids=["cash in lieu", "a split and its copy", "a warning"],
)
def test_an_event_sealed_before_its_books_first_trade(tmp_path, sealed, later):
    store = Store(tmp_path / "store", fifo([]))
    store.load(rows(*sealed))
    store.roll()
    store.load(rows(*later))
    assert comparable(shown(store.path)) == store.replayed()


def test_until_leaves_out_the_warnings_of_later_events(tmp_path):
    store = Store(tmp_path / "store", fifo([]))
    store.load(rows(f"assign x 05T10 {PUT} quantity=1", f"assign y 08T10 {PUT} quantity=3"))
    assert [row["id"] for row in shown(store.path, "--until", "2026-01-07")["warnings"]] == ["x"]


def test_a_cancelled_trade_in_another_currency_brings_no_second_delivery():
    sale = f"05T10 {PUT} side=sell quantity=1 price=2"
    kept = rows(f"new a {sale} currency=USD", f"assign x 07T10 {PUT} quantity=1")
    mistake = [*rows(f"new b {sale} currency=EUR"), {"action": "cancel", "id": "c", "ref": "b"}]
    with_it, without = (lines("unmatched", replay(fifo(booked))["unmatched"]) for booked in (kept + mistake, kept))
    assert with_it == without
