"""Thirty trading days through one server, whose clock libfaketime moves on."""

import statistics
from datetime import UTC, datetime, timedelta
from pathlib import Path

from trades import MORNING, amend, batch, cancel, trade
from trial import cpu_seconds, fresh_copy, must, stop

MONDAY = datetime(2026, 3, 2, 10, tzinfo=UTC)
DAYS = [MONDAY + timedelta(weeks=week, days=day) for week in range(6) for day in range(5)]
# The store is at its full size within two weeks, so the third is compared with the sixth.
RETENTION = "[store]\nretention_days = 7\nset_aside_days = 3\n"
EARLY, LATE = DAYS[10:15], DAYS[25:]
ACCOUNTS = 50
BYTES_A_ROW = 140


def batches_of(chance, day, count, note=""):
    """Each lot is sold by the next row of its account, so what stays open overnight does not grow."""
    opening, rows = int(day.timestamp()) - MORNING, []
    for n in range(count):
        name, side = f"{day:%m%d}-{chance.getrandbits(48):x}", ("buy", "sell")[n // ACCOUNTS % 2]
        rows.append(trade(name, side, 10, chance.randint(1, 99), f"A{n % ACCOUNTS}", "K", opening + n // 20, note))
        if n % 100 == 99:
            rows.append(amend("a" + name, name, price=100))
    rows.append(trade(f"{day:%m%d}-overnight", symbol="M", second=opening + count // 20))
    return [batch(*rows[start : start + 1000]) for start in range(0, len(rows), 1000)]


def reading(server, file, name):
    return int(Path(f"/proc/{server.process.pid}/{file}").read_text().split(f"{name}:")[1].split()[0])


class Clock:
    def __init__(self, folder):
        self.file = folder / "clock"
        self.set(MONDAY)
        self.env = {
            "LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
            "FAKETIME_TIMESTAMP_FILE": str(self.file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }

    def set(self, moment):
        """As an offset from the true time, in a file that is never seen half written."""
        self.file.with_suffix(".new").write_text(f"{(moment - datetime.now(UTC)).total_seconds():+.0f}\n")
        self.file.with_suffix(".new").replace(self.file)


def start_up(trial, store, day):
    """The CPU time and the bytes read until a server on a copy has booked a row, as after a crash at the close."""
    server = trial.server(store="copy")
    fresh_copy(store, server.store)
    server.start().post(batch(trade("first", symbol="N", second=int(day.timestamp()) - MORNING + 8 * 3600)))
    costs = cpu_seconds(server.process) * 1000, reading(server, "io", "rchar") / 1024
    server.kill()
    return costs


def level_off(trial):
    clock, rows, figures = Clock(trial.folder), trial.size(600, 50_000), {}
    # Few rows must be large ones, or keeping them all would hide among the server's buffers.
    note = "n" * trial.size(2000, 0)
    # Which of malloc's arenas a connection's thread gets moves memory by more than a short run's rows could.
    arenas = trial.size({"MALLOC_ARENA_MAX": "1"}, {})
    server = trial.server(config=RETENTION, env=clock.env | arenas).start()
    for day in DAYS:
        clock.set(day + timedelta(hours=9))
        for body in batches_of(trial.chance, day, rows, note):
            server.post(body)
        assert len(server.rows()) == DAYS.index(day) + 1
        if day in EARLY + LATE:
            disk = sum(file.stat().st_size for file in server.store.rglob("*")) / 1024
            figures[day] = (reading(server, "status", "VmRSS") / 1024, disk, *start_up(trial, server.store, day))
        server.do("roll")
        server.do("vacuum")
    stop(server)
    must("verify", "--store", server.store)

    early, late = ([*map(statistics.median, zip(*map(figures.get, week), strict=True))] for week in (EARLY, LATE))
    names = ("memory {} MiB", "store {} KiB", "start-up {} ms of CPU", "reading {} KiB")
    changes = (name.format(f"{one:,.0f} → {other:,.0f}") for name, one, other in zip(names, early, late, strict=True))
    text = f"{rows:,} rows a day, from week 3 to week 6: {', '.join(changes)}"
    # What grew with the days would double. Memory starts high, so it may grow by a third of the rows between.
    assert late[0] - early[0] < 15 * rows * (BYTES_A_ROW + len(note)) / 2**20 / 3, text
    assert late[1] < 1.2 * early[1] and late[3] < 1.2 * early[3], text
    assert not trial.long or late[2] < 1.6 * early[2], text
    return text


def after_a_mistyped_year(trial):
    """Two servers take each batch in turn, so that a slow spell falls on both."""
    plain, mistyped = servers = [trial.server(store=name).start() for name in ("plain", "mistyped")]
    in_2062 = int(MONDAY.replace(year=2062).timestamp()) - MORNING
    mistyped.post(batch(trade("slip", account="A0", second=in_2062), cancel("undo", "slip")))
    for day in DAYS[:6]:
        for body in batches_of(trial.chance, day, trial.size(2000, 50_000)):
            for server in servers:
                server.post(body)
        for server in servers:
            server.do("roll")
    assert mistyped.rows("positions") == plain.rows("positions")
    ratio = cpu_seconds(mistyped.process) / cpu_seconds(plain.process)
    text = f"six days take {ratio:.1f} times the CPU after a cancelled trade in 2062"
    assert not trial.long or ratio < 1.5, text
    return text


CHECKS = {"30 trading days": level_off, "a mistyped year": after_a_mistyped_year}
