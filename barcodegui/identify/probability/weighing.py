"""Weighing a run's samples: each locus, then loci and places together, the share of missing taxa, and each rank."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from barcodegui.core.alignment import haplotypes
from barcodegui.core.arrays import Bools, Codes, Floats, Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.identify.calls import MissingShare, ShareSource
from barcodegui.identify.constants import FAR_FROM_ALL, MOST_REPEATS, ODD_REFERENCE_TRUST, UNLISTED_ODDS
from barcodegui.identify.probability import geography
from barcodegui.identify.probability.calibration import Search, search_locus
from barcodegui.identify.probability.combination import Evidence, Joined, Source, combined_weights
from barcodegui.identify.probability.conditional_logit import probabilities
from barcodegui.identify.probability.geography import PlaceEvidence, PlaceKind
from barcodegui.identify.probability.ladder import Ladder, Sequences
from barcodegui.identify.probability.series import Series
from barcodegui.identify.probability.shares import learnt_share, library_share, prior_log_odds
from barcodegui.identify.probability.species import LocusHits, Match, SpeciesProbabilities
from barcodegui.identify.probability.unnamed import nearer_unnamed, unnamed_shares
from barcodegui.library.neighbours import locus_training
from barcodegui.library.outliers import LEAST_STRAY_DISTANCE, Outlier, find_outliers, genus_numbers
from barcodegui.library.places import Places, Ranges, places_of
from barcodegui.library.specimens import Reference, Samples
from barcodegui.library.within import species_rows

_HARDLY_KNOWN = -3.0  # in log odds
Held = tuple[tuple[int, int], ...]  # a sample's sequences, each as a search and a query of it


@dataclass(frozen=True)
class Weighed:
    samples: Sequence[SpeciesProbabilities]
    missing: tuple[MissingShare, ...]  # from the library's own rank upwards


@dataclass(frozen=True, eq=False)
class _Cases:
    """The samples without repeats of the same sequences and place."""

    of_sample: Ints
    held: list[Held]
    kinds: list[PlaceKind]
    places: Places


def weigh_samples(
    reference: Reference,
    samples: Samples,
    metric: Metric,
    job: Job,
    missing_share: float = 0.0,
    listed: Bools | None = None,
) -> Weighed:
    """A `missing_share` of 0 is learnt from the samples. `listed` tells which species are on the checklist."""
    searches, held = _search(reference, samples, metric, job.part(0, 0.65))
    cases = _distinct(reference, samples, held)
    hits = [_locus_hits(reference, search, metric, job.part(0.65, 0.65)) for search in searches]
    barcode, placed = _join(reference, searches, cases, metric, job.part(0.65, 0.75))
    seen = [[hit for search, query in own if (hit := hits[search][query])] for own in cases.held]
    counts = _independent_counts(cases, seen)
    expected = library_share(reference)
    if not missing_share:
        gain = _series_evidence(samples, searches, cases, placed.known, counts, expected, job.part(0.75, 0.75))
        same = placed is barcode
        barcode = replace(barcode, known=barcode.known + gain)
        placed = barcode if same else replace(placed, known=placed.known + gain)
    whole = placed if listed is None else _with_checklist(placed, listed)
    share = missing_share or learnt_share(placed.known, counts, expected)
    source = ShareSource.SET if missing_share else ShareSource.of(float(counts.sum()))

    def chances(joined: Joined) -> Floats:
        found: Floats = probabilities(joined.known + prior_log_odds(share))[joined.sample] * joined.which
        return found

    unnamed, kept = unnamed_shares(reference, seen, whole, chances(whole))
    final = chances(whole) * kept[whole.sample]
    ladder = Ladder(reference, len(seen), whole.sample, reference.species_nodes[whole.species], final)
    ladder.add(*unnamed)
    higher = ladder.climb(_sequences(searches, cases), counts, job.part(0.75, 0.95))
    # What rests on a suspect reference alone is as likely false as true, at every rank.
    trust = np.array([ODD_REFERENCE_TRUST if own and all(one.outlier for one in own) else 1.0 for own in seen])
    ladder.scale(trust)
    final, kept = final * trust[whole.sample], kept * trust
    ranks, genera = ladder.likeliest(), ladder.genera()
    by_case = _ByCase(whole, final, len(seen))
    species, none = by_case.of(final), [None] * len(seen)
    for case, own in enumerate(seen):
        if len(own) > 1:
            held_queries = [searches[one].queries[query] for one, query in cases.held[case] if hits[one][query]]
            likeliest = next(iter(species[case]))
            seen[case] = [_with_species(*pair, likeliest, metric, job) for pair in zip(own, held_queries, strict=True)]
    by_barcode = none if whole is barcode else by_case.of(chances(barcode) * kept[whole.sample])
    by_place = none if placed is barcode else by_case.of(chances(placed) * kept[whole.sample])
    kilometres = [{}] * len(seen) if placed is barcode else by_case.of(_range_km(reference, cases, whole))
    found = [
        SpeciesProbabilities(
            hits=sorted(own, key=lambda one: -len(one.training)) if len(own) > 1 else own,
            species=species[case],
            ranks=ranks[case],
            genera=partial(genera, case),
            by_barcode=by_barcode[case],
            by_place=by_place[case] if cases.kinds[case] else None,
            range_km=kilometres[case] if cases.kinds[case] is PlaceKind.COORDINATES else {},
            place=cases.kinds[case],
            unalignable=not own and any(not searches[search].training.aligned for search, _ in cases.held[case]),
        )
        for case, own in enumerate(seen)
    ]
    missing = MissingShare(reference.rank, share, source)
    return Weighed([found[case] for case in cases.of_sample.tolist()], (missing, *higher))


def _search(reference: Reference, samples: Samples, metric: Metric, job: Job) -> tuple[list[Search], list[Held]]:
    searches: list[Search] = []
    held: list[Held] = [()] * len(samples)
    for index, locus in enumerate(reference.loci):
        placed = samples.locus(locus.name)
        if placed and len(placed.owners) and locus_training(reference, locus).row_counts.any():
            step = job.part(index / len(reference.loci), (index + 1) / len(reference.loci))
            distinct, queries = haplotypes(placed.alignment.codes)
            order = np.argsort(queries, kind="stable")
            for owner, query in zip(placed.owners[order].tolist(), queries[order].tolist(), strict=True):
                held[owner] += ((len(searches), query),)
            searches.append(search_locus(reference, locus, placed.alignment.codes[distinct], metric, step))
    return searches, held


def _distinct(reference: Reference, samples: Samples, held: Sequence[Held]) -> _Cases:
    places, kinds = places_of(samples), [PlaceKind.NONE] * len(samples)
    if places.located.any() or any(places.countries):
        kinds = geography.place_kinds(Ranges.of(reference), places)
    keys: list[tuple[Held, PlaceKind, Hashable]] = [
        (own, kind, "" if not kind else country if kind is PlaceKind.COUNTRY else places.points[sample].tobytes())
        for sample, (own, kind, country) in enumerate(zip(held, kinds, places.countries, strict=True))
    ]
    example = dict(sorted((key, sample) for sample, key in enumerate(keys)))
    numbers, chosen = {key: number for number, key in enumerate(example)}, list(example.values())
    return _Cases(
        np.array([numbers[key] for key in keys], np.int64),
        [key[0] for key in example],
        [key[1] for key in example],
        Places(places.points[chosen], tuple(places.countries[sample] for sample in chosen)),
    )


def _locus_hits(reference: Reference, search: Search, metric: Metric, job: Job) -> list[LocusHits | None]:
    """For each query, what it matches; nothing if it can be compared with no named record."""
    matches, scores = search.scores.matches, search.scores
    columns = (matches.distance, matches.row, matches.overlap, scores.which)
    entries = list(zip(matches.group.tolist(), map(Match, *(column.tolist() for column in columns)), strict=True))
    unnamed = nearer_unnamed(search, metric, job)
    far = matches.nth(matches.distance, 0, 0) > max(FAR_FROM_ALL, search.calibration.isolation)
    far[list(unnamed)] = False
    outliers = _matched_outliers(reference, search, metric, job)
    facts = zip(
        pairwise(matches.starts.tolist()), scores.known.tolist(), search.short.tolist(), far.tolist(), strict=True
    )
    return [
        LocusHits(
            training=search.training,
            matches=dict(entries[start:stop]),
            known=known,
            variation=search.calibration.variation,
            unnamed=unnamed.get(query),
            short=short,
            far=is_far,
            outlier=outliers.get(entries[start][1].row),
        )
        if stop > start
        else None
        for query, ((start, stop), known, short, is_far) in enumerate(facts)
    ]


def _with_species(hits: LocusHits, query: Codes, species: int, metric: Metric, job: Job) -> LocusHits:
    """Add the match to a species that only the sample's other loci found, so that a conflict can be measured."""
    training = hits.training
    if species in hits.matches or not training.row_counts[species]:
        return hits
    rows = species_rows(training)[species]
    found = training.take(rows).index.search(query[np.newaxis], np.zeros(len(rows), np.int64), 1, metric, job.inner())
    if found.row[0, 0] < 0:
        return hits
    match = Match(float(found.distance[0, 0]), int(rows[found.row[0, 0]]), int(found.overlap[0, 0]), chance=0.0)
    return replace(hits, matches={**hits.matches, species: match})


def _matched_outliers(reference: Reference, search: Search, metric: Metric, job: Job) -> dict[int, Outlier]:
    """By row. Only a reference that is some query's close match, with no congener as close, needs a look."""
    matches, genera = search.scores.matches, genus_numbers(reference)
    first = matches.starts[matches.query]
    is_first, near = first == np.arange(len(first)), LEAST_STRAY_DISTANCE - matches.distance[first]
    backed = (genera[matches.group] == genera[matches.group[first]]) & (
        np.where(is_first, matches.second, matches.distance) <= near
    )
    alone = (np.bincount(matches.query, backed, matches.queries) == 0) & (search.scores.known > _HARDLY_KNOWN)
    rows = np.unique(matches.row[is_first & alone[matches.query]])
    return {found.row: found for found in find_outliers(reference, search.training, rows, metric, job)}


def _join(
    reference: Reference, searches: Sequence[Search], cases: _Cases, metric: Metric, job: Job
) -> tuple[Joined, Joined]:
    """All cases by their barcodes alone, and with their places. It is the same object if none has a place."""
    matched = [(search.scores.matches.lengths > 0).tolist() for search in searches]
    usable = [tuple(pair for pair in own if matched[pair[0]][pair[1]]) for own in cases.held]
    patterns: dict[tuple[tuple[int, ...], PlaceKind], list[int]] = defaultdict(list)
    for case, (own, kind) in enumerate(zip(usable, cases.kinds, strict=True)):
        if own:
            patterns[tuple(dict.fromkeys(search for search, _ in own)), kind].append(case)
    barcode, placed = [], []
    for number, ((used, kind), members) in enumerate(patterns.items()):
        step = job.part(number / len(patterns), (number + 1) / len(patterns))
        table = np.array([(*pair, owner) for owner, case in enumerate(members) for pair in usable[case]])
        sources = []
        for one in used:
            queries, owners = table[table[:, 0] == one, 1:].T
            sources.append(Source(searches[one].scores, queries, owners, searches[one].training.row_counts > 0))
        evidence, loci = Evidence.of(sources, len(members)), [searches[one].locus for one in used]
        alone = evidence.joined(*combined_weights(reference, loci, PlaceKind.NONE, metric, step.inner()), None)
        barcode.append((members, alone))
        if kind:
            place = _place(reference, cases.places, np.array(members), kind, evidence)
            alone = evidence.joined(*combined_weights(reference, loci, kind, metric, step), place)
        placed.append((members, alone))
    without = _merged(barcode, len(usable))
    return without, _merged(placed, len(usable)) if any(cases.kinds) else without


def _place(reference: Reference, places: Places, members: Ints, kind: PlaceKind, evidence: Evidence) -> PlaceEvidence:
    ranges = Ranges.of(reference)
    if kind is PlaceKind.COORDINATES:
        return geography.by_coordinates(ranges, places.points[members], evidence.sample, evidence.species)
    return geography.by_country(
        ranges, ranges.country_numbers(places.countries)[members], evidence.sample, evidence.species
    )


def _merged(parts: Sequence[tuple[list[int], Joined]], cases: int) -> Joined:
    known = np.full(cases, -np.inf)
    columns: list[tuple[Ints, Ints, Floats]] = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    for members, part in parts:
        known[members] = part.known
        columns.append((np.array(members)[part.sample], part.species, part.which))
    sample, species, which = map(np.concatenate, zip(*columns, strict=True))
    return Joined(sample, species, which, known)


def _with_checklist(joined: Joined, listed: Bools) -> Joined:
    """An unlisted species loses odds both to the other candidates and to a missing species."""
    odds, cases = joined.which * np.where(listed[joined.species], 1, UNLISTED_ODDS), len(joined.known)
    kept = np.bincount(joined.sample, odds, cases).clip(1e-300) / np.bincount(joined.sample, joined.which, cases).clip(
        1e-300
    )
    return Joined(joined.sample, joined.species, odds / kept[joined.sample], joined.known + np.log(kept))


def _independent_counts(cases: _Cases, seen: Sequence[Sequence[LocusHits]]) -> Floats:
    """How many samples each case counts as, when the share of missing taxa is learnt."""
    counts = np.bincount(cases.of_sample, minlength=len(seen)) * np.array([bool(own) for own in seen])
    kinds: dict[object, int] = {}
    keys = (own and (own[0].training, next(iter(own[0].matches)), round(own[0].first.distance, 3)) for own in seen)
    kind = np.array([kinds.setdefault(key or None, len(kinds)) for key in keys], np.int64)
    limited: Floats = counts * np.minimum(1, MOST_REPEATS / np.bincount(kind, counts).clip(1))[kind]
    return limited


def _series_evidence(
    samples: Samples, searches: Sequence[Search], cases: _Cases, known: Floats, counts: Floats, expected: float, job: Job
) -> Floats:
    specimens = np.arange(len(samples))
    gain, done = np.zeros(len(known)), np.zeros(len(known), bool)
    for held in sorted(_sequences(searches, cases), key=lambda held: -len(held.search.training)):
        query = np.full(len(known), -1)
        matched = held.search.scores.matches.lengths[held.queries] > 0
        query[held.owners[matched]] = held.queries[matched]
        mine = np.flatnonzero(query[cases.of_sample] >= 0)
        case = cases.of_sample[mine]
        series = Series.of(held.search, query[case], specimens[mine], job)
        found = series.evidence(known[case], (counts / np.bincount(cases.of_sample))[case], expected)
        gain[case] = np.where(done[case], gain[case], found)
        done[case] = True
    return gain


def _sequences(searches: Sequence[Search], cases: _Cases) -> list[Sequences]:
    table = np.array([(*pair, case) for case, own in enumerate(cases.held) for pair in own], np.int64).reshape(-1, 3)
    return [Sequences(search, *table[table[:, 0] == number, 1:].T) for number, search in enumerate(searches)]


def _range_km(reference: Reference, cases: _Cases, joined: Joined) -> Floats:
    return Ranges.of(reference).to_nearest_record(cases.places.points[joined.sample], joined.species)


class _ByCase:
    """Turns a value for each candidate into a mapping for each case, with the likeliest species first."""

    def __init__(self, joined: Joined, chances: Floats, cases: int) -> None:
        self._order = np.lexsort((joined.species, -chances, joined.sample))
        self._species = joined.species[self._order].tolist()
        self._starts = np.searchsorted(joined.sample[self._order], np.arange(cases + 1)).tolist()

    def of(self, values: Floats) -> list[dict[int, float]]:
        pairs = list(zip(self._species, values[self._order].tolist(), strict=True))
        return [dict(pairs[start:stop]) for start, stop in pairwise(self._starts)]
