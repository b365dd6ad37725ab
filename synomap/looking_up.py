"""The Python interface to `lookup` and `index`."""

import io
import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple, cast

import numpy as np

from alignment_format.files import Content, InputError, Location, check_new_folder, local_path, write_whole
from alignment_format.formats import ANSWERS, EXPORT, PAGE, alignment_bytes, as_alignment
from alignment_format.tables import table_bytes
from matcher.curation.outputs import Outputs
from matcher.known.loading import AlignmentSources, alignment_sources, load_alignment
from matcher.lookup.answers import Relation, relations, result_of, with_decisions
from matcher.lookup.engine import Engine, ranks
from matcher.lookup.index import FILE_NAME, TermIndex
from matcher.ontology import Label, LabelKind, Ontology, OntologySource, Reach, read_ontology
from matcher.ontology.syntaxes.table import namespace_of, row_iris
from matcher.ontology.tables import TermTable, read_term_table
from matcher.oracle.topics import consulted_on_terms
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.consultation import Consultation
from matcher.run.result import Result
from matcher.run.state import Run
from matcher.runtime.memory import with_rare_garbage_collection
from matcher.runtime.notices import collecting_warnings
from matcher.runtime.progress import Progress, silent
from matcher.settings import SHIPPED_JUDGE
from matcher.task import Task
from synomap.api import for_review
from synomap.options import choose_settings
from synomap.oracles import OracleSource, choose_oracle

log = logging.getLogger(__name__)


class Hit(NamedTuple):
    """One class for one input row. A row for which there is no class at all has one hit with an empty `iri`."""

    term: str
    rank: int
    """From 1, for the best class of its row."""
    iri: str
    label: str
    relation: str
    """The value of a `Relation`: same, broader, close or none."""
    confidence: float
    matched_label: str
    row: int
    """The input row, from 0. Rows of a file that hold nothing are not counted."""


class Index:
    """An ontology that is prepared once, for many queries."""

    @with_rare_garbage_collection()
    def __init__(self, ontology: OntologySource, *, progress: Progress = silent, **options: Any) -> None:
        """Prepare an ontology or a table, or open a folder that `save` wrote.

        The `options` are `preset`, `config`, `model`, `device`, `threshold`, `target_filter`, `match_imports`,
        `fetch_imports` and those that name columns, as in `synomap.match`.
        """
        if options.get("preset", "default") not in ("default", "fast"):
            raise InputError("Terms are looked up with the preset default or fast. Choose one of those.")
        settings = choose_settings(**options).changed({"subsumptions": True})
        self._files: list[object] = [ontology, options.get("config"), settings.scorer.relation_model or None]
        self._source, self._progress, bert = ontology, progress, None
        if options.get("model") not in (None, SHIPPED_JUDGE):
            from matcher.ubert.synonyms import synonymy_model

            bert = synonymy_model(settings.bert)
        if isinstance(ontology, str | os.PathLike) and local_path(ontology).is_dir():
            index = TermIndex.load(local_path(ontology))
            self._files.append(local_path(ontology) / FILE_NAME)
        else:
            reach, inputs = Reach(network=settings.inputs.fetch_imports), settings.inputs
            whole = read_ontology(
                ontology, settings.labels, reach, inputs.match_imports, progress=progress, side="target"
            )
            index = TermIndex.of(whole, settings, progress)
            self._files += whole.imported
        self._engine = Engine(index, settings, bert)

    def save(self, folder: Location) -> None:
        """Write the index into a new folder, whole or not at all. A filter is not saved with it."""
        check_new_folder(local_path(folder))
        write_whole(local_path(folder), self._engine.index.save)

    @with_rare_garbage_collection()
    def lookup(
        self,
        terms: Any,
        top: int = 5,
        *,
        input_alignment: AlignmentSources = None,
        output: Location | BinaryIO | None = None,
        report: Location | None = None,
        export: Location | None = None,
        oracle: OracleSource = None,
        oracle_model: str | None = None,
        oracle_answers: Location | None = None,
        max_questions: int | None = None,
        **columns: Any,
    ) -> list[Hit]:
        """The `top` classes for each row, in the rows' order and then the best first.

        `terms` is a list of texts, a DataFrame or a `pathlib.Path` to a table. A plain `str` is one term. `columns` are
        the options that name columns, such as `label_column`. The other options are those of `synomap lookup`.
        """
        if not isinstance(top, int) or top < 1:
            raise InputError(f"top is {top!r}. Give a whole number, 1 or more.")
        if isinstance(terms, list | tuple) and not terms:
            return []
        path = None if output is None or isinstance(output, io.IOBase) else local_path(cast(Location, output))
        outputs, given = Outputs([path, report], [terms, *self._files], export), alignment_sources(input_alignment)
        given.sort(key=lambda each: not outputs.is_export(each))
        outputs.spare(each for each in given if not outputs.is_export(each))
        for location, kind in ((path, ANSWERS), (report, PAGE), (export, EXPORT)):
            if location is not None:
                kind.check(local_path(location))
        settings = self._engine.settings
        named = choose_settings(**columns).labels.columns if any(columns.values()) else settings.labels.columns
        is_sssom = path is not None and path.name.lower().endswith((".sssom.tsv", ".sssom"))
        asked = choose_oracle(oracle, oracle_model, max_questions, oracle_answers, outputs)
        with collecting_warnings() as warnings:
            table = read_term_table([terms] if isinstance(terms, str) else terms, named)
            alignments, contents = list(map(as_alignment, given)), list[tuple[Location | BinaryIO, Content]]()
            if given or is_sssom or report or export or asked:
                task, rows = self._task(table, alignments)
                task = task.deciding(asked.earlier() if asked else ())
                consultation = Consultation(asked, task) if asked else None
                outputs.spare_decisions([*alignments, task.known.given])
                result, pairs = self._result(Run(task, self._progress, consultation=consultation), top)
                files = [("source", terms), ("target", self._source), *(("input alignment", each) for each in given)]
                contents += for_review(result, files, warnings, report, export)
            else:
                outputs.spare_decisions()
                pairs, rows = (
                    self._engine.answers(table.column("label"), top, self._progress),
                    [*range(len(table.rows))],
                )
        hits = self._hits(table, rows, pairs, top)
        if is_sssom:
            from matcher.curation.alignment import alignment_of

            contents.append((cast(Location, output), alignment_bytes(alignment_of(result), ".sssom")))
        elif output is not None:
            contents.append((output, table_bytes(_rows(table, hits), path.name if path else "")))
        outputs.write(contents)
        return hits

    def _task(self, table: TermTable, alignments: Sequence[Any]) -> tuple[Task, list[int]]:
        """The lookup as a task whose source has the terms, and each row's number there, or -1."""
        iris = row_iris(table, "source", may_merge=False)
        labels = {iri: label for iri, label in zip(iris, table.column("label"), strict=True) if label}
        defined, nothing = dict(zip(iris, table.column("definition"), strict=True)), np.empty((0, 2), np.int64)
        names = tuple((Label(LabelKind.PREFERRED, each),) for each in labels.values())
        definitions, prefixes = tuple(map(defined.__getitem__, labels)), {"source": namespace_of("source")}
        source = Ontology("", tuple(labels), names, nothing, nothing, definitions, prefixes)
        task = Task(source, replace(self._engine.index.ontology, matchable=self._engine.allowed), self._engine.settings)
        return task.knowing(list(map(load_alignment, alignments))), [source.numbers.get(iri, -1) for iri in iris]

    def _result(self, run: Run, top: int) -> tuple[Result, Pairs]:
        """The result to review, and the candidates with the index's own numbers for its entities."""
        source = run.task.source
        found = self._engine.answers(list(map(source.name, range(len(source)))), top, self._progress)
        pairs = with_decisions(run.task, Pairs(found.source, found.target + len(source), found.scores))
        if consultation := run.consultation:
            pairs, run = consulted_on_terms(run, consultation, pairs), run.with_answers()
            pairs = with_decisions(run.task, pairs)
            log.info("%s", consultation.summary())
        return result_of(run, pairs), Pairs(pairs.source, pairs.target - len(source), pairs.scores)

    def _hits(self, table: TermTable, rows: Sequence[int], pairs: Pairs, top: int) -> list[Hit]:
        """`rows` has each row's number as a `source` of the pairs."""
        rank, texts, found = ranks(pairs), self._engine.index.texts, dict[int, list[tuple[Any, ...]]]()
        shown, names = np.flatnonzero(rank < top), [each.value for each in Relation]
        shown = shown[np.argsort(rank[shown], kind="stable")]
        relation, matched = relations(pairs, self._engine.settings), np.nan_to_num(pairs["row"], nan=-1).astype(int)
        columns = (pairs.source, rank, pairs.target, relation, pairs[CONFIDENCE].round(3), matched)
        for term, nth, entity, kind, confidence, row in zip(*(each[shown].tolist() for each in columns), strict=True):
            label = texts.labels[row] if row >= 0 else ""
            own = nth + 1, texts.iris[entity], texts.names[entity], names[kind], confidence, label
            found.setdefault(term, []).append(own)
        nothing = [(1, "", "", Relation.NONE.value, 0.0, "")]
        terms = enumerate(zip(table.column("label"), rows, strict=True))
        return [Hit._make((term, *own, i)) for i, (term, number) in terms for own in found.get(number, nothing)]


def _rows(table: TermTable, hits: list[Hit]) -> Iterator[Sequence[str | float]]:
    """The output's headings and rows. The input's own columns follow ours, renamed where a heading is taken."""
    ours, terms = Hit._fields[:-1], table.roles["label"][0]
    own = [i for i, heading in enumerate(table.headings) if not (i == terms and heading == "term")]
    yield [*ours, *(f"input_{x}" if (x := table.headings[i]).lower() in ours else x for i in own)]
    rows = [[row[i] for i in own] for row in table.rows]
    yield from ((*cast(Any, hit[:-1]), *rows[hit.row]) for hit in hits)
