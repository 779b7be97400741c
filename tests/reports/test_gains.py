import io
import zipfile

import pytest
from reporting import cells, in_euros, marks, report
from running import saved

HEADER = "id,time,symbol,currency,side,quantity,price,fee,desk\n"
ROUND_TRIP = HEADER + "a,2026-02-02,XYZ,USD,buy,10,100,,\nb,2026-03-10,XYZ,USD,sell,10,110,,"
BANK = "Date,USD,CHF,CYP,\n2026-03-10,1.25,1,N/A,\n2026-02-02,1,0.9,N/A,\n"


def test_each_fee_stays_with_its_side_and_each_trade_gives_its_attributes(tmp_path):
    trades = HEADER + "a,2024-02-02,K,,sell,10,9,2,x\nb,2026-03-10,K,,buy,4,5,1,y"
    rows, _ = report("gains", saved(tmp_path, trades))
    assert cells(rows, "direction,proceeds,cost,gain,term,open_desk,close_desk") == ["short,35.2,21,14.2,short,x,y"]


@pytest.mark.parametrize("closed, term", [("2025-02-28", "short"), ("2025-03-01", "long")])
def test_a_leap_days_year_ends_on_the_28th(tmp_path, closed, term):
    rows, _ = report("gains", saved(tmp_path, HEADER + f"a,2024-02-29,K,,buy,1,9,,\nb,{closed},K,,sell,1,5,,"))
    assert cells(rows, "term") == [term]


def test_a_short_sale_converts_its_proceeds_on_its_own_day(tmp_path):
    trades = saved(tmp_path, HEADER + "a,2026-02-02,K,USD,sell,10,100,,\nb,2026-03-10,K,USD,buy,10,110,,")
    rows, _ = report("gains", trades, *in_euros(tmp_path, "2026-02-02,USD,1", "2026-03-10,USD,1.25"))
    assert cells(rows, "currency,proceeds,cost,gain,fx_gain,trade_currency") == ["EUR,1000,880,120,200,USD"]


def test_an_average_pool_costs_what_each_purchase_did(tmp_path):
    trades = (
        HEADER + "a,2026-02-02,K,USD,buy,10,100,,\nb,2026-02-09,K,USD,buy,10,100,,\nc,2026-03-10,K,USD,sell,10,100,,"
    )
    rates = in_euros(tmp_path, "2026-02-02,USD,1", "2026-02-09,USD,2", "2026-03-10,USD,1")
    rows, _ = report("gains", saved(tmp_path, trades), "--method", "average", *rates)
    assert cells(rows, "proceeds,cost,fx_gain") == ["1000,750,250"]


MOVES = "action,id,time,account,symbol,currency,side,quantity,price,to_account,original_quantity\n"
RISING = "2026-02-02,USD,1", "2026-02-09,USD,2", "2026-02-16,USD,4", "2026-03-10,USD,5"


def test_lots_that_arrive_and_close_others_convert_on_the_days_that_they_were_paid_for(tmp_path):
    rows = """new,a,2026-02-02,A,K,USD,buy,4,100,,
        new,b,2026-02-09,A,K,USD,buy,6,100,,
        new,c,2026-02-16,B,K,USD,sell,1,100,,
        new,d,2026-02-16,B,K,USD,sell,9,100,,
        transfer,t,2026-03-10,A,K,,,,,B,"""
    flags = saved(tmp_path, MOVES + rows), *in_euros(tmp_path, *RISING)
    assert cells(report("gains", *flags)[0], "quantity,proceeds,cost") == ["1,25,100", "3,75,300", "6,150,300"]
    by_account = report("pnl", *flags, *marks(tmp_path, "2026-03-10,K,130"))[0]
    assert sum(int(row["total"]) for row in by_account) == 250 - 700


@pytest.mark.parametrize(
    "arrival",
    [
        "new,a,2026-02-02,A,K,USD,buy,1,9,,\nnew,b,2026-02-09,A,K,USD,buy,1,9,,\ntransfer,t,2026-02-16,A,K,,,,,B,",
        "new,a,2026-02-02,A,K,USD,buy,2,9,,2\nnew,b,2026-02-09,A,K,USD,sell,1,9,,",
    ],
)
def test_a_pool_whose_purchases_are_not_known_is_doubted(tmp_path, arrival):
    config = saved(tmp_path, '[methods]\nA = "average"', "c.toml")
    trades = saved(tmp_path, f"{MOVES}{arrival}\nnew,c,2026-03-10,B,K,USD,sell,2,9,,")
    assert "average pool" in report("gains", trades, "--config", config, *in_euros(tmp_path, *RISING))[1]


@pytest.mark.parametrize("pence", ["GBX", "GBp"])
@pytest.mark.parametrize("base, gain", [("GBP", "1"), ("EUR", "1.25")])
def test_pence_convert_as_hundredths_of_a_pound(tmp_path, pence, base, gain):
    trades = saved(tmp_path, ROUND_TRIP.replace("USD", pence))
    rates = saved(tmp_path, "Date,GBP\n2026-02-02,0.8\n2026-03-10,0.8", "r.csv")
    assert cells(report("gains", trades, "--base", base, "--rates", rates)[0], "gain") == [gain]


def test_a_line_with_no_figure_is_named_when_an_older_one_stands_in(tmp_path):
    trades = saved(tmp_path, HEADER + "a,2026-03-02,K,USD,buy,1,5,,")
    prices = (
        *marks(tmp_path, "2026-03-02,K,6", "2026-03-03,K,#N/A"),
        *in_euros(tmp_path, "2026-03-02,USD,1", "2026-03-03,USD,"),
    )
    report("pnl", trades, *prices, "--to", "2026-03-02", "--strict")
    said = report("pnl", trades, *prices, "--to", "2026-03-03")[1]
    assert "line for 2026-03-03 has no price" in said and "line for 2026-03-03 has no rate" in said


def test_a_base_of_none_undoes_the_configs(tmp_path):
    config = saved(tmp_path, '[reports]\nbase = "EUR"', "c.toml")
    rows, _ = report("gains", saved(tmp_path, ROUND_TRIP), "--config", config, "--base", "none", "--to", "31/03/2026")
    assert cells(rows, "currency,gain") == ["USD,100"]


def test_a_missing_rate_is_named_and_leaves_the_figures_empty(tmp_path):
    rows, said = report("gains", saved(tmp_path, ROUND_TRIP), *in_euros(tmp_path, "2026-03-09,USD,1.25"), status=1)
    assert cells(rows, "quantity,proceeds,cost,gain") == ["10,,,"]
    assert "no rate from USD to EUR on or before 2026-02-02" in said


def zipped(text):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("eurofxref-hist.csv", text)
    return packed.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        BANK,
        zipped(BANK),
        BANK.replace("\n", "\r\n").encode("utf-16"),
        "Date, USD, CHF, \n10 March 2026, 1.25, 1, \n02 February 2026, 1, 0.9, ",
        "Rates\nDATE;Currency;Rate;Base\n10.03.2026;CHF;0,8;USD\n02.02.2026;CHF;0,9;USD\n13.01.2026;CHF;2;USD",
    ],
)
def test_cross_rates_follow_from_a_file_as_it_is_saved(tmp_path, content):
    rows, _ = report("gains", saved(tmp_path, ROUND_TRIP), "--base", "CHF", "--rates", saved(tmp_path, content, "r"))
    assert cells(rows, "proceeds,cost") == ["880,900"]


@pytest.mark.parametrize(
    "flag, content, message",
    [
        ("--marks", "date,symbol,price\n2026-03-31,K,ten", "p.csv:2: price"),
        ("--marks", "date,symbol,price\n2026-03-31,K,1\n2026-03-31,K,2", "an earlier line has 1"),
        ("--marks", "date,symbol,price\n03/04/2026,K,1", "--date-order"),
        ("--marks", "date,symbol,value\n2026-03-31,K,1", "no column called price"),
        ("--marks", "symbol,price\nK,1", "no header with date"),
        ("--marks", "date,symbol,price,quote currency\n2026-03-31,K,1,EUR", '"quote currency" is not read'),
        ("--rates", "date,currency,to_currency,rate\n2026-03-31,USD,EUR,0.8", '"to_currency" is not read'),
        ("--marks", "date,symbol,price,close\n2026-03-31,K,1,2", 'either "price" or "close"'),
        ("--rates", "date,currency,units,rate\n2026-03-31,USD,100,90", 'p.csv:2: units "100": must be 1'),
        ("--rates", "date,currency,rate\n2026-03-31,USD,0", "above zero"),
        ("--rates", "date,currency,rate\n2026-03-31,EUR,0.9", "must be 1"),
        ("--rates", "Date,EUR,USD\n2026-03-31,1.1,1.2", "European Central Bank"),
    ],
)
def test_a_bad_price_names_its_place(tmp_path, flag, content, message):
    flags = "--base", "EUR", flag, saved(tmp_path, content, "p.csv")
    assert message in report("pnl", saved(tmp_path, ROUND_TRIP), *flags, status=2)[1]


def test_a_later_file_of_marks_corrects_an_earlier_however_each_is_written(tmp_path):
    trades = saved(tmp_path, HEADER + "a,2026-02-02,K,USD,buy,1,5,,")
    first = "--marks", saved(tmp_path, "date,symbol,price,Currency Code\n2026-02-02,K,6,usd\n,,6,", "first.csv")
    assert cells(report("pnl", trades, *first)[0], "total") == ["1"]
    later = marks(tmp_path, "2026-02-03T01:00:00Z,K,8", "2026-02-02,L,#DIV/0!", "Total,,8")
    flags = *first, *later, "--to", "2026-02-02", "--timezone", "America/New_York"
    assert cells(report("pnl", trades, *flags)[0], "total") == ["3"]


def test_the_configs_rates_are_for_its_own_base(tmp_path):
    in_euros(tmp_path, "2026-02-02,USD,1", "2026-03-10,USD,1.25")
    flags = (
        saved(tmp_path, ROUND_TRIP),
        "--config",
        saved(tmp_path, '[reports]\nbase = "EUR"\nrates = "rates.csv"', "c"),
    )
    assert cells(report("gains", *flags)[0], "gain") == ["-120"]
    assert cells(report("gains", *flags, "--base", "usd")[0], "currency,gain") == ["USD,100"]
    assert "no rate from USD to JPY" in report("gains", *flags, "--base", "JPY", status=1)[1]
