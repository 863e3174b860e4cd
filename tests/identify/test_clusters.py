from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from barcodegui.core.distance import distance_matrix
from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.identify.calls import Call, Verdict
from barcodegui.identify.clusters.candidates import candidate_species
from barcodegui.identify.clusters.clustering import FIXED_THRESHOLDS, Change, SetAside
from barcodegui.identify.clusters.codes import give_codes, merge, split_off
from barcodegui.identify.clusters.delimit import cluster_samples
from barcodegui.identify.clusters.members import suggest_specimens
from barcodegui.identify.clusters.thresholds import library_gap, match_ratio
from barcodegui.library import aligned_links
from barcodegui.library.linkage import link_rows
from barcodegui.library.samples import Sample, SampleRole
from barcodegui.library.specimens import Effect, Flag, FlagKind
from tests.support import make_reference, make_samples, simulate

ROOT = simulate(species=1, specimens=1, sites=1000)[1][0]
TRANSITION = np.array([0, 4, 8, 0, 1, 0, 0, 0, 2], np.uint8)


def changed(*spans):
    """A sequence with transitions in these spans. Ten sites are about 1%."""
    codes = ROOT.copy()
    for start, stop in spans:
        codes[start:stop] = TRANSITION[codes[start:stop]]
    return codes


def clustered(samples, **options):
    samples = make_samples(np.array(samples)) if isinstance(samples, list | np.ndarray) else samples
    locus = samples.loci[0]
    sequences = {samples.ids[owner]: locus.alignment.sequence(row) for row, owner in enumerate(locus.owners)}
    return cluster_samples(samples, sequences, Job(), **options)


def groups(clustering):
    return sorted(sorted(int(key[1:]) for key in keys) for keys in clustering.members.values())


def together(labels):
    return np.array(labels)[:, None] == np.array(labels)


@pytest.mark.parametrize("reach", [0.003, 0.02, 0.08])
@pytest.mark.parametrize("part", [30, 1000])
def test_the_links_are_a_minimum_spanning_forest_of_the_full_matrix(reach, part, monkeypatch):
    for name, value in {"_PAIRS_PER_STEP": 5000, "_PART": part, "_QUERIES": 100}.items():
        monkeypatch.setattr(aligned_links, name, value)
    codes = simulate(species=20, specimens=20, between=0.025, within=0.004)[1]
    codes[::3, :60] = 0
    found = link_rows(make_samples(codes).loci[0], reach, Job())
    matrix = distance_matrix(codes[found.first])
    expected = np.sort(minimum_spanning_tree(np.where(matrix <= reach, matrix + 1, 0)).data - 1)
    assert found.lengths == pytest.approx(expected, abs=1e-9)
    assert np.array_equal(found.lengths, matrix[found.ends[:, 0], found.ends[:, 1]])


@pytest.mark.parametrize("species", [1, 8])
def test_linking_in_parts_gives_links_as_short_with_fragments_and_large_species(species, monkeypatch):
    codes = simulate(species=species, specimens=600 // species, between=0.06, within=0.006)[1]
    codes[::7, 150:] = codes[3::7, :250] = 0
    locus = make_samples(codes).loci[0]
    whole = link_rows(locus, 0.08, Job())
    monkeypatch.setattr(aligned_links, "_PART", 20)
    parted = link_rows(locus, 0.08, Job())
    assert np.array_equal(parted.lengths, whole.lengths)
    assert np.array_equal(np.unique(parted.ends), np.unique(whole.ends))
    assert np.array_equal(parted.groups(parted.lengths < 0.03), whole.groups(whole.lengths < 0.03))


@pytest.mark.parametrize("aligned", [True, False])
def test_a_fragment_that_matches_two_species_does_not_join_them(aligned):
    fragment = ROOT.copy()
    fragment[300:] = 0
    samples = make_samples(np.array([ROOT, changed((0, 1)), changed((500, 560)), changed((500, 561)), fragment]))
    found = clustered(replace(samples, loci=(replace(samples.loci[0], aligned=aligned),)))
    assert len(found.members) == 2
    assert found.code_of["q0"] == found.code_of["q1"] != found.code_of["q2"] == found.code_of["q3"]


def test_sequences_with_indels_are_clustered_without_an_alignment():
    names, codes = simulate(species=30)
    rng = np.random.default_rng(0)
    samples = make_samples(
        np.array([np.r_[np.delete(row, rng.choice(400, 2, False)), 0, 0] for row in codes], np.uint8)
    )
    found = clustered(replace(samples, loci=(replace(samples.loci[0], aligned=False),)))
    assert np.array_equal(together(found.codes), together(names))


def test_the_same_gap_parts_two_well_sampled_groups_and_not_a_lone_sample():
    close = [*[ROOT] * 6, *[changed((0, 25))] * 6]
    far = [*[changed((200, 400))] * 6, changed((200, 425))]
    assert groups(clustered(close + far)) == [list(range(6)), list(range(6, 12)), list(range(12, 19))]


def test_the_library_moves_the_threshold():
    def library(**options):
        return make_reference(*simulate(sites=1000, species=40, **options))

    narrow, wide = library(between=0.005, within=0.0005), library(between=0.12, within=0.02)
    assert library_gap(narrow, narrow.loci[0], Job()).threshold < 0.008
    assert library_gap(wide, wide.loci[0], Job()).threshold > 0.035
    pairs = [ROOT, ROOT, changed((0, 20)), changed((0, 20))]
    assert [len(clustered(pairs, reference=held).members) for held in (narrow, wide)] == [2, 1]


def test_confident_names_part_close_species_and_join_distant_lineages():
    codes = [ROOT, changed((0, 1)), changed((0, 3)), changed((100, 160))]
    names = {"q0": "Aus bus", "q2": "Aus cus", "q3": "Aus bus"}
    calls = [Call(key, Verdict.CONFIDENT, "", species=name) for key, name in names.items()]
    assert groups(clustered(codes)) == [[0, 1, 2], [3]]
    assert groups(clustered(codes, reference=make_reference(*simulate(sites=1000)), calls=calls)) == [[0, 1, 3], [2]]


def test_the_fixed_partitions_are_those_of_the_full_matrix():
    codes = simulate(species=12, between=0.02, within=0.005)[1]
    found = clustered(codes)
    for column, threshold in enumerate(FIXED_THRESHOLDS):
        expected = connected_components(distance_matrix(codes) <= threshold)[1]
        assert np.array_equal(together(found.partitions[:, column]), together(expected))


def test_a_cluster_that_the_fixed_thresholds_dispute_is_unstable():
    found = clustered([*[ROOT] * 4, changed((0, 12)), *[changed((100, 135))] * 4, changed((300, 500))])
    first, second, third = found.clusters.values()
    assert [first.at_threshold(column) for column in range(5)] == ["split in 2", "same", "same", "merged", "merged"]
    assert (first.unstable, second.unstable, third.unstable) == (True, True, False)
    assert (first.neighbour, third.neighbour, third.gap) == (second.code, "", None)
    assert (first.gap, first.widest_link) == pytest.approx((0.0363, 0.0121), abs=1e-4)
    assert found.neighbours(first.code, 5) == [second.code]


def test_codes_outlast_more_samples_and_another_order_even_without_a_project():
    codes = np.random.default_rng(1).permutation(simulate(species=60, specimens=4)[1])
    before, after = clustered(codes[:216]), clustered(codes)
    assert before.code_of.items() <= after.code_of.items()
    assert clustered(make_samples(codes).take(np.arange(240)[::-1])).code_of == after.code_of


def test_codes_are_handed_on_and_merges_and_splits_are_reported():
    before = {"a": "ONE", "b": "ONE", "c": "TWO", "d": "SIX", "e": "SIX", "f": "SIX", "g": "TEN"}
    codes, changes = give_codes([["a", "b", "c"], ["d"], ["e", "f"], ["0", "g"]], {"d": "ACGT"}, before, ())
    assert [codes[0], *codes[2:]] == ["ONE", "SIX", "TEN"]
    assert changes == (Change(("ONE", "TWO"), ("ONE",)), Change(("SIX",), tuple(sorted(["SIX", codes[1]]))))
    assert [change.kind for change in changes] == ["merged", "split"]
    assert give_codes([["d"]], {"d": "ACGT"}, {}, [codes[1]])[0] != [codes[1]]


def test_the_users_splits_and_merges_outlast_the_next_run():
    codes = [ROOT, ROOT, changed((0, 2)), changed((100, 200)), changed((300, 400))]
    first = clustered(codes)
    edited = merge(split_off(first, ["q2"]), [first.code_of["q3"], first.code_of["q4"]])
    assert edited.code_of["q0"] == first.code_of["q0"]
    again = clustered([*codes, changed((0, 2)), changed((300, 401))], previous=edited)
    assert groups(again) == [[0, 1], [2, 5], [3, 4, 6]]
    assert edited.code_of.items() <= again.code_of.items()
    assert not again.changes
    for chosen in (["q0", "q1", "q2"], ["q0", "q3"]):
        with pytest.raises(InputError):
            split_off(first, chosen)


def test_controls_are_in_no_cluster_and_a_pseudogene_founds_none():
    stop = (Flag(FlagKind.STOP_CODON, "", Effect.DOUBT),)
    samples = replace(
        make_samples(np.array([ROOT, ROOT, changed((0, 1)), changed((100, 200))])),
        flags={"q2": stop, "q3": stop},
        details={"q1": Sample(key="q1", label="q1", role=SampleRole.POSITIVE_CONTROL)},
    )
    found = clustered(samples)
    assert groups(found) == [[0, 2]]
    assert found.set_aside == {"q1": SetAside.CONTROL, "q3": SetAside.PSEUDOGENE}


def test_the_most_distant_haplotypes_and_the_commonest_are_suggested():
    samples = make_samples(np.array([changed((0, 2)), changed((0, 6)), ROOT, ROOT, changed((10, 14))]))
    assert suggest_specimens(samples, samples.ids, Job()).samples == ("q1", "q4", "q2")
    assert suggest_specimens(samples, ["q3", "q2"], Job()).samples == ("q2",)


def test_the_match_ratio_counts_only_whole_groups():
    assert match_ratio(np.array([0, 0, 1, 1, 2]), np.array([5, 5, 7, 7, 7])) == 2 / 5


def test_unknown_samples_are_numbered_by_size_with_a_relative_and_its_differing_sites():
    names, codes = simulate(within=0.002)
    human = simulate(seed=5)[1][:1]
    reference = make_reference(names[:20], codes[:20])
    samples = make_samples(np.vstack([codes[[20, 25, 26, 27, 21, 0, 28]], human]))
    calls = [Call(sample, Verdict.CONFIDENT if sample == "q5" else Verdict.UNKNOWN, "") for sample in samples.ids]
    calls[7] = replace(calls[7], flags=(Flag(FlagKind.CONTAMINATION, "", Effect.DOUBT),))
    clustering = clustered(samples, reference=reference, calls=calls)
    found = candidate_species(reference, samples, calls, clustering, Job(), named={"q6"})
    assert [(c.number, c.samples) for c in found.species] == [(1, ("q1", "q2", "q3")), (2, ("q0", "q4"))]
    first, distances = found.species[0], distance_matrix(codes)[25:28, :20]
    nearest = distances.min(axis=0).argmin()
    assert (first.relative, first.distance, first.cluster) == (names[nearest], distances.min(), clustering.codes[1])
    ours, theirs = codes[25:28], codes[np.array(names) == first.relative]
    expected = [s + 1 for s in range(400) if len(set(ours[:, s])) == 1 and ours[0, s] not in theirs[:, s]]
    assert [site.number for site in first.sites] == expected != []


def test_samples_are_grouped_at_the_locus_that_parts_species_and_those_that_lack_it_at_the_next():
    (names, sharp), blunt = simulate(), simulate(between=0, within=0, seed=1)[1]
    reference, samples = make_reference(names[:20], blunt[:20]), make_samples(blunt[20:])

    def with_sharp(specimens, codes):
        (second,) = make_samples(codes).loci
        return replace(specimens, loci=(replace(specimens.loci[0], name="28S"), second))

    found = clustered(with_sharp(samples, sharp[20:29]), reference=with_sharp(reference, sharp[:20]))
    assert groups(found) == [[0, 1, 2, 3, 4], [5, 6, 7, 8], [9]]
