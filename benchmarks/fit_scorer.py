"""Fit the scorer's weights, and write them to matcher/decision/weights.json.

Most examples are tasks that are dealt from a third of each of the TERMINOLOGIES. Their labels are compared by a
relation model that is trained on the other two thirds, so that it is as unsure of them as of a user's. Real tasks add
what terminologies lack: properties and other languages.
"""

import logging
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import msgspec
import numpy as np
import torch
from scipy.sparse.csgraph import depth_first_order
from threadpoolctl import threadpool_limits

from benchmarks.dealing import Dealer
from benchmarks.monotone import fit
from benchmarks.quality import without
from matcher.decision.network import MISSING, WEIGHTS, Network, shipped
from matcher.decision.rivalry import RIVALRY, rivalry
from matcher.decision.rulings import by_names
from matcher.decision.scorer import REVISING_SCORES, judged_scores, own_log_odds, revised, with_circumstances
from matcher.learning.training import train
from matcher.ontology import Kind, Ontology, read_ontology
from matcher.pairs import CONFIDENCE, Pairs
from matcher.pipeline import plan, run_stages
from matcher.relations.model import load_relation_model
from matcher.run.stage import stage
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Ints, Mask, incidence, logit
from matcher.settings import PRESETS, Settings
from matcher.task import Task, load_task
from matcher.ubert.wordnet import read_wordnet
from oaei_wrapper.track import Case

FAST, DEFAULT = PRESETS["fast"], PRESETS["default"].changed({"bert": {"device": "cpu"}})
EVIDENCE = {name: own for each in plan(FAST) for name, own in each.evidence.items()}
PRIOR = {
    "similarity": 1,
    **{name: own.direction for name, own in EVIDENCE.items()},
    **dict.fromkeys(("foreign", "label_count", "synonyms", "properties", "duplication"), 0),
    **{MISSING + name: 0 for name in ("context", "foreign")},
}
REVISIONS = {
    "meaning": {
        "own": 1,
        "meaning": 1,
        "placed_meaning": 1,
        "meaning_lead": 1,
        "spelling": 1,
        "imbalance": -1,
        "shared_labels": 1,
        "foreign": 0,
        "uses": 1,
        "ancestors": 1,
        "sure_overlap": 1,
    },
    "signature": {"own": 1, "signature": 1, "shared_labels": 1},
}
JUDGED = {
    **dict.fromkeys(("own", "bert", "embedding_lead", "embedding_lag"), 1),
    **dict.fromkeys(("embedding", "embedded", "best_rival", "similarity", "shared_words", "unvouched_difference"), 0),
}
_FOREIGN_RIVALRY = {
    **{x: RIVALRY[x] for x in ("own", "behind", "taken", "both_taken", "behind_a_namesake", "least_lead", "most_lead")},
    "imbalance": -1,
}
# How many tasks of each size are dealt from each terminology.
_TASKS_BY_SIZE = {6000: 9, 1500: 18, 400: 45, 80: 60, 12: 60}
_BLOCKS = 18
# Real tasks are few, so each counts as this many.
_WEIGHT_OF_A_REAL_TASK = 16.0
# True pairs count extra. The best threshold is half the F1, and the pipeline's is higher: it cannot know how many
# mappings were never candidates.
_WEIGHT_OF_A_DEALT_MAPPING = 1.4
_WEIGHT_OF_A_REAL_MAPPING = 1.7
_WEIGHT_OF_A_FOREIGN_MAPPING = 2.5
_HIDDEN_UNITS = 10


class Dealt(NamedTuple):
    task: Task
    reference: set[tuple[str, str]]
    origins: dict[str, int]
    """Each class's number in the `terminology`."""
    terminology: Ontology


class Example(NamedTuple):
    """One task's candidates, as the scorer is given them."""

    pairs: Pairs
    names: Ints
    truth: Mask
    weights: Floats


def example(task: Task, reference: set[tuple[str, str]], is_real: bool = False, until: int = 0) -> Example:
    """Run the task's stages up to its first `scorer`, or that at the index `until` among them."""
    found = []

    @stage("fitting", gives=[CONFIDENCE])
    def fitting(run: Run, pairs: Pairs) -> Pairs:
        iris, order = run.task.iris, 1 if run.task is task else -1
        ends = zip(pairs.source.tolist(), pairs.target.tolist(), strict=True)
        truth = np.array([(iris[one], iris[other])[::order] in reference for one, other in ends], bool)
        weights = (len(pairs) + 100) ** -0.5 * (pairs["clash"] == 0)
        if not is_real:
            weights = weights * np.where(truth, _WEIGHT_OF_A_DEALT_MAPPING, 1)
        else:
            is_foreign, is_class = (
                pairs.scores.get("foreign", 0) == 2,
                run.task.entities.kinds[pairs.source] == Kind.CLASS,
            )
            extra = np.where(is_foreign, _WEIGHT_OF_A_FOREIGN_MAPPING, np.where(is_class, _WEIGHT_OF_A_REAL_MAPPING, 1))
            weights = weights * _WEIGHT_OF_A_REAL_TASK * np.where(truth, extra, 1)
        found.append(Example(with_circumstances(run, pairs), run.text.lexicon.name, truth, weights))
        return pairs.scored(confidence=np.zeros(len(pairs)))

    stages = plan(task.settings)
    run_stages(task, [*stages[: [i for i, each in enumerate(stages) if each.name == "scorer"][until]], fitting])
    return found[0]


def real_examples(folders: Sequence[Path], settings: Settings) -> Iterator[Example]:
    for case in map(Case, folders):
        reference = {(source, target) for source, target, _ in case.reference().expected}
        yield example(load_task(case.source, case.target, settings), reference, is_real=True)


def held_out(terminology: Ontology) -> set[str]:
    """A third of the classes, in blocks of whole branches."""
    size = len(terminology)
    roots = np.setdiff1d(np.arange(size), terminology.is_a[:, 0])
    child, parent = np.vstack([terminology.is_a, np.column_stack([roots, np.full_like(roots, size)])]).T
    order = depth_first_order(incidence(parent, child, (size + 1, size + 1)), size, return_predecessors=False)[1:]
    return {terminology.entities[each] for i, each in enumerate(order) if i * _BLOCKS // len(order) % 3 == 1}


def held_out_terminologies(
    terminologies: Sequence[Path], wordnet_folder: Path, model: Path
) -> tuple[list[Ontology], Settings]:
    """A third of each source, and settings whose relation model has not seen those.

    That model is written to `model`, unless it is there.
    """
    wordnet = read_wordnet(wordnet_folder)
    sources = [*map(read_ontology, terminologies), wordnet.nouns]
    held = list(map(held_out, sources))
    *rest, nouns = (
        replace(each, labels=tuple(() if iri in own else x for iri, x in zip(each.entities, each.labels, strict=True)))
        for each, own in zip(sources, held, strict=True)
    )
    if not model.exists():
        model.write_bytes(train(rest, wordnet._replace(nouns=nouns)).to_bytes())
    thirds = [without(each, {*each.entities} - own) for each, own in zip(sources, held, strict=True)]
    return thirds, FAST.changed({"scorer": {"relation_model": str(model)}})


def dealt_tasks(terminologies: Sequence[Path], wordnet_folder: Path, model: Path) -> Iterator[Dealt]:
    """Deal tasks of all sizes from the `held_out_terminologies`."""
    (thirds, settings), rng = held_out_terminologies(terminologies, wordnet_folder, model), np.random.default_rng(0)
    for terminology in thirds:
        dealer = Dealer(terminology, load_relation_model(str(model)).dictionary)
        for size in (size for size, count in _TASKS_BY_SIZE.items() for _ in range(count)):
            source, target, reference, origins = dealer.deal(size, rng)
            if len(source) and len(target):
                yield Dealt(Task(source, target, settings), reference, origins, terminology)


def fitted(
    examples: Sequence[Example],
    scores_of: Callable[[Example], Mapping[str, Floats]],
    directions: Mapping[str, float],
    units: int = _HIDDEN_UNITS,
) -> Network:
    names, tables = {name.removeprefix(MISSING) for name in directions} | {"similarity"}, list(map(scores_of, examples))
    lacking = [np.full(len(each.pairs), np.nan, np.float32) for each in examples]
    scores = {name: np.concatenate([x.get(name, no) for x, no in zip(tables, lacking, strict=True)]) for name in names}
    truth, weights = (np.concatenate(column) for column in zip(*(each[2:] for each in examples), strict=True))
    return fit(scores, directions, truth, weights, units)


def own_of(each: Example, networks: Mapping[str, Network]) -> Floats:
    own = own_log_odds(each.pairs, networks["prior"], EVIDENCE, FAST.scorer.shrinkage)
    return revised(each.pairs, by_names(each.pairs, own), networks)


def rivalry_of(each: Example, networks: Mapping[str, Network]) -> dict[str, Floats]:
    own = own_of(each, networks)
    return rivalry(each.pairs, np.where(each.pairs["clash"] > 0, np.minimum(own, -FAST.scorer.clash), own), each.names)


def having(examples: Sequence[Example], score: str, wanted: bool = True) -> list[Example]:
    """The examples, with weight only on the pairs that have this score, or only on those that lack it."""
    has = (~np.isnan(each.pairs.scores.get(score, np.nan)) for each in examples)
    found = (each._replace(weights=each.weights * (own == wanted)) for each, own in zip(examples, has, strict=True))
    return [each for each in found if each.weights.any()]


def revision(examples: Sequence[Example], score: str, networks: Mapping[str, Network]) -> Network:
    """The network for one of the `REVISING_SCORES`, given those before it. With few examples, it is linear."""
    earlier = {
        name: networks[name] for name in ("prior", *REVISING_SCORES[: REVISING_SCORES.index(score)]) if name in networks
    }
    return fitted(having(examples, score), lambda x: {"own": own_of(x, earlier), **x.pairs.scores}, REVISIONS[score], 0)


def fit_fast(examples: Sequence[Example]) -> dict[str, Network]:
    """The networks that `fast` needs."""
    networks = {"prior": fitted(having(examples, "signature", wanted=False), lambda each: each.pairs.scores, PRIOR)}
    networks["signature"] = revision(examples, "signature", networks)
    return networks | {"rivalry": fitted(examples, lambda x: rivalry_of(x, networks), RIVALRY)}


def fit_foreign(examples: Sequence[Example], networks: Mapping[str, Network]) -> dict[str, Network]:
    """The networks with those added that `default` needs for inputs beyond English."""
    found = {**networks, "meaning": revision(examples, "meaning", networks)}
    network = fitted(having(examples, "meaning"), lambda x: rivalry_of(x, found), _FOREIGN_RIVALRY, 0)
    return found | {"foreign_rivalry": network}


def judged_examples(dealt: Sequence[Dealt]) -> list[Example]:
    """The pretrained models are slow, so they are asked about only some of the tasks."""
    changes = {"stages": DEFAULT.stages, "bert": msgspec.to_builtins(DEFAULT.bert)}
    tasks = ((replace(x.task, settings=x.task.settings.changed(changes)), x.reference) for x in dealt[::3])
    return [example(*each, until=-1) for each in tasks]


def fit_judge(examples: Sequence[Example]) -> Network:
    """The network `bert`."""
    return fitted(
        having(examples, "embedding"), lambda x: judged_scores(x.pairs, logit(x.pairs[CONFIDENCE])), JUDGED, 0
    )


def write(networks: Mapping[str, Network], path: Path = WEIGHTS) -> None:
    """Write the file with a line for each input."""
    text = msgspec.json.encode(networks).decode()
    path.write_text(text.replace('"inputs":{', '"inputs":{\n').replace("},", "},\n") + "\n", encoding="utf-8")
    shipped.cache_clear()


@click.command(help=__doc__)
@click.argument("terminologies", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--wordnet", required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--task", "tasks", multiple=True, required=True, type=click.Path(exists=True, path_type=Path), help="Repeatable."
)
@click.option("--foreign", multiple=True, required=True, type=Path, help="A task beyond English. Repeatable.")
@click.option("--keep-fast", is_flag=True, help="Fit only the networks that `default` adds to those of `fast`.")
def main(
    terminologies: tuple[Path, ...], wordnet: Path, tasks: tuple[Path, ...], foreign: tuple[Path, ...], keep_fast: bool
) -> None:
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        dealt = list(dealt_tasks(terminologies, wordnet, Path(scratch, "relations.npz")))
        if not keep_fast:
            write(fit_fast([*(example(*each[:2]) for each in dealt), *real_examples(tasks, FAST)]))
        write(networks := fit_foreign(list(real_examples(foreign, DEFAULT)), shipped()))
        write(networks | {"bert": fit_judge(judged_examples(dealt))})


if __name__ == "__main__":
    main()
