"""Imports, context, cross-references, odd shapes and bad files, as users meet them."""

import gzip
import lzma
import resource
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

import synomap as api
from alignment_format import InputError
from alignment_format.files import local_path
from benchmarks.serving.harness import form, multipart, serving
from matcher.ontology import read_ontology
from matcher.ontology.identifiers import identifier_keys
from matcher.ontology.vocabulary import OWL, RDF, USE_IN_ALIGNMENT
from tests.matcher.ontology.test_syntaxes import HEART, zipped
from tests.matcher.ontology.writers import SYNTAXES, write
from tests.support import CLINIC, REFERENCE, REGISTRY, cells_as_melt_reads_them, names, ontology, synomap, turtle

ORGANS = {"H": "heart", "L": "liver", "K": "kidney"}
fast = partial(api.match, preset="fast")


def add(path, statements):
    path.write_text(f"{path.read_text()}\n{statements}\n")
    return path


def imports(*iris):
    return "[] a owl:Ontology ; owl:imports " + ", ".join(f"<{iri}>" for iri in iris) + " ."


def mapped(document):
    cells = cells_as_melt_reads_them(document.encode())
    return {source.rpartition("#")[2] for source, _ in cells}


@pytest.fixture
def target(tmp_path):
    return ontology(tmp_path / "b.ttl", ORGANS)


@pytest.fixture
def importing(tmp_path):
    """a.ttl has the heart. It imports the liver through a catalog, which imports a.ttl and the kidney beside it."""
    (folder := tmp_path / "my imports").mkdir()
    (tmp_path / "catalog-v001.xml").write_text(
        '<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><group xml:base="my%20imports/">'
        '<uri name="http://example.org/liver" uri="l.ttl"/></group></catalog>'
    )
    add(ontology(folder / "l.ttl", {"L": "liver"}), imports("../a.ttl", "http://example.org/k"))
    add(ontology(folder / "k.ttl", {"K": "kidney"}), "<http://example.org/k> a owl:Ontology .")
    stub = "<http://example.org/l#L> a owl:Class ."
    return add(ontology(tmp_path / "a.ttl", {"H": "heart"}), imports("http://example.org/liver", "gone.owl") + stub)


@pytest.fixture
def website(tmp_path):
    """The URL of a web server on loopback that serves tmp_path, and the paths that were asked of it."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{site.server_port}", asked
        site.shutdown()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    allowed = tmp_path_factory.getbasetemp()
    with serving("--preset", "string-match", "--match-imports", "--allow-dir", allowed) as running:
        yield running


def test_imports_are_context_unless_asked_for_and_a_dead_one_is_named(importing, target):
    assert read_ontology(importing).matchable.tolist() == [True, False, False]
    plain, asked = (
        synomap("match", importing, target, "--preset", "fast", *more) for more in ([], ["--match-imports"])
    )
    assert (mapped(plain.stdout), mapped(asked.stdout)) == ({"H"}, {"H", "L", "K"})
    assert plain.stderr.count("left out the import") == plain.stderr.count("gone.owl") == 1


def test_remote_imports_are_fetched_only_when_asked_and_cannot_name_local_files(tmp_path, target, website, caplog):
    url, asked = website
    local = ontology(tmp_path / "k.ttl", {"K": "kidney"})
    add(ontology(tmp_path / "l.ttl", {"L": "liver"}), imports(local.as_uri()))
    source = add(ontology(tmp_path / "a.ttl", {"H": "heart"}), imports(f"{url}/l.ttl", f"{url}/dead"))
    assert (names(fast(source, target, match_imports=True)), asked) == ({("H", "H")}, [])
    assert f"{url}/l.ttl" in caplog.text
    assert names(fast(source, target, match_imports=True, fetch_imports=True)) == {("H", "H"), ("L", "L")}
    assert "404" in caplog.text


def test_the_server_reads_imports_only_within_its_allowed_folders(server, importing, target):
    add(importing, imports(CLINIC.as_uri()))
    add(target, ':D a owl:Class ; rdfs:label "disease" .')
    assert mapped(local_path(server.send(form(source=importing, target=target)).text).read_text()) == {"H", "L", "K"}
    assert len(fast(importing, target, match_imports=True)) == 4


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


@pytest.mark.parametrize("given", [["heart", "lung"], {"H": "heart"}, 7, b"a.ttl", None, np.array(["heart", "lung"])])
def test_what_is_no_ontology_is_refused_with_what_is_accepted(target, given):
    for source, other, background in ((given, target, []), (target, given, []), (target, target, [given])):
        with pytest.raises(InputError, match=f"a path, a file: URL or an rdflib.Graph, not {type(given).__name__}"):
            fast(source, other, background=background)


def test_an_ontologys_text_is_not_taken_for_a_path(target):
    with pytest.raises(InputError, match="is text, not a path"):
        fast(target.read_text(), target)


def test_the_server_refuses_to_fetch_imports():
    done = synomap("serve", "--port", "0", "--fetch-imports")
    assert (done.returncode, "never fetches" in done.stderr) == (2, True)


@pytest.mark.parametrize("pair", list(zip(SYNTAXES[::2], SYNTAXES[1::2], strict=True)), ids="-".join)
def test_every_syntax_through_the_command_and_the_server(server, tmp_path, pair):
    source, target = tmp_path / "sóurce 1", tmp_path / "target"
    source.write_bytes(gzip.compress(write(HEART, pair[0]).encode()))
    target.write_text(write(HEART, pair[1]).replace("EX_", "WHY_").replace("EX:", "WHY:"), "utf-8")
    done = synomap("match", source, target.as_uri(), "--preset", "string-match")
    assert len(cells_as_melt_reads_them(done.stdout.encode())) == len(HEART)
    assert server.send(multipart(source=source, target=target)).text == done.stdout


@pytest.mark.parametrize("preset", ["fast", "string-match", "edit-similarity", "paper", "default"])
def test_context_and_obsolete_classes_are_never_mapped(tmp_path, tiny_bert, preset):
    both = (
        """<http://example.org/upper#T> a owl:Class ; rdfs:label "thing" . owl:Thing a owl:Class ; rdfs:label "all" ."""
    )
    source = ontology(tmp_path / "a.ttl", ORGANS | {"S": "spleen|lien"})
    add(source, f"{both} :L owl:deprecated true . :K <{USE_IN_ALIGNMENT}> false .")
    target = add(ontology(tmp_path / "b.ttl", ORGANS | {"S": "spleen"}), both)
    found = api.match(source, target, preset=preset, model=tiny_bert, max_steps=1, target_filter=["H", "L", "K", "T"])
    assert names(found) == {("H", "H")}


def test_a_shared_iri_is_an_anchor(tmp_path):
    """Each "wall" can be told from the others only by its parent, which has no label."""
    shared = "".join(f":W{n} rdfs:subClassOf <http://example.org/upper#X_000{n}> . " for n in range(8))
    source, target = (
        add(ontology(tmp_path / f, {f"W{n}": "wall" for n in range(8)}), shared) for f in ("a.ttl", "b.ttl")
    )
    assert names(fast(source, target)) == {(f"W{n}", f"W{n}") for n in range(8)}


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (["O"], "OH"),
        ([":O"], "OH"),
        (["http://example.org/a#H"], "H"),
        (["http://example.org/a#"], "OHB"),
        (["UBERON"], "U"),
        (["uberon:", "<http://example.org/a#B>"], "UB"),
        (["UBERON:0002107"], "U"),
    ],
)
def test_filters(tmp_path, filters, expected):
    classes = {"O": "organ", "H": "heart", "B": "blood"}
    source = ontology(tmp_path / "a.ttl", classes, {"H": "O"})
    add(source, '<http://purl.obolibrary.org/obo/UBERON_0002107> a owl:Class ; rdfs:label "liver" .')
    target = ontology(tmp_path / "b.ttl", classes | {"U": "liver"})
    assert {b for _, b in names(fast(source, target, source_filter=filters))} == set(expected)
    assert {a for a, _ in names(fast(target, source, target_filter=filters))} == set(expected)


def test_a_filter_that_selects_nothing_is_an_error():
    done = synomap("match", CLINIC, REGISTRY, "--preset", "fast", "--target-filter", "DOID")
    assert (done.returncode, "target filter 'DOID'" in done.stderr) == (2, True)


def test_cross_references_are_evidence_but_not_proof(tmp_path):
    source = ontology(tmp_path / "a.ttl", ORGANS | {"A": "Lou Gehrig disease", "G": "grippe"})
    add(source, """:A <http://www.w3.org/2004/02/skos/core#exactMatch> <http://example.org/b#A> .
        :G oio:hasDbXref "MSH:D007251" . :H oio:hasDbXref <http://example.org/b#V> .""")  # fmt: skip
    target = ontology(tmp_path / "b.ttl", ORGANS | {"A": "motor sclerosis", "G": "influenza", "V": "heart valve"})
    add(target, ":G oio:hasDbXref <http://id.nlm.nih.gov/mesh/D007251> .")
    found = fast(source, target)
    assert names(found) == {(c, c) for c in "HLKAG"}
    assert {c.source[-1]: c.scores["xref"] for c in found if "xref" in c.scores} == {"A": 1, "G": 1}
    assert names(fast(source, target, config={"inputs": {"cross_references": False}})) == {(c, c) for c in ORGANS}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("DOID:4", "http://purl.obolibrary.org/obo/DOID_4", True),
        ("NCI:C2991", "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#C2991", True),
        ("ORDO:558", "http://www.orpha.net/ORDO/Orphanet_558", True),
        ("SNOMEDCT_US_2023_03_01:80891009", "http://snomed.info/id/80891009", True),
        ("FMA:7088", "http://purl.org/sig/ont/fma/fma7088", True),
        ("http://example.org/x/1", "https://example.org/x/1", True),
        ("http://example.org/concept/12", "http://example.com/concept/12", False),
        ("http://example.org/c_12", "http://example.com/c_12", False),
        ("OMIM:558", "ORDO:558", False),
        ("558", "558", False),
    ],
)
def test_ways_to_write_an_identifier(one, other, same):
    assert bool({*identifier_keys(one)} & {*identifier_keys(other)}) == same


def test_codes_never_match_as_names_and_odd_statements_leave_the_output_well_formed(tmp_path):
    statements = """:C0001 a owl:Class . :X_0000123 a owl:Class . :HeartValve a owl:Class .
        <http://example.org/%s#a&b "c"> a owl:Class ; rdfs:label "lung"^^<http://www.w3.org/2001/XMLSchema#int> .
        <http://example.org/%s#\\u0001> a owl:Class ; rdfs:label "skin" ."""
    done = synomap("match", *(turtle(tmp_path / f"{n}.ttl", statements % (n, n)) for n in "ab"), "--preset", "fast")
    assert (mapped(done.stdout), "Traceback" in done.stderr) == ({"HeartValve", 'a&b "c"'}, False)


SHAPES = {
    "cycle": lambda: ({}, {"H": "L", "L": "K", "K": "H"}),
    "chain": lambda: ({}, {f"C{n:05}": f"C{n + 1:05}" for n in range(20_000)} | {"H": "C00000"}),
    "children": lambda: ({}, {f"C{n:05}": "H" for n in range(50_000)}),
    "synonyms": lambda: ({"H": "|".join(["heart", *(f"pump {n}" for n in range(5000))])}, {}),
    "one-label": lambda: ({f"C{n}": "other" for n in range(5000)}, {}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_extreme_shapes(tmp_path, shape):
    classes, parents = SHAPES[shape]()
    source, target = (ontology(tmp_path / name, ORGANS | classes, parents) for name in ("a.ttl", "b.ttl"))
    for preset in ("fast", "string-match"):
        done = synomap("match", source, target, "--preset", preset, preexec_fn=two_gigabytes)
        assert mapped(done.stdout) == set(ORGANS), done.stderr


def two_gigabytes():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))


DEEP = 100_000
ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))
ROOT = f'<rdf:RDF xmlns:rdf="{RDF}">'
BAD_FILES = {
    "empty": (lambda: b"", "is empty"),
    "blank": (lambda: b" \n", "declares no classes"),
    "cut-xml": (lambda: REGISTRY.read_bytes()[:3000], "line"),
    "unclosed-xml": (lambda: REGISTRY.read_bytes().replace(b"</rdf:RDF>", b""), "line"),
    "cut-gzip": (lambda: gzip.compress(CLINIC.read_bytes())[:-20], "Cannot unpack"),
    "html": (lambda: b"<!DOCTYPE html><html><meta charset=utf-8><body>Not found</body></html>", "HTML page"),
    "other-xml": (lambda: b'<?xml version="1.0"?><Error>Denied</Error>', "<Error>"),
    "lfs": (lambda: b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "git lfs pull"),
    "alignment": (REFERENCE.read_bytes, "is an alignment"),
    "binary": (lambda: b"\x89PNG\r\n\x1a\n\xff\xfe", "not UTF-8"),
    "entity-bomb": (lambda: f'<!DOCTYPE r [<!ENTITY e0 "ha">{ENTITIES}]>{ROOT}&e10;</rdf:RDF>'.encode(), "amplif"),
    "gzip-bomb": (lambda: gzip.compress(b" " * (1 << 22)) * 1000, "unpacks to over"),
    "xz-bomb": (lambda: lzma.compress(b" " * (1 << 22), preset=0) * 1000, "unpacks to over"),
    "zip-bomb": (lambda: zipped(b" " * (80 << 20)), "unpacks to over"),
    "prefix-bomb": (lambda: b"@prefix : <a:" + b"x" * DEEP + b"> . " + b":a a :b . " * DEEP, "an IRI of over"),
    "deep-xml": (lambda: (ROOT + "<rdf:Description><rdf:value>" * DEEP).encode(), "depth"),
    "deep-turtle": (lambda: b"<a> <b> " + b"[ <b> " * DEEP, "nested"),
    "deep-triples": (lambda: b"<a> <b> " + b"<<( <a> <b> " * DEEP, "nested"),
    "deep-json-ld": (lambda: b'{"@graph": [' * DEEP, "nested"),
    "deep-obographs": (lambda: b'{"graphs": [{"x": ' + b"[" * DEEP, "nested"),
    "deep-functional": (lambda: b"Ontology(SubClassOf(<a> " + b"ObjectComplementOf(" * DEEP, "nested"),
    "deep-manchester": (lambda: b"Class: <a> SubClassOf: " + b"<p> some " * DEEP, "nested"),
    "deep-annotations": (lambda: b"Class: <a> " + b"Annotations: " * DEEP, "nested"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files_are_refused_with_the_cause(tmp_path, name):
    make, cause = BAD_FILES[name]
    (path := tmp_path / "bad.rdf").write_bytes(make())
    with pytest.raises(InputError, match=cause) as caught:
        read_ontology(path)
    assert "bad.rdf" in str(caught.value)


@pytest.mark.parametrize("name", ["cut-xml", "lfs", "entity-bomb", "gzip-bomb", "deep-json-ld"])
def test_bad_files_through_the_command_and_the_server(server, tmp_path, name):
    make, cause = BAD_FILES[name]
    (path := tmp_path / "bad.rdf").write_bytes(make())
    done = synomap("match", path, REGISTRY, "--preset", "fast", preexec_fn=two_gigabytes)
    assert (done.returncode, done.stdout, done.stderr.count("\n"), cause in done.stderr) == (2, "", 1, True)
    reply = server.send(multipart(source=path, target=REGISTRY))
    assert (reply.status, cause in reply.text, "synomap-upload" in reply.text) == (400, True, False)
