"""What pretraining reads, and the examples that it draws."""

import gzip
import lzma
import random
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignment_format import InputError
from matcher.ontology.tables import read_term_table
from matcher.settings import Columns, Labels
from matcher.ubert import examples, ngrams
from matcher.ubert.examples import IS_SYNONYM, KINDS, Examples, Pool
from matcher.ubert.literature import read_literature
from matcher.ubert.masked import mask
from matcher.ubert.metrics import Metrics, best_f1_threshold
from matcher.ubert.network import train_tokenizer
from matcher.ubert.ngrams import NgramIndex
from matcher.ubert.settings import Umls
from matcher.ubert.sources import read_terminology
from matcher.ubert.split import split
from matcher.ubert.term_files import read_pairs
from matcher.ubert.terminology import Atom, Terminology
from tests.matcher.ubert.terminologies import atom, invented_terms
from tests.support import ontology

RRF = "".join(
    [
        atom("C1", "Cardiac arrest"),
        atom("C1", 'Heart "stop"', name=True, vocabulary="SNOMEDCT_US"),
        atom("C2", "Ménière's disease", name=True),
        atom("C1", "CARDIAC ARREST"),
        atom("C1", "Herzstillstand", language="GER"),
        atom("C2", "Ear trouble, old", suppress="O"),
    ]
).encode()


def concepts(path, **filters):
    found = read_terminology([path], Umls(**filters), Labels())
    rows = {each: found.concept == i for i, each in enumerate(found.identifiers)}
    return {each: set(found.where(chosen).terms()) for each, chosen in rows.items()}


def invented():
    return Terminology.of(Atom(cui, term, False) for cui, terms in invented_terms().items() for term in terms)


@pytest.mark.parametrize(
    "saved",
    [RRF, gzip.compress(RRF, mtime=0), lzma.compress(RRF), b"\xef\xbb\xbf" + RRF.replace(b"\n", b"\r\n") + b"\r\n"],
)
def test_mrconso_reads_the_same_however_it_is_saved(tmp_path, saved):
    (tmp_path / "atoms").write_bytes(saved)
    assert concepts(tmp_path / "atoms") == {"C1": {"cardiac arrest", 'heart "stop"'}, "C2": {"ménière's disease"}}
    assert read_terminology([tmp_path / "atoms"], Umls(), Labels()).names == ['Heart "stop"', "Ménière's disease"]


def test_mrconso_filters(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "umls.zip", "w") as archive:
        archive.writestr("MRCONSO.RRF", RRF)
    assert concepts(path, languages=("ger",)) == {"C1": {"herzstillstand"}}
    assert concepts(path, vocabularies=("SNOMEDCT_US",)) == {"C1": {'heart "stop"'}}
    assert concepts(path, suppressed=True)["C2"] == {"ménière's disease", "ear trouble, old"}
    with pytest.raises(InputError, match="vocabularies MSH, SNOMEDCT_US"):
        concepts(path, vocabularies=("MSH", "SNOMED"))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (RRF[:-9], "line 6: there are"),
        (RRF.decode().encode("cp1252"), "not text in UTF-8"),
        (gzip.compress(RRF, mtime=0)[:-20], "Cannot unpack"),
        (b"", "is empty"),
    ],
)
def test_a_damaged_mrconso_is_refused(tmp_path, saved, message):
    (tmp_path / "atoms").write_bytes(saved)
    with pytest.raises(InputError, match=message):
        concepts(tmp_path / "atoms")


def test_an_ontology_is_a_terminology(tmp_path):
    path = ontology(tmp_path / "a.ttl", {"x": "Kidney|ren"})
    assert concepts(path) == {"http://example.org/a#x": {"kidney", "ren"}}


def test_literature_is_plain_text_or_pubmed_xml(tmp_path):
    (tmp_path / "plain").write_text("On H2O.\n\nIt is wet. It flows.\n")
    xml = """<?xml version="1.0"?><!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd"><PubmedArticleSet><PubmedArticle>
    <PMID>1</PMID><ArticleTitle>On H<sub>2</sub>O.</ArticleTitle><LastName>Anonymous</LastName>
    <Abstract><AbstractText>It is <i>wet</i>. It flows.</AbstractText></Abstract></PubmedArticle></PubmedArticleSet>"""
    (tmp_path / "pubmed").write_bytes(gzip.compress(xml.encode()))
    for name in ("plain", "pubmed"):
        assert read_literature([tmp_path / name], 10, 0) == ["on h2o.", "it is wet.", "it flows."]
    assert len(read_literature([tmp_path / "plain"], 2, 0)) == 2
    (tmp_path / "cut").write_text(xml[:-30])
    with pytest.raises(InputError, match="Check that it is whole"):
        read_literature([tmp_path / "cut"], 10, 0)


@pytest.mark.parametrize("namespace", ["", 'xmlns="https://jats.nlm.nih.gov/ns/archiving/1.3/"'])
def test_a_pmc_article_gives_its_own_words_and_keeps_cells_apart(tmp_path, namespace):
    (path := tmp_path / "article").write_text(
        f"""<!DOCTYPE article SYSTEM "jats.dtd"><article {namespace} xml:lang="en-GB">
        <front><trans-abstract><p>Der Knochen.</p></trans-abstract><abstract xml:lang="fr"><p>Un os.</p></abstract>
        <abstract xml:lang="en"><p>TGF-&beta;<sub>1</sub> in <bold>b</bold>one<xref>12</xref></p></abstract></front>
        <body><p>Sites<table-wrap><table><tr><th>femur</th><td>tibia<break/>ulna</td></tr></table></table-wrap></p>
        <p>Kinds<?page 2?><list><list-item><p>long</p></list-item><list-item><p>flat</p></list-item></list>
        <tex-math>\\documentclass</tex-math></p></body>
        <back><ref-list><article-title>Cited.</article-title></ref-list></back>
        <sub-article xml:lang="es"><body><p>El hueso.</p></body></sub-article></article>"""
    )
    assert read_literature([path], 10, 0) == ["tgf-β1 in bone 12", "sites femur tibia ulna", "kinds long flat"]


def test_pubmeds_abstracts_in_other_languages_are_left_out(tmp_path):
    others = {'Language="fre"': "Un os.", 'Language="eng"': "In plain words.", "": "By the publisher."}
    abstracts = (f"<OtherAbstract {key}><AbstractText>{others[key]}</AbstractText></OtherAbstract>" for key in others)
    (path := tmp_path / "pubmed").write_text(f"<PubmedArticle>{''.join(abstracts)}</PubmedArticle>")
    assert read_literature([path], 10, 0) == ["in plain words.", "by the publisher."]


def test_decomposed_accents_are_composed_in_every_file(tmp_path):
    for name, form in (("text", "<5 {}"), ("xml", "<article><p>&lt;5 {}</p></article>")):
        (tmp_path / name).write_text(form.format("cafe\u0301"), "utf-8")
        assert read_literature([tmp_path / name], 10, 0) == ["<5 caf\xe9"]
    assert read_term_table(tmp_path / "text", Columns()).rows == [["<5 caf\xe9"]]


def test_a_language_that_mrconso_lacks_is_named(tmp_path, caplog):
    (tmp_path / "atoms").write_bytes(RRF)
    assert len(concepts(tmp_path / "atoms", languages=("ENG", "DEU"))) == 2
    assert "no atoms in DEU. Its languages are ENG, GER." in caplog.text


def test_the_vocabulary_is_repeatable_and_takes_words_from_the_literature():
    texts = [*invented().texts, *["Photosynthesis needs light."] * 50]
    tokenizer = train_tokenizer(texts, 400)
    assert tokenizer.get_vocab() == train_tokenizer(texts, 400).get_vocab()
    assert tokenizer.tokenize("photosynthesis") == ["photosynthesis"]
    assert tokenizer.unk_token not in tokenizer.tokenize("Qx7 + wjz/é")


@given(st.lists(st.sets(st.integers(0, 400), min_size=2, max_size=3), min_size=60, max_size=80), st.integers(0, 9))
def test_the_parts_share_no_concept_and_no_term(groups, seed):
    groups = [*groups, *({1000 + i, 2000 + i} for i in range(20))]
    whole = Terminology.of(Atom(str(i), f"t{n}", False) for i, group in enumerate(groups) for n in group)
    parts = split(whole, 0.2, np.random.default_rng(seed))
    assert all(map(len, parts))
    assert sum(len(set(part.concept)) for part in parts) == len(groups)
    assert sum(len(set(part.text)) for part in parts) == len(whole.texts)


def test_examples_are_labelled_rightly_and_close_negatives_are_close():
    pool = Pool(terms := invented())
    drawn = pool.draw(500, np.random.default_rng(0))
    anchors, partners = drawn[:, :1], pool.partners(drawn)
    assert (partners != anchors).all()
    assert ((terms.concept[partners] == terms.concept[anchors]) == IS_SYNONYM).all()
    cosine = {
        kind: pool.index.cosines(terms.terms(anchors[:, 0]), terms.terms(rows)).mean()
        for kind, rows in zip(KINDS, partners.T, strict=True)
    }
    assert cosine["close"] > 0.4 > 0.2 > cosine["random"]


def test_a_concept_with_a_shared_term_is_no_negative():
    twins = [("a", "heart"), ("a", "cor"), ("b", "heart"), ("b", "hearts"), ("c", "heat"), ("d", "lung")]
    pool = Pool(terms := Terminology.of(Atom(*each, False) for each in twins))
    negatives = pool.partners(pool.draw(100, np.random.default_rng(0)))[:, IS_SYNONYM == 0]
    assert set(terms.terms(negatives.ravel())) == {"heat", "lung"}


def corpus_at(run, step):
    batch = run[step]
    return run.pool.corpus(batch)


def test_pools_take_turns_and_any_step_can_be_drawn_alone(monkeypatch):
    monkeypatch.setattr(examples, "_TERMS_IN_A_POOL", 200)
    terms = invented()
    run = Examples(terms, 8, 400, 0)
    seen = [corpus_at(run, step) for step in range(0, 400, 7)]
    assert len(run.pool.terminology) < 210
    assert len(np.unique(np.concatenate(seen)[..., :2])) > 0.95 * len(terms)
    assert (corpus_at(Examples(terms, 8, 400, 0), 280) == seen[40]).all()


def test_search_in_blocks_finds_the_same_cosines_as_comparing_all(monkeypatch):
    monkeypatch.setattr(ngrams, "TEXTS_IN_A_BLOCK", 100)
    texts = invented().texts
    index, queries = NgramIndex(texts), random.Random(0).sample(texts, 5)
    query, text, cosine = index.nearest([*queries, "?"], 7)
    assert cosine == pytest.approx(index.cosines([queries[i] for i in query], [texts[i] for i in text]), abs=1e-5)
    for i, term in enumerate(queries):
        assert cosine[query == i] == pytest.approx(np.sort(index.cosines([term] * len(texts), texts))[:-8:-1], abs=1e-5)


def test_masking_follows_bert():
    tokens = np.tile([2, *range(10, 50), 3, 0], (400, 1))
    corrupted, chosen = mask(tokens, [0, 2, 3], 4, 1000, np.arange(400))
    assert (corrupted == tokens)[chosen == 0].all()
    assert not chosen[:, [0, -2, -1]].any()
    assert chosen.sum() / (400 * 40) == pytest.approx(0.15, abs=0.01)
    shares = [(corrupted == 4)[chosen == 1].mean(), (corrupted == tokens)[chosen == 1].mean()]
    assert shares == pytest.approx([0.8, 0.1], abs=0.03)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=9), st.lists(st.integers(0, 5), min_size=1, max_size=9))
def test_metrics_agree_with_their_definitions(good, bad):
    scores, positive = np.array(good + bad, float), np.arange(len(good + bad)) < len(good)
    found, hits, false = Metrics.of(scores, positive, 3), sum(s >= 3 for s in good), sum(s >= 3 for s in bad)
    assert found.auc == pytest.approx(np.mean([(g > b) + (g == b) / 2 for g in good for b in bad]))
    assert (found.precision, found.recall) == (hits / max(1, hits + false), hits / len(good))
    assert found.accuracy == (hits + len(bad) - false) / len(scores)
    best = Metrics.of(scores, positive, best_f1_threshold(scores, positive))
    assert best.f1 == max(Metrics.of(scores, positive, t).f1 for t in range(6))


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.tsv", 'Cyst, renal\tkidney cyst\n5" nail\tnagel é\n'),
        ("a.txt", '\ufeffTerm 1\tTerm 2\t\r\n"Cyst, renal"\t kidney cyst\t\r\n\t\t\r\n"5"" nail"\tnagel é\t'),
        ("a.csv", 'term_a,term_b\r"Cyst, renal",kidney cyst\r\r"5"" nail",nagel é\r'),
        ("a.csv", 'sep=;\r\nCyst, renal;kidney cyst\r\n"5"" nail";nagel é'),
        ("a.CSV", 'Cyst, renal;kidney cyst;\n"5"" nail";nagel é;\n;;\n'),
    ],
)
def test_pairs_may_come_from_a_spreadsheet(tmp_path, name, saved):
    (tmp_path / name).write_bytes(saved.encode())
    assert read_pairs(tmp_path / name) == [["Cyst, renal", "kidney cyst"], ['5" nail', "nagel é"]]


@pytest.mark.parametrize("line", ["alone", "a\tb\tc", "\tb", '"open\tb'])
def test_a_malformed_line_is_reported_with_its_number(tmp_path, line):
    (tmp_path / "a.tsv").write_text(f"a\tb\n\n{line}\nc\td\n")
    with pytest.raises(InputError, match=r"a\.tsv, line 3:"):
        read_pairs(tmp_path / "a.tsv")
