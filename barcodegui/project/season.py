"""A project's samples as the lab knows them: their columns, their roles, and which of them count."""

from collections import Counter
from collections.abc import Sequence

from barcodegui.core.table import Table
from barcodegui.identify.calls import Call, Verdict
from barcodegui.identify.clusters.clustering import Clustering
from barcodegui.io.records import NO_ORIGIN
from barcodegui.library.controls import is_local_id, repeated_specimens
from barcodegui.library.samples import Sample, SampleRole
from barcodegui.project.decisions import Action
from barcodegui.project.model import Project

_MERIT = {Verdict.CONFIDENT: 3, Verdict.DOUBTFUL: 2, Verdict.UNKNOWN: 1, Verdict.UNUSABLE: 0}


def sample_columns(project: Project, key: str) -> dict[str, str]:
    """A sample's cells by their headings, as written: those of its own file, and then those of the sample sheets."""
    samples, sample = project.samples, project.details.get(key)
    if samples is not None and key in samples.positions:
        columns = samples.origins[samples.positions[key]].columns
    else:
        columns = project.unplaced_origins.get(key, NO_ORIGIN).columns
    if sample and sample.row:
        columns |= {name: cell for name, cell in sample.row.origin.columns.items() if cell or name not in columns}
    return columns


def sample_headings(project: Project) -> list[str]:
    """Every heading that `sample_columns` gives for some sample."""
    own = (record.origin.headings for record in project.records)
    listed = (sample.row.origin.headings for sample in project.details.values() if sample.row)
    return list(dict.fromkeys(name for headings in dict.fromkeys([*own, *listed]) for name in headings))


def sample_facts(project: Project, key: str) -> list[tuple[str, str]]:
    """What is known of a sample apart from its sequence, as items and values to show. Nothing is said twice."""
    samples, sample, columns = project.samples, project.details.get(key), sample_columns(project, key)
    meta = samples.meta[samples.positions[key]] if samples is not None and key in samples.positions else {}
    facts = {name[:1].upper() + name[1:]: value for name, value in meta.items() if value not in columns.values()}
    if sample:
        facts |= {"Role": controls(project).get(key, ""), "File": sample.file}
        if sample.well:
            facts |= {"Plate": sample.plate, "Well": sample.well}
        if len(project.batches) > 1:
            facts["Batch"] = str(sample.batch)
    shown = {name.casefold() for name, cell in columns.items() if cell}
    return [*columns.items(), *((name, value) for name, value in facts.items() if name.casefold() not in shown)]


def controls(project: Project) -> dict[str, SampleRole]:
    """The negative and positive controls, by key."""
    return {} if project.samples is None else project.samples.controls


def specimen_id(sample: Sample) -> str:
    """The id that the sheet gives a sample's specimen, or else the sample's key."""
    named = sample.row.id if sample.row else ""
    return named if named and not is_local_id(named, sample.well) else sample.key


def specimen_ids(project: Project) -> dict[str, str]:
    """`specimen_id` for every sample. One that stands for a specimen sequenced again loses the suffix of its key."""
    ids = {key: specimen_id(sample) for key, sample in project.details.items()}
    for key in superseded(project).values():
        sample = project.details[key]
        if ids[key] == key and not (sample.row and sample.row.id) and not is_local_id(sample.label, sample.well):
            ids[key] = sample.label
    return ids


def counted_samples(project: Project) -> tuple[str, ...]:
    """The keys of the samples that count, in input order: no controls, and a specimen sequenced again only once."""
    left_out = controls(project).keys() | superseded(project).keys()
    return tuple(key for key in project.sample_ids if key not in left_out)


def counted_calls(project: Project) -> list[Call]:
    """The latest run's calls for `counted_samples`."""
    left_out = controls(project).keys() | superseded(project).keys()
    return [call for call in project.assignment.calls if call.query not in left_out] if project.assignment else []


def cluster_sizes(project: Project, clustering: Clustering) -> Counter[str]:
    """By code, the samples that count: a specimen that was sequenced again counts once."""
    repeats = superseded(project)
    return Counter(code for key, code in clustering.code_of.items() if key not in repeats)


def superseded(project: Project) -> dict[str, str]:
    """For each sample that does not count because its specimen has a better one, the key of that one.

    The better is the one that the user has named, or else the one with the surer call, or else the later.
    """
    groups = repeated_specimens(project.details.values())
    if not groups:
        return {}
    calls = {call.query: call for call in project.assignment.calls} if project.assignment else {}
    marked = controls(project)

    def merit(key: str) -> tuple[bool, bool, int, bool]:
        decision, call = project.decision(key), calls.get(key)
        verdict = _MERIT[call.verdict] if call else -1
        return decision.action is not Action.REJECTED, decision.decided, verdict, bool(call and not call.needs_review)

    found: dict[str, str] = {}
    for group in groups:
        if keys := [key for key in reversed(group) if key not in marked]:
            best = max(keys, key=merit)
            found |= {key: best for key in keys if key != best}
    return found


def with_sample_columns(project: Project, table: Table, keys: Sequence[str]) -> Table:
    """A table with a row for each of `keys`, and after its own columns those that the samples came with.

    A heading that the table has already is given the prefix "sheet_". Plates, wells and roles are added where the
    samples have them, and no column of theirs says so.
    """
    headings, details = sample_headings(project), project.details
    marked, repeats = controls(project), superseded(project)
    has_wells = any(sample.well for sample in details.values())
    known: dict[str, dict[str, str]] = {
        "plate": {key: sample.plate for key, sample in details.items()} if has_wells else {},
        "well": {key: sample.well for key, sample in details.items()} if has_wells else {},
        "role": {key: role.value for key, role in marked.items()},
        "superseded_by": repeats,
    }
    added = {name: cells for name, cells in known.items() if cells}
    if not headings and not added:
        return table
    # A sheet's own "plate" and "well" stand for ours, and are filled in for the samples that it does not list.
    stand_ins = {
        name: added.pop(name.casefold()) for name in headings if name.casefold() in {"plate", "well"} & {*added}
    }
    rows = []
    for key, row in zip(keys, table.rows, strict=True):
        columns = sample_columns(project, key) if headings else {}
        theirs = (columns.get(name) or stand_ins.get(name, {}).get(key, "") for name in headings)
        rows.append((*row, *(cells.get(key, "") for cells in added.values()), *theirs))
    names = [*table.columns, *added]
    for name in headings:
        while name in names:
            name = f"sheet_{name}"
        names.append(name)
    return Table(table.title, tuple(names), rows)
