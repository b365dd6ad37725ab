"""The one loop over stages: from ontologies to candidate pairs, named scores and selected mappings."""

import logging
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING, get_args

import numpy as np

from alignment_format import InputError
from matcher.bertmap.baselines import cls_embeds, edit_similarity, mean_embeds
from matcher.bertmap.classifier import classifier
from matcher.bertmap.string_match import string_match
from matcher.candidates.extension import extension
from matcher.candidates.nearest import nearest_classes
from matcher.candidates.self_training import self_training
from matcher.candidates.shared_labels import shared_labels
from matcher.candidates.subwords import subword_index
from matcher.decision.best_per_class import best_per_class
from matcher.decision.one_to_one import one_to_one
from matcher.decision.scorer import scorer
from matcher.decision.threshold import chosen_threshold, threshold
from matcher.features.bert_judge import bert_judge
from matcher.features.bert_labels import bert_labels
from matcher.features.labels import label_evidence
from matcher.features.structure import structure
from matcher.individuals.stage import individuals
from matcher.ontology.languages import Languages
from matcher.ontology.model import Kind, kinds_that_meet
from matcher.oracle.topics import oracle as ask_the_oracle
from matcher.pairs import CONFIDENCE, Conflict, Pairs
from matcher.placing.clues import Hierarchies
from matcher.placing.selection import broader_classes
from matcher.placing.weighing import broader_scores
from matcher.repair.stage import repair
from matcher.run.closest import Closest, closest_labels
from matcher.run.consultation import Consultation
from matcher.run.orientation import Orientation
from matcher.run.questions import Oracle
from matcher.run.result import Result
from matcher.run.resuming import Finished
from matcher.run.stage import Role, Stage, check_order
from matcher.run.state import Model, Run
from matcher.runtime.notices import collecting_warnings, warn
from matcher.runtime.progress import Progress, silent
from matcher.runtime.work import Work
from matcher.settings import KindName, Settings
from matcher.task import Task

if TYPE_CHECKING:
    from matcher.bert.model import Bert

STAGES = {
    each.name: each
    for each in (
        *(shared_labels, subword_index, nearest_classes, extension, self_training),
        *(string_match, classifier, edit_similarity, mean_embeds, cls_embeds),
        *(label_evidence, structure, bert_labels, bert_judge),
        *(scorer, threshold, best_per_class, one_to_one, repair),
    )
}

log = logging.getLogger(__name__)


def plan(settings: Settings, extra: Sequence[Stage] = ()) -> list[Stage]:
    """The stages that the settings name, checked.

    An `extra` stage runs where the settings name it, or else last if it drops pairs, and otherwise just before the
    final candidates are first weighed.
    """
    if not all(isinstance(each, Stage) and each.name not in STAGES for each in extra):
        raise InputError("extra_stages holds what is no stage, or has a name that is taken. Use @synomap.stage(NAME).")
    offered = STAGES | {each.name: each for each in extra}
    if unknown := [name for name in settings.stages if name not in offered]:
        raise InputError(f"In the setting `stages`: there is no {unknown[0]!r}. Choose from: {', '.join(offered)}.")
    stages = [offered[name] for name in settings.stages]
    for each in (each for each in extra if each not in stages):
        if each.role.drops_pairs:
            stages.append(each)
            continue
        start = max((i for i, other in enumerate(stages) if other.role in (Role.PROPOSE, Role.RETRAIN)), default=0)
        if not (weighing := [i for i in range(start, len(stages)) if stages[i].role is Role.WEIGH]):
            raise InputError(f"This preset weighs no scores. Use fast or default, or list {each.name} in `stages`.")
        stages.insert(weighing[0], each)
    if settings.one_to_one and one_to_one not in stages:
        stages.insert(stages.index(repair) if repair in stages else len(stages), one_to_one)
    check_order(stages)
    return stages


def run_stages(
    task: Task,
    stages: Sequence[Stage] | None = None,
    start: Pairs | None = None,
    *,
    progress: Progress = silent,
    work: Work | None = None,
    keeps_model: bool = False,
    oracle: Oracle | None = None,
) -> Result:
    """Run the stages, by default those of the task's settings, on no pairs or on those of `start`."""
    stages = plan(task.settings) if stages is None else stages
    stages = _with_added_stages(task, stages, oracle) if start is None else stages
    check_order(stages, () if start is None else start.scores)
    if keeps_model and not any(each.may_tune for each in stages):
        raise InputError("This preset tunes no model, so there is none to save. Use --preset default or paper.")
    if start is None and not _common_kinds(task):
        warn("No kind of entity that was asked for is in both inputs, so nothing is matched.")
        stages, start = [], Pairs(scores={CONFIDENCE: np.empty(0)})
    models = {model for each in stages for model in each.models}
    orientation = Orientation(task, may_swap=Model.ENCODER in models)
    evidence = {name: weighing for each in stages for name, weighing in each.evidence.items()}
    consultation = Consultation(oracle, task) if oracle else None
    run = Run(orientation.task, progress, work, keeps_model, evidence, models, consultation)
    berts = _load_berts(run, models)
    if start is None:
        _announce(task, run, models)
    if Model.ENCODER in models:
        _ = run.encoder  # Made later, its time would count as the first stage's and spoil the bar's estimate.
    # A checkpoint has no place for what was dropped, and cannot tell whether a user's own stage has changed.
    resumable = list(takewhile(lambda each: not each.role.drops_pairs and each in STAGES.values(), stages))
    finished = Finished(work, run, resumable, berts) if work and resumable else None
    history, conflicts = _loop(run, stages, orientation.inward(Pairs() if start is None else start), finished)

    run = run.with_answers()

    def closest(pairs: Pairs) -> Closest:
        found = closest_labels(run, orientation.inward_unsorted(pairs))
        return found._replace(rows=found.rows[:, ::-1]) if orientation.is_swapped else found

    @cache
    def broader() -> Pairs:
        return broader_classes(run, _mappings(run.task, kept)).renumbered(orientation.outward_entities).sorted()

    def place(pairs: Pairs | None) -> Pairs:
        if pairs is None:
            return broader()
        inward = pairs.renumbered(orientation.inward_entities)
        return pairs.scored(**broader_scores(Hierarchies(run, _mappings(run.task, kept)), inward).scores)

    kept, weighed = _without_context(run.task, history[-1][1]), history[0][1]
    if consultation and task.settings.subsumptions:
        broader()  # It asks too, and the result must have all the answers.
    return Result(
        task.deciding(consultation.decisions) if consultation else task,
        orientation.outward(kept),
        conflicts,
        lambda: [(name, orientation.outward(pairs)) for name, pairs in history],
        closest,
        place,
        chosen_threshold(task.settings, weighed[CONFIDENCE][run.task.is_matchable(weighed)]),
        run.bert if keeps_model and berts else None,
        progress,
        consultation,
    )


def _with_added_stages(task: Task, stages: Sequence[Stage], oracle: Oracle | None) -> list[Stage]:
    """The stages, with those for the individuals and the oracle before the first that drops pairs."""
    if oracle and scorer not in stages:
        raise InputError("This preset's confidences do not tell what to ask an oracle. Use --preset default or fast.")
    has_individuals = all((each.matchable & (each.kinds == Kind.INDIVIDUAL)).any() for each in task.ontologies[:2])
    added = [individuals] * (has_individuals and scorer in stages) + [ask_the_oracle] * bool(oracle)
    first = next((i for i, each in enumerate(stages) if each.role.drops_pairs), len(stages))
    return [*stages[:first], *added, *stages[first:]]


def _loop(
    run: Run, stages: Sequence[Stage], pairs: Pairs, finished: Finished | None
) -> tuple[list[tuple[str, Pairs]], list[Conflict]]:
    """Apply each stage in turn. Returns the tables of `Result.history`, and the conflicts that stages reported."""
    history, conflicts = list[tuple[str, Pairs]](), list[Conflict]()
    with collecting_warnings() as warnings:
        reused, pairs = finished.resume() if finished else (0, pairs)
        for done, stage in enumerate(run.progress(stages[reused:], "Matching"), reused + 1):
            if stage.role.drops_pairs:
                history.append((stage.name, pairs))
                pairs = _without_context(run.task, pairs)
            elif stage.role is Role.RETRAIN:
                history.clear()
            before, pairs = pairs, stage.apply(run, pairs)
            if not isinstance(pairs, Pairs) or not pairs.scores.keys() >= stage.evidence.keys():
                raise InputError(f"The stage {stage.name} must return the pairs with the scores that it declares.")
            run = run.with_answers() if stage is ask_the_oracle else run
            conflicts += pairs.conflicts if pairs is not before else ()
            if finished:
                finished.keep(done, pairs, warnings)
            log.debug("After %s: %d pairs.", stage.name, len(pairs))
    return [*history, ("", pairs)], conflicts


def _without_context(task: Task, pairs: Pairs) -> Pairs:
    """The pairs that may become mappings. Until selection, those with context serve as anchors and as rivals."""
    keep = task.is_matchable(pairs)
    return pairs if keep.all() else pairs.where(keep)


def _mappings(task: Task, kept: Pairs) -> Pairs:
    """The kept pairs as the user's decisions leave them, with their confidence alone."""
    accepted, kept = task.known.accepted, kept.where(~task.known.rules_out(kept))
    proposed = Pairs(kept.source, kept.target, {CONFIDENCE: np.maximum(kept[CONFIDENCE], 1e-3)})
    return proposed.including(accepted.source, accepted.target, **{CONFIDENCE: np.ones(len(accepted))})


def _load_berts(run: Run, models: set[Model]) -> "list[Bert]":
    """Load the pretrained models now, so that a wrong name or setting stops the run before the long work."""
    tunes = Model.TUNED_BERT in models or (Model.JUDGE in models and run.judges_with_torch)
    berts = [run.bert] if tunes or Model.BERT in models else []
    if tunes and not run.bert.knows_synonyms and run.settings.training.max_steps == 0:
        raise InputError("With 0 training steps the model must be tuned already. Give one that --save-model wrote.")
    return [*berts, run.embedder] if Model.EMBEDDER in models and run.text.languages.are_beyond_english else berts


def _common_kinds(task: Task) -> list[tuple[tuple[int, str], ...]]:
    """For each two kinds of the inputs that are asked for and that meet: how many entities each has, and of what."""
    names, found = get_args(KindName), list[tuple[tuple[int, str], ...]]()
    for kinds in kinds_that_meet(task.source.kinds, task.target.kinds):
        if all(names[kind] in task.settings.inputs.kinds for kind in kinds):
            words = (names[kind].replace("-", " ").replace("rdf", "RDF") for kind in kinds)
            sizes = (int((each.kinds == kind).sum()) for each, kind in zip(task.ontologies, kinds, strict=False))
            found.append(tuple(zip(sizes, words, strict=True)))
    return found


def _announce(task: Task, run: Run, models: set[Model]) -> None:
    """Log what will be matched, and in which languages."""
    for ours, theirs in _common_kinds(task):
        log.info("Matching %d source %s with %d target %s.", *ours, *theirs)
    languages = run.text.languages if run.task is task else Languages(task.source, task.target)
    cause = "Many labels are not in English" if languages.shared else "The inputs share no language"
    if languages.are_beyond_english and Model.EMBEDDER in models:
        model = task.settings.bert.multilingual_model
        log.info("%s (%s), so the multilingual model %s compares them.", cause, languages.describe(), model)
    elif not languages.shared:
        warn(
            "%s (%s). This preset cannot translate, and finds only labels that are spelled alike. "
            "Use --preset default, which has a multilingual model.",
            cause,
            languages.describe(),
        )
