"""Trees of chosen tips: their columns, styles, alignment rows, and two of them face to face."""

from dataclasses import replace

import numpy as np
import pytest
from Bio.Seq import Seq

from barcodegui.align.coding import find_coding
from barcodegui.core.alphabet import decode, reverse_complement
from barcodegui.core.errors import InputError
from barcodegui.evidence.alignment_rows import VARIES, AlignmentRows
from barcodegui.evidence.decoration import MUTED, Decoration, NamedClade, TreeStyle, exact_paint
from barcodegui.evidence.facing import face
from barcodegui.evidence.tip_columns import columns_of
from barcodegui.evidence.tree_source import Holdings, source_from_file
from barcodegui.library.curation import Amendment
from barcodegui.phylo import rooting
from barcodegui.phylo.build import TreeOptions
from barcodegui.phylo.newick_parser import parse_tree
from barcodegui.project.trees import holdings_of
from barcodegui.taxonomy.names import parse_name
from tests.support import with_curation
from tests.trees import SITES, kept_tree, tip_of, tips_of, tree_project


def ids(tree):
    return {tip.id for tip in tree.source.tips}


def from_text(newick):
    return source_from_file(parse_tree(newick, "file"), "file", Holdings(None)).labelled


def test_a_tree_has_the_chosen_tips_and_the_outgroup_and_is_rooted_on_it():
    tree = kept_tree(species=("Aus bus",), samples=("s1",), options=TreeOptions(outgroup="r12, s2"))
    assert ids(tree) == {"r0", "r1", "r2", "r3", "r4", "s1", "r12", "s2"}
    built = tree.source.tree
    assert {"r12", "s2"} in [{built.names[tip] for tip in built.tips_under(side)} for side in built.children()[-1]]
    assert tree.rooting == "on r12, s2"


def test_samples_can_bring_their_nearest_specimens():
    assert ids(kept_tree(species=(), samples=("s3",), nearest=True)) >= {"s3", "r15", "r16", "r17", "r18", "r19"}
    assert "r0" not in ids(kept_tree(species=(), samples=("s3",), nearest=True))


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"species": (), "samples": ()}, "None of the chosen"),
        ({"options": TreeOptions(outgroup="Aus zus")}, "neither an id nor a species"),
        ({"species": (), "samples": (), "options": TreeOptions(outgroup="Aus bus")}, "holds every tip"),
        ({"locus": "matK"}, "no locus 'matK'"),
    ],
)
def test_an_impossible_tree_is_refused_with_its_cause(request_, cause):
    with pytest.raises(InputError, match=cause):
        kept_tree(**request_)


def test_the_method_is_stated_as_it_was_run():
    assert "thorough search" in kept_tree(options=TreeOptions(method="ml", model="JC69+I", thorough=True)).source.method
    said = kept_tree(options=TreeOptions(method="ml", model="JC69", bootstrap=3)).source.method
    assert said.startswith("Maximum-likelihood tree of 24 ")
    assert "(456 sites), under the JC69 model, built" in said and "3 bootstrap replicates (seed 1)" in said


def test_columns_of_library_and_samples_are_one_whatever_their_case():
    source = kept_tree().source
    cells = {
        tip.id: {key: column.cell(index) for key, column in source.columns.items()}
        for index, tip in enumerate(source.tips)
    }
    assert [cells["r4"][key] for key in ("name", "genus", "voucher", "Trap", "kind")] == [
        "Aus bus",
        "Aus",
        "V4",
        "=1+1",
        "library",
    ]
    assert [cells["s2"][key] for key in ("genus", "voucher", "Trap", "kind")] == ["Dus", "", SITES[0], "sample"]


def test_a_files_column_never_passes_for_the_programs():
    own = [{"name": "Aus bus", "id": "a", "species": "Aus bus"}]
    assert columns_of(own, [{"Species": "Aus old"}])["Species in the file"].cell(0) == "Aus old"
    assert list(columns_of(own, [{"Species": "Aus bus", "empty": ""}])) == ["name", "id", "species"]


def test_new_labels_are_noticed_and_tips_that_are_gone_keep_theirs():
    project, source = tree_project(), kept_tree().source
    assert source.relabelled(holdings_of(project)) == (source, 0)
    assert source.relabelled(Holdings(None)) == (source, 24)
    curated = with_curation(project, {"r0": Amendment(parse_name("Gus hus")), "r1": Amendment(excluded=True)})
    newer, gone = source.relabelled(holdings_of(curated))
    renamed, excluded = tip_of(source, "r0"), tip_of(source, "r1")
    assert ([newer.tips[tip].name for tip in (renamed, excluded)], gone) == (["Gus hus", "Aus bus"], 1)
    assert (newer.columns["genus"].cell(renamed), newer.columns["voucher"].cell(excluded)) == ("Gus", "V1")
    assert newer.relabelled(holdings_of(curated)) == (newer, 1)


def test_a_branch_takes_a_colour_only_if_all_its_tips_have_the_value():
    source = kept_tree().source
    style = TreeStyle(colour_by="genus", colours={"genus": {"Dus": "#102030"}})
    paints, tree = Decoration.of(source, style, source.labelled).paints, source.tree
    for node in range(len(tree)):
        genera = {source.columns["genus"].cell(tip) for tip in tree.tips_under(node)}
        assert paints[node] == (MUTED if len(genera) > 1 else {"Aus": 0, "Dus": exact_paint("#102030")}[genera.pop()])


def test_many_numbers_are_coloured_by_range():
    source = kept_tree().source
    (strip,) = Decoration.of(source, TreeStyle(strips=("altitude", "no such")), source.labelled).strips
    assert [strip.values[value] for value in strip.listed][::4] == ["0 to 150", "800 to 950"]
    assert [strip.values[strip.of_nodes[tip_of(source, id)]] for id in ("r3", "r4", "s0")] == [
        "0 to 150",
        "200 to 350",
        "",
    ]


def test_a_named_clade_outlasts_a_root_that_breaks_it_and_keeps_its_colour_in_a_part_of_the_tree():
    source = kept_tree().source
    clade = NamedClade(tips=tips_of(source, "Aus bus"), name="A", colour="#aa0000")
    style, labelled = TreeStyle(clades=(clade,)), source.labelled
    whole = Decoration.of(source, style, labelled)
    (node,) = whole.clades
    assert tuple(np.flatnonzero(whole.paints[:24] == exact_paint("#aa0000"))) == clade.tips
    inside = rooting.reroot(labelled.tree, clade.tips[0])
    assert Decoration.of(source, style, labelled.rearranged(inside)).broken == [clade]
    assert list(Decoration.of(source, style, labelled.rearranged(rooting.midpoint(inside))).clades.values()) == [clade]
    genus = labelled.clade(int(labelled.tree.parent[node]))
    assert (
        Decoration.of(source, style, genus).paints[: len(genus.tips)].tolist() == whole.paints[genus.origins].tolist()
    )


def test_another_tree_inherits_the_named_clades_by_their_members():
    tree = kept_tree()
    tree = tree.with_clade(NamedClade(tips=tips_of(tree.source, "Dus eus"), name="E"))
    tree = tree.with_clade(NamedClade(tips=tips_of(tree.source, "Aus bus"), name="B"))
    other = kept_tree(species=("Dus eus", "Dus fus"), samples=()).source
    assert tree.style_for(other).clades == (NamedClade(tips=tips_of(other, "Dus eus"), name="E"),)


@pytest.mark.parametrize("table", [1, 2, 5])
@pytest.mark.parametrize("reverse", [False, True])
def test_amino_acids_are_biopythons_for_every_codon_and_either_strand(table, reverse):
    shape = kept_tree().shape()
    gene = shape.labelled.codes
    codes, coding = gene, find_coding(gene)
    if reverse:
        codes = reverse_complement(gene)
        coding = replace(coding, codons=gene.shape[1] - 1 - coding.codons, reverse=True)
    rows = AlignmentRows.translated(shape, codes, coding, table)
    shown = ["".join(rows.letters[cell] for cell in cells) for cells in rows.cells(np.arange(24), 0, rows.columns)]
    assert shown == [str(Seq(decode(gene[tip])).translate(table)) for tip in shape.leaves]


def test_a_folded_clade_shows_the_bases_that_its_sequences_agree_on():
    shape = kept_tree().shape().with_species_folded(True)
    codes = shape.labelled.codes.copy()
    codes[0, :50] = 0
    cells = AlignmentRows(shape, codes).cells(np.arange(len(shape.leaves)), 10, 400)
    for shown, node in zip(cells.tolist(), shape.leaves, strict=True):
        columns = [set(column) - {0} for column in codes[shape.tree.tips_under(node), 10:400].T.tolist()]
        assert shown == [VARIES if len(bases) > 1 else max(bases, default=0) for bases in columns]
    assert VARIES in cells


def test_facing_trees_mark_the_clades_that_differ_and_leave_out_unshared_tips():
    facing = face(
        from_text("((((a:1,b:1):1,c:1):1,x:1):1,((d:1,e:1):1,f:1):1);"),
        from_text("((f:1,(e:1,d:1):1):1,((c:1,a:1):1,b:1):1,y:1);"),
    )
    sides = zip(
        (facing.left, facing.right), (facing.difference.only_in_first, facing.difference.only_in_second), strict=True
    )
    marked = [[{side.tips[tip].id for tip in side.tree.tips_under(node)} for node in nodes] for side, nodes in sides]
    assert marked == [[{"a", "b"}], [{"a", "c"}]]
    assert (facing.difference.unshared_tips, facing.crossings) == (("x", "y"), 0)


@pytest.mark.parametrize(("least", "distance"), [(0, 4), (0.6, 3), (0.7, 2), (0.96, 0)])
def test_branches_of_less_support_than_is_asked_for_make_no_difference(least, distance):
    left = from_text("(((a:1,b:1)50:1,c:1)100:1,((d:1,e:1)95:1,f:1)100:1);")
    right = from_text("(((a:1,c:1)60:1,b:1)100:1,((d:1,f:1)70:1,e:1)100:1);")
    assert face(left, right, least_support=least).difference.distance == distance


def test_a_root_alone_neither_tangles_nor_marks_two_trees():
    labelled = kept_tree().source.labelled
    facing = face(labelled, labelled.rearranged(rooting.reroot(labelled.tree, 3)))
    assert (facing.difference.distance, facing.crossings) == (0, 0)
    assert facing.left.layout.first[:24].tolist() == facing.right.layout.first[:24].tolist()


def test_trees_with_an_id_twice_can_face_each_other_but_not_with_few_tips_in_common():
    twice = from_text("((a:1,a:1):1,(b:1,c:1):1,d:1);")
    assert face(twice, twice).difference.shared_tips == 5
    with pytest.raises(InputError, match="at least 4"):
        face(twice, from_text("(a,b,z);"))
