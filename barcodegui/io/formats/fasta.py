"""FASTA, and sequences pasted without any header."""

import re
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import PurePosixPath

from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.formats.named_sequences import NamedSequences
from barcodegui.io.limits import MAX_RECORDS, check_limit
from barcodegui.io.read_counts import is_row_of_counts
from barcodegui.io.sequences import AMINO_ACID, FOREIGN, clean, is_prose, is_sequence_line, looks_like_dna, only_bases
from barcodegui.io.text import Text

_COMMENT = lazy_pattern(r"^[;#].*", re.MULTILINE)
# A header that is indented or quoted, or that follows a sequence directly because two files were joined.
_BURIED_HEADER = lazy_pattern('[ \t\ufeff]*"?>')
# A line that starts with an id, such as "s2" or "AB_12|Aus bus", is a header that has lost its ">".
_LOST_HEADER = lazy_pattern(r"\n(?=\S*(?:[A-Za-z][_.-]?\d|\w[|_]\w))")
_LEAST_BARCODE = 50  # bases on either side of such a line
_SNIFFED_LINES = 40
_USUAL_WRAP, _WIDEST_WRAP = 100, 150  # longer lines without a header are each a sequence


def is_fasta(head: str) -> bool:
    """It may start with a few lines of comment, but its headers are not the first column of a table."""
    lines = head.split("\n", _SNIFFED_LINES)[:_SNIFFED_LINES]
    first = next((line for line in lines if line.lstrip().startswith((">", '">'))), None)
    return first is not None and not any(looks_like_dna(cell, 50) for cell in re.split("[\t,;]", first))


def is_bare(head: str) -> bool:
    """Most lines hold bases and nothing else."""
    lines = [line for line in head.split("\n", _SNIFFED_LINES)[:_SNIFFED_LINES] if line.strip()]
    plain = [line for line in lines if not re.search(r"[,;|]|\S\t+\S", line) and looks_like_dna(line, 8)]
    has_wrapped_cell = any(re.search('[,;\t]"', line) for line in lines)
    if any(map(is_row_of_counts, plain[:1])):
        return False
    return 2 * len(plain) >= len(lines) and not has_wrapped_cell and not any(map(_starts_with_id, plain))


def _starts_with_id(line: str) -> bool:
    """A short line may start with the number of its first base, as at GenBank."""
    first, *rest = line.split()
    if not rest or (first.isdigit() and len(line) < _USUAL_WRAP):
        return False
    return len(first) < max(map(len, rest)) or not is_sequence_line(first)


def fasta_text(entries: Iterable[tuple[str, str]]) -> str:
    """FASTA from pairs of title and sequence, with one line for each."""
    return "".join(f">{' '.join(title.splitlines())}\n{sequence}\n" for title, sequence in entries)


def parse_fasta(text: Text) -> NamedSequences:
    found = NamedSequences()
    text.head = "\n" + text.head
    is_preamble = True
    for batch in text.pieces("\n>"):
        if is_preamble and batch:
            is_preamble = False
            _add_preamble(found, batch.pop(0), text.name)
        if not _add_tidy_batch(found, batch):
            for entry in batch:
                _add_entry(found, entry)
        check_limit(len(found.titles), MAX_RECORDS, text.name, "records")
    return found


def _add_tidy_batch(found: NamedSequences, entries: list[str]) -> bool:
    """Add the entries if their lines hold nothing but bases, as in most files. One pass then cleans them all."""
    parts = [entry.partition("\n") for entry in entries]
    bodies = [body.replace("\n", "") for _, _, body in parts]
    written = "".join(bodies)
    if (letters := only_bases(written)) is None:
        return False
    if letters != written:
        bodies = [letters[start:end] for start, end in pairwise(accumulate(map(len, bodies), initial=0))]
    found.titles += [title.strip().rstrip(",") for title, _, _ in parts]
    found.sequences += bodies
    return True


def _add_entry(found: NamedSequences, entry: str) -> None:
    title, _, body = entry.partition("\n")
    sequence = clean(body)
    has_spacing = len(body) > len(sequence) + 1 and len(body) > len(sequence) + body.count("\n")
    if FOREIGN in sequence or AMINO_ACID in sequence or (has_spacing and _LOST_HEADER.search(body)):
        for piece in _split_at_lost_headers(found, entry):
            _add_untidy(found, piece)
    else:
        found.titles.append(title.strip().rstrip(","))
        found.sequences.append(sequence)


def _split_at_lost_headers(found: NamedSequences, entry: str) -> list[str]:
    entries: list[str] = []
    for piece in _LOST_HEADER.split(entry):
        title, _, body = piece.partition("\n")
        before = entries[-1].partition("\n")[2] if entries else ""
        is_name = not (looks_like_dna(title, 8) or ">" in title or _COMMENT.match(title))
        if is_name and looks_like_dna(before, _LEAST_BARCODE) and looks_like_dna(body, _LEAST_BARCODE):
            found.remark_on(title.strip(), "A line between two sequences was read as a header that lost its “>”")
            entries.append(piece)
        else:
            entries[-1:] = ["\n".join([*entries[-1:], piece])]
    return entries


def _add_preamble(found: NamedSequences, preamble: str, name: str) -> None:
    before, *buried = _BURIED_HEADER.split(_COMMENT.sub("", preamble), maxsplit=1)
    if looks_like_dna(before):
        found.add(_stem(name), before)
        found.remark("The first sequence has no header, and was named after the file")
    elif before.strip():
        found.remark("The text before the first header was skipped")
    for entry in buried:
        _add_untidy(found, entry)


def _add_untidy(found: NamedSequences, entry: str) -> None:
    title, *lines = entry.split("\n")
    body: list[str] = []
    for line in lines:
        letters, *header = _BURIED_HEADER.split(_COMMENT.sub("", line), maxsplit=1)
        body.append(letters)
        if header:
            _add_lines(found, _unquoted(title), body)
            title, body = header[0], []
    _add_lines(found, _unquoted(title), body)


def _add_lines(found: NamedSequences, title: str, lines: list[str]) -> None:
    """Words between a header and its bases continue the header, as in PIR files. Later ones are skipped."""
    bases = [line for line in lines if line.strip() and not is_prose(line)]
    if not looks_like_dna("".join(bases)):
        found.add(title, "".join(lines))
        return
    start = lines.index(bases[0])
    found.add(" ".join([title, *filter(str.strip, lines[:start])]), "".join(bases))
    if any(map(is_prose, lines)):
        found.remark_on(found.titles[-1], "Lines of text were not read as bases")


def _unquoted(title: str) -> str:
    """Without what a spreadsheet puts after it."""
    title = title.rstrip(", \t")
    return title.removesuffix('"') if title.count('"') % 2 else title


def parse_bare(text: Text) -> NamedSequences:
    """Sequences are separated by empty lines, or stand one on each line. A line that is not DNA names the next one."""
    entries: list[tuple[str, list[str]]] = []
    is_open = False
    for line in text.lines():
        if line.strip() in ("", "ORIGIN", "//"):
            is_open = is_open and not entries[-1][1]
        elif not is_sequence_line(line) and not looks_like_dna(line):
            entries.append((line, []))
            is_open = True
        else:
            if not is_open:
                entries.append(("", []))
            entries[-1][1].append(line)
            is_open = True
    unwrapped = [(title, letters) for title, lines in entries for letters in _unwrap(lines, bool(title))]
    found, stem = NamedSequences(), _stem(text.name)
    for number, (title, letters) in enumerate(unwrapped, 1):
        found.add(title or (f"{stem}_{number}" if len(unwrapped) > 1 else stem), letters)
    if len(unwrapped) > 1:
        found.remark(f"There are no FASTA headers; the text was read as {len(unwrapped):,} sequences")
    return found


def _unwrap(lines: list[str], has_title: bool) -> list[str]:
    widths = [len(clean(line)) for line in lines]
    if has_title or max(widths) <= _USUAL_WRAP or (max(widths) <= _WIDEST_WRAP and len(set(widths[:-1])) <= 1):
        return ["".join(lines)]
    return lines


def _stem(name: str) -> str:
    return PurePosixPath(name.removesuffix(".gz")).stem
