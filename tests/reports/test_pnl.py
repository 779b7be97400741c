import pytest
from reporting import MARCH, cells, in_euros, marks, report
from running import run, saved

FIGURES = "realized,unrealized,unrealized_change,total,transferred"
MOVED = """
    action,id,time,account,symbol,side,quantity,price,to_account,desk
    new,a,2026-02-02T15:00:00Z,A,XYZ,buy,10,5,,rates
    new,b,2026-03-03T15:00:00Z,A,XYZ,sell,2,7,,
    transfer,t,2026-03-10T15:00:00Z,A,XYZ,,4,,B,
"""
ENDS = ("2026-02-27,XYZ,6", "2026-03-31,XYZ,10")


def test_a_transfer_brings_its_gain_so_far_and_neither_account_earns_it(tmp_path):
    rows, _ = report("pnl", saved(tmp_path, MOVED), *MARCH, *marks(tmp_path, *ENDS, "2026-03-10,XYZ,8"))
    assert cells(rows, "account," + FIGURES) == ["A,4,20,22,26,-12", "B,0,20,8,8,12"]


@pytest.mark.parametrize("by, label", [("group", "Fund"), ("symbol", "XYZ"), ("desk", "rates"), ("month", "2026-03")])
def test_within_a_row_a_transfer_needs_no_mark(tmp_path, by, label):
    config = saved(tmp_path, '[groups]\nFund = ["A", "B*"]', "desk.toml")
    rows, said = report("pnl", saved(tmp_path, MOVED), *MARCH, *marks(tmp_path, *ENDS), "--by", by, "--config", config)
    assert cells(rows, f"{by},{FIGURES}") == [f"{label},4,40,30,34,0"]
    assert "warning" not in said


def test_a_carried_lot_earns_only_from_its_day(tmp_path):
    lots = saved(tmp_path, "id,time,symbol,side,quantity,original_quantity,price\na,2026-03-10,XYZ,buy,10,10,5")
    rows, _ = report("pnl", lots, *MARCH, *marks(tmp_path, *ENDS, "2026-03-10,XYZ,8"))
    assert cells(rows, FIGURES) == ["0,50,20,20,30"]


def test_days_on_which_nothing_moved_are_left_out_but_for_the_last(tmp_path):
    flags = marks(tmp_path, "2026-02-27,XYZ,6", "2026-03-04,XYZ,7")
    rows, _ = report("pnl", saved(tmp_path, MOVED), "--from", "2026-03-01", "--to", "2026-03-08", *flags, "--by", "day")
    assert cells(rows, "day,total") == ["2026-03-03,2", "2026-03-04,8", "2026-03-08,0"]


def test_currencies_stay_apart_and_a_mark_in_another_is_no_mark(tmp_path):
    trades = "id,time,symbol,currency,side,quantity,price\na,2026-03-02,K,USD,buy,1,5\nb,2026-03-02,K,EUR,buy,1,4"
    prices = saved(tmp_path, "date,symbol,price,currency\n2026-03-31,K,6,USD", "marks.csv")
    rows, said = report("pnl", saved(tmp_path, trades), *MARCH, "--marks", prices, status=1)
    assert cells(rows, "currency,realized,total") == ["EUR,0,", "USD,0,1"]
    assert 'no mark for "K" in EUR on or before 2026-03-31: its marks are in USD' in said


@pytest.mark.parametrize(
    "row, mark, warning",
    [
        ("", "2026-03-23", "8 days old"),
        ("split,s,2026-03-30,XYZ,,,,2:1,,", "2026-03-27", "older than its split of 2026-03-30"),
        ("split,s,2026-03-31,XYZ,,,,2:1,,", "2026-03-31", "no earlier mark confirms that"),
        ("new,o,2026-03-02,XYZ260327C00005000,buy,1,5,,,", "2026-03-31", "it expired on 2026-03-27"),
        ("new,c,2026-03-05,ABC,sell,1,5,,close,", "2026-03-31", "found nothing to close"),
        ("new,d,2026-03-03,XYZ,buy,1,5,,,2026-03-01", "2026-03-31", "it counts on 2026-03-02"),
    ],
)
def test_what_may_make_a_figure_wrong_is_said(tmp_path, row, mark, warning):
    header = "action,id,time,symbol,side,quantity,price,ratio,effect,trade_date"
    trades = saved(tmp_path, f"{header}\nnew,a,2026-03-02,XYZ,buy,10,5,,,\n{row}")
    flags = trades, *MARCH, *marks(tmp_path, f"{mark},XYZ,6", f"{mark},XYZ260327C00005000,1")
    assert warning in report("pnl", *flags)[1]
    assert any(
        warning in row["message"] for row in report("pnl", *flags, "--print", "warnings", "--strict", status=1)[0]
    )


def test_an_option_is_marked_under_any_padding(tmp_path):
    trades = saved(tmp_path, "id,time,symbol,side,quantity,price\na,2026-03-02,XYZ   260619C00020000,sell,2,3")
    rows, _ = report("pnl", trades, *marks(tmp_path, "2026-03-31,XYZ260619C00020000,1"))
    assert cells(rows, "unrealized") == ["400"]


def test_in_a_base_currency_cost_keeps_its_rate_and_a_future_pays_none(tmp_path):
    trades = """
        id,time,account,symbol,currency,side,quantity,price,multiplier
        a,2026-03-02,stock,XYZ,USD,buy,10,100,1
        b,2026-03-02,future,ESM6,USD,buy,1,100,10
        c,2026-03-02,short,XYZ,USD,sell,10,100,1
    """
    flags = saved(tmp_path, trades), *marks(tmp_path, "2026-03-31,XYZ,110", "2026-03-31,ESM6,110")
    flags += in_euros(tmp_path, "2026-03-02,USD,1", "2026-03-31,USD,1.25")
    kinds = saved(tmp_path, "symbol,kind\nES[HMUZ][0-9],future", "kinds.csv")
    rows, said = report("pnl", *flags, "--instruments", kinds)
    assert cells(rows, "account,currency,total") == ["future,EUR,80", "short,EUR,120", "stock,EUR,-120"]
    assert "warning" not in said
    assert "If it is a future" in report("pnl", *flags)[1]


def test_a_store_remembers_that_a_profile_called_it_a_future(tmp_path):
    fill = "8=FIX.4.4|9=1|35=8|17=f|150=F|55=ESM6|167=FUT|231=10|15=USD|54=1|32=1|31=100|60=20260302-10:00:01|10=000|"
    assert run("replay", saved(tmp_path, fill, "log.fix"), "--store", tmp_path / "s").returncode == 0
    flags = *marks(tmp_path, "2026-03-31,ESM6,110"), *in_euros(tmp_path, "2026-03-31,USD,1.25")
    assert cells(report("pnl", "--store", tmp_path / "s", *flags)[0], "total") == ["80"]


@pytest.mark.parametrize(
    "flags, message",
    [
        (("--by", "dsk"), "the choices are account, symbol, group, day, month, year, to_account, desk"),
        (("--by", "group"), "[groups]"),
        (("--from", "2026-04-01", "--to", "2026-03-01"), "after its end"),
        (("--from", "2026-03-01T10:00"), "must be a date"),
        (("--from", "1990-01-01", "--by", "day"), "give a shorter period"),
        (("--rates", "r.csv"), "needs --base"),
        (("--marks", "nowhere.csv"), "nowhere.csv"),
        (("--store", "s"), "give files of trades, or --store"),
    ],
)
def test_what_cannot_be_asked_is_refused(tmp_path, flags, message):
    assert message in report("pnl", saved(tmp_path, MOVED), *flags, status=2)[1]


@pytest.mark.parametrize(
    "ratio, mark, is_doubted", [("2:1", "5.2", False), ("2:1", "9.5", True), ("1:4", "38", False), ("1:4", "11", True)]
)
def test_a_mark_that_has_not_moved_with_that_days_split_is_doubted(tmp_path, ratio, mark, is_doubted):
    rows = f"new,a,2026-03-02,K,buy,8,5,\nsplit,s,2026-03-31T21:25:00Z,K,,,,{ratio}"
    trades = saved(tmp_path, f"action,id,time,symbol,side,quantity,price,ratio\n{rows}")
    said = report("pnl", trades, *MARCH, *marks(tmp_path, "2026-03-30,K,10", f"2026-03-31,K,{mark}"))[1]
    assert ("has not moved with it from the 10 of 2026-03-30" in said) == is_doubted


SPLIT_IN_A = """action,id,time,account,symbol,side,quantity,price,ratio,to_account
    new,a,2026-02-02,A,K,buy,1,1000,,
    split,s,2026-03-10T18:00:00Z,A,K,,,,10:1,
    new,b,2026-03-11,B,K,buy,10,100,,"""


@pytest.mark.parametrize("february, is_doubted", [(100, True), (1000, False)])
def test_marks_that_were_adjusted_for_a_later_split_are_doubted(tmp_path, february, is_doubted):
    prices = marks(tmp_path, f"2026-02-27,K,{february}", "2026-03-31,K,110")
    said = report("pnl", saved(tmp_path, SPLIT_IN_A), *prices, "--to", "2026-02-28")[1]
    assert ("may have been adjusted" in said) == is_doubted


def test_one_accounts_split_dates_the_mark_for_all(tmp_path):
    flags = *marks(tmp_path, "2026-03-09,K,1000"), "--only-account", "B"
    assert "older than its split of 2026-03-10" in report("pnl", saved(tmp_path, SPLIT_IN_A), *flags)[1]


@pytest.mark.parametrize(
    "row, warning",
    [
        ("new,c,2026-02-03,C,K,buy,1,1000,,", "has not had the split"),
        ("transfer,t,2026-03-10T10:00:00Z,A,K,,,,,C", "follows a transfer"),
    ],
)
def test_an_account_that_misses_anothers_split_is_named(tmp_path, row, warning):
    prices = marks(tmp_path, "2026-03-09,K,1000", "2026-03-10,K,100", "2026-03-11,K,100")
    assert report("pnl", saved(tmp_path, SPLIT_IN_A), *prices, "--strict")[0]
    assert warning in report("pnl", saved(tmp_path, f"{SPLIT_IN_A}\n{row}"), *prices)[1]


def test_a_transfer_and_then_a_split_on_one_day_make_no_gain(tmp_path):
    trades = """
        action,id,time,account,symbol,side,quantity,price,ratio,to_account
        new,a,2026-03-02,A,K,buy,10,100,,
        transfer,t,2026-03-04,A,K,,,,,B
        split,s,2026-03-04,,K,,,,2:1,
    """
    rows, _ = report("pnl", saved(tmp_path, trades), *marks(tmp_path, "2026-03-04,K,55"))
    assert cells(rows, "account,total,transferred") == ["A,100,-100", "B,0,100"]


def test_a_doubtful_mark_is_said(tmp_path):
    trades = "id,time,symbol,currency,side,quantity,price\na,2026-03-02,K,USD,buy,1,5\nb,2026-03-02,K,JPY,buy,1,400"
    said = report("pnl", saved(tmp_path, trades), *marks(tmp_path, "2026-03-02,K,0"))[1]
    assert "one mark is used for them all" in said and "valued at nothing" in said
    assert "no book has that account" in report("pnl", saved(tmp_path, trades), "--only-account", "nobody")[1]
