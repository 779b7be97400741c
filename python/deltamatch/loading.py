"""Booking sources in an engine or a store, and accounting for their rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Lock

from deltamatch import doubts, native
from deltamatch.errors import InputError, RejectedRows
from deltamatch.long_call import long_call
from deltamatch.options import OnReject
from deltamatch.sources import Sources, opened
from deltamatch.table import Table, joined


@dataclass(frozen=True)
class Loaded:
    """What became of the rows: `read` = `accepted` + `duplicates` + all `skipped` + `len(rejects)`."""

    version: int
    read: int
    accepted: int
    duplicates: int
    skipped: dict[str, int]
    rejects: Table
    # Those of this load's sources, and those of all the rows that are booked.
    warnings: Table
    # What was assumed in reading.
    notes: list[str]
    # What the caller is told as Python warnings.
    doubts: list[str]


def load(
    books: Callable[[], native.Engine | native.Store],
    lock: Lock,
    sources: Sources,
    config: native.Config,
    name: str = "frame",
    undated: str | None = None,
) -> Loaded:
    """`books` is called under `lock`. Unless `undated` is None, a source needs no dates."""

    def load_one(source: native.Source, interruption: native.Interruption) -> native.Summary:
        return books().load(source, config, undated, interruption)

    summaries = [long_call(partial(load_one, source), lock) for source in opened(sources, name)]
    if not summaries:
        raise InputError("the list of sources is empty")
    left = long_call(lambda _: books().overview(), lock)
    warned = [*(summary.warnings() for summary in summaries), left.warnings()]
    warnings = joined("warnings", [Table.of_text("warnings", text) for text in warned])
    notes = list(dict.fromkeys(note for summary in summaries for note in summary.notes))
    return Loaded(
        version=left.version,
        read=sum(summary.read for summary in summaries),
        accepted=sum(summary.accepted for summary in summaries),
        duplicates=sum(summary.duplicates for summary in summaries),
        skipped=dict(sum((Counter(summary.skipped) for summary in summaries), Counter())),
        rejects=joined("rejects", [Table.of_text("rejects", summary.rejects()) for summary in summaries]),
        warnings=warnings,
        notes=notes,
        doubts=doubts.guesses_among(notes)
        + doubts.describe_warnings(warnings.to_arrow())
        + doubts.describe_leftovers(left.pending, left.unmatched_closes),
    )


def require_choice(rejects: OnReject) -> None:
    if rejects not in ("raise", "collect"):
        raise InputError(f'rejects must be "raise" or "collect", and not {rejects!r}')


def raise_for(rejects: Table, are_others_booked: bool = False) -> None:
    if not rejects:
        return
    outcome = ", and the others are booked" if are_others_booked else '; give rejects="collect" to go on without them'
    first = rejects.to_arrow().slice(0, doubts.MOST_NAMED).to_pylist()
    raise RejectedRows(doubts.describe_rejects(first, len(rejects), outcome), rejects)
