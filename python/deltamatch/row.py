"""A mirror's rows."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from types import MappingProxyType
from typing import Any, NamedTuple

from deltamatch.columns import DATE, DECIMAL, FIXED, TIME

_READ: dict[Any, Callable[[str], Any]] = {DECIMAL: Decimal, TIME: datetime.fromisoformat, DATE: date.fromisoformat}
_READERS = {
    table: {name: _READ[kind] for name, kind in columns.items() if kind in _READ} for table, columns in FIXED.items()
}


class Row(Mapping[str, Any]):
    """Maps each column, and each attribute that is not empty, to its value. It never changes.

    Figures are `Decimal`, and an empty cell is `None`. A `datetime` stops at microseconds; `text` has every digit.
    """

    __slots__ = ("_cells", "_readers", "partition")

    def __init__(self, table: str, cells: Mapping[str, Any], partition: int = 0) -> None:
        fixed = FIXED[table]
        self._cells = {name: cell for name, cell in cells.items() if cell is not None or name in fixed}
        self._readers = _READERS[table]
        self.partition = partition

    @property
    def key(self) -> tuple[int, int]:
        """Its partition, which is 0 outside a cluster, and its `seq`."""
        return self.partition, self._cells["seq"]

    @property
    def text(self) -> Mapping[str, Any]:
        """The cells as the server sent them."""
        return MappingProxyType(self._cells)

    def __getitem__(self, column: str) -> Any:
        cell, read = self._cells[column], self._readers.get(column)
        return cell if cell is None or read is None else read(cell)

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)

    def __repr__(self) -> str:
        return f"Row({self._cells})"


class Change(NamedTuple):
    """An insert has no `before`, and a delete no `after`."""

    before: Row | None
    after: Row | None
