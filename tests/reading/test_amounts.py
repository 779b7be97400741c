"""Each row is checked against the amount that it states."""

import json

import pytest
from running import run, saved, table

HEADER = "id,time,symbol,side,quantity,price,fee,amount\n"
# The first row of a file never takes the short way, so each case follows a sound one.
SOUND = "z,2026-03-02T15:00:00Z,OK,buy,1,1.00,0.10,1.10\n"


def warnings(*args):
    return table("warnings", "kind,id,message", *args)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("T 4 2030,buy,2000,100.475,,-2009.50", "bond priced per 100"),
        ("XYZ Mar 50 Call,buy,2,1.25,1.30,-251.30", "likely an option"),
        ("XYZ   260320C00050000,sell,2,125.00,,250.00", "for each contract"),
        ("VOD,sell,1000,72.50,5.00,720.00", "pence"),
        ("XYZ,buy,10,5.00,1.00,57.00", "it states 57, and quantity × price × multiplier is 50"),
        ("XYZ,buy,10,5.00,1.00,49.00", "it states 49"),
    ],
)
def test_a_mismatch_names_its_likely_cause(tmp_path, row, cause):
    file = saved(tmp_path, f"{HEADER}{SOUND}a,2026-03-02T15:00:01Z,{row}")
    [warning] = warnings(file)
    assert warning.startswith("amount_mismatch,a,")
    assert cause in warning
    assert f"a,{row.split(',')[2]}" in table("unmatched", "id,quantity", file)
    assert run("replay", file, "--strict").returncode == 1


@pytest.mark.parametrize(
    "row",
    [
        "XYZ,buy,3000,10.33,1,-31001.00",
        "XYZ,sell,7,12.345,1,85.42",
        "XYZ,sell,7,12.345,1,86.42",
        "XYZ,buy,10,5.00,1,($51.00)",
        "FUND,buy,0.333,300.00,,100.00",
        "XYZ   260320C00050000,buy,2,1.25,1.30,251.30",
        "XYZ,buy,10,5.00,1,n/a",
        "XYZ,buy,10,5.00,1,0",
    ],
)
def test_rounding_and_fees_are_no_mismatch(tmp_path, row):
    assert warnings(saved(tmp_path, f"{HEADER}{SOUND}a,2026-03-02T15:00:01Z,{row}")) == []


def test_an_amount_in_another_currency_is_checked_only_with_a_rate(tmp_path):
    file = saved(
        tmp_path,
        """
        id,date,symbol,currency,side,quantity,price,Total (EUR),exchange rate
        none,2026-03-02,A,USD,buy,10,11.00,100.00,
        over,2026-03-02,B,USD,buy,10,11.00,100.00,1.1000
        times,2026-03-02,C,USD,buy,10,11.00,100.00,0.9091
        wrong,2026-03-02,D,USD,buy,10,11.00,1.00,1.1000
        """,
    )
    assert table("warnings", "kind,id", file) == ["amount_mismatch,wrong"]


def test_the_multiplier_that_is_booked_decides(tmp_path):
    file = saved(
        tmp_path,
        """
        id,date,symbol,side,quantity,price,multiplier,amount
        a,2026-03-02,BOND,buy,2000,100.000,0.01,2000.00
        b,2026-03-03,BOND,buy,2000,100.000,,2000.00
        c,2026-03-03,ESH6,buy,1,5000.00,50,2.10
        """,
    )
    assert warnings(file) == []


def test_the_warning_stays_with_its_row_until_that_is_amended(tmp_path):
    store = tmp_path / "store"
    file = saved(tmp_path, HEADER + "a,2026-03-02T15:00:00Z,BOND,buy,2000,100.475,,2009.50")
    assert run("replay", file, "--store", store).returncode == 0
    assert run("roll", "--store", store).returncode == 0
    assert "amount_mismatch,a," in run("show", "warnings", "--store", store).stdout
    assert "amount_mismatch" in run("reconcile", file, file).stderr
    run("replay", saved(tmp_path, "action,ref,multiplier\namend,a,0.01", "edit.csv"), "--store", store)
    assert run("show", "warnings", "--store", store).stdout.count("\n") == 1


def test_warnings_reach_a_server(tmp_path, server):
    file = saved(tmp_path, HEADER + "a,2026-03-02T15:00:00Z,BOND,buy,2000,100.475,,2009.50")
    done = run("replay", file, "--to", server.url, "--strict")
    assert (done.returncode, "amount_mismatch" in done.stderr) == (1, True)
    assert "__remarks" not in done.stdout
    assert "no trades" in json.dumps(server.get("trades", "date,action,symbol,amount\n2026-03-02,Dividend,X,1\n"))


def test_the_amount_shows_a_fees_sign(tmp_path):
    file = saved(
        tmp_path,
        HEADER
        + """charge,2026-03-02,A,buy,10,5.00,-1.00,-51.00
        sale,2026-03-02,B,sell,10,5.00,-1.00,49.00
        rebate,2026-03-02,C,buy,10,5.00,-1.00,-49.00
        """,
    )
    assert table("unmatched", "id,fee", file) == ["charge,1", "sale,1", "rebate,-1"]
    assert warnings(file) == []


def test_fees_that_are_all_negative_are_doubted(tmp_path):
    rows = HEADER + "a,2026-03-02T15:00:00Z,A,buy,10,5.00,-1.00,50.00\n"
    [warning] = warnings(saved(tmp_path, rows))
    assert warning.startswith("assumed,") and "sign = -1" in warning
    assert warnings(saved(tmp_path, rows + SOUND)) == []
    assert warnings(saved(tmp_path, rows), "--column", "fee=fee") == []


def test_a_fee_that_is_not_counted_is_named_once(tmp_path):
    rows = "".join(f"{n},2026-03-02T15:00:00Z,A,buy,1,5,1,{n}.5\n" for n in range(20000))
    file = saved(tmp_path, "id,time,symbol,side,quantity,price,commission,SEC Fee\n" + rows)
    [warning] = warnings(file)
    assert '"SEC Fee" looks like a fee' in warning
    both = ("--column", "fee=commission", "--column", "fee=SEC Fee")
    assert table("unmatched", "fee", file, *both)[0] == "1.5"


def test_a_fee_in_pounds_on_a_price_in_pence(tmp_path):
    file = saved(tmp_path, "id,date,symbol,currency,side,quantity,price,Fee (GBP)\na,2026-03-02,VOD,GBp,buy,10,70,0.5")
    assert table("unmatched", "fee", file) == ["50"]


def test_a_whole_rate_is_exact(tmp_path):
    file = saved(tmp_path, "id,date,symbol,side,quantity,price,total,exchange rate\na,2026-03-02,X,buy,10,5.00,70.00,1")
    assert table("warnings", "kind", file) == ["amount_mismatch"]
