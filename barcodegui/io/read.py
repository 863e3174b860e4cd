"""Reading whatever the user has."""

import io
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from barcodegui.core.job import Job
from barcodegui.io.formats import read_document
from barcodegui.io.layout import Layout
from barcodegui.io.reading import Reading
from barcodegui.io.sequences import require_dna
from barcodegui.io.sources import list_sources
from barcodegui.io.text import Text

__all__ = ["Reading", "read", "read_text"]


def read(
    paths: Sequence[Path],
    job: Job | None = None,
    *,
    taxonomy: Path | None = None,
    synonyms: Path | None = None,
    layout: Layout | None = None,
) -> Reading:
    job = job or Job()
    reading = Reading(", ".join(path.name for path in paths))
    with ExitStack() as stack:
        for path in paths:
            for source in list_sources(path, stack):
                with source.open() as (stream, _):
                    for part in read_document(Text.decode(source.name, stream, job.check), layout or Layout(), job):
                        reading.extend(part)
    require_dna(reading)
    return reading


def read_text(text: str, name: str, job: Job | None = None) -> Reading:
    job = job or Job()
    reading = read_document(Text(name, io.StringIO(text, None), job.check), Layout(), job)[0]
    require_dna(reading)
    return reading
