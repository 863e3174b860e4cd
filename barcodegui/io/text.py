"""From bytes to text, which the readers take a block at a time."""

import codecs
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from barcodegui.core.errors import InputError
from barcodegui.core.inputs import note_input
from barcodegui.core.notices import Notice
from barcodegui.io.limits import MAX_RECORD_TEXT, MAX_WHOLE_BYTES, check_limit
from barcodegui.io.sources import Source, read_whole

# Those that the preview offers, by the names that `codecs` gives them. Scripts may name any other.
CODE_PAGES = {
    "cp1252": "Western European (Windows-1252)",
    "iso8859-1": "Western European (Latin-1)",
    "mac-roman": "Western European (Mac Roman)",
    "cp850": "Western European (DOS 850)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859-2": "Central European (Latin-2)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
_UNICODE = ["utf_8", "utf_16"]
_BLOCK = 1 << 18


def code_page_named(encoding: str) -> str:
    """The standard name of a code page that the user typed."""
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        raise InputError(f"There is no encoding '{encoding}'. Common ones are {', '.join(CODE_PAGES)}.") from None


def decode(data: bytes, name: str, encoding: str = "") -> tuple[str, str]:
    """A file's text, and the code page that was assumed. That is `encoding` if given, and none for Unicode."""
    from charset_normalizer import from_bytes

    pages = [code_page_named(encoding)] if encoding else ["cp1252", "latin_1"]
    # DNA is no language, so scores of plausibility mislead. With nothing to score, the first encoding that fits wins.
    match = from_bytes(data, steps=1, chunk_size=4, threshold=100, cp_isolation=_UNICODE + pages).best()
    if match is None:
        raise InputError(f"{name} is not text in Unicode or in {encoding}. Choose another encoding.")
    return str(match), "" if match.encoding in _UNICODE else code_page_named(match.encoding)


def accented_words(content: str) -> tuple[str, ...]:
    """The first few words that are not plain ASCII."""
    marks = islice(re.finditer(r"[^\x00-\x7f]+", content), 50)
    around = (content[max(0, mark.start() - 20) : mark.end() + 20] for mark in marks)
    words = (word for text in around for word in re.findall(r"[A-Za-z\x80-\uffff]+", text) if not word.isascii())
    return tuple(dict.fromkeys(words))[:3]


def file_text(path: Path) -> str:
    """The whole text of a file, such as a tree, which may be gzipped."""
    with Source(str(path), 0, lambda: path.open("rb")).open() as (stream, _):
        note_input(path)
        return Text(path.name, decode(read_whole(stream, path.name), path.name)[0]).whole()


class Text:
    """Text with composed accents, and plain spaces and line ends. `head` is its start, for telling the format.

    It can be read once, after which its memory is released.
    """

    def __init__(self, name: str, content: str, progress: Callable[[float], None] = lambda _: None) -> None:
        content = _normalised(content)
        self.name, self.head = name, content[:_BLOCK].lstrip("\ufeff")
        later = deque(content[start : start + _BLOCK] for start in range(_BLOCK, len(content), _BLOCK))
        self._blocks = _released(later, progress)

    def pieces(self, separator: str) -> Iterator[list[str]]:
        """The text cut at a separator, a batch at a time."""
        block, carried = self.head, ""
        while block:
            batch = (carried + block).split(separator)
            carried = batch.pop()
            check_limit(len(carried), MAX_RECORD_TEXT, self.name, "characters in one record")
            yield batch
            # A long record is extended by ever larger steps, so that it is not searched again for every block.
            block = "".join(islice(self._blocks, 1 + len(carried) // _BLOCK))
        yield [carried]

    def lines(self) -> Iterator[str]:
        for batch in self.pieces("\n"):
            yield from batch

    def whole(self) -> str:
        content = "".join([self.head, *self._blocks])
        check_limit(len(content), MAX_WHOLE_BYTES, self.name, "bytes for this format")
        return content


class StreamedText(Text):
    """Text that is too large for memory, such as a whole release of BOLD. It is decoded some lines at a time."""

    def __init__(self, name: str, stream: IO[bytes], progress: Callable[[], None]) -> None:
        self.name = name
        self.code_page = ""  # that was assumed for any lines so far
        self._blocks = self._decoded(stream, progress)
        self.head = next(self._blocks, "").lstrip("\ufeff")

    def _decoded(self, stream: IO[bytes], progress: Callable[[], None]) -> Iterator[str]:
        while lines := stream.read(_BLOCK) + stream.readline(MAX_RECORD_TEXT):
            progress()
            content, code_page = decode(lines, self.name)
            self.code_page = self.code_page or code_page
            yield _normalised(content)


def code_page_notice(name: str, code_page: str) -> Notice:
    text = f"The file is not in Unicode and was read as {CODE_PAGES.get(code_page, code_page)}"
    return Notice(f"{text}; check its accented letters", source=name)


def _normalised(content: str) -> str:
    if "\r" in content:
        content = content.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", content.replace("\N{NO-BREAK SPACE}", " "))


def _released(blocks: deque[str], progress: Callable[[float], None]) -> Iterator[str]:
    """Each block is let go as it is read, so that the records can take its memory."""
    total = len(blocks)
    while blocks:
        progress(1 - len(blocks) / total)
        yield blocks.popleft()
    progress(1)
