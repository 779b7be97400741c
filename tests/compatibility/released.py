"""The released tables' columns, and the hash of a row as a released consumer works it out."""

from hashlib import sha256

_TRADE = "time trade_date account symbol currency side quantity price fee multiplier effect lot order"
_DAILY = f"seq action id ref {_TRADE} ratio"
_SIDES = (
    "account symbol currency side trade_date ours_ids theirs_ids "
    "ours_quantity ours_price ours_fee theirs_quantity theirs_price theirs_fee"
)

COLUMNS = {
    "unmatched": f"seq id {_TRADE} original_quantity",
    "matches": "account symbol currency direction quantity open_id close_id open_time close_time "
    "open_price close_price fees pnl",
    "positions": "account symbol currency quantity cost lots realized_pnl unmatched_close_quantity",
    "daily": _DAILY,
    "pending": _DAILY,
    "rejects": "file line column value reason text version time",
    "statements": _DAILY,
    "breaks": f"kind fields {_SIDES} seq age",
    "resolutions": "seq time kind state reason ours_ids theirs_ids",
}
FILE_REJECTS = "file line column value reason text"
FILE_BREAKS = f"kind fields {_SIDES}"


def row_hash(row, table="unmatched"):
    """A column that the release did not have counts as an attribute, which keeps released consumers in step."""
    fixed = COLUMNS[table].split()
    parts = [row[name] for name in fixed]
    for name in sorted(row.keys() - fixed, key=str.encode):
        parts += [] if row[name] is None else [name, row[name]]
    texts = [b"" if part is None else str(part).encode() for part in parts]
    return int.from_bytes(sha256(b"".join(b"%d:%s" % (len(text), text) for text in texts)).digest())


def root_hash(rows, table="unmatched"):
    return f"{sum(row_hash(row, table) for row in rows) % 2**256:064x}"
