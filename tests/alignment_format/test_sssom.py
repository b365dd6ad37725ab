"""SSSOM and Bio-ML's TSV."""

import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import synomap
from alignment_format import Alignment, Correspondence, InputError, read_alignment, write_alignment
from alignment_format.prefixes import OBO, Prefixes
from alignment_format.sssom import COLUMNS, from_sssom, to_sssom
from alignment_format.tables import read_table
from tests.support import CLINIC, REGISTRY, row, rows_as_sssom_validates_them, table_rows

text = st.text(st.sampled_from("ab1 =+-@'\"\t\n,;|#é\\<"), max_size=8).map(str.strip)
iris = st.builds(str.__add__, st.sampled_from([OBO, f"{OBO}HP_", "http://a.org/x#", "urn:"]), st.text('aZ_1/#:|é %"'))
correspondences = st.builds(
    Correspondence,
    iris.map(str.strip),
    iris.map(str.strip),
    st.sampled_from(["=", "<", ">", "?", "Close", "PartOf", "~>"]),
    st.floats(0, 1),
    st.dictionaries(st.sampled_from(["bert", "children"]), st.sampled_from([-0.25, 0.0, 12.5])),
    st.sampled_from([None, "synomap"]),
    st.booleans(),
    st.booleans(),
    names=st.tuples(text, text),
    columns=st.dictionaries(st.sampled_from(["comment", "my column"]), text.filter(bool)),
)
CURATED = """#curie_map:
#  a: http://example.org/a#
#  b: http://example.org/b#
#comment: 'Checked: twice, with "care"; really'
subject_id\tsubject_label\tpredicate_id\tpredicate_modifier\tobject_id\tconfidence\tcomment
a:x\theart, left\tskos:exactMatch\t\tb:x\t0.75\t"say ""yes""; twice"
a:y\t'=1+1\tskos:exactMatch\tNot\tb:y\t1\t
a:z\tlung\tskos:broadMatch\t\tb:z\t\t
"""


def read(document):
    return from_sssom(read_table(document if isinstance(document, bytes) else document.encode(), "in", COLUMNS), "in")


def contents(alignment):
    ours = ("predicate_id", "mapping_justification", "mapping_tool_version")
    return sorted(
        repr((replace(c, columns={}), sorted(item for item in c.columns.items() if item[0] not in ours)))
        for c in alignment.rows
    )


@given(st.lists(correspondences, max_size=4, unique_by=lambda c: c.cell))
def test_any_rows_read_back_in_a_fixed_order_and_hold_no_formula(rows):
    document = to_sssom(Alignment(rows))
    assert contents(read(document)) == contents(Alignment(rows))
    assert to_sssom(Alignment(reversed(rows))) == to_sssom(read(document)) == document
    cells = [cell for each in table_rows(document.decode()) for cell in each.values()]
    assert all(cell[1:].isdigit() for cell in cells if cell.startswith(tuple("=+-@")) and not {",", "."} & set(cell))


def test_output_passes_the_standards_validator_with_no_row_lost(tmp_path):
    found = synomap.match(CLINIC, REGISTRY, preset="fast")
    odd = [row(name, "x") for name in ("Ménière", "a|b", "a b", "50%", "x:y", "")]
    others = [row("p", "q", relation) for relation in ("<", ">", "%", "?", "HasA")]
    alignment = Alignment([*found, *odd, *others], found.source, found.target, prefixes=found.prefixes)
    write_alignment(alignment, path := tmp_path / "out.sssom.tsv", scores=True)
    assert rows_as_sssom_validates_them(path) == sorted(c.cell[:2] for c in alignment)
    first = next(each for each in table_rows(path.read_text("utf-8")) if each["subject_id"] == "clinic:C102")
    assert (first["subject_label"], first["subject_match_label"]) == ("myocardial infarction", "heart attack")
    assert (first["mapping_tool"], first["mapping_justification"]) == ("synomap", "semapv:CompositeMatching")
    assert first["mapping_tool_version"]


@pytest.mark.parametrize(
    ("iri", "curie"),
    [
        (f"{OBO}HP_0000175", "HP:0000175"),
        ("http://purl.org/sig/ont/fma/fma7088", "FMA:7088"),
        ("http://www.orpha.net/ORDO/Orphanet_558", "Orphanet:558"),
        ("http://mouse.owl#MA_0000001", "MA:0000001"),
        ("http://cmt#Paper", "cmt:Paper"),
        ("http://example.org/skos#a", "skos2:a"),
        ("http://10.0.0.1/1", "ns:1"),
    ],
)
def test_prefixes_are_declared_usual_or_made_up(iri, curie):
    assert Prefixes({"obo": OBO, "FMA": "http://purl.org/sig/ont/fma/fma", "": "http://cmt#"}).curie(iri) == curie


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_file_that_went_through_a_spreadsheet_reads_the_same(delimiter, quoting):
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=delimiter, quoting=quoting)
    for cells in csv.reader(io.StringIO(CURATED.replace("0.75", "0,75")), delimiter="\t"):
        writer.writerows([[*cells, *[""] * (8 - len(cells))], [""] * 8])
    again, original = read("\ufeff" + saved.getvalue()), read(CURATED)
    assert (contents(again), again.metadata) == (contents(original), original.metadata)
    assert list(original) == [row("x", "x", confidence=0.75), row("z", "z", "<")]
    assert original.rows[1].names[0] == "=1+1"


def test_the_standards_own_examples(shared):
    foodie = read_alignment(shared / "samples/sssom/foodie-inc-2022-05-01.sssom.tsv")
    assert ([c.relation for c in foodie], len(foodie.rows)) == (["=", "=", "=", "<"], 5)
    assert all(c.curated for c in foodie)
    assert contents(read(to_sssom(foodie))) == contents(foodie)
    phenotypes = read_alignment(shared / "samples/sssom/mp-hp-exact-0.0.1.sssom.tsv")
    assert (f"{OBO}HP_0000175", f"{OBO}MP_0000111", "=") in phenotypes.cells


def test_a_tool_named_in_the_header_speaks_for_every_row():
    assert {c.tool for c in read("#mapping_tool: synomap\n" + CURATED)} == {"synomap"}


def test_without_a_header_prefixes_mean_what_they_do_in_the_inputs(tmp_path):
    (path := tmp_path / "bare.csv").write_text("subject_id,object_id\nclinic:C127,reg:R500\nHP:1,MP:2\n")
    assert (f"{OBO}HP_1", f"{OBO}MP_2", "=") in read_alignment(path).cells
    path.write_text("subject_id,object_id\nclinic:C127,registry:R500\n")
    found = synomap.match(CLINIC, REGISTRY, preset="fast", input_alignment=path)
    assert ("http://example.org/clinic#C127", "http://example.org/registry#R500", "=") in found.cells
    assert synomap.evaluate(found, path).recall == 1


def test_a_persons_row_outweighs_a_proposal_of_the_same_pair():
    rows = [row("x", "x", confidence=0.5, tool="synomap"), row("x", "x", curated=True)]
    assert list(read(to_sssom(Alignment(rows)))) == rows[1:]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.75", "high", "line 6: the confidence 'high'"),
        ("\tNot\t", "\tNo\t", "line 7: predicate_modifier is 'No'"),
        ("b:z\t\t", "\t\t", "line 8: object_id is ''"),
        ("b:z\t\t", "b:z\t0\t75\tmore", "line 8 has more cells"),
        ("skos:broadMatch", "wider", "line 8: predicate_id is 'wider'"),
        ('twice"\na', "twice\na", "line 6: .* quotation marks"),
        ("subject_id", "left", "no column named subject_id"),
        ("\tcomment\n", "\tconfidence\n", "two columns named confidence"),
        ("#  b:", "#     b:", "not SSSOM's YAML"),
        ("#comment", "#a: &a [1]\n#b: *a\n#comment", "an alias"),
        ("#comment", f"#a: {'[' * 5000}\n#comment", "8 deep"),
    ],
)
def test_bad_tables_are_refused_by_line(old, new, message):
    with pytest.raises(InputError, match=message):
        read(CURATED.replace(old, new))


def test_another_encoding_is_refused_with_the_remedy():
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read(CURATED.replace("lung", "Ménière").encode("cp1252"))


@pytest.mark.parametrize("name", ["out.rdf", "out.tsv"])
def test_rejections_stay_out_of_the_formats_that_cannot_mark_them(tmp_path, name):
    write_alignment(read(CURATED), tmp_path / name)
    assert read_alignment(tmp_path / name).rows == (row("x", "x", confidence=0.75), row("z", "z", "<"))


def test_our_own_tsv_has_bio_mls_columns_and_never_reads_back_as_decisions(tmp_path):
    write_alignment(Alignment([row("x", "y", tool="synomap"), row("p", "q")]), path := tmp_path / "out.tsv")
    assert path.read_text().startswith("SrcEntity\tTgtEntity\tScore\nhttp://example.org/a#x\thttp://example.org/b#y\t")
    assert [c.confidence == 1 for c in read_alignment(path)] == [False, True]
