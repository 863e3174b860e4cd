"""A page for one specimen: its name, how sure that is, and the evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.evidence.folding import FoldedTree
from barcodegui.figures.parts import count
from barcodegui.figures.renderer import FontSet
from barcodegui.figures.style import LIGHT, MEANINGS, chance
from barcodegui.figures.tree import TreeFigure
from barcodegui.identify.calls import Call, Verdict
from barcodegui.io.layout import Role
from barcodegui.project.settings import describe_run
from barcodegui.report.documents.blocks import (
    FIGURE_TYPE,
    WIDTH,
    Block,
    Column,
    Document,
    FigureBlock,
    Grid,
    Paragraph,
    Row,
    Text,
    muted,
    plain,
    taxon,
)
from barcodegui.report.documents.evidence import TREE_KEY, candidates_grid, evidence_of, loci_grid, sites_block
from barcodegui.report.documents.front import front_matter
from barcodegui.report.documents.phrases import (
    cut_short,
    decision_text,
    final_name_text,
    reason_text,
    sentence,
    verdict_text,
    warning,
)
from barcodegui.report.documents.scope import Scope
from barcodegui.report.project_tables import PROGRAM
from barcodegui.report.specimen_facts import specimen_facts
from barcodegui.report.standing import Standing, expected_errors_sentence, name_probability, standing_of
from barcodegui.report.wording import severe_flags
from barcodegui.taxonomy.ranks import ABOVE_GENUS

NAME_TYPE = 18  # pixels
LISTED_CANDIDATES = 3
LEAST_TREE, FIGURE_ROOM = 200, 400  # pixels; the differing sites are shown if they fit in that room with the tree
LONGEST_FACT, LONGEST_TEXT = 110, 600  # characters
FACTS = {
    Role.VOUCHER: "Voucher",
    Role.INSTITUTION: "Kept at",
    Role.COUNTRY: "Country",
    Role.LOCALITY: "Locality",
    Role.DATE: "Collected on",
    Role.COLLECTOR: "Collected by",
}
SIGNATURE = f"Signed {'_' * 44}     Date {'_' * 20}"


def certificates(scope: Scope, title: str, job: Job) -> Document:
    if not scope.specimens:
        raise InputError(f"There is no certificate to write. Left out: {', '.join(scope.uncounted)}.")
    remark = f"It holds {count(len(scope.specimens), 'certificate')}."
    if scope.uncounted:
        remark += f" Left out: {', '.join(scope.uncounted)}."
    blocks = _pages(scope, title, job)
    return Document(title=title, paper=scope.project.report.paper, blocks=blocks, numbered=False, remark=remark)


def _pages(scope: Scope, title: str, job: Job) -> Iterator[Block]:
    project, run = scope.project, scope.run
    library = f" against {project.library.name}" if project.library and project.library.name else ""
    provenance = (
        f"Compared{library} on {run.created[:10]} with {PROGRAM} {run.version}. Method: {describe_run(run).title}. "
        f"Library SHA-256: {run.library_checksum[:16]}… "
        + expected_errors_sentence(project, Scope(project, run, run.calls).specimens, "of this run")
    )
    for number, call in enumerate(scope.specimens):
        job.report(number / len(scope.specimens), "Writing the certificates")
        yield from front_matter(scope, title, one_page=True)
        yield from _finding(scope, call)
        yield _facts(scope, call)
        if call.candidates:
            yield candidates_grid(call, LISTED_CANDIDATES)
        if call.loci:
            yield loci_grid(call)
        yield from _figures(replace(scope, calls=(call,)), call, job.inner())
        yield Paragraph(muted(provenance), FIGURE_TYPE)
        yield Paragraph(plain(" "))
        yield Paragraph(muted(SIGNATURE))


def _finding(scope: Scope, call: Call) -> Iterator[Block]:
    project, standing = scope.project, standing_of(scope.project, call)
    name = final_name_text(project, call, bold=True)
    yield Paragraph([*plain(f"{scope.specimen_ids[call.query]}: ", bold=True), *name], NAME_TYPE)
    verdict = [*muted("The program's verdict:  "), *verdict_text(call.verdict), *plain(". ")]
    if standing is not Standing.BY_USER and call.verdict is not Verdict.UNUSABLE and severe_flags(call):
        verdict += warning("The sample is flagged, and nobody has reviewed it yet. ")
    elif standing is not Standing.BY_USER:
        verdict += plain(f"{MEANINGS[call.verdict]} ")
    if (sure := name_probability(project, call)) is not None:
        verdict += plain(f"The probability of this identification is {chance(sure)}.")
    yield Paragraph(verdict)
    yield Paragraph(sentence(scope.project, call, cut_short(reason_text(call), LONGEST_TEXT), LIGHT.text))
    if decision := decision_text(project, call, LONGEST_TEXT):
        yield Paragraph(decision)


def _facts(scope: Scope, call: Call) -> Grid:
    """The specimen on the left, and on the right the likeliest taxon at each rank."""
    known = specimen_facts(scope.project, call.query)
    facts: list[Sequence[Text]] = [[muted("Sample"), plain(call.query)]]
    for role, title in FACTS.items():
        if value := known.get(role):
            facts.append([muted(title), plain(cut_short(value, LONGEST_FACT))])
    if point := known.point:
        facts.append([muted("Coordinates"), plain(f"{point[0]:.5f}, {point[1]:.5f}")])
    if call.field_name:
        facts.append([muted("Field name"), taxon(call.field_name)])
    if call.overlap:
        facts.append([muted("Compared at"), plain(count(call.overlap, "site"))])
    ladder = [(step.rank.value, step.name, step.probability, step.rank in ABOVE_GENUS) for step in call.ranks]
    if call.species and call.probability is not None:
        ladder.append((scope.run.rank, call.species, call.probability, False))
    steps: list[Sequence[Text]] = [
        [muted(rank.capitalize()), plain(name) if upright else taxon(name), plain(chance(sure))]
        for rank, name, sure, upright in ladder
    ]
    columns = [Column("Specimen", 13), Column("", 37)]
    if not steps:
        return Grid(columns, [Row(fact) for fact in facts], fixed=True)
    columns += [Column("Rank", 10), Column("Likeliest in the library", 28), Column("Probability", 12, True)]
    depth = max(len(facts), len(steps))
    facts += [[(), ()]] * (depth - len(facts))
    steps += [[(), (), ()]] * (depth - len(steps))
    return Grid(columns, [Row([*fact, *step]) for fact, step in zip(facts, steps, strict=True)], fixed=True)


def _figures(scope: Scope, call: Call, job: Job) -> Iterator[Block]:
    if scope.project.samples is None or call.verdict is Verdict.UNUSABLE:
        return
    evidence = evidence_of(scope, call, None, job)
    if evidence.note:
        yield Paragraph(muted(evidence.note), FIGURE_TYPE)
    if not (evidence.tree and evidence.sites):
        return
    fonts, tree = FontSet(size=FIGURE_TYPE), TreeFigure(FoldedTree(evidence.tree))
    height = tree.size(fonts, WIDTH, LEAST_TREE)[1]
    yield FigureBlock([(WIDTH, [(tree, height)])], f"Tree of the nearest haplotypes ({TREE_KEY}).")
    sites = sites_block(evidence.sites, fonts, 1)
    if height + sites.height <= FIGURE_ROOM:
        yield sites
