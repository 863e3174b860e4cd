"""GenBank and EMBL flat files."""

import io
import re
import warnings
from dataclasses import replace
from typing import Any

from barcodegui.core.job import Job
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.headers import label_records
from barcodegui.io.import_result import ImportResult
from barcodegui.io.layout import DOWNLOAD, Part, Role
from barcodegui.io.limits import MAX_RECORDS, check_limit
from barcodegui.io.loci import locus_in, locus_name
from barcodegui.io.records import Record
from barcodegui.io.sequences import clean
from barcodegui.io.text import Text
from barcodegui.taxonomy.lineage import taxon_from
from barcodegui.taxonomy.names import BIN
from barcodegui.taxonomy.taxon import NO_TAXON
from barcodegui.taxonomy.vocabulary import higher_rank

_START = lazy_pattern(r"^(LOCUS|ID) {3,}([^\s;]+)", re.MULTILINE)
# INSDC's terms for a value that is not given. "missing" may be followed by a reason.
_MISSING_VALUE = lazy_pattern(r"missing(?::.*)?|not (?:applicable|collected|provided)|restricted access", re.IGNORECASE)
_PROCESS_ID = lazy_pattern(r"BOLD:([A-Z0-9]+-\d\d)\b")
_NOT_AN_ORGANISM = lazy_pattern(r"synthetic |artificial |.*\bvector\b", re.IGNORECASE)

_QUALIFIERS = {
    "specimen_voucher": Role.VOUCHER,
    "isolate": Role.SAMPLE,
    "strain": Role.SAMPLE,
    "lat_lon": Role.COORDINATES,
    "collection_date": Role.DATE,
    "collected_by": Role.COLLECTOR,
}


def is_genbank(head: str) -> bool:
    has_entry = not head.startswith((">", "#")) and _START.search(head[:2000])
    return bool(has_entry and re.search("\n(?:FEATURES|ORIGIN|FH|SQ)", head))


def read_genbank(text: Text) -> ImportResult:
    """Each entry is parsed alone, so that a damaged one does not stop the rest."""
    # Biopython warns about the layout of fields that are not used here. Filters cannot be set for one thread alone.
    warnings.filterwarnings("ignore", module=r"Bio\.(GenBank|SeqFeature)")
    reading = ImportResult(text.name, parts=[Part(text.name, "GenBank")])
    damaged = []
    for batch in text.pieces("\n//"):
        for piece in batch:
            starts = list(_START.finditer(piece))
            damaged += [start[2] for start in starts[:-1]]
            for start in starts[-1:]:
                entry = _parse(piece[start.start() :] + "\n//\n", "genbank" if start[1] == "LOCUS" else "embl")
                reading.records.append(entry or Record(start[2], ""))
                damaged += [] if entry else [start[2]]
        check_limit(len(reading.records), MAX_RECORDS, text.name, "records")
    reading.notify("Some entries are damaged or cut short", damaged)
    return reading


def _parse(entry: str, kind: str) -> Record | None:
    from Bio import SeqIO

    try:
        parsed = SeqIO.read(io.StringIO(entry), kind)
    except Exception:  # Biopython meets damage with assertions and index errors too
        return None
    return _record(parsed)


def _record(entry: Any) -> Record:
    qualifiers: Any = next((feature.qualifiers for feature in entry.features if feature.type == "source"), {})
    source: dict[str, list[str]] = {
        key: values for key, values in qualifiers.items() if values and not _MISSING_VALUE.fullmatch(values[0].strip())
    }
    ranks = {rank: name for name in entry.annotations.get("taxonomy", ()) if (rank := higher_rank(name))}
    organism = source.get("organism", [entry.annotations.get("organism", "")])[0]
    meta = {role.value: source[key][0] for key, role in _QUALIFIERS.items() if key in source}
    country, _, locality = (source.get("geo_loc_name") or source.get("country") or [""])[0].partition(":")
    references = " ".join([organism, *source.get("note", ()), *source.get("db_xref", ())])
    bins = BIN.findall(references)
    meta["process id"] = next(iter(_PROCESS_ID.findall(references)), "")
    meta |= {"country": country, "locality": locality.strip(), "bin": bins[0] if bins else ""}
    if asked := entry.annotations.get("structured_comment", {}).get("Download"):
        meta[DOWNLOAD] = f"{asked.get('download_service', '')}: {asked.get('download_query', '')}"
    meta["flag"] = "unverified" if entry.description.startswith("UNVERIFIED") else ""
    identifier = entry.name if entry.id.startswith("urn.") else entry.id  # Geneious makes up an accession
    record = Record(identifier, clean(str(entry.seq)) if entry.seq.defined else "", locus=_locus(entry, organism))
    taxon = taxon_from(ranks | {"species": organism})
    if _NOT_AN_ORGANISM.match(organism):
        taxon = NO_TAXON
    elif not taxon.label:  # sequence editors leave the organism empty
        titles = label_records([entry.name, f"x1 {entry.description}"], ["", ""], None, Job())
        taxon = next((title.taxon for title in titles if title.taxon.species), taxon)
    return replace(record, taxon=taxon, meta={key: value for key, value in meta.items() if value})


def _locus(entry: Any, organism: str) -> str:
    genes = {locus_name(gene) for feature in entry.features for gene in feature.qualifiers.get("gene", ())}
    return locus_in(entry.description.removeprefix(organism)) or (genes.pop() if len(genes) == 1 else "")
