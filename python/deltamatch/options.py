"""The keyword arguments that stand for the command's flags."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any, Literal, TypeAlias, TypedDict

from deltamatch import native

Path: TypeAlias = str | os.PathLike[str]
Method: TypeAlias = Literal["fifo", "lifo", "hifo", "lofo", "average"]
OnReject: TypeAlias = Literal["raise", "collect"]


class Reading(TypedDict, total=False):
    """How rows are read."""

    profile: Path
    timezone: str
    date_order: Literal["dmy", "mdy"]
    decimal: Literal["point", "comma"]
    encoding: str
    account: str
    currency: str
    instruments: Path
    premium: Literal["carry", "realize"]
    sheet: str
    table: str
    columns: Mapping[str, str]


class Options(Reading, total=False):
    """How they are read and matched."""

    method: Method
    methods: Mapping[str, Method]
    multipliers: Mapping[str, Decimal | int | float | str]
    config: Path
    threads: int


def require_known(given: Mapping[str, Any], known: type) -> None:
    for name in given.keys() - known.__annotations__.keys():
        raise TypeError(f"there is no option {name!r} here: the options are {', '.join(known.__annotations__)}")


def config_of(options: Mapping[str, Any]) -> native.Config:
    require_known(options, Options)
    given = {name: value for name, value in options.items() if value is not None}
    reading = native.ReadOptions()
    reading.columns = [f"{field}={name}" for field, name in given.pop("columns", {}).items()]
    for name in given.keys() & Reading.__annotations__.keys():
        setattr(reading, name, text_of(given[name]))
    return native.Config(
        text_of(given.get("config")),
        text_of(given.get("method")),
        dict(given.get("methods", {})),
        {pattern: str(multiplier) for pattern, multiplier in given.get("multipliers", {}).items()},
        reading,
        given.get("threads", 0),
    )


def text_of(value: Path | date | None) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None else os.fspath(value) if isinstance(value, os.PathLike) else str(value)
