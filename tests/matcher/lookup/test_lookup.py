import csv

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synomap
from alignment_format import InputError
from benchmarks.lookup import answers_of
from tests.support import REGISTRY, ROOT, rows_as_sssom_validates_them, table_rows
from tests.support import synomap as command
from tests.synomap.report.pages import press

TERMS = ROOT / "examples/terms.csv"


@pytest.fixture(scope="module", params=["fast", "default"])
def index(request):
    return synomap.Index(REGISTRY, preset=request.param)


@pytest.mark.parametrize(
    ("term", "label", "relation"),
    [
        ("HEPATIC ABSCESS", "Hepatic abscess", "same"),
        ("pulmonary fibrosys", "Pulmonary fibrosis", "same"),
        ("N28.1 renal cysts", "Renal cyst", "same"),
        ("Renal failure NOS", "Renal failure", "same"),
        ("renal disorder (not failure)", "Renal disorder", "same"),
        ("left renal cyst", "Renal cyst", "broader"),
    ],
)
def test_free_text_finds_its_class(index, term, label, relation):
    assert [(each.label, each.relation) for each in index.lookup(term, 1)] == [(label, relation)]


def test_abbreviations_find_their_class_and_are_not_called_the_same(index):
    assert [each.label for each in index.lookup(["chr renal failure", "CRF"], 1)] == ["Chronic renal failure"] * 2
    assert index.lookup("CRF")[0].relation != "same"


def test_a_row_with_nothing_good_says_so_and_shows_its_nearest(index):
    for hit in index.lookup(["sprained ankle", "type 3 diabetes mellitus", "no renal cyst"], 1):
        assert (hit.relation != "same", bool(hit.iri)) == (True, True)
    assert index.lookup("sprained ankle")[0].relation == "none"


@settings(max_examples=20)
@given(
    st.lists(
        st.sampled_from(["renal cyst", "", "=1+1", "???", "心", "AF", "lung tumor"]) | st.text(max_size=12), max_size=6
    )
)
def test_every_row_comes_back_in_order_and_is_answered_by_itself(index, terms):
    hits = index.lookup([*terms, "renal cyst"], 2)
    assert [each.row for each in hits if each.rank == 1] == list(range(len(terms) + 1))
    assert [each[:-1] for each in hits if each.row == len(terms)] == [
        each[:-1] for each in index.lookup("renal cyst", 2)
    ]


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.xlsx"])
def test_the_rows_keep_their_own_columns_as_text(index, tmp_path, name):
    frame = pd.DataFrame({"term": ["renal cyst", "=SUM(A1)"], "code": ["007", "@x"], "rank": ["a,b", 'c"d']})
    index.lookup(frame, 1, output=(path := tmp_path / name))
    if name.endswith("xlsx"):
        cells = list(openpyxl.load_workbook(path).active.iter_rows())
        assert all(cell.data_type != "f" for row in cells for cell in row)
        rows, mark = [[cell.value for cell in row] for row in cells], ""
    else:
        rows, mark = list(csv.reader(path.read_text("utf-8-sig").splitlines(), delimiter="\t,"[name == "a.csv"])), "'"
    assert rows[0] == ["term", "rank", "iri", "label", "relation", "confidence", "matched_label", "code", "input_rank"]
    assert [(row[0], *row[-2:]) for row in rows[1:]] == [
        ("renal cyst", "007", "a,b"),
        (f"{mark}=SUM(A1)", f"{mark}@x", 'c"d'),
    ]


def test_sssom_is_valid_and_decisions_are_kept(index, tmp_path):
    hits = index.lookup(TERMS, output=tmp_path / "a.sssom.tsv", export=(mine := tmp_path / "mine.sssom.tsv"))
    assert len(rows_as_sssom_validates_them(tmp_path / "a.sssom.tsv")) == sum(
        x.rank == 1 and x.relation != "none" for x in hits
    )
    mine.write_text(mine.read_text().replace("Heart failure\tskos:exactMatch\t", "Heart failure\tskos:exactMatch\tNot"))
    again = index.lookup(TERMS, input_alignment=mine, export=mine)
    assert not any(each.iri == hits[0].iri and each.relation == "same" for each in again if each.row == 0)
    assert [each["predicate_modifier"] for each in table_rows(mine.read_text())].count("Not") == 1


def test_the_review_page_exports_a_decision_that_the_next_lookup_keeps(index, tmp_path, visit, out):
    index.lookup(TERMS, report=tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    press(page, "a")
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(out)
    assert sum(each.confidence == 1 for each in index.lookup(TERMS, 1, input_alignment=out)) >= 1
    assert "ManualMappingCuration" in out.read_text()


def test_a_filter_keeps_to_a_branch():
    hits = synomap.Index(REGISTRY, target_filter="R518").lookup("hepatic cyst")
    assert hits
    assert all("enal" in each.label or "idney" in each.label for each in hits)


def test_a_stored_index_answers_alike_and_is_refused_if_damaged(tmp_path):
    assert command("index", REGISTRY, "-o", tmp_path / "index").returncode == 0
    stored, fresh = (command("lookup", TERMS, each, "--top", "2") for each in (tmp_path / "index", REGISTRY))
    assert (stored.stdout, len(table_rows(stored.stdout))) == (fresh.stdout, 12)
    content = (path := tmp_path / "index/index.npz").read_bytes()
    for damaged in (content[:-100], content[:900] + b"\xff" * 50 + content[950:], b"text"):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="is damaged"):
            synomap.Index(tmp_path / "index")


def test_the_output_never_replaces_the_terms(tmp_path):
    (path := tmp_path / "terms.csv").write_bytes(TERMS.read_bytes())
    assert "is also an input" in command("lookup", path, REGISTRY, "-o", path).stderr


def test_look_alikes_are_seldom_called_the_same(shared, tmp_path):
    rows = csv.DictReader((shared / "samples/look-alikes.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    rows = [row for row in rows if row["relation"] != "="]
    hits = synomap.Index([row["right"] for row in rows]).lookup([row["left"] for row in rows])
    same = [each for each in hits if each.relation == "same" and each.label == rows[each.row]["right"]]
    assert len(same) <= len(rows) / 10, same


@pytest.mark.slow
def test_the_floors_on_the_uk_biobanks_terms(unpacked):
    answers = answers_of(task := unpacked("terms") / "efo-ukbb")
    hits = synomap.Index(task / "ontology.rdf").lookup(terms := list(answers), 1)
    is_right = [each.iri in answers[terms[each.row]] for each in hits]
    sure = [right for each, right in zip(hits, is_right, strict=True) if each.confidence > 0.9]
    assert sum(is_right) >= 0.82 * len(hits)
    assert sum(sure) >= max(0.95 * len(sure), 0.6 * sum(is_right))


@pytest.mark.parametrize(
    ("term", "label", "relation"),
    [
        ("B12 deficiency", "deficiency", "broader"),
        ("J18 Pneumonia", "pneumonia", "same"),
        ("no pneumonia", "pneumonia", "none"),
        ("?pneumonia", "pneumonia", "close"),
        ("CO", "carbon monoxide", "same"),
        ("Co", "cobalt", "same"),
    ],
)
def test_small_differences_that_change_the_meaning(tmp_path, term, label, relation):
    classes = {"deficiency": "", "pneumonia": "", "cobalt": "Co", "carbon monoxide": "CO"}
    index = synomap.Index([{"name": name, "synonyms": synonym} for name, synonym in classes.items()])
    for export in (None, tmp_path / "a.sssom.tsv"):
        hit = index.lookup([term, "CO", "Co"], 1, export=export)[0]
        assert (hit.label, hit.relation) == (label, relation)


@pytest.fixture
def decided(index, tmp_path):
    """Looks rows up with a decision that the term with the code 1 is only close to the class that it gets."""
    index.lookup([{"id": 1, "term": "Heart failure"}], export=(mine := tmp_path / "mine.sssom.tsv"))
    mine.write_text(mine.read_text().replace("skos:exactMatch", "skos:closeMatch"))

    def decided(*rows):
        hits = index.lookup([{"id": code, "term": term} for code, term in rows], 1, input_alignment=mine, export=mine)
        return [(each.term, each.label, each.relation) for each in hits if each.confidence == 1]

    return decided


@pytest.mark.parametrize(
    "rows",
    [
        [(1, "Heart failure"), (2, "Renal cyst"), (2, "Kidney cyst")],
        [(1, "sprained ankle"), (2, "Heart failure")],
        [(1, "Heart failure"), (1, "Renal cyst")],
        [("N/A", "heart failure"), ("N/A", "Renal cyst")],
    ],
)
def test_a_decision_stays_with_its_term_whatever_becomes_of_the_codes(decided, rows):
    for _ in range(2):
        assert [(term.lower(), *rest) for term, *rest in decided(*rows)] == [
            ("heart failure", "Cardiac failure", "close")
        ]


def test_a_decision_never_passes_to_another_term_with_its_code(decided):
    with pytest.raises(InputError, match="its code now stands for 'Pulmonary edema'"):
        decided((1, "Pulmonary edema"))
