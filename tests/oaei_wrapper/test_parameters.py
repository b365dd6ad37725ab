import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from alignment_format import InputError
from oaei_wrapper.parameters import MAX_BYTES, MAX_DEPTH, Parameters, read_parameters

OAEI = "http://oaei.ontologymatching.org/"
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("parameters") / "parameters.rdf"

    def write_and_read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_parameters(path)

    return write_and_read


@given(
    st.sampled_from(["fast", None]),
    st.none() | st.floats(0, 1),
    st.booleans(),
    st.dictionaries(st.text().map("other {}".format), VALUES, max_size=3),
    st.sampled_from([json.dumps, lambda value: json.dumps(value, indent="\t"), yaml.safe_dump]),
)
def test_json_and_yaml_mean_the_same_whatever_else_they_hold(read, preset, threshold, classes, others, dump):
    document = {"preset": preset, "threshold": threshold, f"{OAEI}matchingClasses": classes, **others}
    assert read(dump(document)) == Parameters(preset, threshold, classes=classes)


@given(st.binary(min_size=1) | st.text("{}[]:,-?&*!|>'\"\\%# \n\tUa0", min_size=1))
def test_any_bytes_give_parameters_or_one_line_that_names_the_file(read, content):
    try:
        outcome = read(content)
    except InputError as error:
        outcome = str(error)
    assert outcome == Parameters() or ("parameters.rdf" in outcome and "\n" not in outcome)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("# nothing\n", Parameters()),
        ("---\n", Parameters()),
        ("threshold:\npreset: ~", Parameters()),
        ('\ufeff{"threshold": "0.5"}\r\n', Parameters(threshold=0.5)),
        ("threshold: 1e-3".encode("utf-16"), Parameters(threshold=0.001)),
        ('{" Threshold": 0.5, "preset": " fast ", "other/threshold": 1}', Parameters("fast", 0.5)),
        ("sourceLanguage: deu\ntarget_language: ' no'", Parameters(source_language="deu", target_language="no")),
        ("https://oaei.ontologymatching.org/matchingclasses: false", Parameters(classes=False)),
        ("threshold: .9", Parameters(threshold=0.9)),
        ("threshold: 1", Parameters(threshold=1)),
        (f"{OAEI}matchingClasses: No", Parameters(classes=False)),
        (f"{OAEI}jenaOntModelSpec: !!org.apache.jena.OntModelSpec {{a: 1}}\npreset: fast", Parameters("fast")),
        ("a: !!python/object/apply:sys.exit [1]", Parameters()),
        ('{"a":' * MAX_DEPTH + "1" + "}" * MAX_DEPTH, Parameters()),
    ],
)
def test_ways_of_writing_them(read, content, expected):
    assert read(content) == expected


@pytest.mark.parametrize("shape", ["[{}]", "{{<<: [{}]}}"])
def test_aliases_are_not_expanded(read, shape):
    levels = [f"a{n + 1}: &a{n + 1} {shape.format(', '.join([f'*a{n}'] * 20))}" for n in range(12)]
    bomb = "\n".join(["a0: &a0 {x: y}", *levels])
    assert read(bomb) == Parameters()
    with pytest.raises(InputError, match="at `preset`"):
        read(f"{bomb}\npreset: *a12")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("threshold=0.9", "not a map"),
        ("[1]", "not a map"),
        (f"sourceLanguage: de\n{OAEI}sourceLanguage: fr", "sourceLanguage is given twice"),
        ("a: 1\nb: [", "at line 2"),
        ('a: "\\UFFFFFFFF"', "neither JSON nor YAML"),
        ("a: &a [*a]", "recursive"),
        ("threshold: 0,9", "at `threshold`"),
        ('{"threshold": NaN}', "at `threshold`"),
        ('{"threshold": true}', "at `threshold`"),
        (f"{OAEI}matchingClasses: maybe", "matchingClasses"),
        ('{"a":' * (MAX_DEPTH + 1) + "1" + "}" * (MAX_DEPTH + 1), "nested more than 32"),
        pytest.param("[" * MAX_BYTES, "nested more than 32", id="deep JSON"),
        pytest.param("- " * (MAX_BYTES // 2), "nested more than 32", id="deep YAML"),
        pytest.param("#" * (MAX_BYTES + 1), "larger than 256 KiB", id="large"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
