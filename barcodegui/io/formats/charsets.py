"""The loci that the CHARSETs of a NEXUS matrix mark out."""

import re
from collections.abc import Mapping

import numpy as np

from barcodegui.core.arrays import Bools
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.loci import known_locus, locus_among_words

OTHER_SITES = "other sites"
_LEAST_SITES = 50
_MOST_SETS = 200
_RANGE = lazy_pattern(r"([0-9]{1,9}|\.)(?:-([0-9]{1,9}|\.))?(?:\\([1-9][0-9]{0,8}))?")
_CODON_POSITION = lazy_pattern(
    r"(?i)[_. -]*(?:(?:pos|position|codon|nt|cp)[_.]?[123]+|1st|2nd|3rd)(?:_?pos)?$|[_.][123]$"
)
_PART_OF_ITS = lazy_pattern(r"(?i)ITS[_ -]?[12]?|5[._]?8S")


def charset_loci(charsets: Mapping[str, str], sites: int) -> dict[str, Bools]:
    """The sites of each locus, or nothing unless there are several and one is a known marker.

    Sets also mark codon positions, stems, doubtful stretches and groups of genes, which are no loci.
    """
    if len(charsets) > _MOST_SETS:
        return {}
    sets: dict[str, Bools] = {}
    named: dict[str, Bools] = {}
    for name, members in charsets.items():
        sets[name.casefold()] = chosen = _sites(members, sets, sites)
        locus = _locus_of(name)
        named[locus] = named.get(locus, chosen) | chosen
    loci: dict[str, Bools] = {}
    free = np.ones(sites, np.bool_)
    for locus in sorted(named, key=lambda name: (not known_locus(name), named[name].sum())):
        indices = np.flatnonzero(named[locus])
        is_stretch = len(indices) >= _LEAST_SITES and indices[-1] - indices[0] < len(indices)
        if len(indices) and (is_stretch or known_locus(locus)) and free[indices].all():
            loci[locus], free[indices] = named[locus], False
    if len(loci) < 2 or not any(map(known_locus, loci)):
        return {}
    return loci | ({OTHER_SITES: free} if free.sum() >= _LEAST_SITES else {})


def _locus_of(name: str) -> str:
    gene = _CODON_POSITION.sub("", name) or name
    return "ITS" if _PART_OF_ITS.fullmatch(name) else locus_among_words(gene) or gene


def _sites(members: str, earlier: Mapping[str, Bools], sites: int) -> Bools:
    r"""Members are sites, ranges such as `3-.\3`, and the names of earlier sets."""
    chosen = np.zeros(sites, np.bool_)
    for member in re.sub(r" ?([-\\]) ?", r"\1", " ".join(members.replace(",", " ").split())).split():
        if found := _RANGE.fullmatch(member):
            first, last = (sites if end == "." else int(end) for end in (found[1], found[2] or found[1]))
            chosen[max(0, first - 1) : last : int(found[3] or 1)] = True
        else:
            chosen |= earlier.get(member.strip("'").casefold(), False)
    return chosen
