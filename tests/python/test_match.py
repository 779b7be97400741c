"""`match`, against the command."""

import os
import random
import signal
import subprocess
import sys
import threading
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest
from sample_frames import DAY, as_csv, assert_as_command, booked, cells, printed, trades
from server import ROOT, environment

import deltamatch

quietly = pytest.mark.filterwarnings("ignore::deltamatch.DataWarning")
READERS = {
    "path": lambda file: file,
    "arrow": pyarrow.csv.read_csv,
    "polars": lambda file: pl.read_csv(file, infer_schema_length=None),
    "lazy": lambda file: pl.scan_csv(
        file, schema_overrides={"time": pl.Datetime("ns", "UTC")}, infer_schema_length=None
    ),
    "text": lambda file: pl.read_csv(file, infer_schema=False),
    "pandas": lambda file: pd.read_csv(file, low_memory=False),
    "duckdb": lambda file: duckdb.read_csv(str(file), sample_size=-1),
}


@pytest.fixture(scope="module")
def busy_day(tmp_path_factory):
    file = tmp_path_factory.mktemp("busy") / "day.csv"
    flags = "--rows 20000 --accounts 30 --edits 0.02 --late 0.02 --multipliers 0.1 --splits 5 --events 40"
    with open(file, "w") as out:
        subprocess.run([sys.executable, ROOT / "bench/workload.py", *flags.split()], stdout=out, check=True)
    return file


@quietly
@pytest.mark.parametrize("reader", READERS)
def test_every_kind_of_frame_gives_the_commands_tables(reader, busy_day, tmp_path):
    assert_as_command(deltamatch.match(READERS[reader](busy_day), rejects="collect"), busy_day, tmp_path)


@quietly
@pytest.mark.parametrize(("method", "threads"), [("lifo", 1), ("hifo", 3), ("average", 2)])
def test_methods(method, threads, busy_day, tmp_path):
    result = deltamatch.match(pyarrow.csv.read_csv(busy_day), method=method, threads=threads, rejects="collect")
    assert_as_command(result, busy_day, tmp_path, "--method", method)


@pytest.mark.parametrize(
    "text",
    [
        "Date,Ticker,Type,Shares,Price Per Share,Commission\n01/03/2026,K,Buy,10,$5.25,1\n"
        "13/03/2026,K,Sell,4,$7,1\n14/03/2026,K,Sell,1,$7,1\n",
        "time,symbol,quantity,price\n2026-03-02 10:00,K,3,5\n2026-03-02 10:00,K,3,5\n2026-03-02 11:00,K,-4,6\n",
        "id,date,symbol,side,qty,px\nd,2026-03-04,K,sell,1,9\nc,2026-03-03,K,buy,1,7\nb,2026-03-03,K,buy,1,6\n",
        "id,time,symbol,side,quantity,price,amount,status\na,2026-03-02T10:00:00Z,K,buy,2,5.5,11,filled\n"
        "b,2026-03-02T11:00:00Z,K,sell,1,6,6,cancelled\n",
        "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n03/20/2026,Reverse Split,NEW,NEW INC,10,,,\n"
        "03/20/2026,Reverse Split,OLD,OLD INC XXXREVERSE SPLIT EFF: 03/20/26,-100,,,\n"
        "03/02/2026,Buy,OLD,OLD INC,100,$2.00,,-$200.00\n",
    ],
    ids=["usual names", "signs and twins", "newest first", "checked", "a broker's events"],
)
@quietly
def test_columns_and_conventions_are_those_of_a_file(text, tmp_path):
    (file := tmp_path / "export.csv").write_text(text)
    result = deltamatch.match(pl.read_csv(file))
    assert len(result.unmatched) > 0
    assert_as_command(result, file, tmp_path)


@pytest.mark.parametrize("seed", range(5))
def test_the_shortcut_for_books_that_only_net_gives_what_the_matcher_does(seed, tmp_path):
    chance = random.Random(seed)

    def figure(lowest):
        return f"{chance.uniform(lowest, 1) * 10 ** chance.choice([1, 1, 3, 8]):.{chance.choice([0, 0, 2, 9])}f}"

    lines = ["id,time,symbol,side,quantity,price,fee"]
    for number in range(6000):
        when = f"2026-03-02T10:{chance.randrange(60):02}:00Z"
        side, fee = chance.choice(["buy", "sell"]), chance.choice(["", "0.01", figure(-0.2)])
        lines.append(f"t{number},{when},S{int(chance.random() ** 3 * 300)},{side},{figure(0.1)},{figure(-0.2)},{fee}")
    (file := tmp_path / "day.csv").write_text("\n".join(lines))
    assert_as_command(deltamatch.match(pl.read_csv(file, infer_schema=False)), file, tmp_path, tables=["matches"])


def test_options(tmp_path):
    frame = trades(price=None, Level=[5, 7], symbol=["ESH6"] * 2)
    (config := tmp_path / "desk.toml").write_text('[input]\ncurrency = "USD"\naccount = "A"\n')
    result = deltamatch.match(frame, columns={"price": "Level"}, multipliers={"ES*": 50}, account="B", config=config)
    assert [cells(result.matches, name) for name in ("account", "currency", "pnl")] == [["B"], ["USD"], [400]]


@pytest.mark.parametrize(
    ("source", "options", "error", "words"),
    [
        (
            trades(price=None),
            {},
            deltamatch.InputError,
            'frame: found no column for price among id, .*columns={"price"',
        ),
        (trades(side=None), {}, deltamatch.InputError, "no column for side"),
        (trades(), {"method": "first"}, deltamatch.InputError, 'no method "first"'),
        (trades(), {"timezone": "Mars"}, deltamatch.InputError, "unknown time zone"),
        (trades(), {"multipliers": {"K": 0}}, deltamatch.InputError, 'multiplier of "K"'),
        (trades(), {"threads": -1}, deltamatch.InputError, "threads must be"),
        (trades(), {"rejects": "ignore"}, deltamatch.InputError, "rejects must be"),
        (trades(), {"metod": "lifo"}, TypeError, "no option 'metod'"),
        ("nowhere.csv", {}, deltamatch.InputError, "nowhere.csv: No such file"),
        ([], {}, deltamatch.InputError, "empty"),
        ({"id": 1}, {}, TypeError, "a dict is no frame"),
        (pl.Series([1]), {}, deltamatch.InputError, "one column"),
    ],
)
def test_what_cannot_be_used_is_refused(source, options, error, words):
    with pytest.raises(error, match=words):
        deltamatch.match(source, **options)


def test_a_producers_fault_is_passed_on():
    def batches():
        yield from trades().to_batches()
        raise OSError("the disk has gone")

    with pytest.raises(deltamatch.InputError, match="the disk has gone"):
        deltamatch.match(pa.RecordBatchReader.from_batches(trades().schema, batches()))


def test_no_rows_give_empty_tables_with_their_types():
    result = deltamatch.match(trades().slice(0, 0))
    assert [len(table) for table in (result.matches, result.unmatched, result.positions, result.gains)] == [0] * 4
    assert result.matches.to_polars().schema["pnl"] == pl.Decimal(38, 0)


def test_rejects_raise_unless_they_are_collected():
    frames = [trades(), trades(id=["a", "c"], price=[6, 7], side=["buy", "hold"])]
    with pytest.raises(
        deltamatch.RejectedRows, match="2 rows were rejected.*\nframe 2:1: .*\nframe 2:2: side 'hold'"
    ) as raised:
        deltamatch.match(frames)
    result = deltamatch.match(frames, rejects="collect")
    assert result.rejects.to_arrow() == raised.value.rejects.to_arrow()
    assert cells(result.rejects, "text") == ["a,2026-03-02T14:30:00Z,K,buy,10,6", "c,2026-03-02T15:30:00Z,K,hold,4,7"]
    assert (result.summary.read, result.summary.accepted, len(result.matches)) == (4, 2, 1)


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"amount": [50, 2800]}, "frame:2: amount_mismatch: 'b' 'K'"),
        ({"action": ["new", "cancel"]}, "edits that fit no trade.*: 1"),
        ({"effect": [None, "close"], "quantity": [1, 2]}, "closing legs that found nothing"),
        ({"side": None, "quantity": [1, -1]}, "no column for side"),
    ],
)
def test_doubts_are_python_warnings_at_the_callers_line(columns, words):
    with pytest.warns(deltamatch.DataWarning, match=words) as heard:
        deltamatch.match(trades(**columns))
    assert {warning.filename for warning in heard} == {__file__}


def test_decimals_have_the_places_that_they_need_and_multiply_in_duckdb():
    result = deltamatch.match(trades(quantity=[9e9, 4e9], price=[50000.5, 70000.125]))
    matches, lots = result.matches, result.unmatched
    assert [matches.to_arrow().schema.field(name).type.scale for name in ("quantity", "open_price", "close_price")] == [
        0,
        1,
        3,
    ]
    assert duckdb.sql("select quantity * close_price from matches").fetchall() == [(Decimal("280000500000000"),)]
    assert duckdb.sql("select quantity * price from lots").fetchall() == [(Decimal("250002500000000"),)]
    assert lots.to_pandas()["price"].tolist() == lots.to_polars()["price"].to_list() == [Decimal("50000.5")]


def test_places_that_only_a_late_match_needs_reach_all_before_it():
    count = 450_000
    rows = pl.select(id=pl.int_range(count)).with_columns(
        time=pl.col("id").cast(pl.Datetime("ms", "UTC")),
        symbol=pl.format("S{}", pl.col("id") // 1000 + 100),
        side=pl.when(pl.col("id") % 2 == 0).then(pl.lit("buy")).otherwise(pl.lit("sell")),
        quantity=1,
        price=pl.when(pl.col("id") == count - 1)
        .then(pl.lit("-1.000000000000000001"))
        .otherwise(pl.lit("99999999999999")),
    )
    prices = cells(deltamatch.match(rows).matches, "close_price")
    assert prices == [99999999999999] * (count // 2 - 1) + [Decimal("-1.000000000000000001")]


def test_a_total_may_be_larger_than_any_figure():
    count = 200
    frame = pl.select(
        id=pl.int_range(count),
        time=pl.lit("2026-03-02"),
        symbol=pl.lit("K"),
        side=pl.lit("buy"),
        quantity=pl.lit("900000000000000"),
        price=1000,
    )
    tiny = trades(symbol=["L", "M"], quantity=["1E-10"] * 2, price=[1, 1])
    assert cells(deltamatch.match([frame, tiny]).positions, "cost")[:2] == [count * 9 * 10**17, Decimal("1E-10")]


@quietly
def test_floats_are_the_nearest_to_the_exact_figures(busy_day):
    exact, floats = (
        deltamatch.match(busy_day, floats=choice, method="average", rejects="collect") for choice in (False, True)
    )
    for table, column in (("matches", "pnl"), ("matches", "open_price"), ("unmatched", "price"), ("positions", "cost")):
        assert cells(getattr(floats, table), column) == [
            float(figure) for figure in cells(getattr(exact, table), column)
        ]


def test_tables_outlive_their_engine_and_can_be_read_again():
    table = deltamatch.match(DAY).matches
    column = pa.table(table)["open_id"]
    assert pa.table(table) == table.to_arrow()
    del table
    deltamatch.match(trades())
    assert column.to_pylist() == [
        line.split(",")[5] for line in printed("replay", DAY, "--print", "matches").split()[1:]
    ]


def test_unmatched_rows_seed_the_next_run(tmp_path):
    first = deltamatch.match(trades(desk=["x", "y"]))
    assert booked(first.unmatched, "quantity") == [6]
    assert as_csv(deltamatch.match(first.unmatched).unmatched, tmp_path) == as_csv(first.unmatched, tmp_path)


def test_ctrl_c_stops_a_call_that_would_never_end(tmp_path):
    """The writer is a Python thread, so it also shows that the engine has let go of the GIL."""
    os.mkfifo(pipe := tmp_path / "endless.csv")
    ended = []

    def write_for_ever():
        try:
            with open(pipe, "w") as out:
                out.write("id,time,symbol,side,quantity,price\n")
                for number in range(10**9):
                    out.write("a,2026-03-02T10:00:00Z,K,buy,1,5.5\n" * 1000)
                    if number == 100:
                        os.kill(os.getpid(), signal.SIGINT)
        except BrokenPipeError:
            ended.append("the engine closed it")

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    writer = threading.Thread(target=write_for_ever, daemon=True)
    writer.start()
    with pytest.raises(KeyboardInterrupt):
        deltamatch.match(pipe)
    writer.join()
    signal.signal(signal.SIGINT, usual)
    assert ended


@pytest.mark.parametrize("is_first", [True, False])
def test_it_loads_beside_libraries_that_bring_other_versions_of_ours(is_first, tmp_path):
    """Time zones are Abseil's, and the file is packed by zstd."""
    with pa.CompressedOutputStream(str(tmp_path / "day.zst"), "zstd") as packed:
        packed.write(DAY.read_bytes())
    imports = ["import _deltamatch", "import pyarrow.dataset, polars, duckdb, deltalake"]
    script = [
        *(imports if is_first else reversed(imports)),
        "import deltamatch",
        "lots = deltamatch.match('day.zst', timezone='Asia/Tokyo').unmatched",
        "deltalake.write_deltalake('lake', lots.to_polars().select('id', 'quantity'))",
        "assert pyarrow.compute.match_substring_regex(lots.to_arrow()['symbol'], '^[A-Z]+$')[0].as_py()",
        "print(duckdb.sql('select count(*) from lots').fetchone()[0])",
    ]
    env = environment({"PYTHONPATH": os.pathsep.join(sys.path)})
    done = subprocess.run(
        [sys.executable, "-B", "-c", "\n".join(script)], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert (done.stdout, done.returncode) == (f"{len(printed('replay', DAY).split()) - 1}\n", 0), done.stderr
