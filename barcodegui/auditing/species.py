"""Species that share barcodes, are split deeply, or are not monophyletic."""

import numpy as np

from barcodegui.auditing.findings import Finding, Problem
from barcodegui.auditing.mislabels import split_threshold, usual_conspecific_distance
from barcodegui.auditing.monophyly import intruders
from barcodegui.core.arrays import Bools, Ints
from barcodegui.core.components import components
from barcodegui.core.job import Job
from barcodegui.core.text import listed
from barcodegui.library.species_distances import Profile, Survey


def species_findings(survey: Survey, whole: Survey, usual_length: float, job: Job) -> list[Finding]:
    """`survey` is `whole` less the records that other findings explain.

    A species that shares a barcode cannot be monophyletic, and is not reported for that too.
    """
    split, profiles = split_threshold(usual_conspecific_distance(whole)), list(survey.profiles.values())
    shared = {
        p.label: found for p in profiles if (found := _shared(survey, p, whole.profiles[p.label], usual_length / 2))
    }
    splits = [found for p in profiles if (found := _split(survey, p, split))]
    trees = job.map(lambda p: _paraphyly(survey, p, job), [p for p in profiles if p.label not in shared])
    return [*shared.values(), *splits, *filter(None, trees)]


def _ids(survey: Survey, rows: Ints) -> tuple[str, ...]:
    return tuple(survey.training.ids[owner] for owner in dict.fromkeys(survey.training.owners[rows].tolist()))


def identical_rivals(profile: Profile, least_overlap: float) -> Bools:
    """Which of a species' `rivals` cannot be told from it."""
    same: Bools = (profile.rivals.distance == 0) & (profile.rivals.overlap >= least_overlap)
    return same


def _shared(survey: Survey, profile: Profile, whole: Profile, least_overlap: float) -> Finding | None:
    same = identical_rivals(profile, least_overlap)
    if not same.any():
        return None
    names = survey.training.species
    specimens = _ids(survey, profile.rows_of(np.flatnonzero(same.any(axis=1))))
    others = listed([names[label] for label in np.unique(profile.rivals.group[same]).tolist()])
    whose = f"{len(specimens):,} of its {whole.specimens:,} specimens"
    if len(specimens) == whole.specimens:
        whose = f"Its {whole.specimens:,} specimens" if whole.specimens > 1 else "Its one specimen"
    detail = f"{whose} cannot be told from specimens of {others}."
    weight = len(specimens) / (whole.specimens + 1)
    return Finding(Problem.SHARED, specimens, names[profile.label], detail, weight=weight)


def _split(survey: Survey, profile: Profile, least: float) -> Finding | None:
    """Cluster a species by single linkage. A sequence that overlaps no other does not count as a group."""
    cut = np.flatnonzero((profile.parent >= 0) & (profile.link > least))
    if profile.specimens < 2 or not len(cut):
        return None
    kept = np.flatnonzero(profile.link <= least)
    groups = components(len(profile.first), kept, profile.parent[kept])
    sizes = np.bincount(groups, profile.weights).astype(int)
    parted = sorted(set(groups[np.r_[cut, profile.parent[cut]]].tolist()), key=lambda group: -sizes[group])
    widest = cut[profile.link[cut].argmax()]
    odd = min(groups[[profile.parent[widest], widest]].tolist(), key=lambda group: (sizes[group], group == parted[0]))
    indices = np.flatnonzero(groups == odd)
    gap, closest = float(profile.link[widest]), indices[profile.other[indices].argmin()]
    detail = (
        f"Its sequences fall into {len(parted)} groups ({listed([f'{sizes[group]:,}' for group in parted], 5)}), "
        f"{'up to ' if len(parted) > 2 else ''}{gap:.1%} apart."
    )
    if profile.other[closest] < gap:
        rival = survey.training.species[profile.rivals.group[closest, 0]]
        detail += f" This specimen's group is nearer to {rival} ({profile.other[closest]:.1%})."
    if sizes[parted[0]] == sizes[odd]:
        detail += " The barcodes do not show which group has the right name."
    specimens = _ids(survey, profile.rows_of(indices))
    return Finding(Problem.SPLIT, specimens, survey.training.species[profile.label], detail, weight=gap)


def _paraphyly(survey: Survey, profile: Profile, job: Job) -> Finding | None:
    if not (inside := intruders(survey, profile, job)):
        return None
    names, closest = survey.training.species, int(profile.other.argmin())
    specimens = _ids(survey, np.r_[profile.first[closest], profile.rows])
    detail = f"In a neighbour-joining tree its specimens are separated by {listed([names[label] for label in inside])}."
    return Finding(
        Problem.NOT_MONOPHYLETIC, specimens, names[profile.label], detail, weight=-float(profile.other.min())
    )
