"""A day through a cluster beside the bare NATS client, and failovers: cluster.py PROGRAM BARE SCRATCH."""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import servers
from days import make_day
from live import figures
from measure import ROUNDS, run
from nats_nodes import Nodes

STREAM = "deltamatch"
MILLION_ROWS = 2


def status(worker: servers.Server) -> Any:
    with urllib.request.urlopen(f"{worker.url}/v1/status") as reply:
        return json.load(reply)


def cpu_seconds(processes: list[int]) -> float:
    ticks = (Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13] for process in processes)
    return sum(int(user) + int(system) for user, system in ticks) / os.sysconf("SC_CLK_TCK")


@contextmanager
def cluster(program: Path, partitions: list[int]) -> Iterator[tuple[Nodes, list[servers.Server]]]:
    """With a worker for each of `partitions`."""
    with tempfile.TemporaryDirectory() as folder, Nodes(Path(folder)) as nodes, ExitStack() as stack:
        run([program, "cluster", "init", "--nats", nodes.url, "--partitions", str(max(partitions) + 1)])
        flags = ["--nats", nodes.url, "--partition"]
        workers = [stack.enter_context(servers.deltamatch(program, *flags, str(one))) for one in partitions]
        while not all(status(worker)["stream_seq"] for worker in workers):
            time.sleep(0.01)
        yield nodes, workers


def carry_day(program: Path, bare: Path, day: Path, partitions: int) -> list[float]:
    """Our seconds, the bare client's, the bytes, and the CPU seconds of the publisher, NATS and the workers."""
    with cluster(program, list(range(partitions))) as (nodes, workers):
        roles = [nodes.processes(), [worker.process for worker in workers]]
        before = [os.times().children_user + os.times().children_system, *map(cpu_seconds, roles)]
        began = time.perf_counter()
        run([program, "replay", day, "--to", nodes.url])
        while sum(map(version, workers)) < MILLION_ROWS * 1_000_000:
            time.sleep(0.01)
        # A status has the table's hash, so this waits for that work too.
        for worker in workers:
            status(worker)
        seconds = time.perf_counter() - began
        after = [os.times().children_user + os.times().children_system, *map(cpu_seconds, roles)]
        os.sync()
        spent = [end - start for start, end in zip(before, after, strict=True)]
        return [seconds, *figures(bare, nodes.url.split(",")[0], STREAM, partitions), *spent]


def compare_rates(program: Path, bare: Path, day: Path) -> None:
    print(
        "| partitions | rows/s | bare client, rows/s | ratio | bytes a row | CPU s a million rows: publisher "
        "| NATS, 3 nodes | workers |\n|--:|--:|--:|--:|--:|--:|--:|--:|"
    )
    for partitions in (1, 2, 4):
        rounds = [carry_day(program, bare, day, partitions) for _ in range(ROUNDS)]
        ours, theirs, size, *cpu = (statistics.median(one) / MILLION_ROWS for one in zip(*rounds, strict=True))
        rates = f"{1e6 / ours:,.0f} | {1e6 / theirs:,.0f} | {theirs / ours:.2f} | {size / 1e6:.0f}"
        print(f"| {partitions} | {rates} | {' | '.join(f'{seconds:.2f}' for seconds in cpu)} |", flush=True)


def blind_seconds(program: Path, day: Path, victim: str) -> float:
    """The longest that `follow` prints nothing, while the day is played at its own pace."""
    with cluster(program, [0, 0]) as (nodes, workers), ExitStack() as stack:

        def start(*arguments: str | Path) -> subprocess.Popen[bytes]:
            process = subprocess.Popen([program, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        heard: list[float] = []
        follower = start("follow", *(worker.url for worker in workers), "--format", "json")
        start("replay", day, "--to", nodes.url, "--speed", "5")
        threading.Thread(target=lambda: heard.extend(time.monotonic() for _ in follower.stdout or ())).start()
        time.sleep(2)
        first = len(heard) - 1
        if victim == "leader":
            nodes.kill(nodes.leader(STREAM))
        else:
            followed = next(worker for worker in workers if b"\ndeltamatch_consumers 1" in metrics(worker))
            os.kill(followed.process, signal.SIGKILL if victim == "killed" else signal.SIGSTOP)
            stack.callback(os.kill, followed.process, signal.SIGKILL)
        time.sleep(10)
        known, deadline = len(heard), time.monotonic() + 90
        while len(heard) == known:
            if time.monotonic() > deadline:
                sys.exit(f"the consumer never heard again: {victim}")
            time.sleep(0.1)
        return max(later - earlier for earlier, later in pairwise([*heard[first:], time.monotonic()]))


def metrics(worker: servers.Server) -> bytes:
    with urllib.request.urlopen(f"{worker.url}/metrics") as reply:
        return bytes(reply.read())


def version(worker: servers.Server) -> float:
    return float(metrics(worker).partition(b"\ndeltamatch_version ")[2].split()[0])


def main() -> None:
    program, bare, scratch = (Path(argument) for argument in sys.argv[1:])
    day = make_day(scratch / "day.csv")
    compare_rates(program, bare, day)
    print("\n| failure | a consumer is blind for, median seconds | longest |\n|---|--:|--:|")
    for victim, title in [
        ("killed", "its worker is killed"),
        ("hung", "its worker hangs"),
        ("leader", "the stream's leader is killed"),
    ]:
        times = [blind_seconds(program, day, victim) for _ in range(3 * ROUNDS if victim == "leader" else ROUNDS)]
        print(f"| {title} | {statistics.median(times):.2f} | {max(times):.2f} |", flush=True)


if __name__ == "__main__":
    main()
