"""FASTQ. The qualities are not used."""

import io
import re

from barcodegui.core.errors import InputError
from barcodegui.io.limits import MAX_RECORDS, check_limit
from barcodegui.io.text import Text
from barcodegui.io.titled import Titled

RECORD = re.compile(r"^@.*\n(?:[A-Za-z.*-]*\n){1,200}\+", re.MULTILINE)


def parse_fastq(text: Text) -> Titled:
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    found, damaged, cause = Titled(), [], ""
    whole = text.whole().strip()
    stream = io.StringIO(whole)
    start = 0
    while start >= 0:
        stream.seek(start)
        try:
            for title, letters, _ in FastqGeneralIterator(stream):
                found.add(title, letters)
                start = whole.rfind("\n@", start, stream.tell()) + 1 or start
                check_limit(len(found.titles), MAX_RECORDS, text.name, "records")
            break
        except ValueError as error:
            cause = cause or str(error)
            damaged.append(whole[start + 1 : start + 200].partition("\n")[0])
            start = _next_record(whole, start)
    if not found.titles:
        raise InputError(f"{text.name} is damaged FASTQ, from record {damaged[0]} on: {cause}")
    found.remark(f"Damaged records were left out ({cause.rstrip('.')})", damaged)
    return found


def _next_record(whole: str, start: int) -> int:
    match = RECORD.search(whole, start + 1)
    return match.start() if match else -1
