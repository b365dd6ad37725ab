"""Settings that were written for 0.1.0."""

import pytest

from alignment_format import InputError
from matcher.settings import PRESETS, load_settings

ROUND = ["labels", "structure", "combiner", "self-training"]
FAST = ["nearest", *ROUND, *ROUND, "nearest", "extension", *ROUND[:3], "fixed-weights", "threshold", "repair"]


def test_old_defaults_become_the_new_ones_without_a_warning(caplog):
    config = {"stages": FAST, "combiner": {"rounds": 2}, "competition": {"veto": 5.0}, "encoder": {"anchor": 0.25}}
    assert load_settings("fast", config) == PRESETS["fast"]
    assert config["combiner"] == {"rounds": 2}
    assert not caplog.text


def test_moved_keys_keep_their_values_and_useless_ones_are_named(tmp_path, caplog):
    (path := tmp_path / "old.toml").write_text(
        "[combiner]\nxref_weight = 3\nrounds = 5\n[competition]\nhint = 1\nbias = 1"
    )
    scorer = load_settings("fast", path).scorer
    assert (scorer.xref, scorer.hint) == (3, 1)
    assert "no longer have an effect, and can be removed: combiner.rounds, competition.bias." in caplog.text


def test_an_own_list_of_stages_is_renamed(caplog):
    stages = ["bert-words", "nearest", "labels", "combiner", "fixed-weights", "threshold"]
    assert load_settings("default", {"stages": stages}).stages == ("nearest", "labels", "scorer", "threshold")
    assert "the stage bert-words" in caplog.text


def test_todays_settings_may_ask_for_an_old_default():
    assert load_settings("default", {"training": {"max_steps": 200}}).training.max_steps == 200
    assert load_settings("default", {"training": {"max_steps": 200}, "combiner": {}}).training.max_steps is None


@pytest.mark.parametrize("config", [{"combiner": {"round": 1}}, {"combiner": 1}, {"competition": {"hint": "x"}}])
def test_a_mistake_in_old_settings_is_still_an_error(config):
    with pytest.raises(InputError):
        load_settings("fast", config)
