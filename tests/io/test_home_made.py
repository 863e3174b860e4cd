"""Files as people put them together by hand."""

import pytest
import xlsxwriter

from barcodegui.io.read import read, read_text
from tests.align.dna import dna

FIRST, SECOND = dna(240, 1), dna(240, 2)
ROWS = [("MZ101", "Vanessa cardui", FIRST), ("MZ102", "Aglais io", SECOND)]


def assert_rows(reading):
    assert [(one.taxon.species, one.sequence) for one in reading.records] == [row[1:] for row in ROWS]
    assert all(row[0] in one.id for row, one in zip(ROWS, reading.records, strict=True))


@pytest.mark.parametrize(
    ("head", "form"),
    [
        ("", ">{id} COI {name}\n{bases}\n"),
        ("", ">{id} Painted lady ({name})\n{bases}\n"),
        ("", ">{id}|Quercus robur|{name}\n{bases}\n"),
        ("", ">{name}-{id}\n{bases}\n"),
        ("", ">{id}_{joined}.ab1\n{bases}\n"),
        ("", ">{id}\n{name}\n{bases}\n"),
        ("", ">{id} {name}\n{bases}\nlength 240 bp\n"),
        ("", "{joined}_{id}\t{bases}\n"),
        ("", ">{id},{bases},{name}\n"),
        ("id,species,sequence\n", '{id},{name},"{wrapped}"\n'),
        ("Survey,,\nTube no.,Sold as,COI sequence\n", "{id},{name},{bases}\n"),
    ],
)
def test_forms(head, form):
    def entry(id, name, bases):
        wrapped = "\n".join(bases[start : start + 60] for start in range(0, 240, 60))
        return form.format(id=id, name=name, joined=name.replace(" ", "_"), bases=bases, wrapped=wrapped)

    reading = read_text(head + "".join(entry(*row) for row in ROWS), "x")
    assert_rows(reading)
    assert not reading.set_aside


def test_fasta_pasted_into_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "x.xlsx") as book:
        book.add_worksheet().write_column(1, 1, [cell for id, name, bases in ROWS for cell in (f">{id} {name}", bases)])
    assert_rows(read([tmp_path / "x.xlsx"]))


@pytest.mark.parametrize(
    ("names", "loci"), [(("moths_co1", "moths-ITS2"), ["COI", "ITS2"]), (("coi_old", "coi_new"), ["", ""])]
)
def test_files_named_after_their_loci(tmp_path, names, loci):
    paths = [tmp_path / f"{name}.fasta" for name in names]
    for path, bases in zip(paths, (FIRST, SECOND), strict=True):
        path.write_text(f">a1|Aus bus\n{bases}\n")
    assert [record.locus for record in read(paths).records] == loci


def matrix(sets, second=FIRST + "?" * 240):
    rows = f"a1 {FIRST}{SECOND}\nb2 {second}"
    text = f"#NEXUS\nbegin data; dimensions ntax=2 nchar=480; matrix\n{rows}\n; end; begin sets; {sets} end;"
    return [(record.id, record.locus, record.sequence) for record in read_text(text, "x").records]


@pytest.mark.parametrize(
    ("sets", "other"),
    [
        ("charset COI = 1-240; charset CAD = 241-.;", "CAD"),
        (r"charset co1_pos1 = 1-240\3; charset co1_2nd = 2 - 240 \ 3; charset co1_3 = 3-240\3; charset x=241-.;", "x"),
        (
            "charset all = 1-480; charset doubt = 5-9; charset a = 1-99; charset COI = a 100-240; charset CAD=241-480;",
            "CAD",
        ),
        ("charset COI = 1-240; charset ITS1 = 241-300; charset 5.8S = 301-400; charset ITS2 = 401-480;", "ITS"),
    ],
)
def test_charsets_split_a_matrix(sets, other):
    assert matrix(sets) == [("a1", "COI", FIRST), ("a1", other, SECOND), ("b2", "COI", FIRST)]


def test_dots_follow_the_first_sequence_of_their_locus():
    assert matrix("charset COI = 1-240; charset CAD = 241-.;", "." * 480)[2:] == [
        ("b2", "COI", FIRST),
        ("b2", "CAD", SECOND),
    ]


@pytest.mark.parametrize(
    "sets",
    [r"charset pos1 = 1-.\3; charset pos2 = 2-.\3;", "charset a = 1-240; charset b = 241-.;", "charset COI=1-.;"],
)
def test_other_charsets_leave_it_whole(sets):
    assert matrix(sets)[0] == ("a1", "", FIRST + SECOND)
