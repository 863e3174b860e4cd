"""The route for loci that cannot be aligned as a whole."""

import numpy as np
import pytest

from barcodegui.align.neighbourhood import align_neighbourhood, align_rows
from barcodegui.align.pairwise import UnalignedIndex
from barcodegui.core.alphabet import decode, encode_rows
from barcodegui.core.distance import MODELS, Metric, distance_matrix
from barcodegui.core.job import Job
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
