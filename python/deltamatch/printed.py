"""CSV as the program writes it."""

import csv
import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

# The program puts a ' before text that a spreadsheet would run.
GUARDED = r"^'('*[=+\-@\t\r])"
# Longer than any row.
BLOCK_BYTES = 4 << 20


def columns_in(path: str) -> list[str]:
    with open(path, newline="", encoding="utf-8") as text:
        return [re.sub(GUARDED, r"\1", name) for name in next(csv.reader(text))]


def pieces_of(path: str, columns: list[str]) -> Iterator[pa.Table]:
    """At least one. Every column is text, and an empty cell is null."""
    places = [str(place) for place in range(len(columns))]
    reader = pyarrow.csv.open_csv(
        path,
        pyarrow.csv.ReadOptions(column_names=places, block_size=BLOCK_BYTES),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(places, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    )
    with reader:
        for number, batch in enumerate(reader):
            rows = batch.slice(1) if number == 0 else batch
            yield pa.table([_replace_guarded(column, r"\1") for column in rows.columns], names=columns)


def kept_from_unguarding(cells: pa.Array) -> pa.Array:
    """The program takes a guard off what it reads, so text that only looks guarded needs another."""
    return _replace_guarded(cells, r"''\1")


def _replace_guarded(cells: pa.Array, replacement: str) -> pa.Array:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, GUARDED, replacement, max_replacements=1)
