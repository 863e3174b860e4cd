"""Turning one pile of sequences into a locus for each marker that it holds."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from barcodegui.align.coding import find_coding
from barcodegui.align.draft import draft_alignment, refined
from barcodegui.align.kmer_set import KmerSet, Oriented
from barcodegui.align.placing import Placer
from barcodegui.align.prealigned import aligned_rows, column_limit, is_gappy
from barcodegui.align.profile import BIT, Profile
from barcodegui.align.reads import LEAST_BASES, bare, count_known, least_bases, spread, turned
from barcodegui.core.alignment import pad_rows, stack_rows
from barcodegui.core.alphabet import encode_rows, reverse_complement
from barcodegui.core.arrays import Bools, Codes, Ints
from barcodegui.core.errors import LimitError
from barcodegui.core.job import Job

MAX_CELLS = 4_000_000_000
MAX_MARKERS = 8
_LEAST_SHARE = 0.2  # if the commonest marker has less, the pile is one very diverse locus
_LEAST_ROWS = 3
_LEAST_GENE = 300  # columns
_MENDING_GAIN = 20 * BIT
_FEW_PIECES = 3  # between gaps
_LONG_CUT = 100  # fewer bases are primers
_BATCH = 8192
_PLAINLY_ENOUGH = re.compile(f"[ACGT]{{{LEAST_BASES}}}")  # much quicker to find than bases are to count

TURNED = "Reversed records were turned round"
MOVED = "Records that were out of line with the alignment were realigned"
CUT = "Records that run far beyond the others were trimmed to the shared region"
STRAY = "Records that do not resemble the others were kept as they are; check their locus and direction"
SHORTENED = "Inserted bases that hardly any other record has were left out of the alignment"


@dataclass(frozen=True, eq=False)
class Marker:
    members: Ints  # the place in the pile of each row
    codes: Codes
    aligned: bool = True
    as_given: bool = False
    repairs: Mapping[str, Ints] = field(default_factory=dict)  # places in the pile, by what was done

    def among(self, indices: Ints) -> "Marker":
        repairs = {text: indices[rows] for text, rows in self.repairs.items()}
        return replace(self, members=indices[self.members], repairs=repairs)


def split_markers(
    sequences: Sequence[str], job: Job, keep_gaps: bool = False, species: Sequence[str] = ()
) -> tuple[list[Marker], Ints, Ints]:
    """The markers, largest first; then the sequences that are too short, and those that belong to none.

    `species` names each sequence. Groups that hold the same species are taken for different markers.
    """
    least = least_bases(float(np.median([count_known(sequence) for sequence in spread(sequences, 200)])))
    usable = np.array([_has_bases(sequence, least) for sequence in sequences], np.bool_)
    waiting = np.flatnonzero(usable)
    markers: list[Marker] = []

    def is_new_clade(group: Marker) -> bool:
        held = {name for marker in markers for name in _names(marker, species)}
        return len(group.members) >= _LEAST_ROWS and not _repeats_species(group.among(waiting), species, held)

    while len(waiting) >= (_LEAST_ROWS if markers else 1) and len(markers) < MAX_MARKERS:
        pile = [sequences[index] for index in waiting.tolist()]
        step = job.part(0.9, 0.9) if markers else job.part(0, 0.9)
        marker = _commonest_marker(pile, step, keep_gaps, is_new_clade if markers and not markers[0].aligned else None)
        if markers and len(marker.members) < _LEAST_ROWS:
            break
        markers.append(marker.among(waiting))
        waiting = np.delete(waiting, marker.members)
    if 3 * len(waiting) > usable.sum() or (markers and len(markers[0].members) < _LEAST_SHARE * usable.sum() / 2):
        indices = np.flatnonzero(usable)
        markers, waiting = (
            [_unsorted([sequences[index] for index in indices.tolist()], job).among(indices)],
            indices[:0],
        )
    markers.sort(key=lambda marker: -len(marker.members))
    if len(clades := _clades_of_one_marker(markers, species)) > 1:
        whole = _joined([_as_read(clade, sequences) if clade.aligned else clade for clade in clades])
        markers = [whole, *(marker for marker in markers if marker not in clades)]
        markers.sort(key=lambda marker: -len(marker.members))
    if len(waiting) and not markers[0].aligned:
        # The spacer of a lone lineage may share nothing with the rest, and does no harm where pairs are compared.
        rows = _padded([bare(sequences[index]) for index in waiting.tolist()])
        markers[0] = _joined([markers[0], Marker(waiting, rows, aligned=False, repairs={STRAY: waiting})])
        waiting = waiting[:0]
    return markers, np.flatnonzero(~usable), waiting


def _clades_of_one_marker(markers: Sequence[Marker], species: Sequence[str]) -> list[Marker]:
    """The groups that differ only as distant clades do at a spacer such as ITS2.

    A group is another marker if it codes for a protein, or if most of its species are in a larger group too.
    """
    clades: list[Marker] = []
    seen: set[str] = set()
    for marker in markers if len(markers) > 1 else ():
        if not _repeats_species(marker, species, seen) and not (marker.aligned and _codes_for_protein(marker.codes)):
            clades.append(marker)
            seen.update(_names(marker, species))
    # Groups that can each be aligned show no sign of a variable marker, unless their species tell them apart.
    sizes = [len(marker.members) for marker in clades]
    named_apart = bool(seen - {""}) and sum(sizes[1:]) > _LEAST_SHARE * sum(sizes)
    return clades if named_apart or not all(marker.aligned for marker in clades) else []


def _names(marker: Marker, species: Sequence[str]) -> list[str]:
    return [species[member] for member in marker.members.tolist()] if species else []


def _repeats_species(marker: Marker, species: Sequence[str], held: set[str]) -> bool:
    names = _names(marker, species)
    return 2 * sum(name in held for name in names if name) > len(names)


def _codes_for_protein(codes: Codes) -> bool:
    """A short stretch of any DNA may be an open reading frame."""
    return codes.shape[1] >= _LEAST_GENE and find_coding(codes) is not None


def _as_read(marker: Marker, sequences: Sequence[str]) -> Marker:
    """An aligned group with its gaps taken out, and with the bases back that aligning it had trimmed."""
    reverse = marker.repairs.get(TURNED, marker.members[:0])
    reads = [bare(sequences[member]) for member in marker.members.tolist()]
    for row in np.flatnonzero(np.isin(marker.members, reverse)).tolist():
        reads[row] = turned(reads[row])
    return Marker(marker.members, _padded(reads), aligned=False, repairs={TURNED: reverse})


def _joined(groups: Sequence[Marker]) -> Marker:
    """One locus that is compared in pairs."""
    members = np.concatenate([group.members for group in groups])
    width = max(group.codes.shape[1] for group in groups)
    _check_size(len(members), width)
    codes = stack_rows([group.codes for group in groups])
    texts = dict.fromkeys(text for group in groups for text in group.repairs)
    repairs = {text: np.concatenate([g.repairs[text] for g in groups if text in g.repairs]) for text in texts}
    return Marker(members, codes, aligned=False, repairs=repairs)


def _has_bases(sequence: str, least: int) -> bool:
    return _PLAINLY_ENOUGH.search(sequence) is not None or count_known(sequence) >= least


def _commonest_marker(
    sequences: Sequence[str], job: Job, keep_gaps: bool, is_clade: Callable[[Marker], bool] | None
) -> Marker:
    """A clade of a spacer that was found before will be compared in pairs, so `is_clade` spares aligning it."""

    def from_alignment(rows: Sequence[str], lined_up: Codes, step: Job) -> Marker:
        if is_gappy(lined_up) and not keep_gaps:
            return _orient(rows, lined_up, step)
        return _keep_columns(rows, lined_up, step)

    lined_up = aligned_rows(sequences)
    if lined_up is not None:
        return from_alignment(sequences, lined_up, job)
    draft = draft_alignment(sequences, job)
    may_be_clade = is_clade and draft.codes.shape[1] < _LEAST_GENE
    marker = _orient(sequences, draft.codes, job) if draft.length_variable or may_be_clade else None
    if marker is None or not (draft.length_variable or (is_clade and is_clade(marker))):
        marker = _align(sequences, refined(draft, sequences, job), job)
    if 0 < len(marker.members) < len(sequences):  # other markers may have hidden that this one is aligned
        own = [sequences[index] for index in marker.members.tolist()]
        if (lined_up := aligned_rows(own)) is not None:
            return from_alignment(own, lined_up, job.part(1, 1)).among(marker.members)
    return marker


def _keep_columns(sequences: Sequence[str], lined_up: Codes, job: Job) -> Marker:
    """Use an alignment as it is, but for rows that plainly fit better somewhere else."""
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    width = int(lengths[lengths <= column_limit(sequences)].max())
    _check_size(len(sequences), width)
    codes = np.zeros((len(sequences), width), np.uint8)
    profile = Profile(pad_rows(lined_up, width))
    needed = profile.significant(1)

    def read_batch(start: int, stop: int) -> Bools:
        batch = encode_rows([sequence[:width] for sequence in sequences[start:stop]])
        codes[start:stop, : batch.shape[1]] = batch
        fit = profile.fit(codes[start:stop])
        return (fit.fall > _MENDING_GAIN) | ((fit.score < needed) & (fit.judged >= profile.least))

    doubted = np.concatenate(job.part(0, 0.7).map_ranges(read_batch, len(sequences), _BATCH)) | (lengths > width)
    kept, rows = np.ones(len(sequences), np.bool_), np.flatnonzero(doubted)
    if doubted.all() or not doubted.any():
        return Marker(np.flatnonzero(kept), codes, as_given=True)
    placer = Placer(codes, np.flatnonzero(~doubted))
    given = placer.profile.fit(codes[rows]).score
    placed = placer.place([sequences[row] for row in rows.tolist()], job.part(0.7, 1))
    # Someone has chosen the many gaps of a row that is as long as the others, and only a gross misfit overrules that.
    has_gaps = np.array([len(sequences[row].replace("-", " ").split()) > _FEW_PIECES for row in rows.tolist()])
    gain = np.maximum(_MENDING_GAIN, 0.15 * placed.score * (has_gaps & (lengths[rows] == np.median(lengths))))
    mended = (placed.score > given + gain) | ((lengths[rows] > width) & (placed.score > 0))
    codes[rows[mended]] = placed.codes[mended]
    kept[rows] = mended | (placed.score > 0) | (given >= placer.profile.significant(width))
    cut = mended & ((lengths[rows] > width) | (placed.trimmed > _LONG_CUT))
    repairs = {TURNED: rows[mended & placed.reverse], MOVED: rows[mended & ~placed.reverse & ~cut], CUT: rows[cut]}
    return Marker(np.flatnonzero(kept), _compact(codes, kept), as_given=True, repairs=repairs)


def _align(sequences: Sequence[str], draft: Codes, job: Job) -> Marker:
    _check_size(len(sequences), draft.shape[1])
    placed = Placer(draft).place(sequences, job)
    kept = placed.score > 0
    codes, reverse = _as_most_were_given(_compact(placed.codes, kept), placed.reverse, kept)
    repairs = {TURNED: reverse, CUT: placed.trimmed > _LONG_CUT, SHORTENED: placed.dropped > 0}
    return Marker(np.flatnonzero(kept), codes, repairs={text: np.flatnonzero(rows) for text, rows in repairs.items()})


def _as_most_were_given(codes: Codes, reverse: Bools, kept: Bools) -> tuple[Codes, Bools]:
    if 2 * reverse.sum() > kept.sum():
        return np.ascontiguousarray(reverse_complement(codes)), kept & ~reverse
    return codes, reverse


def _orient(sequences: Sequence[str], seed: Codes, job: Job) -> Marker:
    def on_strand_of(rows: Codes) -> Oriented:
        kmers = KmerSet(rows)
        kmers.grow(sequences, job)
        return kmers.orient(sequences, job)

    found = on_strand_of(seed)
    if 2 * found.reverse.sum() > np.count_nonzero(found.matched):
        found = on_strand_of(reverse_complement(seed))
    members = np.flatnonzero(found.matched)
    _check_size(len(members), int(found.lengths[members].max(initial=0)))
    repairs = {TURNED: np.flatnonzero(found.reverse), CUT: np.flatnonzero(found.trimmed)}
    return Marker(members, found.rows(members), aligned=False, repairs=repairs)


def _unsorted(sequences: Sequence[str], job: Job) -> Marker:
    """Sequences with too little in common to tell markers apart. Comparing them in pairs assumes nothing."""
    job.check()
    return Marker(np.arange(len(sequences)), _padded([bare(sequence) for sequence in sequences]), aligned=False)


def _padded(sequences: Sequence[str]) -> Codes:
    _check_size(len(sequences), max(map(len, sequences), default=0))
    return encode_rows(sequences)


def _compact(codes: Codes, kept: Bools) -> Codes:
    """`codes[kept]` in place, since a second copy of a million rows would not fit."""
    rows = np.flatnonzero(kept)
    if len(rows) < len(codes):
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            codes[start : start + len(batch)] = codes[batch]
    return codes[: len(rows)] if 2 * len(rows) > len(codes) else codes[: len(rows)].copy()


def _check_size(rows: int, width: int) -> None:
    if rows * width > MAX_CELLS:
        raise LimitError(
            f"{rows:,} sequences of up to {width:,} sites would take {rows * width / 1e9:.1f} GB, and the limit is "
            f"{MAX_CELLS / 1e9:.0f} GB. Cut them to the barcode region, or use the records of one order at a time."
        )
