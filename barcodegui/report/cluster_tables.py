"""A project's clusters as tables."""

from collections import Counter
from collections.abc import Callable, Sequence

from barcodegui.core.job import Job
from barcodegui.core.table import Cell, Table
from barcodegui.identify.calls import Verdict
from barcodegui.identify.clusters.candidates import Candidates, candidate_species
from barcodegui.identify.clusters.clustering import Cluster, Clustering
from barcodegui.identify.clusters.members import suggest_specimens
from barcodegui.project import workflow
from barcodegui.project.decisions import Action
from barcodegui.project.model import Project
from barcodegui.project.review import Review
from barcodegui.project.season import cluster_sizes, superseded
from barcodegui.report.project_tables import latest_run
from barcodegui.report.sample_table import FIXED_COLUMNS

CHANGES_TITLE = "Merges and splits"


def clustering_of(project: Project, job: Job) -> Clustering:
    """A project of an earlier version has none stored, so its samples are clustered now."""
    return project.clustering or workflow.cluster(project, job)


def clusters_table(project: Project, clustering: Clustering, job: Job) -> Table:
    """A row for each cluster, the largest first."""
    review, samples, sizes = Review.of(project), project.samples, cluster_sizes(project, clustering)
    clusters = sorted(clustering.clusters.values(), key=lambda cluster: -sizes[cluster.code])
    suggested = {}
    if samples:
        for index, cluster in enumerate(clusters):
            job.report(index / len(clusters))
            suggested[cluster.code] = suggest_specimens(samples, cluster.samples, job)

    def names(cluster: Cluster) -> str:
        return _tally(list(map(review.name, cluster.samples)))

    def decisions(cluster: Cluster) -> str:
        return _tally([project.decision(sample).status for sample in cluster.samples])

    def fixed(column: int) -> Callable[[Cluster], Cell]:
        return lambda cluster: cluster.at_threshold(column)

    fields: dict[str, Callable[[Cluster], Cell]] = {
        "cluster": lambda cluster: cluster.code,
        "size": lambda cluster: sizes[cluster.code],
        "identification": names,
        "decision": decisions,
        "stable": lambda cluster: not cluster.unstable,
        "widest_distance": lambda cluster: suggested[cluster.code].distance if suggested else None,
        "nearest_cluster": lambda cluster: cluster.neighbour,
        "distance": lambda cluster: cluster.gap,
        **{name: fixed(column) for column, name in enumerate(FIXED_COLUMNS)},
        "look_at": lambda cluster: ", ".join(suggested[cluster.code].samples) if suggested else "",
        "edited": lambda cluster: cluster.edited,
    }
    return Table.of("Clusters", fields, clusters)


def _tally(texts: Sequence[str]) -> str:
    """The text that all the samples have, or else each text with its count."""
    counts = Counter(texts)
    if len(counts) == 1:
        return texts[0]
    return "; ".join(f"{text} ({number:,})" for text, number in counts.most_common() if text)


def changes_table(clustering: Clustering) -> Table:
    rows = [(change.kind, ", ".join(change.before), ", ".join(change.after)) for change in clustering.changes]
    return Table(CHANGES_TITLE, ("change", "before", "after"), rows)


def project_candidates(project: Project, job: Job) -> Candidates:
    """Samples that the user has renamed or rejected are no longer unknown, and a specimen counts once."""
    calls = latest_run(project).calls
    if project.reference is None or project.samples is None or all(c.verdict is not Verdict.UNKNOWN for c in calls):
        return Candidates()
    named = {sample for sample, made in project.decisions.items() if made.action in (Action.RENAMED, Action.REJECTED)}
    named |= superseded(project).keys()
    clustering = clustering_of(project, job.part(0, 0.3))
    return candidate_species(project.reference, project.samples, calls, clustering, job.part(0.3, 1), named)


def with_candidates(calls: Table, candidates: Candidates) -> Table:
    """The calls with the number of each sample's candidate species."""
    if not candidates.species:
        return calls
    rows = [(*row, candidates.number_of.get(str(row[0]))) for row in calls.rows]
    return Table(calls.title, (*calls.columns, "candidate"), rows)
