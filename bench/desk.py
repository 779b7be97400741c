"""A server that reconciles, as the day and the days grow: desk.py PROGRAM SCRATCH."""

import statistics
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import servers

HEADER = "id,time,account,symbol,side,quantity,price\n"
MORNING = 1_778_490_000


class Desk:
    def __init__(self, server: servers.Server) -> None:
        self._connection = HTTPConnection(server.url.removeprefix("http://"))

    def post(self, route: str, body: str = "") -> float:
        began = time.perf_counter()
        self._connection.request("POST", f"/v1/{route}", body)
        reply = self._connection.getresponse()
        text = reply.read()
        if reply.status != 200:
            raise RuntimeError(text)
        return time.perf_counter() - began

    def book_day(self, day: int, count: int) -> None:
        """On both sides, under other ids."""
        for route in ("trades", "statements"):
            self.post(route, HEADER + "".join(fill(route[0], day, number, count) for number in range(count)))


def fill(mark: str, day: int, number: int, count: int) -> str:
    second, pair = MORNING + 86_400 * day + number * 20_000 // count, number // 2
    book = f"A{pair % 20},S{pair % 499}"
    return f"{mark}{day}-{number},{second},{book},{('buy', 'sell')[number % 2]},{1 + pair % 97},{10 + pair % 1009}\n"


def closing_a_break(program: Path, count: int) -> float:
    """The median seconds for a posted trade that closes one of 1,000 breaks."""
    with servers.deltamatch(program) as server:
        desk = Desk(server)
        desk.book_day(0, count)
        late = range(count, count + 1000)
        desk.post("statements", HEADER + "".join(fill("s", 0, n, count) for n in late))
        return statistics.median(desk.post("trades", HEADER + fill("t", 0, n, count)) for n in late)


def main() -> None:
    program = Path(sys.argv[1])
    print("| rows a side | a trade that closes its break, median µs |\n|--:|--:|")
    for count in (10_000, 100_000, 1_000_000):
        print(f"| {count:,} | {closing_a_break(program, count) * 1e6:,.0f} |")
    print("\n| days of 100,000 rows a side | server's peak MiB |\n|--:|--:|")
    with servers.deltamatch(program) as server:
        desk = Desk(server)
        for day in range(1, 13):
            desk.book_day(day, 100_000)
            desk.post("roll")
            if day % 3 == 0:
                print(f"| {day} | {server.peak_mebibytes():.0f} |")


if __name__ == "__main__":
    main()
