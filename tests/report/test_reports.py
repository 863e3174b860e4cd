import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QFont

from barcodegui.core.alphabet import decode
from barcodegui.core.errors import Cancelled, InputError
from barcodegui.core.job import Job
from barcodegui.core.version import VERSION
from barcodegui.figures.style import chance
from barcodegui.identify.calls import Call, Verdict
from barcodegui.io.records import Record
from barcodegui.library.build import build_reference
from barcodegui.library.contaminants import Contaminants
from barcodegui.library.curation import Amendment
from barcodegui.library.placement import place_samples
from barcodegui.library.specimens import Flag, FlagKind
from barcodegui.methods.registry import METHOD_NAMES, make_method
from barcodegui.project.decisions import Action, Decision
from barcodegui.project.model import Project
from barcodegui.project.report_options import ReportKind, ReportOptions
from barcodegui.project.workflow import run_method
from barcodegui.report.documents.blocks import FigureBlock
from barcodegui.report.documents.document import document
from barcodegui.report.documents.evidence import candidates_grid
from barcodegui.report.documents.methods import methods_paragraph
from barcodegui.report.export import export
from barcodegui.report.wording import about_call
from barcodegui.taxonomy.identification import Identification
from barcodegui.taxonomy.names import parse_name
from tests.drawing import AWKWARD, pdf_pages
from tests.report.reading import Page, text_of
from tests.support import make_reference, simulate, with_curation

pytestmark = pytest.mark.usefixtures("qapp")
NAMES, CODES = simulate(species=9, specimens=6, between=0.06, within=0.002)
OTHER_CODES = simulate(species=9, specimens=6, between=0.06, within=0.002, seed=1)[1]
SHORT = ("Summary", "What was found", "Quality of the run", "Calls that need a second look", "Methods", "References")
FULL = ReportOptions(kind=ReportKind.FULL)
FORMATS = ["report.pdf", "report.html", "report.docx"]


def assigned(library, records):
    reference = build_reference(library, Job())
    made = (
        Project(report=FULL)
        .with_library(reference, "<b>Flies")
        .with_samples(records, place_samples(records, reference, Job()))
    )
    return made.with_run(run_method(made, Job()))


def library_of(codes, locus=""):
    rows = [row for row in range(42) if row % 6]
    return [Record(f"r{row}", decode(codes[row]), parse_name(NAMES[row]), locus, {"site": "<u>"}) for row in rows]


@pytest.fixture(scope="module")
def project():
    """The awkward names are of species that the library lacks, so each has an evidence page."""
    rows = {"plain": 0, "kept": 6, **dict(zip(AWKWARD, (42, 43, 48), strict=True))}
    made = assigned(
        library_of(CODES), [*(Record(id, decode(CODES[row])) for id, row in rows.items()), Record("nil", "")]
    )
    return made.with_decisions(
        {
            "kept": Decision(
                Action.ACCEPTED, Identification.parse("Aus abus"), determiner="A. Smith", date="2026-05-04"
            ),
            "=1+1": Decision(Action.RENAMED, Identification.parse("Bus meus"), "<script>x</script>"),
            "<b>": Decision(Action.REJECTED),
        }
    )


@pytest.mark.parametrize("name", FORMATS)
def test_a_report_holds_every_section_and_marks_the_users_decisions(project, tmp_path, name):
    text = text_of(project, tmp_path / name)
    for expected in (
        *SHORT,
        "All calls",
        "The library's reliability",
        "plain Aus aaus confident",
        "kept Aus abus (by user)",
        "Accepted by user (A. Smith, 2026-05-04)",
        "=1+1 Bus meus (by user) unknown",
        "User's note: <script>x</script>",
        "<b> no name (by user)",
        "Rejected by user",
        "O'Brien (1)",
        "<b>Flies",
        "site: <u>",
        "nil no name unusable",
        project.assignment.library_checksum,
    ):
        assert expected in text


def test_each_sample_to_review_has_a_page_of_evidence(project, tmp_path):
    export(project, tmp_path / "report.pdf", Job())
    pages = [page for page in pdf_pages(tmp_path / "report.pdf") if "Nearest specimens" in page]
    for page, sample in zip(pages, AWKWARD, strict=True):
        assert page.removeprefix("Evidence for the calls to review ").startswith(sample)
        assert all(words in page for words in ("substitutions per site", "K2P distance (%)", "Alignment site"))


@pytest.mark.parametrize("stretch", [80, 112])
def test_the_layout_holds_in_a_narrower_and_a_wider_font(project, tmp_path, monkeypatch, stretch):
    class Stretched(QFont):
        def __init__(self, families):
            super().__init__(families)
            self.setStretch(stretch)

    monkeypatch.setattr("barcodegui.figures.renderer.QFont", Stretched)
    text = text_of(project, tmp_path / "report.pdf")
    assert "Name Samples Basis Probability Which" in text
    assert "Verdict Probability Nearest" in text
    assert not re.search("[\ufb00-\ufb06]", text)
    pages = [page for page in pdf_pages(tmp_path / "report.pdf") if "Nearest specimens" in page]
    assert ["Alignment site" in page for page in pages] == [True] * 3


def test_the_web_page_needs_nothing_else_and_its_links_and_figures_are_sound(project, tmp_path):
    export(project, tmp_path / "report.html", Job())
    page = Page(tmp_path / "report.html")
    assert not page.tags & {"link", "img", "iframe", "u"}
    assert not re.search(r"url\([^#]|@import", page.source)
    links = {value for name, value in page.attributes if name in ("href", "src")}
    assert len(links) == 4 and page.source.count("<script") == 1
    assert links <= {f"#{value}" for name, value in page.attributes if name == "id"}
    drawings = [ElementTree.fromstring(svg) for svg in re.findall("<svg.*?</svg>", page.source)]
    assert [drawing.get("aria-label") for drawing in drawings].count("Haplotype network") == 3


@pytest.mark.parametrize("name", FORMATS)
def test_progress_only_rises_and_a_cancel_keeps_the_old_file(project, tmp_path, name):
    (path := tmp_path / name).write_text("old")
    fractions = []

    def note(fraction, _text):
        fractions.append(fraction)
        if fraction > 0.5:
            job.cancel()

    with pytest.raises(Cancelled):
        export(project, path, job := Job(progress=note))
    assert fractions == pytest.approx(sorted(fractions))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_without_calls_there_is_no_report(tmp_path):
    with pytest.raises(InputError, match="not been assigned"):
        export(Project(), tmp_path / "report.pdf", Job())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", METHOD_NAMES)
def test_the_methods_paragraph_names_the_method_with_its_source_and_settings(project, name):
    method = make_method(name)
    text = methods_paragraph(project, replace(project.assignment, method=name, parameters=method.values()))
    first_author, year = re.match(r"(\w+) .*\((\d+)\)\.", method.citation.full).groups()
    assert re.search(f"“{re.escape(method.title)}” \\({first_author} [\\w. ]+ {year}\\)\\. It \\w+s ", text)
    assert all(declared.label in text for key, declared in method.parameters().items() if getattr(method, key))
    assert not re.search(r"= 0(\.0)?[;. ](?!\d)", text)
    assert f"6 samples were identified to species with BarcodeGUI {VERSION}" in text
    assert "35 specimens in 7 species, at one locus (400 aligned sites)" in text


def test_the_methods_paragraph_follows_the_run_and_not_the_later_settings(project):
    chosen = project.with_method(make_method("knn", {"distance": "TN93", "k": 3}))
    chosen = chosen.with_policy(replace(project.policy(), confidence=0.95), 1)
    later = chosen.with_run(run_method(chosen, Job(seed=7))).with_method(make_method("nj"))
    text = methods_paragraph(later, later.assignment)
    assert all(
        words in text for words in ("Tamura–Nei", "Neighbours = 3", "0.95 or more", "seed was 7", "of 3 samples")
    )
    assert "K2P" not in text


def test_a_library_changed_since_the_run_is_not_described_as_the_one_used(project, tmp_path):
    text = text_of(with_curation(project, {"r1": Amendment(excluded=True, note="mouldy")}), tmp_path / "report.html")
    assert all(words in text for words in ("Assign again", "has been changed since", "r1 excluded by user", "mouldy"))
    assert "34 specimens" not in text


def test_loci_that_disagree_are_each_drawn_with_other_methods_opinions(tmp_path):
    records = [Record("mixed", decode(CODES[0]), locus="COI"), Record("mixed", decode(OTHER_CODES[6]), locus="CAD")]
    project = assigned(library_of(CODES, "COI") + library_of(OTHER_CODES, "CAD"), records)
    text = text_of(project.with_opinion(run_method(project, Job(), "best-close-match")), tmp_path / "report.html")
    for words in ("Nearest haplotypes at COI", "Nearest haplotypes at CAD", "Each locus was", "Best close match"):
        assert words in text


def test_candidates_have_a_distance_only_where_the_sample_has_one_locus():
    records = [Record(name, decode(CODES[0]), locus="COI") for name in ("one", "two")]
    records.append(Record("two", decode(OTHER_CODES[0]), locus="CAD"))
    project = assigned(library_of(CODES, "COI") + library_of(OTHER_CODES, "CAD"), records)
    grids = [candidates_grid(call, 3) for call in project.assignment.calls]
    assert ["Distance" in [column.title for column in grid.columns] for grid in grids] == [True, False]
    assert all(len(row.cells) == len(grid.columns) for grid in grids for row in grid.rows)


def test_rounding_never_turns_doubt_into_certainty():
    assert [chance(p) for p in (0.999, 0.994, 0.5, 0.001, None)] == [">99%", "99%", "50%", "<1%", ""]


def test_a_locus_without_distances_gets_no_histogram():
    lone = Record("r1", decode(OTHER_CODES[1]), parse_name(NAMES[1]), "28S")
    made = assigned([*library_of(CODES, "COI"), lone], [Record("plain", decode(CODES[0]))])
    plates = [block for block in document(made, Job()).blocks if isinstance(block, FigureBlock)]
    captions = " ".join(plate.caption for plate in plates)
    assert len(made.reference.loci) == 2 and "at COI" in captions and "28S" not in captions


def test_a_sentence_on_a_call_has_its_taxa_in_italics_and_nothing_else():
    call = Call("q", Verdict.DOUBTFUL, "", tied=("Aus bus", "Aus sp. A"), field_name="Cus dus")
    label = about_call("Aus bus and Aus sp. A share it. It arrived as Cus dus, not Eus fus.", call, Project())
    assert [text.strip() for text, italic in label.spans if italic] == ["Aus bus", "Aus", "Cus dus"]
    assert "".join(text for text, _ in label.spans) == label


def test_a_species_that_is_no_candidate_is_in_italics_too():
    names = ["Aus bus", "Cus dus", "Eus sp. 1", "Gus hus", "Kus lus"]
    contaminants = Contaminants("Lab", (Record("h1", "ACGT", parse_name("Homo sapiens")),))
    project = Project(contaminants=contaminants).with_library(make_reference(names, CODES[:5]), "Flies")
    flags = (Flag(FlagKind.CONTAMINANT, "", references=("h1",)), Flag(FlagKind.REPEATS, "", references=("r1",)))
    call = Call("q", Verdict.DOUBTFUL, "", flags=flags, nearest="r3", references=("r0", "r2"))
    text = "A repeat points to Cus dus. Next is Eus sp. 1; r3 (Gus sp.) is nearer (Aus bus), as is Homo sapiens (h1)."
    label = about_call(text, call, project)
    italics = [text.strip() for text, italic in label.spans if italic]
    assert italics == ["Cus dus", "Eus", "Gus", "Aus bus", "Homo sapiens"]
    assert "".join(text for text, _ in label.spans) == label
