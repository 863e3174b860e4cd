"""Series of like samples as evidence of a missing species, on faunas whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest

from barcodegui.core.distance import DEFAULT_METRIC
from barcodegui.core.job import Job
from barcodegui.identify import reasons
from barcodegui.identify.assign import SERIES_NOTE
from barcodegui.identify.probability import weighing
from barcodegui.identify.probability.cases import Cases
from barcodegui.identify.probability.series import Series, series_evidence
from barcodegui.library.samples import Sample, SampleRole
from barcodegui.taxonomy.ranks import Rank
from tests.identify.worlds import library_of, run, samples_of, world

WORLD = world(specimens=6, gap=0.005)  # Many sister species are as near as the specimens of one species.
NUMBER = np.arange(len(WORLD.codes)) % 6
GONE = np.repeat(np.random.default_rng(1).random(len(WORLD.codes) // 6) < 0.3, 6)
KEPT = ~GONE & (NUMBER >= 3)
LIBRARY = WORLD.library(KEPT)


def drawn(known, missing):
    """So many specimens of each known species, and of each missing one."""
    return np.where(GONE, missing, known) > NUMBER


def log_loss(found, asked):
    right = np.array([call.species for call in found.calls]) == WORLD.names(Rank.SPECIES)[asked]
    stated = np.array([call.probability for call in found.calls]).clip(0.001, 0.999)
    return -np.log(np.where(right, stated, 1 - stated)).mean()


def with_and_without(asked, monkeypatch):
    found = run(LIBRARY, WORLD.codes[asked])
    monkeypatch.setattr(weighing, "series_evidence", lambda _samples, cases, *_: np.zeros(len(cases)))
    return found, run(LIBRARY, WORLD.codes[asked])


def test_series_sharpen_the_probabilities_where_only_missing_species_come_in_them(monkeypatch):
    found, alone = with_and_without(asked := drawn(1, 3), monkeypatch)
    assert log_loss(found, asked) < 0.95 * log_loss(alone, asked)
    assert SERIES_NOTE in found.notes and SERIES_NOTE not in alone.notes
    told = [index for index, call in enumerate(found.calls) if reasons.IN_SERIES in call.reason]
    assert told and all(found.calls[index].probability < alone.calls[index].probability for index in told)


def test_the_run_speaks_of_series_that_only_raised_probabilities(monkeypatch):
    monkeypatch.setattr(weighing, "series_evidence", lambda *given: series_evidence(*given).clip(0))
    found = run(LIBRARY, WORLD.codes[drawn(1, 3)])
    assert SERIES_NOTE in found.notes
    assert not any(reasons.IN_SERIES in call.reason for call in found.calls)


@pytest.mark.parametrize(("known", "missing"), [(1, 1), (3, 3), (3, 1)])
def test_series_do_no_harm_where_known_species_come_in_them_as_often(known, missing, monkeypatch):
    found, alone = with_and_without(asked := drawn(known, missing), monkeypatch)
    assert log_loss(found, asked) < 1.03 * log_loss(alone, asked)


def test_with_a_set_share_a_call_does_not_depend_on_the_other_samples():
    codes = WORLD.codes[drawn(1, 3)]
    together, apart = (run(LIBRARY, part, missing_share=0.4).calls[:20] for part in (codes, codes[:20]))
    assert [call.probability for call in together] == [call.probability for call in apart]


def test_series_are_judged_at_the_locus_that_tells_species_apart():
    slow = WORLD.codes[np.arange(len(WORLD.codes)) // 24 * 24]  # Each genus has one sequence, and more records have it.
    library, asked = library_of(WORLD.taxa[KEPT], slow[KEPT], WORLD.codes[KEPT] * (NUMBER[KEPT, None] > 3)), drawn(1, 3)

    def gains(*loci):
        samples = samples_of(library, *loci)
        cases = Cases.of(library, samples, DEFAULT_METRIC, Job())
        known = np.empty(len(cases))
        known[cases.of_sample] = np.where(GONE[asked], -2.0, 2.0)
        return series_evidence(samples, cases, known, np.bincount(cases.of_sample) * 1.0, 0.3, Job())[cases.of_sample]

    both = gains(slow[asked], WORLD.codes[asked])
    assert both == pytest.approx(gains(0 * slow[asked], WORLD.codes[asked])) and both.std() > 0.2


@pytest.mark.parametrize("aligned", [True, False])
def test_the_nearest_other_sample_is_that_of_a_comparison_of_all_pairs(aligned):
    library, codes = WORLD.library(KEPT, aligned), WORLD.codes[drawn(1, 2)][:150]
    cases = Cases.of(library, samples_of(library, codes), DEFAULT_METRIC, Job())
    (held,) = cases.sequences
    queries, matches = held.queries[cases.of_sample], held.search.scores.matches
    series = Series.of(held.search, queries, np.arange(len(codes)), Job())
    species = matches.group[matches.starts[queries]]
    others = (species[:, np.newaxis] == species) & ~np.eye(len(codes), dtype=bool)
    expected = np.where(others, (codes[:, np.newaxis] != codes).mean(axis=2), np.inf).min(axis=1)
    few = others.sum(axis=1) <= 2  # In a larger group, only neighbours in the order of their matches are compared.
    assert np.isfinite(expected[few]).sum() > 20
    assert series.to_sample[few] == pytest.approx(expected[few], abs=1e-4)
    assert (series.to_sample >= expected - 1e-4).all()


@pytest.mark.parametrize("twin", ["specimen", "repeat", "control"])
def test_neither_a_repeat_of_one_specimen_nor_a_control_makes_a_series(twin):
    codes = WORLD.codes[drawn(1, 3)]
    lone = len(codes) - 1 - int(np.argmax(~GONE[drawn(1, 3)][::-1]))

    def gain(rows, **last):
        samples = samples_of(LIBRARY, rows)
        details = {key: Sample(key=key, label=key) for key in samples.ids}
        details[samples.ids[-1]] = replace(details[samples.ids[-1]], **last)
        samples = replace(samples, details=details)
        cases = Cases.of(LIBRARY, samples, DEFAULT_METRIC, Job())
        (held,) = cases.sequences
        known, counts = held.search.scores.known[held.queries], np.bincount(cases.of_sample).astype(float)
        return series_evidence(samples, cases, known, counts, 0.3, Job())[cases.of_sample[lone]]

    last = {
        "specimen": {},
        "repeat": {"label": f"q{lone}", "batch": 2},
        "control": {"role": SampleRole.POSITIVE_CONTROL},
    }
    alone, doubled = gain(codes), gain(np.vstack([codes, codes[lone]]), **last[twin])
    if twin == "specimen":
        assert doubled < 0 < alone
    else:
        assert doubled == pytest.approx(alone, abs=0.05)
