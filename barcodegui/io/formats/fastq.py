"""FASTQ. The qualities are not used."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise

from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.formats.named_sequences import NamedSequences
from barcodegui.io.limits import MAX_RECORD_TEXT, MAX_RECORDS, check_limit
from barcodegui.io.text import Text

_START = lazy_pattern(r"^@.*\n(?:[A-Za-z.*-]*\n){1,200}\+", re.MULTILINE)


def is_fastq(head: str) -> bool:
    return bool(_START.match(head))


def parse_fastq(text: Text) -> NamedSequences:
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    found, damaged = NamedSequences(), []
    for entry in _entries(text):
        count = len(found.titles)
        try:
            for title, letters, _ in FastqGeneralIterator(io.StringIO(entry)):
                found.add(title, letters)
        except ValueError:
            if len(found.titles) == count:
                found.add(entry[1:].partition("\n")[0], "")
            damaged.append(found.titles[-1])
        check_limit(len(found.titles), MAX_RECORDS, text.name, "records")
    found.remark("The file is damaged or cut short at or just after", damaged)
    return found


def _entries(text: Text) -> Iterator[str]:
    """Each record's text alone, so that a damaged one does not stop the rest."""
    carried = ""
    for batch in filter(None, text.pieces("\n")):
        block = (carried + "\n".join(batch)).lstrip() + "\n"
        starts = [0, *(match.start() for match in _START.finditer(block, 1))]
        yield from (block[start:stop] for start, stop in pairwise(starts))
        carried = block[starts[-1] :]
        check_limit(len(carried), MAX_RECORD_TEXT, text.name, "characters in one record")
    yield carried
