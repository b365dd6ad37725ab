"""Tables and lists of terms, as people save them or as Python holds them."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from alignment_format.files import InputError, local_path, open_input
from alignment_format.tables import decoded, has_column_names, records
from alignment_format.workbooks import cell_text, is_workbook
from matcher.ontology.archives import open_stream
from matcher.ontology.headings import check_roles, is_plainest, roles_of
from matcher.settings import TABLE_SUFFIXES, Columns

_MOST_TITLE_ROWS = 12
_MOST_BYTES = 1 << 30
_SEPARATOR_LINE = re.compile(r'"?sep=([,;|\t])"?\n')
_SIGN_OF_AN_ONTOLOGY = re.compile(
    rb"\A(?:\xef\xbb\xbf)?(?:\s+|#.*)*+"
    rb'(?:<\?xml|<!|<\w+:|@prefix|@base|(?i:prefix)[ (:]|Ontology[(:]|\[?\s*\{\s*"|\[Term\]|format-v)'
)


class TermTable(NamedTuple):
    name: str
    headings: list[str]
    rows: list[list[str]]
    """Those that hold anything, each as long as the headings."""
    roles: dict[str, list[int]]
    """The columns of each field of `Columns`."""

    def column(self, role: str) -> list[str]:
        """Each row's cell in the first column of this role, or "" if there is none."""
        return [row[self.roles[role][0]] for row in self.rows] if self.roles[role] else [""] * len(self.rows)


def is_table(source: object) -> bool:
    """Whether an input is a list, a DataFrame, a spreadsheet, or a text that is named like a table."""
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, list | tuple) or hasattr(source, "columns")
    if isinstance(source, str) and "\n" in source.strip():
        return False
    path = local_path(source)
    is_named = path.name.lower().removesuffix(".gz").removesuffix(".xz").endswith(TABLE_SUFFIXES)
    if not path.is_file():  # Looking into a pipe would use it up.
        return is_named
    with open_input(path) as stream:
        start = stream.read(4096)
    return is_workbook(start) or (is_named and not _SIGN_OF_AN_ONTOLOGY.match(start))


def read_term_table(source: Any, columns: Columns) -> TermTable:
    """Read a file, a list of terms, a list of dictionaries or a DataFrame."""
    if not isinstance(source, str | os.PathLike):
        return _in_memory(source, columns)
    path = local_path(source)
    (text, known), name = table_file(path, columns.sheet), str(path)
    if has_column_names(text[:100_000]) and re.search(r"(?i)object.?id|tgt.?entity", text[:100_000]):
        raise InputError(f"{name} is an alignment, not a table of terms. Give known mappings with --input-alignment.")
    for separator in known or "\t;,|":
        if (start := _header_line(text, separator, columns)) is not None:
            lines = text.split("\n", start)
            return _table(name, records(lines[-1], separator, name, start + 1), columns)
    return _list(name, text, known or ("\t" if path.suffix.lower() in (".txt", ".tsv") else "\t;,"), columns)


def table_file(path: Path, sheet: str = "") -> tuple[str, str]:
    """The file as text, and what parts its cells if the file itself says so."""
    with open_input(path) if path.is_file() and _starts_a_workbook(path) else open_stream(path) as stream:
        content = stream.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise InputError(f"{path} is larger than {_MOST_BYTES >> 30} GiB. Split it, or keep only the columns needed.")
    text = unicodedata.normalize("NFC", decoded(content, str(path), sheet))
    if declared := _SEPARATOR_LINE.match(text):  # Excel's way to name the separator.
        return f"\n{text[declared.end() :]}", declared[1]
    return text, "\t" * is_workbook(content)


def _starts_a_workbook(path: Path) -> bool:
    with open_input(path) as stream:
        return is_workbook(stream.read(128))


def _header_line(text: str, separator: str, columns: Columns) -> int | None:
    """How many lines stand above the first that has several headings, one of them for the labels."""
    lines = ((i, line) for i, line in enumerate(text[:1_000_000].split("\n")) if line.strip(f"{separator} "))
    for nth, (number, line) in enumerate(islice(lines, _MOST_TITLE_ROWS)):
        with suppress(InputError):
            cells = next(records(line, separator, ""))[1]
            filled = list(filter(None, cells))
            # In a list, "Hodgkin disease, adult" is a term. Separators in a table have no space after them.
            is_prose = separator == "," and all(x.startswith(" ") for x in line.split(",")[1:])
            roles = roles_of(cells, columns) if len(filled) > 1 else {"label": []}
            is_sure = bool(columns.label) or sum(map(bool, roles.values())) > 1 or any(map(is_plainest, filled))
            if roles["label"] and (is_sure or (nth == 0 and not is_prose)):
                return number
    return None


def _table(name: str, found: Iterator[tuple[str, list[str]]], columns: Columns) -> TermTable:
    headings, rows = next(found)[1], []
    for where, cells in found:
        if any(cells[len(headings) :]):
            raise InputError(f"{where} has more cells than there are columns. Name the column, or quote the text.")
        if any(cells) and cells != headings:  # Tables that were joined repeat their headings.
            rows.append((cells + [""] * len(headings))[: len(headings)])
    used = [i for i, heading in enumerate(headings) if heading or any(row[i] for row in rows)]
    if len(used) < len(headings):
        headings, rows = [headings[i] for i in used], [[row[i] for i in used] for row in rows]
    return _checked(name, headings, rows, columns)


def _list(name: str, text: str, separators: str, columns: Columns) -> TermTable:
    """A table with no line of several headings, which must then have one column."""
    lines = [line.strip(f"{separators} \xa0") for line in text.split("\n")]
    filled = [line for line in lines if line]
    for separator in separators:
        parted = [line for line in filled if separator in re.sub('"[^"]*"', "", line).replace(", ", "")]
        if len(parted) > (0 if separator == "\t" else len(filled) / 2):
            wanted = (
                f"no column {columns.label[0]!r}" if columns.label else "no heading that says which holds the terms"
            )
            raise InputError(
                f"{name} has several columns, and {wanted}. Its first row is {parted[0]!r:.200}. "
                "If that row has the headings, name one with --label-column. If not, add 'label' above the terms."
            )
    terms = [next(records(x, "\t", name))[1][0] if re.fullmatch('"(?:[^"]|"")*"|\'.*', x) else x for x in filled]
    is_list = name.lower().endswith(".txt") and not columns.label
    for nth, term in enumerate(terms[: _MOST_TITLE_ROWS // 2]):
        if is_plainest(term) or ((columns.label or not nth) and not is_list and _is_heading(term, columns)):
            if nth and not columns.label and lines[lines.index(filled[nth]) - 1]:
                raise InputError(
                    f"{name}: {term!r} looks like a heading, but there are rows right above it. If those are a title, "
                    f"add --label-column {term!r}. If it is a term, start the file with the heading 'term'."
                )
            named = Columns(label=(term,))
            return _checked(name, [term], [[each] for each in terms[nth + 1 :]], columns if columns.label else named)
    return _checked(name, ["term"], [[each] for each in terms], columns)


def _is_heading(text: str, columns: Columns) -> bool:
    """With one column, only a whole heading counts: "Hodgkin disease" is a term."""
    return bool(roles_of([text], columns)["label"]) and (bool(columns.label) or " " not in text)


def _in_memory(source: Any, columns: Columns) -> TermTable:
    if hasattr(source, "columns"):  # pandas and Polars alike.
        frame = source.astype(object).where(source.notna(), None) if hasattr(source, "notna") else source
        headings, cells = list(map(str, frame.columns)), zip(*(frame[each] for each in frame.columns), strict=True)
        if len(headings) == 1 and not columns.label:
            columns = Columns(label=(headings[0],))
        return _checked("The DataFrame", headings, _texts(cells), columns)
    items = list(source) if isinstance(source, Iterable) and not isinstance(source, bytes | Mapping) else [source]
    if items and all(isinstance(each, Mapping) for each in items):
        keys = list(dict.fromkeys(key for each in items for key in each))
        return _checked("The list", list(map(str, keys)), _texts([x.get(key) for key in keys] for x in items), columns)
    if odd := [each for each in items if not isinstance(each, str | float | None)]:
        raise InputError(f"{odd[0]!r:.80} is no term. Give a list of texts or of dictionaries, or a DataFrame.")
    return _checked("The list", ["term"], _texts([each] for each in items), Columns())


def _texts(rows: Iterable[Sequence[object]]) -> list[list[str]]:
    def text(value: object) -> str:
        return "|".join(map(cell_text, value)) if isinstance(value, list | tuple) else cell_text(value).strip()

    return [list(map(text, row)) for row in rows]


def _checked(name: str, headings: list[str], rows: list[list[str]], columns: Columns) -> TermTable:
    check_roles(headings, roles := roles_of(headings, columns), columns, name)
    if not roles["label"]:
        raise InputError(f"{name} has no heading that says which column holds the terms. Name it with --label-column.")
    if not any((table := TermTable(name, headings, rows, roles)).column("label")):
        raise InputError(f"{name} holds no terms. Check that it is whole, and that its column of labels is filled.")
    return table
