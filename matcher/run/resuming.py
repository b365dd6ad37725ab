"""Keeping the result of the finished stages in the work folder, and taking it up again."""

import logging
from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING

from matcher.pairs import Pairs
from matcher.run.result import Trace
from matcher.runtime.work import Work
from matcher.settings import FINE_TUNING
from matcher.task import Task

if TYPE_CHECKING:
    from matcher.bert.model import Bert

# Only repair reads the axioms, and its result is never kept.
_NOT_READ = ("axioms", "imported")

log = logging.getLogger(__name__)


class Finished:
    """One file for a run, with what its latest stage left: the pairs, and the state of the models."""

    def __init__(self, work: Work, task: Task, stages: Sequence[str]) -> None:
        self.task, self.stages = task, stages
        self.checkpoint = work.checkpoint("stages", stages, _content(task))
        # From here on the trace takes note of what is dropped, and the file has no place for that.
        self.last = min(stages.index(name) for name in ("context", "repair") if name in stages)

    def resume(self) -> tuple[int, Pairs]:
        """How many stages need not run again, and their result."""
        task, saved = self.task, self.checkpoint.load()
        if not saved or not all(getattr(task, name).origin == own["origin"] for name, own in saved["models"].items()):
            return 0, Pairs()
        if not all(getattr(task, name).restore(own) for name, own in saved["models"].items()):
            return 0, Pairs()
        if saved["encoder"]:
            task.encoder.restore(saved["encoder"])
        done = saved["done"]
        log.info("Reusing the first stages from the work folder, up to stage %d, %s.", done, self.stages[done - 1])
        return done, Pairs(*saved["pairs"])

    def keep(self, done: int, pairs: Pairs, trace: Trace) -> None:
        if done > self.last or trace.selections:
            return
        if not (done == self.last or self.stages[done] in FINE_TUNING or self.checkpoint.is_due):
            return
        self.checkpoint.save(
            {
                "done": done,
                "pairs": [pairs.source, pairs.target, dict(pairs.scores)],
                "encoder": self.task.encoder.state() if "encoder" in vars(self.task) else None,
                "models": {name: model.state() for name, model in _loaded_models(self.task).items()},
            }
        )


def _content(task: Task) -> list[object]:
    """The inputs as they were read, so that imports, graphs and pipes count, and names and dates do not."""
    known, ontologies = task.known, (task.source, task.target, *task.background)
    return [
        [[getattr(each, field.name) for field in fields(each) if field.name not in _NOT_READ] for each in ontologies],
        [known.accepted, known.refused, known.hints, known.proposed, known.partnerless, task.validation],
        task.settings.changed({"bert": {"model": "", "multilingual_model": "", "device": ""}}),
        task.save_model is None,  # With few examples, a model is only tuned if it is to be saved.
        [model.origin for model in _loaded_models(task).values()],
    ]


def _loaded_models(task: Task) -> "dict[str, Bert]":
    made = vars(task)
    models = {"bert": made["bert"]} if "bert" in made else {}
    return models | ({"embedder": made["embedder"]} if made.get("embedder") not in (None, *models.values()) else {})
