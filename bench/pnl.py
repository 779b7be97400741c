"""A month's P&L from a store, against replaying that month: pnl.py PROGRAM SCRATCH."""

import shutil
import sys
from functools import partial
from pathlib import Path

from days import make_day
from measure import run, side_by_side
from store import rolled_store

ROWS_A_DAY = 100_000
WEEKDAYS = [day for day in range(2, 31) if day % 7 not in (0, 1)]


def month(scratch: Path, number: int) -> list[Path]:
    """February and March 2026 both start on a Sunday."""
    dates = [f"2026-{number:02}-{day:02}" for day in WEEKDAYS[:20]]
    flags = [("--seed", date.replace("-", ""), "--date", date, "--rows", str(ROWS_A_DAY)) for date in dates]
    return [make_day(scratch / f"small-{date}.csv", *own) for date, own in zip(dates, flags, strict=True)]


def main() -> None:
    program, scratch = (Path(argument) for argument in sys.argv[1:])
    february, march = month(scratch, 2), month(scratch, 3)
    store = rolled_store(program, scratch / "months", february + march)
    symbols = sorted({line.split(",")[5] for line in store.with_suffix(".csv").read_text().splitlines()[1:]})
    lines = [f"{date},{symbol},100\n" for date in ("2026-02-27", "2026-03-31") for symbol in symbols]
    (scratch / "marks.csv").write_text("date,symbol,price\n" + "".join(lines))
    opening = rolled_store(program, scratch / "february", february).with_suffix(".csv")
    shutil.rmtree(scratch / "february")
    symbols_then = {line.split(",")[5] for line in opening.read_text().splitlines()[1:]} - set(symbols)
    with open(scratch / "marks.csv", "a") as marks:
        marks.writelines(f"2026-02-27,{symbol},100\n" for symbol in symbols_then)

    report: list[str | Path] = [program, "report", "pnl", "--from", "2026-03-01", "--to", "2026-03-31"]
    report += ["--marks", scratch / "marks.csv"]
    run([*report, *february, *march], scratch / "of-files.csv")
    costs = side_by_side(
        {
            "`report pnl --store`": partial(run, [*report, "--store", store], scratch / "of-store.csv"),
            "`replay` of the month, from its opening lots": partial(run, [program, "replay", opening, *march]),
            "`replay` of the month alone": partial(run, [program, "replay", *march]),
        }
    )
    if (scratch / "of-store.csv").read_bytes() != (scratch / "of-files.csv").read_bytes():
        sys.exit("the store gives another P&L than its files")
    own = next(iter(costs.values())).seconds
    print("| | seconds | peak MiB | the report's time over it |\n|---|--:|--:|--:|")
    for name, cost in costs.items():
        print(f"| {name} | {cost.seconds:.2f} | {cost.mebibytes:.0f} | {own / cost.seconds:.2f} |")


if __name__ == "__main__":
    main()
