"""A local copy of a table that keeps itself equal to the server's."""

from collections.abc import Callable, Sequence
from typing import Literal, Self

import pyarrow as pa

from deltamatch.columns import FIXED, typed
from deltamatch.connection import Connection
from deltamatch.errors import Error
from deltamatch.follower import Follower
from deltamatch.mirror_state import MirrorState
from deltamatch.row import Change, Row


class Mirror:
    """Follows from when it is made until it is closed. Any thread may read it, and never sees part of a batch.

    `urls` is one server, or the workers of a cluster with their standbys. `on_change` is called on the mirror's own
    threads, one call at a time, with the net changes of each batch, snapshot or repair. If it raises, the mirror stops.
    """

    def __init__(
        self,
        urls: str | Sequence[str] = "http://127.0.0.1:7400",
        table: Literal["unmatched", "breaks"] = "unmatched",
        *,
        account: str | None = None,
        on_change: Callable[[list[Change]], object] | None = None,
        token: str | None = None,
        tls_ca: str | None = None,
    ) -> None:
        if table not in ("unmatched", "breaks"):
            raise ValueError(f"a mirror is of 'unmatched' or 'breaks', not {table!r}")
        if not urls:
            raise ValueError("a mirror needs a server's URL")
        self._state = MirrorState(table, account, on_change)
        connections = [Connection(url, token, tls_ca) for url in ([urls] if isinstance(urls, str) else urls)]
        for connection in connections:
            Follower(connection, self._state).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        """After it the rows stay as they are, and `on_change` is not called."""
        self._state.close()

    def wait(self, version: int | Sequence[int] = 0, timeout: float | None = 60) -> None:
        """Until the copy is whole and has reached a version, or in a cluster one for each partition."""
        state = self._state

        def has_reached() -> bool:
            wanted = [version] * len(state.partitions) if isinstance(version, int) else version
            if state.partitions and len(wanted) != len(state.partitions):
                raise ValueError(f"give one version for each partition: {len(state.partitions)}, not {len(wanted)}")
            return bool(state.partitions) and all(a >= b for a, b in zip(self.versions, wanted, strict=True))

        with state.changed:
            state.changed.wait_for(lambda: state.closed.is_set() or has_reached(), timeout)
            if state.failure:
                raise state.failure
            if not has_reached():
                kind = Error if state.closed.is_set() else TimeoutError
                raise kind(f"the mirror has not reached version {version}: {self.stale or f'it is at {self.versions}'}")

    @property
    def stale(self) -> str | None:
        """Why trades may be missing from the copy, or `None` while it is proved equal and every source is up."""
        with self._state.changed:
            return "; ".join(self._state.reasons_to_doubt()) or None

    @property
    def versions(self) -> list[int]:
        """Of each partition, or of the one server; -1 before its first snapshot."""
        with self._state.changed:
            return [partition.copy.version for partition in self._state.partitions]

    @property
    def repaired(self) -> int:
        """How many rows were found wrong by their hashes, and mended."""
        return self._state.repaired

    def rows(self) -> dict[tuple[int, int], Row]:
        """By `Row.key`. Later changes do not touch what is returned."""
        with self._state.changed:
            return {row.key: row for partition in self._state.partitions for row in partition.copy.rows.values()}

    def to_arrow(self) -> pa.Table:
        """In the order of the keys. A cluster's has a first column, `partition`; an attribute so named gains `_`."""
        rows = [row for _, row in sorted(self.rows().items())]
        table = self._state.table
        names = [*FIXED[table], *sorted({name for row in rows for name in row} - FIXED[table].keys())]
        arrow = typed(table, pa.table({name: [row.text.get(name) for row in rows] for name in names}))
        if len(self._state.partitions) < 2:
            return arrow
        own = "partition"
        while own in names:
            own += "_"
        arrow = arrow.rename_columns([own if name == "partition" else name for name in names])
        return arrow.add_column(0, "partition", pa.array([row.partition for row in rows], pa.int64()))
