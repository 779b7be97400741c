"""What a mirror and its followers share."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from deltamatch.connection import Json
from deltamatch.errors import Error
from deltamatch.row import Change
from deltamatch.store_copy import Cells, StoreCopy

log = logging.getLogger("deltamatch")

STALE_SECONDS = 3.0


@dataclass
class Partition:
    copy: StoreCopy
    urls: set[str] = field(default_factory=set)
    reader: str | None = None
    """The URL that is being followed."""
    beat: Json | None = None
    """The last heartbeat of that stream, which the copy agreed with."""
    heard_at: float = 0


class MirrorState:
    """`changed` guards all of it. A lone server is partition 0 of 1."""

    def __init__(self, table: str, account: str | None, on_change: Callable[[list[Change]], object] | None) -> None:
        self.table, self.account, self._on_change = table, account, on_change
        self.changed = threading.Condition()
        self.closed = threading.Event()
        self.partitions: list[Partition] = []
        self.failure: Exception | None = None
        self.repaired = 0
        self._troubles: dict[str, str] = {}
        self._first: tuple[str, object] | None = None

    @contextmanager
    def turn(self, url: str, status: Json) -> Iterator[StoreCopy | None]:
        """Waits a little for the server's partition to be free. Gives its copy, for this thread alone to change."""
        with self.changed:
            partition = self._partition_of(url, status)
            self._troubles.pop(url, None)
            is_free = self.changed.wait_for(lambda: not partition.reader or self.closed.is_set(), 5)
            if is_mine := is_free and not self.closed.is_set():
                partition.reader = url
        try:
            yield partition.copy if is_mine else None
        finally:
            if is_mine:
                with self.changed:
                    partition.reader = None
                    self.changed.notify_all()

    def _partition_of(self, url: str, status: Json) -> Partition:
        whole = (status["cluster"], status["partitions"]) if "cluster" in status else url
        self._first = self._first or (url, whole)
        if whole != self._first[1]:
            raise Error(f"{url} and {self._first[0]} are not workers of one cluster")
        count = status.get("partitions", 1)
        self.partitions = self.partitions or [Partition(StoreCopy(self.table, number)) for number in range(count)]
        partition = self.partitions[status.get("partition", 0)]
        partition.urls.add(url)
        return partition

    def apply(
        self, copy: StoreCopy, store: str | None, version: int, updates: Iterable[tuple[int, Cells | None]]
    ) -> None:
        with self.changed:
            if self.closed.is_set():
                return
            changes = copy.apply(updates)
            copy.store, copy.version = store, version
            self.partitions[copy.partition].heard_at = time.monotonic()
            if changes and self._on_change:
                try:
                    self._on_change(changes)
                except Exception as failure:
                    self.fail(failure)
            self.changed.notify_all()

    def note_proof(self, copy: StoreCopy, beat: Json) -> None:
        with self.changed:
            partition = self.partitions[copy.partition]
            copy.version, partition.beat, partition.heard_at = beat["version"], beat, time.monotonic()
            self.changed.notify_all()

    def note_trouble(self, url: str, trouble: str) -> None:
        with self.changed:
            for partition in self.partitions:
                if url in partition.urls and not partition.reader:
                    partition.beat = None
            if url not in self._troubles:
                log.warning("%s; trying again", trouble)
            self._troubles[url] = trouble

    def fail(self, failure: Exception) -> None:
        log.error("the mirror has stopped", exc_info=failure)
        with self.changed:
            self.failure = self.failure or failure
            self.close()

    def close(self) -> None:
        with self.changed:
            self.closed.set()
            self.changed.notify_all()

    def reasons_to_doubt(self) -> Iterator[str]:
        if self.closed.is_set():
            yield f"the mirror has stopped: {self.failure}" if self.failure else "the mirror is closed"
            return
        if not self.partitions:
            yield from self._troubles.values() or ["not connected yet"]
        for number, partition in enumerate(self.partitions):
            lead = f"partition {number}: " if len(self.partitions) > 1 else ""
            yield from (lead + reason for reason in self._reasons_of(partition))

    def _reasons_of(self, partition: Partition) -> list[str]:
        if not partition.urls:
            return ["it is missing: no worker that answers has it"]
        if partition.beat is None:
            return [self._troubles[url] for url in sorted(partition.urls & self._troubles.keys())] or ["catching up"]
        if (silence := time.monotonic() - partition.heard_at) > STALE_SECONDS:
            return [f"the server has been silent for {silence:.0f} s"]
        down = (source for source in partition.beat["sources"] if source["state"] == "down")
        return [f"the source {source['name']} is down: {source['detail']}" for source in down]
