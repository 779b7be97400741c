"""A cluster, with its workers, and rows to send to it."""

import json
import random
import zlib

from server import eventually, run
from trades import MORNING, amend, trade

ACCOUNTS = [f"D{number}" for number in range(9)]


def partition_of(account, partitions=2):
    return zlib.crc32(account.encode()) % partitions


IN_0, IN_1 = (next(account for account in ACCOUNTS if partition_of(account) == number) for number in (0, 1))


def day_with_edits(seed, count):
    """Each edit has its account, and may come before its trade. Splits are for all accounts, and are edited too."""
    chance, rows, edited = random.Random(seed), [], set()
    for n in range(count):
        roll, target = chance.random(), max(0, n + 2 - chance.randrange(40))
        if n % 500 == 250:
            rows.append(f"split,s{n},,{MORNING + 60 * n - 1},,K,,,,,2:1,\n")
        elif n % 500 == 450:
            rows.append(chance.choice([f"cancel,c{n},s{n - 200},,,,,,,,,\n", f"amend,a{n},s{n - 200},,,,,,,,1:2,\n"]))
        elif roll < 0.15 and target not in edited:
            edited.add(target)
            account = ACCOUNTS[target % 9]
            cancel = f"cancel,c{n},t{target},,{account},,,,,,,\n"
            rows.append(cancel if roll < 0.05 else amend(f"a{n}", f"t{target}", account, 1 + n % 9, n))
        else:
            second = 60 * (n - chance.choice([0] * 9 + [chance.randrange(200)]))
            side, symbol, note = chance.choice(["buy", "sell"]), chance.choice("KM"), chance.choice(["", "é ✓"])
            price = f"{n % 50 - 5}.25"
            rows.append(trade(f"t{n}", side, chance.randint(1, 30), price, ACCOUNTS[n % 9], symbol, second, note))
    return rows


def without_seq(rows):
    return [{name: cell for name, cell in row.items() if name not in ("seq", "partition")} for row in rows]


def standing(worker):
    status = worker.get("status")
    return {name: status[name] for name in ("store", "version", "hash", "sealed_version", "oldest_version", "rejects")}


class Desk:
    def __init__(self, nodes, stream, serve):
        self.nodes, self.stream, self._serve = nodes, stream, serve
        self.flags = ["--nats", nodes.url, "--stream", stream]
        self.workers = []

    def init(self, partitions=2, *flags):
        done = run("cluster", "init", *self.flags, "--partitions", partitions, *flags)
        assert done.returncode == 0, done.stderr

    def worker(self, partition, *flags, **options):
        store = f"worker{len(self.workers)}"
        self.workers.append(self._serve(*self.flags, "--partition", partition, *flags, store=store, **options))
        self.workers[-1].partition = partition
        return self.workers[-1]

    def publish(self, text, *flags):
        return run("replay", "-", "--to", self.nodes.url, "--stream", self.stream, *flags, input=text)

    def settle(self):
        """Until each worker has all that its partition has."""
        for worker in self.workers:
            ask = json.dumps({"last_by_subj": f"{self.stream}.{worker.partition}"}).encode()
            last = self.nodes.request(f"$JS.API.STREAM.MSG.GET.{self.stream}", ask)["message"]["seq"]
            if worker.is_running():
                eventually(lambda worker=worker, last=last: worker.get("status")["stream_seq"] >= last)

    @property
    def urls(self):
        return [worker.url for worker in self.workers]

    def show(self, table, *flags):
        self.settle()
        done = run("show", table, "--url", ",".join(self.urls), "--format", "json", *flags)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)
