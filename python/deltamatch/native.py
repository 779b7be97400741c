"""The compiled engine, which is loaded at its first use, since the client is also installed without it."""

from importlib import import_module
from typing import Any

from deltamatch.errors import NoEngine

HOW_TO_GET_IT = (
    "this install of deltamatch is the client alone. For the engine, install the package from the root of the "
    "repository, as `pip install .` or `pip install git+URL` without `#subdirectory=python`: see docs/python.md"
)


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    try:
        return getattr(import_module("_deltamatch"), name)
    except ModuleNotFoundError:
        raise NoEngine(HOW_TO_GET_IT) from None
