"""One way to run independent tasks: here, in local processes, or on a Dask cluster."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeVar

from barcodegui.core.errors import BarcodeError
from barcodegui.core.job import Job

T = TypeVar("T")
R = TypeVar("R")
POLL_SECONDS = 0.1
ATTEMPTS = 3


class Executor(Protocol):
    def map_unordered(self, function: Callable[[T, Job], R], items: Sequence[T], job: Job) -> Iterator[tuple[int, R]]:
        """Yield `(position, function(item, job))` as each finishes, with progress and cancellation.

        The function and items must be picklable. Each task's job has this job's seed.
        """
        ...


class InProcess:
    """One task after another, each on all threads. For a few large tasks that run in kernels."""

    def map_unordered(self, function: Callable[[T, Job], R], items: Sequence[T], job: Job) -> Iterator[tuple[int, R]]:
        for position, item in enumerate(items):
            yield position, function(item, job.part(position / len(items), (position + 1) / len(items)))


class Processes:
    """A process on each core. For many small tasks, which would queue for the GIL."""

    def map_unordered(self, function: Callable[[T, Job], R], items: Sequence[T], job: Job) -> Iterator[tuple[int, R]]:
        if min(job.threads, len(items)) <= 1 or getattr(sys, "frozen", False):  # loky cannot start a frozen program
            yield from InProcess().map_unordered(function, items, job)
            return
        from joblib.externals.loky import ProcessPoolExecutor

        waiting = set(range(len(items)))
        for _ in range(ATTEMPTS):
            pool = ProcessPoolExecutor(min(job.threads, len(waiting)), env={"OPENBLAS_NUM_THREADS": "1"})
            try:
                running = {pool.submit(_run, function, job.seed, items[at]): at for at in sorted(waiting)}
                while running:
                    for future in futures.wait(running, POLL_SECONDS, futures.FIRST_COMPLETED).done:
                        yield running[future], future.result()
                        waiting.remove(running.pop(future))
                    job.report(1 - len(waiting) / len(items))
                return
            except futures.BrokenExecutor:
                continue
            finally:
                pool.shutdown(wait=False, kill_workers=bool(waiting))
        raise BarcodeError("The worker processes keep stopping, probably for lack of memory. Use fewer threads.")


@dataclass(frozen=True)
class Cluster:
    """An existing Dask cluster, whose scheduler reruns the tasks of a lost worker."""

    address: str

    def map_unordered(self, function: Callable[[T, Job], R], items: Sequence[T], job: Job) -> Iterator[tuple[int, R]]:
        try:
            import distributed
        except ImportError:
            raise BarcodeError("A cluster needs Dask. Install BarcodeGUI with its 'cluster' extra.") from None
        try:
            client = distributed.Client(self.address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BarcodeError(f"No Dask scheduler answers at {self.address}: {error}") from None
        with client:
            running = {
                client.submit(partial(_run, function, job.seed, item), pure=False): position
                for position, item in enumerate(items)
            }
            finished = distributed.as_completed(running, loop=client.loop)
            while running:
                if finished.has_ready():
                    future = next(finished)
                    yield running.pop(future), future.result()
                else:
                    time.sleep(POLL_SECONDS)
                job.report(1 - len(running) / len(items))


def _run(function: Callable[[T, Job], R], seed: int, item: T) -> R:
    return function(item, Job(seed, threads=1))
