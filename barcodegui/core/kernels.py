"""How numeric loops are compiled. With `NUMBA_DISABLE_JIT=1` they run as plain Python, for debugging."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import config, njit, types
from numba.core import event
from numba.extending import intrinsic

from barcodegui.core.errors import Cancelled
from barcodegui.core.job import Job
from barcodegui.core.kernel_cache import keep_on_disk

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


def kernel(function: F) -> F:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    return _compiled(function)


def fast_kernel(function: F) -> F:
    """A kernel whose floating-point sums may be reordered, so that they vectorise."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def inline(function: F) -> F:
    """A small kernel that is inlined in the kernels that call it."""
    return _compiled(function, inline="always")


def _compiled(function: F, **options: object) -> F:
    if config.DISABLE_JIT:
        return np.errstate(over="ignore")(function)  # Hashes wrap round on purpose, as compiled integers do.
    compiled = njit(nogil=True, error_model="numpy", **options)(function)
    keep_on_disk(compiled)
    return cast(F, compiled)


@contextmanager
def interruptible_compilation(job: Job) -> Iterator[None]:
    """Let a cancelled job stop while this thread compiles kernels, and so release the compiler for other work."""
    outer, _compiling.job = _compiling.job, job
    try:
        yield
    except _Interrupted:
        raise Cancelled from None
    finally:
        _compiling.job = outer


class _Interrupted(BaseException):
    """It is no `Exception`, so that the compiler does not take it for a fault in the kernel."""


class _Compiling(threading.local, event.Listener):  # type: ignore[misc]
    """Numba announces each pass of its compiler, on the thread that compiles."""

    job: Job | None = None

    def on_start(self, _event: event.Event) -> None:
        if self.job and self.job.stop[0]:
            raise _Interrupted

    def on_end(self, _event: event.Event) -> None:
        """A pass that has ended needs no check."""


_compiling = _Compiling()
event.register("numba:run_pass", _compiling)


def _popcount_instruction(_context: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


def _popcount_in_python(word: Any) -> int:
    return int(word).bit_count()


popcount: Callable[[Any], int] = _popcount_in_python if config.DISABLE_JIT else intrinsic(_popcount_instruction)


def _prefetch_instruction(_context: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        item = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        word, address = ir.IntType(32), builder.bitcast(item, ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [address, word(0), word(3), word(1)]
        )

    return types.void(array, types.intp), build


def _prefetch_in_python(array: Any, index: int) -> None:
    """Start to bring an item of a flat array from memory, since it will soon be read. Any index is safe."""


prefetch: Callable[[Any, int], None] = _prefetch_in_python if config.DISABLE_JIT else intrinsic(_prefetch_instruction)


def _without_owner(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        array.meminfo = array.meminfo.type(None)
        return array._getvalue()
    for index, member in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
        item = _without_owner(context, builder, member, builder.extract_value(value, index))
        value = builder.insert_value(value, item, index)
    return value


def _borrowing(_context: Any, arrays: Any) -> Any:
    return arrays(arrays), lambda context, builder, _signature, args: _without_owner(context, builder, arrays, args[0])


def _borrowed_in_python(arrays: T) -> T:
    """The same arrays, alone or in tuples, with no count of references, which threads would take turns to update.

    Only for arguments that a kernel got from Python, since their caller keeps them alive. Never return the result.
    """
    return arrays


borrowed = _borrowed_in_python
if not config.DISABLE_JIT:
    borrowed = intrinsic(_borrowing)
