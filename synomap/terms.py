"""The Python interface to the relation model and to UBERT. torch is imported on first use."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from alignment_format.files import InputError, Location, local_path
from alignment_format.formats import RELATION_MODEL
from matcher.curation.outputs import Outputs
from matcher.runtime.progress import Progress, silent
from matcher.runtime.section import Config, listed
from matcher.settings import load_settings
from matcher.ubert.settings import Pretraining, SizeName, Variant
from synomap.options import as_text, column_changes

if TYPE_CHECKING:
    from matcher.bert.model import Bert
    from matcher.lookup.concepts import Proposal
    from matcher.ubert.card import Report
    from matcher.ubert.evaluation import Place

Files = Location | Sequence[Location]


def learn(terms: Files, output: Location, *, config: Config = None, progress: Progress = silent) -> None:
    """Train a relation model on ontologies and on WordNet's folder, and write it to the file `output`."""
    from matcher.learning.training import train
    from matcher.ontology import read_ontology
    from matcher.ubert.wordnet import is_wordnet, read_wordnet

    paths, labels = [local_path(each) for each in listed(terms)], load_settings("fast", config).labels
    outputs = Outputs([output], [*paths, config])
    RELATION_MODEL.check(local_path(output))
    outputs.spare_decisions()
    wordnet = next((read_wordnet(path) for path in paths if is_wordnet(path)), None)
    ontologies = [read_ontology(path, labels, progress=progress) for path in paths if not is_wordnet(path)]
    outputs.spare(path for each in ontologies for path in each.imported)
    outputs.write([(output, train(ontologies, wordnet, progress).to_bytes())])


def pretrain(
    terms: Files,
    output: Location,
    *,
    variant: Variant | None = None,
    literature: Files = (),
    init: Location | None = None,
    size: SizeName | None = None,
    max_steps: int | None = None,
    languages: Sequence[str] | None = None,
    vocabularies: Sequence[str] | None = None,
    suppressed: bool | None = None,
    config: Config = None,
    device: str | None = None,
    seed: int | None = None,
    progress: Progress = silent,
    **columns: Any,
) -> "Report | None":
    """Train a synonymy model on MRCONSO.RRF, ontologies or tables, test it, and save it in the folder `output`.

    The options are those of `synomap pretrain`. Of several processes, only the first returns the report.
    """
    changes = {
        "variant": variant,
        "init": as_text(init),
        "size": size,
        "max_steps": max_steps,
        "seed": seed,
        "labels": {"columns": column_changes(**columns)},
    }
    settings = _settings(config, device, languages, vocabularies, suppressed).changed(changes, "the options")
    from matcher.lookup import concepts
    from matcher.ubert import pretrain as run

    def placer(bert: "Bert") -> "Place":
        return lambda new, rest: [(x.nearest, not x.concept) for x in concepts.place_terms(bert, new, rest, progress)]

    return run.pretrain(listed(terms), listed(literature), output, settings, placer, progress)


def score_synonyms(
    model: Location,
    pairs: Sequence[Sequence[str]],
    *,
    config: Config = None,
    device: str | None = None,
    progress: Progress = silent,
) -> list[float]:
    """For each pair of terms, the probability that they are synonyms."""
    from matcher.ubert import synonyms

    pairs = [_texts(pair, 2) for pair in pairs]
    bert = synonyms.synonymy_model(_settings(config, device).bert.changed({"model": as_text(model)}))
    return synonyms.score_pairs(bert, pairs, progress)


def place_terms(
    model: Location,
    terms: Sequence[str],
    terminology: Files,
    *,
    languages: Sequence[str] | None = None,
    vocabularies: Sequence[str] | None = None,
    suppressed: bool | None = None,
    config: Config = None,
    device: str | None = None,
    outputs: Outputs | None = None,
    progress: Progress = silent,
) -> "list[Proposal]":
    """For each term, its concept in MRCONSO.RRF or the ontologies, or None for a new concept.

    The `outputs` that the caller means to write are checked against all that the ontologies import.
    """
    from matcher.lookup import concepts
    from matcher.ubert import synonyms
    from matcher.ubert.sources import read_terminology

    terms, settings = _texts(terms), _settings(config, device, languages, vocabularies, suppressed)
    bert = synonyms.synonymy_model(settings.bert.changed({"model": as_text(model)}))
    known = read_terminology(listed(terminology), settings.umls, settings.labels)
    if outputs:
        outputs.spare(known.files)
    return concepts.place_terms(bert, terms, known, progress)


def _texts(given: Any, count: int | None = None) -> list[str]:
    """Terms as a list. One text is one term, and not a list of its letters."""
    texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(each, str) for each in texts) or count not in (None, len(texts)):
        raise InputError(f"{given!r:.80} is not a {'pair' if count else 'list'} of terms. Give each term as text.")
    return texts


def _settings(
    config: Config,
    device: str | None,
    languages: Sequence[str] | None = None,
    vocabularies: Sequence[str] | None = None,
    suppressed: bool | None = None,
) -> Pretraining:
    umls = {
        "languages": listed(languages) or None,
        "vocabularies": listed(vocabularies) or None,
        "suppressed": suppressed,
    }
    return Pretraining().configured(config).changed({"bert": {"device": device}, "umls": umls}, "the options")
