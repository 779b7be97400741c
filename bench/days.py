"""The workload's day, and the same trades in other forms. Each file is made once and kept.

days.py SCRATCH prints the paths of the day with rising ids and with UUIDs.
"""

import csv
import json
import random
import sys
import uuid
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path

from measure import run

Trade = dict[str, str]
FIGURES = ("quantity", "price", "fee")


def make_day(path: Path, *flags: str) -> Path:
    if not path.exists():
        run([sys.executable, Path(__file__).with_name("workload.py"), *flags], path.with_suffix(".part"))
        path.with_suffix(".part").rename(path)
    return path


def rewritten(day: Path, name: str, line_of: Callable[[int, Trade], str]) -> Path:
    path = day.with_name(name)
    if not path.exists():
        with open(day, newline="") as source, open(path.with_suffix(".part"), "w") as out:
            trades = csv.DictReader(source)
            if path.suffix == ".csv":
                print(",".join(trades.fieldnames or ()), file=out)
            out.writelines(line_of(number, trade) + "\n" for number, trade in enumerate(trades, 1))
        path.with_suffix(".part").rename(path)
    return path


def as_json(_: int, trade: Trade) -> str:
    members = (f'"{name}":{cell if name in FIGURES else json.dumps(cell)}' for name, cell in trade.items() if cell)
    return "{" + ",".join(members) + "}"


def as_fix(number: int, trade: Trade) -> str:
    """An execution report with the fields that FIX 4.4 requires."""
    time = trade["time"].replace("-", "").replace("T", "-").removesuffix("Z")
    quantity, price = trade["quantity"], trade["price"]
    body = (
        f"35=8|49=BROKER|56=DESK|34={number}|52={time}|37=O{number}|17={trade['id']}|150=F|39=2|1={trade['account']}|"
        f"55={trade['symbol']}|54={1 if trade['side'] == 'buy' else 2}|32={quantity}|31={price}|151=0|14={quantity}|"
        f"6={price}|60={time}|12={trade['fee']}|13=3|"
    )
    message = f"8=FIX.4.4|9={len(body)}|{body}".replace("|", "\x01")
    return f"{message}10={sum(message.encode()) % 256:03}\x01"


def with_eight_places(number: int, trade: Trade) -> str:
    quantity = Decimal(trade["quantity"]) / 1000 + Decimal(random.Random(number).randrange(100_000)).scaleb(-8)
    return ",".join((trade | {"quantity": f"{quantity:.8f}", "fee": f"{quantity / 8:.8f}"}).values())


def with_uuid(number: int, trade: Trade) -> str:
    return ",".join((trade | {"id": str(uuid.uuid5(uuid.NAMESPACE_OID, str(number)))}).values())


if __name__ == "__main__":
    plain = make_day(Path(sys.argv[1]) / "day.csv")
    print(plain, rewritten(plain, "uuid.csv", with_uuid))
