"""Imports, syntaxes and bad files through the server."""

import gzip

import pytest

from alignment_format.files import local_path
from benchmarks.serving.harness import form, multipart, serving
from matcher.ontology.vocabulary import OWL, RDF
from tests.matcher.ontology.samples import BAD_FILES, HEART, add, fast, imports, mapped, two_gigabytes
from tests.matcher.ontology.writers import SYNTAXES, write
from tests.support import CLINIC, REGISTRY, cells_as_melt_reads_them, ontology, synomap


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    allowed = tmp_path_factory.getbasetemp()
    with serving("--preset", "string-match", "--match-imports", "--allow-dir", allowed) as running:
        yield running


def test_the_server_reads_imports_only_within_its_allowed_folders(server, importing, target):
    add(importing, imports(CLINIC.as_uri()))
    add(target, ':D a owl:Class ; rdfs:label "disease" .')
    assert mapped(local_path(server.send(form(source=importing, target=target)).text).read_text()) == {"H", "L", "K"}
    assert len(fast(importing, target, match_imports=True)) == 4


@pytest.mark.slow
def test_an_upload_reaches_neither_the_disk_nor_the_network(server, tmp_path, target, website):
    url, asked = website
    other = ontology(tmp_path / "l.ttl", {"L": "liver"})
    source = add(ontology(tmp_path / "a.ttl", {"H": "heart"}), imports(other.as_uri(), f"{url}/l.ttl", "target"))
    assert mapped(server.send(multipart(source=source, target=target)).text) == {"H"}
    (tmp_path / "word").write_text("liver")
    (tmp_path / "dtd").write_text('<!ENTITY x "liver">')
    body = (
        f'<rdf:RDF xmlns:rdf="{RDF}" xmlns="{OWL}"><Class rdf:ID="L"><versionInfo>&x;</versionInfo></Class></rdf:RDF>'
    )
    for place in (tmp_path.as_uri(), url):
        for document in (
            f'<!DOCTYPE r [<!ENTITY x SYSTEM "{place}/word">]>{body}',
            f'<!DOCTYPE r SYSTEM "{place}/dtd">{body}',
            f'<!DOCTYPE r [<!ENTITY % d SYSTEM "{place}/dtd"> %d;]>{body}',
            f'{{"@context": "{place}/word", "@id": "http://example.org/L", "@type": "{OWL}Class"}}',
        ):
            reply = server.send(multipart(source=document.encode(), target=target))
            assert (reply.status, "liver" in reply.text) == (400, False), document
    assert asked == []


def test_an_upload_with_relative_iris_is_asked_for_a_base(server, target):
    source = f"@prefix : <#> . :Heart a <{OWL}Class> ."
    reply = server.send(multipart(source=source.encode(), target=target))
    assert (reply.status, "'#Heart'" in reply.text, "declare a base" in reply.text) == (400, True, True)
    reply = server.send(multipart(source=f"@base <http://example.org/a> . {source}".encode(), target=target))
    assert cells_as_melt_reads_them(reply.text.encode()) == {("http://example.org/a#Heart", "http://example.org/b#H")}


def test_the_server_refuses_to_fetch_imports():
    done = synomap("serve", "--port", "0", "--fetch-imports")
    assert (done.returncode, "never fetches" in done.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("pair", list(zip(SYNTAXES[::2], SYNTAXES[1::2], strict=True)), ids="-".join)
def test_every_syntax_through_the_command_and_the_server(server, tmp_path, pair):
    source, target = tmp_path / "sóurce 1", tmp_path / "target"
    source.write_bytes(gzip.compress(write(HEART, pair[0]).encode()))
    target.write_text(write(HEART, pair[1]).replace("EX_", "WHY_").replace("EX:", "WHY:"), "utf-8")
    done = synomap("match", source, target.as_uri(), "--preset", "string-match")
    assert len(cells_as_melt_reads_them(done.stdout.encode())) == len(HEART)
    assert server.send(multipart(source=source, target=target)).text == done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cut-xml", "lfs", "entity-bomb", "gzip-bomb", "deep-json-ld"])
def test_bad_files_through_the_command_and_the_server(server, tmp_path, name):
    make, cause = BAD_FILES[name]
    (path := tmp_path / "bad.rdf").write_bytes(make())
    done = synomap("match", path, REGISTRY, "--preset", "fast", preexec_fn=two_gigabytes)
    assert (done.returncode, done.stdout, done.stderr.count("\n"), cause in done.stderr) == (2, "", 1, True)
    reply = server.send(multipart(source=path, target=REGISTRY))
    assert (reply.status, cause in reply.text, "synomap-upload" in reply.text) == (400, True, False)
