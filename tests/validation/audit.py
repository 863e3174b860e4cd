"""The audit on real libraries: planted mislabels, monophyly against a whole tree, and cost.

python -m tests.validation.audit [--seeds 10] [SET...]
"""

import argparse
import resource
import time

import numpy as np

from barcodegui.analysis.audit import Problem, audit
from barcodegui.analysis.audit.monophyly import intruders
from barcodegui.analysis.audit.survey import survey
from barcodegui.core.job import Job
from barcodegui.phylo.build import build_tree
from tests.support import SHARED, make_reference, read_plain

SETS = {
    "acg-lepidoptera": "coi.fasta.gz",
    "birds-north-america": "coi.fasta.gz",
    "cowries": "species.fasta.gz",
    "fishes-australia": "coi.fasta",
    "diptera-meier": "coi.fasta.gz",
    "butterflies-wpal": "coi.fasta.gz",
}
PLANTED = 20
MOST_IN_WHOLE_TREE = 5000


def suggested(reference):
    kinds = (Problem.MISLABEL, Problem.POSSIBLE_MISLABEL)
    return {f.specimens[0]: f.name for f in audit(reference, Job()).findings if f.problem in kinds}


def plant(names, seed, congeners=False):
    """Wrong names on specimens with at least two conspecifics, and the rows that got them."""
    rng, names = np.random.default_rng(seed), list(names)
    species, labels, sizes = np.unique(names, return_inverse=True, return_counts=True)
    genera = np.array([name.partition(" ")[0] for name in species])
    has_congener = (genera[:, None] == genera).sum(axis=1) > 1
    rows = rng.choice(np.flatnonzero(((sizes > 2) & (has_congener | (not congeners)))[labels]), PLANTED, replace=False)
    for row in rows:
        allowed = (species != names[row]) & ((genera == genera[labels[row]]) | (not congeners))
        names[row] = str(rng.choice(species[allowed]))
    return names, rows


def planted_scores(ids, names, codes, seed, congeners, before):
    """How many were found with the true name, and how many other specimens were newly doubted."""
    wrong, rows = plant(names, seed, congeners)
    found = suggested(make_reference(wrong, codes, ids))
    return sum(found.get(ids[row]) == names[row] for row in rows), len(found.keys() - before - {ids[r] for r in rows})


def monophyly_agreement(reference):
    whole = survey(reference, Job())
    tree = build_tree(reference.loci[0].alignment, Job()).tree
    labels = reference.labels[[reference.positions[name] for name in tree.names]]
    counts, clades = tree.tip_counts(), set()
    for node in np.flatnonzero((counts > 1) & (counts <= reference.sizes.max()) & (tree.length > 1e-9)):
        inside = set(labels[tree.tips_under(node)].tolist())
        if len(inside) == 1 and counts[node] == (labels == min(inside)).sum():
            clades |= inside
    several = [profile for profile in whole.profiles.values() if profile.specimens > 1]
    return f"{sum((p.label in clades) != bool(intruders(whole, p, Job())) for p in several)}/{len(several)}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print(
        "set\tCPU s\tpeak MB\tdoubted as published\tany name: mean, least, false\tcongener: the same\tmonophyly agrees"
    )
    audit(make_reference(*read_plain(SHARED / "data/astraptes/coi.fasta")[1:]), Job())  # compile
    for name in options.sets:
        ids, names, codes = read_plain(SHARED / "data" / name / SETS[name])
        reference, started = make_reference(names, codes, ids), time.process_time()
        before = set(suggested(reference))
        cells = [
            name,
            f"{time.process_time() - started:.1f}",
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        ]
        cells.append(len(before))
        for congeners in (False, True):
            right, false = np.array([planted_scores(ids, names, codes, s, congeners, before) for s in seeds]).T
            cells.append(f"{right.mean():.1f}, {right.min()}, {false.mean():.1f}")
        print(*cells, monophyly_agreement(reference) if len(ids) <= MOST_IN_WHOLE_TREE else "", sep="\t", flush=True)


if __name__ == "__main__":
    main()
