"""Probabilities at every rank, and the share of missing taxa, on faunas whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest

from barcodegui.core.job import Job
from barcodegui.identify.calls import RankCall, ShareSource, Verdict
from barcodegui.identify.probability import calibration
from barcodegui.identify.probability.species import SpeciesProbabilities
from barcodegui.identify.verdict import Judge, Policy
from barcodegui.library.neighbours import locus_training
from barcodegui.library.relatives import Kinship
from barcodegui.library.signatures import SIGNATURE_SMOOTHING, Characters, Signatures
from barcodegui.report.tables import calls_table
from barcodegui.taxonomy.ranks import Rank
from tests.identify.worlds import library_of, run, world
from tests.support import mutate

WORLD = world(gap=0.012)
ROWS = np.arange(len(WORLD.codes))
SPECIES, GENUS, FAMILY, ORDER = (ROWS // (3 * 4**level) for level in range(4))
FIRST = ROWS % 3 == 0


@pytest.mark.parametrize("aligned", [True, False])
def test_a_sample_is_named_to_the_lowest_taxon_that_the_library_has(aligned):
    lost = {Rank.GENUS: SPECIES % 16 == 5, Rank.FAMILY: GENUS % 16 == 2, Rank.ORDER: FAMILY % 4 == 3}
    gone = np.any(list(lost.values()), axis=0)
    asked = FIRST & (gone | (SPECIES % 4 == 0))
    calls = np.array(run(WORLD.library(~gone & ~asked, aligned), WORLD.codes[asked]).calls)
    lost[Rank.GENUS] &= ~lost[Rank.ORDER] & ~lost[Rank.FAMILY]
    for rank, rows in lost.items():
        found, truth = calls[rows[asked]], WORLD.names(rank)[rows & asked]
        expected = np.char.add(truth, " sp.") if rank is Rank.GENUS else truth
        assert np.mean([call.identification for call in found] == expected) > 0.6, rank
    named = [(call, one) for call, one in zip(calls, WORLD.taxa[asked], strict=True) if call.named]
    true = [one.name_at(call.named.rank) in map(str, call.named.taxa) for call, one in named]
    assert np.mean(true) > 0.93
    assert np.mean([call.identification_probability for call, _ in named]) == pytest.approx(np.mean(true), abs=0.08)
    for call in calls:
        assert [step.rank for step in call.ranks] == [Rank.KINGDOM, Rank.ORDER, Rank.FAMILY, Rank.GENUS]
        ladder = [*(step.probability for step in call.ranks), call.probability]
        assert ladder == sorted(ladder, reverse=True)


def test_the_little_doubt_of_a_sure_sample_goes_to_the_taxa_of_its_match():
    calls = run(WORLD.library(~FIRST), WORLD.codes[FIRST], missing_share=0.2).calls
    sure = [(call, 1 - sum(one.probability for one in call.candidates)) for call in calls if call.probability > 0.975]
    assert any(doubt > 0.005 for _, doubt in sure)
    for call, doubt in sure:
        family, genus = call.ranks[-2:]
        assert genus.name == call.named.taxa[0].genus
        assert genus.probability == pytest.approx(min(0.999, 1 - doubt / 10), abs=0.0005)
        assert family.probability == 0.999


@pytest.mark.parametrize(
    ("genus", "family", "label"), [(0.9, 0.95, "Gaaaaus sp."), (0.89, 0.95, "Faaaaidae"), (0.6, 0.89, "")]
)
def test_a_taxon_is_safe_from_ninety_per_cent(genus, family, label):
    ranks = RankCall(Rank.FAMILY, "Faaaaidae", family), RankCall(Rank.GENUS, "Gaaaaus", genus)
    judge = Judge(WORLD.library(ROWS < 12), Policy(), lambda *_: np.nan)
    call = judge.call("q", None, {}, SpeciesProbabilities(ranks=ranks, unalignable=True), ())
    assert (call.verdict, call.identification) == (Verdict.UNKNOWN, label)
    assert call.identification_probability == {"Gaaaaus sp.": genus, "Faaaaidae": family}.get(label)


def test_a_genus_that_fills_the_library_is_not_lent_to_a_distant_sample():
    """With a few other genera there are trials, but none shows where the large genus ends."""
    large = world(orders=1, families=1, genera=1, species=40, gap=0.02, seed=2)
    others = (GENUS % 16 == 0) & (SPECIES % 4 == 0) & (ORDER > 0)
    library = library_of([*large.taxa[3:], *WORLD.taxa[others]], np.vstack([large.codes[3:], WORLD.codes[others]]))
    distant = mutate(large.codes[:1], 0.12, np.random.default_rng(0))
    near, far = run(library, np.vstack([large.codes[:1], distant])).calls
    assert far.distance > 0.11 and far.ranks[-1].probability < 0.5 and far.named.rank is not Rank.GENUS
    assert near.named.certain[Rank.GENUS] == "Gaaaaus"


def test_the_table_has_the_label_s_probability_and_two_columns_for_each_rank():
    table = calls_table(run(WORLD.library(GENUS > 0), WORLD.codes[[0, 100]]))
    new_genus, known = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    assert (new_genus["identification"], new_genus["identified_to"]) == ("Faaaaidae", "family")
    assert new_genus["identification_probability"] == new_genus["family_probability"] > 0.9
    assert new_genus["genus"] in WORLD.names(Rank.GENUS)[FAMILY == 0]
    assert new_genus["genus_probability"] < 0.5
    assert (known["identified_to"], known["kingdom"], known["order"]) == ("species", "Animalia", "Oaaaaptera")
    assert known["identification_probability"] == known["probability"]


@pytest.mark.parametrize("share", [0.0, 0.3, 0.75])
def test_the_share_of_missing_species_is_learnt_from_the_samples(share):
    gone = (np.random.default_rng(1).random(SPECIES.max() + 1) < share)[SPECIES]
    found = run(WORLD.library(~gone & ~FIRST), WORLD.codes[FIRST])
    assert found.missing[0].share == pytest.approx(gone.mean(), abs=0.07)
    assert (found.missing[0].rank, found.missing[0].source) == (Rank.SPECIES, ShareSource.SAMPLES)
    assert f"about {found.missing[0].share:.0%} of the samples" in " ".join(found.notes)
    assert found.missing[1].share == pytest.approx(1 - np.isin(GENUS, GENUS[~gone]).mean(), abs=0.12)


def test_the_share_of_missing_genera_does_not_run_high_where_genera_are_hard_to_tell():
    rng, taxa = np.random.default_rng(0), WORLD.taxa[FIRST].copy()
    strays = np.flatnonzero(rng.random(len(taxa)) < 0.3)  # These species belong to genera far from their barcodes.
    taxa[strays] = taxa[rng.permutation(strays)]
    gone = rng.random(len(taxa)) < 0.3
    found = run(library_of(taxa[~gone], WORLD.codes[FIRST][~gone]), WORLD.codes[FIRST][gone])
    assert found.missing[1].share < 0.4


def test_few_samples_lean_on_the_library_and_a_set_share_is_kept():
    library = WORLD.library(SPECIES > 0)
    one, repeated = (run(library, WORLD.codes[[0] * count]).missing[0] for count in (1, 500))
    assert (one.source, one.share) == (ShareSource.LIBRARY, pytest.approx((10 * 0.15 + 1) / 11, abs=0.01))
    assert repeated.share == pytest.approx((10 * 0.15 + 5) / 15, abs=0.02)
    given = run(library, WORLD.codes[:1], missing_share=0.6)
    assert (given.missing[0].source, given.missing[0].share) == (ShareSource.SET, 0.6)
    assert (given.constants["chimeras.least_score"], given.constants["contaminants.same"]) == (18, 0.01)
    assert (given.constants["safe_taxon"], given.constants["short_reach"]) == (0.9, 0.02)


def test_the_order_of_the_samples_changes_nothing():
    library, codes = WORLD.library((SPECIES % 3 > 0) & ~FIRST), WORLD.codes[FIRST]
    forward, backward = run(library, codes), run(library, codes[::-1])
    assert forward.missing == backward.missing
    assert [replace(call, query="") for call in forward.calls] == [replace(c, query="") for c in backward.calls[::-1]]


def test_fragments_are_right_at_least_as_often_as_they_state():
    hard, rng = world(gap=0.006, seed=2), np.random.default_rng(0)
    gone, codes = (rng.random(SPECIES.max() + 1) < 0.3)[SPECIES], hard.codes[FIRST].copy()
    codes[:, 110:] = 0
    calls = run(hard.library(~gone & ~FIRST), codes, missing_share=0.3).calls
    right = np.array([call.species for call in calls]) == hard.names(Rank.SPECIES)[FIRST]
    assert -0.12 < np.mean([call.probability for call in calls]) - right.mean() < 0.02


def test_fragments_are_calibrated_on_cut_specimens(monkeypatch):
    library, fragments = WORLD.library(~FIRST), WORLD.codes[FIRST] * (np.arange(500) < 110)
    own = np.mean([call.probability for call in run(library, fragments, missing_share=0.3).calls])
    monkeypatch.setattr(calibration, "FRAGMENT_SHARE", 0)
    as_if_whole = np.mean([call.probability for call in run(library, fragments, missing_share=0.3).calls])
    assert own < as_if_whole - 0.02


def test_a_library_of_subspecies_falls_back_to_the_species():
    taxa = [
        replace(one, species=f"{one.genus} bus", subspecies=one.species.replace(" ", " bus ")) for one in WORLD.taxa
    ]
    library = replace(library_of(taxa[3:], WORLD.codes[3:]), rank=Rank.SUBSPECIES)
    found = run(library, WORLD.codes[:1], missing_share=0.5)
    assert (found.calls[0].identification, found.calls[0].named.rank) == ("Gaaaaus bus", Rank.SPECIES)
    assert len(set(calls_table(found).columns)) == len(calls_table(found).columns)


@pytest.mark.parametrize("aligned", [True, False])
def test_the_most_akin_species_are_congeners_and_hidden_ones_are_left_out(aligned):
    library = WORLD.library(FIRST, aligned)
    kinship, own = Kinship(locus_training(library, library.loci[0]), Job()), np.arange(0, 256, 9)
    groups = np.array([np.arange(256), np.arange(256) // 4])
    without_species, without_genus = kinship.nearest(kinship.codes[own], 3, Job(), [groups[1]], groups, own)
    assert (without_species.species != own[:, np.newaxis]).all()
    assert np.mean(without_species.species[:, 0] // 4 == own // 4) > 0.95
    assert (without_genus.species // 4 != own[:, np.newaxis] // 4).all()
    filled = without_species.outsiders[:, 0] >= 0
    assert filled.mean() > 0.9
    assert (without_species.outsiders[filled, 0] == without_genus.species[filled, 0]).all()
    assert (np.diff(without_genus.dissimilarity) >= 0).all()


@pytest.mark.parametrize("keep", [1, 32, 100])
def test_the_most_akin_species_are_the_first_of_them_all(keep):
    library = WORLD.library(FIRST, True)
    kinship = Kinship(locus_training(library, library.loci[0]), Job())
    table = kinship._measure.table(kinship.codes[::20])[:, :256]
    (found,) = kinship.nearest(kinship.codes[::20], keep, Job())
    assert (found.species == np.argsort(table, axis=1, kind="stable")[:, :keep]).all()


def test_the_fit_to_a_taxon_equals_counting_bases_by_hand():
    codes = mutate(np.tile(WORLD.codes[0, :60], (12, 1)), 0.2, np.random.default_rng(0))
    codes[3, :20] = 0
    taxa, groups = np.arange(12) // 6, np.arange(12) // 2
    query, taxon, hidden = np.array([[0, 0, 3, 7], [0, 1, 0, 1], [0, -1, -1, 4]])
    fits = Signatures(codes, True).fits(Characters.of(codes, True), query, taxon, taxa, groups, hidden, Job())
    for row, node, group, found in zip(codes[query], taxon, hidden, fits, strict=True):
        members = codes[(taxa == node) & (groups != group)]
        usual = ((codes == row).sum(axis=0) + 0.5) / ((codes > 0).sum(axis=0) + 2)
        own = ((members == row).sum(axis=0) + SIGNATURE_SMOOTHING * usual) / (
            (members > 0).sum(axis=0) + SIGNATURE_SMOOTHING
        )
        assert found == pytest.approx(np.log(own / usual)[row > 0].mean())
