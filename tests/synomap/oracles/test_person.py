"""`--oracle ask`."""

import json

import pytest

from tests.support import CLINIC, REGISTRY, started, synomap, table_rows


@pytest.fixture
def ask(tmp_path):
    def ask(typed, *options):
        done = synomap(
            "match", CLINIC, REGISTRY, "--oracle", "ask", "-o", "a.sssom.tsv", *options, input=typed, cwd=tmp_path
        )
        assert done.returncode == 0, done.stderr
        return done.stderr

    return ask


def stored(folder):
    return list(map(json.loads, (folder / "a.sssom.tsv.answers.jsonl").read_text().splitlines()))


def decided(path):
    rows = (each for each in table_rows(path.read_text()) if "Manual" in each["mapping_justification"])
    return {(x["subject_label"], x["object_label"], x["predicate_id"], x["predicate_modifier"]) for x in rows}


def test_answers_are_decisions_and_a_later_run_goes_on_from_them(ask, tmp_path):
    shown = ask("y\nwhat?\nn\n<\n?\nq\n", "--export", "all.sssom.tsv")
    yes, no, broader, skipped = answers = stored(tmp_path)
    assert [each["answer"] for each in answers] == [True, False, "<", None]
    assert all(text in shown for text in (*yes["labels"], "parents:", "Confidence"))
    mappings = {(*yes["labels"], "skos:exactMatch", ""), (*broader["labels"], "skos:broadMatch", "")}
    assert decided(tmp_path / "all.sssom.tsv") == mappings | {(*no["labels"], "skos:exactMatch", "Not")}
    ask("n\n")
    assert decided(tmp_path / "a.sssom.tsv") == mappings
    assert stored(tmp_path)[4]["labels"] not in (yes["labels"], no["labels"], broader["labels"], skipped["labels"])


def test_the_curators_file_overrules_a_stored_answer(ask, tmp_path):
    ask("n\n", "--export", "all.sssom.tsv")
    (path := tmp_path / "all.sssom.tsv").write_text(path.read_text().replace("\tNot\t", "\t\t"))
    ask("", "--input-alignment", path)
    assert decided(tmp_path / "a.sssom.tsv") == {(*stored(tmp_path)[0]["labels"], "skos:exactMatch", "")}


def test_a_run_that_is_killed_loses_no_answer(ask, tmp_path):
    arguments = "match", CLINIC, REGISTRY, "--oracle", "ask", "-o", "a.sssom.tsv"
    with started(*arguments, stdin=-1, cwd=tmp_path) as process:
        process.stdin.write("y\n")
        process.stdin.flush()
        next(line for line in process.stderr if "Question 2" in line)
    [answer] = stored(tmp_path)
    with (tmp_path / "a.sssom.tsv.answers.jsonl").open("a") as stream:
        stream.write('{"version":1,"sour')
    ask("n\n")
    ask("")
    assert decided(tmp_path / "a.sssom.tsv") == {(*answer["labels"], "skos:exactMatch", "")}


def test_a_file_of_something_else_is_left_alone(tmp_path):
    (path := tmp_path / "notes.txt").write_text("my notes")
    done = synomap("match", CLINIC, REGISTRY, "--oracle", "ask", "--oracle-answers", path, input="y\n")
    assert ("is no stored answer" in done.stderr, path.read_text()) == (True, "my notes")


def test_a_lookup_asks_too(tmp_path):
    (tmp_path / "terms.txt").write_text("water on the lungs\n")
    done = synomap("lookup", "terms.txt", REGISTRY, "--oracle", "ask", "-o", "a.tsv", input="n\ny\n", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    accepted = json.loads((tmp_path / "a.tsv.answers.jsonl").read_text().splitlines()[1])
    best = table_rows((tmp_path / "a.tsv").read_text())[0]
    assert (best["iri"], best["relation"], best["confidence"]) == (accepted["target"], "same", "1.0")


def test_stored_answers_follow_their_terms_when_rows_are_renumbered(tmp_path):
    for rows, typed in (("1,water on the lungs\n", "y\n"), ("1,sprained ankle\n2,water on the lungs\n", "")):
        (tmp_path / "terms.csv").write_text(f"id,term\n{rows}")
        synomap("lookup", "terms.csv", REGISTRY, "--oracle", "ask", "-o", "a.tsv", input=typed, cwd=tmp_path)
        sure = [each["term"] for each in table_rows((tmp_path / "a.tsv").read_text()) if each["confidence"] == "1.0"]
        assert sure == ["water on the lungs"]
