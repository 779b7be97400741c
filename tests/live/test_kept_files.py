"""The prices and the profiles that a store keeps beside its rows."""

import pytest
from server import ROOT, run

DAY = (ROOT / "examples/day.csv").read_text()
MARKS = "date,symbol,price\n2026-03-02,AAPL,189\n2026-03-02,MSFT,408.25\n"
RATES = "date,currency,rate\n2026-03-02,USD,1.1\n"


@pytest.mark.parametrize("base", ["usd", "EUR\0"])
@pytest.mark.parametrize("dry_run", ["true", "false"])
def test_rates_that_could_not_be_read_back_are_refused(server, base, dry_run):
    assert server.ask("/v1/rates", RATES, base=base, dry_run=dry_run).status == 400
    assert server.get("rates", RATES, base="EUR")["accepted"] == 1


def test_a_header_far_wider_than_its_lines_is_refused(server):
    reply = server.ask("/v1/marks", "date,symbol,price" + "," * 2000 + "\n" + "2026-03-02,A,1\n" * 5000)
    assert reply.status == 400 and "2003 columns" in reply.json["error"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-5],
        lambda text: text.replace("408", "409"),
        lambda text: text[: text.index("#")],
        lambda _: "",
    ],
)
def test_damaged_marks_are_named_and_give_no_figure(server, damage):
    server.post(DAY)
    server.get("marks", MARKS)
    kept = server.store / "marks.csv"
    kept.write_text(damage(kept.read_text()))
    for done in (run("verify", "--store", server.store), run("report", "pnl", "--store", server.store)):
        assert done.returncode == 2 and "marks.csv is damaged" in done.stderr
    assert server.ask("/v1/pnl").status == 500
    assert server.get("rates", RATES, base="EUR")["accepted"] == 1
    kept.unlink()
    (server.store / ".marks.csv.0badf00d.part").touch()
    assert server.get("marks", MARKS)["accepted"] == 2
    assert run("verify", "--store", server.store).returncode == 0 and not list(server.store.glob(".*.part"))


@pytest.mark.parametrize("columns", ["fee=", "account=", "id=\nfee="])
def test_a_saved_profile_leaves_out_what_its_reading_did(server, columns):
    corrected = server.get("inspect", DAY, columns=columns, account="Q", save_as="mine")["rows"]
    assert corrected != server.get("inspect", DAY)["rows"]
    assert server.get("inspect", DAY, profile="mine")["rows"] == corrected


def test_saving_over_a_profile_keeps_its_rules(server):
    (server.store / "profiles").mkdir()
    (server.store / "profiles/mine.toml").write_text(
        'account = "PB"\n[[rule]]\nset.price = { from = "{price}", divide_by = "100" }\n'
    )
    rows = "time,symbol,side,quantity,price,levy,ticket\n2026-03-02T10:00:00Z,VOD,buy,10,7500,2,t\n"
    server.get("inspect", rows, profile="mine", columns="fee=levy\nid=ticket", currency="EUR", save_as="mine")
    (row,) = server.get("inspect", rows, profile="mine")["rows"]
    assert [row[name] for name in ("account", "currency", "price", "fee", "id")] == ["PB", "EUR", "75", "2", "t"]


def test_a_view_as_of_a_time_yet_to_come_follows_the_store(server):
    counts = []
    for rows in (DAY, "id,time,symbol,side,quantity,price\nz,2026-03-02,IBM,buy,1,5\n"):
        server.post(rows)
        counts.append(server.get("view", table="positions", as_of="2200-01-01")["count"])
    assert counts == [2, 3]
