"""kill -9: of a server under eight writers, and of a command after each of its changes to a store."""

import http.client
import itertools
import os
import signal
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from sample import DAY, FIRST_SECOND, KEEP_NOTHING, OPERATIONS, Operation, Sample
from server import PATIENCE, PROGRAM, environment, eventually
from trades import batch, trade
from trial import must, stop, verify_after_fault
from tripwire import ANY_CHANGE, CLOSE_WRITE, CREATE, DELETE, DELETE_SELF, MODIFY, MOVED_TO, Tripwire

WRITERS = 8
MOST_BATCHES_A_LIFE = 400
CUT_OFF = (OSError, http.client.HTTPException)
# Each is a file and an event that only this operation causes. A file that is renamed over is deleted.
# None is a kill by the clock.
DRAFTING = [(".", CREATE), (".", CLOSE_WRITE), (".", MOVED_TO)]
MOMENTS = {
    "commit": [(".", MODIFY), ("head", MODIFY), None],
    "roll": [*DRAFTING, ("manifest", DELETE_SELF), (".", DELETE)],
    "vacuum": [*DRAFTING, ("manifest", DELETE_SELF), ("set-aside", DELETE)],
    "checkpoint": DRAFTING,
}


class Writer:
    """It only buys, so that each of its rows is an open lot, which no vacuum forgets."""

    def __init__(self, server, account, rows_a_batch):
        self.server, self.account, self.rows_a_batch = server, account, rows_a_batch
        self.acknowledged, self.in_doubt, self.second = [], [], 0

    def send(self):
        rows = (trade(name, account=self.account, second=self.second) for name in self.in_doubt)
        reply = self.server.ask("/v1/trades", batch(*rows))
        # A server that is stopping may turn a batch away.
        if reply.status == 503:
            raise ConnectionError(reply.body)
        assert reply.status == 200, reply.body
        self.acknowledged += self.in_doubt
        self.in_doubt = []

    def write_until_cut_off(self, day):
        for second in range(MOST_BATCHES_A_LIFE):
            self.second = FIRST_SECOND + day * DAY + second
            self.in_doubt = [f"{self.account}-{len(self.acknowledged) + n}" for n in range(self.rows_a_batch)]
            try:
                self.send()
            except CUT_OFF:
                return


def there_and_back(name):
    """A batch that leaves no lot, for when there must be a commit or a day whatever the writers have done."""
    return batch(*(trade(f"{name}-{side}", side, second=FIRST_SECOND) for side in ("buy", "sell")))


def require_each_row_once(server, writers):
    held = Counter(server.column("id"))
    expected = Counter(name for writer in writers for name in writer.acknowledged)
    for writer in writers:
        # A batch with no reply is there whole, or not at all.
        if any(name in held for name in writer.in_doubt):
            expected.update(writer.in_doubt)
    assert held == expected, f"lost: {list(expected - held)[:9]}; too many: {list(held - expected)[:9]}"


def kill_in(server, operation, moment):
    if moment is None:
        return server.kill()
    with Tripwire(server.store / moment[0], moment[1], signal.SIGKILL) as wire:
        wire.aim(server.process.pid)
        if operation == "checkpoint":
            server.process.terminate()
        else:
            try:
                reply = server.post(there_and_back(time.time_ns())) if operation == "commit" else server.do(operation)
            except CUT_OFF:
                reply = None
            assert reply is None, f"the {operation} was answered: the kill at {moment} missed it"
        assert server.process.wait(PATIENCE) == -signal.SIGKILL, f"the kill at {moment} missed the {operation}"


def of_a_server(operation, trial):
    server = trial.server(config=KEEP_NOTHING).start()
    writers = [Writer(server, f"W{n}", 1 + n * n // 4) for n in range(WRITERS)]
    (server.store / "set-aside").mkdir(exist_ok=True)
    server.post(there_and_back("first"))
    moments, in_doubt = MOMENTS[operation] * trial.size(1, 6), 0
    for day, moment in enumerate(moments, 1):
        if operation == "vacuum":
            server.do("roll")
        goals = [len(writer.acknowledged) + 1 for writer in writers]
        with ThreadPoolExecutor(WRITERS) as pool:
            writing = [pool.submit(writer.write_until_cut_off, day) for writer in writers]
            eventually(
                lambda goals=goals: all(len(one.acknowledged) >= goal for one, goal in zip(writers, goals, strict=True))
            )
            time.sleep(trial.chance.uniform(0, 0.03))
            kill_in(server, operation, moment)
        for one in writing:
            one.result()
        verify_after_fault(server.store)
        require_each_row_once(server.start(), writers)
        for writer in writers:
            if writer.in_doubt:
                in_doubt += 1
                writer.send()
    require_each_row_once(server, writers)
    stop(server)
    must("verify", "--store", server.store)
    rows = sum(len(writer.acknowledged) for writer in writers)
    kills = f"{len(moments)} kills, {sum(map(bool, moments))} surely inside it"
    return f"{kills}; {in_doubt} batches unanswered; {rows:,} rows, each there once"


def killed_after(changes, command, store, statuses=(0,)):
    """Stops the command at each change to the store and kills it at this one. False if it made fewer."""
    with Tripwire(store, ANY_CHANGE, signal.SIGSTOP) as wire:
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "env": environment(None)}
        child = subprocess.Popen([PROGRAM, *map(str, command)], preexec_fn=lambda: wire.aim(os.getpid()), **options)
        try:
            for _ in range(changes):
                child.send_signal(signal.SIGCONT)
                if os.waitid(os.P_PID, child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code != os.CLD_STOPPED:
                    assert child.wait() in statuses, child.stderr.read()
                    return False
                wire.reset()
            return True
        finally:
            child.kill()
            child.communicate()


def of_a_command(name, trial):
    store, with_draft = trial.folder / "store", 0
    operation = Operation(name, Sample(trial, trial.size(200, 10_000)), store)
    for kills in itertools.count():
        operation.prepare()
        if not killed_after(kills + 1, operation.command, store):
            break
        with_draft += any(store.glob("*.draft"))
        operation.require_recovery()
    assert with_draft, "no kill fell while a file was being written"
    return f"{kills} kills, one after each change to a file; {with_draft} left a file half made"


CHECKS = {
    **{f"a server's {operation}": partial(of_a_server, operation) for operation in MOMENTS},
    **{f"a command's {operation}": partial(of_a_command, operation) for operation in OPERATIONS},
}
