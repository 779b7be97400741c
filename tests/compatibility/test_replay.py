"""`replay`: its flags, tables, exit statuses and configuration."""

import pytest
from days import (
    DAY,
    DAY_LOTS,
    LOCAL,
    LOCAL_COLUMNS,
    LOCAL_PROFILE,
    LOCAL_ROWS,
    LOT,
    batch,
    local_flags,
    local_toml,
    trade,
)
from program import cells, csv_file, csv_rows, run, table, write
from released import COLUMNS, FILE_REJECTS

FOUR_LOTS_AND_A_SALE = batch(
    trade("a", price=20), trade("b", price=40), trade("c", price=10), trade("d", price=30), trade("e", "sell", price=50)
)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "unmatched",
            [
                "2 t2 2025-03-03T14:31:00Z 2025-03-03 DESK ACME - buy 30 187.9 0.3 1 open - - 50",
                "4 t4 2025-03-03T15:02:00Z 2025-03-03 FUND BOLT - sell 40 410 0.4 1 open - - 40",
            ],
        ),
        (
            "matches",
            [
                "DESK ACME - long 100 t1 t3 2025-03-03T14:30:00Z 2025-03-03T14:45:00Z 187.5 189.25 2 173",
                "DESK ACME - long 20 t2 t3 2025-03-03T14:31:00Z 2025-03-03T14:45:00Z 187.9 189.25 0.4 26.6",
            ],
        ),
        ("positions", ["DESK ACME - 30 5637 1 199.6 0", "FUND BOLT - -40 -16400 1 0 0"]),
        ("pending", []),
    ],
)
def test_a_table_has_its_released_cells_in_json_and_csv(name, expected):
    assert cells(table("replay", write("day.csv", DAY), "--print", name), COLUMNS[name]) == expected
    printed = run("replay", "day.csv", "--print", name).stdout
    assert cells(csv_rows(printed), COLUMNS[name]) == expected
    header = printed.splitlines()[0].split(",")
    assert [column for column in header if column in COLUMNS[name].split()] == COLUMNS[name].split()


def test_formats():
    row = table("replay", "-", stdin=DAY)[0]
    assert (row["seq"], row["quantity"], row["currency"], row["venue"]) == (2, "30", None, "Y")
    assert cells(csv_rows(run("replay", "-", "--format", "csv", stdin=DAY).stdout), LOT) == DAY_LOTS
    header, first = (line.split() for line in run("replay", "-", "--format", "table", stdin=DAY).stdout.split("\n")[:2])
    assert (header[:2], first[:2], "currency" in header) == (["seq", "id"], ["2", "t2"], False)


def test_daily_has_each_accepted_row_as_it_came():
    rows = sorted(table("replay", "-", "--print", "daily", stdin=DAY), key=lambda row: row["seq"])
    assert cells(rows, "seq action id ref price") == [
        "1 new t1 - 187.5",
        "2 new t2 - 188",
        "3 new t3 - 189.25",
        "4 new t4 - 410",
        "5 amend t5 t2 187.9",
    ]


def test_out_writes_four_tables_and_prints_none_unless_asked():
    done = run("replay", write("day.csv", DAY), "--out", "results")
    assert done.stdout == "" and done.stderr != ""
    assert cells(csv_file("results/unmatched.csv"), LOT) == DAY_LOTS
    assert cells(csv_file("results/matches.csv"), "pnl") == ["173", "26.6"]
    assert cells(csv_file("results/positions.csv"), "quantity") == ["30", "-40"]
    assert csv_file("results/rejects.csv") == []
    assert len(table("replay", "day.csv", "--out", "results", "--print", "matches")) == 2


def test_unmatched_seeds_a_fresh_run():
    write("lots.csv", run("replay", "-", stdin=DAY).stdout)
    rows = table("replay", "lots.csv", write("next.csv", batch(trade("s", "sell", 10, 190))))
    assert cells(rows, "id quantity fee original_quantity") == ["t2 20 0.2 50", "t4 40 0.4 40"]


@pytest.mark.parametrize(("method", "pnl"), {"fifo": 30, "lifo": 20, "hifo": 10, "lofo": 40, "average": 25}.items())
def test_methods(method, pnl):
    matches = table("replay", "-", "--method", method, "--print", "matches", stdin=FOUR_LOTS_AND_A_SALE)
    assert cells(matches, "pnl") == [str(pnl)]


def test_effects_named_lots_splits_expiries_and_cancels():
    rows = (
        "action,id,ref,time,account,symbol,side,quantity,price,effect,lot,ratio\n"
        "new,a,,2025-03-03 09:00,DESK,ACME,buy,10,30,,,\n"
        "new,b,,2025-03-03 10:00,DESK,ACME,buy,10,60,,,\n"
        "new,c,,2025-03-03 11:00,DESK,ACME,sell,4,70,,b,\n"
        "new,d,,2025-03-03 12:00,DESK,ACME,sell,1,90,open,,\n"
        "new,e,,2025-03-03 13:00,DESK,ACME,sell,5,90,,,\n"
        "cancel,f,e,,,,,,,,,\n"
        "split,g,,2025-03-03 20:00,,ACME,,,,,,3:1\n"
        "new,h,,2025-03-03 09:00,DESK,BOLT,buy,5,2,,,\n"
        "expire,i,,2025-03-03 20:00,DESK,BOLT,,3,0.5,,,\n"
        "new,j,,2025-03-03 09:00,DESK,COAL,sell,5,2,close,,\n"
    )
    lots = cells(table("replay", "-", stdin=rows), f"{LOT} effect")
    assert lots == ["a 30 10 open", "b 18 20 open", "d 3 30 open", "h 2 2 open", "j 5 2 close"]
    matches = table("replay", "-", "--print", "matches", stdin=rows)
    assert cells(matches, "open_id close_id pnl") == ["b c 40", "h i -4.5"]


def test_text_that_a_spreadsheet_would_run_is_escaped_and_read_back():
    printed = run("replay", "-", stdin=batch(trade("a").replace(",\n", ",=1+1\n"))).stdout
    assert csv_rows(printed)[0]["venue"] == "'=1+1"
    assert table("replay", "-", stdin=printed)[0]["venue"] == "=1+1"


def test_threads_change_no_byte():
    write("day.csv", DAY)
    assert run("replay", "day.csv", "--threads", 1).stdout == run("replay", "day.csv", "--threads", 3).stdout != ""


def test_a_reject_or_a_conflict_is_status_1_and_the_other_rows_count():
    bad = trade("bad", price="cheap")
    write("day.csv", batch(trade("a"), bad, trade("a", quantity=2)))
    assert cells(table("replay", "day.csv", status=1), "id") == ["a"]
    rejects = table("replay", "day.csv", "--print", "rejects", status=1)
    assert cells(rejects, "file line") == ["day.csv 3", "day.csv 4"]
    assert cells(rejects, "column value text")[0] == f"price cheap {bad.strip()}"
    assert all(rejects[0][column] for column in FILE_REJECTS.split())


def test_a_pending_edit_is_status_1():
    rows = table("replay", "-", "--print", "pending", stdin=batch("cancel,c,absent,,,,,,,,\n"), status=1)
    assert cells(rows, "seq action id ref") == ["1 cancel c absent"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["replay", "absent.csv"],
        ["replay", "day.csv", "--no-such-flag"],
        ["replay", "day.csv", "--method", "no-such-method"],
        ["replay", "day.csv", "--timezone", "No/Where"],
        ["replay", "day.csv", "--config", "unknown.toml"],
        ["replay", "day.csv", "--out", "day.csv/results"],
        ["show", "unmatched", "--store", "absent"],
    ],
    ids=" ".join,
)
def test_what_cannot_run_is_status_2(arguments):
    write("day.csv", DAY)
    write("unknown.toml", "no_such_key = 1\n")
    done = run(*arguments, status=2)
    assert done.stdout == "" and done.stderr != ""


def test_help_and_version():
    assert "replay" in run("--help").stdout
    assert run("--version").stdout.startswith("deltamatch ")


def test_input_flags():
    rows = table("replay", write("local.csv", LOCAL), "--profile", write("desk.toml", LOCAL_PROFILE), *local_flags())
    assert cells(rows, LOCAL_COLUMNS) == LOCAL_ROWS
    other_way = ("--date-order", "mdy", "--decimal", "point", "--encoding", "latin1")
    assert cells(table("replay", "local.csv", *other_way), "time account price") == [
        "2025-03-04T10:00:00Z default 1250"
    ]


def test_input_settings_are_relative_to_their_file_and_a_flag_overrides_them():
    write("settings/desk.toml", LOCAL_PROFILE)
    config = write("settings/all.toml", f'[input]\nprofile = "desk.toml"\n{local_toml()}')
    assert cells(table("replay", write("local.csv", LOCAL), "--config", config), LOCAL_COLUMNS) == LOCAL_ROWS
    assert cells(table("replay", "local.csv", "--config", config, "--currency", "EUR"), "currency") == ["EUR"]


def test_method_and_multiplier_settings():
    config = 'method = "lifo"\nthreads = 2\n[methods]\nTAXABLE = "hifo"\n[multipliers]\n"A*" = 50\n"ACM*" = "0.1"\n'
    taxable = write("taxable.csv", FOUR_LOTS_AND_A_SALE.replace("DESK", "TAXABLE").replace("ACME", "AXLE"))
    command = ("replay", write("desk.csv", FOUR_LOTS_AND_A_SALE), taxable, "--print", "matches")
    command += ("--config", write("desk.toml", config))
    assert cells(table(*command), "account pnl") == ["DESK 2", "TAXABLE 500"]
    assert cells(table(*command, "--method", "fifo"), "account pnl") == ["DESK 3", "TAXABLE 500"]
