"""How numeric loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    return _compiled(function)


def fast_kernel(function: F) -> F:
    """A kernel whose floating-point sums may be reordered, so that they vectorise."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def inline(function: F) -> F:
    """A small kernel that is pasted into the kernels that call it."""
    return _compiled(function, inline="always")


def _compiled(function: F, **options: object) -> F:
    """Numba recompiles when a kernel's own file changes. It has to when that of an imported kernel does, too."""
    compiled = njit(nogil=True, cache=True, error_model="numpy", **options)(function)
    imported = {
        value.__module__: value._cache._cache_file._source_stamp
        for value in function.__globals__.values()
        if isinstance(value, type(compiled)) and value.__module__ != function.__module__
    }
    if imported:
        index = compiled._cache._cache_file
        index._source_stamp = (index._source_stamp, imported)
    return cast(F, compiled)


def _popcount(_context: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


popcount: Callable[[Any], int] = intrinsic(_popcount)
