"""Each sink's catch-up beside its library's own bulk load of the same rows: catch_up.py PROGRAM SCRATCH."""

import os
import shutil
import statistics
import sys
import urllib.request
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import servers
from days import make_day
from measure import ROUNDS, Cost, run

ROWS_A_POST = 5000
HERE = Path(__file__).parent


def post(url: str, day: Path) -> None:
    with open(day, "rb") as lines:
        header = next(lines)
        while rows := b"".join(islice(lines, ROWS_A_POST)):
            urllib.request.urlopen(f"{url}/v1/trades", header + rows).close()


def compare(
    title: str, clear: Callable[[], object], sink: list[str | Path], bulk: list[str | Path], rounds: int = ROUNDS
) -> None:
    costs: list[list[Cost]] = [[], []]
    for _ in range(rounds):
        for runs, command in zip(costs, (["-m", "deltamatch.sinks.command", *sink, "--once"], bulk), strict=True):
            clear()
            runs.append(run([sys.executable, *command]))
    ours, theirs = (statistics.median(cost.seconds for cost in runs) for runs in costs)
    memory = [max(cost.mebibytes for cost in runs) for runs in costs]
    print(
        f"| {title} | {ours:.1f} | {memory[0]:.0f} | {theirs:.1f} | {memory[1]:.0f} | {ours / theirs:.1f} |", flush=True
    )


def main() -> None:
    program, scratch = (Path(argument) for argument in sys.argv[1:])
    os.environ["PYTHONPATH"] = str(HERE.parent / "python")
    lake, bulk = scratch / "lake", HERE / "bulk_load.py"
    print("| sink | seconds | peak MiB | bulk load, seconds | its peak MiB | sink ÷ bulk load |")
    print("|---|--:|--:|--:|--:|--:|")
    with servers.deltamatch(program) as server, servers.postgres() as database:

        def empty_lake() -> None:
            shutil.rmtree(lake, ignore_errors=True)

        def empty_database() -> None:
            clear = "drop schema public cascade; create schema public; checkpoint"
            run([servers.POSTGRES / "psql", database.address, "-c", clear])

        def load(day: Path) -> None:
            post(server.url, day)
            for table in ("daily", "unmatched"):
                run([program, "show", table, "--url", server.url], scratch / f"{table}.csv")

        load(make_day(scratch / "day.csv"))
        compare("Delta Lake", empty_lake, ["delta", server.url, lake], [bulk, "delta", scratch, lake])
        compare(
            "PostgreSQL",
            empty_database,
            ["sql", server.url, database.address],
            [bulk, "sql", scratch, database.address],
        )
        load(make_day(scratch / "day2.csv", "--date", "2026-03-03", "--seed", "2"))
        compare("Delta Lake, two such days", empty_lake, ["delta", server.url, lake], [bulk, "delta", scratch, lake], 1)


if __name__ == "__main__":
    main()
