"""Finding, and mending, the rows of a table in PostgreSQL that differ from the server's."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa
from psycopg.sql import Literal

from deltamatch.connection import Query
from deltamatch.errors import Error
from deltamatch.hash_tree import Differences, differences, in_requests, row_hash
from deltamatch.sinks.feed import Feed, Update
from deltamatch.sinks.layout import NANOS_SUFFIX, Layout
from deltamatch.sinks.sql_table import NAMING, SqlTable

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def check_by_tree(feed: Feed, table: SqlTable, version: int, mend: bool) -> Differences:
    """Only the rows whose hashes differ are fetched."""
    with feed.download(table.name, {"version": version, "limit": 1}) as first:
        columns = first.columns
    table.layout = Layout(table.name, columns, NAMING)
    query: Query = {"table": table.name, "version": version}
    suspects = differences(_hashes(table), lambda nodes: feed.ask("tree", {**query, "node": nodes}))

    def pieces() -> Iterator[pa.Table]:
        for seqs in in_requests(suspects.changed + suspects.missing):
            with feed.download(table.name, {"version": version, "seq": seqs}) as rows:
                yield from rows.pieces()

    # The hash of a row with a NUL in it always differs, so the rows themselves have the last word.
    table.stage(Update(version, columns, pieces()))
    found = _against_staged(table)
    found.extra = suspects.extra
    return _mended(table, found) if mend else found


def check_daily(feed: Feed, table: SqlTable, version: int, mend: bool) -> Differences:
    """The tree does not cover it, so the rows that the server keeps are all compared."""
    everything, after = Differences(), feed.oldest_version
    is_first = True
    while is_first or after < version:
        with feed.received(after, version) as update:
            table.stage(update)
        found = _against_staged(table)
        strays = table.run(
            "select seq from {table} ours where (seq > {after} or {is_first} and seq < 1)"
            " and (seq <= {last} or {is_last}) and not exists (select from {staged} where seq = ours.seq)",
            after=Literal(after),
            last=Literal(update.version),
            is_first=Literal(is_first),
            is_last=Literal(update.version == version),
        )
        found.extra = [seq for (seq,) in strays]
        if mend:
            _mended(table, found)
        everything.changed += found.changed
        everything.missing += found.missing
        everything.extra += found.extra
        after, is_first = update.version, False
    return everything


def _against_staged(table: SqlTable) -> Differences:
    found = Differences()
    for seq, is_missing in table.run(
        "select theirs.seq, ours.seq is null from {staged} theirs left join {table} ours on ours.seq = theirs.seq"
        " where ({old}) is distinct from ({new})"
    ):
        (found.missing if is_missing else found.changed).append(seq)
    return found


def _mended(table: SqlTable, found: Differences) -> Differences:
    table.delete(found.extra)
    if found.changed or found.missing:
        table.write_staged()
    return found


def _hashes(table: SqlTable) -> Iterator[tuple[int, int]]:
    names = table.layout.schema.names
    if lacking := set(names) - table.present_columns():
        raise Error(f"{table.name} has lost the column {min(lacking)!r}: add it again, and repair")
    with table.database.cursor("hashed") as rows:
        rows.itersize = 10_000
        rows.execute(table.statement("select {columns} from {table}").as_bytes(table.database))
        for values in rows:
            row = dict(zip(names, values, strict=True))
            cells = {column: _text(row, name) for column, name in table.layout.names.items()}
            yield row["seq"], row_hash(table.name, cells)


def _text(row: dict[str, Any], name: str) -> str | None:
    """As the server writes it. What the server could not have written comes out as something else."""
    value = row[name]
    if isinstance(value, Decimal):
        plain = f"{value:f}"
        return plain.rstrip("0").removesuffix(".") if "." in plain else plain
    if isinstance(value, datetime):
        nanos = row[name + NANOS_SUFFIX]
        if nanos is None or (value - EPOCH) // timedelta(microseconds=1) != nanos // 1000:
            return "two times"
        fraction = f".{nanos % 10**9:09}".removesuffix("000").removesuffix("000").removesuffix(".000")
        return f"{value:%Y-%m-%dT%H:%M:%S}{fraction}Z"
    return None if value is None else str(value) or "empty, not null"
