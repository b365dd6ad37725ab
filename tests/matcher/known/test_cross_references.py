"""Cross-references and shared IRIs as evidence."""

from tests.matcher.ontology.samples import ORGANS, add, fast
from tests.support import names, ontology


def test_a_shared_iri_is_an_anchor(tmp_path):
    """Each "wall" can be told from the others only by its parent, which has no label."""
    shared = "".join(f":W{n} rdfs:subClassOf <http://example.org/upper#X_000{n}> . " for n in range(8))
    source, target = (
        add(ontology(tmp_path / f, {f"W{n}": "wall" for n in range(8)}), shared) for f in ("a.ttl", "b.ttl")
    )
    assert names(fast(source, target)) == {(f"W{n}", f"W{n}") for n in range(8)}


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
