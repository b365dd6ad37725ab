"""A finished run: what was scored, what was kept, and which stage dropped the rest."""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np

from matcher.decision.threshold import chosen_threshold
from matcher.pairs import CONFIDENCE, Conflict, Pairs, pair_keys, places_of
from matcher.run.orientation import mirrored_pairs
from matcher.runtime.arrays import Floats, Ints, best_in_runs
from matcher.runtime.progress import blocks
from matcher.task import Task


@dataclass
class Trace:
    """Watches the stages. It only holds on to their tables, so a run that nobody asks about pays nothing."""

    task: Task
    """As the stages see it, which may be the mirror image of the user's. It has the trained models."""
    last: Pairs = field(default_factory=Pairs)
    selections: list[tuple[str, Pairs]] = field(default_factory=list)
    """Each stage that dropped pairs which had a confidence, with the table that it was given."""
    conflicts: list[Conflict] = field(default_factory=list)

    def __call__(self, task: Task, stage: str, pairs: Pairs) -> None:
        if CONFIDENCE not in pairs.scores:
            self.selections.clear()
        elif CONFIDENCE in self.last.scores and len(pairs) < len(self.last):
            self.selections.append((stage, self.last))
        if pairs is not self.last:
            self.conflicts += pairs.conflicts
        self.task, self.last = task, pairs


@dataclass(frozen=True, eq=False)
class Run:
    """Entities are numbered as in `task`, whichever way round the stages took the inputs."""

    task: Task
    kept: Pairs
    """The stages' result, before the user's decisions are applied."""
    trace: Trace

    @cached_property
    def scored(self) -> Pairs:
        """Every pair that got a confidence, kept or not, with its last scores."""
        kept = mirrored_pairs(self.task, self.kept) if self._is_mirrored else self.kept
        tables = [pairs for _, pairs in self.trace.selections] or [Pairs(scores={CONFIDENCE: np.empty(0)})]
        scored = reduce(_overlaid, (*tables, kept))
        return mirrored_pairs(self.trace.task, scored) if self._is_mirrored else scored

    def dropped_by(self, source: int, target: int) -> str:
        """The stage that dropped a pair which was scored and not kept."""
        key = pair_keys(*self._as_staged(Pairs(np.array([source]), np.array([target]))))
        return next(stage for stage, keys in reversed(self._selected_from) if places_of(key, keys)[0] >= 0)

    @cached_property
    def _selected_from(self) -> list[tuple[str, Ints]]:
        return [(stage, pairs.keys) for stage, pairs in self.trace.selections]

    @cached_property
    def threshold(self) -> float:
        matchable, scored = self.task.matchable, self.scored
        bare = replace(scored, scores={CONFIDENCE: scored[CONFIDENCE]})
        return chosen_threshold(self.task, bare.where(matchable[scored.source] & matchable[scored.target]))

    @cached_property
    def conflicts(self) -> list[Conflict]:
        if not self._is_mirrored:
            return self.trace.conflicts
        sizes = len(self.task.source), len(self.task.target)
        return [each.mirrored(lambda e: (e + sizes[0]) % sum(sizes)) for each in self.trace.conflicts]

    def closest_labels(self, pairs: Pairs) -> list[tuple[str, str] | None]:
        """The two labels on which each pair rests: by the encoder where the stages used it, or else by spelling."""
        task, (source, target) = self.trace.task, self._as_staged(pairs)
        by_encoder = "encoder" in vars(task)
        labels = task.encoder.lexicon.labels if by_encoder else task.labels
        named = np.flatnonzero((labels.count[source] > 0) & (labels.count[target] > 0))
        if by_encoder:
            closest = task.encoder.compare(source[named], target[named])
            left, right = closest.left, closest.right
        else:
            pair, left, right = labels.cross(source[named], target[named])
            best = best_in_runs(pair, _alike(labels.texts, labels.text[left], labels.text[right]))
            left, right = left[best], right[best]
        if self._is_mirrored:
            left, right = right, left
        found: list[tuple[str, str] | None] = [None] * len(pairs)
        for place, one, other in zip(named.tolist(), left.tolist(), right.tolist(), strict=True):
            found[place] = labels.written[one].text, labels.written[other].text
        return found

    def similarity(self, pairs: Pairs) -> Floats:
        """The trained encoder's opinion of any pairs, or -1 where an entity has no label."""
        encoder, (source, target) = self.trace.task.encoder, self._as_staged(pairs)
        count, similarity = encoder.lexicon.labels.count, np.full(len(pairs), -1.0)
        named = np.flatnonzero((count[source] > 0) & (count[target] > 0))
        for part in blocks(len(named), 50_000, self.task.progress, "Comparing candidates"):
            block = named[part]
            similarity[block] = encoder.compare(source[block], target[block]).similarity
        return similarity

    def _as_staged(self, pairs: Pairs) -> tuple[Ints, Ints]:
        """The pairs' two ends, in the same order of pairs, as the stages numbered them."""
        if self._is_mirrored:
            return pairs.target - len(self.task.source), pairs.source + len(self.task.target)
        return pairs.source, pairs.target

    @property
    def _is_mirrored(self) -> bool:
        return self.trace.task.source is self.task.target and self.task.source is not self.task.target


def _overlaid(table: Pairs, later: Pairs) -> Pairs:
    """A later table is mostly a part of the first, and a copy of that can take gigabytes."""
    places = places_of(later.keys, table.keys)
    if (places >= 0).all() and all(
        name in table.scores and np.array_equal(table[name][places], scores, equal_nan=True)
        for name, scores in later.scores.items()
    ):
        return table
    return table.including(later.source, later.target, **later.scores)


def _alike(texts: list[str], left: Ints, right: Ints) -> Floats:
    from rapidfuzz.distance import Levenshtein  # `fast` has no other use for it.

    rows = zip(left.tolist(), right.tolist(), strict=True)
    return np.array([Levenshtein.normalized_similarity(texts[one], texts[other]) for one, other in rows])
