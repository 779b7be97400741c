"""deltamatch-parquet: Parquet into the program, and the program's tables out as Parquet."""

import argparse
import shutil
import signal
import sys
import tempfile

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from deltamatch import printed
from deltamatch.columns import fitted, table_with
from deltamatch.errors import InputError
from deltamatch.json_lines import as_text
from deltamatch.parquet import read_parquet

MIDNIGHT = r" 00:00:00(\.0+)?$"


def print_csv(path: str) -> None:
    rows = read_parquet(path)
    names = rows.schema.names
    pyarrow.csv.write_csv(pa.schema((name, pa.string()) for name in names).empty_table(), sys.stdout.buffer)
    for batch in rows:
        columns = [_cells(name, column) for name, column in zip(names, batch.columns, strict=True)]
        # Arrow would quote every cell, and the program reads rows with no quotes much faster.
        needs_quotes = any(pc.any(pc.match_substring_regex(column, r'[",\r\n]')).as_py() for column in columns)
        style = pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if needs_quotes else "none")
        pyarrow.csv.write_csv(pa.table(columns, names=names), sys.stdout.buffer, style)


def _cells(name: str, column: pa.Array) -> pa.Array:
    text = as_text(name, column)
    # pandas keeps dates as their midnights.
    if (
        pa.types.is_timestamp(column.type)
        and not column.type.tz
        and pc.all(pc.match_substring_regex(text, MIDNIGHT)).as_py()
    ):
        return pc.replace_substring_regex(text, MIDNIGHT, "")
    return printed.kept_from_unguarding(text)


def write_parquet(path: str, floats: bool) -> None:
    with tempfile.NamedTemporaryFile() as held:
        shutil.copyfileobj(sys.stdin.buffer, held)
        held.flush()
        if held.tell() == 0:
            raise InputError("standard input is empty, where a table should be")
        columns = printed.columns_in(held.name)
        if len(columns) < 2 or columns[0].startswith(("[", "{")):
            raise InputError("standard input is not a table as CSV: leave out --format")
        text = pa.concat_tables(printed.pieces_of(held.name, columns))
    pq.write_table(fitted(table_with(columns), text, floats), path)


def main() -> int:
    parser = argparse.ArgumentParser(prog="deltamatch-parquet", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    reading = commands.add_parser("read", help="print Parquet as CSV, for `deltamatch replay -`")
    reading.add_argument("path", help="a file, or a folder of them")
    writing = commands.add_parser("write", help="turn a table that deltamatch prints into Parquet")
    writing.add_argument("path", help="the file to write")
    writing.add_argument("--floats", action="store_true", help="write figures as doubles, and not as exact decimals")
    flags = parser.parse_args()
    # As other filters do, it ends quietly when its reader does.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        print_csv(flags.path) if flags.command == "read" else write_parquet(flags.path, flags.floats)
    except (ValueError, TypeError, OSError, pa.ArrowException) as error:
        print(f"deltamatch-parquet: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
