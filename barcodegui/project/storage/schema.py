"""The project format: every stored key, with its codec. `docs/project-format.md` says how to change it.

The keys written here are the format. Those of taxa, notices, flags and aligned specimens are in
`library.specimen_arrays`, since the cache of libraries stores them too. Kept trees are in `tree_schema`, and
the results of Compare methods and Simulate in `results_schema`.
"""

from collections.abc import Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from barcodegui.core.plain import (
    INTEGERS,
    NUMBER,
    SCALAR,
    TEXT,
    TRUTH,
    WHOLE,
    Arrays,
    Part,
    attribute,
    by_name,
    choice,
    from_plain,
    get_list,
    list_part,
    listed,
    optional,
    part,
    put_list,
    record,
    require,
    row,
    shared,
    to_plain,
)
from barcodegui.core.table import Table
from barcodegui.core.version import VERSION
from barcodegui.identify.calls import (
    Call,
    Candidate,
    Decider,
    LocusCall,
    MissingShare,
    RankCall,
    Reliability,
    Run,
    ShareSource,
    Verdict,
)
from barcodegui.identify.clusters.clustering import Change, Clustering, SetAside
from barcodegui.identify.plate_findings import PlateFault, PlateFinding
from barcodegui.io.records import Record
from barcodegui.io.sample_sheet import SampleSheet
from barcodegui.library.contaminants import Contaminants
from barcodegui.library.curation import Library
from barcodegui.library.samples import Batch, Sample, SampleRole, Vacancy
from barcodegui.library.specimen_arrays import FLAG, NOTICE, ORIGIN, TAXON, reference_from, samples_from, to_arrays
from barcodegui.library.storage.schema import AMENDMENT, CHECKS, FILE_VERSION
from barcodegui.project.decisions import Action, Decision
from barcodegui.project.model import Project, Setup
from barcodegui.project.report_options import LabelSize, Paper, ReportKind, ReportOptions
from barcodegui.project.settings import usable_setup
from barcodegui.project.storage.results_schema import KEPT_COMPARISON, KEPT_SIMULATION, check_results
from barcodegui.project.storage.tree_schema import check_trees, kept_tree
from barcodegui.project.survey_options import DateOrder, Period, SurveyOptions
from barcodegui.sanger.trace import Edit, EditKind, Trace
from barcodegui.taxonomy.checklist import Checklist
from barcodegui.taxonomy.identification import Identification, Qualifier
from barcodegui.taxonomy.ranks import Rank

FORMAT = 2

IDENTIFICATION = shared(
    "identifications",
    record(
        Identification,
        taxa=listed(shared("taxa", TAXON)),
        rank=optional(choice(Rank)),
        qualifier=choice(Qualifier),
        typed=TEXT,
        marker=TEXT,
        doubted_below=TEXT,
    ),
)

# The samples as they were read.

EDIT = record(
    Edit,
    kind=choice(EditKind),
    position=WHOLE,
    bases=TEXT,
    stop=WHOLE,
)
TRACE = record(
    Trace,
    name=TEXT,
    bases=TEXT,
    quality=INTEGERS,
    peaks=INTEGERS,
    signal=INTEGERS,
    reverse=TRUTH,
    kept=row(WHOLE, WHOLE),
    edits=listed(EDIT),
)
RECORD = record(
    Record,
    id=TEXT,
    sequence=TEXT,
    taxon=TAXON,
    locus=TEXT,
    meta=by_name(TEXT),
    traces=listed(TRACE),
    origin=ORIGIN,
    marker=TEXT,
    unread_sites=WHOLE,
    set_aside=TEXT,
    batch=WHOLE,
    sample=TEXT,
    plate=TEXT,
    well=TEXT,
)
BATCH = record(
    Batch,
    number=WHOLE,
    name=TEXT,
    notices=listed(NOTICE),
    sources=listed(TEXT),
    files=listed(TEXT),
)
SAMPLE = record(
    Sample,
    key=TEXT,
    label=TEXT,
    file=TEXT,
    batch=WHOLE,
    plate=TEXT,
    well=TEXT,
    role=optional(choice(SampleRole)),
    role_by_hand=TRUTH,
    row=optional(RECORD),
)
SAMPLE_SHEET = record(
    SampleSheet,
    ["parts", "code_page"],
    name=TEXT,
    rows=listed(RECORD),
    notices=listed(NOTICE),
    batch=WHOLE,
)
VACANCY = record(
    Vacancy,
    row=RECORD,
    role=choice(SampleRole),
)

# Runs.

CANDIDATE = record(
    Candidate,
    species=TEXT,
    probability=NUMBER,
    support=NUMBER,
    distance=optional(NUMBER),
    nearest=TEXT,
    specimens=WHOLE,
    values=by_name(SCALAR),
    range_km=optional(NUMBER),
    listed=optional(TRUTH),
)
RANK_CALL = record(
    RankCall,
    rank=choice(Rank),
    name=TEXT,
    probability=NUMBER,
)
LOCUS_CALL = record(
    LocusCall,
    locus=TEXT,
    species=TEXT,
    distance=optional(NUMBER),
    conflict=TRUTH,
    deciding=TRUTH,
)
CALL = record(
    Call,
    query=TEXT,
    verdict=choice(Verdict),
    reason=TEXT,
    identification=attribute("named", IDENTIFICATION),
    identification_probability=optional(NUMBER),
    ranks=listed(RANK_CALL),
    species=TEXT,
    probability=optional(NUMBER),
    nearest=TEXT,
    distance=optional(NUMBER),
    overlap=WHOLE,
    candidates=listed(CANDIDATE),
    tied=listed(TEXT),
    loci=listed(LOCUS_CALL),
    flags=listed(FLAG),
    field_name=TEXT,
    method_note=TEXT,
    method_doubt=TEXT,
    on_neighbourhood=TRUTH,
    decided_by=listed(choice(Decider)),
    references=listed(TEXT),
    unsequenced=listed(TEXT),
)
TABLE = record(
    Table,
    title=TEXT,
    columns=listed(TEXT),
    rows=listed(listed(SCALAR)),
)
RELIABILITY = record(
    Reliability,
    stated=listed(NUMBER),
    observed=listed(NUMBER),
    trials=listed(WHOLE),
    note=TEXT,
)
MISSING_SHARE = record(
    MissingShare,
    rank=choice(Rank),
    share=NUMBER,
    source=choice(ShareSource),
)
PLATE_FINDING = record(
    PlateFinding,
    fault=choice(PlateFault),
    plate=TEXT,
    text=TEXT,
    samples=listed(TEXT),
    remedy=TEXT,
    places=listed(row(TEXT, TEXT)),
)
RUN_HEAD = record(
    Run,
    ["calls"],
    id=WHOLE,
    second_opinion=TRUTH,
    method=TEXT,
    parameters=by_name(SCALAR),
    policy=by_name(SCALAR),
    rank=TEXT,
    seed=WHOLE,
    library_checksum=TEXT,
    samples_checksum=TEXT,
    version=TEXT,
    created=TEXT,
    notes=listed(TEXT),
    tables=listed(TABLE),
    reliability=RELIABILITY,
    missing=listed(MISSING_SHARE),
    plates=listed(PLATE_FINDING),
    constants=by_name(NUMBER),
    checklist=TEXT,
    checklist_checksum=TEXT,
)


def _pack_run(run: Run) -> Arrays:
    arrays: Arrays = {}
    put_list(arrays, "head", [run], RUN_HEAD)
    put_list(arrays, "calls", run.calls, CALL)
    return arrays


def _unpack_run(arrays: Arrays) -> Run:
    head: Run = get_list(arrays, "head", RUN_HEAD)[0]
    require(all(len(cells) == len(table.columns) for table in head.tables for cells in table.rows), "a table is ragged")
    return replace(head, calls=tuple(get_list(arrays, "calls", CALL)))


# Clusters.

CHANGE = record(
    Change,
    before=listed(TEXT),
    after=listed(TEXT),
)
CLUSTERING = record(
    Clustering,
    keys=listed(TEXT),
    codes=listed(TEXT),
    links=INTEGERS,
    set_aside=by_name(choice(SetAside)),
    edited=listed(TEXT),
    retired=listed(TEXT),
    changes=listed(CHANGE),
    with_library=TRUTH,
)


def _pack_clustering(clustering: Clustering) -> Arrays:
    arrays: Arrays = {}
    put_list(arrays, "clustering", [clustering], CLUSTERING)
    return arrays


def _unpack_clustering(arrays: Arrays) -> Clustering:
    clustering: Clustering = get_list(arrays, "clustering", CLUSTERING)[0]
    links, count = clustering.links, len(clustering.keys)
    fits = len(set(clustering.keys)) == count == len(clustering.codes) and links.shape[1:] == (3,)
    require(fits and (links >= 0).all() and (links[:, :2] < count).all(), "its clusters do not fit their samples")
    return clustering


# The manifest, which is small and changes often. Whatever is large and seldom changes is a part.

LIBRARY = record(
    Library,
    ["sources"],
    name=TEXT,
    source=part("library", to_arrays, reference_from),
    curation=by_name(AMENDMENT),
    added=listed(TEXT),
    checked=CHECKS,
    file=optional(FILE_VERSION),
)
CONTAMINANTS = record(
    Contaminants,
    name=TEXT,
    records=list_part("contaminants", RECORD),
    notices=listed(NOTICE),
)
SETUP = record(
    Setup,
    method=TEXT,
    parameters=by_name(by_name(SCALAR)),
    policy=by_name(SCALAR),
    seed=WHOLE,
)
DECISION = record(
    Decision,
    action=choice(Action),
    identification=attribute("named", IDENTIFICATION),
    note=TEXT,
    determiner=TEXT,
    date=TEXT,
)
CHECKLIST = record(
    Checklist,
    name=TEXT,
    species=list_part("checklist", TEXT),
)
LOGO = part("logo", lambda png: {"png": np.frombuffer(png, np.uint8)}, lambda arrays: arrays["png"].tobytes())
SURVEY = record(
    SurveyOptions,
    by=listed(TEXT),
    rank=optional(choice(Rank)),
    period=choice(Period),
    date_order=optional(choice(DateOrder)),
)
REPORT = record(
    ReportOptions,
    kind=choice(ReportKind),
    title=TEXT,
    client=TEXT,
    author=TEXT,
    logo=optional(LOGO),
    sections=by_name(TRUTH),
    samples=list_part("chosen", TEXT),
    paper=choice(Paper),
    label_size=choice(LabelSize),
)
PROJECT = record(
    Project,
    library=optional(LIBRARY),
    contaminants=optional(CONTAMINANTS),
    records=list_part("records", RECORD),
    samples=optional(part("samples", to_arrays, samples_from)),
    batches=list_part("batches", BATCH),
    details=list_part("details", SAMPLE, key=attrgetter("key")),
    clustering=optional(part("clustering", _pack_clustering, _unpack_clustering)),
    checklist=optional(CHECKLIST),
    sheets=list_part("sheets", SAMPLE_SHEET),
    vacancies=list_part("vacancies", VACANCY),
    mended=list_part("mended", PLATE_FINDING),
    setup=SETUP,
    runs=listed(part("run", _pack_run, _unpack_run)),
    decisions=by_name(DECISION),
    trees=listed(kept_tree(TABLE)),
    comparison=KEPT_COMPARISON,
    simulation=KEPT_SIMULATION,
    report=REPORT,
    survey=SURVEY,
    site_roles=by_name(choice(SampleRole)),
    submission=by_name(SCALAR),
)


def take_apart(project: Project) -> tuple[dict[str, Any], dict[str, Part]]:
    """The manifest, as JSON, and the parts that it names."""
    plain, parts = to_plain(project, PROJECT)
    return {"format": FORMAT, "program": f"BarcodeGUI {VERSION}", "parts": list(parts), **plain}, parts


def put_together(manifest: Mapping[str, Any], parts: Mapping[str, Arrays]) -> Project:
    """A project from a manifest and parts of the present format."""
    project: Project = from_plain(manifest, PROJECT, parts)
    require(project.setup.seed >= 0, "its seed is impossible")
    _check_traces(project)
    _check_library(project)
    check_trees(project.trees)
    check_results(project.comparison, project.simulation)
    return replace(project.with_details(()), setup=usable_setup(project.setup))  # The samples get their details.


def _check_traces(project: Project) -> None:
    for trace in (trace for held in project.records for trace in held.traces):
        even = trace.quality.shape == trace.peaks.shape == (len(trace.bases),)
        even = even and 0 <= trace.kept[0] <= trace.kept[1] <= len(trace.bases)
        require(even and trace.signal.ndim == 2 and len(trace.signal) == 4, "a chromatogram is incomplete")
        sites = {edit.site for edit in trace.edits if edit.fits(len(trace.bases))}
        require(len(sites) == len(trace.edits), "an edit does not fit its chromatogram")


def _check_library(project: Project) -> None:
    if project.library is None:
        return
    source = project.library.source
    require(all(id in source.positions for id in project.library.added), "its library lacks an added specimen")
    for locus in source.loci:
        placed = None if project.samples is None else project.samples.locus(locus.name)
        if placed is not None and locus.aligned and len(placed.alignment):
            require(placed.alignment.sites == locus.alignment.sites, "its samples do not fit its library")
