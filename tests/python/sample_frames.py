"""Made-up frames, and the command's answers to compare with."""

import pyarrow as pa
from server import ROOT, run

import deltamatch

DAY = ROOT / "examples/day.csv"
TABLES = ("unmatched", "matches", "positions")


def trades(**columns):
    """A buy and a sale, with any columns replaced. None takes one away."""
    usual = {
        "id": ["a", "b"],
        "time": ["2026-03-02T14:30:00Z", "2026-03-02T15:30:00Z"],
        "symbol": ["K", "K"],
        "side": ["buy", "sell"],
        "quantity": [10, 4],
        "price": [5, 7],
    }
    return pa.table({name: cells for name, cells in (usual | columns).items() if cells is not None})


def cells(table, column):
    return table.to_arrow()[column].to_pylist()


def booked(frame, column, **options):
    """What the engine made of a column."""
    return deltamatch.match(frame, **options).table("daily").to_arrow().sort_by("seq")[column].to_pylist()


def as_csv(table, folder):
    table.write_csv(folder / "table.csv")
    return (folder / "table.csv").read_text()


def printed(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def assert_as_command(result, file, folder, *flags, tables=TABLES):
    for name in tables:
        assert as_csv(getattr(result, name), folder) == printed("replay", file, "--print", name, *flags), name
