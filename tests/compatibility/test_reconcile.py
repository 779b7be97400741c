"""`reconcile`, its rules, and breaks on a server. No row here is a split or an expiry, or states a multiplier."""

import json
from pathlib import Path

import pytest
from days import DAY, LOCAL, LOCAL_PROFILE, STATEMENT, batch, local_flags, trade
from program import cells, csv_file, run, table, write
from released import COLUMNS, FILE_BREAKS

T4_BREAK = "mismatch price FUND BOLT - sell 2025-03-03 t4 t4 40 410 0.4 40 410.1 0.4"


def test_breaks_pairs_and_out():
    command = ("reconcile", write("ours.csv", DAY), write("theirs.csv", STATEMENT))
    assert cells(table(*command, status=1), FILE_BREAKS) == [T4_BREAK]
    assert cells(table(*command, "--print", "breaks", "--out", "found", status=1), FILE_BREAKS) == [T4_BREAK]
    pairs = ["id t1 t1", "id t2 t2", "id t3 t3"]
    assert cells(table(*command, "--print", "pairs", status=1), "pass ours_ids theirs_ids") == pairs
    assert cells(csv_file("found/breaks.csv"), FILE_BREAKS) == [T4_BREAK]
    assert cells(csv_file("found/pairs.csv"), "pass ours_ids theirs_ids") == pairs
    assert csv_file("found/rejects.csv") == []
    assert "BOLT" in Path("found/report.html").read_text("utf-8")


def test_agreement_is_status_0_and_ours_may_be_a_store():
    run("replay", write("day.csv", DAY), "--store", "store")
    assert table("reconcile", "store", "day.csv") == []
    run("reconcile", "store", "absent.csv", status=2)


def test_the_passes():
    ours = [trade("a"), trade("b1", symbol="B"), trade("b2", price=12, symbol="B"), trade("d", symbol="D")]
    ours += [trade("c1", symbol="C"), trade("c2", quantity=4, symbol="C"), trade("e", symbol="E")]
    theirs = [trade("m"), trade("n", quantity=2, price=11, symbol="B"), trade("p", quantity=3, symbol="D")]
    theirs += [
        trade("o1", quantity=2, symbol="C"),
        trade("o2", quantity=3, symbol="C"),
        trade("q", "sell", 7, 3, symbol="F"),
    ]
    command = ("reconcile", write("ours.csv", batch(*ours)), write("theirs.csv", batch(*theirs)))
    pairs = cells(table(*command, "--print", "pairs", status=1), "pass ours_ids theirs_ids")
    assert pairs == ["one_to_one a m", "many_to_one b1;b2 n", "many_to_many c1;c2 o1;o2"]
    breaks = cells(table(*command, status=1), "kind fields ours_ids theirs_ids")
    assert breaks == ["mismatch quantity d p", "only_ours - e -", "only_theirs - - q"]


def test_trade_date_keeps_one_date():
    ours, theirs = write("ours.csv", DAY + trade("a")), write("theirs.csv", STATEMENT + trade("a"))
    assert table("reconcile", ours, theirs, "--trade-date", "2025-03-04") == []
    assert len(table("reconcile", ours, theirs, "--trade-date", "2025-03-03", status=1)) == 1


def test_positions():
    ours = write("ours.csv", DAY + trade("a"))
    held = write("held.csv", "account,symbol,position\nDESK,ACME,30\nFUND,BOLT,-40\n")
    assert table("reconcile", ours, "--positions", held, "--trade-date", "2025-03-03") == []
    breaks = table("reconcile", ours, "--positions", held, status=1)
    assert cells(breaks, "kind symbol ours_quantity theirs_quantity") == ["mismatch ACME 31 30"]


@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_input_flags_for_one_side(side):
    plain = "id,time,account,symbol,currency,side,quantity,price\nn1,2025-04-03T08:00:00Z,ALPS,CAFÉ,CHF,buy,2,1.25\n"
    files = [write("local.csv", LOCAL), write("plain.csv", plain)][:: 1 if side == "ours" else -1]
    flags = [f"--{side}-profile", write("desk.toml", LOCAL_PROFILE), *local_flags(f"--{side}-")]
    flags += ["--rules", write("rules.toml", "[window]\nseconds = 1")]
    assert cells(table("reconcile", *files, *flags, "--print", "pairs"), "pass account currency") == ["id ALPS CHF"]


def test_input_flags_for_both_sides():
    flags = ["--profile", write("desk.toml", LOCAL_PROFILE), *local_flags(), "--print", "pairs"]
    pairs = table("reconcile", write("local.csv", LOCAL), "local.csv", *flags)
    assert cells(pairs, "ours_ids account symbol trade_date theirs_price") == ["n1 ALPS CAFÉ 2025-04-03 1.25"]


OUR_TRADE = {
    "id": "a",
    "time": "2025-03-03T10:00:00Z",
    "account": "DESK",
    "symbol": "ACME",
    "currency": "USD",
    "side": "buy",
    "quantity": 100,
    "price": 10,
    "fee": 1,
}
HALF = {"id": "m", "quantity": 50, "fee": "0.5"}


@pytest.mark.parametrize(
    ("rules", "differences"),
    [
        ('ignore = ["account"]', [{"account": "OTHER"}]),
        ('ignore = ["currency"]', [{"currency": "EUR"}]),
        ("from = 2025-03-04", [{"price": 99}]),
        ("[tolerance]\nquantity = 1", [{"quantity": 101}]),
        ('[tolerance]\nprice = "1%"', [{"price": "10.1"}]),
        ("[tolerance]\nfee = 0.5", [{"fee": "1.5"}]),
        ('[tolerance]\naverage = "1%"\ncash = 10', [HALF, HALF | {"id": "n", "price": "10.2"}]),
        ("[window]\ndays = 1", [{"time": "2025-03-04T10:00:00Z"}]),
        ('[aliases.symbols]\n"ACME B" = "ACME"', [{"symbol": "ACME B"}]),
        ('[aliases.accounts]\n"17" = "DESK"', [{"account": "17"}]),
    ],
)
def test_a_rule_accepts_what_is_otherwise_a_break(rules, differences):
    theirs = write("theirs.json", json.dumps([OUR_TRADE | one for one in differences]))
    command = ("reconcile", write("ours.json", json.dumps([OUR_TRADE])), theirs)
    assert table(*command, status=1) != []
    assert table(*command, "--rules", write("rules.toml", rules)) == []


def test_rules_that_ignore_ids_and_compare_times():
    theirs = write("theirs.json", json.dumps([OUR_TRADE | {"time": "2025-03-03T10:02:00Z"}]))
    command = ("reconcile", write("ours.json", json.dumps([OUR_TRADE])), theirs, "--rules", "rules.toml")
    write("rules.toml", 'ignore = ["id"]')
    assert cells(table(*command, "--print", "pairs"), "pass") == ["one_to_one"]
    write("rules.toml", "[window]\nseconds = 60")
    assert table(*command, status=1) != []


def test_live_breaks_and_statements(desk):
    assert cells(desk.rows("breaks"), COLUMNS["breaks"]) == [f"{T4_BREAK} 4 0"]
    assert desk.rows("breaks", seq="4,5") == desk.rows("breaks") != desk.rows("breaks", seq=5)
    assert cells(desk.rows("statements"), "id price") == ["t1 187.5", "t2 187.9", "t3 189.25", "t4 410.1"]
    assert cells(table("show", "breaks", "--url", desk.url), FILE_BREAKS) == [T4_BREAK]


def test_our_rows_after_the_statement_are_not_yet_breaks_and_breaks_age(server):
    server.post("trades", batch(trade("a", time="2025-03-03T10:00:00Z"), trade("b", time="2025-03-06T10:00:00Z")))
    receipt = server.post(
        "statements", batch(trade("m", "sell", 5, 3, time="2025-03-05T10:00:00Z"), "cancel,c,x,,,,,,,,\n")
    )
    assert (receipt["accepted"], receipt["pending"], server.get("status")["statements_pending"]) == (2, 1, 1)
    assert sorted(cells(server.rows("breaks"), "kind age")) == ["only_ours 2", "only_theirs 0"]


def test_resolutions(server):
    def resolve(route, seqs, **more):
        return server.ask(f"/v1/breaks/{route}", json.dumps({"seq": seqs, "reason": "agreed", **more}))

    server.post("trades", batch(trade("a"), trade("b", quantity=5, symbol="BOLT")))
    seen = server.post("statements", batch(trade("m", symbol="ACMF")))["version"]
    seqs = {row["symbol"]: row["seq"] for row in server.rows("breaks")}
    assert resolve("pair", [seqs["ACME"], seqs["ACMF"]], version=seen).status == 200

    server.post("trades", batch("amend,e1,b,,,,,6,,,\n"))
    for refused in (resolve("write-off", [seqs["BOLT"]], version=seen), resolve("write-off", [seqs["ACME"]])):
        assert (refused.status, refused.json["code"]) == (409, "not_open")
    assert resolve("write-off", [seqs["BOLT"]]).status == 200
    assert server.rows("breaks") == []

    server.post("trades", batch("amend,e2,b,,,,,7,,,\n"))
    assert cells(server.rows("resolutions"), "kind state reason ours_ids theirs_ids") == [
        "pair standing agreed a m",
        "write_off reopened agreed b -",
    ]
    assert cells(server.rows("breaks"), "ours_ids") == ["b"]


@pytest.mark.parametrize("by_flag", [True, False])
def test_a_servers_rules_are_remembered(serve, by_flag):
    write("rules.toml", "[tolerance]\nprice = 0.1")
    first = serve("--rules", "rules.toml") if by_flag else serve(settings='rules = "rules.toml"')
    first.post("trades", DAY)
    assert first.stop() == 0
    second = serve()
    assert second.post("statements", STATEMENT)["accepted"] == 4
    assert second.rows("breaks") == []
