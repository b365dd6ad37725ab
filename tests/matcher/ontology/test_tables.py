"""Tables and lists in the place of an ontology."""

import csv
import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import synomap
from alignment_format import InputError
from benchmarks.serving.harness import multipart, serving
from matcher.ontology import read_ontology
from matcher.ontology.tables import read_term_table
from matcher.settings import Columns
from tests.support import REGISTRY, ROOT, model, rows_as_sssom_validates_them

ROWS = [
    ["Code", "Name", "Synonyms", "Parent", "Definition"],
    ["001", "Renal disorder", "nephropathy|kidney disease", "", "Any disease of the kidney."],
    ["002", "Failure, renal", "", "001", ""],
    ["010", "Ménière's disease", "", "", ""],
]


def saved(rows, delimiter=",", **options):
    csv.writer(text := io.StringIO(), delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.fixture
def clean(tmp_path):
    (tmp_path / "clean.csv").write_text(saved(ROWS), "utf-8")
    return read_ontology(tmp_path / "clean.csv")


def test_the_usual_headings_are_found(clean):
    assert clean.entities == tuple(f"urn:synomap:source/{code}" for code in ("001", "002", "010"))
    assert [each.text for each in clean.labels[0]] == ["Renal disorder", "kidney disease", "nephropathy"]
    assert (clean.is_a.tolist(), clean.definitions[0]) == ([[1, 0]], "Any disease of the kidney.")


@pytest.mark.parametrize(
    "content",
    [
        saved(ROWS, ";").encode("utf-8-sig"),
        saved(ROWS, "\t").encode("utf-16"),
        f"sep=;\n{saved(ROWS, ';')}".encode(),
        saved([["Our codes, March"], [], *ROWS, [""] * 5], quoting=csv.QUOTE_ALL).encode(),
        saved([ROWS[0], ROWS[3], [], ROWS[2], ROWS[1], ROWS[2]]).encode(),
        saved([["", *row[::-1], ""] for row in ROWS]).encode(),
    ],
)
def test_a_table_as_people_save_it_reads_as_a_clean_one(tmp_path, clean, content):
    (tmp_path / "saved.csv").write_bytes(content)
    assert model(read_ontology(tmp_path / "saved.csv")) == model(clean)


def test_workbooks_and_data_frames_read_alike(tmp_path, clean):
    assert model(read_ontology(workbook(tmp_path / "a.xlsx", Codes=[["Title"], [], *ROWS]))) == model(clean)
    assert model(read_ontology(pd.DataFrame(ROWS[1:], columns=ROWS[0]).replace("", None))) == model(clean)
    assert model(read_ontology([dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]])) == model(clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\nheart,lung\n", "--label-column"),
        ("term 1,term 2\nheart,lung\n", "several columns that may hold the terms"),
        ("code,name\n1,heart,left\n", "line 2 has more cells"),
        ("code,name\n1,\n", "holds no terms"),
        ("New in March\nTerm\nheart\n", "looks like a heading"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_ontology(tmp_path / "a.csv")


def test_of_several_sheets_one_must_be_named(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Notes=[["hello"]], Codes=ROWS)
    with pytest.raises(InputError, match="--sheet"):
        synomap.match(path, REGISTRY)
    assert len(synomap.match(path, REGISTRY, sheet="Codes")) == 3


@pytest.mark.parametrize("text", ['Term\n"Cyst, renal"\nnail\n', "Cyst, renal\nnail", "term;\nCyst, renal;\nnail;"])
def test_a_comma_does_not_split_a_single_term(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert read_term_table(tmp_path / "a.csv", Columns()).column("label") == ["Cyst, renal", "nail"]


CELLS = st.text('ab01 ,;|"é=-', min_size=1, max_size=8).filter(lambda text: text == text.strip())


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_cells_come_back_as_they_were_saved(tmp_path_factory, rows, delimiter):
    (path := tmp_path_factory.mktemp("tables") / "a.csv").write_text(
        saved([("id", "label"), *rows], delimiter), "utf-8"
    )
    assert read_term_table(path, Columns()).rows == list(map(list, rows))


def test_the_uk_biobank_table(unpacked):
    table = read_term_table(unpacked("terms") / "efo-ukbb/UK_Biobank_master_file.tsv", Columns())
    assert table.headings[table.roles["label"][0]] == "ZOOMA QUERY"
    assert len(table.rows) > 1500


def test_a_table_serves_as_input_and_as_background(tmp_path):
    background = [{"name": "Renal cyst", "synonyms": "water blister"}]
    found = synomap.match(
        ["water blister", "Hepatic abscess"], REGISTRY, background=[background], output=tmp_path / "a.sssom.tsv"
    )
    assert {each.names[1] for each in found} == {"Renal cyst", "Hepatic abscess"}
    assert rows_as_sssom_validates_them(tmp_path / "a.sssom.tsv") == sorted(each.cell[:2] for each in found)


@pytest.mark.slow
def test_a_table_can_be_pretrained_on(tmp_path):
    rows = [{"what": f"thing {i} {word}", "alias": f"{word} item {i}"} for i in range(40) for word in ("red", "tall")]
    options = {"label_column": "what", "max_steps": 2, "config": {"test_terms": 10}}
    assert sum(synomap.pretrain(pd.DataFrame(rows), tmp_path / "model", **options).concepts.values()) == 80


def test_the_server_takes_a_table():
    with serving("--preset", "fast") as server:
        assert (
            "urn:synomap:source/007" in server.send(multipart(source=ROOT / "examples/terms.csv", target=REGISTRY)).text
        )
