"""Telling a format by its content, and reading one file of it."""

import re
from collections.abc import Callable

from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.io.fasta import parse_bare, parse_fasta
from barcodegui.io.headers import label_records, spread
from barcodegui.io.layout import Layout, Part
from barcodegui.io.reading import Reading
from barcodegui.io.sequences import looks_like_dna, screen
from barcodegui.io.text import Text
from barcodegui.io.titled import Titled

_EXAMPLES = 20


def read_document(text: Text, layout: Layout, job: Job) -> list[Reading]:
    if not text.head.strip():
        raise InputError(f"{text.name} is empty.")
    if re.search(r"^\s*>", text.head, re.M):
        return [_read_titled(text, "FASTA", parse_fasta, layout, job)]
    if looks_like_dna(text.head):
        return [_read_titled(text, "bare sequences", parse_bare, layout, job)]
    raise InputError(f"{text.name} is in no format that can be read.")


def _read_titled(text: Text, kind: str, parse: Callable[[Text], Titled], layout: Layout, job: Job) -> Reading:
    found = parse(text)
    records = label_records(found.titles, found.sequences, layout.fields.get(text.name), job)
    reading = Reading(text.name, records, parts=[Part(text.name, kind, tuple(spread(found.titles, _EXAMPLES)))])
    for remark in found.remarks:
        reading.notify(remark)
    screen(reading)
    return reading
