"""`serve` beside a PostgreSQL that only stores the same rows: live.py PROGRAM CLIENTS SCRATCH."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import servers
from days import make_day
from measure import ROUNDS

NEW_TABLE = """drop table if exists trades;
    create table trades (action text, id text primary key, ref text, time timestamptz, account text, symbol text,
                         side text, quantity numeric, price numeric, fee numeric);
    checkpoint"""
STEADY_ROWS = 40_000
LISTENED_ROWS = 2000


def figures(*command: str | int | Path) -> list[float]:
    return [float(word) for word in subprocess.check_output([str(part) for part in command]).split()]


def compare_rates(program: Path, clients: Path, day: Path) -> None:
    print("| load | deltamatch, rows/s | PostgreSQL by | its rows/s | ratio |\n|---|--:|---|--:|--:|")
    with servers.postgres() as database:
        address = database.address
        for title, shape, ways in [
            ("batches of 1,000, one connection", (500_000, 1000, 1), ["insert", "copy"]),
            ("single trades, 16 connections", (50_000, 1, 16), ["insert"]),
        ]:
            seconds: dict[str, list[float]] = {way: [] for way in ["post", *ways]}
            for _ in range(ROUNDS):
                with servers.deltamatch(program) as server:
                    seconds["post"] += figures(clients, "post", server.url, day, *shape)
                for way in ways:
                    subprocess.run(
                        [servers.POSTGRES / "psql", address, "-qc", NEW_TABLE], check=True, capture_output=True
                    )
                    seconds[way] += figures(clients, way, address, day, *shape)
            rate = {way: shape[0] / statistics.median(times) for way, times in seconds.items()}
            for way in ways:
                ratio = rate["post"] / rate[way]
                print(f"| {title} | {rate['post']:,.0f} | `{way}` | {rate[way]:,.0f} | {ratio:.1f}× |", flush=True)


def compare_latency(program: Path, clients: Path, day: Path) -> None:
    print("| consumers | median, µs | p99 | p99.9 | `fdatasync` + round trip | median ÷ that | server's peak MiB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for title, consumers in [("1", 1), ("100, one stalled throughout", 100)]:
        os.sync()
        with tempfile.NamedTemporaryFile() as file:
            sync, trip = figures(clients, "floor", file.name)
        with servers.deltamatch(program) as server:
            delays = figures(clients, "latency", server.url, day, STEADY_ROWS, 1, consumers)
            memory = server.peak_mebibytes()
        cells = " | ".join(f"{delay:,.0f}" for delay in delays)
        print(f"| {title} | {cells} | {sync:.0f} + {trip:.0f} | {delays[0] / (sync + trip):.1f} | {memory:.0f} |")


def compare_listeners(program: Path, clients: Path, day: Path) -> None:
    print("| listeners | a POST's median, µs | p99 | median ÷ that with none | server's peak MiB |")
    print("|---|--:|--:|--:|--:|")
    runs: dict[int, list[list[float]]] = {0: [], 2000: []}
    for _ in range(ROUNDS):
        for count, measured in runs.items():
            with servers.deltamatch(program) as server:
                times = figures(clients, "listeners", server.url, day, LISTENED_ROWS, 1, count)
                measured.append([*times, server.peak_mebibytes()])
    medians = {count: [statistics.median(one) for one in zip(*run, strict=True)] for count, run in runs.items()}
    for count, (median, slow, memory) in medians.items():
        print(f"| {count:,} | {median:,.0f} | {slow:,.0f} | {median / medians[0][0]:.1f} | {memory:.0f} |")


def main() -> None:
    program, clients, scratch = (Path(argument) for argument in sys.argv[1:])
    day = make_day(scratch / "day.csv")
    compare_rates(program, clients, day)
    print()
    compare_latency(program, clients, day)
    print()
    compare_listeners(program, clients, day)


if __name__ == "__main__":
    main()
