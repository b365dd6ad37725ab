"""A run's warnings reach whoever gets its result: over HTTP, on the upload page, and from `melt` and `benchmark`."""

import json
import shutil

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from alignment_format import Alignment, read_alignment, to_rdfxml, write_alignment
from alignment_format.files import local_path
from benchmarks.serving.harness import form, multipart, serving
from oaei_wrapper.answer import MAX_HEADER_CHARACTERS, Answer
from tests.oaei_wrapper.cases import table
from tests.support import CLINIC, REGISTRY, cells_as_melt_reads_them, ontology, row, synomap, turtle


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    turtle(folder / "de.ttl", ':x a owl:Class ; rdfs:label "Hund"@de .')
    turtle(folder / "fr.ttl", ':x a owl:Class ; rdfs:label "chien"@fr .')
    turtle(folder / "a.ttl", ':o a owl:Ontology ; owl:imports <lost.ttl> . :x a owl:Class ; rdfs:label "heart" .')
    ontology(folder / "b.ttl", {"x": "heart"})
    return folder


@pytest.fixture(scope="module")
def server(folder):
    with serving("--preset", "fast", "--allow-dir", folder) as running:
        yield running


def warnings_in(document):
    comments = etree.fromstring(document).xpath("/comment()")
    return [json.loads(comment.text.removeprefix(" Warning:")) for comment in comments]


@given(st.lists(st.text() | st.text('-<>!?\r\n\0\uffff\\"') | st.just("x" * 900), max_size=5))
def test_any_warnings_stay_text_and_the_header_stays_small(warnings):
    answer = Answer(to_rdfxml(Alignment([row("x", "x")])), 1, tuple(warnings))
    assert warnings_in(answer.document()) == warnings
    assert cells_as_melt_reads_them(answer.document()) == {row("x", "x").cell[:2]}
    header = answer.headers().get("Synomap-Warnings", "[]")
    assert (header.isascii(), header.isprintable(), len(header) <= MAX_HEADER_CHARACTERS) == (True, True, True)
    if (shown := json.loads(header)) != warnings:
        assert shown == [*warnings[: len(shown) - 1], f"The alignment has {len(warnings) - len(shown) + 1} more."]


@pytest.mark.parametrize("encode", [multipart, form])
def test_a_reply_has_the_warnings_in_its_document_and_a_header(server, folder, tmp_path, encode):
    reply = server.send(encode(source=folder / "a.ttl", target=folder / "b.ttl"))
    document = local_path(reply.text).read_bytes() if encode is form else reply.body
    (warning,) = warnings_in(document)
    assert (json.loads(reply.headers["Synomap-Warnings"]), reply.headers["Synomap-Mappings"]) == ([warning], "1")
    if encode is form:
        assert warning.startswith(f"source ({folder}/a.ttl): left out the import")
    else:
        assert warning.startswith("source: left out the import 'lost.ttl'.")
    assert str(server.scratch) not in warning
    (tmp_path / "saved.rdf").write_bytes(document)
    assert read_alignment(tmp_path / "saved.rdf").cells == {row("x", "x").cell}
    assert len(rdflib.Graph().parse(data=document, format="xml")) > 5


def test_a_run_without_warnings_has_no_such_header(server):
    assert server.send(multipart(source=CLINIC, target=REGISTRY)).headers["Synomap-Warnings"] is None


def test_only_a_parameter_that_melt_does_not_define_gives_a_warning(server):
    oaei = "http://oaei.ontologymatching.org/"
    standard = {f"{oaei}hintLang": "en", f"{oaei}useOntologyCache": True, f"{oaei}matchingClasses": True, "format": "x"}
    plain, warned = (
        server.send(multipart(source=CLINIC, target=REGISTRY, parameters=json.dumps(standard | more)))
        for more in ({}, {"treshold": 1, f"{oaei}matchingClass": False})
    )
    assert (plain.status, plain.headers["Synomap-Warnings"], warnings_in(plain.body)) == (200, None, [])
    expected = ["These parameters have no effect: ['treshold', 'matchingClass']"]
    assert json.loads(warned.headers["Synomap-Warnings"]) == warnings_in(warned.body) == expected
    assert cells_as_melt_reads_them(warned.body) == cells_as_melt_reads_them(plain.body) != set()


def test_melts_result_has_the_warnings(folder, tmp_path):
    done = synomap("melt", folder / "de.ttl", folder / "fr.ttl", "--preset", "fast", "--results-dir", tmp_path)
    (warning,) = warnings_in(local_path(done.stdout.strip()).read_bytes())
    assert ("Use --preset default" in warning, warning in done.stderr) == (True, True)


def test_a_benchmark_keeps_its_workers_warnings(folder, tmp_path):
    shutil.copy(folder / "de.ttl", tmp_path / "source.rdf")
    shutil.copy(folder / "fr.ttl", tmp_path / "target.rdf")
    write_alignment(Alignment([row("x", "x")]), tmp_path / "reference.rdf")
    done = synomap("benchmark", tmp_path, "--preset", "fast", "-o", tmp_path / "out")
    (warning,) = warnings_in((tmp_path / f"out/{tmp_path.name}.rdf").read_bytes())
    assert ("cannot translate" in warning, warning in done.stderr) == (True, True)
    assert table(tmp_path / "out/results.csv")[0]["warnings"] == warning
    assert f"There were warnings for {tmp_path.name}." in done.stderr.splitlines()[-1]
