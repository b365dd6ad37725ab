"""Every number that matters, and the presets. docs/settings.md describes each for users."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from alignment_format.files import InputError
from matcher.runtime.migration import migrated
from matcher.runtime.section import Config, Section

Count = Annotated[int, Meta(ge=0)]
Size = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]
Weight = Annotated[float, Meta(ge=-100, le=100)]
Iri = Annotated[str, Meta(pattern="^(https?://|urn:|file:)")]
Language = Annotated[str, Meta(pattern="^([A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*)?$")]
MappingSet = Literal["src2tgt", "tgt2src", "combined"]
KindName = Literal["classes", "object-properties", "data-properties", "rdf-properties", "individuals"]

SHIPPED_JUDGE = "shipped"
"""As `bert.model`, this names the UBERT that comes with the package."""
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")

_OBO = "http://purl.obolibrary.org/obo/"
_OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"
_FMA = "http://purl.org/sig/ont/fma/"
_EFO = "http://www.ebi.ac.uk/efo/"


class Columns(Section, frozen=True):
    """The headings of a table's columns, where they are not the usual ones. Each table uses those that it has."""

    id: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    parent: tuple[str, ...] = ()
    definition: tuple[str, ...] = ()
    sheet: str = ""


class Labels(Section, frozen=True):
    """The annotation properties that give each kind of label."""

    preferred: tuple[Iri, ...] = (
        "http://www.w3.org/2000/01/rdf-schema#label",
        f"{_SKOS}prefLabel",
        f"{_SKOS_XL}prefLabel",
        f"{_NCIT}P108",
        f"{_NCIT}Preferred_Name",
        f"{_OBO}NCIT_P108",
        f"{_FMA}preferred_name",
    )
    exact: tuple[Iri, ...] = (
        f"{_OBO_IN_OWL}hasExactSynonym",
        f"{_SKOS}altLabel",
        f"{_SKOS_XL}altLabel",
        f"{_OBO}IAO_0000111",
        f"{_OBO}IAO_0000118",
        f"{_NCIT}P90",
        f"{_NCIT}FULL_SYN",
        f"{_NCIT}Synonym",
        f"{_OBO}NCIT_P90",
        f"{_FMA}synonym",
        f"{_FMA}non-English_equivalent",
        f"{_EFO}alternative_term",
    )
    related: tuple[Iri, ...] = (
        f"{_OBO_IN_OWL}hasRelatedSynonym",
        f"{_OBO_IN_OWL}hasSynonym",
        f"{_SKOS}hiddenLabel",
        f"{_SKOS_XL}hiddenLabel",
    )
    narrow: tuple[Iri, ...] = (f"{_OBO_IN_OWL}hasNarrowSynonym",)
    broad: tuple[Iri, ...] = (f"{_OBO_IN_OWL}hasBroadSynonym",)
    definition: tuple[Iri, ...] = (
        f"{_OBO}IAO_0000115",
        f"{_SKOS}definition",
        f"{_OBO_IN_OWL}hasDefinition",
        f"{_NCIT}P97",
        f"{_NCIT}DEFINITION",
        f"{_FMA}definition",
        f"{_EFO}definition",
        "http://purl.org/dc/terms/description",
        "http://purl.org/dc/elements/1.1/description",
        "http://www.w3.org/2000/01/rdf-schema#comment",
    )
    """The first of these that an entity has gives its definition."""
    cross_reference: tuple[Iri, ...] = (f"{_OBO_IN_OWL}hasDbXref", f"{_SKOS}exactMatch")
    columns: Columns = Columns()


class Inputs(Section, frozen=True):
    """Which entities of the two ontologies are matched, and what is read besides the two files."""

    kinds: tuple[KindName, ...] = ("classes", "object-properties", "data-properties", "rdf-properties")
    individual_types: tuple[str, ...] = ()
    excluded_individual_types: tuple[str, ...] = ()
    source_language: Language = ""
    target_language: Language = ""
    source_filter: tuple[Annotated[str, Meta(min_length=1)], ...] = ()
    target_filter: tuple[Annotated[str, Meta(min_length=1)], ...] = ()
    match_imports: bool = False
    fetch_imports: bool = False
    cross_references: bool = True


class Corpora(Section, frozen=True):
    """How the pairs of synonyms and non-synonyms for training are drawn."""

    ids: bool = True
    soft_negatives: Count = 2
    hard_negatives: Count = 2
    trim_background: bool = True
    validation_share: Annotated[float, Meta(ge=0, lt=1)] = 0.2


class Training(Section, frozen=True):
    """How BERT is fine-tuned."""

    epochs: Positive = 3.0
    max_steps: Count | None = None
    batch_size: Size = 32
    learning_rate: Positive = 5e-5
    warmup_share: Share = 0.06
    validate_every: Positive = 0.1
    tune_embeddings: bool = True


class Bert(Section, frozen=True):
    """Which pretrained models are used, and how they are run."""

    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    multilingual_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    device: str = "auto"
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    max_tokens: Annotated[int, Meta(ge=8)] = 128
    batch_tokens: Size = 2048
    gpu_batch_tokens: Size = 65_536


class Prediction(Section, frozen=True):
    """How many candidates each entity gets, and how BERTMap chooses among them."""

    candidates: Size = 200
    string_match: bool = True
    mapping_set: MappingSet = "combined"


class Encoder(Section, frozen=True):
    """The word vectors that `fast` and `default` train on the inputs, and the search for neighbours by them."""

    width: Size = 128
    max_steps: Count = 120
    batch_size: Size = 256
    learning_rate: Positive = 0.2
    temperature: Annotated[float, Meta(ge=0.03, le=10)] = 0.1
    max_exact_pairs: Count = 300_000_000


class Scorer(Section, frozen=True):
    """How the scores become a confidence."""

    relation_model: str = ""
    shrinkage: Positive = 0.02
    xref: Weight = 1.0
    clash: Weight = 5.0
    hint: Weight = 2.0
    decision: Weight = 2.0


class Judge(Section, frozen=True):
    """How much work the judge does in `default`."""

    max_pairs: Count = 1000
    gpu_max_pairs: Count = 20_000


class Settings(Section, frozen=True):
    """All the settings of a match. The defaults are BERTMap's, but for the model; `PRESETS` has the named choices."""

    stages: Annotated[tuple[str, ...], Meta(min_length=1)] = (
        "subword-index",
        "string-match",
        "classifier",
        "best-per-class",
    )
    threshold: Share | None = 0.999
    repair: bool = True
    one_to_one: bool = False
    subsumptions: bool = False
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    inputs: Inputs = Inputs()
    labels: Labels = Labels()
    corpora: Corpora = Corpora()
    training: Training = Training()
    bert: Bert = Bert()
    prediction: Prediction = Prediction()
    encoder: Encoder = Encoder()
    scorer: Scorer = Scorer()
    judge: Judge = Judge()


def _baseline(scorer: str, threshold: float) -> Settings:
    """BERTMap's stages with another scorer in place of the classifier."""
    return Settings(stages=("subword-index", "string-match", scorer, "best-per-class"), threshold=threshold)


# The runs of stages that `fast` and `default` have in common.
_SEARCH = ("nearest", "self-training", "self-training", "nearest", "extension")
_WEIGHING = ("labels", "structure", "scorer", "structure", "scorer")
_FINISH = ("threshold", "repair")
_EVERY_KIND = Inputs(kinds=get_args(KindName))

PRESETS = {
    "default": Settings(
        stages=(*_SEARCH, "bert-labels", *_WEIGHING, "bert-judge", "scorer", *_FINISH),
        threshold=None,
        inputs=_EVERY_KIND,
        prediction=Prediction(candidates=6),
        training=Training(learning_rate=2e-4, tune_embeddings=False),
        bert=Bert(model=SHIPPED_JUDGE),
    ),
    "fast": Settings(
        stages=(*_SEARCH, *_WEIGHING, *_FINISH),
        threshold=None,
        inputs=_EVERY_KIND,
        prediction=Prediction(candidates=6),
    ),
    "paper": Settings(bert=Bert(model="emilyalsentzer/Bio_ClinicalBERT")),
    "string-match": Settings(stages=("shared-labels", "threshold")),
    "edit-similarity": _baseline("edit-similarity", 0.9),
    "mean-embeds": _baseline("mean-embeds", 0.95),
    "cls-embeds": _baseline("cls-embeds", 0.98),
}


def load_settings(preset: str = "default", config: Config = None) -> Settings:
    """A preset, changed by a configuration if one is given."""
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. Choose one of: {', '.join(PRESETS)}.")
    stages = {name: each.stages for name, each in PRESETS.items()}
    return PRESETS[preset].configured(config, lambda changes: migrated(changes, preset, stages))
