"""OBO as people type it: each line is read, or a message names it."""

import pytest

from alignment_format import InputError
from matcher.ontology import LabelKind
from matcher.runtime.notices import collecting_warnings
from tests.matcher.ontology.samples import HEART, read
from tests.matcher.ontology.writers import write
from tests.support import model

START = 'synonymtypedef: UK "British spelling" EXACT\n[Term]\nid: X:1\nname: first\n'


def with_warnings(folder, text):
    with collecting_warnings() as warnings:
        return read(folder, text), warnings


@pytest.mark.parametrize(
    "changes",
    [
        {"[Term]": "[term]", "[Typedef]": "[ TYPEDEF ]"},
        {"name:": "Name:", "id:": "ID:", "is_a:": "Is-A:", "format-version": "Format-Version", "EXACT": "Exact"},
        {' "': " \u201c", '" ': "\u201d "},
    ],
)
def test_case_and_quotes_change_nothing(tmp_path, changes):
    text = changed = write(HEART, "obo")
    for old, new in changes.items():
        changed = changed.replace(old, new)
    ontology, warnings = with_warnings(tmp_path, changed)
    assert (model(ontology), warnings) == (model(read(tmp_path, text)), [])


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        ("\u201eCrohn's disease\u201c NARROW []", LabelKind.NARROW, "Crohn's disease"),
        ("\u2018Crohn\u2019s disease\u2019 EXACT [PMID:1]", LabelKind.EXACT, "Crohn\u2019s disease"),
        ("'5' end' EXACT []", LabelKind.EXACT, "5' end"),
        ('"the "big" toe" EXACT []', LabelKind.EXACT, 'the "big" toe'),
        ("big toe EXACT []", LabelKind.EXACT, "big toe"),
        ("big toe BROAD UK [PMID:1, PMID:2] ! note", LabelKind.BROAD, "big toe"),
        ("vitamin [D]", LabelKind.RELATED, "vitamin [D]"),
        ('"oedema" UK []', LabelKind.EXACT, "oedema"),
    ],
)
def test_ways_to_type_a_synonym(tmp_path, value, kind, text):
    ontology, warnings = with_warnings(tmp_path, f"{START}synonym: {value}\n")
    assert (ontology.labels[0][1:], warnings) == (((kind, text, ""),), [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[Terms]", "unknown type 'terms'"),
        ('synonyms: "one" EXACT []', "unknown tag 'synonyms'"),
        ('synonym: "one" EXCAT []', "unknown scope 'EXCAT' as RELATED"),
        ("is_a: X:2 second", "'is_a: ID ! comment'"),
        ("relationship: X:2", "'relationship: RELATION ID ! comment'"),
        ("is_obsolete: yes", "'yes', which is neither true nor false"),
    ],
)
def test_a_line_that_is_not_understood_is_named_once(tmp_path, line, cause):
    ontology, [warning] = with_warnings(tmp_path, f"{START}{line}\n{line}\n")
    assert (len(ontology), len(ontology.is_a)) == (1, 0)
    assert warning.startswith("any name é.dat, line 5: ")
    assert f"{cause}, and 1 more like it" in warning


def test_many_unknown_tags_give_few_warnings(tmp_path):
    _, warnings = with_warnings(tmp_path, START + "".join(f"tag{n}: x\n" for n in range(100)))
    assert (len(warnings), "line 15" in warnings[-1], "89 more" in warnings[-1]) == (11, True, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{START}synonym: \"Crohn's disease", "not closed, at line 5"),
        (f"{START}synonym: \u201cbig toe EXACT []", "not closed, at line 5"),
        (f"ontology: x\nid: X:0\nname: lost\n{START}", r"line 2 has no \[Term\]"),
    ],
)
def test_refusals_name_the_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
