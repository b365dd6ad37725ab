"""What a release stored opens whole. Each folder of samples goes with that release's examples."""

import shutil

import pytest

import synomap
from alignment_format import read_alignment
from matcher.known.rows import is_decision, remarks
from matcher.settings import load_settings
from tests.support import CLINIC, REGISTRY, table_rows, through_sssom_parse


@pytest.fixture
def released(shared):
    return shared / "released/97485b4"


def test_every_sample_has_a_test(shared):
    assert {str(path.relative_to(shared / "released")) for path in shared.glob("released/*/*")} == {
        f"97485b4/{name}"
        for name in (
            "alignment.rdf",
            "alignment.sssom.tsv",
            "alignment.tsv",
            "export.sssom.tsv",
            "settings.toml",
            "ubert",
        )
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", ["alignment.rdf", "alignment.sssom.tsv", "alignment.tsv", "export.sssom.tsv"])
def test_an_alignment_opens_whole_and_its_decisions_hold(released, tmp_path, caplog, name):
    text, stored = (released / name).read_text("utf-8"), read_alignment(released / name)
    assert len(stored.rows) == (text.count("<Cell>") if name.endswith(".rdf") else len(table_rows(text))) > 20
    assert name == "alignment.tsv" or all(c.scores and c.matched for c in stored if not is_decision(c))
    export = shutil.copyfile(released / name, tmp_path / name) if "sssom" in name else tmp_path / "new.sssom.tsv"
    given = export if "sssom" in name else released / name
    found = synomap.match(CLINIC, REGISTRY, preset="fast", input_alignment=given, export=export)

    def said(alignment):
        return {
            (c.cell, c.negated, is_decision(c), *remarks(c).items())
            for c in alignment.rows
            if is_decision(c) or remarks(c)
        }

    assert said(read_alignment(export)) == said(stored) == said(read_alignment(through_sssom_parse(export)))
    assert {c.cell for c in stored if is_decision(c)} <= found.cells
    assert found.cells.isdisjoint(c.cell for c in stored.rows if c.negated)
    assert not [each for each in caplog.records if each.name == "matcher.runtime.notices"]


def test_settings_that_spell_out_the_defaults_become_todays(released, caplog):
    assert load_settings("default", released / "settings.toml") == load_settings("default")
    assert len(synomap.match(CLINIC, REGISTRY, config=released / "settings.toml")) > 15
    assert not [each for each in caplog.records if each.name == "matcher.runtime.notices"]


def test_a_ubert_model_loads_with_all_its_weights(released):
    from safetensors.torch import load_file

    from matcher.ubert.settings import Pretraining
    from matcher.ubert.synonyms import synonymy_model

    folder = released / "ubert"
    loaded = synonymy_model(Pretraining().bert.changed({"model": str(folder)})).network.state_dict()
    stored = load_file(folder / "model.safetensors")
    assert all(stored[name].equal(weights) for name, weights in loaded.items())
    assert 0 <= synomap.score_synonyms(folder, [("heart attack", "cardiac infarction")])[0] <= 1
    assert len(synomap.place_terms(folder, ["heart attack"], CLINIC)) == 1
    assert len(synomap.match(CLINIC, REGISTRY, model=folder, max_steps=0)) > 15
