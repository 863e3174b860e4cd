"""Each kernel against Biopython or a naive twin."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from Bio.Align import PairwiseAligner
from Bio.Seq import translate
from hypothesis import given, settings
from hypothesis import strategies as st

from barcodegui.align import anchored
from barcodegui.align.anchored import SCORES
from barcodegui.align.banded import TO_AN_END, TO_BOTH_ENDS, align_band
from barcodegui.align.coding import Coding
from barcodegui.align.draft import merge_columns
from barcodegui.align.kmer_set import KmerSet
from barcodegui.align.narrow_band import MOST_BASES, Band, align_narrow_band, spell_backwards, spell_out
from barcodegui.align.profile import SEED, Profile
from barcodegui.align.reads import Reads, turned
from barcodegui.align.ungapped import best_diagonal, slide
from barcodegui.core.alphabet import decode, encode, encode_rows
from barcodegui.core.job import Job
from barcodegui.core.lanes import WIDTH
from barcodegui.library.read_checks import measure
from tests.align.dna import dna, genes, mutated

BASES = st.text("ACGT", min_size=1, max_size=30)
GENES = genes()
PROFILE = Profile(encode_rows(GENES))


def aligner(mode="global", **options):
    gaps = {"open_gap_score": -anchored.OPENING - anchored.EXTENSION, "extend_gap_score": -anchored.EXTENSION}
    return PairwiseAligner(mode=mode, match_score=anchored.MATCH, mismatch_score=anchored.MISMATCH, **gaps, **options)


def banded(query, target, cost, low=-99, high=99):
    where = np.empty(len(query), np.int32)
    ours, theirs = encode(query).copy(), encode(target).astype(np.int32)
    gaps = anchored.OPENING, anchored.EXTENSION
    return align_band(ours, theirs, anchored.SCORES, low, high, *gaps, cost, cost, 0, where), where


def path_score(query, target, where, whole=False):
    pairs = [(i, j) for i, j in enumerate(where.tolist()) if j >= 0]
    score = sum(anchored.MATCH if query[i] == target[j] else anchored.MISMATCH for i, j in pairs)
    steps = pairwise([(-1, -1), *pairs, (len(query), len(target))] if whole else pairs)
    gaps = [gap for (i, j), (next_i, next_j) in steps for gap in (next_i - i - 1, next_j - j - 1)]
    assert min(gaps, default=0) >= 0
    return score - sum(anchored.OPENING + anchored.EXTENSION * gap for gap in gaps if gap)


def best_stretch(scores):
    sums = np.concatenate([[0], np.cumsum(scores)])
    return (sums - np.minimum.accumulate(sums)).max()


@settings(max_examples=150)
@given(BASES, BASES)
def test_global_alignment_is_biopythons(query, target):
    score, where = banded(query, target, TO_BOTH_ENDS)
    assert score == aligner().score(target, query) == path_score(query, target, where, whole=True)


@given(BASES, BASES)
def test_local_and_overlap_alignments_are_biopythons(query, target):
    score, where = banded(query, target, 0)
    assert score == aligner("local").score(target, query) == path_score(query, target, where)
    assert max(0, banded(query, target, TO_AN_END)[0]) == aligner(end_gap_score=0).score(target, query)


@given(BASES, BASES, st.integers(-35, 35), st.integers(0, 6))
def test_a_path_stays_in_its_band(query, target, low, width):
    where = banded(query, target, 8, low, low + width)[1]
    assert all(low <= j - i <= low + width and j < len(target) for i, j in enumerate(where) if j >= 0)


@pytest.mark.parametrize(("rate", "indels", "share"), [(0.01, 2, 0.995), (0.05, 6, 0.98), (0.12, 10, 0.94)])
def test_anchored_alignment_is_close_to_the_best(rate, indels, share):
    query = dna(500, 1)
    targets = [mutated(query, rate, seed, indels) for seed in range(12)]
    paths = anchored.align_to_each(encode(query).copy(), Reads.of(targets))
    for target, where in zip(targets, paths, strict=True):
        best = aligner("local").score(target, query)
        assert share * best <= path_score(query, target, where) <= best


@given(st.lists(st.text("AC", max_size=60) | st.text("ACGTN", max_size=60), min_size=2, max_size=2))
def test_anchored_alignment_of_repeats_is_a_path(pair):
    where = anchored.align_to_each(encode(pair[0]).copy(), Reads.of(pair[1:]))[0]
    assert (np.diff(where[where >= 0]) > 0).all()
    assert where.max(initial=-1) < len(pair[1])


@given(st.lists(st.text("ACGTN", max_size=12), min_size=1, max_size=4))
def test_kmers(reads):
    pieces = [read[max(0, end - 3) : end] for read in reads for end in range(1, len(read) + 1)]
    digits = str.maketrans("ACGT", "0123")
    expected = [int(piece.translate(digits), 4) if re.fullmatch("[ACGT]{3}", piece) else -1 for piece in pieces]
    assert Reads.of(reads).kmers(3).tolist() == expected


def test_long_kmers_start_again_after_an_unknown_base():
    read = dna(2500, 1) + "N" + dna(2500, 2)
    digits = read.translate(str.maketrans("ACGT", "0123"))
    expected = [-1 if "N" in digits[end - 15 : end] else int(digits[end - 15 : end], 4) for end in range(15, 5002)]
    assert Reads.of([read]).kmers(15).tolist() == [-1] * 14 + expected


@given(st.lists(st.text("ACGTN", max_size=12), min_size=1, max_size=4))
def test_both_strands_and_the_holders_of_each_kmer(reads):
    strands = Reads.of(reads).both_strands()
    assert [decode(strands[read]) for read in range(len(strands))] == reads + [turned(read) for read in reads[::-1]]
    holders, starts = Reads.of(reads).distinct_kmers(2).holders(16)
    expected = [[row for row, read in enumerate(reads) if a + b in read] for a in "ACGT" for b in "ACGT"]
    assert [holders[start:stop].tolist() for start, stop in pairwise(starts)] == expected


def test_seeds_are_where_most_rows_have_each_word():
    indices = {}
    for gene in GENES:
        for end, word in enumerate(Reads.of([gene]).kmers(SEED).tolist(), 1):
            indices.setdefault(word, Counter())[end] += 1
    del indices[-1]
    assert np.count_nonzero(PROFILE.seeds) == len(indices)
    for word, counts in indices.items():
        ((end, count),) = counts.most_common(1)
        assert PROFILE.seeds[word] == end or 2 * count <= counts.total()


def test_fit():
    codes = encode_rows([GENES[0], "NN-R" + GENES[5][4:300] + dna(300, 1), dna(600, 2)])
    fit = PROFILE.fit(codes)
    scores = PROFILE.scores[codes, np.arange(600)]
    assert fit.score.tolist() == [best_stretch(row) for row in scores]
    assert fit.fall.tolist() == [best_stretch(-row) for row in scores]
    assert fit.known.tolist() == [600, 596, 600]


def test_sliding_finds_the_best_diagonal():
    text = mutated(GENES[3][217:340], 0.03, 1)
    read = encode(text).copy()
    scores = {d: PROFILE.scores[read, np.arange(len(read)) + d] for d in range(600 - len(read))}
    assert best_diagonal(read, PROFILE) == max((best_stretch(row), d) for d, row in scores.items())
    slides = slide(Reads.of([text, text[:60] + text[61:]]), PROFILE)
    assert (slides.diagonal[0], slides.score[0], slides.settled.tolist()) == (217, scores[217].sum(), [1, 0])


@given(st.text("ACGTNR-", min_size=1, max_size=20))
def test_measure(row):
    core = row.strip("N-")
    known, ambiguous, first, last = measure(encode_rows([row]))[:, 0]
    assert (known, ambiguous) == (len(re.findall("[ACGT]", core)), len(re.findall("[NR]", core)))
    assert row[first : last + 1] == core


@pytest.mark.parametrize("table", [1, 2, 5])
def test_stops_are_biopythons(table):
    sequences = [dna(90, seed) for seed in range(20)]
    faults = Coding(table, np.arange(90).reshape(-1, 3), False, np.arange(90)).faults(encode_rows(sequences))
    proteins = [translate(sequence, table) for sequence in sequences]
    assert faults.stops.tolist() == [protein.count("*") for protein in proteins]
    assert faults.first_stop.tolist() == [max(-1, 3 * protein.find("*")) for protein in proteins]


@pytest.mark.parametrize(
    ("gaps", "column"),
    [([], -1), ([30], 30), ([30, 31, 32], -1), ([30, 33, 35], -1), ([30, 31, 60], 30), (range(30, 50), -1), ([0], -1)],
)
def test_frameshifts(gaps, column):
    codes = np.ones((1, 90), np.uint8)
    codes[0, list(gaps)] = 0
    assert Coding(5, np.arange(90).reshape(-1, 3), False, np.arange(90)).faults(codes).frameshift[0] == column


def test_a_vocabulary_counts_the_bases_in_shared_stretches():
    known = dna(400, 1)
    reads = [known[50:150], "N".join([known[:40], dna(70, 2), known[300:]]), known[:25], dna(400, 3)]
    assert KmerSet(encode_rows([known])).orient(reads, Job()).matched.tolist() == [100, 140, 0, 0]


def test_reads_are_turned_to_the_known_strand_and_a_genome_is_cut_to_its_flanks():
    known, before, after = dna(400, 1), dna(2000, 2), dna(3000, 3)
    reads = [known[:300], turned("R" + known[100:]), turned(before + known + after), dna(400, 4)]
    found = KmerSet(encode_rows([known])).orient(reads, Job())
    forward, backward, cut, foreign = (decode(row).rstrip("-") for row in found.rows(np.arange(4)))
    assert (forward, backward, foreign) == (known[:300], "R" + known[100:], "")
    assert before[-100:] + known + after[:100] in cut and len(cut) < 610
    assert found.reverse.tolist() == [False, True, True, False]
    assert found.trimmed.tolist() == [0, 0, 5400 - len(cut), 0]


def test_a_kmer_set_grows_along_overlapping_reads_in_any_order():
    whole = dna(1000, 1)
    reads = [whole[start : start + 200] for start in range(800, 0, -100)]
    kmers = KmerSet(encode_rows([whole[:200]]))
    kmers.grow([*map(turned, reads[:4]), *reads[4:]], Job())
    found = kmers.orient([whole[-60:], dna(200, 2)], Job())
    assert found.matched.tolist() == [60, 0] and not found.reverse.any()


@pytest.mark.parametrize("foreign", [0, 54, 55, 63, 64, 65, 130, 300])
def test_a_read_finds_its_diagonal_however_late_its_first_seed_comes(foreign):
    assert slide(Reads.of(["N" * foreign + GENES[0][320:331]]), PROFILE).diagonal.tolist() == [320 - foreign]


def test_hashed_kmers_are_the_same_third_in_every_read():
    parts = [dna(3000, 1), dna(3000, 2)]
    values, starts = Reads.of([*parts, "N".join([*parts, parts[0]])]).distinct_kmers(11, 20)
    first, second, both = (values[start:stop].tolist() for start, stop in pairwise(starts))
    assert sorted(both) == sorted({*first, *second})
    assert len(first) == pytest.approx(1000, rel=0.1)


def test_stacking_makes_room_for_insertions():
    reads = [encode(text) for text in ("ACGT", "ACTTGT", "TCT")]
    indices = [np.array(where) for where in ([0, 1, 2, 3], [0, 1, -1, -1, 2, 3], [-1, 1, 3])]
    assert list(map(decode, merge_columns(reads, indices, 4))) == ["AC--GT", "ACTTGT", "-C---T"]


@pytest.mark.parametrize("cost", [8, TO_AN_END, TO_BOTH_ENDS])
@pytest.mark.parametrize("at_start", [False, True])
def test_an_anti_diagonal_at_a_time_gives_the_alignment_of_a_cell_at_a_time(cost, at_start):
    rng, band = np.random.default_rng(1), Band.of(MOST_BASES, MOST_BASES + 30)
    forwards, blocks = band.ours.copy(), np.empty((MOST_BASES + 1, 3), np.int64)
    letters, costs = np.uint8([1, 2, 4, 8] * 5 + [5, 15]), (cost, TO_BOTH_ENDS)[:: 1 if at_start else -1]
    for n in [0, 1, 2, MOST_BASES, MOST_BASES, *rng.integers(3, 90, 400).tolist()]:
        query = rng.choice(letters, n)
        target = np.where(rng.random(n) < rng.choice([0.05, 0.3, 1]), rng.choice(letters, n), query)
        cut = rng.integers(n + 1)
        target = np.r_[target[:cut], rng.choice(letters, rng.integers(25)), target[cut + rng.integers(25) :]]
        m = len(target)
        diagonals = min(0, m - n) - int(rng.integers(20)), max(0, m - n) + int(rng.integers(20))
        expected, found = np.full((2, n), -1, np.int32)
        align_band(query, target.astype(np.int32), SCORES, *diagonals, 7, 1, *costs, 0, expected)
        for bases, spelt in ((query, forwards), (target, band.theirs)):
            spell_out(np.pad(bases, (0, WIDTH), constant_values=1), 0, len(bases), spelt)
        spell_backwards(forwards, n, band.ours)
        for i, j, length in blocks[: align_narrow_band(*band, (0, 0), (n, m), diagonals, costs, blocks, 0)]:
            found[i : i + length] = range(j, j + length)
        assert found.tolist() == expected.tolist()
