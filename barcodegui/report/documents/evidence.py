"""A report's page on each sample that needs review."""

from collections.abc import Iterator

from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.evidence.folding import FoldedTree
from barcodegui.evidence.gather import NEAREST_COLUMNS, Evidence, gather
from barcodegui.evidence.parents import parents_of
from barcodegui.evidence.run_tree import with_own_tree
from barcodegui.evidence.sites import Sites
from barcodegui.evidence.translation import reading_frames
from barcodegui.figures.chromatogram import ChromatogramFigure
from barcodegui.figures.histogram import HistogramFigure
from barcodegui.figures.network import NetworkFigure
from barcodegui.figures.parents import ParentsFigure
from barcodegui.figures.renderer import FontSet
from barcodegui.figures.sites import SitesFigure
from barcodegui.figures.style import LIGHT, chance
from barcodegui.figures.tree import TreeFigure
from barcodegui.identify.calls import NONE_OF_THESE, Call, Verdict, chance_of_none
from barcodegui.library.distributions import distributions
from barcodegui.library.neighbours import metric_of
from barcodegui.library.specimens import FlagKind
from barcodegui.project.model import Project
from barcodegui.project.settings import method_like
from barcodegui.report.documents.blocks import (
    FIGURE_TYPE,
    GUTTER,
    WIDTH,
    Block,
    Column,
    FigureBlock,
    Grid,
    Heading,
    Paragraph,
    Row,
    muted,
    plain,
    taxon,
)
from barcodegui.report.documents.phrases import (
    cut_short,
    decision_text,
    distance,
    probability,
    reason_text,
    sentence,
    verdict_text,
    warning,
    whole,
)
from barcodegui.report.documents.scope import Scope
from barcodegui.report.project_tables import library_of
from barcodegui.report.wording import listing

LISTED_CANDIDATES, LISTED_SPECIMENS, SITE_BLOCKS = 4, 5, 2
TREE_WIDTH, HISTOGRAM_HEIGHT = 390, 150
LEAST_PLATE, ROOMY_PLATE = 310, 400  # heights; the second where the page has room to spare
TREE_KEY = "+2: two more specimens have that sequence; a triangle is a clade of one species"
FIRST_DETAILS, LONGEST_DETAILS = ("voucher", "country", "bin"), 100


def evidence_section(scope: Scope, job: Job) -> Iterator[Block]:
    review = [call for call in scope.calls if call.query in scope.anchors]
    if misplaced := [call.query for call in scope.calls if call.query in scope.project.mixed_up]:
        lead = warning("The samples of a plate that does not fit its sheet get their pages once it is mended: ")
        yield Paragraph([*lead, *plain(f"{listing(misplaced, LISTED_SPECIMENS)}.")])
    for number, call in enumerate(sorted(review, key=lambda call: call.verdict is Verdict.UNUSABLE)):
        job.report(number / len(review), "Writing the evidence pages")
        new_page = number > 0 and call.verdict is not Verdict.UNUSABLE
        yield Heading(plain(call.query), 3, new_page, scope.anchors[call.query])
        yield from _account(scope, call)
        yield from _read_figures(scope.project, call)
        if scope.project.samples is None or call.verdict is Verdict.UNUSABLE:
            continue
        conflict = any(at.conflict for at in call.loci)
        for locus in [at.locus for at in call.loci] if conflict else [None]:
            if locus:
                yield Heading(plain(f"{call.query} at {locus}"), 3, keep=ROOMY_PLATE + 60)
            yield from _figures(scope, evidence_of(scope, call, locus, job.inner()), call, job.inner(), not conflict)


def evidence_of(scope: Scope, call: Call, locus: str | None, job: Job) -> Evidence:
    """The library around a sample, with the tree of the run's own method if it builds one."""
    reference, samples, method = library_of(scope.project), scope.samples, method_like(scope.run)
    assert samples is not None
    evidence = gather(reference, samples, call, job, locus, calls=scope.tip_calls, metric=metric_of(method))
    return with_own_tree(evidence, method, reference, samples, job)


def _account(scope: Scope, call: Call) -> Iterator[Block]:
    """The call in words and tables."""
    headline = [*verdict_text(call.verdict), *plain("   "), *taxon(call.identification, True)]
    if call.named and (probability := call.identification_probability) is not None:
        headline += muted(f" {chance(probability)}")
    if call.species and call.probability != call.identification_probability:
        headline += [*muted("   probability of "), *taxon(call.species), *muted(f" {chance(call.probability)}")]
    yield Paragraph(headline)
    reason = sentence(scope.project, call, reason_text(call), LIGHT.text)
    if call.field_name not in reason_text(call):
        reason += [*plain(" Field identification: "), *taxon(call.field_name)]
    yield Paragraph(reason)
    if decision := decision_text(scope.project, call):
        yield Paragraph(decision)
    if remarks := " ".join(filter(None, (call.method_doubt, call.method_note))):
        yield Paragraph([*muted("The method's own account: "), *sentence(scope.project, call, remarks, LIGHT.muted)])
    if others := [(title, theirs[call.query]) for title, theirs in scope.opinions.items() if call.query in theirs]:
        yield Grid(
            [Column("Other method", 30), Column("Identification", 55), Column("Verdict", 15)],
            [Row([plain(title), taxon(other.identification), verdict_text(other.verdict)]) for title, other in others],
            fixed=True,
        )
    if call.candidates:
        yield candidates_grid(call, max(LISTED_CANDIDATES, len(call.tied)))
    if call.loci:
        yield loci_grid(call)


def candidates_grid(call: Call, most: int) -> Grid:
    """A sample with several loci has no one distance, so `loci_grid` gives those."""
    candidates = call.candidates[:most]
    columns = [Column("Candidate", 40), Column("Probability", 12, True), Column("Nearest specimen", 26)]
    cells = [[taxon(one.species), probability(one.probability), plain(one.nearest)] for one in candidates]
    if len(call.loci) < 2:
        columns.append(Column("Distance", 10, True))
        cells = [[*row, distance(one.distance)] for row, one in zip(cells, candidates, strict=True)]
    rows = [Row([*row, whole(one.specimens)]) for row, one in zip(cells, candidates, strict=True)]
    rows.append(Row([plain(NONE_OF_THESE), probability(chance_of_none(candidates)), *[()] * (len(columns) - 1)]))
    return Grid([*columns, Column("In library", 12, True)], rows, fixed=True)


def loci_grid(call: Call) -> Grid:
    columns = [Column("Locus", 15), Column("Species", 45), Column("Distance", 15, True), Column("Conflicts", 25)]
    rows = [
        Row([plain(at.locus), taxon(at.species), distance(at.distance), plain("yes" if at.conflict else "")])
        for at in call.loci
    ]
    return Grid(columns, rows, fixed=True)


def _read_figures(project: Project, call: Call) -> Iterator[Block]:
    """A chimera's parents, and the worst stretch of a mixed trace."""
    reference, samples, fonts = project.reference, project.samples, FontSet(size=FIGURE_TYPE)
    if reference is None or samples is None:
        return
    if parents := parents_of(reference, samples, call):
        figure = ParentsFigure(parents)
        caption = "The read between its two parents, in the colour of the one that it follows."
        yield FigureBlock([(WIDTH, [(figure, figure.size(fonts, WIDTH, 0)[1])])], caption)
    if any(flag.kind is FlagKind.MIXED_TRACE for flag in call.flags):
        frames = reading_frames(reference, samples, samples.positions.get(call.query, -1))
        for record in project.records_of(call.query):
            if record.traces and (trace := ChromatogramFigure(record.traces, record.sequence, frames)).mixture:
                block = trace.most_doubtful(fonts, WIDTH)
                caption = "The stretch with the most bases in doubt. Triangles mark double peaks and disagreements."
                yield FigureBlock([(WIDTH, [(block, block.size(fonts, WIDTH, 0)[1])])], caption)


def _figures(scope: Scope, evidence: Evidence, call: Call, job: Job, roomy: bool) -> Iterator[Block]:
    reference, metric = library_of(scope.project), metric_of(method_like(scope.run))
    if evidence.note:
        yield Paragraph(muted(evidence.note))
    if not (evidence.tree and evidence.network and evidence.sites):
        return
    fonts, tree = FontSet(size=FIGURE_TYPE), TreeFigure(FoldedTree(evidence.tree))
    histogram = HistogramFigure(distributions(reference, job, evidence.locus, metric))
    histogram.mark(call.query, evidence.distance, call.verdict)
    blocks = SitesFigure(evidence.sites).blocks(fonts, WIDTH)
    height = tree.size(fonts, TREE_WIDTH, ROOMY_PLATE if roomy and len(blocks) == 1 else LEAST_PLATE)[1]
    side = [(histogram, HISTOGRAM_HEIGHT), (NetworkFigure(evidence.network), height - HISTOGRAM_HEIGHT)]
    yield FigureBlock(
        [(TREE_WIDTH, [(tree, height)]), (WIDTH - TREE_WIDTH - GUTTER, side)],
        f"Left: tree of the nearest haplotypes ({TREE_KEY}). Right: the sample's distance among the library's, and the "
        "candidates' minimum spanning network (a tick for each difference; pale links are equally short "
        "alternatives).",
    )
    yield _nearest(evidence.nearest)
    yield sites_block(evidence.sites, fonts, SITE_BLOCKS)


def sites_block(sites: Sites, fonts: FontSet, most: int) -> FigureBlock:
    """The sites that differ, in at most this many blocks of a page's width."""
    blocks = SitesFigure(sites).blocks(fonts, WIDTH)
    shown = sum(len(block.columns) for block in blocks[:most])
    caption = "A dot is the same base as the sample's; bold sites separate the two leading species."
    if len(blocks) > most:
        caption += f" These are the first {shown} of {len(sites.positions)} sites that differ."
    stacked = [(block, block.size(fonts, WIDTH, 0)[1]) for block in blocks[:most]]
    return FigureBlock([(WIDTH, stacked)], caption if shown else "")


def _nearest(table: Table) -> Grid:
    columns = [Column("Nearest specimens", 22), Column("Name", 40), Column("Distance", 10, True)]
    columns += [Column("Differences", 13, True), Column("Sites shared", 13, True)]
    rows = []
    for id, name, away, differences, overlap, *meta in table.rows[:LISTED_SPECIMENS]:
        facts = {key: value for key, value in zip(table.columns[len(NEAREST_COLUMNS) :], meta, strict=True) if value}
        details = "; ".join(f"{key}: {facts[key]}" for key in sorted(facts, key=lambda key: key not in FIRST_DETAILS))
        details = cut_short(details, LONGEST_DETAILS)
        numbers = distance(float(away or 0)), plain(str(differences)), plain(str(overlap))
        rows.append(Row([plain(str(id)), taxon(str(name)), *numbers], muted(details) if details else ()))
    return Grid(columns, rows, fixed=True)
