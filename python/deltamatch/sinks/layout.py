"""The columns that a sink gives a table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256

import pyarrow as pa
import pyarrow.compute as pc

from deltamatch.columns import COUNT, FIXED, TIME, type_of

# Neither Delta Lake nor PostgreSQL holds more, so a time's nanoseconds since 1970 have a column beside it.
MICROS = pa.timestamp("us", "UTC")
NANOS_SUFFIX = "_ns"


@dataclass(frozen=True)
class Naming:
    """What a system allows as a column's name."""

    allowed: Callable[[str], str]
    """The nearest name that it takes."""
    folded: Callable[[str], str]
    """Equal for names that it cannot tell apart."""
    reserved: frozenset[str]


class Layout:
    """A store only ever adds attributes after those it has, so each keeps its name here."""

    def __init__(self, table: str, columns: Iterable[str], naming: Naming) -> None:
        self.names: dict[str, str] = {}
        """By the server's name."""
        fields: list[pa.Field] = []
        taken = set(naming.reserved)
        for column in columns:
            name = column if column in FIXED[table] else naming.allowed(column)
            if naming.folded(name) in taken:
                name = f"{name.encode()[:50].decode(errors='ignore')}_{sha256(column.encode()).hexdigest()[:8]}"
            kind = type_of(table, column)
            added = [(name, MICROS), (name + NANOS_SUFFIX, COUNT)] if kind == TIME else [(name, kind)]
            fields += [pa.field(*one) for one in added]
            taken |= {naming.folded(one) for one, _ in added}
            self.names[column] = name
        self.schema = pa.schema(fields)

    def with_split_times(self, text: pa.Table) -> pa.Table:
        """Under these names. All but the times are still text."""
        columns = []
        for name, column in zip(self.names.values(), text.columns, strict=True):
            if self.schema.field(name).type == MICROS:
                exact = column.cast(TIME)
                columns += [pc.floor_temporal(exact.cast(pa.timestamp("ns")), unit="microsecond").cast(MICROS)]
                columns += [exact.cast(COUNT)]
            else:
                columns.append(column)
        return pa.table(columns, names=self.schema.names)
