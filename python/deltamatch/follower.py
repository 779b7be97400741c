"""The thread that brings one server's stream into a mirror."""

import logging
import threading
from contextlib import closing

from deltamatch.connection import Connection, Json
from deltamatch.errors import Forgotten, OtherStore, Unavailable
from deltamatch.hash_tree import differences, in_requests
from deltamatch.mirror_state import MirrorState
from deltamatch.store_copy import Cells, StoreCopy

log = logging.getLogger("deltamatch")

RETRY_SECONDS = 0.1
# The server beats every second.
SILENCE_SECONDS = 5.0


def is_cut_off(beat: Json) -> bool:
    """A worker that has lost the cluster's stream, which its standby may still have."""
    return any(source["name"] == "nats" and source["state"] == "down" for source in beat["sources"])


class Follower(threading.Thread):
    """Of the followers whose servers have the same partition, one at a time reads, and the others stand by."""

    def __init__(self, connection: Connection, state: MirrorState) -> None:
        super().__init__(name=f"deltamatch {connection.url}", daemon=True)
        self._connection, self._state = connection, state
        self._silence = SILENCE_SECONDS

    def run(self) -> None:
        try:
            while not self._state.closed.is_set():
                try:
                    self._take_a_turn()
                except (Unavailable, Forgotten, OtherStore) as error:
                    self._state.note_trouble(self._connection.url, str(error))
                self._state.closed.wait(RETRY_SECONDS)
        except Exception as failure:
            self._state.fail(failure)
        finally:
            self._connection.close()

    def _take_a_turn(self) -> None:
        status = self._connection.ask("status", timeout=self._silence * 6)
        if is_cut_off(status):
            self._state.closed.wait(5 * RETRY_SECONDS)
        with self._state.turn(self._connection.url, status) as copy:
            if copy is None:
                return
            status = self._connection.ask("status", timeout=self._silence * 6)
            is_same = copy.store == status["store"]
            if is_same and copy.version > status["version"] and "partition" in status:
                raise Unavailable(f"{self._connection.url} has not yet reached version {copy.version}")
            resumes = is_same and status["oldest_version"] <= copy.version <= status["version"]
            if copy.store and not resumes:
                log.warning("%s cannot go on from version %d: starting again", self._connection.url, copy.version)
            self._listen(copy, f"{copy.store}:{copy.version}" if resumes else None)

    def _listen(self, copy: StoreCopy, after: str | None) -> None:
        query = {"table": copy.table, "account": self._state.account, "after": after}
        # A snapshot or a long way back may take the server longer, so each try that gets no heartbeat waits more.
        silence, self._silence = self._silence, min(2 * self._silence, 600)
        store, snapshot = copy.store, []
        with closing(self._connection.events(query, silence)) as events:
            for name, data in events:
                if name == "snapshot":
                    store = data["store"]
                elif name == "rows":
                    snapshot += data["rows"]
                elif name == "ready":
                    self._state.apply(copy, store, data["version"], copy.replacement(snapshot))
                    snapshot = []
                elif name == "changes":
                    rows = ((one["row"], one["op"] == "delete") for one in data["changes"])
                    updates = [(row["seq"], None if is_gone else row) for row, is_gone in rows]
                    self._state.apply(copy, store, data["version"], updates)
                elif name == "heartbeat":
                    self._silence = SILENCE_SECONDS
                    self._prove(copy, data)
                    if is_cut_off(data):
                        return
                elif name == "end":
                    raise Unavailable(f"{self._connection.url}: {data['reason']}")
                if self._state.closed.is_set():
                    return

    def _prove(self, copy: StoreCopy, beat: Json) -> None:
        if copy.root != int(beat["hash"], 16):
            self._repair(copy, beat["version"])
        if copy.root != int(beat["hash"], 16):
            raise Unavailable(f"{self._connection.url}: the copy still differs after a repair")
        self._state.note_proof(copy, beat)

    def _repair(self, copy: StoreCopy, version: int) -> None:
        ask = self._connection.ask
        query = {"store": copy.store, "version": version, "account": self._state.account}
        found = differences(
            copy.hashes.items(), lambda nodes: ask("tree", {**query, "table": copy.table, "node": nodes})
        )
        updates: list[tuple[int, Cells | None]] = [(seq, None) for seq in found.extra]
        for seqs in in_requests(found.changed + found.missing):
            updates += [(row["seq"], row) for row in ask(copy.table, {**query, "seq": seqs})["rows"]]
        log.warning("mended %d rows that differed from %s at version %d", len(found), self._connection.url, version)
        self._state.repaired += len(found)
        self._state.apply(copy, copy.store, version, updates)
