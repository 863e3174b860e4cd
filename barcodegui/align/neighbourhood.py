"""Multiple alignments of a length-variable locus: around one query, or of a set of rows."""

from contextlib import closing

import numpy as np

from barcodegui.align.anchored import Strings, align_pairs
from barcodegui.align.reads import Reads
from barcodegui.core.alignment import haplotypes, stack_rows
from barcodegui.core.alphabet import GAP, decode, encode_rows
from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.errors import LimitError
from barcodegui.core.job import Job

MAX_ALIGNED_HAPLOTYPES = 10_000


def align_neighbourhood(query: Codes, rows: Codes) -> Codes:
    """The query in row 0, and each row on its columns. Bases that the query lacks are left out."""
    codes = align_to_centres(stack_rows([query[np.newaxis], rows]), np.zeros(1 + len(rows), np.int64))
    codes[0] = query[query > 0]
    return codes


def align_to_centres(rows: Codes, centres: Ints) -> Codes:
    """Each row on the columns of the row that is its centre. Bases that the centre lacks are left out."""
    strings = Strings.of(Reads.of_rows(rows))
    where = align_pairs(strings, strings, centres, np.arange(len(rows)))
    bases = np.append(strings.bases, np.uint8(GAP))
    return bases[np.where(where >= 0, where + strings.starts[:-1, None], -1)]


def align_rows(rows: Codes, job: Job) -> Codes:
    """A progressive alignment of oriented rows, by FAMSA (Deorowicz et al. 2016), whatever their order."""
    from multiprocessing.pool import ThreadPool

    from pyfamsa import Aligner, Sequence

    distinct, indices = haplotypes(rows)
    if len(distinct) > MAX_ALIGNED_HAPLOTYPES:
        raise LimitError(
            f"One alignment of {len(distinct):,} distinct length-variable sequences would mean little; the limit is "
            f"{MAX_ALIGNED_HAPLOTYPES:,}. Work on one family or genus at a time."
        )
    texts = [decode(row[row > 0]) for row in rows[distinct]]
    inputs = [Sequence(str(number).encode(), text.encode()) for number, text in enumerate(texts) if text]
    if len(inputs) > 1:
        # FAMSA cannot be interrupted, so a cancelled job walks away from it.
        with closing(ThreadPool(1)) as pool:
            result = pool.apply_async(Aligner(threads=job.threads).align, (inputs,))
            while not result.ready():
                job.check()
                result.wait(0.1)
        for sequence in result.get():
            texts[int(sequence.id)] = sequence.sequence.decode()
    return encode_rows(texts)[indices]
