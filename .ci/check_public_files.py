"""Compare the program with answers that others published: check_public_files.py PROGRAM DATA_FOLDER."""

import csv
import io
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from tempfile import NamedTemporaryFile
from xml.etree import ElementTree

Rows = list[dict[str, str]]
Check = tuple[str, object, object]

TOLERANCE = Decimal("1e-5")
HELD_BEFORE = "MSTR"
# Under FIFO these closes depend on shares that were bought before the statement begins. The third is the assignment.
OF_EARLIER_LOTS = ["31727819196", "31851775572", "35691010795", "35707044451"]
# The broker's own cost of this option is 0.01 higher on the row that closes it than on the row that opens it.
A_CENT_OFF = "31409561172"


def read(path: Path) -> Rows:
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8"))))


def replay(program: str, path: Path, table: str, *flags: str) -> Rows:
    command = [program, "replay", str(path), *flags, "--print", table]
    done = subprocess.run(command, capture_output=True, text=True)
    # A row may be rejected for a figure that the file lacks.
    if done.returncode != 1:
        done.check_returncode()
    return list(csv.DictReader(io.StringIO(done.stdout)))


def elements(path: Path, name: str) -> Rows:
    return [dict(element.attrib) for element in ElementTree.parse(path).iter(name)]


def signed(lot: dict[str, str]) -> Decimal:
    return Decimal(lot["quantity"]) * (1 if lot["side"] == "buy" else -1)


def earlier_lots(trades: Rows, lots: Rows) -> str:
    """The shares bought before the statement begins. Their cost is what the broker's own costs leave over."""
    own = sorted((row for row in trades if row["symbol"] == HELD_BEFORE), key=lambda row: row["dateTime"])
    left = [row for row in lots if row["symbol"] == HELD_BEFORE]
    quantity = sum(Decimal(row["position"]) for row in left) - sum(Decimal(row["quantity"]) for row in own)
    cost = sum(Decimal(row["costBasisMoney"]) for row in left) - sum(Decimal(row["cost"]) for row in own)
    # The first two sales, of one share each, show their own.
    first = -Decimal(next(row["cost"] for row in own if row["buySell"] == "SELL"))
    parts = [("a", Decimal(2), first), ("b", quantity - 2, (cost - 2 * first) / (quantity - 2))]
    return "id,time,account,symbol,currency,side,quantity,original_quantity,price\n" + "".join(
        f"{name},2024-12-31,{own[0]['accountId']},{HELD_BEFORE},USD,buy,{size},{size},{price}\n"
        for name, size, price in parts
    )


def ibkr_year(program: str, path: Path, trades: Rows, positions: Rows) -> Iterator[Check]:
    lots = [row for row in positions if row["levelOfDetail"] == "LOT"]
    closes = {
        row["transactionID"]: Decimal(row["fifoPnlRealized"]) for row in trades if row["openCloseIndicator"] == "C"
    }

    def differing(*more: str) -> list[str]:
        pnl: defaultdict[str, Decimal] = defaultdict(Decimal)
        for match in replay(program, path, "matches", *more):
            pnl[match["close_id"]] += Decimal(match["pnl"])
        return sorted(close for close, figure in closes.items() if abs(pnl[close] - figure) > TOLERANCE)

    yield (
        f"{path.name}: closes, and those without the broker's P&L",
        (len(closes), differing()),
        (185, [A_CENT_OFF, *OF_EARLIER_LOTS]),
    )
    with NamedTemporaryFile("w", suffix=".csv") as carried:
        print(earlier_lots(trades, lots), end="", file=carried, flush=True)
        yield f"{path.name}: the same, given the earlier lots", differing(carried.name), [A_CENT_OFF]
        unmatched = replay(program, path, "unmatched", carried.name)
    ours = {
        (row["id"], row["symbol"], signed(row)): signed(row) * Decimal(row["price"]) * Decimal(row["multiplier"])
        + Decimal(row["fee"] or 0)
        for row in unmatched
    }
    theirs = {
        (row["originatingTransactionID"], row["symbol"], Decimal(row["position"])): Decimal(row["costBasisMoney"])
        for row in lots
    }
    agreed = sum(lot in ours and abs(ours[lot] - cost) <= TOLERANCE for lot, cost in theirs.items())
    yield f"{path.name}: open lots, and those with the broker's cost", (len(ours), agreed), (72, len(theirs))


def ibkr_report(program: str, path: Path) -> Iterator[Check]:
    """At the statement's own marks. Its realised P&L has the one close that is a cent off."""
    trades, positions = elements(path, "Trade"), elements(path, "OpenPosition")
    lots = [row for row in positions if row["levelOfDetail"] == "LOT"]
    theirs: defaultdict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for row in trades:
        theirs[row["symbol"], "realized"] += Decimal(row["fifoPnlRealized"])
    for row in lots:
        theirs[row["symbol"], "unrealized"] += Decimal(row["fifoPnlUnrealized"])
    with NamedTemporaryFile("w", suffix=".csv") as carried, NamedTemporaryFile("w", suffix=".csv") as marks:
        print(earlier_lots(trades, lots), end="", file=carried, flush=True)
        lines = [f"{row['reportDate']},{row['symbol']},{row['markPrice']}" for row in lots]
        # The statement has no mark for the year before. Any will do, as the change is not compared.
        print("date,symbol,price", f"2024-12-31,{HELD_BEFORE},1", *lines, sep="\n", file=marks, flush=True)
        command = [program, "report", "pnl", carried.name, str(path), "--by", "symbol", "--marks", marks.name]
        done = subprocess.run([*command, "--from", "2025-01-01"], capture_output=True, text=True, check=True)
    ours: defaultdict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for row in csv.DictReader(io.StringIO(done.stdout)):
        for figure in ("realized", "unrealized"):
            ours[row["symbol"], figure] += Decimal(row[figure])
    gaps = [(key[1], round(ours[key] - theirs[key], 3)) for key in sorted({*ours, *theirs})]
    differing = [(figure, str(abs(gap))) for figure, gap in gaps if gap]
    yield f"{path.name}: of {len(gaps)} P&L figures, those not the broker's", differing, [("realized", "0.010")]


def ibkr_options(program: str, path: Path) -> Iterator[Check]:
    """It has no costs and no P&L, and sells some of what it bought in earlier years."""
    ours = {row["symbol"]: Decimal(row["quantity"]) for row in replay(program, path, "positions")}
    theirs = {row["symbol"]: Decimal(row["position"]) for row in elements(path, "OpenPosition")}
    differing = sorted(symbol for symbol in ours | theirs if ours.get(symbol, 0) != theirs.get(symbol, 0))
    yield f"{path.name}: positions that are not the broker's", differing, ["BABA", "IGIC", "NLCP", "RIO", "SA", "VOXR"]
    events = Counter(row["action"] for row in replay(program, path, "daily") if row["action"] != "new")
    yield f"{path.name}: events", dict(events), {"assign": 1, "exercise": 1, "expire": 4}


def interactive_brokers(program: str, data: Path) -> Iterator[Check]:
    trades, statement = data / "ibkr-flex-2025-trades.csv", data / "ibkr-flex-2025.xml"
    yield from ibkr_year(program, trades, read(trades), read(data / "ibkr-flex-2025-positions.csv"))
    yield from ibkr_year(program, statement, elements(statement, "Trade"), elements(statement, "OpenPosition"))
    yield from ibkr_report(program, statement)
    yield from ibkr_options(program, data / "ibkr-flex-options.xml")


def rp2(program: str, data: Path) -> Iterator[Check]:
    def pairing(method: str, row: dict[str, str]) -> tuple[str, str, str, Decimal]:
        return method, row["open_id"], row["close_id"], Decimal(row["quantity"])

    theirs = Counter(pairing(row["method"], row) for row in read(data / "rp2-expected.csv"))
    ours = Counter(
        pairing(method, row)
        for method in ("fifo", "lifo", "hifo", "lofo")
        for row in replay(program, data / "rp2-trades.csv", "matches", "--method", method)
    )
    yield "pairings: ours, and those that are RP2's", (ours.total(), (ours & theirs).total()), (687, theirs.total())


def fix_logs(program: str, data: Path) -> Iterator[Check]:
    for name in ("fix41-banzai.fix", "fix42-quickfix-caret.log", "fix42-quickfix-soh.log"):
        yield f"fills in {name}", len(replay(program, data / name, "daily")), 2


def exports(program: str, data: Path) -> Iterator[Check]:
    """Each line that holds anything, but for the header, is counted once, and a conversion of coins twice."""
    for path in sorted([*data.glob("*.csv"), *data.glob("*.jsonl")]):
        if path.name in ("ibkr-flex-2025-positions.csv", "rp2-expected.csv"):
            continue
        said = subprocess.run([program, "replay", path], capture_output=True, text=True).stderr
        counts = re.search(r"(\d+) read = (\d+) accepted \+ (\d+) duplicate \+ (\d+) skipped.* (\d+) rejected", said)
        total, *parts = map(int, counts.groups()) if counts else (0, 0)
        lines = sum(bool(line.strip()) for line in path.read_text("utf-8").splitlines()) - (path.suffix == ".csv")
        lines += path.read_text("utf-8").count(",Convert,")
        yield f"{path.name}: rows read, and accounted for", (total, sum(parts), parts[0] > 0), (lines, lines, True)


def amounts(program: str, data: Path) -> Iterator[Check]:
    """The other brokers' files had their figures changed before they were published."""
    for pattern in (
        "ibkr-flex-2025-t*",
        "*.xml",
        "*-202[345].csv",
        "avanza*",
        "coinbase*",
        "revolut*",
        "swiss*",
        "*212.csv",
    ):
        for path in sorted(data.glob(pattern)):
            kinds = [
                row["kind"]
                for row in replay(program, path, "warnings")
                if row["kind"] in ("amount_mismatch", "assumed")
            ]
            yield f"{path.name}: doubts about its rows", kinds, []


def main() -> int:
    program, data = sys.argv[1], Path(sys.argv[2])
    checks = [
        check for source in (interactive_brokers, rp2, fix_logs, exports, amounts) for check in source(program, data)
    ]
    for name, got, expected in checks:
        print(f"{name}: {got}" + ("" if got == expected else f", not {expected}"))
    failed = sum(got != expected for _, got, expected in checks)
    print(f"{len(checks) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
