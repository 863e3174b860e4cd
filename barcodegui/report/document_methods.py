"""A report's methods paragraph, ready for a paper."""

from collections.abc import Iterator

from barcodegui.analysis.verdict import Policy
from barcodegui.core.calls import Assignment
from barcodegui.core.parameters import Settings
from barcodegui.methods.neighbours import metric_of
from barcodegui.methods.registry import make_method
from barcodegui.project.model import Project
from barcodegui.report.document_blocks import Block, Heading, Paragraph, muted, plain
from barcodegui.report.figures.parts import count
from barcodegui.report.project_tables import PROGRAM, library_of

MOST_NOTICES = 20
DISTANCE_SOURCES = {
    "K2P": "Kimura M (1980). A simple method for estimating evolutionary rates of base substitutions through "
    "comparative studies of nucleotide sequences. Journal of Molecular Evolution 16: 111–120.",
    "JC69": "Jukes TH, Cantor CR (1969). Evolution of protein molecules. In Munro HN (ed.) Mammalian Protein "
    "Metabolism, vol. 3: 21–132. Academic Press.",
    "TN93": "Tamura K, Nei M (1993). Estimation of the number of nucleotide substitutions in the control region of "
    "mitochondrial DNA in humans and chimpanzees. Molecular Biology and Evolution 10: 512–526.",
}
TREES = (
    "Saitou N, Nei M (1987). The neighbor-joining method: a new method for reconstructing phylogenetic trees. "
    "Molecular Biology and Evolution 4: 406–425."
)
NETWORKS = (
    "Bandelt H-J, Forster P, Röhl A (1999). Median-joining networks for inferring intraspecific phylogenies. "
    "Molecular Biology and Evolution 16: 37–48."
)


def _cited(source: str) -> str:
    """The short form of a reference: (Kimura 1980)."""
    authors, _, rest = source.partition(" (")
    names = [author.split()[0] for author in authors.split(", ") if author]
    return f" ({' and '.join(names) if len(names) < 3 else names[0] + ' et al.'} {rest[:4]})" if rest else ""


def _listed(opening: str, settings: Settings) -> str:
    words = settings.describe().replace(": ", " = ")
    return f"{opening}: {words}." if words else ""


def methods_section(project: Project, run: Assignment) -> Iterator[Block]:
    reference, method = library_of(project), make_method(run.method, run.parameters)
    metric = metric_of(method)
    distances = DISTANCE_SOURCES.get(metric.distance, "")
    name = f" ({project.library.name})" if project.library and project.library.name else ""
    taxa = count(len(reference.species), run.rank, "genera" if run.rank == "genus" else run.rank)
    loci = ", ".join(
        f"{locus.name} ({f'{locus.alignment.sites:,} aligned sites' if locus.aligned else 'aligned in pairs'})"
        for locus in reference.loci
    )
    decided = sum(project.decision(call.query).decided for call in run.calls)
    sentences = [
        f"DNA barcodes of {count(len(run.calls), 'sample')} were compared in {PROGRAM} {run.version} with a reference "
        f"library{name} of {count(len(reference), 'specimen')} in {taxa}.",
        f"{'Locus' if len(reference.loci) == 1 else 'Loci'}: {loci}.",
        f"Samples were assigned by the method “{method.title}”{_cited(method.citation)}, which "
        f"{method.summary[0].lower()}{method.summary[1:]}",
        _listed("Its settings were", method),
        *run.notes,
        f"Distances are {metric.distance}{_cited(distances)}, with pairwise deletion of gaps and ambiguous bases.",
        "Where sequences were aligned in pairs, each gap counted as one difference." * (not all(at.aligned for at in reference.loci)),
        "The probability of each name was calibrated by leaving specimens, and whole species, out of the library.",
        _listed("The verdicts' settings were", Policy.from_values(run.policy)),
        f"The evidence pages show neighbour-joining trees{_cited(TREES)} and minimum spanning "
        f"networks{_cited(NETWORKS)} of the nearest haplotypes.",
        f"The final name of {count(decided, 'sample')} was decided by the user." * bool(decided),
        f"The user renamed or excluded {count(len(project.curation), 'library specimen')}." * bool(project.curation),
        f"The random seed was {run.seed}.",
    ]  # fmt: skip
    yield Heading(plain("Methods"), anchor="methods")
    yield Paragraph(plain(" ".join(filter(None, sentences))))
    yield Paragraph(muted(f"Run on {run.created}. SHA-256 of the library: {run.library_checksum}"))
    yield Paragraph(muted(f"SHA-256 of the samples: {run.samples_checksum}"))
    yield Heading(plain("References"), 3)
    for source in sorted({method.citation, distances, TREES, NETWORKS} - {""}):
        yield Paragraph(plain(source))
    notices = [*reference.notices, *(project.samples.notices if project.samples else ())]
    if notices:
        yield Heading(plain("Notes on the input"), 3)
        yield from (Paragraph(plain(str(notice))) for notice in notices[:MOST_NOTICES])
        if len(notices) > MOST_NOTICES:
            yield Paragraph(muted(f"The project lists {len(notices) - MOST_NOTICES:,} more."))
