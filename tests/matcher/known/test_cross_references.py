"""Cross-references and shared IRIs as evidence."""

from tests.matcher.ontology.samples import ORGANS, add, fast
from tests.support import names, nonsense, ontology


def test_a_shared_iri_is_an_anchor(tmp_path):
    """Each "wall" can be told from the others only by its parent, which has no label."""
    shared = "".join(f":W{n} rdfs:subClassOf <http://example.org/upper#X_000{n}> . " for n in range(8))
    source, target = (
        add(ontology(tmp_path / f, {f"W{n}": "wall" for n in range(8)}), shared) for f in ("a.ttl", "b.ttl")
    )
    assert names(fast(source, target)) == {(f"W{n}", f"W{n}") for n in range(8)}


def test_a_shared_identifier_counts_where_others_of_its_kind_prove_right(tmp_path):
    def side(file, flu, cite):
        classes = {f"c{i}": word for i, word in enumerate(nonsense(10, 0))} | {"G": flu}
        citations = (f":{name} oio:hasDbXref {cite.format(i)} ." for i, name in enumerate(classes))
        return add(ontology(tmp_path / file, classes), " ".join(citations))

    source, target = side("a.ttl", "grippe", '"MSH:D{}"'), side("b.ttl", "cold", "<http://id.nlm.nih.gov/mesh/D{}>")
    assert ("G", "G") in names(fast(source, target))
    assert ("G", "G") not in names(fast(source, target, config={"inputs": {"cross_references": False}}))


def test_cross_references_are_evidence_but_not_proof(tmp_path):
    source = ontology(tmp_path / "a.ttl", ORGANS | {"A": "Lou Gehrig disease"})
    add(source, """:A <http://www.w3.org/2004/02/skos/core#exactMatch> <http://example.org/b#A> .
        :H oio:hasDbXref <http://example.org/b#V> .""")  # fmt: skip
    target = ontology(tmp_path / "b.ttl", ORGANS | {"A": "motor sclerosis", "V": "heart valve"})
    found = fast(source, target)
    assert names(found) == {(c, c) for c in "HLKA"}
    assert {c.source[-1]: c.scores["xref"] for c in found if "xref" in c.scores} == {"A": 1}
    assert names(fast(source, target, config={"inputs": {"cross_references": False}})) == {(c, c) for c in ORGANS}
