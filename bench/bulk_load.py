"""What a sink's library does alone with FOLDER/daily.csv and unmatched.csv: bulk_load.py delta|sql FOLDER TARGET."""

import sys
from pathlib import Path

FIGURES = ("quantity", "price", "fee", "multiplier", "original_quantity")


def into_lake(path: Path, target: str) -> None:
    import pyarrow as pa
    import pyarrow.csv
    from deltalake import write_deltalake

    types = dict.fromkeys(FIGURES, pa.decimal128(38, 18)) | {"time": pa.timestamp("us", "UTC")}
    types |= dict.fromkeys(("ref", "currency", "effect", "lot", "order", "ratio"), pa.string())
    rows = pyarrow.csv.read_csv(path, convert_options=pyarrow.csv.ConvertOptions(column_types=types))
    write_deltalake(f"{target}/{path.stem}", rows, partition_by=["trade_date"] if path.stem == "daily" else None)


def into_database(path: Path, target: str) -> None:
    import psycopg

    types = dict.fromkeys(FIGURES, "numeric") | {
        "seq": "bigint primary key",
        "time": "timestamptz",
        "trade_date": "date",
    }
    with psycopg.connect(target) as database, open(path, "rb") as rows:
        columns = ", ".join(f'"{name}" {types.get(name, "text")}' for name in next(rows).decode().strip().split(","))
        database.execute(f"create table {path.stem} ({columns})")
        with database.cursor().copy(f"copy {path.stem} from stdin (format csv)") as copy:
            while piece := rows.read(1 << 20):
                copy.write(piece)


if __name__ == "__main__":
    kind, folder, target = sys.argv[1:]
    for table in ("daily", "unmatched"):
        (into_lake if kind == "delta" else into_database)(Path(folder, f"{table}.csv"), target)
