"""Room for the recursion that deep games need, in the compiler and in the Python engine."""

import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_FRAMES = 50_000


def with_room(work: Callable[[], T]) -> T:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        return work()
    finally:
        sys.setrecursionlimit(before)


# CPython keeps frames in 16 KB chunks, and maps and unmaps one whenever calls cross its edge, which
# doubled the Python engine's time. One oversized frame gets a 1 MB chunk, half of it left for the rest.
with_room.__code__ = with_room.__code__.replace(co_stacksize=2**16)
