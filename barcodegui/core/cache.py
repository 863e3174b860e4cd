"""Aligned libraries and calibrations, kept on disk under a hash of their inputs. It is safe to delete at any time."""

import hashlib
import itertools
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from barcodegui.core.atomic import replacing
from barcodegui.core.errors import BarcodeError
from barcodegui.core.folders import user_folder
from barcodegui.core.version import VERSION

MAX_BYTES = 3_000_000_000
MAPPED_FROM = 50_000_000  # bytes; such an array has a file of its own, and is mapped instead of read
_APART = "kept apart"
_stores = itertools.count()
_writer: ContextVar[ThreadPoolExecutor | None] = ContextVar("writer", default=None)
Arrays = Mapping[str, NDArray[Any]]


def key(*parts: object) -> str:
    """A name for these values, by their `repr`, under this build of the program."""
    return hashlib.sha256(repr((_build(), parts)).encode()).hexdigest()[:40]


def load(name: str) -> Arrays | None:
    """Return the stored arrays, or None if they are absent or damaged."""
    with suppress(Exception):  # A damaged zip or array header raises errors of many kinds.
        path = user_folder("cache") / f"{name}.npz"
        with path.open("rb") as file, np.load(file) as stored:
            arrays = dict(stored)
        _mark_used(path)
        for member in arrays.pop(_APART).tolist():
            arrays[member] = np.asarray(np.load(path.with_suffix(f".{member}.npy"), mmap_mode="c"))
            _mark_used(path.with_suffix(f".{member}.npy"))
        return arrays
    return None


def holds(name: str) -> bool:
    with suppress(OSError, BarcodeError):
        return (user_folder("cache") / f"{name}.npz").is_file()
    return False


@contextmanager
def writing_behind() -> Iterator[None]:
    """Let this thread go on with its work while another writes what it stores. All is written when the block ends."""
    with ThreadPoolExecutor(1) as writer:
        outer = _writer.set(writer)
        try:
            yield
        finally:
            _writer.reset(outer)


def store(name: str, arrays: Arrays) -> None:
    """Keep the arrays if the disk allows, and drop the least recently used past the size limit."""
    if writer := _writer.get():
        writer.submit(_write, name, arrays)
    else:
        _write(name, arrays)


def _write(name: str, arrays: Arrays) -> None:
    apart = [member for member, array in arrays.items() if array.nbytes >= MAPPED_FROM]
    small = {member: array for member, array in arrays.items() if member not in apart}
    with suppress(OSError, BarcodeError):
        path = user_folder("cache") / f"{name}.npz"
        for member in apart:
            with replacing(path.with_suffix(f".{member}.npy")) as scratch:  # durable, as it has no check sum
                np.save(scratch, arrays[member], allow_pickle=False)
        with replacing(path, durable=False) as scratch:
            np.savez(scratch, allow_pickle=False, **small, **{_APART: np.array(apart, str)})
        # Listing the folder costs more than writing a small entry.
        if apart or next(_stores) % 200 == 0 or path.stat().st_size > 1_000_000:
            _prune(path.parent)


def _mark_used(path: Path) -> None:
    with suppress(OSError):  # A cache that is read-only still serves.
        os.utime(path)


def _prune(folder: Path) -> None:
    """A file that another process has just removed, or that Windows keeps because it is mapped, is passed over."""
    entries = []
    for path in folder.glob("[!.]*.np?"):
        with suppress(OSError):
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > MAX_BYTES:
            with suppress(OSError):
                path.unlink()


@cache
def _build() -> tuple[str, int]:
    """Installs from a repository change between version numbers, so the sources' age counts too."""
    return VERSION, _latest_change(str(Path(__file__).parents[1]))


def _latest_change(folder: str) -> int:
    latest = 0
    with suppress(OSError), os.scandir(folder) as entries:  # A frozen program has no such folder.
        for entry in entries:
            if entry.name.endswith(".py"):
                latest = max(latest, entry.stat().st_mtime_ns)
            elif entry.name != "__pycache__" and entry.is_dir():
                latest = max(latest, _latest_change(entry.path))
    return latest
