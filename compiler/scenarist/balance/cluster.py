"""Plays batches on a Dask cluster. Workers get the compiled game, so they need no source files."""

from __future__ import annotations

import logging
import pickle
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from itertools import count
from typing import Any

from scenarist.balance.batches import Job, WorkersLost
from scenarist.support.diagnostics import UsageError
from scenarist.support.nesting import with_room

CONNECT_SECONDS = 5
# How long to wait with no worker at all, at the start or after the last has gone.
PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.01
_on_this_thread = threading.local()


def _play(release: str, key: str, job: bytes, task: bytes) -> Any:
    """Runs on a worker."""
    if getattr(_on_this_thread, "key", None) != key:
        if version("scenarist") != release:
            raise RuntimeError(f"a worker has scenarist {version('scenarist')}, and this is {release}")
        _on_this_thread.player, _on_this_thread.key = pickle.loads(job).player(), key
    player = _on_this_thread.player
    return with_room(lambda: player.play(*pickle.loads(task)))


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError(
            "--scheduler needs Dask. Install it with: pip install 'scenarist[cluster]'"
        ) from None
    if not address.strip():
        raise UsageError("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
    # What goes wrong is told in our own words.
    for name in ("distributed", "distributed.client", "tornado", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    connect: Any = Client
    try:
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False)
    except (OSError, ValueError, AssertionError):
        raise UsageError(
            f"No Dask scheduler answers at '{address}'. Start one with 'dask scheduler', "
            "and give the address that it prints, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        yield Cluster(client, address)
    finally:
        with suppress(OSError):
            client.close(timeout=0.5)


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, address

    def __call__(self, job: Job) -> _Workers:
        return _Workers(self, job)


class _Workers:
    batch_seconds = 0.25

    def __init__(self, cluster: Cluster, job: Job) -> None:
        self._client, self._address = cluster.client, cluster.address
        self._threads, self._counted_at, self._manned_at = 0, 0.0, time.monotonic()
        self._release, self._key, self._turns = version("scenarist"), uuid.uuid4().hex, count()
        # Unlike scattered data, the result of a task is made again if the worker that holds it dies.
        with self._watching():
            self._job = self._client.submit(bytes, pickle.dumps(job), key=f"job-{self._key}")

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except WorkersLost:
            raise
        except Exception as problem:
            if self._client.status != "running" or isinstance(problem, OSError | CancelledError):
                raise WorkersLost(f"The scheduler at {self._address} has stopped answering.") from None
            reason = str(problem).strip().partition("\n")[0] or type(problem).__name__
            hint = "The scheduler and each worker need this version of scenarist."
            raise WorkersLost(f"The cluster could not play the games ({reason}). {hint}") from None

    def _count_threads(self) -> None:
        now = time.monotonic()
        if now - self._counted_at > 1:
            asking = self._client.sync(self._client.scheduler.ncores, callback_timeout=PATIENCE_SECONDS)
            self._threads, self._counted_at = sum(asking.values()), now
        if self._threads:
            self._manned_at = now
        elif now - self._manned_at > PATIENCE_SECONDS:
            raise WorkersLost(f"The cluster has no workers. Start some with: dask worker {self._address}")

    @property
    def size(self) -> int:
        with self._watching():
            self._count_threads()
        # Even one worker needs its next batch queued, to hide the round trip.
        return max(2, self._threads)

    def submit(self, *task: Any) -> Callable[[], Any]:
        # Dask would take the lists and tuples in a task for work of its own.
        arguments, turn = (self._release, self._key, self._job, pickle.dumps(task)), next(self._turns)
        with self._watching():
            return partial(self._result, self._client.submit(_play, *arguments, pure=False, priority=-turn))

    def _result(self, ticket: Any) -> Any:
        with self._watching():
            # Polling `result` would not do: a timeout in the middle of a fetch spoils the next one.
            while not ticket.done():
                time.sleep(_POLL_SECONDS)
                self._count_threads()
            try:
                return ticket.result(timeout=PATIENCE_SECONDS + 1)
            except TimeoutError:
                # The last worker may have died with the batch.
                self._count_threads()
                raise

    def close(self) -> None:
        """Dask drops the batches that nobody holds a ticket for."""
        self._job.release()
