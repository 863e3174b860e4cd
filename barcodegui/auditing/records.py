"""Faults of single records: stop codons, frameshifts, short sequences and duplicates."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from barcodegui.align.coding import find_coding
from barcodegui.auditing.findings import Finding, Problem
from barcodegui.core.alphabet import GAP, N
from barcodegui.core.arrays import Bools, Ints
from barcodegui.core.job import Job
from barcodegui.core.notices import NoticeKind
from barcodegui.core.text import listed
from barcodegui.library.specimens import Locus, Reference

SHORT_SHARE = 0.5  # of the median length
FULL_BARCODE = 500  # BOLD's standard; a sequence this long is never called short
IDENTIFIERS = ("voucher", "sample", "accession")


def known_lengths(locus: Locus) -> Ints:
    codes = locus.alignment.codes
    pieces = (codes[start : start + 10_000] for start in range(0, len(codes), 10_000))
    return np.concatenate([np.count_nonzero((piece != GAP) & (piece != N), axis=1) for piece in pieces])


def are_short(lengths: Ints) -> Bools:
    return lengths < min(FULL_BARCODE, SHORT_SHARE * float(np.median(lengths)))


def sequence_findings(reference: Reference, locus: Locus, lengths: Ints, job: Job) -> list[Finding]:
    def finding(problem: Problem, row: int, detail: str, weight: float) -> Finding:
        owner = locus.owners[row]
        return Finding(problem, (reference.ids[owner],), str(reference.taxa[owner]), detail, weight=weight)

    usual, findings = float(np.median(lengths)), []
    for row in np.flatnonzero(are_short(lengths)).tolist():
        detail = f"It has {lengths[row]:,} known bases, where most have about {usual:,.0f}."
        findings.append(finding(Problem.SHORT, row, detail, -int(lengths[row])))
    job.check()
    if locus.aligned and (coding := find_coding(locus.alignment.codes)):
        # A whole gene may be given with a base or two before its start, as COI is in flies.
        faults = replace(coding, codons=coding.codons[1:]).faults(locus.alignment.codes)
        for row in np.flatnonzero(faults.stops).tolist():
            stops = int(faults.stops[row])
            where = f"{stops} stop codons, the first" if stops > 1 else "a stop codon"
            detail = (
                f"It has {where} at site {faults.first_stop[row] + 1} ({coding.code_name} code): "
                "a pseudogene or a faulty read."
            )
            findings.append(finding(Problem.STOP_CODON, row, detail, stops))
        for row in np.flatnonzero((faults.frameshift >= 0) & (faults.stops == 0)).tolist():
            detail = f"Bases are added or lost at site {faults.frameshift[row] + 1}, and not in whole codons."
            findings.append(finding(Problem.FRAMESHIFT, row, detail, 0))
    return findings


def duplicate_records(reference: Reference) -> list[Finding]:
    """One specimen entered twice at a locus. Two specimens with the same sequence are no duplicates."""
    found = _repeated_ids(reference) + [f for locus in reference.loci for f in _repeated_vouchers(reference, locus)]
    return list({finding.specimens: finding for finding in reversed(found)}.values())


def _repeated_ids(reference: Reference) -> list[Finding]:
    details = {
        NoticeKind.EXACT_REPEATS: "The files hold this record more than once. Only one copy is used.",
        NoticeKind.REPEATED_IDS: "Another record came with the same id, so this one was given a suffix.",
    }
    return [
        Finding(
            Problem.DUPLICATE, (specimen,), str(reference.taxa[reference.positions[specimen]]), details[notice.kind]
        )
        for notice in reference.notices
        if notice.kind in details
        for specimen in notice.records
        if specimen in reference.positions
    ]


def _repeated_vouchers(reference: Reference, locus: Locus) -> list[Finding]:
    """A number alone may recur between collections, so the names or the sequences have to agree as well."""
    rows_of: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, owner in enumerate(locus.owners.tolist()):
        meta = reference.meta[owner]
        for key in IDENTIFIERS:
            if key in meta and re.search(r"\d", meta[key]):  # not "none" or "no voucher"
                rows_of[key, meta[key]].append(row)
    findings = []
    for (key, value), rows in rows_of.items():
        if len(rows) < 2 or len(owners := set(locus.owners[rows].tolist())) < 2:
            continue
        names = {reference.ids[owner]: str(reference.taxa[owner]) for owner in owners}
        distinct = sorted(set(names.values()))
        identical = bool((locus.alignment.codes[rows] == locus.alignment.codes[rows[0]]).all())
        if identical or len(distinct) == 1:
            kept, *again = sorted(names)
            detail = (
                f"It has the same {key} as {kept} ({value}), and {'the same' if identical else 'another'} sequence."
            )
            if len(distinct) > 1:
                detail += f" They are named {listed(distinct)}."
            weight = len(distinct)
            findings.append(
                Finding(Problem.DUPLICATE, tuple(again), names[again[0]], detail, locus.name, weight=weight)
            )
    return findings
