"""Writing a file so that a failure leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from barcodegui.core.errors import BarcodeError


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Give a scratch path, with the same extension, that takes the place of `path` on success."""
    target = path.resolve()
    if target.exists() and not target.is_file() and not target.is_dir():
        yield target  # a pipe or a device is written to, never replaced
        return
    scratch = target.with_name(f".{target.stem[:60]}.{secrets.token_hex(4)}{path.suffix}")
    try:
        scratch.touch()
        if target.is_file():
            shutil.copymode(target, scratch)
        yield scratch
        if durable:
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        raise BarcodeError(f"{path} could not be written: {error.strerror or error}.") from error
    finally:
        if scratch.exists():
            scratch.unlink()
