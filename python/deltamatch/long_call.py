"""Python hears Ctrl-C only between its own steps, so the engine works on another thread while the caller's waits."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

from deltamatch import native

Answer = TypeVar("Answer")


def long_call(work: Callable[[native.Interruption], Answer], lock: AbstractContextManager[Any] | None = None) -> Answer:
    """After Ctrl-C, `work` ends at its next check, and keeps `lock` until then."""
    interruption = native.Interruption()

    def locked() -> Answer:
        with lock or nullcontext():
            return work(interruption)

    pool = ThreadPoolExecutor(1, "deltamatch")
    try:
        return pool.submit(locked).result()
    finally:
        interruption.request()
        pool.shutdown(wait=False)
