"""Trade matching: the engine in this process, and a client of the deltamatch server."""

from deltamatch.client import Client, Receipt
from deltamatch.engine import Engine, Result, match
from deltamatch.errors import (
    DataWarning,
    Error,
    Forgotten,
    InputError,
    NoEngine,
    OtherStore,
    Refused,
    Rejected,
    RejectedRows,
    StoreError,
    Unavailable,
)
from deltamatch.loading import Loaded
from deltamatch.mirror import Mirror
from deltamatch.reconciliation import Reconciliation, reconcile
from deltamatch.row import Change, Row
from deltamatch.store import Snapshot, Store
from deltamatch.table import Report, Table

__all__ = [
    "Change",
    "Client",
    "DataWarning",
    "Engine",
    "Error",
    "Forgotten",
    "InputError",
    "Loaded",
    "Mirror",
    "NoEngine",
    "OtherStore",
    "Receipt",
    "Reconciliation",
    "Refused",
    "Rejected",
    "RejectedRows",
    "Report",
    "Result",
    "Row",
    "Snapshot",
    "Store",
    "StoreError",
    "Table",
    "Unavailable",
    "match",
    "reconcile",
]
