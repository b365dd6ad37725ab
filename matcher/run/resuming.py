"""Keeping the result of the finished stages in the work folder, and taking it up again."""

import logging
from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING

from matcher.pairs import Pairs
from matcher.run.stage import Stage
from matcher.run.state import Model, Run
from matcher.runtime.notices import warn
from matcher.runtime.work import Work

if TYPE_CHECKING:
    from matcher.bert.model import Bert

# No stage whose result is kept reads these fields of an ontology.
_FIELDS_NOT_READ = ("axioms", "imported", "obsolete", "version")
# Nor these settings, so a run with others can reuse the work.
_LATER_SETTINGS = {"subsumptions": False, "one_to_one": False, "repair": True}

log = logging.getLogger(__name__)


class Finished:
    """One file for a run, with what its latest stage left: the pairs, the state of the models, and the warnings."""

    def __init__(self, work: Work, run: Run, stages: Sequence[Stage], berts: "Sequence[Bert]") -> None:
        """`stages` are the run's first stages, whose results may be kept, and `berts` are the models that it loaded."""
        self._stages, self._berts = stages, berts
        self._encoder = run.encoder if any(Model.ENCODER in each.models for each in stages) else None
        self._checkpoint = work.checkpoint(
            "stages", _content(run), [each.name for each in stages], [b.origin for b in berts]
        )

    def resume(self) -> tuple[int, Pairs]:
        """How many stages need not run again, and their result."""
        saved = self._checkpoint.load()
        if not saved or not all(bert.restore(own) for bert, own in zip(self._berts, saved["berts"], strict=True)):
            return 0, Pairs()
        if self._encoder:
            self._encoder.restore(saved["encoder"])
        done = saved["done"]
        log.info(
            "Reusing the first stages from the work folder, up to stage %d, %s.", done, self._stages[done - 1].name
        )
        for message in saved["warnings"]:
            warn(message)
        return done, Pairs(*saved["pairs"])

    def keep(self, done: int, pairs: Pairs, warnings: Sequence[str]) -> None:
        """Save after the last of the stages, before any that fine-tunes, and otherwise when a save is due."""
        left = self._stages[done:]
        if done <= len(self._stages) and (not left or left[0].may_tune or self._checkpoint.is_due):
            self._checkpoint.save(
                {
                    "done": done,
                    "pairs": [pairs.source, pairs.target, dict(pairs.scores)],
                    "encoder": self._encoder and self._encoder.state(),
                    "berts": [bert.state() for bert in self._berts],
                    "warnings": warnings,
                }
            )


def _content(run: Run) -> list[object]:
    """All that the stages' results depend on. Inputs count as they were read, so their names and dates do not."""
    task, known = run.task, run.task.known
    return [
        [
            [getattr(o, field.name) for field in fields(o) if field.name not in _FIELDS_NOT_READ]
            for o in task.ontologies
        ],
        [known.accepted, known.refused, known.hints, known.proposed, known.partnerless, task.validation],
        task.settings.changed({"bert": {"model": "", "multilingual_model": "", "device": ""}} | _LATER_SETTINGS),
        run.keeps_model,  # A judge is tuned if it is to be saved.
        run.relations.to_bytes() if task.settings.scorer.relation_model else None,
    ]
