"""FASTA, and sequences pasted without any header."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from barcodegui.io.limits import MAX_RECORDS, check_limit
from barcodegui.io.sequences import clean, looks_like_dna
from barcodegui.io.text import Text
from barcodegui.io.titled import Titled

_COMMENT = re.compile(r"^[;#].*", re.MULTILINE)
# A header that is indented, or that follows a sequence directly because files without a last line end were joined.
_BURIED_HEADER = re.compile("[ \t\ufeff]*>")
_WRAP_WIDTH = 150  # bare lines up to this long, all of one length, are one wrapped sequence


def fasta_text(entries: Iterable[tuple[str, str]]) -> str:
    """FASTA from pairs of title and sequence, with one line for each."""
    return "".join(f">{' '.join(title.splitlines())}\n{sequence}\n" for title, sequence in entries)


def parse_fasta(text: Text) -> Titled:
    found = Titled()
    text.head = "\n" + text.head
    is_preamble = True
    for batch in text.pieces("\n>"):
        if is_preamble and batch:
            is_preamble = False
            _add_preamble(found, batch.pop(0), text.name)
        for entry in batch:
            title, _, body = entry.partition("\n")
            if ">" in body or ";" in body or "#" in body:
                _add_untidy(found, entry)
            else:
                found.titles.append(title.strip())
                found.sequences.append(clean(body))
        check_limit(len(found.titles), MAX_RECORDS, text.name, "records")
    return found


def _add_preamble(found: Titled, preamble: str, name: str) -> None:
    before, *buried = _BURIED_HEADER.split(_COMMENT.sub("", preamble), maxsplit=1)
    if looks_like_dna(before):
        found.titles.append(_stem(name))
        found.sequences.append(clean(before))
        found.remarks.append("The first sequence has no header, and was named after the file")
    elif before.strip():
        found.remarks.append("The text before the first header was skipped")
    for entry in buried:
        _add_untidy(found, entry)


def _add_untidy(found: Titled, entry: str) -> None:
    title, *lines = entry.split("\n")
    body: list[str] = []
    for line in lines:
        letters, *header = _BURIED_HEADER.split(_COMMENT.sub("", line), maxsplit=1)
        body.append(letters)
        if header:
            found.titles.append(title.strip())
            found.sequences.append(clean("".join(body)))
            title, body = header[0], []
    found.titles.append(title.strip())
    found.sequences.append(clean("".join(body)))


def parse_bare(text: Text) -> Titled:
    """Sequences are parted by empty lines, or stand one on each line."""
    sequences = []
    for paragraph in re.split(r"\n\s*\n", text.whole().strip()):
        lines = [letters for line in paragraph.split("\n") if (letters := clean(line))]
        widths = [len(line) for line in lines]
        is_wrapped = max(widths, default=0) <= _WRAP_WIDTH and (len(set(widths[:-1])) <= 1 or max(widths) <= 100)
        sequences += ["".join(lines)] if is_wrapped else lines
    stem = _stem(text.name)
    if len(sequences) == 1:
        return Titled([stem], sequences)
    titles = [f"{stem}_{number}" for number in range(1, len(sequences) + 1)]
    return Titled(titles, sequences, [f"There are no headers; the text was read as {len(titles):,} sequences"])


def _stem(name: str) -> str:
    return PurePosixPath(name.removesuffix(".gz")).stem
