"""What must be settled before a table of pandas or Arrow is read, lest a value change on the way."""

from datetime import date, datetime
from typing import Any

import pyarrow as pa

# What pandas makes of an index with no name, as after a filter.
UNNAMED_INDEX = "__index_level_"


def from_pandas(frame: Any) -> pa.Table:
    frame = frame.copy(deep=False)
    for at, kind in enumerate(frame.dtypes):
        if kind.name == "object" and _has_mixed_times(frame.iloc[:, at].dropna()):
            frame.isetitem(at, frame.iloc[:, at].map(lambda value: value.isoformat(), na_action="ignore"))
    # Left to itself, pandas drops an index of evenly spaced numbers, even one that is named `id`.
    table = pa.Table.from_pandas(frame, preserve_index=True)
    return table.select([at for at, column in enumerate(table.column_names) if not column.startswith(UNNAMED_INDEX)])


def _has_mixed_times(values: Any) -> bool:
    """Arrow would give them all the first one's type, and drop what that has no room for."""
    if len(values) == 0 or not isinstance(values.iloc[0], date) or not all(isinstance(one, date) for one in values):
        return False
    return len({str(one.tzinfo) if isinstance(one, datetime) else "date" for one in values}) > 1


def require_readable(table: pa.Table | pa.RecordBatch) -> None:
    """Raises a ValueError that names the column."""
    for field, column in zip(table.schema, table.columns, strict=True):
        extension = getattr(field.type, "extension_name", None) or (field.metadata or {}).get(b"ARROW:extension:name")
        # Its values are counts of periods, which would pass for a spreadsheet's dates.
        if extension in ("pandas.period", b"pandas.period"):
            raise ValueError(f"the column {field.name!r} holds periods: make them dates, as with .dt.to_timestamp()")
        try:
            # Parquet's reader takes any bytes for text.
            column.validate(full=not pa.types.is_primitive(field.type) and not pa.types.is_decimal(field.type))
        except pa.ArrowInvalid as error:
            raise ValueError(f"the column {field.name!r} cannot be read: {error}") from None
