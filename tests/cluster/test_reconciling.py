import json

from desk import IN_0, IN_1, standing
from server import eventually, run
from trades import batch, trade

CONFIG = '[[counterparty]]\nname = "north"\naccounts = "D*"\n'


def test_a_day_is_reconciled_and_signed_alike_by_twins_and_by_a_rebuilt_worker(desk):
    desk.init()
    first, second, twin = (desk.worker(partition, config=CONFIG) for partition in (0, 1, 1))
    ours = [trade("a", account=IN_0), trade("b", account=IN_1), trade("c", account=IN_1, symbol="M")]
    desk.publish(batch(*ours))
    assert [row["id"] for row in desk.show("awaiting")] == ["a", "b", "c"]

    theirs = batch(ours[0], trade("b", account=IN_1, price=50))
    assert first.get("statements", theirs, counterparty="north")["accepted"] == 1
    wrong, missing = desk.show("breaks")
    assert [(row["partition"], row["ours_ids"], row["cause"]) for row in (wrong, missing)] == [
        (1, "b", "price_scale"),
        (1, "c", None),
    ]
    everywhere = ("--url", ",".join(desk.urls), "--author", "ana")
    assert run("breaks", "accept", wrong["seq"], "--partition", 1, *everywhere).returncode == 0
    assert twin.ask("/v1/breaks/accept", json.dumps({"seq": [wrong["seq"]]})).json["code"] == "not_open"
    assert twin.ask("/v1/sign-off", json.dumps({"date": "2026-05-11"})).json["code"] == "not_ready"

    second.kill()
    first.get(
        "statements", batch(ours[0], trade("b", account=IN_1, price=50), ours[2]), counterparty="north", replace="true"
    )
    first.get(
        "positions",
        f"account,symbol,quantity\n{IN_0},K,10\n{IN_1},K,10\n{IN_1},M,20\n",
        counterparty="north",
        date="2026-05-11",
    )
    second.start()
    assert desk.show("breaks") == []
    assert [(row["partition"], row["cause"]) for row in desk.show("position_breaks")] == [(1, "missed_split")]
    assert run("sign-off", "2026-05-11", "--reason", "asked", "--partition", 1, *everywhere).returncode == 0

    rebuilt = desk.worker(1, config=CONFIG)
    desk.settle()
    eventually(lambda: standing(rebuilt) == standing(second) == standing(twin))
    for table in ("sign_offs", "resolutions", "versions"):
        assert rebuilt.rows(table) == second.rows(table) == twin.rows(table)
    assert twin.column("author", "sign_offs") == twin.column("author", "resolutions") == ["ana"]
