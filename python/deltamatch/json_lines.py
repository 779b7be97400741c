"""Trades as the body of a request. Every value goes as text, so no digit is lost on the way."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any, Protocol, runtime_checkable
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc

from deltamatch.arrow_input import UNNAMED_INDEX, from_pandas, require_readable

LARGE_TEXT = pa.large_string()
# pandas makes floats of whole numbers that have a gap among them, ids too. From here on, those lose digits.
INEXACT_FLOATS = 2.0**53
INEXACT_SHORT_FLOATS = 2.0**24
LOST_DIGITS = "a float so large has lost digits: give it as text or as an integer"


@runtime_checkable
class ArrowTable(Protocol):
    """A table of Arrow, Polars, pandas or DuckDB."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def encode(trades: Iterable[Mapping[str, Any]] | ArrowTable) -> bytes:
    return _from_table(trades) if isinstance(trades, ArrowTable) else _from_rows(trades)


def _from_rows(rows: Iterable[Mapping[str, Any]]) -> bytes:
    lines = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise TypeError(f"row {number} is a {type(row).__name__}, and must map column names to values")
        lines.append(json.dumps({name: _text(value, number, name) for name, value in row.items()}) + "\n")
    return "".join(lines).encode()


def _text(value: Any, row: int, column: str) -> str | None:
    if isinstance(value, str | None):
        return value
    if not isinstance(value, Real | Decimal | date | UUID):
        # Arrow knows pandas's NA and NumPy's bool.
        with suppress(pa.ArrowException):
            if isinstance(plain := pa.scalar(value, from_pandas=True).as_py(), bool | None):
                return _text(plain, row, column)
        raise TypeError(f"row {row}, column {column!r}: a {type(value).__name__} is no text, number or time")
    # NaN and NaT are how pandas says that a cell is empty.
    if value != value:
        return None
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, float) and value.is_integer():
        if abs(value) >= INEXACT_FLOATS:
            raise ValueError(f"row {row}, column {column!r}: {LOST_DIGITS}")
        return str(int(value))
    return value.isoformat() if isinstance(value, date) else str(value)


def _from_table(source: ArrowTable) -> bytes:
    table = from_pandas(source) if hasattr(source, "reset_index") else pa.table(source)
    require_readable(table)
    parts: list[Any] = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not name.startswith(UNNAMED_INDEX):
            parts += [_scalar(('",' if parts else "{") + json.dumps(name) + ':"'), _escaped(name, column)]
    if not parts or table.num_rows == 0:
        return b""
    lines = pc.binary_join_element_wise(*parts, _scalar('"}\n'), _scalar(""), null_handling="replace")
    return "".join(lines.to_pylist()).encode()


def _scalar(text: str) -> pa.Scalar:
    return pa.scalar(text, LARGE_TEXT)


def _floats_as_text(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrow would write a long whole number with an exponent."""
    column = pc.if_else(pc.is_nan(column), None, column)
    whole = pc.if_else(pc.and_(pc.is_finite(column), pc.equal(pc.floor(column), column)), column, None)
    if (pc.max(pc.abs(whole)).as_py() or 0) >= (
        INEXACT_FLOATS if column.type == pa.float64() else INEXACT_SHORT_FLOATS
    ):
        raise ValueError(f"column {name!r}: {LOST_DIGITS}")
    return pc.coalesce(whole.cast(pa.int64()).cast(LARGE_TEXT), column.cast(LARGE_TEXT))


def as_text(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        return _floats_as_text(name, column)
    try:
        # Arrow cannot look up Polars's categories as they are.
        if pa.types.is_dictionary(column.type):
            column = column.cast(pa.dictionary(column.type.index_type, LARGE_TEXT))
        return column.cast(LARGE_TEXT)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid) as error:
        raise TypeError(f"column {name!r}: {column.type} is no text, number or time") from error


def _escaped(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    text = as_text(name, column)
    if pc.any(pc.match_substring_regex(text, r'["\\\x00-\x1f]')).as_py():
        for special in ["\\", '"', *map(chr, range(32))]:
            text = pc.replace_substring(text, special, json.dumps(special)[1:-1])
    return text
