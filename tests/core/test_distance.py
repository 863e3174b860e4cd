import math
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barcodegui.core.alignment import haplotypes
from barcodegui.core.alphabet import LETTERS, decode, encode, encode_rows, reverse_complement
from barcodegui.core.distance import MODELS, SATURATED, Metric, diameters, distance_matrix, distances_between
from barcodegui.core.errors import LimitError
from barcodegui.core.job import Job
from barcodegui.core.search import AlignedIndex
from tests.support import read_plain, simulate


def naive_distance(a, b, model, frequencies, least):
    pairs = [x + y for x, y in zip(a, b, strict=True) if x in "ACGT" and y in "ACGT"]
    shorter = min(sum(base in "ACGT" for base in sequence) for sequence in (a, b))
    if not pairs or len(pairs) < min(least, shorter / 2):
        return math.nan
    n, purine, pyrimidine = len(pairs), sum(map(pairs.count, ("AG", "GA"))), sum(map(pairs.count, ("CT", "TC")))
    across = sum(x != y for x, y in pairs) - purine - pyrimidine
    p1, p2, q = purine / n, pyrimidine / n, across / n
    fa, fc, fg, ft = frequencies
    r, y = fa + fg, fc + ft
    terms = {
        "JC69": [(0.75, 1 - 4 * (p1 + p2 + q) / 3)],
        "K2P": [(0.5, 1 - 2 * (p1 + p2) - q), (0.25, 1 - 2 * q)],
        "TN93": [
            (2 * fa * fg / r, 1 - r * p1 / (2 * fa * fg) - q / (2 * r)),
            (2 * fc * ft / y, 1 - y * p2 / (2 * fc * ft) - q / (2 * y)),
            (2 * (r * y - fa * fg * y / r - fc * ft * r / y), 1 - q / (2 * r * y)),
        ],
    }
    if model == "p":
        return p1 + p2 + q
    if any(inner <= 1e-12 for _, inner in terms[model]):
        return SATURATED
    return min(SATURATED, -sum(weight * math.log(inner) for weight, inner in terms[model]))


def ragged_library(seed, species=12, specimens=12):
    """With repeats, ambiguities, ragged ends, and more rows than one block holds."""
    rng = np.random.default_rng(seed)
    names, codes = simulate(species, specimens, sites=150, between=rng.choice([0.02, 0.1, 0.6]), within=0.01, seed=seed)
    codes[rng.random(codes.shape) < 0.002] = 5
    for row in rng.choice(len(codes), len(codes) // 3):
        codes[row, : rng.integers(120)] = 0
        codes[row - 1, rng.integers(30, 150) :] = 0
    return np.unique(names, return_inverse=True)[1], codes


def test_the_documented_k2p_example():
    assert distance_matrix(encode_rows(["ACGTACGTAC", "GCGTACGTAA"]))[0, 1] == pytest.approx(0.2341233598, abs=1e-10)


@given(st.integers(0, 1000), st.sampled_from(MODELS))
def test_matrix_equals_its_naive_twin(seed, model):
    _, codes = ragged_library(seed, 4, 4)
    texts = list(map(decode, codes))
    counts = np.array(["".join(texts).count(base) for base in "ACGT"])
    expected = [[naive_distance(a, b, model, counts / counts.sum(), 60) for b in texts] for a in texts]
    np.testing.assert_allclose(distance_matrix(codes, Metric(model, 60)), expected, atol=1e-9)


@given(st.integers(0, 1000), st.sampled_from(MODELS), st.sampled_from([1, 3, 20]))
def test_search_equals_a_sort_of_the_whole_matrix(seed, model, keep):
    groups, codes = ragged_library(seed)
    groups[::7] = -1
    metric, rows = Metric(model, 60), np.arange(0, len(codes), 11)
    hits = AlignedIndex(codes, np.arange(len(codes))).search(codes[rows], groups, keep, metric, Job(), rows)
    matrix = distances_between(codes[rows], codes, metric)
    matrix[np.arange(len(rows)), rows] = np.nan
    for query, distances in enumerate(np.nan_to_num(matrix, nan=np.inf)):
        own = {group: np.sort(distances[groups == group]) for group in range(groups.max() + 1)}
        best = [*sorted(values[0] for values in own.values()), *[np.inf] * keep][:keep]
        np.testing.assert_array_equal(hits.distance[query], best)
        for index in np.flatnonzero(hits.group[query] >= 0):
            values = own[hits.group[query, index]]
            assert distances[hits.row[query, index]] == values[0] == best[index]
            if best[index] < best[-1]:
                assert hits.count[query, index] == (values == values[0]).sum()
                assert hits.second[query, index] == pytest.approx(min(values[1], best[-1], SATURATED), abs=2e-6)


@given(st.integers(0, 1000))
def test_diameters_equal_the_largest_of_each_block(seed):
    labels, codes = ragged_library(seed, 4, 5)
    groups = [*(np.flatnonzero(labels == label) for label in range(4)), np.array([0])]
    matrix = distance_matrix(codes)
    np.fill_diagonal(matrix, np.nan)
    expected = [np.fmax.reduce(matrix[np.ix_(rows, rows)], axis=None) for rows in groups]
    np.testing.assert_array_equal(diameters(codes, groups, Metric(), Job()), expected)


@given(st.lists(st.text("AC-", min_size=3, max_size=3), min_size=1, max_size=30))
def test_haplotypes_are_the_distinct_rows_in_an_order_of_their_own(texts):
    distinct, indices = haplotypes(encode_rows(texts))
    found = [texts[row] for row in distinct]
    assert sorted(found) == sorted(set(texts))
    assert [found[index] for index in indices] == texts
    assert [texts[::-1][row] for row in haplotypes(encode_rows(texts[::-1]))[0]] == found
    assert haplotypes(encode_rows([text + "--" for text in texts]))[1].tolist() == indices.tolist()


def test_too_little_overlap_is_no_distance_and_saturation_is_far():
    matrix = distance_matrix(encode_rows(["A" * 110 + "-" * 110, "-" * 105 + "A" * 115, "C" * 220]))
    assert np.isnan(matrix[0, 1])
    assert matrix[0, 2] == SATURATED


def test_a_heterozygous_site_is_half_a_match_only_at_a_diploid_locus():
    codes = encode_rows(["ACGTACGTAR", "ACGTACGTAA"])
    assert distance_matrix(codes, Metric("p"), diploid=True)[0, 1] == 0.05
    assert distance_matrix(codes, Metric("p"))[0, 1] == 0


def test_reverse_complement_agrees_with_biopython():
    from Bio.Seq import reverse_complement as expected

    assert decode(reverse_complement(encode(LETTERS.lower()))) == expected(LETTERS)


def test_a_matrix_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="one family or genus"):
        distance_matrix(np.ones((40_000, 4), np.uint8))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R with ape is not installed")
@pytest.mark.parametrize("source", ["simulated", "birds"])
def test_distances_equal_ape(source, request, tmp_path):
    if source == "birds":
        codes = read_plain(request.getfixturevalue("shared") / "data/birds-north-america/coi.fasta.gz")[2][::15]
    else:
        codes = simulate(between=0.1, within=0.01)[1]
        codes[::3, :90] = codes[1::4, -120:] = 0
        codes[::5, 200:210], codes[::7, 150] = encode("N"), encode("R")
    (tmp_path / "in.fasta").write_text("".join(f">s{row}\n{decode(one)}\n" for row, one in enumerate(codes)))
    script = """x <- ape::read.dna("in.fasta", "fasta"); for (m in c("K80", "raw", "JC69", "TN93"))
        writeBin(c(as.matrix(ape::dist.dna(x, m, pairwise.deletion = TRUE))), m)"""
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    for ours, theirs in zip(MODELS, ("K80", "raw", "JC69", "TN93"), strict=True):
        matrix = distance_matrix(codes, Metric(ours, 1))
        np.testing.assert_allclose(matrix.ravel(), np.fromfile(tmp_path / theirs), rtol=0, atol=1e-9)
