"""Clustal and Stockholm alignments."""

import io
import re

from barcodegui.core.errors import InputError
from barcodegui.io.text import Text
from barcodegui.io.titled import Titled


def parse_clustal(text: Text) -> Titled:
    # Biopython knows only some of the programs that sign the first line, and needs conservation lines untrimmed.
    body = re.sub(r"(?m)^[ \t][ \t*:.]*$", "", text.whole().lstrip().partition("\n")[2])
    return _parse(text.name, f"CLUSTAL\n{body}\n", "Clustal")


def parse_stockholm(text: Text) -> Titled:
    return _parse(text.name, text.whole().lstrip(), "Stockholm")


def _parse(name: str, whole: str, kind: str) -> Titled:
    from Bio import AlignIO

    found = Titled()
    try:
        for alignment in AlignIO.parse(io.StringIO(whole), kind.lower()):
            for row in alignment:
                found.add(row.id, str(row.seq))
    except Exception as error:  # Biopython meets damage with assertions and index errors too
        raise InputError(f"{name} is a damaged {kind} file: {str(error)[:200] or 'its blocks do not match'}") from error
    return found
