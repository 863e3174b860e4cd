"""The files within paths, folders, zip and tar archives, and gzip streams."""

import gzip
import io
import os
import shutil
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NoReturn, cast

from barcodegui.core.errors import InputError
from barcodegui.core.inputs import note_input
from barcodegui.io.limits import MAX_BYTES, MAX_FILES, MAX_NESTING, MAX_WHOLE_BYTES, check_limit

_ZIP, _GZIP = b"PK\x03\x04", b"\x1f\x8b"
_TAR, _TAR_OFFSET = b"ustar", 257
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype"}  # Office and OpenDocument files are zips too
_PROJECT_PART = "project.json"
# zipfile raises RuntimeError for a password and NotImplementedError, its subclass, for an unknown compression.
_DAMAGE = (EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, RuntimeError, UnicodeError)


@dataclass(frozen=True)
class Source:
    name: str
    size: int  # as stored
    opener: Callable[[], IO[bytes]]
    is_project: bool = False

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
        """The unpacked bytes, and a function that tells what share of them has been read."""
        with _explained(self.name), self.opener() as stored:
            is_packed = stored.read(2) == _GZIP
            stored.seek(0)
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=stored)) if is_packed else stored
            yield stream, lambda: min(1, stored.tell() / max(1, self.size))


def read_whole(stream: IO[bytes], name: str) -> bytes:
    """For the formats that are parsed in one piece."""
    return _read_up_to(stream, name, MAX_WHOLE_BYTES, "bytes for this format", lambda: None)


def read_unpacked(stream: IO[bytes], source: Source, progress: Callable[[], None]) -> bytes:
    """The size of any other file was checked when it was listed, but gzip does not state its own."""
    if not isinstance(stream, gzip.GzipFile):
        return stream.read(source.size) + stream.read()  # Without a size, a buffered stream copies it all again.
    return _read_up_to(stream, source.name, MAX_BYTES, "bytes when unpacked", progress)


def _read_up_to(stream: IO[bytes], name: str, limit: int, unit: str, progress: Callable[[], None]) -> bytes:
    whole = io.BytesIO()
    while block := stream.read(1 << 20):
        whole.write(block)
        check_limit(whole.tell(), limit, name, unit)
        progress()
    return whole.getvalue()


def list_sources(path: Path, stack: ExitStack) -> list[Source]:
    """Archives stay open until `stack` closes."""
    with _explained(str(path)):
        if path.is_dir():
            sources = [source for file in _files_in(path) for source in _stored(file, file.relative_to(path), stack)]
        else:
            sources = _stored(path, Path(path.name), stack)
    if not sources:
        raise InputError(f"{path} holds no files.")
    # macOS stores the accents of file names apart from their letters.
    return [replace(source, name=unicodedata.normalize("NFC", source.name)) for source in sources]


def stream_sources(path: Path) -> Generator[tuple[Source, Callable[[], float]], None, None]:
    """A file, or each file of an archive in turn, of any size. With it comes the share of `path` that has been read."""
    with _explained(str(path)), path.open("rb", buffering=0) as stored:
        size = max(1, path.stat().st_size)

        def share_read() -> float:
            return min(1, stored.tell() / size)

        def reopen() -> IO[bytes]:
            """A second view of the same open file, so that `stored` knows the position."""
            stored.seek(0)
            return open(stored.fileno(), "rb", closefd=False)

        whole = Source(path.name, size, reopen)
        if stored.read(4) == _ZIP:
            with zipfile.ZipFile(stored) as archive:
                yield from ((member, share_read) for member in _zip_members(whole, archive))
        elif _is_tar(whole):
            yield from ((member, share_read) for member in _tar_members(whole))
        else:
            yield whole, share_read


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{name} does not exist.") from None
    except _DAMAGE as error:
        raise InputError(f"{name} cannot be unpacked: it is damaged, incomplete or locked ({error}).") from error
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}.") from error


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX")) or name.lower() in ("thumbs.db", "desktop.ini")


def _files_in(folder: Path) -> list[Path]:
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        files += [Path(parent, name) for name in names if not _is_hidden(name)]
        check_limit(len(files), MAX_FILES, str(folder), "files")
    return sorted(filter(Path.is_file, files))


def _stored(path: Path, name: Path, stack: ExitStack) -> list[Source]:
    size = path.stat().st_size
    check_limit(size, MAX_BYTES, str(path), "bytes")
    if not path.is_file():  # a pipe can be read only once
        with path.open("rb") as pipe:
            data = read_whole(pipe, str(path))
        return _unzipped(Source(name.as_posix(), len(data), partial(io.BytesIO, data)), stack, 0)
    note_input(path)
    return _unzipped(Source(name.as_posix(), size, lambda: path.open("rb")), stack, 0)


def _unzipped(source: Source, stack: ExitStack, depth: int) -> list[Source]:
    """The members of an archive, or else the file itself. One that cannot be opened fails later, when it is read."""
    if _is_tar(source):
        check_limit(depth + 1, MAX_NESTING, source.name, "archives within one another")
        return _within(source, _unpacked_tar(source, stack), stack, depth)
    try:
        with source.opener() as stream:
            if stream.read(4) != _ZIP:
                return [source]
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(source.opener())))
    except (*_DAMAGE, OSError, ValueError, InputError):
        return [source]
    if _PROJECT_PART in archive.namelist():
        return [replace(source, is_project=True)]
    check_limit(depth + 1, MAX_NESTING, source.name, "archives within one another")
    check_limit(len(archive.infolist()), MAX_FILES, source.name, "files")
    check_limit(sum(info.file_size for info in archive.infolist()), MAX_BYTES, source.name, "bytes when unpacked")
    if _DOCUMENT_PARTS.intersection(archive.namelist()):
        return [source]
    return _within(source, _zip_members(source, archive), stack, depth)


def _zip_members(source: Source, archive: zipfile.ZipFile) -> list[Source]:
    return [
        Source(f"{source.name}/{info.filename}", info.file_size, partial(archive.open, info))
        for info in sorted(archive.infolist(), key=lambda info: info.filename)
        if info.filename and not info.is_dir() and not any(map(_is_hidden, PurePosixPath(info.filename).parts))
    ]


def _is_tar(source: Source) -> bool:
    try:
        with source.open() as (stream, _):
            return stream.read(_TAR_OFFSET + len(_TAR))[_TAR_OFFSET:] == _TAR
    except (InputError, ValueError):
        return False


def _tar_members(source: Source) -> Iterator[Source]:
    """Each is to be read before the next is asked for, since going back in a gzip stream starts it again."""
    with source.open() as (stream, _), tarfile.open(fileobj=stream, mode="r:") as archive:
        for count, info in enumerate(archive, 1):
            check_limit(count, MAX_FILES, source.name, "files")
            name = PurePosixPath(info.name)
            if info.isfile() and not any(map(_is_hidden, name.parts)):
                opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, info))
                yield Source(f"{source.name}/{name}", info.size, opener)
        # tarfile takes a damaged or missing header for the end, where only zeros may follow. Reading them also
        # makes gzip test its checksum.
        ending = stream.read(1 << 20)
        if not ending or ending.strip(b"\0"):
            raise tarfile.ReadError("its end is missing")


def _unpacked_tar(source: Source, stack: ExitStack) -> list[Source]:
    """Members are copied to temporary files, named by number, so that they can be read in any order."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="barcodegui-")))
    members: list[Source] = []
    total = 0
    try:
        for member in _tar_members(source):
            total += member.size
            check_limit(total, MAX_BYTES, source.name, "bytes when unpacked")
            copy = folder / str(len(members))
            with _explained(source.name), member.opener() as packed, copy.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            members.append(Source(member.name, member.size, partial(io.FileIO, copy)))
    except InputError as error:
        return [Source(source.name, source.size, partial(_fail, error))]
    return sorted(members, key=lambda member: member.name)


def _fail(error: InputError) -> NoReturn:
    raise error


def _within(source: Source, members: list[Source], stack: ExitStack, depth: int) -> list[Source]:
    found: list[Source] = []
    for member in members:
        found += _unzipped(member, stack, depth + 1)
        check_limit(len(found), MAX_FILES, source.name, "files")
    check_limit(sum(member.size for member in found), MAX_BYTES, source.name, "bytes when unpacked")
    return found
