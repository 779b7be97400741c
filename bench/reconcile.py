"""`reconcile` beside DuckDB's one-to-one anti-join of the same files: reconcile.py PROGRAM SCRATCH."""

import random
import sys
from functools import partial
from pathlib import Path

from days import make_day
from measure import run, side_by_side

# Numbering the look-alikes makes each row count once.
ANTI_JOIN = """
import sys, duckdb
key = "account, symbol, side, time::date, quantity, price"
for side, path in zip("ot", sys.argv[1:]):
    duckdb.execute(f"create table {side} as select id, {key.replace('::date', '::date as day')}, "
                   f"row_number() over (partition by {key}) as n from read_csv(?)", [path])
both = "using (account, symbol, side, day, quantity, price, n)"
duckdb.execute(f"copy (from o anti join t {both} union all from t anti join o {both}) to '/dev/stdout'")
"""


def write_statement(ours: Path, theirs: Path) -> None:
    """With other ids, in another order, and with a hundredth of the rows missing or priced wrongly."""
    chance = random.Random(1)
    header, *rows = ours.read_text().splitlines(keepends=True)
    chance.shuffle(rows)
    with open(theirs, "w") as file:
        file.write(header)
        for row in rows:
            cells, luck = row.replace(",E", ",B", 1).split(","), chance.random()
            cells[8] += "1" * (luck < 0.005)
            file.write(",".join(cells) * (luck <= 0.995))


def write_look_alikes(path: Path, count: int, prices: tuple[str, str]) -> Path:
    rows = (f"{path.stem}{n},{1_778_490_000 + n // 10},K,buy,1,{prices[n % 2]}\n" for n in range(count))
    path.write_text("id,time,symbol,side,quantity,price\n" + "".join(rows))
    return path


def main() -> None:
    program, scratch = (Path(argument) for argument in sys.argv[1:])
    ours, theirs = make_day(scratch / "ours.csv", "--rows", "1000000"), scratch / "theirs.csv"
    write_statement(ours, theirs)
    costs = side_by_side(
        {
            "deltamatch": partial(run, [program, "reconcile", ours, theirs], status=1),
            "DuckDB": partial(run, [sys.executable, "-c", ANTI_JOIN, ours, theirs]),
        }
    )
    print("| 1,000,000 rows a side | seconds | peak MiB |\n|---|--:|--:|")
    for name, cost in costs.items():
        print(f"| {name} | {cost.seconds:.2f} | {cost.mebibytes:.0f} |")
    rules = scratch / "rules.toml"
    rules.write_text("[tolerance]\nprice = 0.01\n")
    for count in (100_000, 1_000_000):
        files = [
            write_look_alikes(scratch / name, count, prices)
            for name, prices in [("o.csv", ("10", "10.01")), ("t.csv", ("10.01", "10.02"))]
        ]
        cost = run([program, "reconcile", *files, "--rules", rules])
        print(f"| {count:,} look-alikes under one key | {cost.seconds:.2f} | {cost.mebibytes:.0f} |")


if __name__ == "__main__":
    main()
