"""Runs the program on files that a test writes."""

import csv
import io
import os
import subprocess
from pathlib import Path


def run(*args, stdin=None):
    command = [os.environ["DELTAMATCH_PROGRAM"], *map(str, args)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=60, check=False)


def saved(folder: Path, content, name="trades.csv"):
    """Writes text, without the indentation of a test's own, or bytes."""
    if isinstance(content, str):
        content = "".join(line.lstrip(" ") + "\n" for line in content.strip("\n ").split("\n")).encode()
    (folder / name).write_bytes(content)
    return folder / name


def table(name, columns, *args, status=0):
    """The rows of a table after `replay` with these arguments, each as those columns joined by commas."""
    done = run("replay", *args, "--print", name, "--format", "csv")
    assert done.returncode == status, done.stderr
    rows = csv.DictReader(io.StringIO(done.stdout))
    return [",".join(row[column] for column in columns.split(",")) for row in rows]
