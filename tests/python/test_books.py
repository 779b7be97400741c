"""`Engine`, `Store`, `reconcile` and the reports."""

import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pandas as pd
import polars as pl
import pytest
from sample_frames import DAY, as_csv, cells, printed, trades
from server import ROOT

import deltamatch
from deltamatch.columns import TABLES

pytestmark = pytest.mark.filterwarnings("error::deltamatch.DataWarning")
THEIRS = ROOT / "examples/broker.csv"


def test_an_engine_takes_more_rows_and_earlier_tables_stay_as_they_were():
    engine = deltamatch.Engine(method="lifo")
    engine.load(trades())
    before = engine.table("matches")
    loaded = engine.load([trades(), trades(id=["b", "c"], action=["cancel", "new"], quantity=[None, 1])])
    assert (loaded.read, loaded.accepted, loaded.duplicates, loaded.version, engine.version) == (4, 2, 2, 4, 4)
    assert (cells(before, "close_id"), cells(engine.table("matches"), "close_id")) == (["b"], ["c"])
    assert len(engine.table("matches", symbol="X*")) == 0
    with pytest.raises(deltamatch.RejectedRows, match="the others are booked"):
        engine.load(trades(id=["d", "e"], price=[1, None]))
    assert engine.version == 5
    with pytest.raises(TypeError, match="no option 'method'"):
        engine.load(trades(), method="fifo")
    with pytest.raises(deltamatch.InputError, match='no table "lots"'):
        engine.table("lots")


def test_threads_can_share_an_engine():
    engine = deltamatch.Engine()

    def load_and_ask(number):
        engine.load(trades(symbol=[f"S{number}"] * 2))
        return cells(engine.table("matches", symbol=f"S{number}"), "pnl")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(load_and_ask, range(40))) == [[8]] * 40


def test_a_store_is_the_commands_too(tmp_path):
    folder = tmp_path / "store"
    with deltamatch.Store(folder, method="lifo", author="me") as store:
        first = store.load(pl.read_csv(DAY)).version
        with pytest.raises(deltamatch.StoreError):
            deltamatch.Store(folder)
        assert store.roll() == first + 1
        store.load(trades(time=["2026-03-03T10:00:00Z"] * 2))
        for name in TABLES:
            assert as_csv(store.table(name), tmp_path) == printed("show", name, "--store", folder), name
    with pytest.raises(deltamatch.StoreError, match="closed"):
        store.load(trades())
    printed("replay", ROOT / "examples/split.csv", "--store", folder)
    earlier = deltamatch.Snapshot(folder, version=first)
    assert earlier.table("matches").to_arrow() == deltamatch.match(DAY, method="lifo").matches.to_arrow()
    with pytest.raises(deltamatch.StoreError, match="lifo"):
        deltamatch.Store(folder, method="fifo")
    with pytest.raises(deltamatch.StoreError, match="nowhere"):
        deltamatch.Snapshot(tmp_path / "nowhere")


@pytest.mark.filterwarnings("ignore::deltamatch.DataWarning")
def test_reconcile_gives_the_commands_tables(tmp_path):
    with deltamatch.Store(tmp_path / "store") as store:
        store.load(DAY)
        for ours in (pd.read_csv(DAY), DAY, store):
            found = deltamatch.reconcile(ours, pl.read_csv(THEIRS, separator=";"))
            assert len(found.breaks) > 0
            for name in ("breaks", "pairs", "fixes"):
                assert as_csv(getattr(found, name), tmp_path) == printed("reconcile", DAY, THEIRS, "--print", name)
    assert isinstance(found.pairs.to_polars().schema["price_difference"], pl.Decimal)


def test_reconcile_takes_rules_and_each_sides_options(tmp_path):
    theirs = trades(price=None, Level=[5, 7.01])
    options = {"theirs_options": {"columns": {"price": "Level"}}}
    assert cells(deltamatch.reconcile(trades(), theirs, **options).breaks, "fields") == ["price"]
    (rules := tmp_path / "rules.toml").write_text("[tolerance]\nprice = 0.01\n")
    assert len(deltamatch.reconcile(trades(), theirs, rules=rules, **options).breaks) == 0
    with pytest.warns(deltamatch.DataWarning, match="nothing was compared"):
        deltamatch.reconcile(trades(), trades(), trade_date=date(2026, 3, 3))
    with pytest.raises(deltamatch.RejectedRows, match="theirs:2: side"):
        deltamatch.reconcile(trades(), trades(side=["buy", "hold"]))


def test_reports_take_marks_and_rates_as_frames_or_files(tmp_path):
    frame = trades(currency=["USD"] * 2, time=["2026-02-27T10:00:00Z", "2026-03-02T10:00:00Z"])
    marks = pd.DataFrame({"date": pd.to_datetime(["2026-02-27", "2026-03-03"]), "symbol": "K", "price": [6, 8.5]})
    (rates := tmp_path / "rates.csv").write_text("date,currency,rate\n2026-02-27,USD,2\n")
    with deltamatch.Store(tmp_path / "store") as store:
        store.load(frame)
        for books in (deltamatch.match(frame), store):
            pnl = books.report(
                "pnl",
                start=date(2026, 3, 1),
                marks=marks,
                rates=rates,
                base="EUR",
                by="group",
                groups={"fund": ["def*"]},
            )
            assert (pnl.start, pnl.end, pnl.missing) == (date(2026, 3, 1), date(2026, 3, 3), [])
            figures = [
                cells(pnl, name)
                for name in ("group", "currency", "realized", "unrealized", "unrealized_change", "total")
            ]
            assert figures == [["fund"], ["EUR"], [4], [10.5], [5.5], [9.5]]


def test_gains_are_the_commands_and_a_missing_mark_is_a_warning(tmp_path):
    result = deltamatch.match(DAY)
    assert as_csv(result.gains, tmp_path) == printed("report", "gains", DAY)
    assert sum(cells(result.gains, "gain")) == sum(cells(result.matches, "pnl"))
    with pytest.warns(deltamatch.DataWarning, match="null.*AAPL"):
        assert set(cells(result.report("pnl", by="day"), "day")) == {date(2026, 3, 2)}
    with pytest.raises(deltamatch.InputError, match="rates need base"):
        result.report("pnl", rates=trades())
    with pytest.raises(deltamatch.InputError, match="nowhere.csv"):
        result.report("pnl", marks="nowhere.csv")


def test_a_workbook_keeps_text_as_text(tmp_path):
    lots = deltamatch.match(trades(id=["007", "b"], note=["=1+1", None])).unmatched
    lots.write_xlsx(book := tmp_path / "lots.xlsx")
    sheet = zipfile.ZipFile(book).read("xl/worksheets/sheet1.xml").decode()
    assert "<t>007</t>" in sheet and "<t>=1+1</t>" in sheet and "<v>6</v>" in sheet and "<f>" not in sheet
    assert deltamatch.match(book).unmatched.to_arrow() == lots.to_arrow()
    with pytest.raises(FileNotFoundError, match="nowhere"):
        lots.write_xlsx(tmp_path / "nowhere/lots.xlsx")
