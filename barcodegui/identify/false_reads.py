"""Flags for reads that a comparison with the library shows to be no true barcode: chimeras and pseudogenes."""

from collections.abc import Iterator

import numpy as np

from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.identify.chimeras import Chimera, find_chimeras
from barcodegui.identify.probability.cases import shared_loci
from barcodegui.identify.pseudogenes import Pseudogene, find_pseudogenes
from barcodegui.library.neighbours import locus_training
from barcodegui.library.read_checks import pseudogene_cause
from barcodegui.library.specimens import Effect, Flag, FlagKind, Locus, Reference, Samples

_BROKEN_FRAME = (FlagKind.STOP_CODON, FlagKind.FRAMESHIFT)
_LISTED_SITES = 5


def flag_false_reads(reference: Reference, samples: Samples, metric: Metric, job: Job) -> Iterator[tuple[int, Flag]]:
    """The index of a sample, with a flag for it. Each distinct sequence is examined once."""
    loci = shared_loci(reference, samples)
    for number, (locus, placed) in enumerate(loci.items()):
        training, step = locus_training(reference, locus), job.part(number / len(loci), (number + 1) / len(loci))
        reads, indices = placed.haplotypes
        hits = training.nearest_species(reads, metric, step.part(0, 0.1))  # It was kept from the samples' search.
        pseudogenes, chimeras = (
            find_pseudogenes(training, reads, hits, step),
            find_chimeras(training, reads, hits, step),
        )
        flags = {read: _pseudogene_flag(found, reference, locus) for read, found in pseudogenes.items()}
        flags |= {read: _chimera_flag(found, reference, locus) for read, found in chimeras.items()}
        rows = np.flatnonzero(np.isin(indices, list(flags)))
        for owner, read in dict.fromkeys(zip(placed.owners[rows].tolist(), indices[rows].tolist(), strict=True)):
            flag, earlier = flags[read], samples.flags.get(samples.ids[owner], ())
            is_said = any(old.kind in _BROKEN_FRAME and old.doubts and old.locus == locus.name for old in earlier)
            if not (flag.kind is FlagKind.PSEUDOGENE and is_said):
                yield owner, flag


def _subject(reference: Reference, locus: Locus) -> str:
    return f"Its {locus.name}" if len(reference.loci) > 1 else "It"


def _chimera_flag(chimera: Chimera, reference: Reference, locus: Locus) -> Flag:
    specimens = locus.owners[list(chimera.parents)].tolist()
    (first, second), (last, following) = (reference.names[specimen] for specimen in specimens), chimera.span
    text = (
        f"{_subject(reference, locus)} looks like a chimera: it follows {first} at {chimera.votes[0]} sites up to "
        f"site {last + 1}, and {second} at {chimera.votes[1]} from site {following + 1}."
    )
    parents = tuple(reference.ids[specimen] for specimen in specimens)
    return Flag(FlagKind.CHIMERA, text, Effect.DOUBT, locus=locus.name, span=(last, following + 1), references=parents)


def _pseudogene_flag(found: Pseudogene, reference: Reference, locus: Locus) -> Flag:
    sites = ", ".join(str(column + 1) for column in found.columns[:_LISTED_SITES])
    more = " and others" if len(found.columns) > _LISTED_SITES else ""
    text = (
        f"{_subject(reference, locus)} has {len(found.columns)} amino acids that the library never shows, at "
        f"conserved sites ({sites}{more}). {pseudogene_cause(locus)}"
    )
    return Flag(
        FlagKind.PSEUDOGENE, text, Effect.DOUBT, locus=locus.name, span=(found.columns[0], found.columns[-1] + 3)
    )
