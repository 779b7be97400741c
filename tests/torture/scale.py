"""How much longer ten times the rows take, in awkward shapes. Only the answers are checked, never the times."""

import shutil
import time
from functools import partial

import measure
from server import PROGRAM
from trades import MORNING, amend, batch, cancel, trade
from trial import stop

# The median of three: nine runs of the large files would take longer than all the other parts.
measure.RUNS_A_ROUND = 1
HEADER = "action,id,time,account,symbol,side,quantity,price,lot\n"


def shared_ids(_, count):
    rows = (f",7,{MORNING + n},A{n // 1000},K{n % 1000},buy,10,5,\n" for n in range(count))
    return rows, count


def busts_before_trades(_, count):
    half = count // 2
    busts = [f"cancel,7,,A{n},,,,,\n" for n in range(half)]
    return busts + [f",7,{MORNING + n},A{n},K,buy,10,5,\n" for n in range(half + 1)], 1


def named_lots(chance, count):
    half = count // 2
    opens = [f",{n},{MORNING + n},A,K,buy,10,{1 + n % 997},\n" for n in range(half + 1)]
    order = enumerate(chance.sample(range(half), half), half + 1)
    return opens + [f",{n},{MORNING + n},A,K,sell,10,5,{lot}\n" for n, lot in order], 1


def many_accounts(chance, count):
    """The accounts grow with the rows, to 100,000 in the long run. Each is left with one lot."""
    accounts = chance.sample(range(count // 10), count // 10)
    turns = enumerate((turn, account) for turn in range(10) for account in accounts)
    cells = ("buy,20", *("sell,10", "buy,10") * 4, "sell,10")
    return (f",{n},{MORNING + n},A{account},K,{cells[turn]},5,\n" for n, (turn, account) in turns), len(accounts)


def costs_of(trial, jobs):
    return measure.side_by_side(jobs) if trial.long else {size: job() for size, job in jobs.items()}


def ratio(sizes, costs):
    small, large = (cost.seconds for cost in costs)
    return f"{sizes[0]:,} rows in {small:.2f} s, {sizes[1]:,} in {large:.2f} s: {large / small:.0f} times"


def by_replay(shape, trial):
    sizes, jobs, lots = trial.size((2000, 20_000), (100_000, 1_000_000)), {}, {}
    for size in sizes:
        rows, lots[size] = shape(trial.chance, size)
        file = trial.folder / f"{size}.csv"
        file.write_text(HEADER + "".join(rows))
        jobs[size] = partial(measure.run, [PROGRAM, "replay", file], file.with_suffix(".out"))
    costs = costs_of(trial, jobs)
    for size in sizes:
        assert (trial.folder / f"{size}.out").read_bytes().count(b"\n") == 1 + lots[size], "the wrong lots are open"
    return ratio(sizes, costs.values())


def one_book(chance, count):
    """Batches of 1,000 in which every lot stays open, and 1% are edits: one each to a trade of the batch before."""
    for start in range(0, count, 1000):
        rows = [trade(f"t{n}", price=1 + n % 997, second=n) for n in range(start, start + 1000)]
        edited = chance.sample(range(start - 1000, start), 10) if start else []
        yield batch(
            *rows,
            *(cancel(f"e{n}", f"t{n}") for n in edited[:5]),
            *(amend(f"e{n}", f"t{n}", quantity=7) for n in edited[5:]),
        )


def by_server(trial):
    sizes, server = trial.size((2000, 20_000), (50_000, 500_000)), trial.server()

    def post(bodies):
        shutil.rmtree(server.store, ignore_errors=True)
        server.start()
        began = time.perf_counter()
        for body in bodies:
            server.post(body)
        seconds = time.perf_counter() - began
        assert server.get("status")["count"] == 1000 * len(bodies) - 5 * (len(bodies) - 1), "the wrong lots are open"
        stop(server)
        return measure.Cost(seconds, 0)

    costs = costs_of(trial, {size: partial(post, list(one_book(trial.chance, size))) for size in sizes})
    return ratio(sizes, costs.values())


CHECKS = {
    "one id in every book": partial(by_replay, shared_ids),
    "one id, busts before trades": partial(by_replay, busts_before_trades),
    "named lots": partial(by_replay, named_lots),
    "many accounts": partial(by_replay, many_accounts),
    "one book with edits, through the server": by_server,
}
