"""Work that runs its kernels on another thread, while the thread that asked for it runs Python."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Self, TypeVar

from barcodegui.core.job import POLL_SECONDS, Job

R = TypeVar("R")


class Background:
    """Runs its tasks one after another. Those that have not finished when its block ends are stopped."""

    def __init__(self, job: Job) -> None:
        self._seed, self._threads = job.seed, job.threads
        self._pool = ThreadPoolExecutor(1)
        self._jobs: list[Job] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for job in self._jobs:
            job.cancel()
        self._pool.shutdown(cancel_futures=True)

    def start(self, task: Callable[[Job], R]) -> Callable[[Job], R]:
        """Return a function that waits for the result, as a step of some job. With one thread, it runs the task."""
        if self._threads == 1:
            return task
        reached = deque([0.0], maxlen=1)
        self._jobs.append(Job(self._seed, self._threads, lambda fraction, _: reached.append(fraction)))
        running = self._pool.submit(task, self._jobs[-1])

        def finish(step: Job) -> R:
            while wait([running], POLL_SECONDS).not_done:
                step.report(reached[0])
            return running.result()

        return finish
