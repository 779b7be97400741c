"""Matching on PySpark, for a history that one machine cannot hold."""

from deltamatch.spark.matching import Result, match

__all__ = ["Result", "match"]
