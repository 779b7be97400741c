"""What a sink must write to get from one version to a later one."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from deltamatch.connection import Connection, Query
from deltamatch.download import Download
from deltamatch.errors import Unavailable

log = logging.getLogger("deltamatch")

# A catch-up is committed in parts of about so many rows, which bounds memory and what a crash undoes.
ROWS_A_COMMIT = 1_000_000
# Reading the changes of so many versions is never worth avoiding.
FEW_VERSIONS = 10_000
NO_LIMIT = 2**62


@dataclass
class Update:
    """Rows to write, as the server's text."""

    version: int
    columns: list[str]
    pieces: Iterator[pa.Table]
    removed: list[int] = field(default_factory=list)
    is_whole: bool = False
    """Every row that is not among them is to go."""


class Feed:
    """The server as it was when this was made. Every request names the store, so another's rows are never taken."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._status = connection.ask("status")
        self.store: str = self._status["store"]
        self.version: int = self._status["version"]
        self.sealed_version: int = self._status["sealed_version"]
        self.oldest_version: int = self._status["oldest_version"]

    def download(self, route: str, query: Query) -> Download:
        return Download(self._connection, route, {**query, "store": self.store})

    def ask(self, route: str, query: Query) -> dict[str, Any]:
        return self._connection.ask(route, {**query, "store": self.store})

    def require_reached(self, version: int) -> None:
        if version > self.version:
            raise Unavailable(f"the copy is at version {version}, and the server only at {self.version}")

    def is_forgotten(self, table: str, version: int | None) -> bool:
        """Whether the changes after a copy's version are gone, which is logged."""
        if version is not None and version < self.oldest_version:
            log.warning(
                "%s is at version %d, and the server keeps only those from %d: recovering from a snapshot",
                *(table, version, self.oldest_version),
            )
        return (version or 0) < self.oldest_version

    @contextmanager
    def received(self, after: int | None, last: int) -> Iterator[Update]:
        """The next rows of `daily`. They may stop short of `last`."""
        if self.is_forgotten("daily", after):
            if after is not None:
                log.warning("daily lacks the rows between those versions that the server has vacuumed")
            with self.download("daily", {"version": self.oldest_version}) as kept:
                newer = pc.field("seq").cast(pa.int64()) > (after or 0)
                yield Update(kept.version, kept.columns, (piece.filter(newer) for piece in kept.pieces()))
            return
        query: Query = {"table": "daily", "after": after or 0, "version": last, "limit": ROWS_A_COMMIT}
        with self.download("changes", query) as changes:
            yield Update(changes.version, changes.columns[2:], map(_rows_of, changes.pieces()))

    @contextmanager
    def changed(self, table: str, after: int | None, last: int) -> Iterator[Update]:
        """The net change to `unmatched` or `breaks`, or the whole table where that is less to read."""
        size = self._status["count" if table == "unmatched" else "breaks"]
        if after is None or self.is_forgotten(table, after) or last - after > max(size, FEW_VERSIONS):
            with self.download(table, {"version": last}) as whole:
                yield Update(last, whole.columns, whole.pieces(), is_whole=True)
            return
        with self.download("changes", {"table": table, "after": after, "version": last, "limit": NO_LIMIT}) as changes:
            every = changes.whole()
        seqs = _rows_of(every)["seq"].cast(pa.int64()).to_pylist()
        final = every.take(pa.array({seq: place for place, seq in enumerate(seqs)}.values(), pa.int64()))
        is_gone = pc.equal(final.column(1), "delete")
        removed = _rows_of(final.filter(is_gone))["seq"].cast(pa.int64()).to_pylist()
        yield Update(last, changes.columns[2:], iter([_rows_of(final.filter(pc.invert(is_gone)))]), removed)

    def match_dates(self, after: int, last: int) -> set[date]:
        """The trade dates whose matches changed."""
        query: Query = {"table": "matches", "after": after, "version": last}
        return set(map(date.fromisoformat, self.ask("changes", query)["match_dates"]))


def _rows_of(changes: pa.Table) -> pa.Table:
    """Without `version` and `op`, which go by place since an attribute may have either name."""
    return changes.select(range(2, changes.num_columns))
