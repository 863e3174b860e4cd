"""Verdicts in plain words."""

import math
from collections.abc import Sequence

from barcodegui.core.text import listed
from barcodegui.identify.calls import Decider, LocusCall
from barcodegui.identify.probability.species import SpeciesProbabilities
from barcodegui.library.specimens import Reference

NO_OVERLAP = "It shares too few sites with any named specimen of the library."
NOT_IN_LIBRARY = "Probably not in the library."
UNALIGNABLE = f"{NOT_IN_LIBRARY} It is too distant from every reference to be aligned with one."
AS_NEAR_A_RELATIVE = " A relative that the library lacks could be as near."
IN_SERIES = " It forms a series with another sample, as missing species do more often than known ones in this run."


def percent(distance: float) -> str:
    return "over 100%" if distance > 1 else f"{distance:.2%}" if 0 < distance < 0.001 else f"{distance:.1%}"


def kilometres(distance: float) -> str:
    """Rounded to two figures, as the coordinates are seldom better."""
    return f"{round(distance, -max(0, len(str(int(distance))) - 2)):,.0f} km"


def how_near(reference: Reference, chances: SpeciesProbabilities, species: int) -> str:
    """A clause, without its full stop."""
    name, found = reference.species[species], chances.match(species)
    if found is None:
        return f"{name} is not among the nearest species"
    if found.distance == 0:
        return f"Identical to {name} over {found.overlap} sites"
    return f"The nearest {name} is {percent(found.distance)} away"


def clear_lead(reference: Reference, chances: SpeciesProbabilities, pick: int) -> str:
    near, seen = how_near(reference, chances, pick), chances.hits[0]
    if (rival := seen.rival_of(pick)) is None:
        return f"{near}; the library has no other {reference.rank} to compare."
    distance = seen.matches[rival].distance
    how_far = f"{percent(distance)} away" if distance else "identical too"
    return f"{near}; the next {reference.rank}, {reference.species[rival]}, is {how_far}."


def against_own_kind(reference: Reference, chances: SpeciesProbabilities, species: int, spread: float) -> str:
    near, size = how_near(reference, chances, species), reference.sizes.item(species)
    if size == 1:
        return f"{near}; the library has only one specimen of it."
    if math.isnan(spread):
        return f"{near}."
    if spread == 0:
        return f"{near}; its own {size} specimens are identical."
    return f"{near}; its own {size} specimens differ by at most {percent(spread)}."


def rivalry(reference: Reference, chances: SpeciesProbabilities, group: Sequence[int], tied: bool) -> str:
    names = [reference.species[species] for species in group]
    distances = [chances.distance(species) for species in group]
    if (distinct := set(distances) - {None}) == {0}:
        further = "A second locus" if len(chances.hits) == 1 else "A further locus"
        return f"{listed(names)} share this barcode. {further} may part them."
    if len(distinct) == 1:
        return f"{listed(names)} are equally near, at {percent(distinct.pop() or 0)}."
    each = [name if far is None else f"{name} ({percent(far)})" for name, far in zip(names, distances, strict=True)]
    return f"The method cannot choose between {listed(each)}." if tied else f"It is close to {listed(each)}."


def loci_disagree(loci: Sequence[LocusCall]) -> str:
    said = "; ".join(f"{locus.locus} points to {locus.species}" for locus in loci if locus.species)
    return f"The loci disagree: {said}. Introgression or a mix-up of samples is possible."


def what_decided(
    reference: Reference, chances: SpeciesProbabilities, pick: int, rival: int | None, deciders: Sequence[Decider]
) -> str:
    """Sentences that follow the main one."""
    name, other, said = reference.species[pick], "" if rival is None else reference.species[rival], ""
    if Decider.COORDINATES in deciders:
        own, theirs = (chances.range_km.get(species, math.nan) for species in (pick, -1 if rival is None else rival))
        facts = (
            []
            if math.isnan(own)
            else [f"{name} is recorded {'at this site' if own < 1 else f'within {kilometres(own)}'}"]
        )
        if theirs > own or (math.isnan(own) and not math.isnan(theirs)):
            facts.append(
                f"{other} no nearer than {kilometres(theirs)}" if facts else f"{other} is {kilometres(theirs)} off"
            )
        said += f" The place decided: {', and '.join(facts)}." if facts else " The place decided."
    if Decider.COUNTRY in deciders:
        said += f" The country decided: the library's records from there favour {name}."
    if Decider.CHECKLIST in deciders:
        said += f" The checklist decided: {other} is not on it." if other else " The checklist decided."
    return said


def unsequenced(names: Sequence[str]) -> str:
    if len(names) == 1:
        return f" It could be {names[0]}, which is on the checklist but not in the library."
    return f" The checklist also has {listed(names)}, which the library lacks."


def asides(reference: Reference, chances: SpeciesProbabilities, rival: int | None) -> str:
    """What else lowered the probability or deserves a look, as sentences that follow the main one."""
    seen, said = chances.hits[0], ""
    if rival is not None and (distance := chances.distance(rival)) is not None:
        said += f" {reference.species[rival]} is {percent(distance)} away."
    if chances.in_series:
        said += IN_SERIES
    if seen.short:
        said += f" Only {seen.first.overlap} sites could be compared."
    for one in chances.hits:
        if one.unnamed:
            specimen = one.unnamed.specimen
            label = str(reference.taxa[specimen]) or "unnamed"
            return f"{said} {reference.ids[specimen]} ({label}) is nearer, at {percent(one.unnamed.distance)}."
    return said
