"""Prints the exposure by symbol each time that it changes: exposure.py URL… [--once]"""

import sys
import time
from collections import defaultdict
from decimal import Decimal, localcontext

from deltamatch import Change, Mirror, Row


class Exposure:
    """Signed quantity and cost. A close that found nothing to close is no position, so it is kept apart."""

    def __init__(self) -> None:
        self._totals: defaultdict[tuple[str, str, str], tuple[Decimal, Decimal]] = defaultdict(
            lambda: (Decimal(), Decimal())
        )
        self.text = ""

    def take(self, changes: list[Change]) -> None:
        # Python's decimals round at 28 digits unless told otherwise.
        with localcontext(prec=120):
            for before, after in changes:
                if before:
                    self._add(before, -1)
                if after:
                    self._add(after, +1)
            self.text = "".join(
                f"{'exposure' if effect == 'open' else 'unmatched close':<16}{symbol:<8}"
                f"{quantity.normalize():>12f}{cost.normalize():>16f} {currency}".rstrip()
                + "\n"
                for (effect, symbol, currency), (quantity, cost) in sorted(self._totals.items())
                if quantity or cost
            )

    def _add(self, row: Row, sign: int) -> None:
        key = (row["effect"], row["symbol"], row["currency"] or "")
        signed = sign * (row["quantity"] if row["side"] == "buy" else -row["quantity"])
        quantity, cost = self._totals[key]
        self._totals[key] = (quantity + signed, cost + signed * row["price"] * row["multiplier"])


def main() -> None:
    exposure, shown = Exposure(), None
    with Mirror([url for url in sys.argv[1:] if url != "--once"], on_change=exposure.take) as mirror:
        mirror.wait()
        if "--once" in sys.argv:
            print(exposure.text, end="")
            return
        while True:
            report = exposure.text + (f"STALE: {reason}\n" if (reason := mirror.stale) else "")
            if report != shown:
                print(shown := report, flush=True)
            time.sleep(0.5)


if __name__ == "__main__":
    main()
