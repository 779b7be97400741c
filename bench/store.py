"""What the store costs, against `replay` without one: store.py PROGRAM SCRATCH."""

import os
import shutil
import sys
import time
from functools import partial
from pathlib import Path

from days import make_day
from measure import Cost, run, side_by_side

DAYS = 10


def bare_write(journal: Path, target: Path) -> Cost:
    data = journal.read_bytes()
    began = time.perf_counter()
    with open(target, "wb", buffering=0) as file:
        file.write(data)
        os.fdatasync(file.fileno())
    seconds = time.perf_counter() - began
    target.unlink()
    return Cost(seconds, 0)


def load(program: Path, day: Path, store: Path, start: Path | None = None) -> Cost:
    """Into a new store, or into a fresh copy of `start`."""
    shutil.rmtree(store, ignore_errors=True)
    if start:
        shutil.copytree(start, store)
        os.sync()
    return run([program, "replay", day, "--store", store], store.with_suffix(".csv"))


def row(what: str, measured: str, against: str, ratio: float) -> None:
    print(f"| {what} | {measured} | {against} | {ratio:.2f} |", flush=True)


def one_day(program: Path, day: Path, scratch: Path) -> None:
    store = scratch / "store"
    costs = side_by_side(
        {
            "replay": partial(run, [program, "replay", day], scratch / "plain.csv"),
            "load": partial(load, program, day, store),
            "write": lambda: bare_write(next(store.glob("journal-*")), scratch / "bare"),
            "show": partial(run, [program, "show", "unmatched", "--store", store], scratch / "shown.csv"),
        }
    )
    if (scratch / "shown.csv").read_bytes() != (scratch / "plain.csv").read_bytes():
        sys.exit("the store shows other rows than the replay")
    plain, stored, write, show = (cost.seconds for cost in costs.values())
    against = f"twice `replay`'s {plain:.2f} s, and {write:.2f} s to write and sync the journal's bytes"
    row("`replay --store`", f"{stored:.2f} s", against, stored / (2 * plain + write))
    row("`show unmatched --store`", f"{show:.2f} s", "that load", show / stored)
    run([program, "roll", "--store", store])
    sealed, text = next(store.glob("day-*")).stat().st_size, day.stat().st_size
    row("the sealed day", f"{sealed / 1e6:.1f} MB", f"its CSV's {text / 1e6:.1f} MB", sealed / text)


def rolled_store(program: Path, store: Path, days: list[Path]) -> Path:
    """Its open lots are left beside it, as CSV."""
    shutil.rmtree(store, ignore_errors=True)
    for day in days:
        run([program, "replay", day, "--store", store], store.with_suffix(".csv"))
        run([program, "roll", "--store", store])
    return store


def many_days(program: Path, days: list[Path], scratch: Path) -> None:
    young = rolled_store(program, scratch / "young", days[:1])
    old = rolled_store(program, scratch / "old", days[:DAYS])
    # The same open lots with none of the history, which tells the cost of the days from that of the lots.
    seeded = rolled_store(program, scratch / "seeded", [old.with_suffix(".csv")])
    second, last, control = side_by_side(
        {
            "second": partial(load, program, days[1], scratch / "next", young),
            "last": partial(load, program, days[DAYS], scratch / "next", old),
            "control": partial(load, program, days[DAYS], scratch / "next", seeded),
        }
    ).values()
    few, many = (store.with_suffix(".csv").read_bytes().count(b"\n") - 1 for store in (young, old))
    what = f"day {DAYS + 1}, onto {DAYS} sealed days and {many:,} lots"
    for against, other in ((f"day 2, onto {few:,} lots", second), ("the same lots and one sealed day", control)):
        row(what, f"{last.seconds:.2f} s", f"{against}: {other.seconds:.2f} s", last.seconds / other.seconds)
        memory = f"{against}: {other.mebibytes:.0f} MiB"
        row("its peak memory", f"{last.mebibytes:.0f} MiB", memory, last.mebibytes / other.mebibytes)


def main() -> None:
    program, scratch = (Path(argument) for argument in sys.argv[1:])
    days = [make_day(scratch / "day.csv")]
    for number in range(2, DAYS + 2):
        flags = ("--seed", str(number), "--date", f"2026-03-{number + 1:02}")
        days.append(make_day(scratch / f"day-{number}.csv", *flags))
    print("| | measured | against | ratio |\n|---|--:|---|--:|")
    one_day(program, days[0], scratch)
    many_days(program, days, scratch)


if __name__ == "__main__":
    main()
