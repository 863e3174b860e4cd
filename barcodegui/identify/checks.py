"""Checks that flag samples. `assign.py` lists them in the order in which they run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from barcodegui.align.reads import spaced
from barcodegui.core.alphabet import BASE_INDEX, MISSING
from barcodegui.core.arrays import Bools, Codes, Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.identify import contamination, control_checks, reasons
from barcodegui.identify.calls import Call, Verdict
from barcodegui.identify.constants import HETEROZYGOUS_SHARE, MIXED_SHARE, MIXED_SITES, OUT_OF_RANGE_KM, RANGE_RECORDS
from barcodegui.identify.probability.locus_hits import SearchHits
from barcodegui.identify.probability.species import LocusHits, SpeciesProbabilities
from barcodegui.identify.probability.weighed import Weighed
from barcodegui.library.neighbours import aligned_around
from barcodegui.library.places import Ranges, places_of
from barcodegui.library.read_checks import measure
from barcodegui.library.samples import SampleRole
from barcodegui.library.specimens import Effect, Flag, FlagKind, Reference, Samples

Raised = Iterator[tuple[int, Flag]]  # the index of a sample, and a flag for it
_BATCH = 512
_GAUGED_ROWS = 500
_MIXED_RIVALS = 4  # species that are tried as the second part of a mixture


@dataclass(frozen=True, eq=False)
class Checked:
    """What a check may look at."""

    reference: Reference
    samples: Samples
    weighed: Weighed
    metric: Metric
    job: Job

    def chances(self, samples: Ints, job: Job) -> Iterator[tuple[int, SpeciesProbabilities]]:
        """The evidence is taken from its arrays for a few hundred of these samples at a time, which saves memory."""
        for start in range(0, len(samples), _BATCH):
            job.report(start / len(samples))
            batch = samples[start : start + _BATCH]
            yield from zip(batch.tolist(), self.weighed.of(batch, job), strict=True)

    def samples_with(self, test: Callable[[SearchHits], Bools]) -> Ints:
        """Those with a sequence that passes a test, which answers for each query of a search."""
        return np.flatnonzero(self.weighed.hits.count(test)[self.weighed.cases.of_sample])


def far_from_everything(run: Checked) -> Raised:
    for index in run.samples_with(lambda hits: hits.far & ~hits.search.short).tolist():
        if not any(flag.severe for flag in run.samples.flags.get(run.samples.ids[index], ())):
            yield index, contamination.FAR


def odd_references(run: Checked) -> Raised:
    reference = run.reference
    for index, chances in run.chances(run.samples_with(lambda hits: hits.on_outlier), run.job):
        for seen in chances.hits:
            if seen.outlier:
                specimen = seen.first.specimen
                text = (
                    f"Its match, {reference.ids[specimen]}, is {seen.outlier.how_far} the rest of the genus "
                    f"{reference.taxa[specimen].genus}, so that reference may be a contaminant or mislabelled."
                )
                ids = (reference.ids[specimen],)
                yield index, Flag(FlagKind.ODD_REFERENCE, text, Effect.DOUBT, locus=seen.locus_name, references=ids)


def mixtures(run: Checked) -> Raised:
    """Reads that show both bases at the sites that separate two species.

    At a diploid locus those are alleles. So they are where the library is full of them, if another locus can decide.
    """
    for locus in (locus for locus in run.samples.loci if not locus.diploid):
        codes, theirs = locus.alignment.codes, run.reference.locus(locus.name) or locus
        some = theirs.alignment.codes[spaced(len(theirs.owners), _GAUGED_ROWS)]
        heterozygous = _are_mixed(some).sum() > HETEROZYGOUS_SHARE * len(some)
        rows = np.flatnonzero(_are_mixed(codes))
        for row, (index, chances) in zip(rows.tolist(), run.chances(locus.owners[rows], run.job), strict=True):
            hits = chances.hits
            for seen in hits if len(hits) == 1 or not heterozygous else ():
                if seen.locus_name == locus.name and (flag := _mixture(run.reference, seen, codes[row])):
                    yield index, flag
                    break


def _are_mixed(codes: Codes) -> Bools:
    mixed: Bools = measure(codes, diploid=True)[0] - measure(codes)[0] >= MIXED_SITES
    return mixed


def _mixture(reference: Reference, seen: LocusHits, read: Codes) -> Flag | None:
    species = list(seen.matches)[: 1 + _MIXED_RIVALS]
    local, read = aligned_around(seen.training, np.array([seen.matches[one].row for one in species]), read)
    first, others = local.codes[0], local.codes[1:]
    separating = (BASE_INDEX[first] != MISSING) & (BASE_INDEX[others] != MISSING) & (others != first) & (read > 0)
    both, sites = (separating & (read == first | others)).sum(axis=1), separating.sum(axis=1)
    fitting = np.flatnonzero((both >= MIXED_SITES) & (both >= MIXED_SHARE * sites))
    if not len(fitting):
        return None
    rival = int(fitting[both[fitting].argmax()])
    text = (
        f"It has both bases at {both[rival]} of the {sites[rival]} sites that separate {reference.species[species[0]]} "
        f"from {reference.species[species[rival + 1]]}, so it may be a mixture of the two, or a hybrid."
    )
    ids = tuple(reference.ids[seen.matches[one].specimen] for one in (species[0], species[rival + 1]))
    return Flag(FlagKind.MIXTURE, text, Effect.DOUBT, locus=seen.locus_name, references=ids)


def controls_with_sequence(run: Checked) -> Raised:
    for sample, role in run.samples.controls.items():
        index, kinds = run.samples.positions[sample], [flag.kind for flag in run.samples.flags.get(sample, ())]
        if role is SampleRole.POSITIVE_CONTROL:
            yield index, control_checks.POSITIVE
        elif run.weighed.hits.sequences[run.weighed.cases.of_sample[index]] or FlagKind.CONTAMINANT in kinds:
            yield index, control_checks.CONTROL


def field_names(run: Checked, calls: Sequence[Call]) -> Raised:
    for index, (call, taxon) in enumerate(zip(calls, run.samples.taxa, strict=True)):
        is_blank = run.samples.controls.get(call.query) is SampleRole.NEGATIVE_CONTROL
        if taxon.label and not is_blank and (flag := contamination.field_disagreement(call, taxon, run.reference)):
            yield index, flag


def out_of_range(run: Checked, calls: Sequence[Call]) -> Raised:
    """Samples that are further from every record of their species than its records are from their own centre."""
    places, reference = places_of(run.samples), run.reference
    named = [
        (index, reference.species_numbers[call.species])
        for index in np.flatnonzero(places.located).tolist()
        if (call := calls[index]).species and call.verdict is not Verdict.UNKNOWN
    ]
    if not named:
        return
    ranges, (indices, species) = Ranges.of(reference), np.array(named).T
    away, records = ranges.to_nearest_record(places.points[indices], species), ranges.mapped_records[species]
    for one in np.flatnonzero((records >= RANGE_RECORDS) & (away > np.maximum(OUT_OF_RANGE_KM, ranges.radii[species]))):
        text = (
            f"It was collected {reasons.kilometres(away[one])} from the nearest of the {records[one]:,} mapped records "
            f"of {reference.species[species[one]]}. Check its coordinates and its label."
        )
        yield int(indices[one]), Flag(FlagKind.OUT_OF_RANGE, text, Effect.REVIEW)


def shared_with_controls(run: Checked, calls: Sequence[Call]) -> Raised:
    for sharing in control_checks.shared_with_controls(run.samples, calls):
        flag = control_checks.sharing_flag(run.samples, sharing)
        yield from ((index, flag) for index in sharing.samples)
