"""`replay` beside Polars and DuckDB: compare.py PROGRAM TOOLS SCRATCH. It leaves the README's chart in SCRATCH."""

import csv
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path

from chart import bar_chart
from days import make_day
from measure import Job, run, side_by_side

PEERS = {"Polars": "polars", "DuckDB": "duckdb"}


def open_lots(folder: Path) -> list[tuple[str, str]]:
    with open(folder / "unmatched.csv", newline="") as table:
        return sorted((row["id"], row["quantity"]) for row in csv.DictReader(table))


def main() -> None:
    program, tools, scratch = (Path(argument) for argument in sys.argv[1:])
    for name in ("ours", *PEERS):
        (scratch / name).mkdir(parents=True, exist_ok=True)
    day = make_day(tools, scratch / "day.csv")
    ours: dict[str, Job] = {
        "unmatched": partial(run, [program, "replay", day], scratch / "ours" / "unmatched.csv"),
        "full": partial(run, [program, "replay", day, "--out", scratch / "ours"]),
    }

    print(", ".join(f"{name} {version(package)}" for name, package in PEERS.items()), end="\n\n")
    print("| job | program | seconds | peak MiB | deltamatch is faster by |\n|---|---|--:|--:|--:|")
    seconds: dict[str, dict[str, float]] = {}
    for job, title in (("unmatched", "unmatched rows"), ("full", "with every match (`--out`)")):
        peers: dict[str, Job] = {
            name: partial(run, [sys.executable, tools / "peers.py", package, job, day, scratch / name])
            for name, package in PEERS.items()
        }
        costs = side_by_side({"deltamatch": ours[job], **peers})
        seconds[title.replace("`", "")] = {name: cost.seconds for name, cost in costs.items()}
        for name, cost in costs.items():
            if name in PEERS and open_lots(scratch / name) != open_lots(scratch / "ours"):
                sys.exit(f"{name} found other open lots, so the times do not compare")
            ratio = f"{cost.seconds / costs['deltamatch'].seconds:.1f}×" if name in PEERS else ""
            print(f"| {title} | {name} | {cost.seconds:.2f} | {cost.mebibytes:.0f} | {ratio} |", flush=True)
    (scratch / "speed.svg").write_text(bar_chart(seconds))


if __name__ == "__main__":
    main()
