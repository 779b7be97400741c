"""The tables' columns and their types. A column that is not named here is text."""

import pyarrow as pa
import pyarrow.compute as pc

DECIMAL = pa.decimal128(38, 18)
# A position adds up any number of figures.
TOTAL = pa.decimal256(57, 18)
TIME = pa.timestamp("ns", "UTC")
DATE = pa.date32()
COUNT = pa.int64()
TEXT = pa.string()


def _columns(names: str, **types: pa.DataType) -> dict[str, pa.DataType]:
    return {name: types.get(name, TEXT) for name in names.split()}


def _decimals(names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), DECIMAL)


_TRADE = (
    _columns("time trade_date account symbol currency side", time=TIME, trade_date=DATE)
    | _decimals("quantity price fee multiplier")
    | _columns("effect lot order")
)
_DAILY = _columns("seq action id ref", seq=COUNT) | _TRADE | _columns("ratio")

# In the server's order. Attributes follow.
FIXED: dict[str, dict[str, pa.DataType]] = {
    "unmatched": _columns("seq id", seq=COUNT) | _TRADE | _decimals("original_quantity"),
    "daily": _DAILY,
    "pending": _DAILY,
    "statements": _DAILY,
    "warnings": _columns("kind id account symbol source message"),
    "matches": _columns("account symbol currency direction quantity open_id close_id", quantity=DECIMAL)
    | {"open_time": TIME, "close_time": TIME}
    | _decimals("open_price close_price fees pnl")
    | {"trade_date": DATE},
    "positions": _columns("account symbol currency")
    | _decimals("quantity cost")
    | {"lots": COUNT}
    | _decimals("realized_pnl unmatched_close_quantity"),
    "breaks": _columns("kind fields account symbol currency side trade_date ours_ids theirs_ids", trade_date=DATE)
    | _decimals("ours_quantity ours_price ours_fee theirs_quantity theirs_price theirs_fee")
    | {"seq": COUNT, "age": COUNT},
    "rejects": _columns("file line column value reason text version time", line=COUNT, version=COUNT, time=TIME),
    "resolutions": _columns("seq time kind state reason ours_ids theirs_ids", seq=COUNT, time=TIME),
}


# The desk's other tables have no attributes, so a column's name says its type.
TABLES = [
    *FIXED,
    "awaiting",
    "fixes",
    "position_breaks",
    "counterparties",
    "sign_offs",
    "signed_positions",
    "restatements",
    "versions",
]
_BY_NAME = (
    dict.fromkeys(("seq", "version", "signed_version", "first", "awaiting", "breaks", "oldest_age", "age"), COUNT)
    | dict.fromkeys(("date", "trade_date", "statement_date", "positions_date"), DATE)
    | {"time": TIME}
)
_FIGURES = ("quantity", "price", "fee", "cost", "realized_pnl", "_difference")

# In `gains`, attributes follow these. In `pnl`, the columns that it is grouped by come before them.
REPORTS: dict[str, dict[str, pa.DataType]] = {
    "gains": _columns("account symbol currency direction")
    | _decimals("quantity multiplier")
    | _columns("open_id close_id open_date close_date", open_date=DATE, close_date=DATE)
    | _decimals("proceeds cost gain")
    | _columns("term fx_gain", fx_gain=DECIMAL),
    "pnl": _columns("day currency", day=DATE) | _decimals("realized unrealized unrealized_change total transferred"),
}


def table_with(columns: list[str]) -> str:
    """The table that has these columns, or one whose types are the same. Empty if their names say their types."""
    if columns[-5:] == list(REPORTS["pnl"])[-5:]:
        return "pnl"
    for table, fixed in (FIXED | REPORTS).items():
        # Enough to tell them apart, and none of those that a table may lack.
        start = list(fixed)[:6]
        if columns[: len(start)] == start:
            # Breaks of positions start alike, and have more figures.
            return "" if table == "breaks" else table
    return ""


def type_of(table: str, column: str) -> pa.DataType:
    if fixed := FIXED.get(table) or REPORTS.get(table):
        return fixed.get(column, TEXT)
    return DECIMAL if column.endswith(_FIGURES) else _BY_NAME.get(column, TEXT)


def typed(table: str, text: pa.Table) -> pa.Table:
    """The server's text as values."""
    columns = []
    for name, column in zip(text.column_names, text.columns, strict=True):
        wanted = type_of(table, name)
        if table == "positions" and wanted == DECIMAL:
            columns.append(_narrowed(column.cast(TOTAL)))
        else:
            columns.append(column.cast(wanted))
    return pa.table(columns, names=text.column_names)


def fitted(table: str, text: pa.Table, floats: bool) -> pa.Table:
    """As `typed`, with figures as doubles, or as decimals with no more places than each column needs."""
    columns = []
    for name, column in zip(text.column_names, text.columns, strict=True):
        wanted = type_of(table, name)
        if wanted == DECIMAL:
            wanted = pa.float64() if floats else _fitting_decimal(column)
        try:
            columns.append(column.cast(wanted))
        except pa.ArrowInvalid as error:
            raise ValueError(f"column {name!r}: {error}") from None
    return pa.table(columns, names=text.column_names)


def _fitting_decimal(figures: pa.ChunkedArray) -> pa.DataType:
    """It keeps all 38 digits, since DuckDB multiplies narrower decimals in 64 bits, which overflow."""
    size, point = pc.binary_length(figures), pc.find_substring(figures, ".")
    end_of_whole = pc.if_else(pc.less(point, 0), size, point)
    places = max((pc.max(pc.subtract(size, end_of_whole)).as_py() or 0) - 1, 0)
    digits = (pc.max(end_of_whole).as_py() or 0) + places
    return pa.decimal128(38, places) if digits <= 38 else pa.decimal256(76, places)


def _narrowed(totals: pa.ChunkedArray) -> pa.ChunkedArray:
    """Few libraries read 256-bit decimals, so they are kept only if a figure needs them."""
    try:
        return totals.cast(DECIMAL)
    except pa.ArrowInvalid:
        return totals
