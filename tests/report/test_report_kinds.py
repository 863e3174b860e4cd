import re
import shutil
import subprocess
from base64 import b64encode
from dataclasses import replace
from hashlib import sha256

import pytest
from PySide6.QtGui import QImage

import barcodegui
from barcodegui.api.result import Result
from barcodegui.core.alphabet import decode
from barcodegui.core.errors import InputError
from barcodegui.figures.export import DPI
from barcodegui.figures.renderer import FontSet
from barcodegui.figures.style import SYMBOLS
from barcodegui.identify.calls import Call, Verdict
from barcodegui.library.samples import Sample
from barcodegui.library.specimens import Effect, Flag, FlagKind
from barcodegui.project.decisions import Action, Decision
from barcodegui.report.darwin_core import darwin_core_table
from barcodegui.report.documents.blocks import LABEL_LEADING, MEASURING_TYPE, plain, taxon
from barcodegui.report.documents.labels import fit_label
from barcodegui.report.species_list import species_list
from barcodegui.report.standing import expected_errors, expected_errors_sentence
from barcodegui.taxonomy.identification import Identification
from barcodegui.taxonomy.names import parse_name
from barcodegui.taxonomy.ranks import Rank
from tests.cli.shell import shell
from tests.drawing import pdf_pages
from tests.report.reading import WORD, Page, read_text, text_of, word_body
from tests.support import simulate

pytestmark = pytest.mark.usefixtures("qapp")
NAMES, CODES = simulate(species=9, specimens=6, between=0.06, within=0.002)
FORMATS = [".pdf", ".html", ".docx"]
HOSTILE = "Dvořák & <i>fils</i>\t=1+1\n\x07</w:t>"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """The first three species are in a family that sorts after that of the rest."""
    folder = tmp_path_factory.mktemp("lab")
    library = [
        f"r{row},Diptera,{'Zidae' if row < 18 else 'Bidae'},{NAMES[row].replace('Aus', 'Aus' if row < 18 else 'Cus')},"
        f"{decode(CODES[row])}"
        for row in range(42)
        if row % 6
    ]
    (folder / "library.csv").write_text("\n".join(["id,order,family,species,sequence", *library]))
    rows = {"first": 0, "second": 6, "third": 18, "misfiled": 24, "novel": 48, "PCRneg": 30}
    (folder / "samples.fasta").write_text("".join(f">{id}\n{decode(CODES[row])}\n" for id, row in rows.items()))
    sheet = "id,species,voucher,locality\nfirst,,MZH 1,Forêt\nmisfiled,Aus aaus,,\n"
    (folder / "sheet.csv").write_text(sheet, "utf-8")
    return barcodegui.assign(folder / "library.csv", folder / "samples.fasta", sheet=folder / "sheet.csv")


@pytest.fixture
def logo(tmp_path):
    image = QImage(3000, 1000, QImage.Format.Format_RGB32)
    image.fill("teal")
    image.save(str(tmp_path / "logo.jpg"))
    return tmp_path / "logo.jpg"


def test_the_short_report_is_the_default_and_lists_names_in_taxonomic_order(result, tmp_path):
    text = text_of(result.project, tmp_path / "report.pdf")
    found = text[text.index("Which") : text.index("Quality of the run")]
    order = ["Diptera: Bidae", "Cus adus", "Cus aeus 1 flagged", "Diptera: Zidae", "Aus aaus", "Aus abus"]
    assert sorted(order, key=found.index) == order
    assert "PCRneg" not in found and "leave out 1 control" in text and "Samples by species" in text
    assert "confident 3 0 The name may go on the label" in text and "confident, flagged 1 0" in text
    assert re.search("second look.*Cus aeus.*misfiled.*Against the field name.*novel", text)
    assert "Nearest specimens" not in text and "All calls" not in text
    assert not set(SYMBOLS.values()) & set(text)  # They are drawn, since a font may lack them.


def survey(project, samples, species):
    """Half of the calls are doubtful, each in its own way, and a family has eight species."""
    calls = []
    for number in range(samples):
        code = "".join(chr(97 + int(digit)) for digit in f"{number % species:04}")
        lineage = ((Rank.ORDER, "Diptera"), (Rank.FAMILY, f"F{number % species // 8}idae"))
        named = Identification.of([replace(parse_name(f"G{code}ia long{code}icornis"), lineage=lineage)])
        verdict = Verdict.DOUBTFUL if number % 2 else Verdict.CONFIDENT
        reason = "A reason of the usual length. " * 8
        calls.append(Call(f"MT-2027-{number:05}", verdict, reason, named=named, identification_probability=0.98))
    details = {call.query: Sample(key=call.query, label=call.query) for call in calls}
    samples = replace(project.samples.take(project.samples.loci[0].owners[:0]), details={})
    samples = replace(samples, ids=tuple(details), taxa=(parse_name(""),) * len(calls), meta=({},) * len(calls))
    run = replace(project.assignment, calls=tuple(calls))
    return replace(project, samples=samples, details=details, runs=(run,), sheets=(), records=(), clustering=None)


@pytest.mark.parametrize(("samples", "species", "most"), [(285, 285, 14), (5000, 2400, 18)])
def test_a_short_report_stays_short(result, tmp_path, samples, species, most):
    text = text_of(survey(result.project, samples, species), tmp_path / "report.pdf")
    assert len(pdf_pages(tmp_path / "report.pdf")) <= most
    assert f"{species:,} species" in text and "more samples (" in text


def test_expected_errors_add_up_the_doubt_of_the_names_that_stand(result):
    chances = (0.9, 0.8, 0.95, 0.5)
    pairs = zip(result.calls, chances, strict=False)
    calls = [replace(call, verdict=Verdict.CONFIDENT, identification_probability=chance) for call, chance in pairs]
    calls[3] = replace(calls[3], verdict=Verdict.DOUBTFUL)
    assert expected_errors(result.project, calls) == (3, pytest.approx(0.35))
    decisions = {"first": Decision(Action.ACCEPTED, calls[0].named), "third": Decision(Action.REJECTED)}
    sentence = expected_errors_sentence(result.project.with_decisions(decisions), calls)
    assert sentence.startswith("Of the 2 confident names in this report, about 0.3 (15.0%) are expected to be wrong")
    assert "not a limit" in sentence


@pytest.mark.parametrize("extension", FORMATS)
def test_the_choices_shape_the_report_and_stay_text(result, tmp_path, logo, extension):
    chosen = result.with_report(title=HOSTILE, client=HOSTILE, logo=logo, sections=["calls"], samples=["third"])
    assert "1 chosen of 6" in chosen.save(tmp_path / f"report{extension}")
    text = read_text(tmp_path / f"report{extension}")
    assert "Prepared for Dvořák & <i>fils</i> =1+1 </w:t>" in text and "expected to be wrong" in text
    assert "third Cus adus" in text and "second" not in text and "Summary" not in text
    picture = {".pdf": b"/Subtype /Image", ".html": b"data:image/png", ".docx": b"word/media/image1.png"}[extension]
    assert picture in (tmp_path / f"report{extension}").read_bytes()


def test_a_report_on_some_samples_names_no_other(result, tmp_path):
    text = text_of(result.with_report("full", samples=["novel"]).project, tmp_path / "report.html")
    assert "Nearest specimens" in text and not re.search("misfiled|third", text)


def test_a_certificate_is_one_page_whatever_it_has_to_say(result, tmp_path):
    wordy = Decision(Action.RENAMED, Identification.parse("Bus meus"), "A very long note. " * 200, "Z. Dvořák", "2027")
    project = result.with_report("certificates", title=HOSTILE * 5, client=HOSTILE * 20, paper="letter").project
    remark = Result(project.with_decisions({"novel": wordy})).save(tmp_path / "c.pdf")
    assert "5 certificates. Left out: 1 control" in remark
    first, _, _, misfiled, novel = pdf_pages(tmp_path / "c.pdf")
    for words in (
        "first: Aus aaus",
        "MZH 1",
        "Forêt",
        "Family Zidae",
        "substitutions per site",
        "expected to be wrong",
    ):
        assert words in first
    assert "may go on the label" in first and "may go on the label" not in misfiled and "is flagged" in misfiled
    assert "novel: Bus meus (by user)" in novel and "Signed" in novel
    assert "probability of this identification" in first and "probability of this identification" not in novel


@pytest.mark.parametrize("extension", FORMATS)
def test_labels_carry_the_final_names_and_who_gave_them(result, tmp_path, extension):
    renamed = Decision(Action.RENAMED, Identification.parse("Bus meus"), determiner="Z. Dvořák", date="2026-05-04")
    project = result.project.with_decisions({"second": renamed, "novel": Decision(Action.REJECTED)})
    remark = Result(project).with_report("labels").save(tmp_path / f"labels{extension}")
    assert "3 labels" in remark and "1 control, 1 flagged and not yet reviewed, 1 without a name" in remark
    text = read_text(tmp_path / f"labels{extension}")
    assert all(words in text for words in ("Aus aaus", "MZH 1", "Bus meus", "det. Z. Dvořák 2026", "det. BarcodeGUI"))
    assert not re.search("Aus abus|misfiled|PCRneg", text)


def test_a_long_name_shrinks_to_fit_its_label_and_loses_nothing():
    fonts, name = FontSet(size=MEASURING_TYPE), "Parastratiosphecomyia stratiosphecomyioides"
    width, height = 19 * DPI / 25.4, 9 * DPI / 25.4
    label = fit_label([taxon(name), plain("S-1")], fonts, width, height, 8)
    assert " ".join("".join(span.text for span in line) for line in label.lines) == f"{name} S-1"
    assert max(map(fonts.width, label.lines)) * label.size / fonts.size <= width
    assert len(label.lines) * label.size * LABEL_LEADING <= height


def test_word_gets_headings_italics_and_headers_that_repeat(result, tmp_path):
    result.save(tmp_path / "report.docx")
    body = word_body(tmp_path / "report.docx")
    italic = {"".join(run.itertext()) for run in body.iter(f"{WORD}r") if run.find(f".//{WORD}i") is not None}
    assert "Aus aaus" in italic and "Zidae" not in italic
    assert [style.get(f"{WORD}val") for style in body.iter(f"{WORD}pStyle")].count("Heading1") >= 5
    assert len(list(body.iter(f"{WORD}tblHeader"))) >= 4


DRIVE_THE_PAGE = """<script>
const table = document.querySelector("#calls ~ table"), bar = table.previousElementSibling, seen = [];
const note = () => seen.push([...table.tBodies].filter((b) => !b.hidden).map((b) => b.rows[0].cells[0].innerText));
const enter = (field, value) => { field.value = value; field.dispatchEvent(new Event("input", {bubbles: true})); };
for (const click of [1, 2, 3]) { table.querySelectorAll("th button")[3].click(); note(); }
enter(bar.querySelector("select"), "doubtful"); note();
enter(bar.querySelector("input"), "00003 LONGÁAAD"); note();
document.body.textContent = "SEEN " + seen.map((ids) => ids.map((id) => id.at(-1)).join("")).join(" ") + " END";
</script>"""


def test_the_web_page_carries_the_values_and_verdicts_that_its_script_sorts_and_filters_by(result, tmp_path):
    project = survey(result.project, 3, 3)
    chances = (0.512345, 0.999123, 0.091234)
    calls = [replace(c, identification_probability=p) for c, p in zip(project.assignment.calls, chances, strict=True)]
    Result(replace(project, runs=(replace(project.assignment, calls=tuple(calls)),))).save(page := tmp_path / "r.html")
    table = Page(page).source.partition('id="calls"')[2].partition("</table>")[0]
    assert [value for value in map(float, re.findall('data-value="(.*?)"', table)) if value in chances] == [*chances]
    assert re.findall('data-verdict="(.*?)"', table) == [call.verdict.value for call in calls]


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_web_page_sorts_by_value_and_filters_in_a_browser(result, tmp_path):
    project = survey(result.project, 8, 8)
    chances = (0.5, 0.999, 0.09, None, 0.001, 0.7, 0.98, 0.6)
    calls = [replace(c, identification_probability=p) for c, p in zip(project.assignment.calls, chances, strict=True)]
    Result(replace(project, runs=(replace(project.assignment, calls=tuple(calls)),))).save(page := tmp_path / "r.html")
    digest = b64encode(sha256(DRIVE_THE_PAGE.removeprefix("<script>").removesuffix("</script>").encode()).digest())
    # The page's policy stays in force, and is only widened to the script that plays the user.
    source = Page(page).source.replace("script-src ", f"script-src 'sha256-{digest.decode()}' ")
    page.write_text(source + DRIVE_THE_PAGE, "utf-8", newline="")
    command = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    shown = subprocess.run([*command, *offline, page.as_uri()], capture_output=True, text=True, timeout=120).stdout
    assert re.search("SEEN (.*) END", shown)[1].split() == ["42075613", "16570243", "01234567", "1357", "3"]


def test_a_project_keeps_the_choices_and_the_shell_can_overrule_them(result, tmp_path, logo):
    chosen = result.with_report(
        "full", client="Musée", logo=logo, sections=["summary"], samples=["first"], paper="letter"
    )
    chosen.save(saved := tmp_path / "job.barcodegui")
    assert barcodegui.open_project(saved).project.report == chosen.project.report
    with pytest.raises(InputError, match="details for reports"):
        result.save(saved)
    outcome = shell("report", saved, "--title", "Été", "--report", "short", "--samples", "-o", tmp_path / "r.html")
    assert outcome.status == 0, outcome.err
    assert all(words in read_text(tmp_path / "r.html") for words in ("Été", "Musée", "What was found", "third"))


def test_a_command_that_states_its_own_details_can_be_run_again(tmp_path):
    command = ["assign", "--example", "-o", tmp_path / "job.barcodegui"]
    for _ in range(2):
        assert shell(*command, "--title", "Moths", "--submission", "country=Peru").status == 0
    assert "details for reports and submissions: 2" in shell(*command).err


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"kind": "long"}, "one of short, full"),
        ({"sections": ["maps"]}, "no section 'maps'"),
        ({"samples": ["first", "fifth"]}, "not among the samples: fifth"),
        ({"logo": __file__}, "cannot be used as a logo"),
    ],
)
def test_a_bad_choice_is_named(result, choices, message):
    with pytest.raises(InputError, match=message):
        result.with_report(**choices)


def test_controls_are_marked_among_the_calls_and_have_no_plate_without_wells(result, tmp_path):
    options = replace(result.project.report, sections={"calls": True})
    text = text_of(replace(result.project, report=options), tmp_path / "full.html")
    assert "Negative control, not a specimen" in text and "Control Role Result" in text


def test_a_name_that_rests_on_a_chimera_is_marked_in_the_list_and_is_no_taxon_in_darwin_core(result, tmp_path):
    first, *rest = result.calls
    calls = (replace(first, flags=(Flag(FlagKind.CHIMERA, "It is a chimera.", Effect.DOUBT),)), *rest)
    project = replace(result.project, runs=(replace(result.project.assignment, calls=calls),))
    assert text_of(project, tmp_path / "report.html").count("only on reads that are flagged (chimera)") == 1
    assert darwin_core_table(project).column("scientificName")[0] == ""
    assert "Aus aaus (flagged: chimera)" in species_list(project).column("name")
    accepted = project.with_decisions({"first": Decision(Action.ACCEPTED, first.named)})
    assert darwin_core_table(accepted).column("scientificName")[0] == "Aus aaus"
