"""A client of the deltamatch server."""

from deltamatch.client import Client, Receipt
from deltamatch.errors import Error, Forgotten, OtherStore, Refused, Rejected, Unavailable
from deltamatch.mirror import Mirror
from deltamatch.row import Change, Row

__all__ = [
    "Change",
    "Client",
    "Error",
    "Forgotten",
    "Mirror",
    "OtherStore",
    "Receipt",
    "Refused",
    "Rejected",
    "Row",
    "Unavailable",
]
