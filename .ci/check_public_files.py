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

Rows = list[dict[str, str]]
Check = tuple[str, object, object]


def read(path: Path) -> Rows:
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8"))))


def replay(program: str, path: Path, table: str, *flags: str) -> Rows:
    command = [program, "replay", str(path), "--print", table, *flags]
    return list(csv.DictReader(io.StringIO(subprocess.run(command, capture_output=True, text=True, check=True).stdout)))


def interactive_brokers(program: str, data: Path) -> Iterator[Check]:
    trades = data / "ibkr-flex-2025-trades.csv"
    unmatched = replay(program, trades, "unmatched")
    ours = {
        (row["id"], row["symbol"], Decimal(row["quantity"]) * (1 if row["side"] == "buy" else -1))
        for row in unmatched
        if row["effect"] == "open"
    }
    theirs = {
        (row["originatingTransactionID"], row["symbol"], Decimal(row["position"]))
        for row in read(data / "ibkr-flex-2025-positions.csv")
        if row["levelOfDetail"] == "LOT"
    }
    yield "open lots: ours, and those that are the broker's", (len(ours), len(ours & theirs)), (72, len(theirs))
    yield "unmatched closes", [row["quantity"] for row in unmatched if row["effect"] == "close"], ["250", "34"]

    pnl: defaultdict[str, Decimal] = defaultdict(Decimal)
    for match in replay(program, trades, "matches"):
        pnl[match["close_id"]] += Decimal(match["pnl"])
    closes = [row for row in read(trades) if row["openCloseIndicator"] == "C"]
    agreed = sum(abs(pnl[row["transactionID"]] - Decimal(row["fifoPnlRealized"])) <= Decimal("1e-5") for row in closes)
    yield "closes with the broker's P&L", (agreed, len(closes)), (179, 185)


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
    """Each line that holds anything, but for the header, is counted once."""
    for path in sorted([*data.glob("*.csv"), *data.glob("*.jsonl")]):
        if path.name in ("ibkr-flex-2025-positions.csv", "rp2-expected.csv"):
            continue
        said = subprocess.run([program, "replay", path], capture_output=True, text=True).stderr
        counts = re.search(r"(\d+) read = (\d+) accepted \+ (\d+) duplicate \+ (\d+) skipped.* (\d+) rejected", said)
        total, *parts = map(int, counts.groups()) if counts else (0, 0)
        lines = sum(bool(line.strip()) for line in path.read_text("utf-8").splitlines()) - (path.suffix == ".csv")
        yield f"{path.name}: rows read, and accounted for", (total, sum(parts), parts[0] > 0), (lines, lines, True)


def main() -> int:
    program, data = sys.argv[1], Path(sys.argv[2])
    checks = [check for source in (interactive_brokers, rp2, fix_logs, exports) for check in source(program, data)]
    for name, got, expected in checks:
        print(f"{name}: {got}" + ("" if got == expected else f", not {expected}"))
    failed = sum(got != expected for _, got, expected in checks)
    print(f"{len(checks) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
