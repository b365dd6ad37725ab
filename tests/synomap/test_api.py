"""What the Python functions take."""

import numpy as np
import pytest

from alignment_format import InputError
from tests.matcher.ontology.samples import fast


@pytest.mark.parametrize("given", [{"H": "heart"}, 7, b"a.ttl", None, np.array(["heart", "lung"])])
def test_what_is_no_ontology_is_refused_with_what_is_accepted(target, given):
    for source, other, background in ((given, target, []), (target, given, []), (target, target, [given])):
        with pytest.raises(InputError, match=f"a path, a file: URL or an rdflib.Graph, not {type(given).__name__}"):
            fast(source, other, background=background)


def test_an_ontologys_text_is_not_taken_for_a_path(target):
    with pytest.raises(InputError, match="is text, not a path"):
        fast(target.read_text(), target)
