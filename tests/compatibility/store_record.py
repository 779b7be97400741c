"""The form in which a frozen store's tables are kept beside it."""

from hashlib import sha256

from released import COLUMNS

MOST_ROWS_KEPT = 200


def recorded(rows, name, attributes):
    """Each row as one line of its released columns and the store's attributes. A long table is a digest of those."""
    # A reject's reason is wording.
    columns = [column for column in COLUMNS[name].split() if (name, column) != ("rejects", "reason")]
    extra = attributes if name in ("unmatched", "daily", "pending", "statements") else []
    lines = [
        "|".join("" if cell is None else str(cell) for cell in [*map(row.__getitem__, columns), *map(row.get, extra)])
        for row in rows
    ]
    if len(lines) <= MOST_ROWS_KEPT:
        return lines
    return {"rows": len(lines), "sha256": sha256("\n".join(lines).encode()).hexdigest()}
