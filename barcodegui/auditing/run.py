"""Running the checks in order, and joining what several loci say."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from barcodegui.auditing.findings import Audit, Finding, Problem
from barcodegui.auditing.mislabels import Mislabel, find_mislabels, split_threshold, usual_conspecific_distance
from barcodegui.auditing.names import find_misspellings
from barcodegui.auditing.records import are_short, duplicate_records, known_lengths, sequence_findings
from barcodegui.auditing.species import species_findings
from barcodegui.core.arrays import Bools
from barcodegui.core.job import Job
from barcodegui.core.text import listed
from barcodegui.library.outliers import LEAST_STRAY_DISTANCE, Outlier, find_outliers, genus_numbers
from barcodegui.library.species_distances import Survey, profile_species, survey
from barcodegui.library.specimens import Locus, Reference
from barcodegui.taxonomy.ranks import Rank


def audit(reference: Reference, job: Job) -> Audit:
    """Check every locus. The result is kept with the library."""
    return reference.derived("audit", lambda: _audit(reference, job))


def _audit(reference: Reference, job: Job) -> Audit:
    findings, splits, surveys = duplicate_records(reference), [], {}
    for number, locus in enumerate(reference.loci):
        step = job.part(number / len(reference.loci), (number + 1) / len(reference.loci))
        surveys[locus.name] = whole = survey(reference, step.part(0, 0.6), locus)
        findings += [replace(f, locus=locus.name) for f in _audit_locus(reference, locus, whole, step.part(0.6, 1))]
        threshold = f"{split_threshold(usual_conspecific_distance(whole)):.1%}"
        splits.append(f"{threshold} at {locus.name}" if len(reference.loci) > 1 else threshold)
    notes = [f"Within a {reference.rank}, a gap of more than {listed(splits)} counts as a deep split."]
    if reference.rank is Rank.GENUS:  # which is expected to hold deep splits
        findings, notes = [f for f in findings if f.problem is not Problem.SPLIT], []
    if unnamed := int((reference.labels < 0).sum()):
        notes.append(f"Records not named to {reference.rank} were checked only as sequences: {unnamed:,}.")
    order = list(Problem)
    joined = _across_loci(reference, surveys, findings)
    joined.sort(key=lambda f: (order.index(f.problem), -f.weight, f.species, f.id, f.locus))
    return Audit(tuple(joined), tuple(notes))


def _audit_locus(reference: Reference, locus: Locus, whole: Survey, job: Job) -> list[Finding]:
    """Each step leaves out what the last has explained, so that one error is not reported four times."""
    mislabels = find_mislabels(whole, job.part(0, 0.2, "Looking for mislabels"))
    mislabels = [m for m in mislabels if not _nested(reference.species[m.label], reference.species[m.suggested])]
    named = _without(whole, _rows_of(locus, [m for m in mislabels if m.likely]), job.part(0.2, 0.35))
    findings = find_misspellings(reference, named)
    variants = {frozenset((f.species, f.name)) for f in findings}
    doubled = [reference.positions[i] for f in findings if f.name in reference.species for i in f.specimens]
    split = split_threshold(usual_conspecific_distance(whole))
    doubts = [found for mislabel in mislabels for found in _describe(reference, locus, mislabel, split, named)]
    findings += [f for f in doubts if {f.species, f.name} not in variants]
    lengths = known_lengths(locus)
    remote = _rows_of(locus, [m for m in mislabels if m.own_distance > split])
    outliers = _outliers(reference, whole, _rows_of(locus, mislabels), job.part(0.35, 0.35))
    findings += [_describe_outlier(reference, locus, outlier) for outlier in outliers]
    remote[[outlier.row for outlier in outliers]] = True
    clean = _without(named, remote | np.isin(locus.owners, doubled) | are_short(lengths), job.part(0.35, 0.5))
    step = job.part(0.5, 0.9, "Checking each species' tree")
    findings += species_findings(clean, whole, float(np.median(lengths)), step)
    return findings + sequence_findings(reference, locus, lengths, job.part(0.9, 1, "Checking the sequences"))


def _outliers(reference: Reference, whole: Survey, explained: Bools, job: Job) -> list[Outlier]:
    """Specimens far from their genus that are not known to belong with some other species."""
    genera, rows = genus_numbers(reference), [np.empty(0, np.int64)]
    for profile in whole.profiles.values():
        rivals = profile.rivals
        backed = (rivals.distance <= LEAST_STRAY_DISTANCE) & (genera[rivals.group] == genera[profile.label])
        rows.append(profile.first[~(profile.nearest <= LEAST_STRAY_DISTANCE) & ~backed.any(axis=1)])
    lone = np.concatenate(rows)
    return find_outliers(reference, whole.training, lone[~explained[lone]], whole.metric, job)


def _describe_outlier(reference: Reference, locus: Locus, outlier: Outlier) -> Finding:
    specimen = int(locus.owners[outlier.row])
    rest = "the rest of its species and genus" if outlier.conspecifics else "the rest of its genus"
    detail = f"It is {outlier.how_far} {rest}. It may be a contaminant, or belong to another genus."
    weight = min(outlier.distance, 1) + bool(outlier.conspecifics)
    return Finding(Problem.OUTLIER, (reference.ids[specimen],), reference.names[specimen], detail, weight=weight)


def _nested(this: str, that: str) -> bool:
    """A subspecies does not contradict the bare name of its species."""
    return this.startswith(that + " ") or that.startswith(this + " ")


def _rows_of(locus: Locus, mislabels: list[Mislabel]) -> Bools:
    """Both haplotypes of each specimen."""
    return np.isin(locus.owners, locus.owners[[row for mislabel in mislabels for row in mislabel.rows]])


def _without(whole: Survey, dropped: Bools, job: Job) -> Survey:
    """The survey of the library less some rows. Only species with such a row or neighbour are measured again."""
    if not (dropped := dropped & (whole.training.labels >= 0)).any():
        return whole
    training = replace(whole.training, labels=np.where(dropped, -1, whole.training.labels))
    kept = {
        label: profile
        for label, profile in whole.profiles.items()
        if not dropped[profile.rows].any() and not dropped[profile.rivals.row[profile.rivals.row >= 0]].any()
    }
    again = profile_species(training, sorted(whole.profiles.keys() - kept.keys()), whole.metric, job)
    return Survey(training, whole.metric, dict(sorted((kept | again).items())))


def _describe(reference: Reference, locus: Locus, mislabel: Mislabel, split: float, rest: Survey) -> list[Finding]:
    own, name = reference.species[mislabel.label], reference.species[mislabel.suggested]
    relation = f"{mislabel.distance:.1%} from" if mislabel.distance else "Identical to"
    detail = f"{relation} {mislabel.matches:,} {'specimen' if mislabel.matches == 1 else 'specimens'} of {name}, "
    if math.isfinite(mislabel.own_distance):
        detail += f"but {mislabel.own_distance:.1%} from the rest of {own}."
    else:
        detail += "which is of another genus."
    if mislabel.also >= 0:
        detail += f" It is as near to {reference.species[mislabel.also]}."
    likely = mislabel.likely
    if likely and mislabel.congeners and _share_barcodes(rest, mislabel.label, mislabel.suggested):
        likely, detail = False, f"{detail} Other specimens of the two species share barcodes too."
    elif mislabel.congeners and mislabel.own_distance <= split:
        detail += " Such close relatives can also share barcodes by descent or by hybridising."
    problem = Problem.MISLABEL if likely else Problem.POSSIBLE_MISLABEL
    return [
        Finding(problem, (reference.ids[owner],), own, detail, name=name, weight=math.log10(mislabel.evidence))
        for owner in np.unique(locus.owners[list(mislabel.rows)]).tolist()
    ]


def _share_barcodes(rest: Survey, label: int, other: int) -> bool:
    profile = rest.profiles.get(label)
    return profile is not None and bool(((profile.rivals.group == other) & (profile.rivals.distance == 0)).any())


def _across_loci(reference: Reference, surveys: dict[str, Survey], findings: list[Finding]) -> list[Finding]:
    """Merge the findings of several loci on one name, and say whether the other loci agree."""
    joined, doubts = [], defaultdict(list)
    for finding in findings:
        if finding.problem is Problem.MISSPELLING:
            doubts[finding.species, ""].append(finding)
        elif finding.name:
            doubts[finding.species, finding.id].append(finding)
        else:
            joined.append(finding)
    for (species, specimen), found in doubts.items():
        if specimen:
            joined.append(_weigh_loci(reference, surveys, found))
        else:
            members = np.flatnonzero(reference.labels == reference.species.index(species)).tolist()
            joined.append(replace(found[0], specimens=tuple(reference.ids[member] for member in members)))
    return joined


def _weigh_loci(reference: Reference, surveys: dict[str, Survey], found: list[Finding]) -> Finding:
    """If more loci fit the label than the new name, or as many, it is the sequence that is in doubt."""
    best = min(found, key=lambda f: (f.problem is not Problem.MISLABEL, -f.weight))
    agreeing = [f for f in found if f.name == best.name]
    specimen, silent = reference.positions[best.id], surveys.keys() - {f.locus for f in found}
    loyal = [name for name in sorted(silent) if _fits_label(surveys[name], specimen, reference)]
    remarks = [
        f"{f.locus} agrees." if f in agreeing else f"{f.locus} suggests {f.name}." for f in found if f is not best
    ]
    detail = " ".join([best.detail, *remarks, *(f"{name} fits the label." for name in loyal)])
    if len(loyal) < len(agreeing):
        return replace(best, detail=detail, weight=sum(f.weight for f in agreeing))
    detail += f" The {best.locus} sequence may be a contaminant, or introgressed."
    return replace(best, problem=Problem.DISCORDANT, detail=detail, name="")


def _fits_label(other: Survey, specimen: int, reference: Reference) -> bool:
    profile = other.profiles.get(int(reference.labels[specimen]))
    if profile is None:
        return False
    indices = profile.haplotype_of[other.training.owners[profile.rows] == specimen]
    return bool(len(indices) and (profile.nearest[indices] < profile.other[indices]).all())
