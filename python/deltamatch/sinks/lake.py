"""The Delta Lake sink."""

import fcntl
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from deltalake.exceptions import DeltaError

from deltamatch.columns import COUNT, TIME
from deltamatch.errors import Error
from deltamatch.hash_tree import NAMES_A_REQUEST
from deltamatch.sinks.feed import Feed, Update
from deltamatch.sinks.lake_table import LakeTable, Retention

# The last roll whose days are in `matches`.
ROLLED = ":rolled"


class LakeSink:
    def __init__(self, folder: Path, retention: Retention) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._retention = folder.resolve(), retention
        self._lock = (folder / ".lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Error(f"another sink is writing to {folder}") from None
        self._store: str | None = None
        self._tables: list[LakeTable] = []

    def catch_up(self, feed: Feed) -> None:
        try:
            self._catch_up(feed)
        except DeltaError as error:
            raise Error(f"{self._folder}: {error}") from error

    def _catch_up(self, feed: Feed) -> None:
        if feed.store != self._store:
            names = ("daily", "unmatched", "matches")
            self._tables = [LakeTable(self._folder, name, feed.store, self._retention) for name in names]
            self._store = feed.store
        daily, unmatched, matches = self._tables
        feed.require_reached(max(table.recorded() or 0 for table in self._tables))
        while (after := daily.recorded()) != feed.version:
            with feed.received(after, feed.version) as update:
                daily.append(update)
        if (after := unmatched.recorded()) != feed.version:
            with feed.changed("unmatched", after, feed.version) as update:
                unmatched.merge(update)
        _catch_up_matches(feed, matches)
        for table in self._tables:
            table.tidy()


def _catch_up_matches(feed: Feed, table: LakeTable) -> None:
    """The table has the trade dates up to the latest that had a match when a day was rolled."""
    if feed.sealed_version == 0:
        return
    rolled = table.recorded(ROLLED)
    if rolled is None or feed.is_forgotten("matches", rolled):
        _rewrite(feed, table, feed.sealed_version, None)
        rolled = feed.sealed_version
    after = table.recorded() or 0
    if after == feed.version:
        return
    newly_rolled = feed.match_dates(rolled, feed.sealed_version)
    latest = max([date.min, *newly_rolled, *map(date.fromisoformat, table.partitions())])
    # Since the roll, not since the last commit: a date may have changed while it was still after the latest.
    edited = feed.match_dates(feed.sealed_version if newly_rolled else after, feed.version)
    if dates := newly_rolled | {day for day in edited if day <= latest}:
        _rewrite(feed, table, feed.version, dates)
    else:
        table.advance(feed.version, {ROLLED: feed.sealed_version})


def _rewrite(feed: Feed, table: LakeTable, version: int, dates: set[date] | None) -> None:
    """Those dates, or all. The matches that the server has vacuumed stay as they are."""
    days = sorted(map(str, dates or []))
    asked = ",".join(days) if 0 < len(days) <= NAMES_A_REQUEST else "all"
    with feed.download("matches", {"version": version, "trade_date": asked}) as reply:
        pieces, conditions = reply.pieces(), []
        if days:
            pieces = (piece.filter(pc.field("trade_date").isin(days)) for piece in pieces)
            conditions.append(f"trade_date in ({', '.join(map(repr, days))})")
        if vacuumed := reply.headers.get("Deltamatch-Vacuumed-Until"):
            conditions.append(f"close_time_ns > {pa.scalar(vacuumed).cast(TIME).cast(COUNT).as_py()}")
        update = Update(version, reply.columns, pieces)
        table.replace(update, " and ".join(conditions) or None, {ROLLED: feed.sealed_version})
