"""`deltamatch.match` beside Polars, on a day that is already in a frame: frames.py PROGRAM SCRATCH."""

import filecmp
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from days import make_day
from measure import ROUNDS, RUNS_A_ROUND, THREADS, run
from peers import BOOK, polars_fills, polars_matches

import deltamatch


def ours(day: pl.DataFrame) -> int:
    return len(deltamatch.match(day).matches.to_arrow())


def ours_in_polars(day: pl.DataFrame) -> int:
    return len(deltamatch.match(day).matches.to_polars())


def theirs(day: pl.DataFrame) -> int:
    return len(polars_matches(polars_fills(day.lazy())))


def timed(jobs: dict[str, Callable[[], int]]) -> dict[str, tuple[float, float]]:
    """The median seconds of each, by the clock and on the processors. They take turns, so a slow spell falls on all."""
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in jobs}
    counts = set()
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            for _ in range(RUNS_A_ROUND):
                began, used = time.perf_counter(), time.process_time()
                counts.add(job())
                runs[name].append((time.perf_counter() - began, time.process_time() - used))
    if len(counts) > 1:
        sys.exit("Polars found other matches, so the times do not compare")
    return {
        name: (statistics.median(wall for wall, _ in own), statistics.median(used for _, used in own))
        for name, own in runs.items()
    }


def main() -> None:
    program, scratch = (Path(argument) for argument in sys.argv[1:])
    # Before Polars starts its threads.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    file = make_day(scratch / "day.csv")
    day = pl.read_csv(file, schema_overrides=dict.fromkeys([*BOOK, "side"], pl.Categorical))
    frames = {
        "times as timestamps": day.with_columns(pl.col("time").str.to_datetime(time_zone="UTC")),
        "times as text": day,
    }
    with TemporaryDirectory() as out:
        run([program, "replay", file, "--print", "matches"], f"{out}/command.csv")
        for frame in frames.values():
            deltamatch.match(frame).matches.write_csv(f"{out}/frame.csv")
            if not filecmp.cmp(f"{out}/command.csv", f"{out}/frame.csv", shallow=False):
                sys.exit("the frame's matches are not the command's")

    print(f"Polars {version('polars')}", end="\n\n")
    print("| frame | all matches by | seconds | processor seconds | faster than Polars by |\n|---|---|--:|--:|--:|")
    for title, frame in frames.items():
        jobs = {"deltamatch, as Arrow": ours, "deltamatch, as a Polars frame": ours_in_polars, "Polars": theirs}
        costs = timed({name: partial(job, frame) for name, job in jobs.items()})
        for name, (seconds, used) in costs.items():
            ratio = "" if name == "Polars" else f"{costs['Polars'][0] / seconds:.1f}×"
            print(f"| {title} | {name} | {seconds:.2f} | {used:.2f} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
