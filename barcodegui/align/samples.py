"""Turning records into samples on the library's loci."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from barcodegui.align.flags import flag_rows, measure, usual_length, why_unusable
from barcodegui.align.joining import join_records
from barcodegui.align.matching import match_loci, matcher_for
from barcodegui.align.placing import Placed
from barcodegui.align.reads import LEAST_BASES, least_bases
from barcodegui.core.alignment import Alignment
from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.job import Job
from barcodegui.core.records import Notice, Record
from barcodegui.core.specimens import Flag, Locus, Reference, Samples

ALLELE_DISTANCE = 0.05  # two records of one id that differ more are taken for two specimens


def place_samples(records: Sequence[Record], reference: Reference, job: Job) -> Samples:
    """Match each record to its locus, orient and trim it, and put it on the library's columns."""
    job.report(0, "Aligning the samples")
    loci = [locus for locus in reference.loci if len(locus.alignment)]
    numbers = {locus.name.casefold(): number for number, locus in enumerate(loci)}
    hints = np.array([numbers.get(record.locus.casefold(), -1) for record in records], np.int64)
    matchers = [matcher_for(locus.alignment.codes, locus.aligned) for locus in loci]
    chosen, results = match_loci([record.sequence for record in records], matchers, job.part(0.05, 0.9), hints)
    remarks = _judge(records, loci, chosen, results)
    several = len(set(chosen.tolist()) - {-1}) > 1

    def locus_of(record: int) -> int | str:
        """An unusable record joins a usable one of its id only if it says that it is of another locus."""
        if chosen[record] >= 0:
            return int(chosen[record])
        return int(hints[record]) if hints[record] >= 0 else records[record].locus or int(chosen.max().clip(0))

    def are_alleles(one: int, other: int) -> bool:
        number = chosen[one]
        if number < 0 or chosen[other] != number or not (several or loci[number].diploid):
            return False
        return _difference(results[number].codes[[one, other]], loci[number].aligned) <= ALLELE_DISTANCE

    joined = join_records(records, locus_of, are_alleles)
    ids = tuple(specimen.id for specimen in joined.specimens)
    usable = set(joined.owners[chosen >= 0].tolist())
    flags: dict[str, tuple[Flag, ...]] = defaultdict(tuple)
    for record, found in sorted(remarks.items()):
        owner = int(joined.owners[record])
        if chosen[record] < 0 and owner in usable:
            label = f"The {records[record].locus} record" if records[record].locus else "One record"
            found = [Flag(flag.kind, f"{label} was not used. {flag.text}") for flag in found]
        elif several and chosen[record] >= 0:
            found = [replace(flag, text=f"{loci[chosen[record]].name}: {flag.text}") for flag in found]
        flags[ids[owner]] += tuple(found)

    def on_locus(locus: Locus) -> Locus:
        if locus not in loci:
            return locus
        number = loci.index(locus)
        rows = np.flatnonzero(chosen == number)
        rows = rows[np.argsort(joined.owners[rows], kind="stable")]
        owners = joined.owners[rows]
        alignment = Alignment(tuple(ids[owner] for owner in owners.tolist()), results[number].codes[rows])
        return replace(locus, alignment=alignment, owners=owners)

    renamed = Notice("Samples that repeat an id were kept apart, with a suffix", tuple(joined.renamed))
    return Samples(
        ids,
        tuple(specimen.taxon for specimen in joined.specimens),
        tuple(specimen.meta for specimen in joined.specimens),
        tuple(map(on_locus, reference.loci)),
        (renamed,) if joined.renamed else (),
        dict(flags),
        {place: ids[owner] for place, owner in enumerate(joined.owners.tolist()) if ids[owner] != records[place].id},
    )


def _judge(records: Sequence[Record], loci: list[Locus], chosen: Ints, results: list[Placed]) -> dict[int, list[Flag]]:
    """The remarks on each record. One with too few bases at its locus loses its place in `chosen`."""
    remarks: dict[int, list[Flag]] = {}
    bases = np.zeros(len(records), np.int64)
    limits = [least_bases(usual_length(locus)) for locus in loci]
    for number, (locus, placed) in enumerate(zip(loci, results, strict=True)):
        rows = np.flatnonzero(chosen == number)
        bases[rows] = measure(placed.codes)[0, rows]
        chosen[rows[bases[rows] < limits[number]]] = -1
        remarks |= flag_rows(placed, np.flatnonzero(chosen == number), locus)
    names, least = [locus.name for locus in loci], min(limits, default=LEAST_BASES)
    for record in np.flatnonzero(chosen < 0).tolist():
        remarks[record] = [why_unusable(records[record], int(bases[record]), least, names)]
    return remarks


def _difference(pair: Codes, aligned: bool) -> float:
    """The share of sites at which two rows cannot have the same base; 0 if they do not overlap."""
    if not aligned:
        from barcodegui.align.neighbourhood import align_neighbourhood

        pair = align_neighbourhood(pair[0], pair[1:])
    shared = pair.all(axis=0)
    return float(np.count_nonzero(shared & (pair[0] & pair[1] == 0)) / max(1, shared.sum()))
