"""Grouping samples into clusters: by the library's species where it names them, and otherwise by their own gaps."""

from collections.abc import Mapping, Sequence

import numpy as np

from barcodegui.core.arrays import Bools, Ints, group_members
from barcodegui.core.components import find_root
from barcodegui.core.job import Job
from barcodegui.core.kernels import kernel
from barcodegui.identify.calls import Call, Verdict
from barcodegui.identify.clusters.clustering import LINK_UNIT, Clustering, SetAside
from barcodegui.identify.clusters.codes import give_codes
from barcodegui.identify.clusters.thresholds import REACH, LibraryGap, library_gap, link_terms, within_species
from barcodegui.library.linkage import Linkage, link_rows
from barcodegui.library.specimens import Flag, FlagKind, Locus, Reference, Samples
from barcodegui.taxonomy.ranks import Rank

# A sample with one of these flags is in no cluster.
_NEVER_CLUSTERED = {
    FlagKind.CONTAMINANT: SetAside.CONTAMINANT,
    FlagKind.CHIMERA: SetAside.CHIMERA,
}
# These may be errors of reading, so such a sample may join a cluster of sound ones, but founds none.
_PSEUDOGENE_SIGNS = {FlagKind.STOP_CODON, FlagKind.FRAMESHIFT, FlagKind.PSEUDOGENE}


def cluster_samples(
    samples: Samples,
    sequences: Mapping[str, str],
    job: Job,
    reference: Reference | None = None,
    calls: Sequence[Call] = (),
    previous: Clustering | None = None,
) -> Clustering:
    """`sequences` gives each sample as it was read, for new codes. Those of `previous` are kept, and so are its edits.

    Of several loci, the one that should group most samples rightly is used first. Samples that lack it wait for the
    next, and so join the others only through a name.
    """
    job.report(0, "Clustering the samples")
    reference, call_of = _if_of_species(reference), {call.query: call for call in calls}
    flags = [call_of[key].flags if key in call_of else samples.flags.get(key, ()) for key in samples.ids]
    set_aside, suspect = _screen(samples, flags)
    named = list(map(call_of.get, samples.ids)) if reference else [None] * len(samples)
    waiting = np.array([key not in set_aside for key in samples.ids], bool)
    links, kept = _link_samples(samples, waiting, reference, named, job.part(0, 0.9))

    anchors = _anchors(samples.ids, named, previous)
    roots = np.arange(len(samples))
    _join(np.ascontiguousarray(links[kept, :2]), anchors, roots)
    has_sequence = np.zeros(len(samples), bool)
    for locus in samples.loci:
        has_sequence[locus.owners] = True
    usable = waiting & has_sequence
    founded = np.isin(roots, roots[usable & (~suspect | (anchors >= 0))])
    set_aside |= {samples.ids[index]: SetAside.UNUSABLE for index in np.flatnonzero(waiting & ~usable).tolist()}
    set_aside |= {samples.ids[index]: SetAside.PSEUDOGENE for index in np.flatnonzero(usable & ~founded).tolist()}

    order, starts = group_members(np.where(usable & founded, roots, -1), len(samples))
    keys = [samples.ids[index] for index in order.tolist()]
    groups = [keys[starts[root] : starts[root + 1]] for root in np.flatnonzero(np.diff(starts)).tolist()]
    before, retired = (previous.code_of, previous.retired) if previous else ({}, ())
    codes, changes = give_codes(groups, sequences, before, retired)
    code_of = {key: code for code, group in zip(codes, groups, strict=True) for key in group}
    in_use = set(codes)
    return Clustering(
        keys=samples.ids,
        codes=tuple(code_of.get(key, "") for key in samples.ids),
        links=links,
        set_aside=set_aside,
        edited=tuple(code for code in previous.edited if code in in_use) if previous else (),
        retired=(*retired, *sorted(set(before.values()) - in_use)),
        changes=changes,
        with_library=reference is not None,
    )


def link_ahead(samples: Samples, flags: Sequence[tuple[Flag, ...]], reference: Reference | None, job: Job) -> None:
    """Make the searches of `cluster_samples`, which need each sample's flags but not its call. The loci keep them."""
    set_aside, _ = _screen(samples, flags)
    _link_loci(samples, np.array([key not in set_aside for key in samples.ids], bool), _if_of_species(reference), job)


def _if_of_species(reference: Reference | None) -> Reference | None:
    """A library of genera or subspecies says nothing of where species part."""
    return reference if reference is not None and reference.rank is Rank.SPECIES else None


def _screen(samples: Samples, flags: Sequence[tuple[Flag, ...]]) -> tuple[dict[str, SetAside], Bools]:
    """The samples that may be in no cluster, and whether each sample may be a pseudogene."""
    set_aside = dict.fromkeys(samples.controls, SetAside.CONTROL)
    suspect = np.zeros(len(samples), bool)
    for index, (key, held) in enumerate(zip(samples.ids, flags, strict=True)):
        for flag in held:
            if flag.kind in _NEVER_CLUSTERED and flag.severe:
                set_aside.setdefault(key, _NEVER_CLUSTERED[flag.kind])
            suspect[index] |= flag.kind in _PSEUDOGENE_SIGNS and flag.severe
    return set_aside, suspect


def _link_samples(
    samples: Samples, wanted: Bools, reference: Reference | None, calls: Sequence[Call | None], job: Job
) -> tuple[Ints, Bools]:
    """The links among these samples, shortest first, as in `Clustering`; and whether each lies within a species."""
    # A call's distances are those of its deciding locus, so they serve only where there is one.
    one_locus = sum(len(locus.owners) > 0 for locus in samples.loci) == 1
    relatives = np.array([_distance_to_relative(call) if one_locus else np.nan for call in calls])
    links, kept = [np.empty((0, 3), np.int64)], [np.empty(0, bool)]
    for of_row, linkage, gap in _link_loci(samples, wanted, reference, job):
        owners = of_row[linkage.first]
        nearest = np.full(len(owners), np.nan)
        np.fmin.at(nearest, linkage.haplotype, relatives[of_row])
        twins = np.column_stack([of_row, owners[linkage.haplotype], np.zeros(len(of_row), np.int64)])
        twins = twins[twins[:, 0] != twins[:, 1]]
        links += [twins, np.column_stack([owners[linkage.ends], np.rint(linkage.lengths / LINK_UNIT).astype(np.int64)])]
        kept += [np.ones(len(twins), bool), within_species(link_terms(linkage, gap, nearest), linkage.lengths)]
    return np.vstack(links), np.concatenate(kept)


def _link_loci(
    samples: Samples, wanted: Bools, reference: Reference | None, job: Job
) -> list[tuple[Ints, Linkage, LibraryGap | None]]:
    """For each locus that is used: the sample of each row that it links, the links, and the library's gap."""
    waiting, step = wanted.copy(), job.silent()
    gaps: dict[Locus, LibraryGap | None] = {}
    for locus in samples.loci:
        held = reference.locus(locus.name) if reference and len(locus.owners) else None
        gaps[locus] = library_gap(reference, held, step) if reference and held else None

    def promise(locus: Locus) -> float:
        gap = gaps[locus]
        return len(np.unique(locus.owners[waiting[locus.owners]])) * (gap.resolution if gap else 1)

    linked = []
    for index, locus in enumerate(sorted(samples.loci, key=promise, reverse=True)):
        rows = np.flatnonzero(waiting[locus.owners])
        if len(rows):
            linkage = _linkage(locus, rows, job.part(index / len(gaps), (index + 1) / len(gaps)))
            linked.append((locus.owners[rows], linkage, gaps[locus]))
            waiting[locus.owners] = False
    return linked


def _linkage(locus: Locus, rows: Ints, job: Job) -> Linkage:
    def link() -> Linkage:
        return link_rows(locus if len(rows) == len(locus.owners) else locus.take(rows), REACH, job)

    return locus.derived(("linkage", rows.tobytes()), link)


def _distance_to_relative(call: Call | None) -> float:
    """To the nearest library species that the sample is not taken for."""
    if call is None:
        return np.nan
    own = "" if call.verdict is Verdict.UNKNOWN else call.species
    distances = [each.distance for each in call.candidates if each.species != own and each.distance is not None]
    return min(distances) if distances else np.nan


def _anchors(keys: Sequence[str], calls: Sequence[Call | None], previous: Clustering | None) -> Ints:
    """A number for each sample whose cluster is settled, by the user's edit or by a confident name; else -1."""
    species = [call.species if call and call.verdict is Verdict.CONFIDENT else "" for call in calls]
    edited = set(previous.edited) if previous else set()
    pinned = {key: code for key, code in previous.code_of.items() if code in edited} if previous else {}
    overruled = {name for key, name in zip(keys, species, strict=True) if key in pinned} | {""}
    numbers: dict[tuple[bool, str], int] = {}
    anchors = np.full(len(keys), -1)
    for index, (key, name) in enumerate(zip(keys, species, strict=True)):
        if key in pinned or name not in overruled:
            anchors[index] = numbers.setdefault((key in pinned, pinned.get(key, name)), len(numbers))
    return anchors


@kernel
def _join(pairs: Ints, anchors: Ints, roots: Ints) -> None:
    """Join the samples of each anchor, and then each pair in turn unless that would bring two anchors together."""
    first = np.full(len(anchors), -1)
    for sample in range(len(anchors)):
        if anchors[sample] >= 0:
            if first[anchors[sample]] < 0:
                first[anchors[sample]] = sample
            roots[sample] = first[anchors[sample]]
    for pair in range(len(pairs)):
        one, other = find_root(roots, pairs[pair, 0]), find_root(roots, pairs[pair, 1])
        if anchors[one] < 0:
            roots[one] = other
        elif anchors[other] < 0:
            roots[other] = one
    for sample in range(len(roots)):
        roots[sample] = find_root(roots, sample)
