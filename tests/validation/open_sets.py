"""Open-set tests: split a library so that some species are missing from it, and score the answers.

specimens = read_specimens(data_file(options.data, SETS["cowries"]))
divided = split(specimens, seed=1, missing_share=0.5)
figures = score(divided, answers_of(barcodegui.assign(*divided.write(folder)).calls))
"""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from barcodegui.identify.calls import Verdict
from barcodegui.taxonomy.identification import Qualifier
from tests.validation.data import Specimen, write_specimens

MOST_QUERIES_OF_MISSING, MOST_QUERIES_OF_PRESENT = 3, 5  # per species
QUERY_SHARE = 0.25  # of the specimens of a species that stays in the library
SURVEY_SHARE = 0.4  # of all specimens
CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Split:
    library: list[Specimen]
    queries: list[Specimen]  # with their true species, under ids that give nothing away
    missing: frozenset[str]  # the species that the library lacks

    def write(self, folder):
        """Write `reference.fasta` and `queries.fasta`, and return their paths."""
        paths = folder / "reference.fasta", folder / "queries.fasta"
        write_specimens(paths[0], self.library)
        write_specimens(paths[1], self.queries, named=False)
        return paths


def plain_binomial(name):
    """Spell an interim name such as `Aus busDHJ01` in letters only, so that name parsing is not what is tested."""
    genus, _, epithet = re.sub(r"\d", lambda digit: chr(ord("a") + int(digit[0])), name).partition(" ")
    return f"{genus.capitalize()} {''.join(re.findall('[a-z]', epithet.lower())) or 'indeterminata'}"


def split(specimens, seed, missing_share=0.2):
    """Take a share of the species out of the library, and a few specimens of every species as queries.

    A species that stays keeps at least one specimen, so a singleton gives no query.
    """
    rng, members = random.Random(seed), defaultdict(list)
    for specimen in specimens:
        members[specimen.species].append(specimen._replace(species=plain_binomial(specimen.species)))
    names = sorted(members)
    count = max(1, int(len(names) * missing_share + 1e-9)) if missing_share else 0
    missing = set(rng.sample(names, count))
    library, queries = [], []
    for name in names:
        group = members[name]
        rng.shuffle(group)
        if name in missing:
            queries.extend(group[:MOST_QUERIES_OF_MISSING])
            continue
        taken = min(MOST_QUERIES_OF_PRESENT, max(1, int(QUERY_SHARE * len(group))), len(group) - 1)
        queries.extend(group[:taken])
        library.extend(group[taken:])
    rng.shuffle(queries)
    return Split(
        library=library,
        queries=[query._replace(id=f"q{number}") for number, query in enumerate(queries)],
        missing=frozenset({query.species for query in queries} - {specimen.species for specimen in library}),
    )


def survey_split(specimens, seed, missing_share=0.2):
    """Draw specimens as queries whatever their species, so that common species come in long series, known or not."""
    rng, specimens = random.Random(seed), [one._replace(species=plain_binomial(one.species)) for one in specimens]
    rng.shuffle(specimens)
    names, drawn = sorted({one.species for one in specimens}), int(SURVEY_SHARE * len(specimens))
    missing = set(rng.sample(names, int(len(names) * missing_share)))
    library = [one for one in specimens[drawn:] if one.species not in missing]
    return Split(library, specimens[:drawn], frozenset(names) - {one.species for one in library})


class Answer(NamedTuple):
    """What a program or a rule says of one query."""

    species: str = ""  # its pick, however unsure
    confident: bool = False
    probability: float | None = None  # that the pick is right
    genus: str = ""  # where it names only the genus


def answers_of(calls):
    """BarcodeGUI's calls as answers, by query."""
    return {
        call.query: Answer(
            species=call.species,
            confident=call.verdict is Verdict.CONFIDENT,
            probability=call.probability,
            genus=call.named.taxa[0].genus if call.named.qualifier is Qualifier.UNNAMED else "",
        )
        for call in calls
    }


@dataclass(frozen=True, kw_only=True)
class Score:
    """Percentages. Each is None where there is nothing to count."""

    present_named_right: float | None  # of the queries whose species is in the library
    confident_but_wrong: float | None  # of the confident answers
    missing_named: float | None  # of the queries whose species is missing, those that got a confident name
    calibration_error: float | None  # the expected calibration error, over bins of equal width
    genus_fallback_right: float | None  # of the answers that name only a genus
    mean_probability: float | None  # of the right picks


def score(divided, answers):
    """A query without an answer counts as not named."""
    pairs = [(query, answers.get(query.id, Answer())) for query in divided.queries]
    right = np.array([answer.species == query.species for query, answer in pairs])
    confident = np.array([answer.confident for _, answer in pairs])
    missing = np.array([query.species in divided.missing for query, _ in pairs])
    stated = np.array([answer.probability for _, answer in pairs], float)
    rated = ~np.isnan(stated)
    return Score(
        present_named_right=percent((right & confident)[~missing]),
        confident_but_wrong=percent(~right[confident]),
        missing_named=percent(confident[missing]),
        calibration_error=calibration_error(stated[rated], right[rated]),
        genus_fallback_right=percent([one.genus == query.species.split()[0] for query, one in pairs if one.genus]),
        mean_probability=percent(stated[rated & right]),
    )


def percent(values):
    return 100 * float(np.mean(values)) if len(values) else None


def calibration_error(stated, right):
    if not len(stated):
        return None
    bins = np.minimum((stated * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return 100 * float(np.abs(np.bincount(bins, stated - right)).sum()) / len(stated)
