"""How far verdicts can be trusted: at each share of missing species, on each marker, and with places.

Each library is tested with a prior that was fitted to the other libraries only.
"""

import random
import sys
import tempfile
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from statistics import fmean

import barcodegui
from barcodegui.identify.calls import Verdict
from barcodegui.taxonomy.ranks import Rank
from tests.validation.command import command_parser, markdown
from tests.validation.data import OTHER_MARKERS, SETS, data_file, read_specimens
from tests.validation.fit_prior import HIGHER, LIBRARIES, all_choices, fit_tables, prior_of, specimen_facts, write_table
from tests.validation.open_sets import Split, answers_of, percent, plain_binomial, score, split, survey_split

COLUMNS = ("Named right", "Confident but wrong", "Stated error", "Calibration", "Higher labels wrong", "No label")
MOST_QUERIES, FRAGMENT = 4000, 200
PLACES = {"no place": (), "country": ("country",), "coordinates": ("latitude", "longitude")}
ABROAD = ("Spain", "Romania", "Finland", "Morocco", "Greece")
SAME_STUDY = {"forage-rbcl": "forage", "forage-trnh-psba": "forage", "yeast-its": "fungi", "cbs-its": "fungi"}


class Bench:
    def __init__(self, options):
        self.seeds, self._choices = options.seeds, all_choices(options.data)
        self._path = cache(lambda name: data_file(options.data, LIBRARIES[name]))
        self.specimens = cache(lambda name: read_specimens(self._path(name)))
        self.facts = cache(lambda name: specimen_facts(self._path(name)))
        self._prior = cache(self._fit_without)

    def _fit_without(self, study):
        return fit_tables([own for name, own in self._choices.items() if SAME_STUDY.get(name, name) != study])

    def splits(self, name, share, design):
        """The queries keep their ids here, so that their higher taxa and places can be looked up."""
        for seed in self.seeds:
            tagged = [one._replace(sequence=(one.sequence, one.id)) for one in self.specimens(name)]
            divided = design(tagged, seed, share)
            library, queries = (
                [one._replace(sequence=one.sequence[0], id=one.sequence[1]) for one in part]
                for part in (divided.library, divided.queries[:MOST_QUERIES])
            )
            yield Split(library, queries, divided.missing)

    def figures(self, name, divided, place=(), checklist=None):
        facts = self.facts(name)
        with tempfile.TemporaryDirectory() as folder, prior_of(self._prior(SAME_STUDY.get(name, name))):
            library = write_table(Path(folder, "library.tsv"), divided.library, facts, (*HIGHER, *place))
            queries = write_table(Path(folder, "queries.tsv"), divided.queries, facts, place, named=False)
            calls = barcodegui.assign(library, queries, checklist=checklist).calls
        found, truth = score(divided, answers_of(calls)), {query.id: query.species for query in divided.queries}

        def is_true(call):
            known = {truth[call.query].split()[0], *facts.get(call.query, {}).values()}
            return any(str(taxon) in known for taxon in call.named.taxa)

        higher = [is_true(call) for call in calls if call.named and call.named.rank.depth < Rank.SPECIES.depth]
        return (
            found.present_named_right,
            found.confident_but_wrong,
            percent([1 - call.probability for call in calls if call.verdict is Verdict.CONFIDENT]),
            found.calibration_error,
            percent([not true for true in higher]),
            percent([not call.named for call in calls]),
        )

    def mean_of(self, name, share=0.2, change=lambda divided: divided, design=split, **how):
        print(name, share, file=sys.stderr)
        return means(self.figures(name, change(divided), **how) for divided in self.splits(name, share, design))


def means(rows):
    columns = ([value for value in column if value is not None] for column in zip(*rows, strict=True))
    return [fmean(column) if column else None for column in columns]


def shares(bench):
    for share in (0, 0.2, 0.5, 0.8):
        yield f"COI, {share:.0%} missing", means(bench.mean_of(name, share) for name in SETS)


def markers(bench):
    for name in OTHER_MARKERS:
        yield name, bench.mean_of(name)


def surveys(bench):
    for title, names in (("COI", SETS), ("Other markers", OTHER_MARKERS)):
        yield f"{title}, drawn as a survey", means(bench.mean_of(name, design=survey_split) for name in names)


def fragments(bench):
    def cut(divided):
        rng, queries = random.Random(0), []
        for query in divided.queries:
            read = query.sequence.replace("-", "").strip("N?")
            start = rng.randrange(max(1, len(read) - FRAGMENT + 1))
            queries.append(query._replace(sequence=read[start : start + FRAGMENT]))
        return Split(divided.library, queries, divided.missing)

    yield f"COI, {FRAGMENT}-base fragments", means(bench.mean_of(name, change=cut) for name in SETS)


def places(bench, name="butterflies-wpal"):
    for title, columns in PLACES.items():
        yield f"Random split, {title}", bench.mean_of(name, place=columns)
    everything = [one._replace(species=plain_binomial(one.species)) for one in bench.specimens(name)]
    rows = defaultdict(list)
    for country in ABROAD:
        local = [one for one in everything if bench.facts(name)[one.id]["country"] == country]
        library = [one for one in everything if bench.facts(name)[one.id]["country"] != country]
        random.Random(0).shuffle(local)
        seen, queries = Counter(), []
        for one in local:
            seen[one.species] += 1
            if seen[one.species] <= 5:
                queries.append(one)
        divided = Split(library, queries, frozenset(seen) - {one.species for one in library})
        rows["no place"].append(bench.figures(name, divided))
        rows["coordinates"].append(bench.figures(name, divided, PLACES["coordinates"]))
        rows["checklist"].append(bench.figures(name, divided, checklist=set(seen)))
    for title, figures in rows.items():
        yield f"From abroad, {title}", means(figures)


SUITES = {suite.__name__: suite for suite in (shares, markers, surveys, fragments, places)}


def main():
    parser = command_parser(__doc__, LIBRARIES.values())
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    options = parser.parse_args()
    bench = Bench(options)
    for suite in options.suites:
        rows = [
            [title, *("" if value is None else f"{value:.1f}" for value in figures)]
            for title, figures in SUITES[suite](bench)
        ]
        print(markdown([suite.capitalize(), *COLUMNS], rows), "\n", flush=True)


if __name__ == "__main__":
    main()
