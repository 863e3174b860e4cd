"""How numeric loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    return cast(F, njit(nogil=True, cache=True, error_model="numpy")(function))


def fast_kernel(function: F) -> F:
    """A kernel whose floating-point sums may be reordered, so that they vectorise."""
    flags = {"reassoc", "contract", "nsz", "arcp"}
    return cast(F, njit(nogil=True, cache=True, error_model="numpy", fastmath=flags)(function))


def inline(function: F) -> F:
    """A small kernel that is pasted into the kernels that call it."""
    return cast(F, njit(nogil=True, cache=True, error_model="numpy", inline="always")(function))


def _popcount(_context: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


popcount: Callable[[Any], int] = intrinsic(_popcount)
