"""A Spark cluster of two executors, each a process of its own, on loopback."""

import os
import sys
from pathlib import Path

import psutil
import pyspark
from pyspark.sql import SparkSession

ROOT = Path(__file__).parents[1]
EXECUTORS = 2


def start_cluster(scratch: Path, mebibytes: int = 1024) -> SparkSession:
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_HOME=str(Path(pyspark.__file__).parent),
        # Its workers look for this in a source tree otherwise.
        SPARK_SCALA_VERSION="2.13",
        PYSPARK_PYTHON=sys.executable,
        PYTHONPATH=f"{ROOT}/python:{ROOT}/build/bindings",
        PYTHONDONTWRITEBYTECODE="1",
    )
    settings = {
        "spark.master": f"local-cluster[{EXECUTORS},1,{mebibytes}]",
        "spark.executor.memory": f"{mebibytes}m",
        "spark.driver.host": "127.0.0.1",
        "spark.local.dir": str(scratch),
        # What a job leaves on disk stays until the cluster stops, so that it can be measured.
        "spark.cleaner.referenceTracking": "false",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
    }
    return SparkSession.builder.config(map=settings).getOrCreate()


def executors() -> list["psutil.Process"]:
    """Only those that this process started."""
    alive = [child for child in psutil.Process().children(recursive=True) if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in alive if "org.apache.spark.executor.CoarseGrainedExecutorBackend" in child.cmdline()]
