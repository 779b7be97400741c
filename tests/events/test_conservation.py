"""Events neither make nor lose cost or fees. This reads the input and the program's tables, and uses no model."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

from histories import history, seeds
from rows import OCC, multiplier_of, number, standing
from tables import lines, replay

ROUNDING = Fraction(1, 10**10)
SIGNS = {"buy": 1, "long": 1, "exercise": 1, "sell": -1, "short": -1, "assign": -1}


def worth(row, sign, price="price"):
    return sign * number(row, "quantity") * number(row, price) * multiplier_of(row)


def paid(rows, idle):
    totals = Counter()
    for row in rows:
        currency = row.get("currency", "")
        if row["action"] == "new":
            totals["cost", currency] += worth(row, SIGNS[row["side"]])
        if row["action"] in ("exercise", "assign"):
            terms = OCC.match(row["symbol"])
            sign = SIGNS[row["action"]] * (1 if terms["right"] == "C" else -1)
            totals["cost", currency] += worth(row | {"price": Fraction(terms["strike"]) / 1000}, sign)
        if row["id"] not in idle:
            totals["fees", currency] += number(row, "fee", 0)
    return totals


def is_closed_for_cash(match, closer):
    """Otherwise the closing leg is a trade or a lot that arrived, which has a cost of its own."""
    is_merged_away = closer["action"] == "convert" and closer["symbol"] == match["symbol"]
    return is_merged_away or closer["action"] in ("expire", "cash_in_lieu")


def accounted_for(tables, rows):
    totals, by_id = Counter(), {row["id"]: row for row in rows}
    for lot in tables["unmatched"]:
        totals["cost", lot["currency"]] += worth(lot, SIGNS[lot["side"]])
        totals["fees", lot["currency"]] += number(lot, "fee", 0)
    for match in tables["matches"]:
        sign = SIGNS[match["direction"]]
        totals["cost", match["currency"]] += worth(match, sign, "open_price")
        if not is_closed_for_cash(match, by_id[match["close_id"]]):
            totals["cost", match["currency"]] -= worth(match, sign, "close_price")
        totals["fees", match["currency"]] += number(match, "fees", 0)
    return totals


def with_known_deliveries(case):
    """A delivery of all that is held pays a strike that the input alone does not tell."""
    vague = {row["id"] for row in case.rows if row["action"] in ("exercise", "assign") and "quantity" not in row}
    return replace(case, rows=[row for row in case.rows if row.get("ref", row["id"]) not in vague])


def with_an_account_for_what_leaves(case):
    rows = [{"to_account": "OUT"} | row if row["action"] == "transfer" else row for row in case.rows]
    return replace(case, rows=rows)


def test_what_was_paid_is_open_or_closed_or_has_left():
    cases_with_leavers = 0
    for seed in seeds(20):
        case = with_known_deliveries(history(seed, length=100))
        closed_world = with_an_account_for_what_leaves(case)
        tables, rows = replay(closed_world), standing(closed_world.rows)
        idle = {warning["id"] for warning in tables["warnings"] if warning["kind"] == "no_effect"}
        gaps = paid(rows, idle)
        gaps.subtract(accounted_for(tables, rows))
        assert all(abs(gap) <= ROUNDING for gap in gaps.values()), (seed, {k: float(v) for k, v in gaps.items()})

        open_world = replay(case)
        for name in ("unmatched", "matches"):
            stayed = [row for row in tables[name] if row["account"] != "OUT"]
            assert lines(name, stayed) == lines(name, open_world[name]), seed
        cases_with_leavers += any(row["account"] == "OUT" for row in tables["unmatched"])
    assert cases_with_leavers >= 5
