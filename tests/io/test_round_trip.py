"""What is written reads back, and damaged text reads or raises our own error."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barcodegui.core.errors import BarcodeError
from barcodegui.core.table import Table
from barcodegui.io.formats.fasta import fasta_text, parse_fasta
from barcodegui.io.read import read_text
from barcodegui.io.tables.write import row_writer, table_text
from barcodegui.io.text import Text
from barcodegui.taxonomy.names import parse_name
from tests.io.writers import DNA, WRITERS, examples
from tests.validation.fuzz_readers import check_reading

MARKS = st.text(">@#;,|\t\n \"'[]{}=.-_0129Aaz×\0", max_size=5)


@st.composite
def alignments(draw):
    ids = draw(st.lists(st.from_regex(r"[A-Z]{1,4}[0-9]{1,5}", fullmatch=True), min_size=1, max_size=5, unique=True))
    sites = draw(st.integers(0, 130))
    rows = st.text("ACGTACGTRYN-", min_size=sites, max_size=sites)
    return [(title, draw(rows) + "ACGTTGCA" * 15) for title in ids]


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=8)
@given(entries=alignments())
def test_every_format_reads_back(kind, entries):
    assert [(record.id, record.sequence) for record in read_text(WRITERS[kind](entries), "x").records] == entries


@given(st.lists(st.from_regex(r"[0-9][!-{é ]{0,12}[0-9]", fullmatch=True), min_size=1, max_size=4))
def test_fasta_keeps_any_id_before_a_name(ids):
    records = read_text(fasta_text((f"{title}|Exemplus albus", "ACGT") for title in ids), "x").records
    assert [(record.id, record.taxon.species) for record in records] == [(title, "Exemplus albus") for title in ids]


def test_a_line_break_in_a_title_starts_no_record():
    assert len(read_text(fasta_text([("a1\n>b2", "ACGT")]), "x").records) == 1


@pytest.mark.parametrize("text", examples(), ids=range(len(examples())))
@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 90), st.text(">@#;,|\t\n \"'[]{}=.-_0129Aaz×\0", max_size=5)))
)
def test_damaged_text_reads_or_is_refused(text, edits):
    for share, length, inserted in edits:
        start = int(share * len(text))
        text = text[:start] + inserted + text[start + length :]
    try:
        check_reading(read_text(text, "damaged"))
    except BarcodeError as error:
        assert "damaged" in str(error)


@given(
    st.lists(
        st.sampled_from(
            [
                "Aus",
                "bus",
                "cus",
                "sp.",
                "cf.",
                "aff.",
                "x",
                "×",
                "(Bus)",
                "L.,",
                "1758",
                "var.",
                "A",
                "2",
                "?",
                "n.",
                "agg.",
            ]
        ),
        max_size=6,
    )
)
def test_a_parsed_species_parses_to_itself(words):
    species = parse_name(" ".join(words)).species
    assert parse_name(species).species == species


@pytest.mark.parametrize("kind", ["our csv", "our tsv"])
def test_ids_like_formulas_come_back_exact(kind):
    entries = [(title, f"--{DNA}") for title in ("=1+1", "-7", "@x", "'a")]
    assert [(record.id, record.sequence) for record in read_text(WRITERS[kind](entries), "x").records] == entries


ANY_CELL = st.none() | st.booleans() | st.integers() | st.floats() | st.text(' =+-@\t\r\n",a', max_size=3)
ONE_KIND = [ANY_CELL, st.text(" =\n,a", max_size=2), st.none() | st.floats(), st.none() | st.integers()]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(ONE_KIND), min_size=1, max_size=3), st.sampled_from("\t,"), st.data())
def test_a_table_is_written_as_it_would_be_row_by_row(kinds, separator, data):
    table = Table("", tuple("abc"[: len(kinds)]), data.draw(st.lists(st.tuples(*kinds), max_size=3)))
    write_row = row_writer(by_row := io.StringIO(), separator)
    for row in (table.columns, *table.rows):
        write_row(row)
    assert table_text(table, separator) == by_row.getvalue()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("ACGTacgtuNx-.?*\n", max_size=12), min_size=1, max_size=4))
def test_a_tidy_fasta_is_parsed_as_it_is_beside_an_untidy_record(bodies):
    tidy = "".join(f">s{number} ,\n{body}\n" for number, body in enumerate(bodies))
    alone, beside = (parse_fasta(Text("x", text + ">last\nA")) for text in (tidy, f">odd\n1 AC GT\n{tidy}"))
    assert (alone.titles, alone.sequences) == (beside.titles[1:], beside.sequences[1:])
