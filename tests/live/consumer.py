"""A consumer written from docs/consumers.md, which shares no code with the server."""

import hashlib
import http.client
import json
import threading
import time
from urllib.parse import urlencode

HEADER = "seq,id,time,trade_date,account,symbol,currency,side,quantity,price,fee,multiplier,effect,lot,order"
COLUMNS = [*HEADER.split(","), "original_quantity"]


def filled(row):
    return {name: value for name, value in row.items() if value is not None}


def keyed(rows):
    return {row["seq"]: filled(row) for row in rows}


def row_hash(row):
    cells = [str(row.get(name) or "") for name in COLUMNS]
    for name in sorted(filled(row).keys() - COLUMNS):
        cells += [name, row[name]]
    text = b"".join(b"%d:%s" % (len(cell.encode()), cell.encode()) for cell in cells)
    return int.from_bytes(hashlib.sha256(text).digest(), "big")


def total(hashes):
    return f"{sum(hashes) % 2**256:064x}"


def apply(copy, changes):
    """Fails at a gap or a repeat."""
    for change in changes:
        row, held = filled(change["row"]), copy.pop(change["row"]["seq"], None)
        assert (held is None) == (change["op"] == "insert")
        if change["op"] == "delete":
            assert held == row
        else:
            copy[row["seq"]] = row


def poll(server, copy, after, **query):
    while True:
        reply = server.get("changes", after=after, **query)
        apply(copy, reply["changes"])
        after = reply["version"]
        if not reply["more"]:
            return after


def open_stream(server, last_id=None, **query):
    connection = server.connect()
    connection.request("GET", "/v1/stream?" + urlencode(query), headers={"Last-Event-ID": last_id} if last_id else {})
    reply = connection.getresponse()
    assert reply.status == 200, reply.read()
    return reply


def events(reply):
    """Each as (name, data, id)."""
    fields = {}
    for line in reply:
        if line == b"\n":
            yield fields["event"], json.loads(fields["data"]), fields.get("id")
            fields = {}
        else:
            name, _, value = line.decode(errors="replace").rstrip("\n").partition(": ")
            fields[name] = value


class Mirror:
    """Checks its copy against every heartbeat."""

    def __init__(self, server, **query):
        self.server, self.query = server, query
        self.copy, self.last_id, self.proved = {}, None, -1

    def take(self, name, data, event_id):
        if name == "snapshot":
            self.copy = {}
        elif name == "rows":
            self.copy |= keyed(data["rows"])
        elif name == "changes":
            apply(self.copy, data["changes"])
        elif name == "heartbeat":
            assert (data["hash"], data["count"]) == (total(map(row_hash, self.copy.values())), len(self.copy))
            self.proved = data["version"]
        self.last_id = event_id or self.last_id

    def follow_to(self, version, reply=None):
        with reply or open_stream(self.server, self.last_id, **self.query) as stream:
            for event in events(stream):
                self.take(*event)
                if self.proved >= version():
                    return

    def follow_through_outages(self, version):
        while self.proved < version():
            try:
                self.follow_to(version)
            except (OSError, http.client.HTTPException):
                time.sleep(0.01)


class Background(threading.Thread):
    """A thread whose failure is the test's."""

    def __init__(self, work, *arguments):
        super().__init__(daemon=True)
        self.work, self.failure = lambda: work(*arguments), None
        self.start()

    def run(self):
        try:
            self.work()
        except BaseException as failure:
            self.failure = failure

    def finish(self):
        self.join(120)
        assert not self.is_alive()
        if self.failure:
            raise self.failure


def repair(server, copy, version, **query):
    """Mends a copy through the tree. Returns the bytes that it took."""
    moved = 0

    def get(route, **more):
        nonlocal moved
        reply = server.ask("/v1/" + route, version=version, **query, **more)
        moved += len(reply.body)
        return reply.json

    sums, leaves = {}, {}
    for seq, row in copy.items():
        leaves.setdefault(f"{seq % 65536:04x}", {})[seq] = row_hash(row)
    for leaf, hashes in leaves.items():
        for depth in range(5):
            sums[leaf[:depth]] = sums.get(leaf[:depth], 0) + sum(hashes.values())
    wrong = [""]
    for _ in range(4):
        children = [child for node in get("tree", node=",".join(wrong))["nodes"] for child in node["children"]]
        wrong = [child["node"] for child in children if child["hash"] != total([sums.get(child["node"], 0)])]
        if not wrong:
            return moved
    wanted = []
    for node in get("tree", node=",".join(wrong))["nodes"]:
        ours = leaves.get(node["node"], {})
        theirs = {row["seq"]: int(row["hash"], 16) for row in node["rows"]}
        wanted += [seq for seq in theirs if ours.get(seq) != theirs[seq]]
        for seq in ours.keys() - theirs.keys():
            del copy[seq]
    if wanted:
        copy |= keyed(get("unmatched", seq=",".join(map(str, wanted)))["rows"])
    return moved
