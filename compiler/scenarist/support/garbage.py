"""Spares work that keeps nearly all that it makes the search for garbage, a quarter to half of its time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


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
