"""MELT's HTTP contract, against a real server."""

import re
import stat
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import quote

import pytest

from alignment_format.files import local_path
from benchmarks.serving.harness import form, multipart, request, serving
from tests.support import CLINIC, REGISTRY, cells_as_melt_reads_them, ontology, row, synomap

PAIR = {"source": CLINIC, "target": REGISTRY}
RECORDINGS = [
    "form-basic",
    "form-input",
    "form-input-parameters",
    "form-space-in-path",
    "multipart-basic",
    "multipart-input",
    "multipart-input-parameters",
    "multipart-many-chunks",
    "multipart-parameters-yaml",
    "multipart-same-filename",
]


@pytest.fixture(scope="module")
def allowed(tmp_path_factory):
    return tmp_path_factory.mktemp("allowed")


@pytest.fixture(scope="module")
def server(allowed):
    with serving("--preset", "string-match", "--allow-dir", allowed, "--max-upload", "1") as running:
        yield running
        assert running.uploads() == []


@pytest.fixture
def website(tmp_path):
    """The URL of a web server on loopback that serves tmp_path, and the paths that were asked of it."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if self.path == "/cut":
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 99999\r\n\r\n" + CLINIC.read_bytes())
            elif self.path == "/to-disk":
                self.wfile.write(f"HTTP/1.0 302 Found\r\nLocation: {CLINIC.as_uri()}\r\n\r\n".encode())
            else:
                super().do_GET()

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{site.server_port}", asked
        site.shutdown()


def assert_refused(reply, status, *phrases):
    assert (reply.status, reply.headers.get_content_type()) == (status, "text/plain"), reply.text
    assert [phrase for phrase in phrases if phrase not in reply.text] == [], reply.text
    assert "synomap-upload" not in reply.text


def relocated(recording, shared, allowed):
    """A form recording whose /data is the allowed folder, filled with the files of a multipart one."""
    upload = (shared / "spec/melt-requests/multipart-input-parameters.http").read_bytes()
    for name, content in re.findall(rb'filename="(.+?)".*?\r\n\r\n(.*?)\r\n[0-9a-f]+\r\n\r\n--', upload, re.DOTALL):
        for case in (allowed / "case", allowed / "my case"):
            case.mkdir(exist_ok=True)
            (case / name.decode()).write_bytes(content)
    head, body = recording.split(b"\r\n\r\n")
    body = body.replace(b"%2Fdata", quote(quote(str(allowed)), safe="").encode())
    return re.sub(rb"Content-Length: \d+", b"Content-Length: %d" % len(body), head) + b"\r\n\r\n" + body


@pytest.mark.parametrize("name", RECORDINGS)
def test_melts_recorded_requests(server, shared, allowed, name):
    recording, is_form = (shared / f"spec/melt-requests/{name}.http").read_bytes(), name.startswith("form")
    reply = server.send(relocated(recording, shared, allowed) if is_form else recording)
    assert (reply.status, reply.headers.get_content_type()) == (200, "text/plain" if is_form else "application/xml")
    assert reply.text.startswith("file:///" if is_form else "<?xml")
    cells = cells_as_melt_reads_them(local_path(reply.text).read_bytes() if is_form else reply.body)
    assert cells == {row(f"A{n}", f"B{n}").cell[:2] for n in ((1, 2, 3) if "input" in name else (1, 2))}


def test_the_reply_is_the_command_lines_even_with_empty_optional_fields(server):
    reply = server.send(multipart(**PAIR, inputAlignment=b"", parameters=b"\r\n"))
    assert reply.text == synomap("match", CLINIC, REGISTRY, "--preset", "string-match").stdout
    assert reply.headers.get_filename() == "alignment.rdf"


def test_a_request_picks_its_preset_and_threshold_and_leaves_no_trace(server):
    reply = server.send(multipart(**PAIR, parameters="preset: fast\nthreshold: 0.01"))
    assert reply.text == synomap("match", CLINIC, REGISTRY, "--preset", "fast", "--threshold", "0.01").stdout
    assert cells_as_melt_reads_them(server.send(multipart(**PAIR)).body) < cells_as_melt_reads_them(reply.body)


def test_matching_classes_can_be_turned_off(server):
    reply = server.send(multipart(**PAIR, parameters=b'{"http://oaei.ontologymatching.org/matchingClasses": false}'))
    assert cells_as_melt_reads_them(reply.body) == set()


@pytest.mark.slow
def test_an_allowed_preset_uses_the_operators_model(tiny_bert):
    with serving("--allow-preset", "paper", "--model", tiny_bert, "--max-steps", "2") as server:
        reply = server.send(multipart(**PAIR, parameters=b'{"preset": "paper", "model": "ignored"}'))
    assert len(cells_as_melt_reads_them(reply.body)) >= 10


@pytest.mark.slow
def test_an_unknown_model_is_bad_input():
    with serving("--preset", "paper", "--model", "./no-model") as server:
        assert_refused(server.send(multipart(**PAIR)), 400, "Cannot load the model './no-model'")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": ""}, "source is missing"),
        ({"target": b""}, "target is empty"),
        ({"target": REGISTRY.read_bytes()[:2000]}, "Cannot parse target"),
        ({"inputAlignment": REGISTRY}, "inputAlignment has no Alignment element"),
        ({"parameters": b'{"threshold": 0.5'}, "parameters is neither JSON nor YAML"),
        ({"parameters": b"threshold: 7"}, "In parameters: Expected `float` <= 1.0 - at `threshold`"),
        ({"parameters": b"preset: paper"}, "--allow-preset paper"),
        ({"parameters": b"preset: ../my.toml"}, "the preset '../my.toml' is not offered"),
    ],
)
def test_bad_input_names_the_field_and_the_cause(server, change, message):
    assert_refused(server.send(multipart(**PAIR | change)), 400, message)


def test_broken_requests(server):
    whole = multipart(source=b"a", target=b"b")
    assert_refused(server.send(whole.replace(b'"target"', b'"source"')), 400, "source was sent 2 times")
    assert_refused(server.send(whole.replace(b"boundary=", b"boundary=x")), 400, "not whole, valid multipart")
    assert_refused(server.send(request("POST /match")), 400, "Send source and target")
    assert_refused(server.send(request("PUT /match")), 405)


def test_no_field_is_ignored(server):
    assert_refused(server.send(multipart(**PAIR, input_alignment=CLINIC)), 400, "'input_alignment'", "inputAlignment.")
    assert_refused(server.send(form(**PAIR, Parameters="")), 400, "Name it parameters.")
    assert_refused(server.send(multipart(**PAIR, threshold="0.9")), 400, "source, target, inputAlignment, parameters")
    assert_refused(server.send(multipart(**PAIR).replace(b"/match", b"/match?threshold=0.9", 1)), 400, "query")
    latin = multipart(**PAIR, parameters="o_o: 1").replace(b"o_o:", "oöo:".encode("iso-8859-1"))
    assert_refused(server.send(latin), 400, "parameters is not text in UTF-8")


@pytest.mark.parametrize("spelling", [b"j%F6rg", b"j%C3%B6rg", b"j%25C3%25B6rg", "jörg".encode(), b"j?rg"])
def test_a_form_may_be_in_melts_encoding_or_in_utf_8(server, allowed, spelling):
    (allowed / "jörg").mkdir(exist_ok=True)
    for side in "ab":
        ontology(allowed / f"jörg/{side}.ttl", {"x": "heart"})
    body = b"source=file:%b/%b/a.ttl&target=file:%b/%b/b.ttl" % ((quote(str(allowed)).encode(), spelling) * 2)
    headers = {"Content-Length": str(len(body)), "Content-Type": "application/x-www-form-urlencoded"}
    reply = server.send(request("POST /match", headers, body))
    if b"?" in spelling:
        assert_refused(reply, 400, "source: ", "outside ISO-8859-1")
    else:
        assert cells_as_melt_reads_them(local_path(reply.text).read_bytes()) == {row("x", "x").cell[:2]}


def test_requests_past_a_limit(server):
    assert_refused(server.send(multipart(source=bytes(9 << 20), target=REGISTRY)), 413, "1 MiB", "--max-upload")
    assert_refused(server.send(request("POST /match", {"Content-Length": str(2**40)})), 413, "1 MiB", "--max-upload")
    assert_refused(server.send(form(source="x" * 600_000)), 413, "512 KiB")
    assert_refused(server.send(multipart(**{f"f{n}": b"" for n in range(17)})), 413, "16 parts")


def test_file_urls_stay_inside_the_allowed_folder(server, allowed):
    inside = ontology(allowed / "a.ttl", {"x": "heart"})
    (beside := allowed.with_name(f"{allowed.name}-not")).mkdir()
    outside = ontology(beside / "b.ttl", {"x": "heart"})
    for name, destination in {"out": outside, "folder": beside, "loop": "loop", "in": inside}.items():
        (allowed / name).symlink_to(destination)
    escapes = ["out", "folder/b.ttl", "loop/../out", f"../{beside.name}/b.ttl", f"%2e%2e/{beside.name}/b.ttl"]
    for url in [outside.as_uri(), *(f"file:{allowed}/{path}" for path in (*escapes, "missing", ".", "a.ttl%00"))]:
        assert_refused(server.send(form(source=inside, target=url)), 400, "target: ", "--allow-dir")
    assert_refused(server.send(form(source=str(inside), target=inside)), 400, "source: ", "not a file:")
    assert server.send(form(source=inside, target=allowed / "in", inputAlignment="", parameters="")).status == 200


def test_a_bad_file_behind_a_url_is_named_by_field(server, allowed):
    good, cut = ontology(allowed / "good", {"x": "heart"}), allowed / "good.cut"
    cut.write_text("<a> <b")
    assert_refused(server.send(form(source=good, target=cut)), 400, f"Cannot parse target ({cut})")


def test_any_user_can_read_a_forms_result_but_not_list_the_others(server, allowed):
    source = ontology(allowed / "a.ttl", {"x": "heart"})
    result = local_path(server.send(form(source=source, target=source)).text)
    assert result.parent.parent == server.scratch
    assert [stat.S_IMODE(path.stat().st_mode) for path in (result, result.parent)] == [0o644, 0o711]


def test_by_default_only_loopback_is_served_and_no_url_is_read(website):
    url, asked = website
    with serving() as server:
        assert [each.laddr.ip for each in server.process.net_connections() if each.status == "LISTEN"] == ["127.0.0.1"]
        assert_refused(server.send(form(**PAIR)), 400, "source: ", "--allow-dir")
        assert_refused(server.send(form(source=f"{url}/a", target=f"{url}/b")), 400, "source: ", "--allow-remote")
    assert asked == []


def test_remote_urls_once_allowed(website, tmp_path):
    url, _ = website
    for side in "ab":
        ontology(tmp_path / f"{side}.ttl", {"x": "heart"})
    (tmp_path / "big").write_bytes(bytes(2 << 20))
    options = ("--preset", "string-match", "--allow-remote", "--max-upload", "1", "--results-dir", tmp_path / "kept")
    with serving(*options) as server:
        replies = {
            name: server.send(form(source=f"{url}/a.ttl", target=f"{url}/{name}"))
            for name in ("b.ttl", "big", "missing", "cut", "to-disk")
        }
    (result,) = (tmp_path / "kept").iterdir()
    assert replies["b.ttl"].text == result.as_uri()
    assert cells_as_melt_reads_them(result.read_bytes()) == {row("x", "x").cell[:2]}
    assert_refused(replies["big"], 413, "--max-upload")
    for name, cause in {"missing": "404", "cut": "broke off", "to-disk": "not allowed"}.items():
        assert_refused(replies[name], 400, "target: Cannot fetch", cause)


@pytest.mark.parametrize("route", ["imports", "entity", "dtd", "context", "alignment"])
@pytest.mark.parametrize("place", ["disk", "network"])
def test_an_upload_cannot_pull_in_anything_else(server, website, tmp_path, route, place):
    """Whatever got through would give the upload's class its label, and so a mapping."""
    url, asked = website
    base = tmp_path.as_uri() if place == "disk" else url
    ontology(tmp_path / "a.ttl", {"x": "secret"})
    (tmp_path / "text").write_text("secret")
    (tmp_path / "dtd").write_text('<!ENTITY e "secret">')
    (tmp_path / "context").write_text('{"@context": {"label": "http://www.w3.org/2000/01/rdf-schema#label"}}')
    entity, a, b = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{base}/text">]>', *row("x", "x").cell[:2]
    xml = """{}<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2002/07/owl#"
        xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">{}</rdf:RDF>""".format
    labelled = f'<Class rdf:about="{a}"><rdfs:label>&e;</rdfs:label></Class>'
    fields = {
        "imports": xml("", f'<Ontology><imports rdf:resource="{base}/a.ttl"/></Ontology><Class rdf:about="{a}"/>'),
        "entity": xml(entity, labelled),
        "dtd": xml(f'<!DOCTYPE r SYSTEM "{base}/dtd">', labelled),
        "context": f'{{"@context": "{base}/context", "@id": "{a}", "label": "secret", '
        '"@type": "http://www.w3.org/2002/07/owl#Class"}',
        "alignment": xml("", f'<Class rdf:about="{a}"/>'),
    }
    known = xml(
        entity,
        f"""<Alignment xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment"><map><Cell>
        <entity1 rdf:resource="{a}"/><entity2 rdf:resource="{b}"/><measure>&e;</measure></Cell></map></Alignment>""",
    )
    target = ontology(tmp_path / "b.ttl", {"x": "secret"})
    reply = server.send(multipart(source=fields[route], target=target, inputAlignment=known * (route == "alignment")))
    assert (reply.status, asked) == (200 if route == "imports" else 400, [])
    assert b"<Cell" not in reply.body
    assert b"secret" not in reply.body


@pytest.mark.parametrize(
    ("host", "origin", "welcome"),
    [
        ("localhost:8080", "http://localhost:8080", True),
        ("127.0.0.1:8080", "http://127.0.0.1:8080", True),
        ("[::1]:8080", "http://[::1]:8080", True),
        ("localhost:8080", "https://example.org", False),
        ("localhost:8080", "http://localhost:3000", False),
        ("localhost:8080", "null", False),
        ("rebound.example:8080", "http://rebound.example:8080", False),
    ],
)
def test_only_the_servers_own_page_may_post_from_a_browser(server, host, origin, welcome):
    reply = server.send(multipart({"Host": host, "Origin": origin}))
    assert_refused(reply, *((400, "source is missing") if welcome else (403, "--allow-origin")))


def test_the_operator_can_allow_an_origin():
    with serving("--allow-origin", "https://example.org/") as server:
        assert_refused(server.send(multipart({"Origin": "https://example.org"})), 400, "source is missing")


def test_the_upload_page_has_melts_fields(server):
    page = server.send(request("GET /match"))
    assert (page.status, page.headers.get_content_type()) == (200, "text/html")
    fields = re.findall(r'<(?:input|textarea) [^>]*name="(\w+)"', page.text)
    assert fields == ["source", "target", "inputAlignment", "parameters"]
    assert server.send(request("GET /")).headers["Location"] == "/match"


def test_a_clients_text_comes_back_only_as_text(server):
    reply = server.send(form(source="<script>\r\nSet-Cookie: a=b", target="x"))
    assert_refused(reply, 400, "<script>")
    assert (reply.headers["X-Content-Type-Options"], reply.headers["Set-Cookie"]) == ("nosniff", None)
