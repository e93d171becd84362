"""Processes that work for this one, and never outlive it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager


def follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends with it even if it is killed outright."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def processes(count: int) -> Iterator[ProcessPoolExecutor]:
    """After an interruption or an error, work that has begun is not waited for."""
    others = set(multiprocessing.active_children())
    # Windows cannot wait for more than 61.
    with ProcessPoolExecutor(min(count, 61), initializer=follow_parent) as pool:
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise
