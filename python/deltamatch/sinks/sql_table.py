"""One table in PostgreSQL, written through a staging table."""

from collections.abc import Iterable, Sequence
from typing import Any

import psycopg
import pyarrow as pa
import pyarrow.csv
from psycopg.sql import SQL, Composable, Identifier, Literal

from deltamatch.columns import COUNT, DATE, DECIMAL, FIXED, TEXT
from deltamatch.sinks.feed import Update
from deltamatch.sinks.layout import MICROS, Layout, Naming

Database = psycopg.Connection[tuple[Any, ...]]

# PostgreSQL's text cannot hold a NUL.
NUL, IN_PLACE_OF_NUL = "\0", "\N{REPLACEMENT CHARACTER}"
NAMING = Naming(
    allowed=lambda name: name.replace(NUL, IN_PLACE_OF_NUL).encode()[:63].decode(errors="ignore"),
    folded=str,
    reserved=frozenset({"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"}),
)
TYPES = {COUNT: "bigint", DATE: "date", DECIMAL: "numeric", MICROS: "timestamptz", TEXT: "text"}


class SqlTable:
    """Its methods work in the caller's transaction."""

    def __init__(self, database: Database, schema: str, name: str) -> None:
        self.database, self.name = database, name
        self._names: dict[str, Composable] = {
            "table": Identifier(schema, name),
            "staged": Identifier("pg_temp", f"staged_{name}"),
        }
        self.layout = Layout(name, FIXED[name], NAMING)

    def statement(self, text: str, **parts: Composable) -> Composable:
        """No statement has parameters, so a % in a column's name means nothing."""
        columns = self.layout.schema.names
        lists = {
            "columns": SQL(", ").join(map(Identifier, columns)),
            "old": SQL(", ").join(Identifier("ours", column) for column in columns),
            "new": SQL(", ").join(Identifier("theirs", column) for column in columns),
        }
        return SQL(text).format(**self._names, **lists, **parts)

    def run(self, text: str, **parts: Composable) -> psycopg.Cursor[tuple[Any, ...]]:
        return self.database.execute(self.statement(text, **parts).as_bytes(self.database))

    def create(self) -> None:
        self.run("create table {table} ({fields}, primary key (seq))", fields=_definitions(self.layout.schema))

    def append(self, update: Update) -> None:
        self.stage(update)
        self.run("insert into {table} ({columns}) select {columns} from {staged}")

    def merge(self, update: Update) -> None:
        self.stage(update)
        if update.is_whole:
            self.run("delete from {table} ours where not exists (select from {staged} where seq = ours.seq)")
        self.delete(update.removed)
        self.write_staged()

    def delete(self, seqs: Sequence[int]) -> None:
        if seqs:
            self.run("delete from {table} where seq = any({seqs}::bigint[])", seqs=Literal(list(seqs)))

    def write_staged(self) -> None:
        """A row that is as it was is left alone."""
        self.run(
            "update {table} ours set ({columns}) = ({new}) from {staged} theirs"
            " where theirs.seq = ours.seq and ({old}) is distinct from ({new})"
        )
        self.run(
            "insert into {table} ({columns}) select {columns} from {staged} theirs"
            " where not exists (select from {table} where seq = theirs.seq)"
        )

    def present_columns(self) -> set[str]:
        return {column.name for column in self.run("select * from {table} limit 0").description or []}

    def stage(self, update: Update) -> None:
        """Also adds the columns that the table lacks."""
        self.layout = Layout(self.name, update.columns, NAMING)
        present = self.present_columns()
        for field in self.layout.schema:
            if field.name not in present:
                self.run("alter table {table} add column {field}", field=_definitions([field]))
        self.run("drop table if exists {staged}")
        self.run("create table {staged} ({fields}) on commit drop", fields=_definitions(self.layout.schema))
        with self.database.cursor().copy(
            self.statement("copy {staged} from stdin (format csv)").as_bytes(self.database)
        ) as copy:
            for piece in update.pieces:
                text = pa.BufferOutputStream()
                rows = _with_naive_times(self.layout.with_split_times(piece))
                pyarrow.csv.write_csv(rows, text, pyarrow.csv.WriteOptions(include_header=False))
                copy.write(text.getvalue().to_pybytes().replace(NUL.encode(), IN_PLACE_OF_NUL.encode()))
        # The planner knows nothing of a temporary table until it is told.
        self.run("analyze {staged} (seq)")


def _definitions(fields: Iterable[pa.Field]) -> Composable:
    return SQL(", ").join(SQL("{} {}").format(Identifier(field.name), SQL(TYPES[field.type])) for field in fields)


def _with_naive_times(rows: pa.Table) -> pa.Table:
    """Arrow writes a time with a zone many times slower, and the session's zone is UTC."""
    naive = pa.timestamp("us")
    return rows.cast(pa.schema(field.with_type(naive) if field.type == MICROS else field for field in rows.schema))
