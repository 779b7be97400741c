"""On random histories with every kind of event."""

import random
from collections import Counter
from fractions import Fraction

import histories
import pytest
from histories import OPTIONS, STOCKS, as_csv, in_pieces, seeds
from reporting import in_euros, marks, report
from running import run, saved
from stores import Store
from tables import replay

DAYS = [f"2026-01-{day:02}" for day in range(3, 18)]
FLOWS = ("realized", "unrealized_change", "total", "transferred")


def prices(folder, seed):
    chance = random.Random(seed)
    symbols = sorted({*STOCKS, *OPTIONS, "BIG"})
    flags = marks(folder, *(f"{day},{symbol},{chance.randint(100, 6000) / 100}" for day in DAYS for symbol in symbols))
    rates = in_euros(folder, *(f"{day},USD,{chance.randint(900, 1400) / 1000}" for day in DAYS))
    return (*flags, *rates) if seed % 2 else flags


def history(seed):
    """Its books all have a currency, to convert from."""
    case = histories.history(seed)
    case.rows = [
        {"currency": "USD"} | row if row["action"] in ("new", "exercise", "assign") else row for row in case.rows
    ]
    return case


def summed(rows):
    totals = Counter()
    for row in rows:
        for figure in FLOWS:
            totals[row["account"], row["currency"], figure] += Fraction(row[figure])
    return {key: total for key, total in totals.items() if total}


@pytest.mark.parametrize("seed", seeds(10))
def test_the_parts_of_a_period_add_up_to_the_whole(tmp_path, seed):
    case = history(seed)
    flags = saved(tmp_path, as_csv(case.rows)), *case.flags(), *prices(tmp_path, seed)

    def period(name, first, last, *more):
        return report(name, *flags, "--from", DAYS[first], "--to", DAYS[last], *more)[0]

    whole = summed(period("pnl", 1, -1))
    cut = random.Random(seed).randrange(2, 10)
    assert whole and summed(period("pnl", 1, cut) + period("pnl", cut + 1, -1)) == whole
    assert summed(period("pnl", 1, -1, "--by", "day,symbol,account")) == whole
    gains = [dict.fromkeys(FLOWS, 0) | row | {"realized": row["gain"]} for row in period("gains", 1, -1)]
    assert summed(gains) == {key: total for key, total in whole.items() if key[2] == "realized"}


@pytest.mark.parametrize("seed", seeds(10))
def test_it_agrees_with_the_matches_and_the_open_lots(tmp_path, seed):
    case = history(seed)
    flat = marks(tmp_path, *(f"{DAYS[0]},{symbol},7" for symbol in {*STOCKS, *OPTIONS, "BIG"}))
    rows, _ = report("pnl", saved(tmp_path, as_csv(case.rows)), *case.flags(), *flat, "--by", "year")
    tables = replay(case)
    assert sum(Fraction(row["realized"]) for row in rows) == sum(Fraction(row["pnl"]) for row in tables["matches"])
    worth = sum(
        (7 - Fraction(lot["price"]))
        * Fraction(lot["quantity"])
        * Fraction(lot["multiplier"])
        * (1, -1)[lot["side"] == "sell"]
        - Fraction(lot["fee"] or 0)
        for lot in tables["unmatched"]
        if lot["effect"] == "open"
    )
    assert abs(sum(Fraction(row["unrealized"]) for row in rows) - worth) < Fraction(1, 10**8)


@pytest.mark.parametrize("seed", seeds(10))
def test_in_the_base_currency_the_total_is_the_cash_and_what_is_held(tmp_path, seed):
    chance = random.Random(seed)
    rates = {day: Fraction(chance.randint(80, 130), 100) for day in DAYS}
    rows, cash, held = ["action,id,time,account,symbol,currency,side,quantity,price,to_account"], 0, 0
    for number, day in enumerate(sorted(chance.choices(DAYS, k=30))):
        (own, other), quantity, price = chance.sample("AB", 2), chance.randint(1, 9), chance.randint(10, 30)
        if chance.random() < 0.3:
            rows.append(f"transfer,{number},{day},{own},K,,,{quantity},,{other}")
            continue
        bought = quantity * chance.choice((1, -1))
        rows.append(f"new,{number},{day}T10:00:00Z,{own},K,USD,{'buy' if bought > 0 else 'sell'},{quantity},{price},")
        cash, held = cash - bought * price / rates[day], held + bought
    flags = *marks(tmp_path, *(f"{day},K,20" for day in DAYS)), "--method", chance.choice(("fifo", "lifo", "hifo"))
    in_base = in_euros(tmp_path, *(f"{day},USD,{float(rate)}" for day, rate in rates.items()))
    by_account, _ = report("pnl", saved(tmp_path, "\n".join(rows)), *flags, *in_base)
    total = sum(Fraction(row["total"]) for row in by_account)
    assert abs(total - cash - held * 20 / rates[DAYS[-1]]) < Fraction(1, 10**6)


@pytest.mark.parametrize("seed", seeds(10))
def test_a_store_of_many_days_reports_as_its_files_do(tmp_path, seed):
    case, chance = history(seed), random.Random(seed)
    store, flags = Store(tmp_path / "store", case), prices(tmp_path, seed)
    versions = []
    for piece in in_pieces(case.rows, chance, 14):
        store.load(piece)
        versions.append(len(store.rows))
        if chance.random() < 0.8:
            store.roll()
    for version in (versions[-1], chance.choice(versions)):
        rows = saved(tmp_path, as_csv([row for row in store.rows[:version] if row.get("account") != "FILLER"]))
        for name in ("pnl", "gains"):
            first = chance.randrange(1, 9)
            period = "--from", DAYS[first], "--to", DAYS[first + chance.randrange(4)], *flags
            of_files = run("report", name, rows, *case.flags(), *period)
            of_store = store.do("report", name, "--version", version, *period)
            columns = slice(None if name == "pnl" else 14)
            assert [line.split(",")[columns] for line in of_store.stdout.splitlines()] == [
                line.split(",")[columns] for line in of_files.stdout.splitlines()
            ]


def test_a_period_past_retention_is_refused_and_the_default_starts_after_it(tmp_path):
    store, config = tmp_path / "store", saved(tmp_path, "[store]\nretention_days = 0", "short.toml")
    for row in ("a,2026-03-02,K,buy,10,5", "b,2026-03-03,K,sell,4,7"):
        run("replay", "-", "--store", store, "--config", config, stdin=f"id,time,symbol,side,quantity,price\n{row}\n")
        if row.startswith("a"):
            assert [run(command, "--store", store).returncode for command in ("roll", "vacuum")] == [0, 0]
    assert (
        "before 2026-03-03 are past retention" in report("gains", "--store", store, "--from", "2026-03-02", status=2)[1]
    )
    rows, said = report("gains", "--store", store)
    assert ([row["gain"] for row in rows], "starts on 2026-03-03" in said) == (["8"], True)
