"""What a caller should hear about its rows, in words."""

import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from deltamatch.errors import DataWarning

MOST_NAMED = 10
# Notes that only say what the defaults are.
PLAIN_NOTES = (
    "read with the profile",
    "times and trade dates with no zone",
    "ours has no account",
    "ours has no currency",
)


def warn(messages: Iterable[str]) -> None:
    """Each points to the caller's own line, however deep in the package this is."""
    level, frame, package = 1, sys._getframe(), Path(__file__).parent
    while frame.f_back and (
        Path(frame.f_code.co_filename).is_relative_to(package) or frame.f_globals.get("__name__") == "functools"
    ):
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=level)


def guesses_among(notes: Iterable[str]) -> list[str]:
    return [note for note in notes if not note.startswith(PLAIN_NOTES)]


def describe_warning(warning: dict[str, Any]) -> str:
    trade = warning["id"] and f"{warning['id']!r} {warning['symbol']!r}"
    return ": ".join(filter(None, [warning.get("source"), warning["kind"], trade, warning["message"]]))


def describe_warnings(table: pa.Table) -> list[str]:
    """The first of each kind."""
    messages = []
    for kind in pc.unique(table["kind"]).to_pylist():
        alike = table.filter(pc.field("kind") == kind)
        more = f"; and {len(alike) - 1:,} more of this kind, in the warnings table" if len(alike) > 1 else ""
        messages.append(describe_warning(alike.slice(0, 1).to_pylist()[0]) + more)
    return messages


def describe_leftovers(pending: int, unmatched_closes: int) -> list[str]:
    counts = {
        "edits that fit no trade, in the pending table": pending,
        "closing legs that found nothing to close, so history may be missing": unmatched_closes,
    }
    return [f"{what}: {count:,}" for what, count in counts.items() if count]


def describe_rejects(first: list[dict[str, Any]], count: int, outcome: str) -> str:
    lines = [f"{count:,} {'row was' if count == 1 else 'rows were'} rejected{outcome}"]
    for reject in first:
        place = f"{reject['file']}:{reject['line']}" if "file" in reject else reject["text"]
        cell = " ".join(filter(None, [reject["column"], reject["value"] and repr(reject["value"])]))
        lines.append(": ".join(filter(None, [place, cell, reject["reason"]])))
    return "\n".join(lines + ([f"and {count - len(first):,} more"] if count > len(first) else []))
