"""Pretraining, in order: terms, vocabulary, masked language modelling, synonymy prediction, test, model folder."""

import logging
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np
import torch

from alignment_format.files import InputError, Location, local_path
from matcher.bert.model import Bert
from matcher.bert.processes import process_group, rank, take_device
from matcher.bert.training import Objective, train
from matcher.runtime.progress import Progress, silent
from matcher.settings import Training
from matcher.ubert.card import Report, model_card
from matcher.ubert.directions import Directions
from matcher.ubert.evaluation import (
    Place,
    Scorer,
    direction_accuracy,
    held_out_pairs,
    pair_metrics,
    placing_results,
    string_similarities,
)
from matcher.ubert.examples import KINDS, Examples, Pool
from matcher.ubert.folder import Folder
from matcher.ubert.literature import read_literature
from matcher.ubert.masked import mlm_objective
from matcher.ubert.network import new_bert
from matcher.ubert.settings import LEARNING_RATE_AFTER_INIT, Pretraining
from matcher.ubert.sources import read_terminology
from matcher.ubert.split import split
from matcher.ubert.synonymy import Siamese, synonymy_objective

log = logging.getLogger(__name__)


def pretrain(
    sources: Sequence[Location],
    literature: Sequence[Location],
    output: Location,
    settings: Pretraining,
    placer: Callable[[Bert], Place],
    progress: Progress,
) -> Report | None:
    """Train a model on the terminology, test it, save it in `output` and return the report.

    `placer` gives the way in which users will place terms with a model, so that the test measures that.
    Of several processes, only the first tests and saves the model. The others return None.
    """
    _check(settings, literature)
    folder = Folder(local_path(output), settings)
    with process_group():
        take_device(settings.bert.device)
        if rank() == 0:
            folder.check()
        bert = Bert(settings.bert.changed({"model": settings.init}), settings.seed) if settings.init else None
        passages = read_literature(literature, settings.max_passages, settings.seed)
        terminology = read_terminology(sources, settings.umls, settings.labels)
        log.info("Read %d terms of %d concepts.", len(terminology), len(terminology.identifiers))
        rng = np.random.default_rng(settings.seed)
        parts = split(terminology, settings.held_out_share, rng)
        if rank() == 0:
            folder.claim(terminology, passages)
        terms = parts.training.terms()
        bert = bert or Bert(settings.bert, settings.seed, new_bert(terms, passages, settings))
        held_out = np.concatenate([parts.validation.text, parts.test.text])
        directions = Directions(
            terminology if settings.related_pairs else replace(terminology, ontologies=()), held_out, settings.seed
        )
        bert.reshape(settings.layers, has_direction=len(directions) > 0)
        bert.network.get_input_embeddings().requires_grad_(settings.tune_embeddings)
        _set_dropout(bert, settings.dropout)

        steps = settings.max_steps or math.ceil(settings.epochs * len(terms) / settings.batch_size)
        examples = Examples(parts.training, settings.batch_size, steps, settings.seed)
        validation, test = (held_out_pairs(part, settings.test_terms, rng) for part in parts[1:])
        checks = validation[: max(100, steps * settings.batch_size // 50)].reshape(-1, 3)
        rate = settings.learning_rate or (LEARNING_RATE_AFTER_INIT if settings.init else settings.shape.learning_rate)
        steps_taken, scorers = dict[str, int](), dict[str, Scorer]()

        def learn(stage: str, objective: Objective) -> None:
            shown = progress if rank() == 0 else silent
            objective.dtype = bert.dtype
            train(objective, Training(learning_rate=rate), settings.seed, shown, folder.checkpoint(stage))
            steps_taken[stage] = len(objective.batches)

        if settings.variant != "sp":
            corpora, size = [terms, passages] if passages else [terms], settings.batch_size * len(KINDS)
            learn("mlm", mlm_objective(bert, settings.init, corpora, size, math.ceil(settings.mlm_share * steps)))
        siamese = Siamese(bert) if settings.siamese else None
        learn("sp", synonymy_objective(bert, examples, directions, settings.related_pairs, checks))
        bert.mark_trained()
        scorers["UBERT"] = partial(bert.judge, terminology.texts, progress=progress)
        if siamese:
            learn("siamese", siamese.objective(examples, checks))
            scorers["Siamese"] = partial(siamese.judge, terminology.texts)
        if rank() != 0:
            return None

    scorers |= string_similarities(terminology, Pool(parts.training))
    report = Report(
        settings,
        files=[local_path(x).name if isinstance(x, str | os.PathLike) else "a table" for x in (*sources, *literature)],
        concepts={name: len(np.unique(part.concept)) for name, part in parts._asdict().items()},
        terms={name: len(part) for name, part in parts._asdict().items()},
        passages=len(passages),
        parameters=bert.network.num_parameters(),
        steps=steps_taken,
        pairs={name: pair_metrics(scorer, validation, test) for name, scorer in scorers.items()},
        placing=placing_results(terminology, parts.test, placer(bert), settings.test_terms, rng),
        directions=direction_accuracy(bert, directions, settings.test_terms),
    )
    metrics = msgspec.json.format(msgspec.json.encode(report))
    folder.finish(bert, {"README.md": model_card(report).encode(), "metrics.json": metrics})
    return report


def _check(settings: Pretraining, literature: Sequence[Location]) -> None:
    if bool(literature) != (settings.variant == "literature-mlm-sp"):
        raise InputError("--literature and --variant literature-mlm-sp go together. Give both or neither.")
    if settings.init and (settings.size or settings.vocabulary):
        raise InputError("A model that --init names keeps its size and vocabulary. Leave those settings out.")


def _set_dropout(bert: Bert, share: float) -> None:
    for layer in bert.network.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = share
