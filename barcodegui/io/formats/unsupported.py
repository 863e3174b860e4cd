"""Files that are known and not read. Each is refused by name, with what to do instead."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import AnyStr

from barcodegui.core.errors import InputError
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.import_result import ImportResult
from barcodegui.io.records import Record
from barcodegui.io.sequences import count_strays, looks_like_dna
from barcodegui.io.tables.transposed import names_sequences

SIGNATURE_BYTES = 300
_EXPORT = "Export the sequences as FASTA"
_NO_SEQUENCES = "Open the sequences that it was made from"

_BINARY = {
    rb"\{\\rtf": "is in rich text. Save it as plain text",
    rb"%PDF": "is a PDF. Copy the sequences out of it and paste them",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": (
        "is packed in a way other than zip, tar or gzip. Unpack it"
    ),
    rb"\.scf|\xaeZTR": "is a trace, but not an .ab1 file. Ask the sequencing service for those",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "is a picture",
    rb"BAM\x01|CRAM[\x01-\x04]": f"holds mapped reads (BAM or CRAM). {_EXPORT}",
    rb"\x89HDF": f"is an HDF5 file, such as BIOM or FAST5. {_EXPORT}",
    rb"RD[XA]\d\n|X\n\0\0\0": f"is an R data file. {_EXPORT}",
    rb"SQLite format": f"is an SQLite database. {_EXPORT}",
    rb"\t\0\0\0\x0eSnapGene": f"is a SnapGene file. {_EXPORT}",
}
_TEXT = {
    r"(?i)(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)": "is a web page (HTML). Download the data as FASTA or a table",
    r"<\?xml|<!--|<!DOCTYPE|<[A-Za-z][\w:.-]*(?:\s+[\w:]+=|>[^<]*<[/A-Za-z])": f"is XML, which is not read. {_EXPORT}",
    r'\[\s*[{\["]|\{\s|\{"[^"]*": ?(?:\{|\[ ?\{|"[ACGT]+", ?"[^"]*": ?"[ACGT]{20})': (
        f"is JSON, but not with one record on each line. {_EXPORT}, or as a table"
    ),
    r"(?:\[&[RU]\]\s*)?\((?:\s*\(|[^\n]*,[^\n]*\)[^\n,]*;)": f"is a Newick tree. {_NO_SEQUENCES}",
    r"!![NA]A_|PileUp|(?:.*\n){0,20}?.*\b(?:MSF|Length): *\d+ .*Check: *\d+ +\.\.": f"is a GCG or MSF file. {_EXPORT}",
    r"@(?:HD\tVN|SQ\tSN|PG\tID|RG\tID):|(?:\S+\t\d+\t\S+\t\d+\t\d+\t(?:\d+[MIDNSHX=])+\t)": (
        f"holds mapped reads (SAM). {_EXPORT}"
    ),
    r"##fileformat=VCF": f"is a table of variants (VCF). {_EXPORT}",
    r"#+\n# Program: ": f"is a report of EMBOSS. {_EXPORT}",
    r"##maf": f"is a genome alignment (MAF). {_EXPORT}",
    r"AS +\d+ +\d+\s+CO ": f"is an assembly (ACE). {_EXPORT}",
    r"BEGIN_SEQUENCE": "holds Phred's base calls (PHD). Open the .ab1 file instead",
    r"T?BLAST[NPX] \d|# T?BLAST[NPX]|(?:.*\n){0,8}?RID: ?\w+\n": f"is a BLAST report. {_NO_SEQUENCES}",
    r"(?i)(?:(?:mxram|nstates|taxname)\b.*\s+)*xread\b": f"is a TNT matrix. {_EXPORT}",
    r"(?i)(?:#.*\s+)*\[Profile\]": f"is an Arlequin project. {_EXPORT}",
    r"(?:Seq-entry|Seq-submit|Bioseq-set) ::=": f"is in NCBI's ASN.1. {_EXPORT}",
    r"HMMER\d|INFERNAL\d": f"is a profile of a sequence family. {_NO_SEQUENCES}",
}
_BLOCKS_OF_BASES = lazy_pattern(r"[ACGTN.-]{10} [ACGTN.-]{10}", re.IGNORECASE)
_CONTROL = lazy_pattern(r"[\x00-\x08\x0e-\x19]")
_MOST_CONTROLS = 5  # at the start of a file that is text
_CHECKED_RECORDS = 200
_LONGEST_WORD = 20
_WIDEST_BLOCK = 120  # bases on one line of an interleaved alignment


def refuse_binary(start: bytes, name: str) -> None:
    _refuse(_BINARY, start, name)


def refuse_text(head: str, name: str) -> None:
    if len(_CONTROL.findall(head, 0, 1000)) > _MOST_CONTROLS:
        raise InputError(f"{name} is not text, nor any other format of sequence file that can be read.")
    _refuse(_TEXT, head[:2000], name)


def _refuse(signatures: Mapping[AnyStr, str], start: AnyStr, name: str) -> None:
    for pattern, advice in signatures.items():
        if re.match(pattern, start):
            raise InputError(f"{name} {advice}.")


def refuse_misread(reading: ImportResult) -> None:
    """Bare sequences and tables have no signature, so an unknown format can pass for one. The result gives it away."""
    records = reading.records[:_CHECKED_RECORDS]
    dna = [record for record in records if looks_like_dna(record.sequence, 8)]
    garbled = sum(count_strays(record.sequence) > 1 or bool(_BLOCKS_OF_BASES.search(record.id)) for record in dna)
    is_misread = len(dna) > 1 and 2 * garbled > len(dna)
    if not any(names_sequences(heading) for part in reading.parts for heading in part.headings):
        is_misread |= _has_words_for_bases(records) or _is_interleaved(dna)
    if is_misread:
        raise InputError(f"{reading.name} holds DNA in a format that is not known. {_EXPORT}.")


def _has_words_for_bases(records: Sequence[Record]) -> bool:
    """Names whose letters happen to be ambiguity codes, or keys such as `sequence:` in the place of ids."""
    lengths = [record.length for record in records if record.sequence and not count_strays(record.sequence)]
    words = sum(length < _LONGEST_WORD for length in lengths)
    keys = Counter(record.id for record in records if record.id.endswith((":", "=")))
    return max(keys.values(), default=0) > 1 or (
        words > 1 and 2 * words >= len(lengths) and max(lengths) > _WIDEST_BLOCK
    )


def _is_interleaved(records: Sequence[Record]) -> bool:
    """The same ids come round again, each time with one short line of bases."""
    ids = [(record.id, record.locus) for record in records]
    period = len(set(ids))
    is_cycle = 1 < period < len(ids) and ids[period:] == ids[:-period]
    return is_cycle and all(len(record.sequence) <= _WIDEST_BLOCK for record in records)
