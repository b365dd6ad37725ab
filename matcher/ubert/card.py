"""The record of a run, and the model card that is made from it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import yaml

from matcher.ubert.evaluation import Placing
from matcher.ubert.metrics import Metrics
from matcher.ubert.settings import Pretraining

_PAIR_COLUMNS = ["Model", "Negatives", "Synonyms : not", "Accuracy", "Precision", "Recall", "F1", "AUC"]
_PLACING_COLUMNS = ["Placing by", "Terms", "Of them new", "Top-1 accuracy", "F1 for new concept"]


@dataclass(frozen=True)
class Report:
    """What a run of pretraining read and did, and its test results. It is saved as metrics.json."""

    settings: Pretraining
    files: list[str]
    concepts: dict[str, int]
    terms: dict[str, int]
    """The numbers of concepts and of terms in the training, validation and test parts."""
    passages: int
    parameters: int
    steps: dict[str, int]
    pairs: dict[str, dict[str, Metrics]]
    """The results on pairs of terms, by model and then by kind of negative."""
    placing: dict[str, Placing]
    directions: dict[str, float]
    """The accuracy on related pairs, for all and by their true relation. Empty if no source has a hierarchy."""

    def tables(self) -> str:
        """The test results in Markdown."""
        pairs = (
            [model, kind, f"{m.positives} : {m.negatives}", m.accuracy, m.precision, m.recall, m.f1, m.auc]
            for model, kinds in self.pairs.items()
            for kind, m in kinds.items()
        )
        placing = ([model, p.terms, p.new_terms, p.top_1, p.new_f1] for model, p in self.placing.items())
        tables = [_table(_PAIR_COLUMNS, pairs), *[_table(_PLACING_COLUMNS, placing)] * bool(self.placing)]
        directions = _table(["Related pairs", "Accuracy"], map(list, self.directions.items()))
        return "\n".join([*tables, directions] if self.directions else tables)


def model_card(report: Report) -> str:
    """The text of the model folder's README.md."""
    settings = report.settings
    metadata = {"library_name": "transformers", "pipeline_tag": "text-classification", "tags": ["ubert", "synonymy"]}
    start = f"continued from {_code(settings.init)}" if settings.init else "trained from scratch"
    data = _table(["Part", "Concepts", "Terms"], ([part, n, report.terms[part]] for part, n in report.concepts.items()))
    return f"""---
{yaml.safe_dump(metadata)}---

# UBERT

A BERT of {report.parameters:,} parameters that tells whether two terms are synonyms. Give it the terms in lower case,
as a sentence pair. Its second class is "synonym".
`synomap pretrain` made it: variant `{settings.variant}`, {start}, with
{" and ".join(f"{steps:,} steps of {stage}" for stage, steps in report.steps.items())}.
`metrics.json` has every setting and figure.

Use it with `synomap synonyms`, `synomap match --model` or `transformers.AutoModelForSequenceClassification`.

## Data

{", ".join(map(_code, report.files))}, with {report.passages:,} passages of literature. The licences of those files may
limit how the model can be shared.

{data}
## Results

All are on test concepts, which share no term with the training or validation concepts. Thresholds were chosen on the
validation concepts, except that of the placing baseline, which is its best on the test terms.

{report.tables()}"""


def _code(name: str) -> str:
    """A file's name, without its folder, as text that Markdown leaves alone."""
    return "`" + re.sub(r"[`\s]", " ", Path(name).name) + "`"


def _table(columns: list[str], rows: Iterable[list[object]]) -> str:
    cells = [columns, *([f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in cells)
