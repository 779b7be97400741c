import csv
import io
import random

import pytest
from server import run


@pytest.mark.parametrize("form", ["{day}T{clock}{offset},", "{clock},{day}", "{day} {clock},"])
def test_a_time_reads_the_same_whatever_rows_came_before(form):
    dice = random.Random(1)
    stamps = [
        form.format(
            day=f"2026-03-0{dice.choice('778')}",
            clock=f"{dice.choice(['00', '23'])}:0{dice.randrange(2)}:{dice.randrange(60):02}",
            offset=dice.choice(["Z", "Z", "Z", "+09:00"]),
        )
        for _ in range(300)
    ]

    def read(order):
        rows = "".join(f"t{n},{stamps[n]},K,buy,1,5\n" for n in order)
        flags = ("--timezone", "America/New_York", "--print", "daily")
        done = run("replay", "-", *flags, input="id,time,trade_date,symbol,side,quantity,price\n" + rows)
        return {row["id"]: (row["time"], row["trade_date"]) for row in csv.DictReader(io.StringIO(done.stdout))}

    as_they_came = read(range(len(stamps)))
    assert len(as_they_came) == len(stamps)
    assert as_they_came == read(sorted(range(len(stamps)), key=lambda n: sorted(stamps[n].split(","))))
    assert all(read([n]).items() <= as_they_came.items() for n in range(0, len(stamps), 10))
