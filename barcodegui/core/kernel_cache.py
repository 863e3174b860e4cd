"""Numba's cache of compiled kernels, made safe to lose. This is the only module that uses its private fields.

Numba stops on a cache that is damaged, full or read-only, and keeps stale code when an imported kernel changes. It has
no public way to mend either. Should a later version lack these fields, kernels are compiled in each process instead.
"""

import io
import pickle
import zlib
from contextlib import suppress
from functools import cache, partial
from typing import Any

from llvmlite import binding as llvm


def keep_on_disk(compiled: Any) -> None:
    """Cache this kernel, if numba finds a folder that it can write to."""
    with suppress(ImportError, AttributeError, TypeError, RuntimeError, OSError):
        from numba.core.caching import FunctionCache

        kept = FunctionCache(compiled.py_func)
        _depend_on_imports(kept._cache_file, compiled)
        kept._cache_file = _CheckedFiles(kept._cache_file)
        kept._impl.rebuild = partial(_rebuild_machine_code, kept._impl.rebuild)
        compiled._cache = _ForgivingCache(kept)


def _depend_on_imports(files: Any, compiled: Any) -> None:
    """Add the age of each imported kernel's source to the stamp by which numba knows that this one is stale."""
    imported = {
        value.__module__: value._cache.source_stamp
        for value in compiled.py_func.__globals__.values()
        if isinstance(value, type(compiled)) and value.__module__ != compiled.__module__
    }
    if imported:
        files._source_stamp = (files._source_stamp, imported)


def _rebuild_machine_code(rebuild: Any, context: Any, stored: tuple[Any, ...]) -> Any:
    """Load a kernel without parsing its bitcode, which takes most of the time and serves only to compile a caller."""
    (name, kind, (machine_code, bitcode)), function, *rest = stored
    entry_points = function.llvm_func_name, function.llvm_cpython_wrapper_name, function.llvm_cfunc_wrapper_name
    context.codegen()._engine._defined_symbols.update(entry_points)
    result = rebuild(context, ((name, kind, (machine_code, _empty_bitcode())), function, *rest))
    library = result.library
    if library._get_module_for_linking() is not library._shared_module:
        raise TypeError("Numba links kernels in another way.")
    library._get_module_for_linking = cache(partial(llvm.parse_bitcode, bitcode))
    return result


@cache
def _empty_bitcode() -> bytes:
    return bytes(llvm.parse_assembly("").as_bitcode())


class _ForgivingCache:
    """Any failure to load is a miss, and any failure to save is ignored."""

    def __init__(self, kept: Any) -> None:
        self._cache = kept
        self.source_stamp = kept._cache_file._source_stamp

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own method first imports all that compiling needs, SciPy too. Machine code needs only the runtime."""
        try:
            from numba.core.runtime import rtsys

            rtsys.initialize(context)
            return self._cache._load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise nearly anything.
            with suppress(OSError):
                self._cache.flush()  # A fresh index lets the kernel be saved again once it is compiled.
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            self._cache.save_overload(*arguments)


class _CheckedFiles:
    """Machine code is saved with a checksum, since running damaged code would crash or give wrong numbers."""

    def __init__(self, files: Any) -> None:
        self._files = files

    def __getattr__(self, name: str) -> Any:
        return getattr(self._files, name)

    def save(self, key: Any, data: Any) -> None:
        self._files.save(key, _Checked(self._files._dump(data)))


class _Checked:
    """Pickled data that verifies itself as it is unpickled."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled

    def __reduce__(self) -> tuple[Any, ...]:
        return _verified, (self._pickled, zlib.crc32(self._pickled))


def _verified(pickled: bytes, checksum: int) -> Any:
    if zlib.crc32(pickled) != checksum:
        raise pickle.UnpicklingError("A compiled kernel is damaged.")
    return _KernelUnpickler(io.BytesIO(pickled)).load()


class _KernelUnpickler(pickle.Unpickler):
    """Numba imports each of its own modules that went into a kernel, for globals that only object mode reads."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if (module, name) != ("numba.core.environment", "_rebuild_env"):
            return found
        return lambda home, *rest: found("numba" if home.startswith("numba.") else home, *rest)
