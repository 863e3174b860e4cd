"""Sites whose base is fixed in one group and absent from those it is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from barcodegui.analysis.audit_survey import on_columns
from barcodegui.core.alignment import haplotypes
from barcodegui.core.alphabet import BASE_INDEX, GAP, LETTERS, MISSING, N
from barcodegui.core.arrays import Codes
from barcodegui.core.errors import LimitError
from barcodegui.core.job import Job
from barcodegui.core.table import Table

MOST_UNALIGNED = 1000


@dataclass(frozen=True, slots=True)
class Site:
    number: int  # from 1: the library's column, or the position in the group's longest sequence if it has no columns
    base: str
    others: str  # the bases that the compared groups have there

    def __str__(self) -> str:
        return f"{self.number}{self.base}"


def diagnostic_sites(own: Codes, compared: Sequence[Codes], aligned: bool, job: Job) -> tuple[Site, ...]:
    """A site counts only if at least half of the group, and some member of each compared group, was read there.

    An ambiguity code in a compared group may be any of its bases, and so may spoil a site.
    """
    if not compared:
        return ()
    numbers = np.arange(own.shape[1]) + 1
    if not aligned:
        own, *compared = _aligned([own, *compared], job)
        longest = own[(own != GAP).sum(axis=1).argmax()] != GAP
        numbers = np.cumsum(longest) * longest
    ours, theirs = _bases(own), np.zeros(own.shape[1], np.uint8)
    usable = (BASE_INDEX[ours] != MISSING) & (2 * (own == ours).sum(axis=0) >= len(own)) & (numbers > 0)
    for group in compared:
        job.check()
        bases = _bases(group)
        theirs |= bases
        usable &= bases != GAP
    return tuple(
        Site(int(numbers[site]), LETTERS[ours[site]], "/".join(b for b in "ACGT" if theirs[site] & LETTERS.index(b)))
        for site in np.flatnonzero(usable & (ours & theirs == 0)).tolist()
    )


def sites_table(sites: Sequence[Site]) -> Table:
    return Table("Diagnostic sites", ("site", "base", "others"), [(s.number, s.base, s.others) for s in sites])


def _bases(codes: Codes) -> Codes:
    found: Codes = np.bitwise_or.reduce(codes * (codes != N), axis=0)
    return found


def _aligned(groups: Sequence[Codes], job: Job) -> list[Codes]:
    rows = np.zeros((sum(map(len, groups)), max(group.shape[1] for group in groups)), np.uint8)
    ends = np.cumsum([len(group) for group in groups])
    for group, end in zip(groups, ends, strict=True):
        rows[end - len(group) : end, : group.shape[1]] = group
    distinct, places = haplotypes(rows)
    if len(distinct) > MOST_UNALIGNED and len(groups) > 2:  # two species are alike, and quick to align
        raise LimitError(
            f"This locus is not aligned, and diagnostic sites can be sought among at most {MOST_UNALIGNED:,} of its "
            f"sequences, not {len(distinct):,}. Compare with fewer species."
        )
    return np.split(on_columns(rows[distinct], False, job)[places], ends[:-1])
