"""Single linkage: the shortest links that connect the sequences of a locus, found with no matrix of distances."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from barcodegui.core.alignment import haplotypes
from barcodegui.core.arrays import Bools, Codes, Floats, Ints
from barcodegui.core.components import components, find_root, unite
from barcodegui.core.job import Job
from barcodegui.core.kernels import kernel
from barcodegui.library.aligned_links import aligned_links
from barcodegui.library.read_checks import measure
from barcodegui.library.specimens import Locus

FRAGMENT = 0.6  # of the median length. A shorter read may match two species, so it never links them.


@dataclass(frozen=True, eq=False)
class Linkage:
    """A minimum spanning forest of haplotypes. Its links, shortest first, are the joins of a single-linkage tree."""

    haplotype: Ints  # of each row
    first: Ints  # one row of each haplotype
    ends: Ints  # the two haplotypes of each link
    lengths: Floats  # K2P

    def groups(self, kept: Bools) -> Ints:
        """The group of each haplotype, when only these links are kept."""
        return components(len(self.first), self.ends[kept, 0], self.ends[kept, 1])

    @cached_property
    def sides(self) -> Ints:
        """The two nodes that each link joins. Haplotypes are the first nodes, and each link then makes another."""
        sides = np.empty_like(self.ends)
        _join_nodes(self.ends, np.arange(len(self.first) + len(self.ends)), sides)
        return sides

    def totals(self, values: Floats) -> Floats:
        """For each node, the sum of these values of its haplotypes."""
        totals: Floats = np.r_[values.astype(float), np.zeros(len(self.ends))]
        _add_up(self.sides, totals)
        return totals


def link_rows(locus: Locus, reach: float, job: Job) -> Linkage:
    """Links longer than `reach` are left out. The order of the rows changes nothing."""
    codes = locus.alignment.codes
    first, haplotype = haplotypes(codes)
    if len(first) < 2:
        return Linkage(haplotype, first, np.empty((0, 2), np.int64), np.empty(0))
    distinct = codes[first]
    fragments = fragments_among(distinct)
    if locus.aligned:
        ends, lengths = aligned_links(distinct, fragments, locus.diploid, reach, job)
    else:
        from barcodegui.align.near_pairs import near_pairs

        ends, lengths = near_pairs(distinct, fragments, locus.diploid, reach, job)
    order = np.argsort(lengths, kind="stable")
    needed = np.zeros(len(order), np.uint8)
    unite(ends[order], np.arange(len(first)), needed)
    return Linkage(haplotype, first, ends[order[needed > 0]], lengths[order[needed > 0]])


def fragments_among(codes: Codes) -> Bools:
    """Which rows have far fewer known bases than most."""
    bases = measure(codes)[0]
    short: Bools = bases < FRAGMENT * np.median(bases)
    return short


@kernel
def _join_nodes(ends: Ints, roots: Ints, sides: Ints) -> None:
    for link in range(len(ends)):
        for side in range(2):
            sides[link, side] = find_root(roots, ends[link, side])
            roots[sides[link, side]] = len(roots) - len(ends) + link


@kernel
def _add_up(sides: Ints, totals: Floats) -> None:
    for link in range(len(sides)):
        totals[len(totals) - len(sides) + link] = totals[sides[link, 0]] + totals[sides[link, 1]]
