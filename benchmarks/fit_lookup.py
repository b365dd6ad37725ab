"""Fit the weights by which terms are looked up, and write them to matcher/lookup/weights.json.

Most examples are labels of the TERMINOLOGIES that are looked up in what is left without them, or without their class.
Every second term of each real task adds what free text is like. Those say which class is the answer, not its relation.
"""

import csv
import logging
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.fit_scorer import held_out_terminologies, write
from benchmarks.monotone import fit
from matcher.decision.network import Network
from matcher.lookup.engine import CANDIDATES, MEANING, Engine, doubtful
from matcher.lookup.index import TermIndex
from matcher.lookup.search import LOOKUP_EVIDENCE
from matcher.lookup.weighing import LEADS, WEIGHTS, leads, weighed
from matcher.ontology import Label, LabelKind, Ontology, read_ontology
from matcher.pairs import Pairs
from matcher.runtime.arrays import Mask, at
from matcher.runtime.progress import silent
from matcher.settings import PRESETS, Settings

_TERMS_OF_A_TERMINOLOGY = 3000
# What a dealt term is: a label that stays, a label that is taken out, or the name of a class that is taken out.
_SHARES = (0.3, 0.35, 0.35)
_SHARE_MISTYPED = 0.12
_WEIGHT_OF_A_REAL_TASK = 4.0
_HIDDEN_UNITS = 8


class Example(NamedTuple):
    engine: Engine
    terms: Sequence[str]
    pairs: Pairs
    is_answer: Mask
    is_same: Mask | None = None
    is_wider: Mask | None = None

    @property
    def weight(self) -> float:
        return 1 if self.is_same is not None else _WEIGHT_OF_A_REAL_TASK


def searched(ontology: Ontology, terms: Sequence[str], settings: Settings) -> tuple[Engine, Sequence[str], Pairs]:
    engine = Engine(TermIndex.of(ontology, settings, silent), settings)
    return engine, terms, engine.search.candidates(terms, CANDIDATES)


def mistyped(text: str, rng: np.random.Generator) -> str:
    """The text with a letter left out, doubled, changed or swapped with the next."""
    i = int(rng.integers(1, max(2, len(text) - 1)))
    slips = ("", text[i : i + 1] * 2, "aeiorst"[rng.integers(7)])
    kind = rng.integers(4) if text[i - 1 : i + 2].isalpha() else -1
    return (
        text
        if kind < 0
        else text[:i] + (text[i : i + 2][::-1] + text[i + 2 :] if kind == 3 else slips[kind] + text[i + 1 :])
    )


def dealt_example(terminology: Ontology, settings: Settings, rng: np.random.Generator) -> Example:
    labels, asked, gone = list(terminology.labels), list[tuple[int, str]](), set[int]()
    for own in rng.permutation(len(labels))[: min(_TERMS_OF_A_TERMINOLOGY, len(labels) // 3)].tolist():
        exact, kind = [x for x in labels[own] if x.kind <= LabelKind.EXACT], rng.choice(3, p=_SHARES)
        if not exact or (kind == 1 and len(exact) < 2):
            continue
        label = exact[rng.integers(len(exact)) * (kind == 1 or rng.random() < 0.3)]
        asked.append((own, mistyped(label.text, rng) if rng.random() < _SHARE_MISTYPED else label.text))
        if kind == 1:
            # Some terminologies list each name in every order and number, and those would give the answer away.
            first, *rest = [x for x in labels[own] if _letters(x.text) != _letters(label.text)] or [label]
            labels[own] = (Label(LabelKind.PREFERRED, first.text), *rest)
        elif kind == 2:
            labels[own] = ()
            gone.add(own)
    engine, terms, pairs = searched(replace(terminology, labels=tuple(labels)), [text for _, text in asked], settings)
    origin = np.array([own for own, _ in asked])[pairs.source]
    is_same, is_parent = origin == pairs.target, at(terminology.graph(terminology.is_a), origin, pairs.target) > 0
    is_answer = is_same | (is_parent & np.isin(origin, list(gone)))
    return Example(engine, terms, pairs, is_answer, is_same, at(terminology.ancestors, origin, pairs.target) > 0)


def _letters(text: str) -> list[str]:
    return sorted(filter(str.isalnum, text.lower().replace("s", "")))


def real_example(folder: Path, half: int = 0) -> Example:
    rows = list(csv.DictReader((folder / "answers.tsv").read_text("utf-8").splitlines(), delimiter="\t"))[half::2]
    ontology = read_ontology(folder / "ontology.rdf")
    engine, terms, pairs = searched(ontology, [row["term"] for row in rows], PRESETS["fast"])
    ends = zip(pairs.source.tolist(), pairs.target.tolist(), strict=True)
    return Example(
        engine, terms, pairs, np.array([ontology.entities[c] in rows[term]["answers"].split("|") for term, c in ends])
    )


def fit_lookup(examples: Sequence[Example]) -> dict[str, Network]:
    def fitted(column: str, directions: Mapping[str, float], prior: Network | None = None) -> Network:
        chosen = [each for each in examples if getattr(each, column) is not None]
        tables = (x.pairs.scored(**leads(x.pairs, prior(x.pairs.scores))) if prior else x.pairs for x in chosen)
        shares = (x.weight / len(x.pairs) for x in chosen)
        weights = np.repeat(list(shares), [len(each.pairs) for each in chosen])
        truth = np.concatenate([getattr(each, column) for each in chosen])
        return fit(Pairs.joined(list(tables)).scores, directions, truth, weights, _HIDDEN_UNITS)

    prior = fitted("is_answer", LOOKUP_EVIDENCE)
    networks = {
        "prior": prior,
        "answer": fitted("is_answer", LEADS, prior),
        "same": fitted("is_same", LOOKUP_EVIDENCE | {"extra_words": -1, "label_count": 0}),
        "wider": fitted("is_wider", dict.fromkeys(LOOKUP_EVIDENCE, 0)),
    }
    return networks | {"meaning": fit_meaning(examples, networks)}


def fit_meaning(examples: Sequence[Example], networks: Mapping[str, Network]) -> Network:
    """The network by which the embedder revises the doubtful answers."""
    tables = []
    for each in examples:
        pairs = weighed(each.pairs, networks).scored(truth=1.0 * each.is_answer)
        pairs = pairs.where(np.isin(np.arange(len(pairs)), doubtful(pairs, len(each.terms))))
        weights = np.full(len(pairs), each.weight / len(each.terms))
        tables.append(pairs.scored(**each.engine.meaning_scores(each.terms, pairs), weight=weights))
    table = Pairs.joined(tables)
    return fit(table.scores, MEANING, table["truth"] > 0, table["weight"], _HIDDEN_UNITS // 2)


def dealt_examples(terminologies: Sequence[Path], wordnet: Path, model: Path) -> Iterator[Example]:
    held, settings = held_out_terminologies(terminologies, wordnet, model)
    return (dealt_example(each, settings, np.random.default_rng(0)) for each in held)


@click.command(help=__doc__)
@click.argument("terminologies", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--wordnet", required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--task", "tasks", multiple=True, type=Path, help="A folder with ontology.rdf and answers.tsv. Repeatable."
)
def main(terminologies: tuple[Path, ...], wordnet: Path, tasks: tuple[Path, ...]) -> None:
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        dealt = list(dealt_examples(terminologies, wordnet, Path(scratch, "relations.npz")))
        write(fit_lookup([*dealt, *map(real_example, tasks)]), WEIGHTS)


if __name__ == "__main__":
    main()
