"""`replay --store`, `show`, `explain`, `roll`, `verify`, `vacuum` and `restore`."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from days import DAY, DAY_LOTS, LOT, batch, trade
from program import cells, run, table, write

STORE = ("--store", "store")


@pytest.fixture(autouse=True)
def loaded(own_surroundings):
    assert cells(table("replay", write("day.csv", DAY), *STORE), LOT) == DAY_LOTS


def shown(*flags, name="unmatched", columns=LOT):
    return cells(table("show", name, *STORE, *flags), columns)


def test_loading_again_adds_nothing_and_prints_the_whole_store():
    assert cells(table("replay", "day.csv", *STORE), LOT) == DAY_LOTS
    rows = table("replay", "-", *STORE, stdin=batch(trade("a")))
    assert cells(rows, "seq id") == ["2 t2", "6 a", "4 t4"]


def test_the_method_is_fixed_and_multipliers_can_be_added_but_not_changed():
    run("replay", "day.csv", *STORE, "--method", "lifo", status=2)
    run("replay", "day.csv", *STORE, "--config", write("first.toml", '[multipliers]\n"COAL" = 5'))
    run("replay", "day.csv", *STORE, "--config", write("second.toml", '[multipliers]\n"COAL" = 6'), status=2)
    run("replay", "-", *STORE, stdin=batch(trade("a", symbol="COAL")))
    assert shown("--symbol", "COAL", columns="multiplier") == ["5"]


def test_strict_is_remembered():
    run("replay", "day.csv", *STORE, "--config", write("strict.toml", "[store]\nstrict = true"))
    rows = "id,time,symbol,side,quantity,price,colour\na,2025-03-04,ACME,buy,1,1,red\n"
    assert cells(table("replay", "-", *STORE, stdin=rows, status=1), LOT) == DAY_LOTS


def test_filters_and_the_past():
    assert shown("--account", "FUND") == shown("--symbol", "BOLT") == ["t4 40 410"]
    assert shown("--version", 3) == ["t2 30 188"]
    assert shown("--until", "2025-03-03T14:40:00Z") == ["t1 100 187.5", "t2 50 187.9"]
    assert shown("--until", "2025-03-03 09:40", "--timezone", "America/New_York", "--version", 2) == [
        "t1 100 187.5",
        "t2 50 188",
    ]
    assert shown("--until", "2025-03-03") == DAY_LOTS
    assert shown("--until", "04/03/2025", "--date-order", "dmy") == DAY_LOTS
    before = datetime.now(UTC).isoformat()
    run("replay", "-", *STORE, stdin=batch(trade("a")))
    assert shown("--as-of", before) == DAY_LOTS
    assert run("show", "unmatched", *STORE, "--version", 99, status=2).stdout == ""


def test_explain():
    story = table("explain", "t2", *STORE)
    assert cells(story, "event id quantity price") == [
        "new t2 50 188",
        "amend t5 - 187.9",
        "closed_by t3 20 189.25",
        "unmatched t2 30 187.9",
    ]
    assert cells(story[:2], "version file line") == ["2 day.csv 3", "5 day.csv 7"]
    assert cells(table("explain", "t3", *STORE), "event") == ["new", "closes", "closes"]
    assert cells(table("explain", "t2", *STORE, "--version", 2), "event") == ["new", "unmatched"]
    early = table("explain", "t2", *STORE, "--until", "2025-03-03T14:40:00Z", "--as-of", "2200-01-01")
    assert cells(early, "event") == ["new", "amend", "unmatched"]
    run("explain", "absent", *STORE, status=1)


def test_a_roll_takes_a_version_and_changes_no_answer():
    matches = shown(name="matches", columns="open_id pnl")
    run("roll", *STORE)
    assert (shown(), shown(name="matches", columns="open_id pnl")) == (DAY_LOTS, matches)
    assert cells(table("replay", "day.csv", "-", *STORE, stdin=batch(trade("a"))), "seq id")[1] == "7 a"
    run("verify", *STORE)


def test_vacuum_sets_days_aside_and_then_deletes_them():
    def files():
        return {path for path in Path("store").rglob("*") if path.is_file()}

    run("roll", *STORE)
    run("vacuum", *STORE)
    brief = ("--config", write("brief.toml", "[store]\nretention_days = 0\nset_aside_days = 7"))
    before = files()
    run("vacuum", "--dry-run", *STORE, *brief)
    assert files() == before and shown("--version", 3) == ["t2 30 188"]

    run("vacuum", *STORE, *brief)
    run("show", "unmatched", *STORE, "--version", 3, status=2)
    assert shown() == DAY_LOTS
    assert shown("--account", "DESK", name="positions", columns="realized_pnl") == ["199.6"]
    run("replay", "-", *STORE, stdin=batch(trade("old", time="2025-03-03T10:00:00Z")), status=1)
    before = files()
    run("vacuum", *STORE, "--config", write("none.toml", "[store]\nset_aside_days = 0"))
    assert len(files()) < len(before) and shown() == DAY_LOTS


def test_restore_makes_a_store_that_stands_alone():
    run("restore", *STORE, "--version", 3, "--to", "backup")
    run("verify", "--store", "backup")
    assert cells(table("show", "unmatched", "--store", "backup"), LOT) == ["t2 30 188"]
    assert cells(table("replay", "day.csv", "--store", "backup"), LOT) == DAY_LOTS


def test_verify_is_2_at_damage():
    run("roll", *STORE)
    for path in filter(Path.is_file, Path("store").rglob("*")):
        path.write_bytes(bytes(byte ^ 0x55 for byte in path.read_bytes()))
    assert run("verify", *STORE, status=2).stderr != ""


def test_a_store_has_one_writer_and_any_number_of_readers(server):
    run("roll", *STORE, status=2)
    assert shown() == cells(server.rows(), LOT) == DAY_LOTS
