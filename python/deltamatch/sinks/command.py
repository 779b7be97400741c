"""deltamatch-sink."""

import argparse
import logging
import math
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from deltamatch.connection import Connection
from deltamatch.errors import Error, Forgotten, OtherStore, Unavailable
from deltamatch.sinks.feed import Feed

log = logging.getLogger("deltamatch")

Result = TypeVar("Result")

REMINDER_SECONDS = 60
MOST_SEQS_SHOWN = 10


def seconds(text: str) -> float:
    if not float(text) >= 0:
        raise ValueError
    return float(text)


def days(text: str) -> int:
    if not 0 <= int(text) <= 36500:
        raise ValueError
    return int(text)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="deltamatch-sink", description="Keeps a server's tables in another system.")
    kinds = top.add_subparsers(dest="kind", required=True)
    lake = kinds.add_parser("delta", help="daily, unmatched and matches, as Delta Lake tables")
    sql = kinds.add_parser("sql", help="daily, unmatched and breaks, in PostgreSQL")
    for kind, interval in ((lake, 30), (sql, 0.5)):
        kind.add_argument("url", metavar="URL", help="the server's")
        kind.add_argument("--once", action="store_true", help="catch up, and exit")
        kind.add_argument("--interval", type=seconds, default=interval, help="seconds between commits (%(default)s)")
        kind.add_argument("--patience", type=seconds, default=math.inf, help="give up after so many seconds of outage")
        kind.add_argument("--token-file", type=Path, help="holds the server's token; else DELTAMATCH_TOKEN does")
        kind.add_argument("--tls-ca", help="the certificate of a private authority")
    lake.add_argument("folder", metavar="DIR", type=local_folder, help="a folder, for a table each")
    lake.add_argument("--log-retention-days", type=days, default=30, help="of Delta versions (%(default)s)")
    lake.add_argument("--file-retention-days", type=days, default=7, help="of files no longer used (%(default)s)")
    sql.add_argument("dsn", metavar="DSN", help="postgresql://USER@HOST/DATABASE; libpq's variables and files apply")
    sql.add_argument("--schema", default="public", help="where the tables are (%(default)s)")
    sql.add_argument("--verify", action="store_true", help="compare the tables with the server; exit 1 if they differ")
    sql.add_argument("--repair", action="store_true", help="mend the rows that differ, and exit")
    return top


def local_folder(text: str) -> Path:
    if "://" in text:
        raise argparse.ArgumentTypeError(f"{text} is a URL: the tables are written to a folder, which is locked")
    return Path(text)


def through_outages(work: Callable[[Feed], Result], connection: Connection, patience: float) -> Result:
    began, told_at, pause = time.monotonic(), None, 0.05
    while True:
        try:
            result = work(Feed(connection))
        # A vacuum, or another store, came between two requests: the next try sees it from the start.
        except (Unavailable, Forgotten, OtherStore) as outage:
            now = time.monotonic()
            began = now if told_at is None else began
            if now - began >= patience:
                raise
            if told_at is None or now - told_at > REMINDER_SECONDS:
                log.warning("%s; waiting", outage)
                told_at = now
            time.sleep(pause := min(2 * pause, 2))
        else:
            if told_at is not None:
                log.info("going on, after %.0f s", time.monotonic() - began)
            return result


def follow(catch_up: Callable[[Feed], None], connection: Connection, given: argparse.Namespace) -> int:
    def step(feed: Feed) -> int:
        catch_up(feed)
        return feed.version

    log.info("caught up at version %d", through_outages(step, connection, given.patience))
    while not given.once:
        time.sleep(given.interval)
        through_outages(step, connection, given.patience)
    return 0


def run(given: argparse.Namespace) -> int:
    connection = Connection(given.url, given.token_file and given.token_file.read_text(), given.tls_ca)
    # Each sink's library is an extra, so only the one that is used is imported.
    if given.kind == "delta":
        from deltamatch.sinks.lake import LakeSink
        from deltamatch.sinks.lake_table import Retention

        lake = LakeSink(given.folder, Retention(given.log_retention_days, given.file_retention_days))
        return follow(lake.catch_up, connection, given)
    from deltamatch.sinks.sql import SqlSink

    sink = SqlSink(given.dsn, given.schema)
    if not (given.verify or given.repair):
        return follow(sink.catch_up, connection, given)
    version, tables = through_outages(lambda feed: sink.check(feed, given.repair), connection, given.patience)
    for name, found in tables.items():
        kinds = [f"{len(seqs)} {kind} (seq {listed(seqs)})" for kind, seqs in vars(found).items() if seqs]
        outcome = ", ".join(kinds) + (": mended" if given.repair else "") if found else "equal"
        print(f"{name} at version {version}: {outcome}")
    return 1 if any(tables.values()) and not given.repair else 0


def listed(seqs: list[int]) -> str:
    return ", ".join(map(str, sorted(seqs)[:MOST_SEQS_SHOWN])) + (", …" if len(seqs) > MOST_SEQS_SHOWN else "")


def main() -> int:
    given = parser().parse_args()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.INFO)
    # Every commit is atomic, so any moment is a good one to stop.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return run(given)
    except ModuleNotFoundError as error:
        log.error("%s: install deltamatch[%s]", error, given.kind)
    except (Error, OSError, ValueError) as error:
        log.error("%s", error)
    return 2


if __name__ == "__main__":
    sys.exit(main())
