"""One store's rows, as a mirror holds them."""

from collections.abc import Iterable, Mapping
from typing import Any

from deltamatch.hash_tree import MODULUS, row_hash
from deltamatch.row import Change, Row

Cells = Mapping[str, Any]


class StoreCopy:
    """With the sum of their hashes, which is kept up with each change."""

    def __init__(self, table: str, partition: int) -> None:
        self.table, self.partition = table, partition
        self.store: str | None = None
        self.version = -1
        self.rows: dict[int, Row] = {}
        self.hashes: dict[int, int] = {}
        self.root = 0

    def apply(self, updates: Iterable[tuple[int, Cells | None]]) -> list[Change]:
        """Sets each `seq` to a row or to none. Returns what that changed."""
        changes = []
        for seq, cells in updates:
            new_hash = 0 if cells is None else row_hash(self.table, cells)
            old_hash = self.hashes.get(seq, 0)
            if new_hash == old_hash:
                continue
            self.root = (self.root + new_hash - old_hash) % MODULUS
            before = self.rows.get(seq)
            if cells is None:
                del self.rows[seq], self.hashes[seq]
            else:
                self.rows[seq], self.hashes[seq] = Row(self.table, cells, self.partition), new_hash
            changes.append(Change(before, self.rows.get(seq)))
        return changes

    def replacement(self, rows: Iterable[Cells]) -> list[tuple[int, Cells | None]]:
        """The updates that leave just these rows."""
        wanted = {row["seq"]: row for row in rows}
        return [*((seq, None) for seq in self.rows.keys() - wanted.keys()), *wanted.items()]
