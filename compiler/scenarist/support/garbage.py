"""Spares work that keeps nearly all that it makes the search for garbage, a quarter to half of its time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# How many more times what a compilation leaves behind may stay for good.
_may_leave = 0


def leave_first_compilations() -> None:
    """For a command. Most compile once or twice, and then need the time more than the memory."""
    global _may_leave
    _may_leave = 2


def after_compiling() -> None:
    global _may_leave
    if _may_leave:
        _may_leave -= 1
        gc.freeze()


def collect_seldom() -> None:
    """For a command that makes whole trees and keeps them. One target makes fewer objects than this."""
    gc.set_threshold(1_000_000)


@contextmanager
def without_collecting() -> Iterator[None]:
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
