"""What a person needs in order to judge one call: the part of the library that lies around the sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from barcodegui.align.neighbourhood import align_neighbourhood
from barcodegui.core.alignment import stack_rows
from barcodegui.core.arrays import Codes
from barcodegui.core.distance import DEFAULT_METRIC, Metric
from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.evidence.distribution_map import DistributionMap, distribution_map
from barcodegui.evidence.labelled_tree import LabelledTree, tree_of_tips
from barcodegui.evidence.nearby import Neighbour, nearby_haplotypes
from barcodegui.evidence.network import Network, haplotype_network
from barcodegui.evidence.parents import Parents, parents_of
from barcodegui.evidence.sites import Sites, differing_sites
from barcodegui.evidence.tips import Tip, sample_tip, specimen_tip
from barcodegui.evidence.translation import ReadingFrame, reading_frames
from barcodegui.identify.calls import Call
from barcodegui.library.build import UNNAMED_LOCUS
from barcodegui.library.specimens import Locus, Reference, Samples
from barcodegui.library.training import locus_index
from barcodegui.phylo.build import TreeOptions

NEAREST_COLUMNS = ("id", "name", "distance", "differences", "overlap")
NONE_NEAR = Table("Nearest specimens", NEAREST_COLUMNS, ())
NO_CALLS: Mapping[str, Call] = {}
LEAST_CANDIDATE = 0.02  # probability
LISTED_CANDIDATES = 4  # of the call, which the tree holds however unlikely
LEAST_RADIUS = 0.02  # within which other samples are shown
OTHER_SAMPLES = {True: 4, False: 2}  # that need review, and that do not
SAMPLE_HAPLOTYPES = 30  # among which those are sought


@dataclass(frozen=True, eq=False)
class Evidence:
    subject: str
    locus: str
    note: str = ""  # why some of the rest is missing
    scope: str = ""  # which sequences the figures hold
    distance: float | None = None  # to the nearest specimen that is named to species
    nearest: Table = NONE_NEAR
    tree: LabelledTree | None = None
    sites: Sites | None = None
    network: Network | None = None
    parents: Parents | None = None  # if the sample is a chimera, at whichever locus
    frames: Sequence[ReadingFrame] = ()  # at each of the sample's loci that codes for a protein
    map: DistributionMap | None = None


class _Row(NamedTuple):
    tip: Tip
    codes: Codes


def gather(
    reference: Reference,
    samples: Samples,
    call: Call,
    job: Job,
    locus: str | None = None,
    *,
    calls: Mapping[str, Call] = NO_CALLS,
    metric: Metric = DEFAULT_METRIC,
) -> Evidence:
    """At the named locus, or else the one that decided the call, or the sample's first. `calls` label the samples."""
    sample = samples.positions.get(call.query, -1)
    placed = _locus_of(samples.loci, sample, locus or call.deciding_locus)
    library = reference.locus(placed.name) if placed else None
    if placed is None or library is None:
        return _lacking(call.query, locus)
    tip = replace(sample_tip(call.query, calls.get(call.query, call)), species="")
    own = [_Row(tip, codes) for codes in placed.alignment.codes[placed.owners == sample]]
    likely = [candidate.species for candidate in call.candidates if candidate.probability >= LEAST_CANDIDATE]
    parents = parents_of(reference, samples, call)
    species = [tip.species for tip in parents.tips] if parents else []
    species += [call.species, *call.tied, *(each.species for each in call.loci), *likely]
    listed = [candidate.species for candidate in call.candidates[:LISTED_CANDIDATES]]
    neighbours, species, leading = nearby_haplotypes(
        reference, library, own[0].codes, species, metric, job, also=listed
    )
    if neighbours:
        rival = next((each.distance for each in neighbours if each.tip.species not in ("", *species[:1])), 0)
        own += _other_samples(samples, placed, sample, own[0].codes, max(rival, LEAST_RADIUS), calls, metric, job)
    evidence = _assemble(library, own, neighbours, species, leading, metric, job)
    tied = [one.species for one in call.candidates if one.distance == evidence.distance and one.species in species]
    mapped = list(dict.fromkeys([*species[:leading], *tied, *species[:2]]))
    distribution = distribution_map(reference, samples, tip, mapped, evidence.tree.colours) if evidence.tree else None
    return replace(evidence, parents=parents, frames=reading_frames(reference, samples, sample), map=distribution)


def gather_specimen(
    reference: Reference, specimen_id: str, job: Job, locus: str | None = None, *, metric: Metric = DEFAULT_METRIC
) -> Evidence:
    """The same around a library specimen, with the rest of the species that it is named as."""
    specimen = reference.positions.get(specimen_id, -1)
    library = _locus_of(reference.loci, specimen, locus)
    if library is None:
        return _lacking(specimen_id, locus)
    tip = specimen_tip(reference, specimen)
    own = [_Row(tip, codes) for codes in library.alignment.codes[library.owners == specimen]]
    neighbours, species, leading = nearby_haplotypes(
        reference, library, own[0].codes, [tip.species], metric, job, specimen
    )
    return _assemble(library, own, neighbours, species, leading, metric, job)


def _locus_of(loci: Sequence[Locus], owner: int, name: str | None) -> Locus | None:
    return next((locus for locus in loci if name in (None, locus.name) and (locus.owners == owner).any()), None)


def _lacking(subject: str, locus: str | None) -> Evidence:
    return Evidence(subject, locus or "", f"{subject} has no usable sequence{' at ' + locus if locus else ''}.")


def _other_samples(
    samples: Samples,
    locus: Locus,
    sample: int,
    query: Codes,
    radius: float,
    calls: Mapping[str, Call],
    metric: Metric,
    job: Job,
) -> list[_Row]:
    """One sample of each of the nearest haplotypes within the radius: a few to review, and fewer of the rest."""
    index, room, rows = locus_index(locus), dict(OTHER_SAMPLES), []
    hits = index.search(query[None], index.haplotype, SAMPLE_HAPLOTYPES, metric, job.inner(), np.array([sample]))
    for row in hits.row[hits.distance <= radius].tolist():
        id = samples.ids[locus.owners[row]]
        tip = sample_tip(id, calls.get(id))
        if room[tip.needs_review]:
            room[tip.needs_review] -= 1
            rows.append(_Row(tip, locus.alignment.codes[row]))
    return rows


def _assemble(
    locus: Locus,
    own: Sequence[_Row],
    neighbours: Sequence[Neighbour],
    species: Sequence[str],
    leading: int,
    metric: Metric,
    job: Job,
) -> Evidence:
    """`own` is the subject's sequences and then other samples'; the first `leading` species are the candidates."""
    subject = own[0].tip
    if not neighbours:
        return Evidence(subject.id, locus.name, f"{subject.id} shares too few sites with any specimen of the library.")
    tips = [*(row.tip for row in own), *(each.tip for each in neighbours)]
    codes = stack_rows([np.array([row.codes for row in own]), locus.alignment.codes[[each.row for each in neighbours]]])
    if not locus.aligned:
        codes = align_neighbourhood(codes[0], codes[1:])
    scope = "Nearest haplotypes" if locus.name == UNNAMED_LOCUS else f"Nearest haplotypes at {locus.name}"
    if not locus.aligned:
        scope += ", gaps ignored"  # although they count in the distances of such a locus
    tree = tree_of_tips(tips, codes, locus.diploid, TreeOptions(metric=metric), job.inner(), first=species)
    tree = replace(
        tree,
        caption=f"{scope}; NJ, {metric.distance}",
        focus=next((index for index, tip in enumerate(tree.tips) if tip is subject), -1),
        open_species=species[:leading],
    )
    compared = species[: max(2, leading)]
    near = max((each.distance for each in neighbours if each.tip.species in species[:leading]), default=np.inf)
    unnamed = [each.tip for each in neighbours if not each.tip.species and each.distance <= near]
    rows = [
        row
        for row, tip in enumerate(tips)
        if tip is subject or (not tip.sample and tip.species in compared) or tip in unnamed
    ]
    chosen = [tips[row] for row in rows]
    return Evidence(
        subject=subject.id,
        locus=locus.name,
        note=" ".join(f"{notice}." for notice in tree.notices if notice.records),
        scope=scope,
        distance=next((each.distance for each in neighbours if each.tip.species), None),
        nearest=_nearest_table(neighbours),
        tree=tree,
        sites=differing_sites(chosen, codes[rows], compared, tree.colours, locus.aligned),
        network=replace(haplotype_network(chosen, codes[rows], tree.colours, metric), note=scope),
    )


def _nearest_table(neighbours: Sequence[Neighbour]) -> Table:
    listed = [(each, tip) for each in neighbours for tip in each.specimens]
    more = [key for key in dict.fromkeys(key for _, tip in listed for key in tip.meta) if key not in NEAREST_COLUMNS]
    rows = [
        (tip.id, tip.name, each.distance, each.differences, each.overlap, *map(tip.meta.get, more))
        for each, tip in listed
    ]
    return Table(NONE_NEAR.title, (*NEAREST_COLUMNS, *more), rows)
