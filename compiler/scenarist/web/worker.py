"""The one thread that touches a served game. While a bot thinks, it breaks off to answer what is waiting."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Condition, Thread
from typing import Any, TypeVar

T = TypeVar("T")
# Bots that answer sooner are not shown thinking, and those that take longer are shown afresh this often.
_PATIENCE_SECONDS = 0.4
_LONGEST_GOODBYE = 2


@dataclass(frozen=True)
class _Job:
    run: Callable[[], Any]
    outcome: Future[Any]
    # It must not run in the middle of another.
    is_alone: bool


class Worker:
    def __init__(self, show_progress: Callable[[], None]) -> None:
        self._show_progress, self._jobs, self._change = show_progress, deque[_Job](), Condition()
        self._thread: Thread | None = None
        self._begun = self._shown = 0.0
        self._is_stopped = False

    def submit(self, run: Callable[[], T], is_alone: bool = False) -> Future[T]:
        job = _Job(run, Future(), is_alone)
        with self._change:
            self._jobs.append(job)
            if self._thread is None:
                self._thread = Thread(target=self._work, daemon=True)
                self._thread.start()
        return job.outcome

    def stop(self) -> None:
        """Bots give up thinking."""
        self._is_stopped = True

    def wait(self) -> None:
        with self._change:
            self._change.wait_for(lambda: self._thread is None, _LONGEST_GOODBYE)

    def meanwhile(self) -> bool:
        """For the running job to call whenever the game can be looked at. Gives whether it must give up."""
        now = time.monotonic()
        if now - self._begun >= _PATIENCE_SECONDS:
            if now - self._shown >= _PATIENCE_SECONDS:
                self._shown = now
                self._show_progress()
            with self._change:
                waiting = [job for job in self._jobs if not job.is_alone]
                self._jobs = deque(job for job in self._jobs if job.is_alone)
            for job in waiting:
                _run(job)
        return self._is_stopped

    def _work(self) -> None:
        while job := self._next():
            self._begun = time.monotonic()
            _run(job)

    def _next(self) -> _Job | None:
        with self._change:
            if self._jobs:
                return self._jobs.popleft()
            self._thread = None
            self._change.notify_all()
            return None


def _run(job: _Job) -> None:
    if job.outcome.set_running_or_notify_cancel():
        try:
            job.outcome.set_result(job.run())
        except BaseException as problem:
            job.outcome.set_exception(problem)
