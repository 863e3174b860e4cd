"""One way to run independent tasks: here, in local processes, or on a Dask cluster."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Protocol, TypeVar

from barcodegui.core.errors import BarcodeError
from barcodegui.core.job import POLL_SECONDS, Job
from barcodegui.core.version import VERSION

T = TypeVar("T")
R = TypeVar("R")
ATTEMPTS = 3  # pools in a row that break without finishing a task
IDLE_SECONDS = 30  # then a worker leaves, so that none outlives a program that was killed
CONNECT_SECONDS = 10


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
        if min(job.threads, len(items)) <= 1:
            yield from InProcess().map_unordered(function, items, job)
            return
        import multiprocessing

        from joblib.externals.loky import ProcessPoolExecutor

        # loky's own launcher spares scripts a main guard, but cannot start a frozen program.
        context = multiprocessing.get_context("spawn") if getattr(sys, "frozen", False) else None
        waiting, fruitless = dict(enumerate(items)), 0
        while fruitless < ATTEMPTS:
            pool = ProcessPoolExecutor(
                min(job.threads, len(waiting)),
                context=context,
                timeout=IDLE_SECONDS,
                initializer=signal.signal,  # Ctrl+C is for this process, which then ends the workers
                initargs=(signal.SIGINT, signal.SIG_IGN),
                env={"OPENBLAS_NUM_THREADS": "1"},
            )
            try:
                running = {pool.submit(_run, VERSION, job.seed, function, item): at for at, item in waiting.items()}
                for position, result in _as_finished(running, len(items), job):
                    del waiting[position]
                    fruitless = 0
                    yield position, result
                return
            except BrokenExecutor:
                fruitless += 1
            finally:
                # loky's `kill_workers` crashes its own thread if tasks are still queued.
                for worker in list(pool._processes.values()) if waiting else ():
                    worker.terminate()
                pool.shutdown(wait=False)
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
            client = distributed.Client(self.address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BarcodeError(f"No Dask scheduler answers at {self.address}: {error}") from None
        with client:
            job.report(0, "" if client.nthreads() else "Waiting for the cluster to gain a worker")
            sent = client.submit(lambda: function, pure=False)  # once, since it may hold a whole library
            running = client.map(partial(_run, VERSION, job.seed), [sent] * len(items), items, pure=False)
            try:
                yield from _as_finished({future: at for at, future in enumerate(running)}, len(items), job)
            except (CancelledError, ImportError, OSError, RuntimeError, distributed.KilledWorker) as error:
                raise BarcodeError(f"The cluster at {self.address} could not finish the work: {error}") from None


def _as_finished(running: dict[Any, int], total: int, job: Job) -> Iterator[tuple[int, Any]]:
    """The positions and results of these futures, which are all that is left of `total`."""
    finished: SimpleQueue[Any] = SimpleQueue()
    for future in running:
        future.add_done_callback(finished.put)
    while running:
        job.report(1 - len(running) / total)
        try:
            future = finished.get(timeout=POLL_SECONDS)
        except Empty:
            continue
        yield running.pop(future), future.result()
    job.report(1)


def _run(version: str, seed: int, function: Callable[[T, Job], R], item: T) -> R:
    if version != VERSION:
        raise BarcodeError(f"A worker has BarcodeGUI {VERSION}, whose results may differ. Install {version} there.")
    return function(item, Job(seed, threads=1))
