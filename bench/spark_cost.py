"""What a row costs in `deltamatch.spark.match`, from Parquet to all its matches as Parquet: spark_cost.py SCRATCH."""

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


def match_days(spark: SparkSession, folder: Path, days: int) -> None:
    trades = spark.read.parquet(*(str(folder / f"day-{number}.parquet") for number in range(days)))
    result = deltamatch.spark.match(trades, order_by="time", partitions=EXECUTORS * days)
    result.matches.write.parquet(str(folder / "matches"), mode="overwrite")


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        rows = DAYS * write_days(make_day(Path(sys.argv[1]) / "day.csv"), folder)
        spark = start_cluster(folder / "spark", 2048)
        # The first run also pays for starting Spark and for compiling its code.
        match_days(spark, folder, 1)
        began, used, held = time.perf_counter(), processor_seconds(), bytes_in(folder / "spark")
        match_days(spark, folder, DAYS)
        print(f"{rows:,} rows in {EXECUTORS * DAYS} partitions: {time.perf_counter() - began:.0f} seconds\n")
        print("| | |\n|---|--:|")
        print(f"| processor microseconds a row | {(processor_seconds() - used) / rows * 1e6:.0f} |")
        print(f"| bytes a row left on the executors' disks | {(bytes_in(folder / 'spark') - held) / rows:.0f} |")
        print(f"| bytes a row of matches as Parquet | {bytes_in(folder / 'matches') / rows:.0f} |")
        print(f"| peak MiB of a Python worker | {peak_bytes_of_python() >> 20} |")
        spark.stop()


if __name__ == "__main__":
    main()
