"""The route for loci that cannot be aligned as a whole."""

import numpy as np
import pytest

from barcodegui.align.neighbourhood import align_neighbourhood, align_rows
from barcodegui.align.pairwise import UnalignedIndex
from barcodegui.core.alphabet import decode, encode_rows
from barcodegui.core.distance import MODELS, Metric, distance_matrix
from barcodegui.core.job import Job
from barcodegui.core.search import AlignedIndex
from barcodegui.library.training import Training
from barcodegui.library.within import pair_distances, spreads
from tests.align.dna import dna, mutated, spacers

SPACERS = spacers(species=12, specimens=4)
ROOT = dna(400, 1)


def index(sequences, diploid=False):
    return UnalignedIndex(encode_rows(sequences), np.arange(len(sequences)), diploid)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("diploid", [False, True])
def test_without_indels_distances_are_those_of_the_alignment(model, diploid):
    sequences = [ROOT[:20] + "RNYK"[n] + mutated(ROOT[21:-20], 0.02, n) + ROOT[-20:] for n in range(4)]
    metric = Metric(distance=model)
    expected = distance_matrix(encode_rows(sequences), metric, diploid=diploid)
    assert index(sequences, diploid).distance_matrix(metric) == pytest.approx(expected, abs=1e-5)


def test_a_gap_is_one_difference_and_an_overhang_none():
    distances = index([ROOT, ROOT[:200] + ROOT[210:], ROOT[50:] + dna(80, 2)]).distance_matrix(Metric(distance="p"))
    assert distances[0].tolist() == pytest.approx([0, 1 / 391, 0])


def test_a_shared_flank_is_not_identity():
    pair = [dna(400, 2) + ROOT[:120], ROOT[:120] + dna(400, 3)]
    assert np.isnan(index(pair).distance_matrix()[0, 1])


def test_the_search_finds_what_all_pairs_would():
    groups, rows = np.arange(48) // 4, np.arange(48)
    spacer_index = index(SPACERS)
    hits = spacer_index.search(encode_rows(SPACERS), groups, 3, Metric(), Job(), skip=rows)
    distances = spacer_index.distance_matrix() + np.diag(np.full(48, np.inf))
    nearest = np.sort(distances.reshape(48, 12, 4).min(axis=2), axis=1)[:, :3]
    assert hits.group[:, 0].tolist() == groups.tolist()
    assert (hits.row != rows[:, None]).all()
    assert hits.distance[:, 0] == pytest.approx(nearest[:, 0], abs=0.002)
    assert np.abs(hits.distance - nearest).mean() < 0.005  # distant rivals are searched less hard


def test_kmers_that_most_references_hold_still_lead_to_the_nearest():
    sequences = [mutated(ROOT, 0.02, seed) for seed in range(300)]
    hits = index(sequences).search(encode_rows(sequences[::10]), np.arange(300), 1, Metric(), Job())
    assert hits.row[:, 0].tolist() == list(range(0, 300, 10))


@pytest.mark.parametrize("aligned", [False, True])
def test_listed_pairs_have_the_distances_of_the_matrix(aligned):
    codes, metric = encode_rows([mutated(ROOT, 0.03, seed % 7) for seed in range(10)]), Metric(distance="TN93")
    made = (AlignedIndex if aligned else UnalignedIndex)(codes, np.arange(10))
    firsts, seconds = np.random.default_rng(1).integers(10, size=(2, 30))
    matrix = distance_matrix(codes, metric) if aligned else made.distance_matrix(metric)
    assert made.pair_distances(firsts, seconds, metric) == pytest.approx(matrix[firsts, seconds])


def test_the_spreads_of_many_species_are_those_of_each_alone():
    rows = np.arange(45)
    training = Training(encode_rows(SPACERS[:45]), rows // 4, rows, tuple("abcdefghijkl"), (), aligned=False)
    alone = [pair_distances(training, own, Metric(), Job()).max() for own in rows[:44].reshape(11, 4)]
    assert spreads(training, np.arange(12), Metric(), Job()) == pytest.approx([*alone, np.nan], nan_ok=True)


def test_a_stranger_has_no_hit():
    hits = index(SPACERS).search(encode_rows(["N" * 300, "A" * 300]), np.arange(48), 2, Metric(), Job())
    assert (hits.group == -1).all()


def test_a_neighbourhood_is_laid_on_the_query():
    codes = encode_rows([ROOT, ROOT[30:], ROOT[:200] + "TTTTTTTT" + ROOT[200:], "N" * 50])
    assert list(map(decode, align_neighbourhood(codes[0], codes[1:]))) == [ROOT, "-" * 30 + ROOT[30:], ROOT, "-" * 400]


def test_a_multiple_alignment_keeps_every_base_and_lines_up_the_core():
    aligned = list(map(decode, align_rows(encode_rows(SPACERS[::4]), Job())))
    assert [row.replace("-", "") for row in aligned] == SPACERS[::4]
    columns = list(zip(*aligned, strict=True))
    assert sum(len(set(column)) == 1 for column in columns) > 150


def test_a_foreign_end_is_left_out_unless_it_is_long():
    distances = index([ROOT, dna(60, 2) + ROOT[60:], dna(150, 3) + ROOT[150:]]).distance_matrix()
    assert distances[0, 1] < 0.01
    assert distances[0, 2] > 0.15
