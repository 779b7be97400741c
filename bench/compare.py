"""`replay` beside Polars and DuckDB: compare.py PROGRAM SCRATCH. It leaves the README's chart in SCRATCH."""

import csv
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from chart import bar_chart
from days import make_day
from measure import Job, run, side_by_side

PEERS = {"Polars": "polars", "DuckDB": "duckdb"}


def open_lots(folder: Path) -> list[tuple[str, str]]:
    with open(folder / "unmatched.csv", newline="") as table:
        return sorted((row["id"], row["quantity"]) for row in csv.DictReader(table))


def main() -> None:
    program, scratch = (Path(argument) for argument in sys.argv[1:])
    # In memory, since `--out` syncs its files and the peers do not, which would time the disk.
    with TemporaryDirectory(dir="/dev/shm") as out:
        compare(program, scratch, Path(out))


def compare(program: Path, scratch: Path, out: Path) -> None:
    for name in ("ours", *PEERS):
        (out / name).mkdir()
    day, wide = make_day(scratch / "day.csv"), make_day(scratch / "wide.csv", "--accounts", "100000")
    print(", ".join(f"{name} {version(package)}" for name, package in PEERS.items()), end="\n\n")
    print("| job | program | seconds | peak MiB | deltamatch is faster by |\n|---|---|--:|--:|--:|")
    seconds: dict[str, dict[str, float]] = {}
    for title, job, file in (
        ("unmatched rows", "unmatched", day),
        ("with every match (`--out`)", "full", day),
        ("unmatched rows of 100,000 accounts", "unmatched", wide),
    ):
        ours: Job = partial(run, [program, "replay", file], out / "ours" / "unmatched.csv")
        if job == "full":
            ours = partial(run, [program, "replay", file, "--out", out / "ours"])
        peers: dict[str, Job] = {
            name: partial(run, [sys.executable, Path(__file__).with_name("peers.py"), package, job, file, out / name])
            for name, package in PEERS.items()
        }
        costs = side_by_side({"deltamatch": ours, **peers})
        seconds[title.replace("`", "")] = {name: cost.seconds for name, cost in costs.items()}
        for name, cost in costs.items():
            if name in PEERS and open_lots(out / name) != open_lots(out / "ours"):
                sys.exit(f"{name} found other open lots, so the times do not compare")
            ratio = f"{cost.seconds / costs['deltamatch'].seconds:.1f}×" if name in PEERS else ""
            print(f"| {title} | {name} | {cost.seconds:.2f} | {cost.mebibytes:.0f} | {ratio} |", flush=True)
    (scratch / "speed.svg").write_text(bar_chart(seconds))


if __name__ == "__main__":
    main()
