"""PHYLIP, strict or relaxed, sequential or interleaved. The file does not say which, so the sizes must.

Biopython has a reader for each of three layouts, and must be told which. None of them reads a relaxed file whose
names hold spaces, or a relaxed sequential file with wrapped rows (see `tests/io/test_biopython.py`).
"""

import re
from collections.abc import Callable

from barcodegui.core.errors import InputError
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.formats.named_sequences import NamedSequences
from barcodegui.io.text import Text

_START = lazy_pattern(r"\s*(\d{1,9})[ \t]+(\d{1,9})(?:[ \t]+[A-Za-z])*[ \t]*\n")

Rows = list[tuple[str, str]]
Splitter = Callable[[str], tuple[str, str]]


def _at(pattern: str) -> Splitter:
    def split(line: str) -> tuple[str, str]:
        name, *rest = re.split(pattern, line.strip(), maxsplit=1)
        return name, "".join(rest)

    return split


_SPLITTERS: tuple[Splitter, ...] = (_at(r"\t|  "), _at(r"\s"), lambda line: (line[:10], line[10:]), _at(r"\s(?=\S+$)"))


def is_phylip(head: str) -> bool:
    return bool(_START.match(head))


def parse_phylip(text: Text) -> NamedSequences:
    size, *lines = [line for line in text.lines() if line.strip()]
    count, sites = map(int, size.split()[:2])
    best: Rows = []
    most = 0
    for arrange, split in [(arrange, split) for split in _SPLITTERS for arrange in (_interleaved, _sequential)]:
        rows = arrange(lines, split, count, sites)
        fitting = sum(len(letters) == sites for _, letters in rows)
        if fitting > most:
            best, most = rows, fitting
        if most == len(best) == count:
            break
    if 2 * most <= len(best):
        raise InputError(f"{text.name} does not hold the {count:,} sequences of {sites:,} sites that it declares.")
    found = NamedSequences()
    for name, letters in best:
        found.add(name, letters)
    found.check_size(count, sites)
    return found


def _interleaved(lines: list[str], split: Splitter, count: int, _sites: int) -> Rows:
    if not count or len(lines) % count:
        return []
    rows = []
    for index, line in enumerate(lines[:count]):
        name, letters = split(line)
        later = [other.removeprefix(f"{name} ") for other in lines[index + count :: count]]
        rows.append((name, "".join("".join([letters, *later]).split())))
    return rows


def _sequential(lines: list[str], split: Splitter, _count: int, sites: int) -> Rows:
    rows: list[tuple[str, list[str]]] = []
    missing = 0
    for line in lines:
        letters = "".join(line.split())
        if len(letters) > missing:
            name, letters = split(line)
            letters, missing = "".join(letters.split()), sites
            rows.append((name, []))
        rows[-1][1].append(letters)
        missing -= len(letters)
    return [(name, "".join(pieces)) for name, pieces in rows]
