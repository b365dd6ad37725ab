import pytest

import synomap
from tests.support import ontology


@pytest.fixture
def fast(tmp_path):
    def match(source, target, source_parents=None, target_parents=None, **options):
        pair = (
            ontology(tmp_path / "a.ttl", source, source_parents),
            ontology(tmp_path / "b.ttl", target, target_parents),
        )
        return synomap.match(*pair, preset="fast", **options)

    return match
