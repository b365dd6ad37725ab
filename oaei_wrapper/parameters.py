"""MELT's `parameters`: one map of keys to values, in JSON or YAML."""

import json
import re
from pathlib import Path
from typing import Any, get_args

import msgspec
import yaml

from alignment_format.files import InputError, open_input
from matcher.runtime.notices import warn
from matcher.settings import Inputs, KindName, Language, Share

MAX_BYTES = 256 << 10
MAX_DEPTH = 32

_OAEI = "http://oaei.ontologymatching.org/"
# Standard keys that concern only MELT's own side, or the syntax, which is told from the content.
_FOR_MELT = (
    *("hintLang", "format", "serializationFolder", "useOntologyCache", "jenaOntModelSpec", "allowAlignmentRepair"),
    *("defaultParametersSerializationFormat", "defaultOntologySerializationFormat"),
    *("topicDistance", "topicDistanceNormalized"),
)
_YAML_WORDS = {"": None, "~": None, "null": None, **yaml.SafeLoader.bool_values}
_ADVICE = 'Give one JSON or YAML map, such as {"preset": "fast", "threshold": 0.9}.'


def _standard(key: str) -> Any:
    return msgspec.field(default=None, name=_OAEI + key)


class Parameters(msgspec.Struct, frozen=True):
    """The keys that change a match. MELT allows any others, so they are ignored."""

    preset: str | None = None
    threshold: Share | None = None
    subsumptions: bool | None = None
    one_to_one: bool | None = None
    classes: bool | None = _standard("matchingClasses")
    object_properties: bool | None = _standard("matchingObjectProperties")
    data_properties: bool | None = _standard("matchingDataProperties")
    rdf_properties: bool | None = _standard("matchingRDFProperties")
    individuals: bool | None = _standard("matchingInstances")
    individual_types: tuple[str, ...] | None = _standard("matchingInstanceTypes")
    excluded_individual_types: tuple[str, ...] | None = _standard("nonMatchingInstanceTypes")
    source_language: Language | None = _standard("sourceLanguage")
    target_language: Language | None = _standard("targetLanguage")

    def changes(self, inputs: Inputs) -> dict[str, Any]:
        """To the operator's settings, of which all that is not named stays. To list types is to ask for individuals."""
        asked = {name: getattr(self, name.replace("-", "_")) for name in get_args(KindName)}
        if self.individuals is None and self.individual_types:
            asked["individuals"] = True
        kinds = [name for name, wanted in asked.items() if (name in inputs.kinds if wanted is None else wanted)]
        rest = ("individual_types", "excluded_individual_types", "source_language", "target_language")
        plain = {key: getattr(self, key) for key in ("threshold", "subsumptions", "one_to_one")}
        return plain | {"inputs": {"kinds": kinds, **{key: getattr(self, key) for key in rest}}}


def _spelling(key: str) -> str:
    """What is left of a key without OAEI's namespace, case and separators: `source_language` is `sourceLanguage`."""
    return re.sub(r"^https?://oaei\.ontologymatching\.org/|[\s_-]", "", key.strip().lower())


_KEYS = {_spelling(field.encode_name): field.encode_name for field in msgspec.structs.fields(Parameters)}
_EXPECTED_KEYS = {*_KEYS, *map(_spelling, _FOR_MELT)}


def read_parameters(path: Path) -> Parameters:
    with open_input(path) as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 10} KiB. {_ADVICE}")
    try:
        document = _load(content)
        _check_depth(document)
    except RecursionError as error:
        raise InputError(f"{path} is nested more than {MAX_DEPTH} levels deep. {_ADVICE}") from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # The last two come from escapes beyond Unicode.
        raise InputError(f"{path} is neither JSON nor YAML: {_one_line(error)}. {_ADVICE}") from error
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a map of keys to values. {_ADVICE}")
    if ignored := [key.removeprefix(_OAEI) for key in document if _spelling(key) not in _EXPECTED_KEYS]:
        warn("These parameters have no effect: %.500r", ignored)
    values: dict[str, Any] = {}
    for written, raw in document.items():
        if (key := _KEYS.get(_spelling(written))) and (value := _typed(key, raw)) is not None:
            if key in values:
                raise InputError(f"In {path}: {key} is given twice, once as {written!r:.100}. Keep one of them.")
            values[key] = value
    try:
        return msgspec.convert(values, Parameters)
    except msgspec.ValidationError as error:
        raise InputError(f"In {path}: {str(error).replace('`$.', '`')}. docs/oaei.md lists the keys.") from error


def _load(content: bytes) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        # This loader builds only text, lists and maps. So Java's tags do no harm, and nothing expands an alias.
        return yaml.load(content, yaml.BaseLoader) or {}


def _typed(key: str, value: Any) -> Any:
    """What a text stands for. Java's Properties often hold numbers as text, so quotes make no difference."""
    if not isinstance(value, str):
        return value
    value = value.strip()
    if key.endswith("Language") and value.isalpha() and len(value) < 4:  # Norwegian is "no".
        return value
    try:
        return float(value)
    except ValueError:
        return _YAML_WORDS.get(value.lower(), value)


def _check_depth(document: Any) -> None:
    """Level by level, and each value once however many aliases it has."""
    level = [document]
    for _ in range(MAX_DEPTH):
        children = (
            each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)
        )
        level = list({id(c): c for group in children for c in group if isinstance(c, dict | list)}.values())
    if level:
        raise RecursionError


def _one_line(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"{error.problem} at line {error.problem_mark.line + 1}"
    return str(error).partition("\n")[0]
