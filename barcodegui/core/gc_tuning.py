"""The one place that changes the garbage collector and the interval at which threads switch.

Only the command line's entry point and the window call it, so a script's interpreter is left as it was.
"""

import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

BUSY_SWITCH, USUAL_SWITCH = 0.0003, 0.005  # seconds that Qt may wait for the GIL, at every call into Python
YOUNG_OBJECTS = 2000
YOUNG_OBJECTS_IN_COMMAND = 1_000_000
NEVER = 2**30
REST_SECONDS = 60  # without any work, not even a step to the next sample

_last_work = 0.0


@contextmanager
def whole_process() -> Iterator[None]:
    """Collect seldom, and not at all on exit. Searching modules and results for cycles would be a fifth of a run.

    Threads switch soon, so that one which runs kernels does not wait long for one which runs Python.
    """
    sys.setswitchinterval(BUSY_SWITCH)
    gc.set_threshold(YOUNG_OBJECTS_IN_COMMAND)
    yield
    gc.freeze()


def make_way_for_threads() -> None:
    """Stop automatic collection, which runs on whichever thread allocates and would destroy dead widgets there."""
    global _last_work
    _last_work = time.monotonic()
    gc.disable()
    gc.set_threshold(YOUNG_OBJECTS, 5, NEVER)  # a full collection takes tenths of a second, so it waits for a rest
    sys.setswitchinterval(BUSY_SWITCH)


def tend(threads_running: bool) -> None:
    """Call this often, on the GUI thread, while there are threads."""
    young, middle, _ = gc.get_count()
    if not threads_running:
        gc.enable()
        sys.setswitchinterval(USUAL_SWITCH)
    elif young > YOUNG_OBJECTS:
        gc.collect(1 if middle > 5 else 0)


def collect_at_rest() -> None:
    if gc.isenabled() and time.monotonic() - _last_work >= REST_SECONDS:
        gc.collect()
