"""Events as a user meets them: instruments, the warnings in the summary, and stores that the release made."""

import csv
import shutil

import pytest
from server import ROOT, run

HEADER = "action,id,time,account,symbol,side,quantity,price,ratio\n"
FUTURES_OPTION = (
    HEADER + "new,a,2026-01-05T15:00:00Z,A,ESM6 C5000,buy,2,10,\n"
    "exercise,x,2026-03-02T15:00:00Z,A,ESM6 C5000,,,,\n"
    "new,b,2026-03-03T15:00:00Z,A,ES JUN26,sell,1,5100,\n"
)
INSTRUMENTS = (
    "symbol,multiplier,underlying,right,strike,alias\nES*,50,,,,\nESM6 C5000,,ESM6,C,5000,\nESM6,,,,,ES JUN26\n"
)


def cells(done, *names):
    return [tuple(row[name] for name in names) for row in csv.DictReader(done.stdout.splitlines())]


@pytest.mark.parametrize(
    "saved",
    [
        INSTRUMENTS.encode(),
        INSTRUMENTS.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        ("Contracts\n\n" + INSTRUMENTS.replace(",", ";").replace("5000;\n", "5000,0;\n")).encode(),
        INSTRUMENTS.replace(",", "\t").encode("utf-16"),
    ],
)
def test_instruments_give_multipliers_terms_and_aliases(tmp_path, saved):
    (tmp_path / "i.csv").write_bytes(saved)
    done = run("replay", "-", "--instruments", tmp_path / "i.csv", "--print", "matches", input=FUTURES_OPTION)
    assert (done.returncode, cells(done, "symbol", "open_price", "pnl")) == (0, [("ESM6", "5010", "4500")])


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("symbol,multipler\nK,5\n", 'i.csv:1: the column "multipler"'),
        ("symbol,multiplier\nK,5\nK,6\n", "i.csv:3: symbol"),
        ("symbol,multiplier\nK,0\n", "i.csv:2: multiplier"),
        ("symbol,alias\nK*,L\n", "i.csv:2: alias"),
    ],
)
def test_a_fault_in_the_instruments_names_its_line(tmp_path, text, says):
    (tmp_path / "i.csv").write_text(text)
    done = run("replay", "-", "--instruments", tmp_path / "i.csv", input=FUTURES_OPTION)
    assert (done.returncode, says in done.stderr) == (2, True), done.stderr


def test_warnings_are_grouped_and_fail_only_a_strict_run(server, tmp_path):
    typos = HEADER + "".join(f"expire,x{n},2026-03-20T15:00:00Z,A,TYPO{n},,,,\n" for n in range(3))
    for where in ([], ["--store", tmp_path / "book"], ["--to", server.url]):
        done = run("replay", "-", *where, input=typos)
        assert (done.returncode, done.stderr.count("no_effect"), "and 2 more like it" in done.stderr) == (0, 1, True)
        assert run("replay", "-", *where, "--strict", input=typos).returncode == 1
    assert run("roll", "--store", tmp_path / "book").returncode == 0
    assert cells(run("show", "warnings", "--store", tmp_path / "book"), "id", "source")[0] == (
        "x0",
        "(standard input):2",
    )
    assert [row["kind"] for row in server.rows("warnings", symbol="TYPO1")] == ["no_effect"]


def test_a_split_that_the_release_booked_is_not_booked_again_from_another_source(tmp_path):
    store = shutil.copytree(ROOT / "tests/compatibility/stores/edits/store", tmp_path / "store")
    daily = csv.DictReader(run("show", "daily", "--store", store).stdout.splitlines())
    rows = list(daily)
    edited = {row["ref"] or row["id"] for row in rows if row["action"] in ("amend", "cancel")}
    splits = [row for row in rows if row["action"] == "split" and row["id"] not in edited]
    assert splits
    before = run("show", "positions", "--store", store).stdout
    again = "".join(
        f"split,again{n},{s['time']},{s['account']},{s['symbol']},,,,{s['ratio']}\n" for n, s in enumerate(splits)
    )
    assert f"{len(splits)} accepted" in run("replay", "-", "--store", store, input=HEADER + again).stderr
    assert run("show", "positions", "--store", store).stdout == before
