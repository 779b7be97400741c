"""Running the program, and reading its tables by their released names."""

import csv
import io
import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PROGRAM = os.path.abspath(os.environ.get("DELTAMATCH_PROGRAM", ROOT / "build" / "deltamatch"))
# Only a failure waits this long.
PATIENCE = 90


def environment(more=None):
    """Without the caller's own tokens, or a proxy that would take requests off loopback."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("DELTAMATCH_") and not name.lower().endswith("_proxy")
    }
    return kept | (more or {})


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return result


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return str(name)


def run(*arguments, status=0, stdin="", env=None):
    """Asserts the exit status, unless that is `None`."""
    command = [PROGRAM, *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", timeout=PATIENCE, env=environment(env)
    )
    assert status in (None, done.returncode), f"{arguments} exited {done.returncode}: {done.stderr}"
    return done


def table(*arguments, **options):
    return json.loads(run(*arguments, "--format", "json", **options).stdout)


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def csv_file(path):
    return csv_rows(Path(path).read_text("utf-8"))


def cells(rows, names):
    """Each row as its cells in the named columns, with `-` for an empty one. Other columns cannot fail a test."""
    return [" ".join("-" if row[name] in (None, "") else str(row[name]) for name in names.split()) for row in rows]


@contextmanager
def following(*arguments, env=None):
    """Runs `follow`, and gives a function that waits for so many whole lines of its output."""
    output = Path("follow.out")
    with output.open("w") as file:
        process = subprocess.Popen([PROGRAM, "follow", *map(str, arguments)], stdout=file, env=environment(env))

    def lines(count):
        eventually(lambda: output.read_bytes().count(b"\n") >= count or process.poll() is not None)
        return output.read_text("utf-8").splitlines()[:count]

    try:
        yield lines
    finally:
        process.kill()
        process.wait()
