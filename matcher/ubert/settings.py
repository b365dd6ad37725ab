"""The settings of pretraining. docs/ubert.md describes each for users."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from matcher.runtime.section import Section
from matcher.settings import Bert, Count, Labels, Positive, Size

Variant = Literal["sp", "mlm-sp", "literature-mlm-sp"]
SizeName = Literal["tiny", "mini", "small", "medium", "base"]


class Shape(NamedTuple):
    """The size of a new network, and the learning rate that suits it."""

    layers: int
    width: int
    vocabulary: int
    learning_rate: float


SHAPES: dict[SizeName, Shape] = {
    "tiny": Shape(2, 128, 4000, 1e-3),
    "mini": Shape(4, 256, 8000, 5e-4),
    "small": Shape(4, 512, 16_000, 3e-4),
    "medium": Shape(8, 512, 30_000, 2e-4),
    "base": Shape(12, 768, 30_000, 1e-4),
}
LEARNING_RATE_AFTER_INIT = 1e-4


class Umls(Section, frozen=True):
    """Which atoms of MRCONSO.RRF count. An empty list lets all through."""

    languages: tuple[str, ...] = ("ENG",)
    vocabularies: tuple[str, ...] = ()
    suppressed: bool = False


class Pretraining(Section, frozen=True):
    """Every setting of `synomap pretrain`."""

    variant: Variant = "sp"
    init: str | None = None
    layers: Size | None = None
    size: SizeName | None = None
    vocabulary: Annotated[int, Meta(ge=100)] | None = None
    epochs: Positive = 1.0
    max_steps: Size | None = None
    mlm_share: Positive = 0.5
    batch_size: Size = 16
    related_pairs: Count = 2
    learning_rate: Positive | None = None
    tune_embeddings: bool = True
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    held_out_share: Annotated[float, Meta(ge=0, le=0.3)] = 0.1
    test_terms: Annotated[int, Meta(ge=10)] = 3000
    max_passages: Size = 2_000_000
    siamese: bool = True
    checkpoint_seconds: Count = 120
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    umls: Umls = Umls()
    labels: Labels = Labels()
    bert: Bert = Bert(max_tokens=96)

    @property
    def shape(self) -> Shape:
        """The shape that `size` names. The default is "tiny"."""
        return SHAPES[self.size or "tiny"]
