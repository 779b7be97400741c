"""What a row says, and which rows stand once they are edited."""

import re
from fractions import Fraction

OCC = re.compile(r"(?P<underlying>[A-Z]+) *\d{6}(?P<right>[CP])(?P<strike>\d{8})")


def number(row, name, default=None):
    return Fraction(row[name]) if row.get(name) else default


def multiplier_of(row):
    return number(row, "multiplier", 100 if OCC.match(row["symbol"]) else 1)


def stated_ratio(row):
    new, old = row.get("ratio", "1:1").split(":")
    return Fraction(new) / Fraction(old)


def standing(rows):
    """The trades and events after their edits, in the order in which they take effect."""
    booked = {row["id"]: row | {"seq": seq} for seq, row in enumerate(rows, 1) if "ref" not in row}
    for edit in (row for row in rows if row.get("ref") in booked):
        if edit["action"] == "cancel":
            del booked[edit["ref"]]
        else:
            booked[edit["ref"]] |= {name: edit[name] for name in edit.keys() - {"action", "id", "ref"}}
    return sorted(booked.values(), key=lambda row: (row["time"], row["seq"]))


def is_same_ratio(position, first, second):
    """Of two splits or spin-offs, given the position that the first one found."""

    def factor(row):
        if "to_quantity" not in row:
            return stated_ratio(row)
        return number(row, "to_quantity") / number(row, "quantity") if "quantity" in row else None

    def outcome(row):
        if "to_quantity" not in row:
            return round(position * stated_ratio(row), 18)
        return number(row, "to_quantity") + (position - number(row, "quantity", 0) if row["action"] == "split" else 0)

    if factor(first) and factor(first) == factor(second):
        return True
    return bool(position) and any(
        "to_quantity" in stated and outcome(stated) in (outcome(other), outcome(other) // 1)
        for stated, other in ((first, second), (second, first))
    )
