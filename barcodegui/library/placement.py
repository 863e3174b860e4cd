"""Turning records into samples on the library's loci."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from barcodegui.align.placing import Placed
from barcodegui.align.reads import LEAST_BASES, least_bases
from barcodegui.core.alignment import Alignment
from barcodegui.core.arrays import Codes, Floats, Ints
from barcodegui.core.job import Job
from barcodegui.core.notices import Notice, NoticeKind
from barcodegui.io.loci import ORGANELLAR
from barcodegui.io.records import Record
from barcodegui.library.build import UNNAMED_LOCUS
from barcodegui.library.contaminants import METRIC, Contaminants, flag_contaminants
from barcodegui.library.joining import Joined, join_samples
from barcodegui.library.matching import Matcher, match_loci, matcher_for
from barcodegui.library.read_checks import (
    ALLELE_DISTANCE,
    CUTS,
    flag_rows,
    flag_traces,
    measure,
    usual_length,
    why_unusable,
    with_second_barcode,
)
from barcodegui.library.second_barcodes import find_second_barcodes
from barcodegui.library.specimens import Effect, Flag, FlagKind, Locus, Reference, Samples
from barcodegui.library.training import locus_index

_FURTHER_BASES, _SHARED_BASES = 150, 60  # the least of a second locus in one record, and how far the two may overlap
_SECOND_TEMPLATE = (FlagKind.TWO_BARCODES, FlagKind.MIXED_TRACE)  # still worth saying of a contaminant
_KEPT_APART = "Samples that repeat an id were kept apart, with a suffix"


@dataclass(frozen=True, eq=False)
class _Matches:
    """Where each record lies on the library."""

    records: Sequence[Record]
    loci: list[Locus]  # those that have sequences
    stated: Ints  # the locus that each record says it is of, or -1
    chosen: Ints  # the locus that it is used at, or -1 if it is unusable
    results: list[Placed]  # all the records on each locus
    remarks: dict[int, list[Flag]]  # by record

    @property
    def several(self) -> bool:
        """The records are of more than one locus."""
        return len(np.unique(self.chosen[self.chosen >= 0])) > 1


def place_samples(
    records: Sequence[Record],
    reference: Reference,
    job: Job,
    decided: Collection[str] = (),
    contaminants: Contaminants | None = None,
) -> Samples:
    """Match each record to its locus, orient and trim it, and put it on the library's columns.

    `decided` holds the keys on which decisions hang. None of them is given to another sample.
    A record that matches the `contaminants` is flagged, and gets no row.
    """
    job.report(0, "Aligning the samples")
    matches = _match(records, reference, contaminants, job.part(0.05, 0.9))
    joined, alleles = _join(matches, decided)
    ids = tuple(specimen.id for specimen in joined.specimens)
    further = _further_rows(records, matches.chosen, matches.results, joined.owners)
    placed = {
        locus: _on_locus(matches, number, further[number], joined.owners, ids)
        for number, locus in enumerate(matches.loci)
    }
    notices = (
        Notice(_KEPT_APART, tuple(joined.renamed), kind=NoticeKind.REPEATED_IDS),
        Notice("Two records of one id and locus were taken for one sample's alleles", alleles),
        *_mislabelled(records, matches.loci, matches.chosen),
    )
    return Samples(
        ids=ids,
        taxa=tuple(specimen.taxon for specimen in joined.specimens),
        meta=tuple(specimen.meta for specimen in joined.specimens),
        origins=tuple(specimen.origin for specimen in joined.specimens),
        loci=tuple(placed.get(locus, locus) for locus in reference.loci),
        notices=tuple(notice for notice in notices if notice.records),
        flags={ids[owner]: flags for owner, flags in _sample_flags(matches, further, joined.owners).items()},
        record_keys=tuple(ids[owner] for owner in joined.owners.tolist()),
    )


def _match(records: Sequence[Record], reference: Reference, contaminants: Contaminants | None, job: Job) -> _Matches:
    loci = [locus for locus in reference.loci if len(locus.alignment)]
    numbers = {locus.name.casefold(): number for number, locus in enumerate(loci)}
    stated = np.array([numbers.get(record.locus.casefold(), -1) for record in records], np.int64)
    matchers = [matcher_for(locus.alignment.codes, locus.aligned) for locus in loci]
    sequences, split = [record.sequence for record in records], 0.6 if contaminants else 1.0
    unstated = np.array([not record.locus or UNNAMED_LOCUS in numbers for record in records], np.bool_)
    chosen, results = match_loci(sequences, matchers, job.part(0, split), stated, unstated)
    matches = _Matches(records, loci, stated, chosen, results, _judge(records, loci, chosen, results))
    _flag_second_templates(matches, sequences, matchers, job.silent())
    if contaminants:
        _set_aside_contaminants(matches, sequences, contaminants, job.part(split, 1))
    return matches


def _flag_second_templates(matches: _Matches, sequences: list[str], matchers: list[Matcher], job: Job) -> None:
    """Add remarks on records that hold two barcodes, and on mixed traces."""
    loci, chosen, remarks = matches.loci, matches.chosen, matches.remarks
    for number, (locus, placed, matcher) in enumerate(zip(loci, matches.results, matchers, strict=True)):
        for row in find_second_barcodes(sequences, np.flatnonzero(chosen == number), placed, locus, matcher, job):
            remarks[row] = with_second_barcode(remarks.get(row, ()), locus)
    for row, record in enumerate(matches.records):
        if record.traces and (flag := flag_traces(record, loci[chosen[row]] if chosen[row] >= 0 else None)):
            remarks.setdefault(row, []).append(flag)


def _set_aside_contaminants(matches: _Matches, sequences: list[str], contaminants: Contaminants, job: Job) -> None:
    """A record that matches a contaminant loses its place at every locus."""
    distances = partial(_library_distances, matches, job.silent())
    for row, flag in flag_contaminants(contaminants, sequences, distances, job).items():
        matches.remarks[row] = [flag, *(old for old in matches.remarks.get(row, ()) if old.kind in _SECOND_TEMPLATE)]
        matches.chosen[row] = -1
        for placed in matches.results:
            placed.matched[row] = 0


def _library_distances(matches: _Matches, job: Job, records: Ints) -> Floats:
    """From each of these records to its nearest reference; infinite if it is unusable."""
    distances = np.full(len(records), np.inf)
    for number, (locus, placed) in enumerate(zip(matches.loci, matches.results, strict=True)):
        if (here := matches.chosen[records] == number).any():
            one_group = np.zeros(len(locus.owners), np.int64)
            hits = locus_index(locus).search(placed.codes[records[here]], one_group, 1, METRIC, job)
            distances[here] = hits.distance[:, 0]
    return distances


def _join(matches: _Matches, decided: Collection[str]) -> tuple[Joined, tuple[str, ...]]:
    """The records joined into samples, and the ids that were given two alleles at a locus not marked as diploid."""
    records, loci, chosen, several = matches.records, matches.loci, matches.chosen, matches.several
    haploid = [not locus.diploid and ORGANELLAR.fullmatch(locus.name) for locus in loci]
    copies = Counter((r.id, n) for r, n in zip(records, chosen.tolist(), strict=True) if n >= 0 and haploid[n])
    of_two_specimens = {name for (name, _), count in copies.items() if count > 1}
    last_used = int(chosen.max(initial=0))
    alleles: dict[str, None] = {}

    def locus_of(record: int) -> int | str:
        """An unusable record joins a usable one of its id only if it says that it is of another locus."""
        if chosen[record] >= 0:
            return int(chosen[record])
        return int(matches.stated[record]) if matches.stated[record] >= 0 else records[record].locus or last_used

    def are_alleles(one: int, other: int) -> bool:
        number = chosen[one]
        if number < 0 or chosen[other] != number or not (several or loci[number].diploid):
            return False
        pair = matches.results[number].codes[[one, other]]
        if records[one].id in of_two_specimens or _difference(pair, loci[number].aligned) > ALLELE_DISTANCE:
            return False
        if not loci[number].diploid:
            alleles[records[one].id] = None
        return True

    return join_samples(records, locus_of, are_alleles, chosen >= 0, decided), tuple(alleles)


def _sample_flags(matches: _Matches, further: list[Ints], owners: Ints) -> dict[int, tuple[Flag, ...]]:
    """The remarks on records as flags on their samples, by locus, each naming its own where there are several."""
    records, chosen = matches.records, matches.chosen
    usable = set(owners[chosen >= 0].tolist())
    spanning = {row for rows in further for row in rows.tolist()}
    name_loci = matches.several or bool(spanning)
    flags: dict[int, tuple[Flag, ...]] = defaultdict(tuple)
    for record, found in sorted(matches.remarks.items(), key=lambda item: (chosen[item[0]], item[0])):
        owner = int(owners[record])
        if chosen[record] < 0 and owner in usable:
            label = f"The {records[record].locus} record" if records[record].locus else "One record"
            found = [replace(flag, text=f"{label} was not used. {flag.text}", effect=Effect.NOTE) for flag in found]
        elif name_loci and chosen[record] >= 0:
            found = [replace(flag, text=f"{matches.loci[chosen[record]].name}: {flag.text}") for flag in found]
        # What one locus cuts from a record that holds two loci is the other.
        flags[owner] += tuple(flag for flag in found if record not in spanning or flag.kind not in CUTS)
    for locus, placed, rows in zip(matches.loci, matches.results, further, strict=True):
        for record, found in sorted(flag_rows(placed, rows, locus).items()) if len(rows) else ():
            named = (replace(flag, text=f"{locus.name}: {flag.text}") for flag in found if flag.kind not in CUTS)
            flags[int(owners[record])] += tuple(named)
    return flags


def _on_locus(matches: _Matches, number: int, further: Ints, owners: Ints, ids: tuple[str, ...]) -> Locus:
    """One of the library's loci with the samples' rows in place of its own, in the samples' order."""
    rows = np.r_[np.flatnonzero(matches.chosen == number), further]
    rows = rows[np.argsort(owners[rows], kind="stable")]
    alignment = Alignment(tuple(ids[owner] for owner in owners[rows].tolist()), matches.results[number].codes[rows])
    return replace(matches.loci[number], alignment=alignment, owners=owners[rows])


def _mislabelled(records: Sequence[Record], loci: list[Locus], chosen: Ints) -> list[Notice]:
    """Records that state one locus and match another."""
    found: dict[tuple[str, str], list[str]] = defaultdict(list)
    for record, number in zip(records, chosen.tolist(), strict=True):
        if record.locus and number >= 0:
            found[record.locus, loci[number].name].append(record.id)
    return [
        Notice(f"Samples labelled {stated} match the library's {matched}, and were taken for that", tuple(ids))
        for (stated, matched), ids in sorted(found.items())
        if not matched.casefold().startswith((stated.casefold(), UNNAMED_LOCUS))
    ]


def _further_rows(records: Sequence[Record], chosen: Ints, results: list[Placed], owners: Ints) -> list[Ints]:
    """For each locus, the records that hold it beside their main one, as a genome or a joined matrix does."""
    spare = np.zeros(len(records), np.int64)
    for number, placed in enumerate(results if len(results) > 1 else ()):
        for row in np.flatnonzero(chosen == number).tolist():
            spare[row] = records[row].length - placed.matched[row] + _SHARED_BASES
    further: list[Ints] = []
    for number, placed in enumerate(results):
        fits = (placed.matched >= _FURTHER_BASES) & (placed.matched <= spare)
        rows = np.flatnonzero(fits & ~np.isin(owners, owners[chosen == number]))
        spare[rows] -= placed.matched[rows]
        further.append(rows[np.unique(owners[rows], return_index=True)[1]])
    return further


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
