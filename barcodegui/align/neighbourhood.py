"""Multiple alignments of a length-variable locus: around one query, or of a set of rows."""

import numpy as np

from barcodegui.align.anchored import align_to_each
from barcodegui.align.reads import Reads
from barcodegui.align.stacking import stack
from barcodegui.core.alignment import haplotypes
from barcodegui.core.alphabet import LETTERS, decode, encode_rows
from barcodegui.core.arrays import Codes
from barcodegui.core.job import Job


def align_neighbourhood(query: Codes, rows: Codes) -> Codes:
    """Align each row to the query, which becomes row 0. What runs past the query's ends is left out."""
    centre, reads = query[query > 0], Reads.of_rows(rows)
    places = [np.arange(len(centre))]
    for row, where in enumerate(align_to_each(centre, reads)):
        placed = np.flatnonzero(where >= 0)
        places.append(np.full(len(reads[row]), -1))
        places[-1][where[placed]] = placed
    return stack([centre, *(reads[row] for row in range(len(reads)))], places, len(centre))


def align_rows(rows: Codes, job: Job) -> Codes:
    """A progressive alignment of oriented rows, by FAMSA (Deorowicz et al. 2016), whatever their order."""
    from pyfamsa import Aligner, Sequence
    from scoring_matrices import ScoringMatrix

    distinct, places = haplotypes(rows)
    texts = [decode(row[row > 0]) for row in rows[distinct]]
    aligned = dict(enumerate(texts))
    inputs = [Sequence(str(number).encode(), text.encode()) for number, text in aligned.items() if text]
    if len(inputs) > 1:
        job.check()
        for sequence in Aligner(threads=job.threads).align(inputs):
            aligned[int(sequence.id)] = sequence.sequence.decode()
    job.check()
    return encode_rows(list(aligned.values()))[places]
