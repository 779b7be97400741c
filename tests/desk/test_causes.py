"""Seeded faults get the right cause, and their fixes leave no break."""

import random
from collections import Counter
from decimal import Decimal

import pytest
from desk_rows import cells, parsed, row, text
from server import run

KINDS = [
    "duplicate",
    "wrong_account",
    "wrong_symbol",
    "wrong_side",
    "wrong_date",
    "price_scale",
    "fee_in_price",
    "fee",
    "missing_fill",
    "missed_expiry",
    "missed_assignment",
]


def day_with_faults(seed, shares_ids, trades=20_000, faults=1000):
    """Ours, theirs, and the kind of fault behind each id. A fault of no kind must get no cause."""
    dice = random.Random(seed)
    ours, theirs, truth = [], [], {}
    faulty = dict(
        zip(
            dice.sample(range(trades), faults + faults // 10),
            KINDS * (faults // len(KINDS)) + KINDS[: faults % len(KINDS)] + [""] * (faults // 10),
            strict=True,
        )
    )
    for n in range(trades):
        kind = faulty.get(n)
        clock = f"{dice.randrange(14, 21)}:{dice.randrange(60):02}:{dice.randrange(60):02}"
        price, fee = Decimal(dice.randrange(1000, 9000)) / 100, Decimal(dice.randrange(1, 9))
        own = row(
            f"o{n}",
            3,
            f"S{dice.randrange(100)}X",
            dice.choice(["buy", "sell"]),
            dice.choice([10, 50, 100, 200, 500]),
            price,
            f"A{dice.randrange(10)}",
            clock,
            fee=fee,
            order=f"r{n}",
        )
        their = own | {"id": own["id"] if shares_ids else f"t{n}"}
        mine, others = [own], [their]
        if kind == "duplicate":
            mine.append(own | {"id": f"d{n}"})
        elif kind == "missing_fill":
            others.append(their | {"id": f"m{n}", "quantity": 7, "price": price + Decimal("0.01")})
        elif kind in ("missed_expiry", "missed_assignment"):
            for side in (own, their):
                side.update(symbol=f"U{n:<5}260303P00050000", side="sell", quantity=2)
            others.append(row(f"x{n}", 3, own["symbol"], "buy", 2, 0, own["account"], "22:00:00"))
            if kind == "missed_assignment":
                for side in (own, their, others[1]):
                    side["symbol"] = side["symbol"].replace(f"U{n:<5}", f"{root(n):<6}")
                others.append(row(f"y{n}", 3, root(n), "buy", 200, 50, own["account"], "22:00:00"))
        elif kind is not None:
            own |= {
                "wrong_account": {"account": f"A{(int(own['account'][1]) + 1) % 10}"},
                "wrong_symbol": {"symbol": own["symbol"][:-1] + "Y"},
                "wrong_side": {"side": "buy" if own["side"] == "sell" else "sell"},
                "wrong_date": {"time": own["time"].replace("03-03", "03-02")},
                "price_scale": {"price": price * Decimal(10) ** dice.choice([-2, -1, 1, 2, 3])},
                "fee_in_price": {
                    "price": price + (fee if own["side"] == "buy" else -fee) / own["quantity"],
                    "fee": dice.choice(["", 0]),
                },
                "fee": {"fee": fee + 2},
                "": {"price": price + Decimal("0.37")},
            }[kind]
        ours += mine
        theirs += others
        if kind is not None:
            truth |= {one["id"]: (n, kind) for one in mine + others}
    return ours, theirs, truth


def root(number):
    return "".join(chr(ord("A") + int(digit)) for digit in str(number))


@pytest.mark.parametrize("shares_ids", [False, True])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_thousand_faults(tmp_path, seed, shares_ids):
    ours, theirs, truth = day_with_faults(seed, shares_ids)
    (tmp_path / "ours.csv").write_text(text(*ours))
    (tmp_path / "theirs.csv").write_text(text(*theirs))
    assert run("reconcile", "ours.csv", "theirs.csv", "--out", "out", cwd=tmp_path).returncode == 1
    explained = set()
    for found in parsed((tmp_path / "out/breaks.csv").read_text()):
        faults = {truth[id] for id in f"{found['ours_ids']};{found['theirs_ids']}".split(";") if id in truth}
        assert not found["cause"] or found["cause"] in {kind for _, kind in faults}, found
        explained |= {fault for fault in faults if fault[1] and fault[1] == found["cause"]}
    print(len(explained), Counter(kind for _, kind in set(truth.values()) - explained))
    assert len(explained) >= 950

    assert run("replay", "ours.csv", "out/fixes.csv", "--store", "store", cwd=tmp_path).returncode == 0
    left = parsed(run("reconcile", "store", "theirs.csv", cwd=tmp_path).stdout)
    still_open = {truth.get(id) for found in left for id in f"{found['ours_ids']};{found['theirs_ids']}".split(";")}
    assert not still_open & explained


def test_positions_lots_and_a_missed_split(tmp_path):
    ours = [
        row(f"o{n}", 2, symbol, "buy", 100, 10, fee=5)
        for n, symbol in enumerate(["SPLIT", "COST", "LOTS", "OPEN", "GOOD", "TWICE"])
    ]
    (tmp_path / "ours.csv").write_text(text(*ours))
    (tmp_path / "theirs.csv").write_text(text(*ours, row("t", 3, "OPEN", "buy", 100, 11)))
    (tmp_path / "held.csv").write_text(
        "account,symbol,quantity,cost basis,date acquired\nA,SPLIT,400,1000,\nA,COST,100,1200,\n"
        "A,LOTS,100,1000,2026-02-02\n"
        "A,OPEN,230,,\nA,GOOD,100,1005,2026-03-02\nA,TWICE,200,2000,\n"
    )
    command = ["reconcile", "ours.csv", "theirs.csv", "--positions", "held.csv", "--trade-date", "2026-03-03"]
    assert cells(
        parsed(run(*command, cwd=tmp_path).stdout), "symbol,fields,cause,explained_by,unexplained_quantity"
    ) == [
        "COST,cost,,,0",
        "LOTS,lots,,,0",
        "OPEN,quantity,,t,30",
        "SPLIT,quantity,missed_split,,300",
        "TWICE,quantity,,,100",
    ]
    fixes = parsed(run(*command, "--print", "fixes", cwd=tmp_path).stdout)
    assert cells(fixes, "action,time,symbol,ratio") == ["split,2026-03-03T00:00:00Z,SPLIT,4:1"]


OPTION = "XYZ   260320C00050000"
WRITTEN = row("w", 2, OPTION, "sell", 2, 1)
ASSIGNED = row("e", 20, OPTION, action="assign")
CLOSED, DELIVERED = row("c", 20, OPTION, "buy", 2, 0), row("d", 20, "XYZ", "sell", 200, 50)


@pytest.mark.parametrize(
    ("ours", "theirs", "breaks"),
    [
        ([ASSIGNED], [ASSIGNED | {"id": "f", "quantity": 2}], []),
        ([ASSIGNED], [ASSIGNED | {"id": "f", "quantity": 1}], ["mismatch,quantity,assign,"]),
        ([ASSIGNED], [CLOSED], ["mismatch,quantity,assign,"]),
        ([ASSIGNED], [], ["only_ours,,assign,"]),
        ([CLOSED, DELIVERED], [ASSIGNED], []),
        ([row("x", 20, OPTION, action="expire"), DELIVERED], [ASSIGNED | {"quantity": 2}], []),
        ([], [ASSIGNED], ["only_theirs,,assign,missed_assignment"]),
        (
            [row("s", 9, OPTION, account="", action="split", ratio="2:1")],
            [row("t", 9, OPTION, action="split", ratio="4:2")],
            [],
        ),
        (
            [row("s", 9, OPTION, account="", action="split", ratio="2:1")],
            [row("t", 9, OPTION, action="split", ratio="3:1")],
            ["mismatch,terms,split,"],
        ),
        ([row("s", 9, "UNHELD", account="", action="split", ratio="2:1")], [], []),
    ],
)
def test_events(tmp_path, server, ours, theirs, breaks):
    end = row("z", 21, "END", "buy", 1, 1)
    (tmp_path / "ours.csv").write_text(text(WRITTEN, *ours, end))
    (tmp_path / "theirs.csv").write_text(text(WRITTEN, *theirs, end))
    assert (
        cells(parsed(run("reconcile", "ours.csv", "theirs.csv", cwd=tmp_path).stdout), "kind,fields,action,cause")
        == breaks
    )
    server.get("statements", text(WRITTEN, *theirs, end))
    server.post(text(WRITTEN, *ours, end))
    assert cells(server.rows("breaks"), "kind,fields,action,cause") == breaks
