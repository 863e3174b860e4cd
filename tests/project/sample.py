"""A small project that holds something of every kind. `python -m tests.project.sample PATH` saves it."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from barcodegui.core.job import Job
from barcodegui.io.read import read
from barcodegui.library.curation import Amendment
from barcodegui.library.example import LIBRARY, SAMPLES
from barcodegui.library.load import library_from
from barcodegui.library.placement import place_samples
from barcodegui.project.decisions import Action, Decision
from barcodegui.project.model import Project
from barcodegui.project.storage.file import save_project
from barcodegui.project.workflow import cluster, run_method
from barcodegui.sanger.trace import Trace
from barcodegui.taxonomy.identification import Identification
from barcodegui.taxonomy.names import parse_name
from tests.support import with_curation

FORMAT_1 = Path(__file__).with_name("format-1.barcodegui")
NOTE = "Forêt <b>=1+1</b> O'Brien\n\U0001f98b"


def traced(record):
    """The record with a made-up chromatogram of one clean peak for each base."""
    bases = record.sequence.replace("-", "")
    peaks = 4 * np.arange(len(bases)) + 2
    signal = np.zeros((4, 4 * len(bases) + 4), np.int64)
    signal[[max(0, "ACGT".find(base)) for base in bases], peaks] = 900
    trace = Trace(f"{record.id}_F.ab1", bases, np.full(len(bases), 50), peaks, signal, False, (0, len(bases)))
    return replace(record, sequence=bases, traces=(trace,))


def small_project():
    job, reading = Job(), read([LIBRARY], Job())
    kept = [record for record in reading.records if record.taxon.genus == "Fabulodes"]
    reference = library_from([replace(reading, records=kept)], job)
    records = [r for r in read([SAMPLES], job).all_records() if r.id in ("S-015", "S-016", "S-021", "S-026", "S-032")]
    records[0] = replace(traced(records[0]), meta={"locality": "Forêt"})
    project = Project().with_library(reference, "Part of the example")
    project = project.with_samples(records, place_samples(records, reference, job))
    first, second = reference.ids[:2]
    project = with_curation(
        project, {first: Amendment(parse_name("Fabulodes nova")), second: Amendment(excluded=True, note="Damaged")}
    )
    project = project.with_run(run_method(project, job, "best-close-match"))
    project = project.with_method(replace(project.method(), k=3))
    project = project.with_run(run_method(project, job))
    return project.with_clustering(cluster(project, job)).with_decisions(
        {
            "S-015": Decision(
                Action.ACCEPTED, Identification.parse("Fabulodes silvestris"), "", "A. Determiner", "2027-01-02"
            ),
            "S-016": Decision(Action.RENAMED, Identification.parse("Fabulodes quieta"), NOTE),
            "S-021": Decision(Action.REJECTED),
            "S-032": Decision(note="Sequence again"),
        }
    )


if __name__ == "__main__":
    save_project(small_project(), Path(sys.argv[1]))
