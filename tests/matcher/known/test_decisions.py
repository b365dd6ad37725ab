"""A decision is never lost, and a row means what its author meant or the run stops."""

import csv
import io
import shutil
from dataclasses import replace

import pytest

import synomap
from alignment_format import Alignment, InputError, read_alignment, write_alignment
from alignment_format.direction import turned
from matcher.known.rows import is_decision
from tests.alignment_format.tables import HEADER, MANUAL, table
from tests.support import (
    CLINIC,
    REGISTRY,
    names,
    ontology,
    row,
    rows_as_sssom_validates_them,
    table_rows,
    through_sssom_parse,
)
from tests.support import synomap as command

ORGANS = ("heart", "lung", "liver")


@pytest.fixture
def organs(tmp_path):
    labels = {organ: f"{organ}|the {organ} organ" for organ in ORGANS}
    return ontology(tmp_path / "a.ttl", labels), ontology(tmp_path / "b.ttl", {**labels, "cor": "cor cordis"})


def match(pair, given=None, **options):
    return synomap.match(*pair, preset="fast", input_alignment=given, **options)


def rows_in(path):
    return table_rows(path.read_text("utf-8"))


def edit(path, subject, without=(), **cells):
    """Change a row as in a spreadsheet."""
    header = "".join(line for line in path.read_text().splitlines(True) if line.startswith("#"))
    rows = [each | cells if each["subject_id"] == subject else each for each in rows_in(path)]
    text = io.StringIO()
    writer = csv.DictWriter(text, [c for c in rows[0] if c not in without], extrasaction="ignore", delimiter="\t")
    writer.writeheader()
    writer.writerows(rows)
    path.write_text(header + text.getvalue())


def decided(path):
    rows = (c for c in read_alignment(path).rows if is_decision(c))
    return {(c.source.partition("#")[2], "not " * c.negated + c.relation, c.target.partition("#")[2]) for c in rows}


@pytest.fixture
def kept(tmp_path):
    return table(
        tmp_path / "kept.sssom.tsv",
        "subject_id | predicate_id | predicate_modifier | object_id | mapping_justification | comment",
        f"a:heart | skos:exactMatch | Not | b:heart | {MANUAL} | no",
        f"a:heart | skos:exactMatch |  | b:cor | {MANUAL} | yes",
    )


@pytest.mark.parametrize("option", ["output", "export"])
def test_decisions_that_were_not_read_are_never_replaced(organs, kept, tmp_path, option):
    before = kept.read_bytes()
    for other in (None, Alignment([row("lung", "lung")]), Alignment([row("heart", "heart"), row("heart", "cor")])):
        with pytest.raises(InputError, match=r"kept.sssom.tsv holds decisions .* line 6"):
            match(organs, other, **{option: kept})
    assert kept.read_bytes() == before


def test_no_other_command_replaces_decisions(organs, kept, tmp_path):
    before = kept.read_bytes()
    write_alignment([row("lung", "lung")], tmp_path / "in.rdf")
    (tmp_path / "pools.tsv").write_text(f"SrcEntity\tTgtCandidates\n{row('lung', 'lung').source}\t['x:y']\n")
    for arguments in (("repair", *organs, "in.rdf"), ("rank", *organs, "pools.tsv", "--preset", "fast")):
        done = command(*arguments, "-o", kept, cwd=tmp_path)
        assert (done.returncode, "holds decisions" in done.stderr, kept.read_bytes()) == (2, True, before)


def test_a_comment_an_edit_or_a_damaged_file_is_not_replaced_either(organs, tmp_path):
    for change in ({"comment": "ask"}, {"object_id": "b:cor"}, {"predicate_modifier": "No"}):
        match(organs, export=(path := tmp_path / "out.sssom.tsv"))
        edit(path, "a:heart", **change)
        with pytest.raises(InputError, match="decisions"):
            match(organs, export=path)
        path.unlink()


def test_the_export_is_updated_in_place_and_a_command_can_be_repeated(organs, kept, tmp_path):
    before, copy = decided(kept), tmp_path / "copy.sssom.tsv"
    for _ in range(2):
        match(organs, kept, export=copy, output=tmp_path / "out.tsv")
    match(organs, kept, export=kept, output=tmp_path / "out.rdf")
    assert decided(kept) == decided(copy) == before
    assert [each["comment"] for each in rows_in(kept)] == ["yes", "no", "", ""]
    edit(kept, "a:heart", predicate_modifier="Not")
    assert names(match(organs, kept, export=kept, output=tmp_path / "out.rdf")) == {("lung",) * 2, ("liver",) * 2}


def test_a_decision_that_is_saved_during_the_run_stays(organs, kept):
    def saving(steps, description):
        if description == "Matching":
            kept.write_text(kept.read_text() + f"a:lung\tskos:exactMatch\tNot\tb:lung\t{MANUAL}\t\n")
        return steps

    with pytest.raises(InputError, match="has not read"):
        match(organs, kept, export=kept, progress=saving)
    assert ("lung", "not =", "lung") in decided(kept)


def test_every_input_alignment_counts_and_keeps_its_credit(organs, kept, tmp_path):
    second = table(
        tmp_path / "second.tsv",
        "subject_id | predicate_id | object_id | author_id",
        "b:liver | skos:narrowMatch | a:lung | ex:1",
        header="#mapping_set_id: https://example.org/second\n",
    )
    second.write_text(second.read_text().replace("example.org/ex/", "example.org/people/"))
    arguments = ("match", *organs, "--preset", "fast", "--input-alignment", second, "--input-alignment", kept)
    for _ in range(2):
        assert command(*arguments, "--export", kept).returncode == 0
    assert decided(kept) == {("heart", "not =", "heart"), ("heart", "=", "cor"), ("lung", "<", "liver")}
    (added,) = (each for each in rows_in(kept) if each["author_id"])
    prefixes = read_alignment(kept).metadata["curie_map"]
    assert prefixes[added["author_id"].partition(":")[0]] == "http://example.org/people/"
    assert added["mapping_source"].endswith(":second")
    with pytest.raises(InputError, match=r"both maps and refuses .* kept.sssom.tsv|kept.sssom.tsv, line"):
        match(organs, [kept, [row("heart", "heart")]])


@pytest.mark.parametrize("repeat", [["-o", "1.rdf", "--output", "2.rdf"], ["--config=a", "--config=b"]])
def test_a_repeated_option_drops_no_value(organs, tmp_path, repeat):
    done = command("match", *organs, *repeat, cwd=tmp_path)
    assert (done.returncode, "was given 2 times" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "name", ["predicate-modifier", "Predicate Modifier", "predicateModifier", "PREDICATE.MODIFIER"]
)
def test_a_column_is_known_whatever_its_case_and_punctuation(organs, tmp_path, name):
    path = table(tmp_path / "in.tsv", f"Subject-ID | {name} | objectId", "a:heart | Not | b:heart")
    assert ("heart", "heart") not in names(match(organs, path))


@pytest.mark.slow
@pytest.mark.parametrize(
    "cells",
    [
        {"predicate_id": "MONDO:equivalentTo", "predicate_modifier": "Not"},
        {"predicate_id": "owl:differentFrom"},
        {"predicate_id": "ex:unlike"},
        {"confidence": "0"},
        {"confidence": "0", "mapping_justification": MANUAL, "mapping_tool": "", "proposal_checksum": ""},
        {"reviewer_agreement": "-0.5"},
    ],
)
def test_each_way_of_saying_no_holds_in_every_later_round(organs, tmp_path, cells):
    match(organs, export=(path := tmp_path / "out.sssom.tsv"))
    path.write_text(path.read_text().replace("\tproposal_checksum\n", "\tproposal_checksum\treviewer_agreement\n"))
    edit(path, "a:heart", **cells)
    for _ in range(2):
        assert ("heart", "heart") not in names(match(organs, path, export=path))
    assert ("heart", "heart") not in names(match(organs, through_sssom_parse(path)))


@pytest.mark.parametrize(("modifier", "agreement"), [("", "0"), ("Not", "-1")])
def test_a_reviewer_who_is_unsure_or_disputes_a_rejection_settles_nothing(organs, tmp_path, modifier, agreement):
    columns = "subject_id | predicate_modifier | object_id | mapping_justification | reviewer_agreement"
    rows = [f"a:{one} | {modifier} | b:{other} | {MANUAL} | {agreement}" for one, other in (("heart",) * 2, ORGANS[1:])]
    path = table(tmp_path / "in.sssom.tsv", columns, *rows)
    assert names(match(organs, path, export=path)) == {(organ, organ) for organ in ORGANS}
    reviewed = [each for each in rows_in(path) if each["reviewer_agreement"]]
    assert [(each["predicate_modifier"], each["reviewer_agreement"]) for each in reviewed] == [
        (modifier, agreement)
    ] * 2


EVIDENCE = ("proposal_checksum", "subject_match_label", "object_match_label", "scores")


@pytest.mark.parametrize("without", [(), (*EVIDENCE, "subject_label", "object_label")])
@pytest.mark.parametrize("way", [1, -1])
def test_another_identifier_in_a_proposal_accepts_the_new_pair_and_rejects_the_old(organs, tmp_path, without, way):
    match(organs, export=(path := tmp_path / "out.sssom.tsv"))
    edit(path, "a:heart", without, object_id="b:cor")
    for _ in range(2):
        found = {pair[::way] for pair in names(match(organs[::way], path, export=path))}
        assert found == {("heart", "cor"), ("lung", "lung"), ("liver", "liver")}
    assert {each[::way] for each in decided(path)} == {("heart", "=", "cor"), ("heart", "not =", "heart")}


def test_an_edit_of_label_and_identifier_is_found_or_named(organs, tmp_path, caplog):
    match(organs, export=(path := tmp_path / "out.sssom.tsv"))
    edit(path, "a:heart", object_id="b:cor", object_label="cor cordis")
    assert ("heart", "cor") in names(match(organs, path))
    edit(path, "a:heart", EVIDENCE[:1])
    match(organs, path)
    assert "1 proposals may be edits" in caplog.text
    edit(path, "a:heart", mapping_justification=MANUAL)
    assert ("heart", "cor") in names(match(organs, path))
    edit(path, "a:lung", mapping_justification="semapv:ManualCuration")
    with pytest.raises(InputError, match="To accept the mapping"):
        match(organs, path)


@pytest.mark.parametrize("without", [EVIDENCE[:1], EVIDENCE])
def test_without_a_checksum_a_stale_label_stops_the_run_and_nothing_is_invented(organs, tmp_path, without):
    match(organs, export=(path := tmp_path / "out.sssom.tsv"))
    edit(path, "a:heart", without, object_id="b:cor")
    with pytest.raises(InputError, match=r"line \d+: its labels belong to"):
        match(organs, path, export=path)
    edit(path, "a:heart", mapping_justification=MANUAL)
    match(organs, path, export=path)
    assert decided(path) == {("heart", "=", "cor")}


def test_an_edit_that_left_no_trace_is_warned_of_and_kept(organs, tmp_path, caplog):
    match(organs, export=(path := tmp_path / "out.sssom.tsv"))
    edit(path, "a:heart", EVIDENCE, object_id="b:cor", object_label="cor cordis")
    match(organs, path, export=path)
    assert "may be edits" in caplog.text
    assert ("heart", "cor") in names(read_alignment(path))


def test_a_mistyped_identifier_still_rejects_the_old_pair(organs, tmp_path):
    match(organs, export=(path := tmp_path / "out.sssom.tsv"))
    edit(path, "a:heart", object_id="b:cro")
    match(organs, path, export=path)
    path.write_text(path.read_text().replace("b:cro", "b:cor"))
    assert names(match(organs, path)) == {("heart", "cor"), ("lung", "lung"), ("liver", "liver")}


def test_a_confidence_of_0_is_a_rejection_in_every_command(organs, tmp_path):
    before = match(organs, export=(path := tmp_path / "out.sssom.tsv"))
    edit(path, "a:heart", confidence="0")
    assert len(synomap.repair(*organs, path)) == synomap.evaluate(path, before).hits == 2


def test_rows_that_were_sorted_above_the_column_names_are_not_lost(organs, kept):
    header, (names_line, *rows) = HEADER, kept.read_text().removeprefix(HEADER).splitlines(True)
    for text, message in (
        (header + "".join(rows) + names_line, "line 5 is a mapping"),
        (names_line + header, "curie_map"),
    ):
        kept.write_text(text)
        for options in ({"given": kept, "export": kept}, {"output": kept}):
            with pytest.raises(InputError, match=message):
                match(organs, **options)


def test_an_inserted_first_column_leaves_the_header_whole(kept):
    before = read_alignment(kept)
    kept.write_text("".join(f"\t{line}" for line in kept.read_text().splitlines(True)))
    assert (read_alignment(kept).rows, read_alignment(kept).metadata) == (before.rows, before.metadata)


def test_a_mapped_entity_that_is_also_said_to_have_no_partner_is_named(organs, caplog):
    match(organs, [row("heart", "cor"), replace(row("heart", "cor"), target="https://w3id.org/sssom/NoTermFound")])
    assert "also said to have no partner. One is http://example.org/a#heart" in caplog.text


def test_an_edit_in_rdf_counts_too(organs, tmp_path):
    match(organs, output=(path := tmp_path / "out.rdf"))
    path.write_text(path.read_text().replace("b#heart", "b#cor"))
    assert names(match(organs, path)) == {("heart", "cor"), ("lung", "lung"), ("liver", "liver")}


def test_a_new_namespace_or_a_new_label_is_no_edit(organs, tmp_path):
    match(organs, export=(path := tmp_path / "out.sssom.tsv"))
    for file in (path, organs[1]):
        file.write_text(file.read_text().replace("example.org/b#", "example.org/v2/b#"))
    organs[1].write_text(organs[1].read_text().replace('"heart"', '"ticker"').replace("cor cordis", "heart"))
    match(organs, path, export=path)
    assert decided(path) == set()


def test_a_comment_on_a_pair_claims_nothing_and_passes_to_its_proposal(organs, tmp_path):
    path = table(tmp_path / "in.tsv", "subject_id | predicate_id | object_id | comment", "a:heart | ? | b:heart | ask")
    match(organs, path, export=path, threshold=1)
    assert [(c.relation, c.columns["comment"]) for c in read_alignment(path).rows] == [("?", "ask")]
    match(organs, path, export=path)
    assert [(c.relation, c.columns.get("comment")) for c in read_alignment(path).rows][:2] == [
        ("=", "ask"),
        ("=", None),
    ]


@pytest.mark.slow
def test_rows_that_are_not_used_pass_through_unchanged(organs, tmp_path):
    path = table(
        tmp_path / "in.sssom.tsv",
        "subject_label | subject_id | predicate_id | object_id | mapping_justification | confidence | mapping_tool | x",
        "#3 rib | ex:1 | skos:exactMatch | ex:2 | semapv:LexicalMatching | 0.50 | other | x",
        "old | a:heart | oboInOwl:hasDbXref | b:heart | semapv:UnspecifiedMatching |  |  | ",
        " | b:lung | ex:partOf | a:liver | semapv:LexicalMatching | 0.9 |  | ",
        " | a:lung | skos:exactMatch | b:cor | semapv:LexicalMatching | 0.1 |  | ",
    )
    before = rows_in(path)
    assert len(match(organs, path, export=path)) == 3
    after = [{column: each[column] for column in before[0]} for each in rows_in(path)]
    assert [each for each in before if each not in after] == []
    assert len(rows_in(through_sssom_parse(path))) == len(after) == 7


def test_a_turned_row_keeps_its_meaning(organs, tmp_path):
    path = table(
        tmp_path / "in.sssom.tsv",
        "subject_id | predicate_id | object_id | mapping_justification | mapping_cardinality",
        f"b:cor | semapv:crossSpeciesNarrowMatch | a:heart | {MANUAL} | 1:n",
        f"b:cor | sssom:superClassOf | a:lung | {MANUAL} | 1:n",
        f"b:liver | ex:develops_from | a:liver | {MANUAL} | 1:n",
        header="#subject_source: ex:theirs\n",
    )
    assert ("liver", "liver") not in names(match(organs, path, export=path))
    columns = ("subject_id", "predicate_id", "object_id", "mapping_cardinality", "subject_source", "object_source")
    assert {tuple(map(each.get, columns)) for each in rows_in(path) if each["mapping_cardinality"]} == {
        ("a:heart", "semapv:crossSpeciesBroadMatch", "b:cor", "n:1", "", "ex:theirs"),
        ("a:lung", "rdfs:subClassOf", "b:cor", "n:1", "", "ex:theirs"),
        ("b:liver", "ex:develops_from", "a:liver", "1:n", "ex:theirs", ""),
    }


@pytest.mark.slow
def test_what_a_header_says_of_its_rows_stays_with_them(organs, tmp_path):
    path = table(
        tmp_path / "in.sssom.tsv",
        "record_id | subject_id | predicate_id | object_id | mapping_justification | my_note",
        f"ex:1 | a:heart | skos:exactMatch | b:cor | {MANUAL} | hi",
        header="#sssom_version: '1.1'\n#curation_rule_text:\n#  - Agreed\n#similarity_measure: Dice\n",
    )
    for _ in range(2):
        match(organs, path, export=path)
        rows, header = rows_in(path), read_alignment(path).metadata
        said = {(each["curation_rule_text"], each["similarity_measure"], each["mapping_tool"]) for each in rows}
        assert said == {("Agreed", "Dice", ""), ("", "", "synomap")}
        assert len({each["record_id"] for each in rows} - {""}) == len(rows)
        assert {"slot_name": "my_note"} in header["extension_definitions"]
    assert len(rows_as_sssom_validates_them(path)) == len(rows_in(through_sssom_parse(path))) == len(rows)


def test_an_alignment_does_not_pose_as_the_set_that_it_came_from(organs, tmp_path):
    header = "#mapping_set_id: https://example.org/official\n#mapping_set_version: '7'\n#license: https://x.org/by\n"
    path = table(
        tmp_path / "in.sssom.tsv", "record_id | subject_id | object_id", "ex:1 | a:heart | b:cor", header=header
    )
    match(organs, path, output=tmp_path / "1.sssom.tsv", export=tmp_path / "kept.sssom.tsv")
    synomap.repair(*organs, path, output=tmp_path / "2.sssom.tsv")
    for name in ("1.sssom.tsv", "2.sssom.tsv"):
        written = read_alignment(tmp_path / name).metadata
        assert "official" not in written["mapping_set_id"]
        assert "mapping_set_version" not in written
        assert (written["mapping_set_source"], written["license"]) == (
            ["https://example.org/official"],
            "https://x.org/by",
        )
        assert "record_id" not in rows_in(tmp_path / name)[0]
    assert read_alignment(tmp_path / "kept.sssom.tsv").metadata["mapping_set_id"] == "https://example.org/official"


@pytest.mark.slow
def test_a_round_through_sssom_parse_changes_no_decision(organs, kept):
    first = match(organs, kept, export=kept)
    parsed = through_sssom_parse(kept)
    assert decided(parsed) == decided(kept)
    assert match(organs, parsed).cells == first.cells


def test_an_obsolete_entity_is_named_with_its_replacement(organs, kept, caplog):
    replaced = ":cor owl:deprecated true ; <http://purl.obolibrary.org/obo/IAO_0100001> :lung ."
    organs[1].write_text(organs[1].read_text() + replaced)
    match(organs, kept, export=kept)
    assert "b:cor is obsolete, replaced by b:lung." in caplog.text
    assert ("heart", "=", "cor") in decided(kept)


def test_a_rejection_and_its_notes_come_through_melt(organs, tmp_path):
    write_alignment([row("heart", "heart", curated=True)], path := tmp_path / "in.rdf")
    cells = {"predicate_modifier": '"NOT"', "comment": r'"a \u003d b"', "author_id": '["https://orcid.org/0"]'}
    extensions = "".join(f"<sssom:{slot}>{text}</sssom:{slot}>" for slot, text in cells.items())
    path.write_text(path.read_text().replace("</Cell>", f"{extensions}</Cell>"))
    assert ("heart", "heart") not in names(match(organs, path, export=(export := tmp_path / "out.sssom.tsv")))
    assert [rows_in(export)[0][slot] for slot in cells] == ["Not", "a = b", "orcid:0"]


def test_a_reference_may_run_the_other_way():
    rows = [row("x", "y"), row("p", "q", "<"), row("lost", "lost")]
    score = synomap.evaluate(rows[:2], list(map(turned, rows)))
    assert (score.hits, score.predicted, score.expected) == (2, 2, 3)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_excels_unicode_text_is_read(kept, encoding):
    before = read_alignment(kept).rows
    kept.write_bytes(kept.read_text().replace("\n", "\r\n").encode(encoding))
    assert read_alignment(kept).rows == before


def test_a_row_that_was_put_out_of_use_is_kept_as_a_remark(organs, kept):
    kept.write_text(kept.read_text() + "#a:lung\tskos:exactMatch\tNot\tb:lung\n")
    assert ("lung", "lung") in names(match(organs, kept, export=kept))
    assert read_alignment(kept).metadata["comment"] == "#a:lung skos:exactMatch Not b:lung"


def test_python_takes_what_callers_would_give(organs, tmp_path):
    found = synomap.match(CLINIC, REGISTRY, preset="fast", source_filter="http://example.org/clinic#")
    assert (found[0], found[-2:]) == (next(iter(found)), list(found)[-2:])
    write_alignment((replace(c, confidence=0.5) for c in found), tmp_path / "out.rdf")
    assert synomap.evaluate(list(found), tmp_path / "out.rdf").f1 == 1
    assert ("heart", "cor") in names(match(organs, [row("heart", "cor")]))
    for options in (
        {"threshold": "high"},
        {"output": 3},
        {"config": 3},
        {"model": 3},
        {"given": {"a": 1}},
        {"export": []},
    ):
        with pytest.raises(InputError):
            match(organs, **options)
    with pytest.raises(InputError, match="is no mapping"):
        write_alignment([("a:x", "b:y")], tmp_path / "out.rdf")


@pytest.mark.parametrize(
    ("name", "gone", "kept_pair"),
    [
        ("modifier-column.tsv", ("C100", "R500"), None),
        ("different-from.tsv", ("C100", "R500"), None),
        ("confidence-zero.tsv", ("C100", "R500"), None),
        ("edited-object.tsv", ("C100", "R500"), ("C100", "R503")),
        ("curated.sssom.tsv", ("C100", "R500"), ("C105", "R512")),
    ],
)
def test_the_known_faults(shared, tmp_path, name, gone, kept_pair):
    path = shutil.copyfile(shared / "faults/decisions" / name, tmp_path / name)
    for _ in range(2):
        found = names(match((CLINIC, REGISTRY), path, export=path))
        assert gone not in found
        assert kept_pair in {*found, None}
