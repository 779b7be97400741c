"""Parquet in and out, from Python and from a shell."""

import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sample_frames import DAY, as_csv, assert_as_command, booked, printed, trades
from server import ROOT, environment, run

import deltamatch


def command(*arguments, given=""):
    env = environment({"PYTHONPATH": str(ROOT / "python")})
    line = [sys.executable, "-B", "-m", "deltamatch.parquet_command", *arguments]
    return subprocess.run(line, input=given, env=env, capture_output=True, text=True)


def test_a_file_is_known_by_its_content(tmp_path):
    pl.read_csv(DAY, try_parse_dates=True).write_parquet(file := tmp_path / "day")
    result = deltamatch.match(file)
    assert_as_command(result, DAY, tmp_path)
    result.matches.write_parquet(tmp_path / "matches.parquet")
    assert pq.read_table(tmp_path / "matches.parquet") == result.matches.to_arrow()


def test_a_folder_is_one_table_and_a_list_may_mix_kinds(tmp_path):
    for account, table in (("007", trades()), ("008", trades(fee=[1, 2], price=[5.5, 7]))):
        (folder := tmp_path / f"history/account={account}").mkdir(parents=True)
        table.to_pandas().iloc[[0, 1]].to_parquet(folder / "part.parquet", index=True)
    (tmp_path / "history/_SUCCESS").touch()
    assert booked(tmp_path / "history", "account") == ["007", "007", "008", "008"]
    assert booked(tmp_path / "history", "fee") == [None, None, 1, 2]
    mixed = deltamatch.match([tmp_path / "history", DAY, trades()])
    assert mixed.summary.accepted == 4 + deltamatch.match(DAY).summary.accepted + 2
    assert mixed.unmatched.columns[-1] == "original_quantity"


def test_files_that_differ_keep_their_own_figures_and_their_folders_names(tmp_path):
    exact = Decimal("1234.123456789012345678")
    for name, table in (
        ("account=A/0.parquet", trades(id=["a", "b"], price=[exact, exact])),
        ("account=B/0.parquet", trades(id=["c", "d"], price=pa.array([100.1, 2], pa.float32()), account=["B", "B"])),
        ("_late.parquet", trades()),
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pq.write_table(table, tmp_path / name)
    with pytest.warns(deltamatch.DataWarning, match="_late.parquet: it is not read"):
        assert booked(tmp_path, "price") == [exact, exact, Decimal("100.1"), 2]
        assert booked(tmp_path, "account") == ["A", "A", "B", "B"]


@pytest.mark.parametrize(
    "column, words",
    [
        ({"symbol": pa.array([b"K", b"L\xffS"]).view(pa.string())}, "'symbol' cannot be read"),
        ({"date": pa.array(pd.period_range("2026-03-02", periods=2).array)}, "'date' holds periods"),
    ],
)
def test_a_column_that_would_be_misread_is_refused_on_every_path(tmp_path, column, words):
    pq.write_table(table := trades(**column), file := tmp_path / "day.parquet")
    for source in (table, file):
        with pytest.raises(deltamatch.InputError, match=words):
            deltamatch.match(source)
    assert words in command("read", file).stderr


def test_a_short_float_that_has_lost_digits_is_not_printed(tmp_path):
    pq.write_table(
        trades(id=pa.array([20000001, 20000000], pa.float64()).cast(pa.float32(), safe=False)), tmp_path / "f"
    )
    assert "has lost digits" in command("read", tmp_path / "f").stderr


def test_what_is_no_parquet_is_refused_by_name(tmp_path):
    pq.write_table(trades(), file := tmp_path / "cut.parquet")
    file.write_bytes(file.read_bytes()[:-20])
    (tmp_path / "empty").mkdir()
    (tmp_path / "lake/_delta_log").mkdir(parents=True)
    for name, words in (("cut.parquet", "cut.parquet: "), ("empty", "no Parquet files"), ("lake", "a Delta table")):
        with pytest.raises(deltamatch.InputError, match=words):
            deltamatch.match(tmp_path / name)
    done = command("read", file)
    assert (done.returncode, done.stdout) == (2, "") and "cut.parquet" in done.stderr


@pytest.mark.parametrize("rows", [2, 0])
def test_the_program_names_the_command(rows, tmp_path):
    pq.write_table(trades().slice(0, rows), file := tmp_path / "day.parquet")
    done = run("replay", file)
    assert done.returncode == 2
    assert "day.parquet: this is a Parquet file" in done.stderr and "deltamatch-parquet read" in done.stderr


def test_piped_into_the_program_it_gives_what_match_does(tmp_path):
    times = pa.array([datetime(2026, 3, 2, 14, 30, 0, 5), datetime(2026, 3, 2, 15)], pa.timestamp("ns", "Asia/Tokyo"))
    frame = trades(
        id=[7.0, 8.0],
        time=times,
        date=[datetime(2026, 3, 2)] * 2,
        price=[0.1, 1e-7],
        note=["'=a", 'b,"c"\nd'],
        fee=[float("nan"), 1],
    )
    pq.write_table(frame, file := tmp_path / "day.parquet")
    piped = printed("replay", "-", "--print", "daily", input=command("read", file).stdout)
    assert piped == as_csv(deltamatch.match(file).table("daily"), tmp_path)


@pytest.mark.parametrize("name", ["unmatched", "matches", "positions", "daily", "warnings", "gains"])
def test_a_printed_table_gets_the_types_that_python_gives_it(name, tmp_path):
    (file := tmp_path / "day.csv").write_text(
        "id,date,symbol,side,qty,price,stop_price\n007,2026-03-02,=K,buy,3,1.25,x\nb,2026-03-03,=K,sell,1,2,y\n"
    )
    done = command(
        "write",
        out := tmp_path / "out.parquet",
        given=printed(*(["report", "gains", file] if name == "gains" else ["replay", file, "--print", name])),
    )
    assert done.returncode == 0, done.stderr
    assert pq.read_table(out) == deltamatch.match(file).table(name).to_arrow()


def test_breaks_and_pnl_are_typed_and_no_table_is_an_error(tmp_path):
    out = tmp_path / "out.parquet"
    command("write", out, "--floats", given=printed("reconcile", DAY, ROOT / "examples/broker.csv"))
    assert pq.read_schema(out).field("ours_price").type == pa.float64()
    command("write", out, given=printed("report", "pnl", DAY, "--by", "day"))
    assert pq.read_table(out)["day"][0].as_py() == date(2026, 3, 2)
    assert pa.types.is_decimal(pq.read_schema(out).field("realized").type)
    for given, words in (("", "is empty"), (printed("replay", DAY, "--format", "json"), "not a table as CSV")):
        done = command("write", tmp_path / "none.parquet", given=given)
        assert done.returncode == 2 and words in done.stderr
    assert not (tmp_path / "none.parquet").exists()
