"""What can go wrong."""

from typing import Any


class Error(Exception):
    """The base of this package's own errors."""


class Unavailable(Error):
    """No whole answer came. The same request can be made again: trades sent twice count once."""


class Refused(Error):
    """The server answered, and said no."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class OtherStore(Refused):
    """The server has another store than the one that a version or a copy is of."""


class Forgotten(Refused):
    """The version is past the server's retention."""

    def __init__(self, message: str, oldest_version: int) -> None:
        super().__init__(message, 410)
        self.oldest_version = oldest_version


class Rejected(Refused):
    """Nothing was booked. Each of `rejects` has `line`, which counts the rows sent from 1, and `reason`."""

    def __init__(self, message: str, rejects: list[dict[str, Any]]) -> None:
        super().__init__("\n".join([message, *(f"line {one['line']}: {one['reason']}" for one in rejects[:10])]), 422)
        self.rejects = rejects


class NoEngine(Error, ImportError):
    """The client was installed alone."""


class InputError(Error, ValueError):
    """A frame, a file or an option that cannot be used at all."""


class RejectedRows(InputError):
    """Some rows could not be booked. `rejects` is the table of them all."""

    def __init__(self, message: str, rejects: Any = None) -> None:
        super().__init__(message)
        self.rejects = rejects


class StoreError(Error):
    """A store that cannot be opened, read or written, or a question that it cannot answer."""


class DataWarning(UserWarning):
    """Something that was assumed about the rows, or that is missing from them."""
