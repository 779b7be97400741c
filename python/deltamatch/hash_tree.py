"""A copy's side of the hash tree."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, TypeVar

from deltamatch.columns import FIXED
from deltamatch.connection import Json

MODULUS = 2**256
DEPTH = 4
# So many fit in a request's URL.
NAMES_A_REQUEST = 600

Item = TypeVar("Item")


def row_hash(table: str, row: Mapping[str, Any]) -> int:
    """Of a row whose cells are as the server's JSON has them."""
    fixed = FIXED[table]
    cells = ["" if (cell := row.get(name)) is None else str(cell) for name in fixed]
    for name in sorted(row.keys() - fixed.keys()):
        if row[name] is not None:
            cells += [name, row[name]]
    text = b"".join([b"%d:%s" % (len(cell), cell) for cell in map(str.encode, cells)])
    return int.from_bytes(sha256(text).digest())


def leaf_of(seq: int) -> str:
    return f"{seq % 16**DEPTH:0{DEPTH}x}"


def in_requests(names: Sequence[Item]) -> Iterator[str]:
    for start in range(0, len(names), NAMES_A_REQUEST):
        yield ",".join(map(str, names[start : start + NAMES_A_REQUEST]))


@dataclass
class Differences:
    """Each a list of `seq`."""

    changed: list[int] = field(default_factory=list)
    missing: list[int] = field(default_factory=list)
    extra: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.changed) + len(self.missing) + len(self.extra)


def differences(hashes: Iterable[tuple[int, int]], ask_tree: Callable[[str], Json]) -> Differences:
    """How a copy, given as each row's `seq` and hash, differs. `ask_tree` fetches the nodes that it is given."""
    leaves: dict[str, dict[int, int]] = {}
    for seq, value in hashes:
        leaves.setdefault(leaf_of(seq), {})[seq] = value
    sums: dict[str, int] = {}
    for leaf, rows in leaves.items():
        total = sum(rows.values())
        for depth in range(1, DEPTH + 1):
            sums[leaf[:depth]] = (sums.get(leaf[:depth], 0) + total) % MODULUS

    def nodes(names: list[str]) -> Iterator[Json]:
        for some in in_requests(names):
            yield from ask_tree(some)["nodes"]

    wrong = [""]
    for _ in range(DEPTH):
        children = (child for node in nodes(wrong) for child in node["children"])
        wrong = [child["node"] for child in children if int(child["hash"], 16) != sums.get(child["node"], 0)]
    found = Differences()
    for node in nodes(wrong):
        ours = leaves.get(node["node"], {})
        theirs = {row["seq"]: int(row["hash"], 16) for row in node["rows"]}
        found.changed += [seq for seq, value in theirs.items() if ours.get(seq, value) != value]
        found.missing += theirs.keys() - ours.keys()
        found.extra += ours.keys() - theirs.keys()
    return found
