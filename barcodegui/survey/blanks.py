"""What a survey shares with its negative controls.

Nothing is subtracted, because a blank is most often contaminated by a species that the samples really have.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from barcodegui.core.arrays import Bools, Ints
from barcodegui.identify.calls import Call, Verdict
from barcodegui.library.samples import SampleRole
from barcodegui.library.specimens import FlagKind
from barcodegui.project.review import Review
from barcodegui.project.season import controls
from barcodegui.survey.census import Census


@dataclass(frozen=True, eq=False, kw_only=True)
class Blanks:
    amounts: Ints  # for each row, its reads in the negative controls, or the number of those that hold its sequence
    suspect: Bools  # for each entry of the census, whether contamination could account for it


def blanks_of(review: Review, census: Census, row_of: Ints, height: int) -> Blanks:
    """`row_of` gives each of the census' samples one of `height` rows."""
    return _of_reads(census, row_of, height) if census.of_reads else _of_specimens(review, census, row_of, height)


def _of_reads(census: Census, row_of: Ints, height: int) -> Blanks:
    """A variant is suspect wherever it has no more reads than in one of the blanks."""
    in_blank = census.has_role(SampleRole.NEGATIVE_CONTROL)[census.unit]
    samples, reads = census.sample[in_blank], census.amount[in_blank]
    amounts, most = np.zeros(height, np.int64), np.zeros(len(census.keys), np.int64)
    np.add.at(amounts, row_of[samples], reads)
    np.maximum.at(most, samples, reads)
    return Blanks(amounts=amounts, suspect=census.amount <= most[census.sample])


def _of_specimens(review: Review, census: Census, row_of: Ints, height: int) -> Blanks:
    """A specimen is suspect if the blank of its own plate has its sequence or species, until the user has decided."""
    project = review.project
    negative = (key for key, role in controls(project).items() if role is SampleRole.NEGATIVE_CONTROL)
    # On a plate that is mixed up, the blank's well holds some specimen's sequence.
    blanks = {key: call for key in negative if (call := review.calls.get(key)) and not _is_mixed_up(call)}
    by_species: dict[str, set[str]] = defaultdict(set)
    for key, blank in blanks.items():
        if species := _species(blank):
            by_species[species].add(key)
    holding: dict[int, set[str]] = defaultdict(set)
    suspect = np.zeros(len(census.keys), bool)
    for index, key in enumerate(census.keys if blanks else ()):
        if call := review.calls.get(key):
            related = (other for flag in call.flags if flag.kind is FlagKind.CONTAMINATION for other in flag.related)
            own = blanks.keys() & related
            suspect[index] = bool(own) and not project.decision(key).decided
            holding[int(row_of[index])].update(own, by_species.get(_species(call), ()))
    amounts = np.zeros(height, np.int64)
    amounts[list(holding)] = [len(keys) for keys in holding.values()]
    return Blanks(amounts=amounts, suspect=suspect)


def _species(call: Call) -> str:
    return call.species if call.verdict in (Verdict.CONFIDENT, Verdict.DOUBTFUL) else ""


def _is_mixed_up(call: Call) -> bool:
    return any(flag.kind is FlagKind.PLATE for flag in call.flags)
