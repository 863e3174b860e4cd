"""The table with a row for each sample. Every run writes it, so it imports nothing that other exports need."""

from pathlib import Path

from barcodegui.core.job import Job
from barcodegui.core.table import Cell, Table
from barcodegui.identify.clusters.clustering import FIXED_THRESHOLDS, Clustering
from barcodegui.io.tables.write import write_delimited
from barcodegui.project.model import Project
from barcodegui.project.season import cluster_sizes
from barcodegui.report.project_tables import project_calls_table

FIXED_COLUMNS = tuple(f"at_{threshold * 100:.0f}_percent" for threshold in FIXED_THRESHOLDS)


def write_calls(project: Project, path: Path, job: Job) -> None:
    write_delimited(samples_table(project), path)


def samples_table(project: Project) -> Table:
    """The calls or, where samples were only clustered, their clusters."""
    if project.clustering and project.assignment is None:
        return membership_table(project, project.clustering)
    return project_calls_table(project)


def membership_table(project: Project, clustering: Clustering) -> Table:
    """A row for each sample: its cluster, and its group at each fixed threshold."""
    fixed = dict(zip(clustering.keys, clustering.partitions.tolist(), strict=True))
    sizes = cluster_sizes(project, clustering)
    named = any(made.decided for made in project.decisions.values())
    rows: list[tuple[Cell, ...]] = []
    for key in project.sample_ids:
        cells: tuple[Cell, ...] = (key, "", None, None, *(None for _ in FIXED_COLUMNS))
        if code := clustering.code_of.get(key):
            cluster = clustering.clusters[code]
            cells = (key, code, sizes[code], not cluster.unstable, *fixed[key])
        made = project.decision(key)
        rows.append((*cells, str(clustering.set_aside.get(key, "")), *((made.name, made.status) if named else ())))
    columns = (
        "id",
        "cluster",
        "size",
        "stable",
        *FIXED_COLUMNS,
        "set_aside",
        *(("identification", "decision") if named else ()),
    )
    return Table("Samples by cluster", columns, rows)
