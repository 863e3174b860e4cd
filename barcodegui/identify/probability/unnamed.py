"""Library records that are not named to species are evidence too."""

from collections.abc import Iterable

import numpy as np

from barcodegui.core.arrays import Floats, Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.identify.constants import UNNAMED_LEAD
from barcodegui.identify.probability.calibration import Search
from barcodegui.identify.probability.combination import Joined
from barcodegui.identify.probability.conditional_logit import log_odds, probabilities
from barcodegui.identify.probability.features import known_terms
from barcodegui.identify.probability.species import LocusHits, Match, matches_from
from barcodegui.library.matches import Matches
from barcodegui.library.specimens import Reference

_STEEPNESS = 2.0  # the odds of two references go about as this power of the ratio of their distances


def nearer_unnamed(search: Search, metric: Metric, job: Job) -> dict[int, Match]:
    """By query, the nearest such record, if it is nearer than any named species.

    Its `chance` is that of the query being of its species, whatever that is.
    """
    training, named = search.training, search.scores.matches
    if (training.labels >= 0).all():
        return {}
    hits = training.search_species(search.queries, np.where(training.labels < 0, 0, -1), metric, job, None, keep=1)
    found = Matches.of(hits)
    # Over fewer sites, a record must be nearer by more than the one difference that it may have missed.
    sites = named.nth(named.overlap.astype(float), 0, 1.0)[found.query]
    missed = np.maximum(1 / found.overlap - 1 / sites, 0) * (2 * found.overlap < sites)
    found = found.only(found.distance + missed < named.nth(named.distance, 0, -np.inf)[found.query])
    ahead = Matches.merged([found, named.only(found.lengths[named.query] > 0)])
    terms = known_terms(ahead, np.ones(len(ahead.query), np.int64), training.usual_length)
    chances = probabilities(log_odds(terms, search.calibration.known))[found.query]
    return dict(zip(found.query.tolist(), matches_from(found, training, chances), strict=True))


def speaks_against(reference: Reference, seen: LocusHits, species: int) -> bool:
    """Whether the nearer unnamed record casts doubt on a species. One of its genus and hardly nearer may well be it."""
    match = seen.matches.get(species)
    if seen.unnamed is None or match is None:
        return False
    taxon, theirs = reference.taxa[seen.unnamed.specimen], reference.taxa[match.specimen]
    if taxon.compared_with and taxon.compared_with == theirs.species:
        return False
    return taxon.genus not in ("", theirs.genus) or match.distance - seen.unnamed.distance >= UNNAMED_LEAD


def unnamed_shares(
    reference: Reference, seen: Iterable[tuple[int, LocusHits]], sequences: Ints, joined: Joined, chances: Floats
) -> tuple[tuple[Ints, Ints, Floats], Floats]:
    """The cases that such a record draws away from the named species, its lowest taxon, and the probability drawn.

    Then, by case, the part of their probabilities that the named species keep. Its `sequences` have equal say.
    """
    named, kept = np.bincount(joined.sample, chances, len(sequences)), np.ones(len(sequences))
    cases, nodes, drawn = [], [], []
    for case, one in seen:
        if one.unnamed and speaks_against(reference, one, next(iter(one.matches))):
            site = 1 / one.first.overlap
            rivalry = ((one.first.distance + site) / (one.unnamed.distance + site)) ** _STEEPNESS
            lost = rivalry / (1 + rivalry) / sequences[case]
            kept[case] -= lost
            if (node := _lowest_node(reference, one.unnamed.specimen)) >= 0:
                cases.append(case)
                nodes.append(node)
                drawn.append(one.unnamed.chance * (named[case] * lost + (1 - named[case]) / sequences[case]))
    return (np.array(cases, np.int64), np.array(nodes, np.int64), np.array(drawn)), kept


def _lowest_node(reference: Reference, specimen: int) -> int:
    above = [step for step in reference.taxa[specimen].path if step[0].depth < reference.rank.depth]
    return reference.taxonomy.node(*above[-1]) if above else -1
