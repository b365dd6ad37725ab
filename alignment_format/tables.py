"""Tables as they come back from a spreadsheet, and as they can safely go into one."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from alignment_format.columns import spelled
from alignment_format.files import InputError
from alignment_format.workbooks import is_workbook, sheet_rows, to_xlsx

FORMULA = r"[\s']*[=+@-](?!\d+([.,]\d+)?$)"
"""A cell that starts like this, other than a signed number, gets an apostrophe in front, which reading removes."""

_FORMULA = re.compile(FORMULA)
_NEEDS_QUOTES = re.compile('[\t\n\r"]')
_NEEDS_QUOTES_IN_CSV = re.compile('[,;\t\n\r"]')
_IDENTIFIER = re.compile(r"\s*[A-Za-z][\w.-]*:\S+\s*")
_KEY = r"subject[ _.-]?id|Src[ _.-]?Entity"
_COLUMN_NAMES = re.compile(rf'^(?!"?#)(?=.*[\t,;])(?:.*[\t,;])?[ "]*(?:{_KEY})\b[^\t,;\n]*.?', re.I | re.M)


class Table(NamedTuple):
    header: list[str]
    """The lines before the column names that start with "#", without it."""
    columns: list[str]
    rows: list[tuple[str, dict[str, str]]]
    """Where each row is, for errors, and its cells that hold something."""
    remarks: list[str]
    """The rows that were put out of use with a "#"."""


def decoded(content: bytes, name: str, sheet: str = "") -> str:
    """A file's text, from UTF-8 or UTF-16, with plain line ends. A workbook's sheet comes with tabs between cells."""
    if is_workbook(content):
        return table_text(sheet_rows(content, name, sheet))
    try:
        return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()
    except UnicodeError as error:
        raise InputError(f"{name} is not in UTF-8. Save it as UTF-8; in a spreadsheet, as 'CSV UTF-8'.") from error


def has_column_names(text: str) -> bool:
    """Whether the text has the line that names the columns of an alignment."""
    return bool(_COLUMN_NAMES.search(text))


def read_table(content: bytes, name: str, *vocabularies: Sequence[str]) -> Table:
    """Read SSSOM's or Bio-ML's table, with tabs, commas or semicolons.

    Each vocabulary lists a format's columns. Those of the format that fits get their standard spelling.
    """
    text = decoded(content, name)
    found = _COLUMN_NAMES.search(text)
    if not found:
        raise InputError(
            f"{name} has no column named subject_id or SrcEntity. Give an alignment as RDF/XML, SSSOM or Bio-ML's TSV."
        )
    above, delimiter = text[: found.start()].split("\n")[:-1], separator_in(found[0]) or "\t"
    found_rows = records(text[found.start() :], delimiter, name, len(above) + 1)
    header, names, rows, remarks = _header_lines(above, delimiter, name), next(found_rows)[1], [], []
    columns = next((each for known in vocabularies if _has_key(each := spelled(names, known))), names)
    if repeated := [each for each, times in Counter(columns).items() if each and times > 1]:
        raise InputError(f"{name} has two columns named {repeated[0]}. Rename or remove one.")
    for where, cells in found_rows:
        if any(cells[len(columns) :]):
            raise InputError(f"{where} has more cells than there are columns. Name the column, or quote the text.")
        named = enumerate(zip(columns, cells, strict=False), 1)
        row = {column or f"column_{place}": cell for place, (column, cell) in named if cell}
        # Where the first column is a label, such as "#3 rib", the row still has its identifier.
        if row and cells[0].startswith("#") and (re.fullmatch(_KEY, columns[0]) or len(row) == 1):
            remarks.append(" ".join(row.values()))
        elif row:
            rows.append((where, row))
    if any(remark.startswith("#curie_map") for remark in remarks):
        raise InputError(f"{name} has its curie_map below the column names. Move the lines with # back to the top.")
    return Table(header, columns, rows, remarks)


def records(text: str, delimiter: str, name: str, first_line: int = 1) -> Iterator[tuple[str, list[str]]]:
    """Where each row is, for errors, and its cells without the white space around them."""
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True), first_line
    try:
        for cells in reader:
            yield f"{name}, line {line}", list(map(_text, cells))
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}. Check that its quotation marks are closed.") from error


def separator_in(row: str) -> str | None:
    """What parts the cells of a row, if anything does. A comma comes last, since text often has one."""
    bare = re.sub('"[^"]*"', "", row)
    return next((each for each in "\t;," if each in bare), None)


def _has_key(columns: list[str]) -> bool:
    return "subject_id" in columns or "SrcEntity" in columns


def _header_lines(above: list[str], delimiter: str, name: str) -> list[str]:
    """The lines with "#" among those above the column names. A title is passed over, but a mapping is refused.

    A spreadsheet may quote these lines, and pads them with empty cells: on the left too, if a column was inserted.
    """
    header = []
    for number, line in enumerate(above, 1):
        if len(line) > csv.field_size_limit():
            raise InputError(f"{name}, line {number} is too long for a header. Check that the file is an alignment.")
        cells = next(csv.reader([line], delimiter=delimiter), [])
        if (text := delimiter.join(cells).strip(f"{delimiter} ")).startswith("#"):
            header.append(text[1:])
        elif sum(bool(_IDENTIFIER.fullmatch(cell)) for cell in cells) > 1:
            raise InputError(f"{name}, line {number} is a mapping above the column names. Move those to the top.")
    return header


def _text(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def safe_cell(text: str, needs_quotes: re.Pattern[str] = _NEEDS_QUOTES) -> str:
    """The text as it goes between tabs."""
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if needs_quotes.search(text) else text


def table_text(rows: Iterable[Sequence[str]]) -> str:
    return "".join("\t".join(map(safe_cell, row)) + "\n" for row in rows)


def table_bytes(rows: Iterable[Sequence[str | float]], name: str) -> bytes:
    """The rows as XLSX, CSV or TSV, as a file's name asks. CSV has a byte order mark, or Excel would misread it."""
    if name.lower().endswith(".xlsx"):
        return to_xlsx(rows)
    is_csv = name.lower().endswith(".csv")
    separator, needs_quotes = (",", _NEEDS_QUOTES_IN_CSV) if is_csv else ("\t", _NEEDS_QUOTES)
    cell = lru_cache(1 << 18, typed=True)(lambda value: safe_cell(str(value), needs_quotes))
    text = "".join([separator.join(map(cell, row)) + "\n" for row in rows])
    return text.encode("utf-8-sig" if is_csv else "utf-8", "replace")
