"""What a consumer of `serve` sees while events, edits, rolls, restarts and reloads go by."""

import random
from dataclasses import replace

import pytest
from consumer import keyed, poll, row_hash, total
from histories import ACCOUNTS, as_csv, history, in_pieces, seeds
from model import Model
from stores import FILLER
from tables import TABLES, differences, parsed


class Follower:
    def __init__(self, server, **query):
        self.server, self.query, self.copy, self.version = server, query, {}, 0

    def catch_up(self):
        self.version = poll(self.server, self.copy, self.version, **self.query)
        assert self.copy == keyed(self.server.rows(**self.query))
        assert self.server.get("tree", **self.query)["hash"] == total(map(row_hash, self.copy.values()))


def feed(server, case, chance):
    """Returns the rows as the server numbered them."""
    eager, lazy = [Follower(server), Follower(server, account="B")], [Follower(server), Follower(server, account="A")]
    batches, numbered = list(in_pieces(case.rows, chance, largest=5)), []
    restart_at = chance.randrange(len(batches))
    for n, batch in enumerate(batches):
        assert server.post(as_csv(batch))["accepted"] == len(batch)
        numbered += batch
        if chance.random() < 0.2:
            server.do("roll")
        if chance.random() < 0.2:
            server.ask(f"/v1/accounts/{chance.choice(ACCOUNTS)}/reload", "")
        if n == restart_at:
            server.kill() if chance.random() < 0.5 else server.stop()
            server.start()
        for follower in eager + (lazy if chance.random() < 0.15 else []):
            follower.catch_up()
        numbered += [FILLER | {"id": f"filler{seq}"} for seq in range(len(numbered), eager[0].version)]
    for follower in [*lazy, Follower(server)]:
        follower.catch_up()
    return numbered


def assert_lineage_leads_back(server, lot, rows):
    steps = server.rows("explain", id=lot["id"])
    opening = next(row for row in rows if row["id"] == lot["id"])
    assert opening["action"] in [step["event"] for step in steps]

    def fits(step, *names):
        return all(step[name] == lot[name] for name in ("account", "symbol", "currency", *names))

    assert any(step["event"] == "unmatched" and fits(step, "quantity", "price") for step in steps), (lot, steps)
    arrivals = [step["event_id"] for step in steps if step["event"].endswith("_to") and fits(step)]
    assert lot["moved_by"] in [*arrivals, lot["id"]], (lot, steps)
    if opening["action"] != "new":
        assert_delivery_leads_to_options(server, opening)


def assert_delivery_leads_to_options(server, event):
    steps = server.rows("explain", id=event["id"])
    for option in (step for step in steps if step["event"].endswith("_from") and step["symbol"] == event["symbol"]):
        assert event["id"] in server.column("event_id", "explain", id=option["id"])


@pytest.mark.parametrize("seed", seeds(5))
def test_a_consumer_ends_with_the_servers_table(serve, seed):
    case = history(seed)
    server = serve(*case.flags())
    case = replace(case, rows=feed(server, case, random.Random(seed)))

    model = Model(case.rows, case.method, case.premium)
    model.books.pop(("FILLER", "FILLER", ""), None)
    tables = {name: parsed(server.ask(f"/v1/{name}", format="csv").body.decode()) for name in TABLES}
    assert model.has_undecided_tie or not differences(tables, model)

    for lot in server.rows():
        if lot.get("moved_by"):
            assert_lineage_leads_back(server, lot, case.rows)
