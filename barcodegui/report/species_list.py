"""The names in a project, with their counts."""

from collections import Counter, defaultdict

from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.identify.calls import Verdict
from barcodegui.project.model import Project
from barcodegui.project.review import Review
from barcodegui.project.season import counted_calls
from barcodegui.report.standing import FOREIGN_READS, foreign_flags
from barcodegui.survey.taxa import taxon_rows
from barcodegui.taxonomy.ranks import Rank


def species_list(project: Project) -> Table:
    """Each final name with the number of samples that bear it, and on whose word.

    Unknown samples are listed by cluster, since "Aus sp." or no name at all may stand for many species. A read that
    may not be the specimen's own has a row apart.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    calls = counted_calls(project)
    taxa, row_of = taxon_rows(Review.of(project), [call.query for call in calls], Rank.SPECIES, Job())
    for call, row in zip(calls, row_of.tolist(), strict=True):
        final = project.final_name(call)
        is_open = call.verdict is Verdict.UNKNOWN and taxa[row].cluster
        name = taxa[row].name if is_open or not final.name else final.name
        if final.name and (suspect := FOREIGN_READS.intersection(foreign_flags(project, call))):
            name += f" (flagged: {', '.join(sorted(suspect))})"
        counts[name]["by_user" if final.by_user else call.verdict.value] += 1
    kinds = ("by_user", *(verdict.value for verdict in Verdict))
    rows = [
        (name, counts[name].total(), *(counts[name][kind] or None for kind in kinds))
        for name in sorted(counts, key=lambda name: (name.startswith("("), name.casefold()))
    ]
    return Table("Species", ("name", "samples", *kinds), rows)
