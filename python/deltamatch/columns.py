"""The tables' columns and their types. A column that is not named here is text."""

import pyarrow as pa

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
    dict.fromkeys(("seq", "version", "signed_version", "first", "awaiting", "breaks", "oldest_age"), COUNT)
    | dict.fromkeys(("date", "trade_date", "statement_date", "positions_date"), DATE)
    | {"time": TIME}
)
_FIGURES = ("quantity", "price", "fee", "cost", "realized_pnl")


def type_of(table: str, column: str) -> pa.DataType:
    if table in FIXED:
        return FIXED[table].get(column, TEXT)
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


def _narrowed(totals: pa.ChunkedArray) -> pa.ChunkedArray:
    """Few libraries read 256-bit decimals, so they are kept only if a figure needs them."""
    try:
        return totals.cast(DECIMAL)
    except pa.ArrowInvalid:
        return totals
