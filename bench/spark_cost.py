"""What a row costs in `deltamatch.spark.match`: spark_cost.py SCRATCH.

The cost is the difference between a history of one day and one of several, which leaves out Spark's own start.
"""

import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from days import make_day
from local_spark import EXECUTORS, executors, start_cluster
from pyspark.sql import SparkSession

import deltamatch.spark

DAYS = 3


def write_days(file: Path, folder: Path) -> int:
    types = {"ref": pa.string(), "time": pa.timestamp("us", "UTC")}
    day = pyarrow.csv.read_csv(file, convert_options=pyarrow.csv.ConvertOptions(column_types=types))
    for number in range(DAYS):
        later = pc.add(day["time"], pa.scalar(number * 86_400, pa.duration("s")))
        moved = day.set_column(day.column_names.index("time"), "time", later)
        pq.write_table(moved, folder / f"day-{number}.parquet")
    return len(day)


def processor_seconds() -> float:
    return sum(sum(process.cpu_times()[:4]) for process in psutil.Process().children(recursive=True))


def peak_bytes_of_python() -> int:
    workers = [worker for executor in executors() for worker in executor.children(recursive=True)]
    peaks = (re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{worker.pid}/status").read_text()) for worker in workers)
    return 1024 * max(int(peak) for found in peaks for peak in found)


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def match_days(spark: SparkSession, folder: Path, days: int, rows: int) -> tuple[float, float]:
    held = bytes_in(folder / "spark")
    began, used = time.perf_counter(), processor_seconds()
    trades = spark.read.parquet(*(str(folder / f"day-{number}.parquet") for number in range(days)))
    result = deltamatch.spark.match(trades, order_by="time", partitions=EXECUTORS * days)
    result.matches.write.parquet(str(folder / "matches"), mode="overwrite")
    cost = time.perf_counter() - began, processor_seconds() - used
    held = bytes_in(folder / "spark") - held
    print(
        f"| {days * rows:,} | {cost[0]:.0f} | {cost[1]:.0f} | {peak_bytes_of_python() >> 20} | {held >> 20} |",
        flush=True,
    )
    return cost


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        rows = write_days(make_day(Path(sys.argv[1]) / "day.csv"), folder)
        spark = start_cluster(folder / "spark", 2048)
        print(
            "| rows | seconds | processor seconds | peak MiB of a Python worker | MiB on disk |\n|--:|--:|--:|--:|--:|"
        )
        # The first run also pays for compiling Spark's code.
        _, one, several = (match_days(spark, folder, days, rows) for days in (1, 1, DAYS))
        more = (DAYS - 1) * rows
        print(f"\nA row: {(several[1] - one[1]) / more * 1e6:.1f} microseconds of a processor,", end=" ")
        print(f"{bytes_in(folder / 'matches') / (DAYS * rows):.0f} bytes of matches as Parquet")
        spark.stop()


if __name__ == "__main__":
    main()
