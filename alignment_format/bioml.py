"""Bio-ML's tables: mappings, and pools of candidates to rank."""

import ast
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from alignment_format.columns import check_columns
from alignment_format.files import InputError, Location, local_path, open_input
from alignment_format.model import EQUIVALENT, TOOL, Alignment
from alignment_format.rows import read_row
from alignment_format.tables import Table, decoded, has_column_names, read_table, table_text
from alignment_format.values import check_predicate, number_text, relation_word

COLUMNS = SOURCE, TARGET, SCORE, RELATION, CANDIDATES = "SrcEntity", "TgtEntity", "Score", "Relation", "TgtCandidates"
# This format cannot name the tool, and a score of 1 would read back as a person's decision.
_NEARLY_SURE = 0.9999999
_POOL_SIZE = 100


class Query(NamedTuple):
    source: str
    candidates: tuple[str, ...]
    """Once ranked, the best first."""
    answer: str = ""


def to_tsv(alignment: Alignment) -> bytes:
    """With a column for the relation only where some mapping is not an equivalence."""
    width = 3 if all(c.relation == EQUIVALENT for c in alignment) else 4
    rows = [(SOURCE, TARGET, SCORE, RELATION)]
    for c in alignment:
        score = min(c.confidence, _NEARLY_SURE) if c.tool == TOOL and not c.curated else c.confidence
        rows.append((c.source, c.target, number_text(score), relation_word(c.relation)))
    return table_text(row[:width] for row in rows).encode()


def from_tsv(table: Table, name: str) -> Alignment:
    check_columns(name, table.rows, COLUMNS)
    rows = []
    for where, row in table.rows:
        check_predicate(relation := row.get(RELATION, EQUIVALENT), RELATION, where)
        cells = {column: text for column, text in row.items() if column not in COLUMNS}
        cells |= {"predicate_id": relation, "confidence": row.get(SCORE, "1")}
        rows.append(read_row(_required(row, SOURCE, where), _required(row, TARGET, where), cells, where))
    return Alignment(rows)


def to_ranking(queries: Sequence[Query]) -> bytes:
    """Both editions' scorers take the candidates as a list, best first. The earlier wants the answer beside it."""
    rows = [(SOURCE, TARGET, CANDIDATES), *((q.source, q.answer, repr(list(q.candidates))) for q in queries)]
    return table_text(rows if any(q.answer for q in queries) else (row[::2] for row in rows)).encode()


def has_pools(location: Location) -> bool:
    """Whether a file lists candidates. A pipe is taken not to, since looking would use it up."""
    if not (path := local_path(location)).is_file():
        return False
    with open_input(path) as stream:
        return CANDIDATES.lower().encode() in stream.read(2048).lower().replace(b"\0", b"")  # UTF-16 has zeros.


def read_queries(location: Location) -> list[Query]:
    """Pools or rankings: a list of candidates in each row, or a scored row for each candidate."""
    path = local_path(location)
    with open_input(path) as stream:
        content = stream.read()
    table = read_table(content, str(path), COLUMNS) if has_column_names(decoded(content, str(path))) else None
    if table and CANDIDATES in table.columns:
        return [
            Query(_required(row, SOURCE, where), _candidates(row.get(CANDIDATES, "[]"), where), row.get(TARGET, ""))
            for where, row in table.rows
        ]
    if not table or TARGET not in table.columns:
        raise InputError(f"{path} has no pools of candidates. Give a table with the columns {SOURCE} and {CANDIDATES}.")
    queries = []
    for source, group in groupby(from_tsv(table, str(path)).rows, lambda c: c.source):
        # A source with two answers is asked about twice in a row.
        scored = [(c.target, c.confidence) for c in group]
        size = len(scored) if len(scored) % _POOL_SIZE else _POOL_SIZE
        for block in (scored[start : start + size] for start in range(0, len(scored), size)):
            queries.append(Query(source, best_first(block) if SCORE in table.columns else tuple(t for t, _ in block)))
    return queries


def best_first(scored: Sequence[tuple[str, float]]) -> tuple[str, ...]:
    """Ties go by IRI, as a pool's order may give the answer away."""
    return tuple(iri for iri, _ in sorted(scored, key=lambda each: (-each[1], each[0])))


def _candidates(literal: str, where: str) -> tuple[str, ...]:
    try:
        items = ast.literal_eval(literal)
        if isinstance(items, list | tuple):
            if all(isinstance(item, str) for item in items):
                return tuple(items)
            return best_first([(str(iri), float(score)) for iri, score in items])
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        pass
    raise InputError(f"{where}: {CANDIDATES} is not a list. Write it like ['http://a', 'http://b'].")


def _required(row: dict[str, str], column: str, where: str) -> str:
    if column not in row:
        raise InputError(f"{where} has no {column}. Fill it in, or remove the row.")
    return row[column]
