"""Tables as they come back from a spreadsheet, and as they can safely go into one."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from alignment_format.columns import spelled
from alignment_format.files import InputError

FORMULA = r"[\s']*[=+@-](?!\d+([.,]\d+)?$)"
"""A cell that starts like this, other than a signed number, gets an apostrophe in front, which reading removes."""

_FORMULA = re.compile(FORMULA)
_NEEDS_QUOTES = re.compile('[\t\n\r"]')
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


def decoded(content: bytes, name: str) -> str:
    """A file's text, from UTF-8 or UTF-16, with plain line ends."""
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
    reader = csv.reader(io.StringIO(text[found.start() :]), delimiter=delimiter, strict=True)
    rows, remarks, line = [], [], len(above) + 1
    try:
        header = _header_lines(above, delimiter, name)
        names = list(map(_text, next(reader)))
        columns = next((each for known in vocabularies if _has_key(each := spelled(names, known))), names)
        if repeated := [each for each, times in Counter(columns).items() if each and times > 1]:
            raise InputError(f"{name} has two columns named {repeated[0]}. Rename or remove one.")
        line += 1
        for cells in reader:
            where, line = f"{name}, line {line}", len(above) + reader.line_num + 1
            if any(cell.strip() for cell in cells[len(columns) :]):
                raise InputError(f"{where} has more cells than there are columns. Name the column, or quote the text.")
            named = enumerate(zip(columns, map(_text, cells), strict=False), 1)
            row = {column or f"column_{place}": cell for place, (column, cell) in named if cell}
            # Where the first column is a label, such as "#3 rib", the row still has its identifier.
            if row and cells[0].startswith("#") and (re.fullmatch(_KEY, columns[0]) or len(row) == 1):
                remarks.append(" ".join(row.values()))
            elif row:
                rows.append((where, row))
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}. Check that its quotation marks are closed.") from error
    if any(remark.startswith("#curie_map") for remark in remarks):
        raise InputError(f"{name} has its curie_map below the column names. Move the lines with # back to the top.")
    return Table(header, columns, rows, remarks)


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
        cells = next(csv.reader([line], delimiter=delimiter), [])
        if (text := delimiter.join(cells).strip(f"{delimiter} ")).startswith("#"):
            header.append(text[1:])
        elif sum(bool(_IDENTIFIER.fullmatch(cell)) for cell in cells) > 1:
            raise InputError(f"{name}, line {number} is a mapping above the column names. Move those to the top.")
    return header


def _text(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def safe_cell(text: str) -> str:
    """The text as it goes between tabs."""
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def table_text(rows: Iterable[Sequence[str]]) -> str:
    return "".join("\t".join(map(safe_cell, row)) + "\n" for row in rows)
