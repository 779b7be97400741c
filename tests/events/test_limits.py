"""Figures at the limits may be rejected or leave an event with no effect, but they break nothing."""

import random
from dataclasses import replace

import pytest
from histories import as_csv, history, in_pieces, seeds
from server import run
from tables import TABLES, parsed

TINY, HUGE = "0.000000000000000001", "999999999999999.999999999999999999"
EXTREMES = (TINY, TINY, "0.000000000000000003", "0.000000001", "1", "1000", "1000000000", "999999999999999", HUGE)
SHARES = ("0", TINY, "0.5", "0.999999999999999999", "1")


def at_the_limits(seed):
    case, chance = history(seed), random.Random(seed)
    pick, odds = chance.choice, chance.choice([0.15, 0.4, 0.8])

    def extreme(name):
        if name == "ratio":
            return f"{pick(EXTREMES)}:{pick(EXTREMES)}"
        sign = pick(["", "", "-"]) if name in ("price", "fee", "amount") else ""
        return pick(SHARES) if name == "cost_share" else sign + pick(EXTREMES)

    names = ("quantity", "to_quantity", "price", "fee", "amount", "ratio", "cost_share")
    multipliers = {symbol: pick(EXTREMES) for symbol in sorted({row.get("symbol", "") for row in case.rows})}
    multipliers = {symbol: size for symbol, size in multipliers.items() if chance.random() < 0.25}
    rows = [row | {n: extreme(n) for n in names if n in row and chance.random() < odds} for row in case.rows]
    for row in rows:
        if row["action"] == "new" and row["symbol"] in multipliers:
            row["multiplier"] = multipliers[row["symbol"]]
    return replace(case, rows=rows)


def survived(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode in (0, 1), (arguments, done.stderr[-600:])
    return done


def test_replay_survives(tmp_path):
    refusals = moves = 0
    for seed in seeds(60):
        case = at_the_limits(seed)
        done = run("replay", "-", *case.flags(), "--out", tmp_path, input=as_csv(case.rows))
        assert done.returncode in (0, 1), f"seed {seed}: {done.stderr[-600:]}"
        refusals += "10^19" in (tmp_path / "warnings.csv").read_text()
        moves += any(lot.get("moved_by") for lot in parsed((tmp_path / "unmatched.csv").read_text()))
    assert refusals >= 5 and moves >= 30


@pytest.mark.parametrize("seed", seeds(5))
def test_a_store_survives(tmp_path, seed):
    case, chance, store = at_the_limits(seed), random.Random(seed), ("--store", tmp_path / "store")
    for piece in in_pieces(case.rows, chance, largest=25):
        survived("replay", "-", *case.flags(), *store, input=as_csv(piece))
        if chance.random() < 0.7:
            assert survived("roll", *store).returncode == 0
    for table in TABLES:
        assert survived("show", table, *store).returncode == 0
    assert survived("verify", *store).returncode == 0
