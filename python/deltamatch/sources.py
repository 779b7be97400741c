"""Whatever a caller has its rows in, as what the engine reads."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, runtime_checkable

import pyarrow as pa

from deltamatch import native
from deltamatch.arrow_input import from_pandas, require_readable
from deltamatch.errors import InputError
from deltamatch.json_lines import ArrowTable
from deltamatch.options import Path
from deltamatch.parquet import is_parquet, read_parquet


@runtime_checkable
class LazyTable(Protocol):
    """A query of Polars."""

    def collect_schema(self) -> Any: ...
    def collect(self) -> Any: ...


@dataclass(frozen=True)
class Part:
    """Some rows of a larger table, from which no convention may be learned."""

    name: str
    rows: ArrowTable


Source: TypeAlias = ArrowTable | LazyTable | Path | Part
Sources: TypeAlias = Source | Sequence[Source]


def opened(sources: Sources, name: str) -> Iterator[native.Source]:
    """One at a time, so that only one is in memory. `name` is for frames, which have none of their own."""
    if isinstance(sources, list | tuple):
        for number, source in enumerate(sources, 1):
            yield _opened(source, f"{name} {number}")
    else:
        yield _opened(sources, name)


def _opened(source: object, name: str) -> native.Source:
    if isinstance(source, Part):
        return _frame(source.name, source.rows, is_part=True)
    if isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        return _frame(path, read_parquet(path).read_all()) if is_parquet(path) else native.Source(path)
    if isinstance(source, LazyTable):
        source = source.collect()
    if isinstance(source, pa.Table | pa.RecordBatch) or (hasattr(source, "reset_index") and hasattr(source, "columns")):
        source = _checked(source, name)
    if type(source).__module__ == "polars.dataframe.frame":
        source = _from_polars(source, name)
    if not isinstance(source, ArrowTable):
        raise TypeError(
            f"{name}: a {type(source).__name__} is no frame and no path: give one of Polars, pandas, Arrow or DuckDB"
        )
    return _frame(name, source)


def _frame(name: str, table: ArrowTable, is_part: bool = False) -> native.Source:
    try:
        return native.Source(name, table.__arrow_c_stream__(), is_part)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _from_polars(frame: Any, name: str) -> pa.Table:
    """Polars would number each categorical's words anew, on one thread, which takes a sixth as long as matching."""
    # This names a column that cannot be read, where Arrow would only name its type.
    _frame(name, frame.clear())
    categories = {column: getattr(kind, "categories", None) for column, kind in frame.schema.items()}
    words = {
        column: own.to_series() for column, own in categories.items() if own is not None and hasattr(own, "to_series")
    }
    table = pa.table(frame.with_columns(frame[column].to_physical() for column in words))
    for column, series in words.items():
        dictionary = series.to_arrow()
        chunks = [pa.DictionaryArray.from_arrays(codes, dictionary, safe=False) for codes in table[column].chunks]
        kind = pa.dictionary(table[column].type, dictionary.type)
        table = table.set_column(table.column_names.index(column), column, pa.chunked_array(chunks, kind))
    return table


def _checked(frame: Any, name: str) -> pa.Table:
    try:
        table = from_pandas(frame) if hasattr(frame, "reset_index") else pa.table(frame)
        require_readable(table)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise InputError(f"{name}: {'; '.join(map(str, reversed(error.args)))}") from None
    return table
