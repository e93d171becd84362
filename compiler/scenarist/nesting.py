"""Room for the recursion that deep games need, in the compiler and in the Python engine."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_FRAMES = 50_000


@contextmanager
def deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
